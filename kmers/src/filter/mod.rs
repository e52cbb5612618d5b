//! `filter`: the reads that have a table's k-mers, or those that do not.
//!
//! Each thread takes a batch of reads, screens and compresses it, and writes it when its turn comes.

mod batches;
mod compress;

use crate::file::{Checks, Kind, Mapped};
use crate::input::Chunks;
use crate::output::Destination;
use crate::scanner::Scanner;
use crate::threads::{self, Threads, lock};
use crate::{memory, paths};
use anyhow::{Result, bail, ensure};
use batches::{Batch, Batches};
use compress::Compression;
use cqf::ExactCqfView;
use std::io::Write;
use std::path::PathBuf;
use std::sync::{Condvar, Mutex};

#[derive(clap::Args)]
pub struct Filter {
    /// A file from `kmers count`
    table: PathBuf,
    /// A FASTA or FASTQ file, and for paired reads that of their mates; - is standard input
    #[arg(value_names = ["READS", "MATES"], required = true, num_args = 1..)]
    files: Vec<PathBuf>,
    /// The file to write, compressed if it ends in .gz, .bz2, .xz or .zst. Give it twice for pairs, or
    /// they are interleaved [default: standard output]
    #[arg(short, long, value_name = "OUT")]
    output: Vec<PathBuf>,
    /// How many of its k-mers a read must have in the table. A pair matches if either read does
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u64).range(1..))]
    min_hits: u64,
    /// Write the reads that do not match
    #[arg(long)]
    drop: bool,
    /// Take READS for pairs, each read followed by its mate
    #[arg(long)]
    interleaved: bool,
    /// Replace an output that is not empty
    #[arg(short, long)]
    force: bool,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    checks: Checks,
}

type Writer<'w> = &'w mut (dyn Write + Send);

/// The outputs, and whose turn it is to write to them.
struct Turns<'w> {
    writers: Vec<Writer<'w>>,
    /// The number of the next batch, or `None` once a thread has failed.
    next: Option<u64>,
}

impl Filter {
    pub fn run(self) -> Result<()> {
        let files = paths::expand(&self.files)?;
        let mates = if self.interleaved { 2 } else { files.len() };
        let most = 2 - usize::from(self.interleaved);
        ensure!(files.len() <= most, "too many files of reads; each output needs its own -o");
        ensure!(self.output.len() <= mates, "there are more outputs than files of reads");
        paths::check_distinct(&files)?;
        let outputs = if self.output.is_empty() { &["-".into()][..] } else { &self.output };
        let inputs = [&files[..], std::slice::from_ref(&self.table)].concat();
        let (mut destinations, mut kinds) = (Vec::<Destination>::new(), Vec::new());
        for path in outputs {
            let new = Destination::new(path, &inputs)?;
            // Reads that this command wrote look like any others, so all are spared.
            let name = &new.name;
            ensure!(self.force || new.replaces().is_none(), "{name} exists; --force replaces it");
            ensure!(!destinations.iter().any(|it| it.is_same_as(&new)), "{name} is named twice");
            kinds.push(Compression::of(path)?);
            destinations.push(new);
        }
        let table = Mapped::open(&self.table, Some(Kind::Table), self.checks)?;
        let batches =
            Batches::open(&files, mates, !destinations.iter().any(Destination::is_terminal))?;
        let work = |writers: Vec<Writer<'_>>| self.screen_all(&table, batches, writers, &kinds);
        // Neither file takes its name until both are whole.
        let (first, second) = destinations[0].write(false, |first| match destinations.get(1) {
            None => work(vec![first]).map(|()| None),
            Some(other) => match other.write(false, |second| work(vec![first, second])) {
                Ok((written, ())) => Ok(Some(written)),
                // A closed pipe is no quiet end here, since the other output is then cut short too.
                Err(error) => bail!("{error:#}"),
            },
        })?;
        [first].into_iter().chain(second).try_for_each(|written| written.commit())
    }

    fn screen_all(
        &self,
        table: &Mapped,
        batches: Batches,
        writers: Vec<Writer<'_>>,
        kinds: &[Compression],
    ) -> Result<()> {
        let (batches, changed) = (Mutex::new(batches), Condvar::new());
        let turns = Mutex::new(Turns { writers, next: Some(0) });
        let work = || {
            let (mut screen, mut batch) = (Screen::new(table, self.min_hits)?, Batch::default());
            while let Some(number) = { lock(&batches).fill(&mut batch)? } {
                memory::require(batch.bytes().saturating_mul(3) + 4 * memory::HEADROOM)?;
                let mut texts = vec![Vec::new(); kinds.len()];
                for reads in batch.fragments() {
                    if reads.clone().any(|read| screen.matches(read.sequence)) != self.drop {
                        for (mate, read) in reads.enumerate() {
                            texts[mate % kinds.len()].extend_from_slice(read.text);
                        }
                    }
                }
                for (text, kind) in texts.iter_mut().zip(kinds) {
                    // Even a file with no reads must be one of its kind.
                    if number == 0 || !text.is_empty() {
                        *text = kind.compress(std::mem::take(text))?;
                    }
                }
                let is_early = |turns: &mut Turns<'_>| turns.next.is_some_and(|next| next < number);
                let mut turns =
                    changed.wait_while(lock(&turns), is_early).expect("no thread panics");
                let Turns { writers, next: Some(next) } = &mut *turns else { break };
                write_each(writers, &texts)?;
                *next += 1;
                changed.notify_all();
            }
            anyhow::Ok(())
        };
        threads::on_each(self.threads.get(), || {
            work().inspect_err(|_| {
                lock(&turns).next = None;
                changed.notify_all();
            })
        })
    }
}

/// Writes two outputs at once, since one program may be reading both in step.
fn write_each(writers: &mut [Writer<'_>], texts: &[Vec<u8>]) -> Result<()> {
    let jobs = Mutex::new(writers.iter_mut().zip(texts));
    threads::on_each(texts.len(), || {
        let (out, text) = lock(&jobs).next().expect("there is one for each thread");
        Ok(out.write_all(text).and_then(|()| out.flush())?)
    })
}

/// One thread's way to ask the table about a read.
struct Screen<'t> {
    filter: ExactCqfView<'t>,
    min_hits: u64,
    chunks: Chunks,
    scanner: Scanner,
    found: Vec<bool>,
}

impl<'t> Screen<'t> {
    fn new(table: &'t Mapped, min_hits: u64) -> Result<Self> {
        let (chunks, scanner) = (Chunks::new(table.shape.k), Scanner::new(table.shape));
        Ok(Screen { filter: table.filter()?, min_hits, chunks, scanner, found: Vec::new() })
    }

    fn matches(&mut self, sequence: &[u8]) -> bool {
        let Screen { filter, min_hits, chunks, scanner, found } = self;
        let mut hits = 0;
        let Ok(()) = chunks.each_of(sequence, |letters| {
            let keys = scanner.scan(letters);
            // A read that matches mostly shows it in its first few k-mers.
            for keys in <[_; 2]>::from(keys.split_at(keys.len().min(8))) {
                if hits < *min_hits {
                    found.resize(keys.len(), false);
                    filter.contains_many(keys, found);
                    hits += found.iter().filter(|&&found| found).count() as u64;
                }
            }
            Ok::<_, std::convert::Infallible>(())
        });
        hits >= *min_hits
    }
}
