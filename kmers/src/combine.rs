//! `merge`, `intersect` and `subtract`.

use crate::file::{self, Kind};
use crate::tables::{Tables, Together};
use crate::tape::Recorder;
use crate::{output, paths};
use anyhow::{Context, Result, ensure};
use std::path::PathBuf;

#[derive(Clone, Copy, PartialEq)]
pub enum Operation {
    /// The sum of the counts.
    Merge,
    /// The least of the counts.
    Intersect,
    /// The first table's k-mers that no other has.
    Drop,
    /// The first table's counts, less the others'.
    Lower,
}

#[derive(clap::Args)]
pub struct Combine {
    /// The table to write, which may be one of those read; - is standard output
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    #[command(flatten)]
    together: Together,
    /// Files from `kmers count`; @LIST is a file of names
    #[arg(value_name = "TABLE", required = true)]
    tables: Vec<PathBuf>,
}

impl Combine {
    pub fn run(self, operation: Operation) -> Result<()> {
        let paths = paths::expand(&self.tables)?;
        ensure!(operation == Operation::Merge || paths.len() > 1, "it takes two tables or more");
        match operation {
            Operation::Merge => paths::check_distinct(&paths)?,
            Operation::Lower => paths::check_distinct(&paths[1..])?,
            // A table that is named twice changes nothing here.
            Operation::Intersect | Operation::Drop => {}
        }
        let destination = file::destination(&self.output, Kind::Table, &[])?;
        let (tables, budget, spill) =
            self.together.open(&paths, (Some(Kind::Table), 0), Some(&destination))?;
        if matches!(operation, Operation::Drop | Operation::Lower) {
            warn_of_losses(&tables);
        }
        let (shape, mut recorder) = (tables.shape, Recorder::new(&spill, budget.left())?);
        tables.walk(
            #[inline(always)]
            |hash, holders| match count(operation, holders, paths.len())? {
                0 => Ok(()),
                count => recorder.push(hash, count),
            },
        )?;
        // The output may be one of them, and Windows will not replace a mapped file.
        drop(tables);
        let tape = recorder.finish()?;
        shape.check_rate(tape.len());
        file::save(destination, (Kind::Table, shape, &[]), &spill, || tape.pieces(&spill))
    }
}

/// A k-mer's count in the result, from the numbers of the tables that have it and its counts there.
#[inline(always)]
fn count(operation: Operation, holders: &[(usize, u64)], tables: usize) -> Result<u64> {
    let mut counts = holders.iter().map(|holder| holder.1);
    Ok(match (operation, holders) {
        (Operation::Merge, _) => {
            counts.try_fold(0, u64::checked_add).context("a count would pass 2^64 - 1")?
        }
        (Operation::Intersect, _) if holders.len() == tables => counts.fold(u64::MAX, u64::min),
        (Operation::Drop, &[(0, count)]) => count,
        (Operation::Lower, _) => {
            let own = holders.iter().find(|holder| holder.0 == 0).map_or(0, |holder| holder.1);
            let others = holders.iter().filter(|holder| holder.0 > 0);
            others.fold(own, |left, holder| left.saturating_sub(holder.1))
        }
        _ => 0,
    })
}

/// With whole hashes, it warns only if the tables are so large that a loss is at all likely.
fn warn_of_losses(Tables { files, shape, .. }: &Tables) {
    let rate = shape.rate(files[1..].iter().map(|file| file.distinct).sum());
    if !shape.is_exact() && (shape.key_bits < 64 || rate * files[0].distinct as f64 > 0.01) {
        output::warn(format_args!(
            "these tables were counted by hash, so each k-mer has a chance of {rate:.1e} of being \
             taken for one that is subtracted, and lost"
        ));
    }
}
