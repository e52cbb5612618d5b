//! The three ways to print a table, each in one pass over its `(key, count)` pairs.

use crate::output::Printer;
use crate::scanner::spell;
use anyhow::{Result, ensure};
use std::collections::BTreeMap;
use std::ops::RangeInclusive;

/// As in `jellyfish histo`, the last line of a histogram is for this count and all above it, by default.
const LAST_BIN: u64 = 10_001;

/// The counts to report on.
#[derive(clap::Args, Clone, Copy, Default)]
pub struct Bounds {
    /// Leave out k-mers with a count below this
    #[arg(short = 'L', long, value_name = "COUNT")]
    lower_count: Option<u64>,
    /// Leave out k-mers with a count above this; a histogram has them all on one more line
    #[arg(short = 'U', long, value_name = "COUNT")]
    upper_count: Option<u64>,
}

impl Bounds {
    fn range(self) -> Result<RangeInclusive<u64>> {
        let (lower, upper) = (self.lower_count.unwrap_or(0), self.upper_count.unwrap_or(u64::MAX));
        ensure!(lower <= upper, "-L is {lower}, which is above -U, {upper}");
        Ok(lower..=upper)
    }

    pub fn select(
        self,
        counts: impl Iterator<Item = (u64, u64)>,
    ) -> Result<impl Iterator<Item = (u64, u64)>> {
        let range = self.range()?;
        Ok(counts.filter(move |(_, count)| range.contains(count)))
    }
}

/// Prints how many k-mers are distinct, their total, the largest count, and how many have 1.
pub fn summary(counts: impl Iterator<Item = (u64, u64)>) -> Result<()> {
    let (mut distinct, mut total, mut max, mut unique) = (0u64, 0, 0, 0);
    counts.for_each(|(_, count)| {
        distinct += 1;
        total += u128::from(count);
        max = count.max(max);
        unique += u64::from(count == 1);
    });
    let mut out = Printer::new();
    out.line("distinct", distinct.into())?;
    out.line("total", total)?;
    out.line("max", max.into())?;
    out.line("unique", unique.into())?;
    out.flush()
}

/// Prints each count and how many k-mers have it. Those above the upper bound come together, last.
pub fn histogram(bounds: Bounds, counts: impl Iterator<Item = (u64, u64)>) -> Result<()> {
    let (lower, upper) = bounds.range()?.into_inner();
    let last = bounds.upper_count.map_or(LAST_BIN.max(lower), |_| upper.saturating_add(1));
    let counts = counts.map(|(_, count)| count.min(last)).filter(|&count| count >= lower);
    let (mut low, mut high) = (vec![0u64; LAST_BIN as usize], BTreeMap::new());
    counts.for_each(|count| match count < LAST_BIN {
        true => low[count as usize] += 1,
        false => *high.entry(count).or_insert(0) += 1,
    });
    let mut out = Printer::new();
    let mut used = (0..).zip(low).chain(high).filter(|&(_, kmers)| kmers > 0);
    used.try_for_each(|(count, kmers)| out.line(count, kmers.into()))?;
    out.flush()
}

/// Prints each k-mer and its count.
pub fn dump(k: u32, mut counts: impl Iterator<Item = (u64, u64)>) -> Result<()> {
    let mut out = Printer::new();
    counts.try_for_each(|(key, count)| {
        spell(k, key, &mut out.text);
        out.number(b' ', count);
        out.end_line()
    })?;
    out.flush()
}
