//! `merge`, `intersect` and `subtract`.

use crate::file::Mapped;
use crate::output::{self, Destination};
use crate::table;
use crate::tally::Counts;
use crate::walk::walk;
use anyhow::{Context, Result};
use std::path::{Path, PathBuf};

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

pub fn combine(operation: Operation, paths: &[PathBuf], out: &Path) -> Result<()> {
    let destination = Destination::new(out, &[])?;
    let tables = table::open_alike(paths)?;
    let shape = tables[0].shape;
    if !shape.is_exact() && matches!(operation, Operation::Drop | Operation::Lower) {
        let sizes = tables[1..].iter().map(|table| Ok(table.filter()?.distinct() as u64));
        let rate = shape.rate(sizes.sum::<Result<u64>>()?);
        output::warn(format_args!(
            "these tables were counted by hash, so each k-mer has a chance of {rate:.1e} of being \
             taken for one that is subtracted, and lost"
        ));
    }
    let counts = apply(operation, &tables)?;
    // The output may be one of them, and Windows will not replace a mapped file.
    drop(tables);
    shape.check_rate(counts.len());
    table::save(&counts, shape, destination)
}

fn apply(operation: Operation, tables: &[Mapped]) -> Result<Counts> {
    let (first, mixer, mut counts) = (tables[0].filter()?, tables[0].shape.mixer(), Counts::new());
    // No count is 0, so that can mark one side of a subtraction.
    let note = |table, count| match (operation, table) {
        (Operation::Drop, 1..) | (Operation::Lower, 0) => 0,
        _ => count,
    };
    walk(tables, note, |hash, notes| {
        let mut each = notes.iter().copied();
        let count = match operation {
            Operation::Merge => {
                each.try_fold(0, u64::checked_add).context("a count would pass 2^64 - 1")?
            }
            Operation::Intersect if notes.len() == tables.len() => each.fold(u64::MAX, u64::min),
            Operation::Drop if notes.len() == 1 => notes[0],
            Operation::Lower if notes.contains(&0) => {
                each.fold(first.count(mixer.key(hash)), u64::saturating_sub)
            }
            _ => 0,
        };
        if count > 0 {
            counts.push(hash, count)?;
        }
        Ok(())
    })?;
    Ok(counts)
}
