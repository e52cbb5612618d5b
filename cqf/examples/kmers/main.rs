//! Counts the canonical k-mers of FASTA or FASTQ files exactly, with no hint of how many there are.
//!
//! ```text
//! cargo run --release --example kmers -- -k 21 reads.fastq.gz
//! ```
//!
//! It runs the code of the `kmers` command, which can also save counts, query them and index them.

use anyhow::Result;
use clap::{Parser, value_parser};
use kmers::report::{self, Bounds};
use kmers::{Shape, Uracil};
use std::path::PathBuf;
use std::process::ExitCode;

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
    /// FASTA or FASTQ files, plain or compressed; - is standard input
    #[arg(required = true)]
    files: Vec<PathBuf>,
}

fn run(args: &Args) -> Result<()> {
    let shape = Shape::exact(args.k, true);
    let counts = kmers::count(&args.files, shape, Uracil::Skipped, args.threads.into())?;
    let mixer = shape.mixer();
    let counts = counts.entries().map(|(hash, count)| (mixer.key(hash), count));
    if args.dump {
        report::dump(args.k, counts)
    } else if args.histogram {
        report::histogram(Bounds::default(), counts)
    } else {
        report::summary(counts)
    }
}

fn main() -> ExitCode {
    kmers::exit_code(run(&Args::parse()))
}
