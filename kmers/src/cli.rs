//! The commands and their arguments.

use crate::combine::{Operation, combine};
use crate::file::{Checks, Kind, Mapped};
use crate::memory::{self, HEADROOM};
use crate::report::{self, Bounds};
use crate::shape::MAX_K;
use crate::{Shape, count, index, query, table};
use anyhow::{Result, ensure};
use clap::{Args, Parser, value_parser};
use std::path::PathBuf;
use std::thread::available_parallelism;

const EXAMPLES: &str = "\
Examples:
  kmers count -k 31 -o liver.kmers liver_1.fq.gz liver_2.fq.gz
  kmers histo liver.kmers
  kmers query liver.kmers -s genes.fa
  kmers subtract tumour.kmers liver.kmers -o novel.kmers
  kmers index -o tissues.index liver.kmers lung.kmers skin.kmers
  kmers search tissues.index genes.fa --theta 0.9";

/// Counts the k-mers of FASTA and FASTQ files, and queries, combines and indexes the counts.
#[derive(Parser)]
#[command(name = "kmers", version, propagate_version = true, after_help = EXAMPLES)]
enum Command {
    /// Count k-mers, and save them as a table
    #[command(
        after_help = "Example:\n  kmers count -k 31 --min-count 2 -o reads.kmers reads.fq.gz"
    )]
    Count(Count),
    /// Print the distinct k-mers, their total, the largest count, and how many were seen once
    #[command(after_help = "Example:\n  kmers stats reads.kmers")]
    Stats(Report),
    /// Print each count and how many k-mers have it, as `jellyfish histo` does
    #[command(after_help = "Example:\n  kmers histo -L 2 -U 200 reads.kmers")]
    Histo(Report),
    /// Print each k-mer and its count, as `jellyfish dump -c` does
    #[command(after_help = "Example:\n  kmers dump -L 100 reads.kmers | sort")]
    Dump(Report),
    /// Print the counts of some k-mers
    #[command(
        after_help = "Examples:\n  kmers query k7.kmers GATTACA\n  kmers query reads.kmers -s genes.fa"
    )]
    Query {
        /// A file from `kmers count`
        table: PathBuf,
        /// K-mers to look up
        #[arg(value_name = "KMER", required_unless_present = "sequences")]
        kmers: Vec<String>,
        /// Look up every k-mer of this FASTA or FASTQ file; - is standard input
        #[arg(short, long = "sequence", value_name = "FILE")]
        sequences: Vec<PathBuf>,
        #[command(flatten)]
        checks: Checks,
    },
    /// Add the counts of tables
    #[command(after_help = "Example:\n  kmers merge lane*.kmers -o all.kmers")]
    Merge {
        /// The table to write, which may be one of those read
        #[arg(short, long, value_name = "OUT")]
        output: PathBuf,
        /// Files from `kmers count`
        #[arg(value_name = "TABLE", required = true)]
        tables: Vec<PathBuf>,
    },
    /// Keep the k-mers that all the tables have, each with its least count
    #[command(after_help = "Example:\n  kmers intersect a.kmers b.kmers -o both.kmers")]
    Intersect(Several),
    /// Keep the k-mers of the first table that no other has
    #[command(
        after_help = "Example:\n  kmers subtract child.kmers mother.kmers father.kmers -o new.kmers"
    )]
    Subtract {
        #[command(flatten)]
        several: Several,
        /// Lower the counts by the others', and drop only the k-mers that reach 0
        #[arg(long)]
        counts: bool,
    },
    /// Map each k-mer to the samples that have it
    #[command(after_help = "Example:\n  kmers index -o all.index samples/*.kmers")]
    Index {
        /// The index to write
        #[arg(short, long, value_name = "OUT")]
        output: PathBuf,
        /// A table for each sample, whose name is the file's stem
        #[arg(value_name = "TABLE", required = true)]
        tables: Vec<PathBuf>,
    },
    /// Print the samples that hold each sequence: its name, the sample, k-mers found, k-mers in all
    #[command(after_help = "Example:\n  kmers search all.index genes.fa --theta 0.9")]
    Search {
        /// A file from `kmers index`
        index: PathBuf,
        /// FASTA or FASTQ files; - is standard input
        #[arg(value_name = "FILE", required = true)]
        files: Vec<PathBuf>,
        /// The least share of a sequence's k-mers that a sample must have, from 0 to 1
        #[arg(long, default_value_t = 0.8)]
        theta: f64,
        #[command(flatten)]
        checks: Checks,
    },
}

#[derive(Args)]
struct Count {
    /// The length of a k-mer: exact up to 32, and by hash from there to 1024
    #[arg(short, value_parser = value_parser!(u32).range(1..=i64::from(MAX_K)))]
    k: u32,
    /// The table to write
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// Save only the k-mers that were seen at least so often
    #[arg(long, value_name = "COUNT", default_value_t = 1)]
    min_count: u64,
    /// Threads to use in all; the table is the same for any number [default: one a core, up to 8]
    #[arg(short, long, value_parser = value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Count a k-mer apart from its reverse complement
    #[arg(long)]
    stranded: bool,
    /// For k over 32: the most that a k-mer's chance of being taken for another may be
    #[arg(long, default_value_t = 1e-6)]
    rate: f64,
    /// FASTA or FASTQ files, plain or compressed; - is standard input
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
}

#[derive(Args)]
struct Report {
    /// A file from `kmers count`
    table: PathBuf,
    #[command(flatten)]
    bounds: Bounds,
}

#[derive(Args)]
struct Several {
    /// The table to write, which may be one of those read
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// A file from `kmers count`
    #[arg(value_name = "A")]
    first: PathBuf,
    /// More such files
    #[arg(value_name = "B", required = true)]
    others: Vec<PathBuf>,
}

impl Several {
    fn combine(self, operation: Operation) -> Result<()> {
        combine(operation, &[vec![self.first], self.others].concat(), &self.output)
    }
}

type Entries<'a> = &'a mut dyn Iterator<Item = (u64, u64)>;

impl Report {
    fn print(&self, print: impl FnOnce(&Mapped, Entries<'_>) -> Result<()>) -> Result<()> {
        let table = table::open(&self.table, Checks::default())?;
        print(&table, &mut self.bounds.select(table.filter()?.into_iter())?)
    }
}

/// Runs the command that the process was given.
pub fn run() -> Result<()> {
    let command = Command::parse();
    memory::require(HEADROOM)?;
    match command {
        Command::Count(Count { k, output, min_count, threads, stranded, rate, files }) => {
            let cores = || available_parallelism().map_or(1, |cores| cores.get().min(8));
            let (shape, threads) = (Shape::new(k, !stranded, rate)?, threads.map_or_else(cores, usize::from));
            count::save(&files, shape, threads, min_count, &output)
        }
        Command::Stats(args) => args.print(|_, entries| report::summary(entries)),
        Command::Histo(args) => args.print(|_, entries| report::histogram(args.bounds, entries)),
        Command::Dump(args) => args.print(|Mapped { name, shape, .. }, entries| {
            let k = shape.k;
            ensure!(shape.is_exact(), "{name}: at k = {k} it was counted by hash, so it has no k-mers to dump; use `kmers query`");
            report::dump(k, entries)
        }),
        Command::Query { table, kmers, sequences, checks } => {
            query::query(&table::open(&table, checks)?, &sequences, &kmers)
        }
        Command::Merge { output, tables } => combine(Operation::Merge, &tables, &output),
        Command::Intersect(several) => several.combine(Operation::Intersect),
        Command::Subtract { several, counts: false } => several.combine(Operation::Drop),
        Command::Subtract { several, counts: true } => several.combine(Operation::Lower),
        Command::Index { output, tables } => index::build(&tables, &output),
        Command::Search { index, files, theta, checks } => {
            index::search(&Mapped::open(&index, Kind::Index, checks)?, &files, theta)
        }
    }
}
