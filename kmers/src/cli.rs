//! The commands and their arguments.

use crate::combine::{Combine, Operation};
use crate::compare::Compare;
use crate::count::Count;
use crate::file::{Checks, Kind, Mapped};
use crate::filter::Filter;
use crate::index::{self, Index};
use crate::memory::{self, HEADROOM};
use crate::paths::expand;
use crate::report::{self, Bounds};
use crate::{info, query};
use anyhow::{Result, ensure};
use clap::{Args, Parser};
use cqf::ExactCqfView;
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  kmers count -k 31 -o liver.kmers liver_1.fq.gz liver_2.fq.gz
  kmers histo liver.kmers
  kmers query liver.kmers -s genes.fa
  kmers filter phix.kmers reads_1.fq.gz reads_2.fq.gz --drop -o clean_1.fq.gz -o clean_2.fq.gz
  kmers compare liver.kmers lung.kmers skin.kmers
  kmers subtract tumour.kmers liver.kmers -o novel.kmers
  kmers index -o tissues.index liver.kmers lung.kmers skin.kmers
  kmers search tissues.index genes.fa --theta 0.9

In any list of inputs, @FILE stands for the names on the lines of FILE.";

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
        /// K-mers to look up; @LIST is a file of them
        #[arg(value_name = "KMER", required_unless_present = "sequences")]
        kmers: Vec<PathBuf>,
        /// Look up every k-mer of this FASTA or FASTQ file; - is standard input, and @LIST a file of names
        #[arg(short, long = "sequence", value_name = "FILE")]
        sequences: Vec<PathBuf>,
        #[command(flatten)]
        checks: Checks,
    },
    /// Write the reads that have k-mers of a table, or those that do not
    #[command(
        after_help = "Examples:\n  kmers filter genes.kmers reads.fq.gz --min-hits 5 > found.fq\n  \
        kmers filter phix.kmers r_1.fq.gz r_2.fq.gz --drop -o clean_1.fq.gz -o clean_2.fq.gz"
    )]
    Filter(Filter),
    /// Print, for each two tables, the k-mers that they share and how alike that makes them
    #[command(
        after_help = "The columns are the two tables, the distinct k-mers of each, and those that they share. \
        jaccard is the shared k-mers over all of either, containment_a is the share of a's k-mers that b has, and \
        mash_distance estimates the share of bases that differ.\n\n\
        Example:\n  kmers compare samples/*.kmers"
    )]
    Compare(Compare),
    /// Add the counts of tables
    #[command(after_help = "Example:\n  kmers merge lane*.kmers -o all.kmers")]
    Merge(Combine),
    /// Keep the k-mers that all the tables have, each with its least count
    #[command(after_help = "Example:\n  kmers intersect a.kmers b.kmers -o both.kmers")]
    Intersect(Combine),
    /// Keep the k-mers of the first table that no other has
    #[command(
        after_help = "Example:\n  kmers subtract child.kmers mother.kmers father.kmers -o new.kmers"
    )]
    Subtract {
        #[command(flatten)]
        combine: Combine,
        /// Lower the counts by the others', and drop only the k-mers that reach 0
        #[arg(long)]
        counts: bool,
    },
    /// Map each k-mer to the samples that have it
    #[command(after_help = "Examples:\n  kmers index -o all.index samples/*.kmers\n  \
        kmers index -o all.index all.index new.kmers")]
    Index(Index),
    /// Print the samples that hold each sequence: its name, the sample, k-mers found, k-mers in all
    #[command(after_help = "Example:\n  kmers search all.index genes.fa --theta 0.9")]
    Search {
        /// A file from `kmers index`
        index: PathBuf,
        /// FASTA or FASTQ files; - is standard input, and @LIST a file of names
        #[arg(value_name = "FILE", required = true)]
        files: Vec<PathBuf>,
        /// The least share of a sequence's k-mers that a sample must have, from 0 to 1
        #[arg(long, default_value_t = 0.8)]
        theta: f64,
        #[command(flatten)]
        checks: Checks,
    },
    /// Print the k, strands, rate and sizes of a table or an index, and an index's samples
    #[command(after_help = "Example:\n  kmers info all.index")]
    Info {
        /// A file from `kmers count` or `kmers index`
        file: PathBuf,
        #[command(flatten)]
        checks: Checks,
    },
}

#[derive(Args)]
struct Report {
    /// A file from `kmers count`
    table: PathBuf,
    #[command(flatten)]
    bounds: Bounds,
}

impl Report {
    fn print(&self, print: impl FnOnce(&Mapped, ExactCqfView<'_>) -> Result<()>) -> Result<()> {
        let table = Mapped::open(&self.table, Some(Kind::Table), Checks::default())?;
        print(&table, table.filter()?)
    }
}

/// Runs the command that the process was given.
pub fn run() -> Result<()> {
    let command = Command::parse();
    memory::require(HEADROOM)?;
    // Once this signal is caught, a file that grows past `ulimit -f` is an ordinary error.
    #[cfg(unix)]
    signal_hook::flag::register(signal_hook::consts::SIGXFSZ, std::sync::Arc::default())?;
    match command {
        Command::Count(count) => count.run(),
        Command::Stats(args) => args.print(|_, view| report::summary(args.bounds.select(view.iter())?)),
        Command::Histo(args) => args.print(|_, view| report::histogram(args.bounds, view.iter())),
        Command::Dump(args) => args.print(|Mapped { name, shape, .. }, view| {
            let k = shape.k;
            ensure!(shape.is_exact(), "{name}: at k = {k} it was counted by hash, so it has no k-mers to dump; use `kmers query`");
            report::dump(k, args.bounds.select(view.iter())?)
        }),
        Command::Query { table, kmers, sequences, checks } => {
            let table = Mapped::open(&table, Some(Kind::Table), checks)?;
            query::query(&table, &expand(&sequences)?, &expand(&kmers)?)
        }
        Command::Filter(filter) => filter.run(),
        Command::Compare(compare) => compare.run(),
        Command::Merge(combine) => combine.run(Operation::Merge),
        Command::Intersect(combine) => combine.run(Operation::Intersect),
        Command::Subtract { combine, counts: false } => combine.run(Operation::Drop),
        Command::Subtract { combine, counts: true } => combine.run(Operation::Lower),
        Command::Index(index) => index.run(),
        Command::Search { index, files, theta, checks } => {
            index::search(&Mapped::open(&index, Some(Kind::Index), checks)?, &expand(&files)?, theta)
        }
        Command::Info { file, checks } => info::info(&Mapped::open(&file, None, checks)?),
    }
}
