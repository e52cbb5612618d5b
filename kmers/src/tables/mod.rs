//! Several tables or indexes that are read together, in the order of their hashes.

mod shorten;
mod walk;

use crate::Shape;
use crate::file::{Checks, Kind, Mapped};
use crate::mapping::{FOLIO, Mapping};
use crate::memory::{Budget, Limit, MIB};
use crate::output::{self, Destination};
use crate::tape::{Spill, TempDir};
use crate::threads::Threads;
use anyhow::{Result, bail, ensure};
use std::path::PathBuf;

/// Each file stays mapped, and Linux gives a process 65,530 mappings.
const MAX_TABLES: usize = 60_000;

/// The most of a file that a walk has in memory. Both planes are being read, and each may reach from one
/// folio into the next.
const READING: usize = 4 * FOLIO;

/// The options of every command that reads tables together.
#[derive(clap::Args)]
pub struct Together {
    /// For k over 32: combine tables of unlike rates, if the highest is at most this. The result has
    /// that one
    #[arg(long)]
    rate: Option<f64>,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    limit: Limit,
    #[command(flatten)]
    temp_dir: TempDir,
}

pub struct Tables {
    pub files: Vec<Mapped>,
    pub shape: Shape,
    /// The filters that stand in for the files with longer keys, each with its file's number.
    shortened: Vec<(usize, Mapping)>,
    threads: usize,
}

impl Together {
    /// Opens files of `kind`, or of either. The caller needs `own` bytes beside them. It
    /// also gets what memory is then left, and the place for the rest.
    pub fn open(
        &self,
        paths: &[PathBuf],
        (kind, own): (Option<Kind>, usize),
        output: Option<&Destination>,
    ) -> Result<(Tables, Budget, Spill)> {
        ensure!(paths.len() <= MAX_TABLES, "a command takes at most {MAX_TABLES} tables");
        let (mut budget, spill) = (Budget::new(self.limit), Spill::new(&self.temp_dir, output)?);
        let bar = output::progress("checking".into(), Some(paths.len() as u64), "{pos}/{len}");
        let files =
            bar.wrap_iter(paths.iter()).map(|path| Mapped::open(path, kind, Checks::default()));
        let files = files.collect::<Result<Vec<_>>>()?;
        bar.finish_and_clear();
        let (shape, mut shortened) = (self.common_shape(&files)?, Vec::new());
        let longer = || files.iter().enumerate().filter(|(_, file)| file.shape != shape);
        let lot = shorten::least_room(longer().map(|(_, file)| file.distinct).sum());
        let read = |file: &Mapped| file.bytes.len().min(READING) + file.own().len() + MIB / 32;
        let needed =
            files.iter().map(read).fold(own.saturating_add(2 * lot), usize::saturating_add);
        if !budget.allows(needed) {
            return Err(budget.refusal(needed, &format!("these {} files need", files.len())));
        }
        budget.claim(needed);
        for (number, file) in longer() {
            let parts = shorten::shorten(file, shape, lot + budget.left() / 2, &spill)?;
            shortened.extend(parts.into_iter().map(|part| (number, part)));
        }
        Ok((Tables { files, shape, shortened, threads: self.threads.get() }, budget, spill))
    }

    /// The shape with the shortest keys, if the others can be cut to it.
    fn common_shape(&self, files: &[Mapped]) -> Result<Shape> {
        let coarsest = files.iter().min_by_key(|file| file.shape.key_bits).expect("there is one");
        let Mapped { name, shape, .. } = &files[0];
        let mismatch = |other: &Mapped| {
            format!("{} ({}) does not match {name} ({shape})", other.name, other.shape)
        };
        let is_unlike = |file: &&Mapped| Shape { key_bits: shape.key_bits, ..file.shape } != *shape;
        if let Some(other) = files.iter().find(is_unlike) {
            bail!(mismatch(other));
        }
        let rate = coarsest.shape.promised_rate();
        match files.iter().find(|file| file.shape != *shape) {
            // A twentieth more is still enough once it has been rounded.
            Some(other) if !self.rate.is_some_and(|accepted| accepted >= rate) => bail!(
                "{}; to combine them at the highest rate, add --rate {:.1e}",
                mismatch(other),
                rate * 1.05
            ),
            _ => Ok(coarsest.shape),
        }
    }
}

impl Tables {
    /// The files that have the common shape, each with its number.
    fn whole(&self) -> impl Iterator<Item = (usize, &Mapped)> {
        self.files.iter().enumerate().filter(|(_, file)| file.shape == self.shape)
    }

    /// All that a walk reads.
    fn mappings(&self) -> impl Iterator<Item = &Mapping> {
        self.whole().map(|(_, file)| &file.bytes).chain(self.shortened.iter().map(|part| &part.1))
    }
}
