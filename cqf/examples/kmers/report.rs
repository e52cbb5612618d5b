//! The three outputs, each made in one pass over `(k-mer, count)` pairs.

use crate::scanner::BASES;
use std::io::{Result, Write};

/// As in `jellyfish histo`, the last line of a histogram is for this count and all above it.
const LAST_BIN: u64 = 10_001;

pub fn summary(out: &mut impl Write, counts: impl Iterator<Item = (u64, u64)>) -> Result<()> {
    let (mut distinct, mut total, mut max, mut unique) = (0u64, 0, 0, 0);
    counts.for_each(|(_, count)| {
        distinct += 1;
        total += count;
        max = count.max(max);
        unique += u64::from(count == 1);
    });
    writeln!(out, "distinct {distinct}\ntotal {total}\nmax {max}\nunique {unique}")
}

pub fn histogram(out: &mut impl Write, counts: impl Iterator<Item = (u64, u64)>) -> Result<()> {
    let mut bins = vec![0u64; LAST_BIN as usize + 1];
    counts.for_each(|(_, count)| bins[count.min(LAST_BIN) as usize] += 1);
    let mut used = bins.iter().enumerate().filter(|&(_, &kmers)| kmers > 0);
    used.try_for_each(|(count, kmers)| writeln!(out, "{count} {kmers}"))
}

pub fn dump(
    out: &mut impl Write,
    k: u32,
    mut counts: impl Iterator<Item = (u64, u64)>,
) -> Result<()> {
    // Each byte of a k-mer is four letters.
    let letters: [[u8; 4]; 256] =
        std::array::from_fn(|byte| [6, 4, 2, 0].map(|shift| BASES[byte >> shift & 3]));
    counts.try_for_each(|(kmer, count)| {
        let text = kmer.to_be_bytes().map(|byte| letters[usize::from(byte)]);
        out.write_all(&text.as_flattened()[32 - k as usize..])?;
        writeln!(out, " {count}")
    })
}
