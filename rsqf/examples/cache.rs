//! A filter in front of a slow store, which many threads read, admit to and evict from.
//!
//! ```text
//! cargo run --release --example cache
//! ```
//!
//! The store stands for a cache on flash, where learning that a key is absent takes as long as reading
//! one. The filter has the store's keys, so most misses need no read. It stays at its capacity, and is
//! written to a file every second while the threads work on.

use anyhow::{Result, ensure};
use clap::{Parser, value_parser};
use fastrand::Rng;
use hdrhistogram::Histogram;
use rsqf::SyncBlockedRsqf;
use std::collections::{HashSet, VecDeque};
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;
use std::sync::Mutex;
use std::thread;
use std::time::{Duration, Instant};

/// Serves generated requests from a slow store, with a filter in front of it.
#[derive(Parser)]
struct Args {
    /// Keys that the store holds
    #[arg(long, default_value_t = 1_000_000, value_parser = value_parser!(u32).range(1..=1 << 26))]
    keys: u32,
    /// Threads that serve requests
    #[arg(long, default_value_t = 2, value_parser = value_parser!(u16).range(1..=1024))]
    threads: u16,
    /// How long they run
    #[arg(long, default_value_t = 5, value_parser = value_parser!(u16).range(1..))]
    seconds: u16,
    /// Microseconds that a read of the store takes
    #[arg(long, default_value_t = 20)]
    read_time: u16,
}

/// A part of the store, which evicts its oldest key.
#[derive(Default)]
struct Part {
    keys: HashSet<u64>,
    by_age: VecDeque<u64>,
}

struct Cache {
    filter: SyncBlockedRsqf,
    parts: Vec<Mutex<Part>>,
    part_len: usize,
    read_time: Duration,
}

impl Cache {
    fn part(&self, key: u64) -> std::sync::MutexGuard<'_, Part> {
        self.parts[(key % self.parts.len() as u64) as usize].lock().expect("no thread panics")
    }

    fn read(&self, key: u64) -> bool {
        let start = Instant::now();
        while start.elapsed() < self.read_time {}
        self.part(key).keys.contains(&key)
    }

    /// The filter changes under the part's lock. So it removes only what it has, and never lacks a key
    /// that a reader could find in the store.
    fn admit(&self, key: u64) -> Result<()> {
        let mut part = self.part(key);
        if part.keys.contains(&key) {
            return Ok(());
        }
        if part.keys.len() == self.part_len
            && let Some(oldest) = part.by_age.pop_front()
        {
            part.keys.remove(&oldest);
            self.filter.remove(oldest);
        }
        self.filter.insert(key)?;
        part.keys.insert(key);
        part.by_age.push_back(key);
        Ok(())
    }
}

/// What the threads saw.
struct Tally {
    hits: u64,
    wasted_reads: u64,
    /// Nanoseconds, for the filter's lookup and for the whole request.
    latencies: [Histogram<u64>; 2],
}

fn serve(cache: &Cache, seed: u64, until: Instant) -> Result<Tally> {
    let latencies = [Histogram::new(2)?, Histogram::new(2)?];
    let (mut tally, mut random) =
        (Tally { hits: 0, wasted_reads: 0, latencies }, Rng::with_seed(seed));
    while Instant::now() < until {
        // A fifth of the requests are for popular keys, and the rest for keys that come only once.
        let popular = (cache.filter.capacity() as u64).div_ceil(100);
        let key = if random.u8(..5) == 0 { random.u64(..popular) } else { random.u64(..) };

        let start = Instant::now();
        let may_be_stored = cache.filter.contains(key);
        tally.latencies[0].record(start.elapsed().as_nanos() as u64)?;
        if may_be_stored && cache.read(key) {
            tally.hits += 1;
        } else {
            tally.wasted_reads += u64::from(may_be_stored);
            cache.admit(key)?;
        }
        tally.latencies[1].record(start.elapsed().as_nanos() as u64)?;
    }
    Ok(tally)
}

/// Writes the filter aside and renames it, so that `path` always holds a whole one.
fn snapshot(filter: &SyncBlockedRsqf, path: &Path) -> Result<()> {
    let aside = path.with_extension("new");
    let file = std::fs::File::create(&aside)?;
    filter.write_to(&file)?;
    file.sync_all()?;
    Ok(std::fs::rename(aside, path)?)
}

fn run(args: Args) -> Result<()> {
    let part_count = 64.min(args.keys as usize);
    let part_len = args.keys as usize / part_count;
    let cache = &Cache {
        filter: SyncBlockedRsqf::new(part_count * part_len, 0.01)?,
        parts: (0..part_count).map(|_| Mutex::default()).collect(),
        part_len,
        read_time: Duration::from_micros(args.read_time.into()),
    };
    (0..cache.filter.capacity() as u64).rev().try_for_each(|key| cache.admit(key))?;

    let folder = tempfile::tempdir()?;
    let (path, start) = (folder.path().join("cache.rsqf"), Instant::now());
    let after = |seconds: u16| start + Duration::from_secs(seconds.into());
    let tallies = thread::scope(|scope| {
        let until = after(args.seconds);
        let spawn = |seed: u16| scope.spawn(move || serve(cache, seed.into(), until));
        let threads: Vec<_> = (0..args.threads).map(spawn).collect();
        for second in 0..args.seconds {
            thread::sleep(after(second).saturating_duration_since(Instant::now()));
            snapshot(&cache.filter, &path)?;
        }
        threads
            .into_iter()
            .map(|thread| thread.join().expect("no thread panics"))
            .collect::<Result<Vec<_>>>()
    })?;

    let is_whole = |part: &Mutex<Part>| {
        part.lock().is_ok_and(|part| part.keys.iter().all(|key| cache.filter.contains(key)))
    };
    ensure!(cache.parts.iter().all(is_whole), "the filter has lost a key");
    let stored = SyncBlockedRsqf::read_from(std::fs::File::open(path)?)?;
    report(&tallies, args.seconds, stored.len())
}

fn report(tallies: &[Tally], snapshots: u16, stored: usize) -> Result<()> {
    let mut out = io::stdout().lock();
    let sum = |count: fn(&Tally) -> u64| tallies.iter().map(count).sum::<u64>();
    let (requests, hits) = (sum(|tally| tally.latencies[0].len()), sum(|tally| tally.hits));
    let (misses, wasted) = (requests - hits, sum(|tally| tally.wasted_reads));
    writeln!(out, "{requests} requests: {hits} hits and {misses} misses")?;
    let share = 100.0 * (misses - wasted) as f64 / misses.max(1) as f64;
    writeln!(out, "{} reads saved, for {share:.2}% of the misses", misses - wasted)?;
    writeln!(out, "{snapshots} snapshots, the last of {stored} keys\n")?;

    writeln!(
        out,
        "{:14}{:>9}{:>9}{:>9}{:>9}{:>9}",
        "microseconds", "50%", "90%", "99%", "99.9%", "99.99%"
    )?;
    for (i, name) in ["lookup", "whole request"].into_iter().enumerate() {
        let all: Histogram<u64> = tallies.iter().map(|tally| tally.latencies[i].clone()).sum();
        write!(out, "{name:14}")?;
        for quantile in [0.5, 0.9, 0.99, 0.999, 0.9999] {
            write!(out, "{:9.2}", all.value_at_quantile(quantile) as f64 / 1e3)?;
        }
        writeln!(out)?;
    }
    Ok(())
}

fn main() -> ExitCode {
    // The reader, such as `head`, has all that it wants.
    let closed = |error: &io::Error| error.kind() == io::ErrorKind::BrokenPipe;
    match run(Args::parse()) {
        Err(error) if !error.downcast_ref().is_some_and(closed) => {
            eprintln!("cache: {error:#}");
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}
