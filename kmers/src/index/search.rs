//! `search`: the samples that hold each sequence.

use super::Lists;
use crate::file::Mapped;
use crate::input::{Chunks, Reader, Sequences};
use crate::output::{self, Printer, printable};
use crate::scanner::Scanner;
use anyhow::{Context, Result, ensure};
use std::path::PathBuf;

/// Prints, for each sequence, the samples that have a k-mer at `theta` or more of its places.
pub fn search(index: &Mapped, files: &[PathBuf], theta: f64) -> Result<()> {
    ensure!((0.0..=1.0).contains(&theta), "--theta is {theta}, but must be from 0 to 1");
    let (filter, lists, k) = (index.filter()?, Lists::of(index)?, index.shape.k);
    let names = Vec::from_iter(lists.names.iter().map(|name| printable(name)));
    let mut hits = Hits { lists: &lists, steps: vec![0; names.len() + 1] };
    let (mut chunks, mut scanner, mut numbers) =
        (Chunks::new(k), Scanner::new(index.shape), vec![]);
    let (mut out, mut skipped) = (Printer::new(), 0u64);
    Reader::beside_output(files).records(Sequences::Whole, |record| {
        chunks.each_of(record.sequence(), |letters| {
            let keys = scanner.scan(letters);
            numbers.resize(keys.len(), 0);
            filter.count_many(keys, &mut numbers);
            hits.add(&numbers).with_context(|| index.damaged())
        })?;
        // A place with an N in it counts as a k-mer that no sample has.
        let places = (record.sequence().len() as u64 + 1).saturating_sub(k.into());
        let name = printable(record.name());
        skipped += u64::from(places == 0);
        for (sample, found) in names.iter().zip(hits.take()) {
            if places > 0 && found as f64 / places as f64 >= theta {
                out.text.extend([name.as_bytes(), b"\t", sample.as_bytes()].into_iter().flatten());
                out.number(b'\t', found);
                out.number(b'\t', places);
                out.end_line()?;
            }
        }
        Ok(())
    })?;
    if skipped > 0 {
        output::warn(format_args!("sequences skipped for being shorter than {k} bases: {skipped}"));
    }
    out.flush()
}

/// How many k-mers of one sequence each sample has.
struct Hits<'a> {
    lists: &'a Lists<'a>,
    /// How many more each sample has than the one before, so a stretch of samples takes two steps.
    steps: Vec<i64>,
}

impl Hits<'_> {
    /// Takes the number of each k-mer's set, or 0. `None` if the index has no such set.
    fn add(&mut self, numbers: &[u64]) -> Option<()> {
        // Neighbouring k-mers tend to have one set.
        for alike in numbers.chunk_by(|a, b| a == b).filter(|alike| alike[0] > 0) {
            self.lists.visit(alike[0], |stretch| {
                self.steps[stretch.start] += alike.len() as i64;
                self.steps[stretch.end] -= alike.len() as i64;
            })?;
        }
        Some(())
    }

    /// Gives each sample's k-mers, and starts afresh.
    fn take(&mut self) -> impl Iterator<Item = u64> {
        let samples = self.steps.len() - 1;
        self.steps[samples] = 0;
        self.steps[..samples].iter_mut().scan(0, |found, step| {
            *found += std::mem::take(step);
            Some(*found as u64)
        })
    }
}
