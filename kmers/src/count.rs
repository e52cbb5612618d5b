//! `count`: sequence files into a tally, on any number of threads, and that into a table.

use crate::file::{self, Kind};
use crate::input::Reader;
use crate::memory::{self, Budget, HEADROOM, Limit};
use crate::scanner::Scanner;
use crate::shape::MAX_K;
use crate::tally::{Sizes, Tally};
use crate::tape::{Spill, TempDir};
use crate::threads::{self, Threads, lock};
use crate::{Shape, output, paths};
use anyhow::{Result, ensure};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, mpsc};

#[derive(clap::Args)]
pub struct Count {
    /// The length of a k-mer: exact up to 32, and by hash from there to 1024
    #[arg(short, value_parser = clap::value_parser!(u32).range(1..=i64::from(MAX_K)))]
    k: u32,
    /// The table to write; - is standard output
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// Save only the k-mers that were seen at least so often
    #[arg(long, value_name = "COUNT", default_value_t = 1)]
    min_count: u64,
    /// Count a k-mer apart from its reverse complement
    #[arg(long)]
    stranded: bool,
    /// For k over 32: keep shorter hashes, with up to this chance that a k-mer is taken for another
    /// [default: all 64 bits]
    #[arg(long)]
    rate: Option<f64>,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    limit: Limit,
    #[command(flatten)]
    temp_dir: TempDir,
    /// FASTA or FASTQ files, plain or compressed; - is standard input, and @LIST a file of names
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
}

impl Count {
    pub fn run(self) -> Result<()> {
        let shape = Shape::new(self.k, !self.stranded, self.rate)?;
        let files = paths::expand(&self.files)?;
        paths::check_distinct(&files)?;
        let destination = file::destination(&self.output, Kind::Table, &files)?;
        let spill = Spill::new(&self.temp_dir, Some(&destination))?;
        let sizes = Sizes::within(Budget::new(self.limit).left(), self.threads.get());
        let tally = Tally::new(&sizes, &spill);
        gather(&files, shape, &tally, sizes.threads)?;
        let counts = tally.settle(self.min_count, sizes.threads)?;
        if counts.distinct == 0 {
            output::warn(format_args!("no sequence has {} bases in a row", shape.k));
        }
        shape.check_rate(counts.distinct);
        file::save(destination, (Kind::Table, shape, &[]), &spill, || counts.pieces())
    }
}

/// Adds the k-mers of `files` to `tally`.
fn gather(files: &[PathBuf], shape: Shape, tally: &Tally<'_>, threads: usize) -> Result<()> {
    let (sender, queue) = mpsc::sync_channel::<Vec<u8>>(16 * (threads - 1));
    let (queue, has_failed) = (Mutex::new(queue), &AtomicBool::new(false));
    let work = || {
        memory::require(HEADROOM)?;
        let (mut scanner, mut feeder) = (Scanner::new(shape), tally.feeder(shape.order()));
        while let Ok(chunk) = { lock(&queue).recv() } {
            feeder.add(scanner.scan(&chunk))?;
        }
        feeder.finish()
    };
    // This thread reads the files, and counts a chunk itself whenever the others are all busy. It owns
    // the sender, so that however it ends, the queue closes and they end too.
    let read = move || {
        memory::require(HEADROOM)?;
        let (mut scanner, mut feeder) = (Scanner::new(shape), tally.feeder(shape.order()));
        Reader { files, progress: true }.chunks(shape.k, |chunk| {
            ensure!(!has_failed.load(Relaxed), "another thread has failed");
            if threads == 1 || sender.try_send(chunk.to_vec()).is_err() {
                feeder.add(scanner.scan(chunk))?;
            }
            Ok(())
        })?;
        drop(sender);
        feeder.finish()
    };
    threads::beside(threads - 1, || work().inspect_err(|_| has_failed.store(true, Relaxed)), read)
}
