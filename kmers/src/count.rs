//! `count`: sequence files into a tally, on any number of threads, and that into a table.

use crate::input::Reader;
use crate::output::{self, Destination};
use crate::scanner::Scanner;
use crate::tally::{Counts, Tally};
use crate::{Shape, memory, table};
use anyhow::{Context, Result};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, mpsc};
use std::{io, thread};

/// Counts the k-mers of `files`.
fn count(files: &[PathBuf], shape: Shape, threads: usize) -> Result<Counts> {
    let (reader, tally) = (Reader { files, progress: true }, Tally::new());
    let (sender, queue) = mpsc::sync_channel::<Vec<u8>>(16 * (threads - 1));
    let (queue, failure) = (Mutex::new(queue), Mutex::new(None));
    let failed = || failure.lock().expect("no thread panics").take().map_or(Ok(()), Err);
    let work = || -> Result<(), cqf::Error> {
        let (mut scanner, mut feeder) = (Scanner::new(shape), tally.feeder(shape.mixer())?);
        while let Some(chunk) = queue.lock().ok().and_then(|queue| queue.recv().ok()) {
            feeder.add(scanner.scan(&chunk))?;
        }
        feeder.finish()
    };
    // This thread reads the files, and counts a chunk itself whenever the others are all busy.
    thread::scope(|scope| {
        // Owned here, so that an early return closes the queue and the workers end.
        let sender = sender;
        spawn(scope, threads - 1, || {
            work().unwrap_or_else(|error| *failure.lock().expect("no thread panics") = Some(error));
        })?;
        let (mut scanner, mut feeder) = (Scanner::new(shape), tally.feeder(shape.mixer())?);
        reader.chunks(shape.k, |chunk| {
            failed()?;
            if threads == 1 || sender.try_send(chunk.to_vec()).is_err() {
                feeder.add(scanner.scan(chunk))?;
            }
            Ok(())
        })?;
        anyhow::Ok(feeder.finish()?)
    })?;
    failed()?;
    let settle = || {
        tally
            .settle()
            .unwrap_or_else(|error| *failure.lock().expect("no thread panics") = Some(error));
    };
    thread::scope(|scope| spawn(scope, threads - 1, settle).map(|()| settle()))?;
    failed()?;
    Ok(tally.into_counts())
}

fn spawn<'scope>(
    scope: &'scope thread::Scope<'scope, '_>,
    threads: usize,
    work: impl FnOnce() + Copy + Send + 'scope,
) -> Result<()> {
    let start = |_| -> io::Result<()> {
        memory::require(memory::THREAD)?;
        thread::Builder::new().spawn_scoped(scope, work).map(drop)
    };
    (0..threads)
        .try_for_each(start)
        .context("cannot start a thread; try fewer --threads, or more memory")
}

/// Counts `files`, and saves the k-mers that they have at least `min_count` times.
pub fn save(
    files: &[PathBuf],
    shape: Shape,
    threads: usize,
    min_count: u64,
    out: &Path,
) -> Result<()> {
    let destination = Destination::new(out, files)?;
    let mut counts = count(files, shape, threads)?;
    if counts.len() == 0 {
        output::warn(format_args!("no sequence has {} bases in a row", shape.k));
    }
    shape.check_rate(counts.len());
    counts.drop_below(min_count);
    table::save(&counts, shape, destination)
}
