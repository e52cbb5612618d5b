//! Tables: each k-mer's count.

use crate::Shape;
use crate::file::{self, Checks, Kind, Mapped};
use crate::memory::{self, HEADROOM};
use crate::output::Destination;
use crate::tally::Counts;
use anyhow::{Result, ensure};
use std::path::{Path, PathBuf};

/// Each table stays mapped, and Linux gives a process 65,530 mappings.
const MAX_TABLES: usize = 60_000;

pub fn open(path: &Path, checks: Checks) -> Result<Mapped> {
    Mapped::open(path, Kind::Table, checks)
}

/// Opens tables that must all have one shape.
pub fn open_alike(paths: &[PathBuf]) -> Result<Vec<Mapped>> {
    ensure!(paths.len() <= MAX_TABLES, "a command takes at most {MAX_TABLES} tables");
    let bar = crate::output::progress("checking".into(), Some(paths.len() as u64), "{pos}/{len}");
    let mut tables: Vec<Mapped> = Vec::new();
    for path in bar.wrap_iter(paths.iter()) {
        let table = open(path, Checks::default())?;
        let first = tables.first().unwrap_or(&table);
        ensure!(
            table.shape == first.shape,
            "{} ({}) does not match {} ({})",
            table.name,
            table.shape,
            first.name,
            first.shape
        );
        tables.push(table);
    }
    Ok(tables)
}

pub fn save(counts: &Counts, shape: Shape, destination: Destination) -> Result<()> {
    memory::require(HEADROOM)?;
    destination.save(|out| {
        file::write_start(out, Kind::Table, shape, &[])?;
        cqf::sorted::write(shape.mixer(), || counts.entries(), out)
    })
}
