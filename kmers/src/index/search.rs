//! `search`: the samples that hold each sequence.

use super::list::List;
use super::sets;
use crate::file::Mapped;
use crate::input::{Chunks, Reader};
use crate::output::{self, Printer, printable};
use crate::scanner::Scanner;
use anyhow::{Context, Result, ensure};
use std::path::PathBuf;

/// Prints, for each sequence, the samples that have at least `theta` of its k-mers.
pub fn search(index: &Mapped, files: &[PathBuf], theta: f64) -> Result<()> {
    ensure!((0.0..=1.0).contains(&theta), "--theta is {theta}, but must be from 0 to 1");
    let (filter, k) = (index.filter()?, index.shape.k);
    let (names, sets) = read_lists(index.own()).with_context(|| index.damaged())?;
    let mut hits = Hits { sets, steps: vec![0; names.len() + 1], kmers: 0 };
    let (mut chunks, mut scanner, mut numbers) =
        (Chunks::new(k), Scanner::new(index.shape), vec![]);
    let (mut out, mut skipped) = (Printer::new(), 0u64);
    Reader::beside_output(files).records(|name, sequence| {
        let mut look_up = |letters: &[u8]| {
            let keys = scanner.scan(letters);
            numbers.resize(keys.len(), 0);
            filter.count_many(keys, &mut numbers);
            hits.add(&numbers).with_context(|| index.damaged())
        };
        chunks.add(sequence, &mut look_up)?;
        chunks.flush(look_up)?;
        let (name, kmers) = (printable(name), std::mem::take(&mut hits.kmers));
        skipped += u64::from(kmers == 0);
        for (sample, found) in names.iter().zip(hits.take()) {
            if kmers > 0 && found as f64 / kmers as f64 >= theta {
                out.text.extend([name.as_bytes(), b"\t", sample.as_bytes()].into_iter().flatten());
                out.number(b'\t', found);
                out.number(b'\t', kmers);
                out.end_line()?;
            }
        }
        Ok(())
    })?;
    if skipped > 0 {
        output::warn(format_args!(
            "sequences skipped for not having {k} bases in a row: {skipped}"
        ));
    }
    out.flush()
}

/// The samples' names, and the sets.
fn read_lists(mut bytes: &[u8]) -> Option<(Vec<String>, List<'_>)> {
    let (names, sets) = (List::take(&mut bytes)?, List::take(&mut bytes)?);
    let name = |number| Some(printable(str::from_utf8(names.get(number)?).ok()?).into());
    Some(((0..names.len()).map(name).collect::<Option<_>>()?, sets))
}

/// How many k-mers of one sequence each sample has.
struct Hits<'a> {
    sets: List<'a>,
    /// How many more each sample has than the one before, so a stretch of samples takes two steps.
    steps: Vec<i64>,
    kmers: u64,
}

impl Hits<'_> {
    /// Takes the number of each k-mer's set, or 0. `None` if the index has no such set.
    fn add(&mut self, numbers: &[u64]) -> Option<()> {
        self.kmers += numbers.len() as u64;
        // Neighbouring k-mers tend to have one set.
        for alike in numbers.chunk_by(|a, b| a == b).filter(|alike| alike[0] > 0) {
            let set = self.sets.get((alike[0] - 1).try_into().ok()?)?;
            sets::decode(set, self.steps.len() - 1, |stretch| {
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
