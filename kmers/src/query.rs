//! `query`: the counts of given k-mers.

use crate::file::Mapped;
use crate::input::Reader;
use crate::output::{Printer, printable};
use crate::scanner::{Scanner, is_base};
use anyhow::{Result, ensure};
use std::path::PathBuf;

/// Prints the k-mers of `files` and then `kmers`, each as the table has it, with its count.
pub fn query(table: &Mapped, files: &[PathBuf], kmers: &[PathBuf]) -> Result<()> {
    let (filter, k) = (table.filter()?, table.shape.k);
    let kmers = Vec::from_iter(kmers.iter().map(|kmer| kmer.to_string_lossy()));
    for kmer in &kmers {
        let (text, len) = (printable(kmer), kmer.len());
        ensure!(kmer.bytes().all(is_base), "'{text}' has a letter other than A, C, G, T or U");
        ensure!(len == k as usize, "'{text}' has {len} bases, but {} has k = {k}", table.name);
    }
    let (mut scanner, mut counts, mut out) =
        (Scanner::new(table.shape), Vec::new(), Printer::new());
    let mut answer = |letters: &[u8]| {
        let keys = scanner.scan(letters);
        counts.resize(keys.len(), 0);
        filter.count_many(keys, &mut counts);
        counts.iter().enumerate().try_for_each(|(number, &count)| {
            scanner.spell(number, &mut out.text);
            out.number(b' ', count);
            out.end_line()
        })
    };
    Reader::beside_output(files).chunks(k, &mut answer)?;
    kmers.iter().try_for_each(|kmer| answer(kmer.as_bytes()))?;
    out.flush()
}
