//! Counts the canonical k-mers of FASTA or FASTQ files exactly, with no hint of how many there are.
//!
//! ```text
//! cargo run --release --example kmers -- -k 21 reads.fastq.gz
//! ```

mod recent;
mod report;
mod scanner;
mod sequences;

use anyhow::{Context, Result};
use clap::{Parser, value_parser};
use cqf::{ExactCqf, SyncExactCqf};
use recent::{Recent, Tally};
use scanner::Scanner;
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::{Mutex, mpsc};
use std::thread;

/// Counts canonical k-mers, and prints how many are distinct, their total, the largest count, and
/// how many were seen once. K-mers with a letter other than A, C, G or T are skipped.
#[derive(Parser)]
struct Args {
    /// The length of a k-mer, from 1 to 32
    #[arg(short, default_value_t = 21, value_parser = value_parser!(u32).range(1..=32))]
    k: u32,
    /// Threads to use in all; the output is the same for any number
    #[arg(short, long, default_value_t = 1, value_parser = value_parser!(u16).range(1..=1024))]
    threads: u16,
    /// Print each count and how many k-mers have it, as `jellyfish histo` does
    #[arg(long)]
    histogram: bool,
    /// Print each k-mer and its count, as `jellyfish dump -c` does
    #[arg(long, conflicts_with = "histogram")]
    dump: bool,
    /// FASTA or FASTQ files, plain or gzipped
    #[arg(required = true)]
    files: Vec<PathBuf>,
}

fn count_alone(args: &Args) -> Result<ExactCqf> {
    let mut counts = ExactCqf::new(2 * args.k, 0)?;
    let (mut scanner, mut recent) = (Scanner::new(args.k), Recent::new());
    sequences::read(&args.files, args.k, |chunk| {
        Ok(counts.add_counts(recent.add(scanner.kmers(chunk)))?)
    })?;
    counts.add_counts(&recent.finish())?;
    Ok(counts)
}

/// Nearly all tallies are of one sighting, and those go in as a batch that takes each lock once.
fn add_shared(counts: &SyncExactCqf, tallies: &[Tally]) -> Result<(), cqf::Error> {
    let mut singles = Vec::with_capacity(tallies.len());
    for &(kmer, count) in tallies {
        if count == 1 {
            singles.push(kmer);
        } else {
            counts.add(kmer, count)?;
        }
    }
    counts.add_many(&singles)
}

/// This thread reads the files, and counts a chunk itself whenever the others are all busy.
fn count_shared(args: &Args) -> Result<SyncExactCqf> {
    let counts = SyncExactCqf::new(2 * args.k, 0)?;
    let (sender, queue) = mpsc::sync_channel::<Vec<u8>>(2 * usize::from(args.threads));
    let queue = Mutex::new(queue);
    let next_chunk = || queue.lock().ok()?.recv().ok();
    let work = || {
        let (mut scanner, mut recent) = (Scanner::new(args.k), Recent::new());
        while let Some(chunk) = next_chunk() {
            add_shared(&counts, recent.add(scanner.kmers(&chunk)))?;
        }
        add_shared(&counts, &recent.finish())
    };
    thread::scope(|scope| {
        // Owned here, so that an early return closes the queue and the workers end.
        let sender = sender;
        let workers = (1..args.threads)
            .map(|_| thread::Builder::new().spawn_scoped(scope, work))
            .collect::<io::Result<Vec<_>>>()
            .context("cannot start a thread")?;
        let (mut scanner, mut recent) = (Scanner::new(args.k), Recent::new());
        sequences::read(&args.files, args.k, |chunk| match sender.try_send(chunk.to_vec()) {
            Ok(()) => Ok(()),
            Err(_) => Ok(add_shared(&counts, recent.add(scanner.kmers(chunk)))?),
        })?;
        drop(sender);
        add_shared(&counts, &recent.finish())?;
        for worker in workers {
            worker.join().expect("a worker panicked")?;
        }
        anyhow::Ok(())
    })?;
    Ok(counts)
}

fn print(args: &Args, counts: impl Iterator<Item = (u64, u64)>) -> Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    let written = if args.dump {
        report::dump(&mut out, args.k, counts)
    } else if args.histogram {
        report::histogram(&mut out, counts)
    } else {
        report::summary(&mut out, counts)
    };
    match written.and_then(|()| out.flush()) {
        // The reader, such as `head`, has all that it wants.
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write the output"),
    }
}

fn main() -> ExitCode {
    let args = Args::parse();
    let result = match args.threads {
        1 => count_alone(&args).and_then(|counts| print(&args, counts.iter())),
        _ => count_shared(&args).and_then(|counts| print(&args, counts.into_counts())),
    };
    if let Err(error) = result {
        eprintln!("kmers: {error:#}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}
