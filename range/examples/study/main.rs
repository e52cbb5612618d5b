//! The experiment of the study "One length for the gaps and the clusters", on the real filters.
//!
//! `cargo run --release -p rsqf-range --example study` prints the tables of the README beside this
//! file, and the rates behind docs/range-filters.md. Every figure is a count under fixed seeds.

mod beside;
#[path = "../common/mod.rs"]
mod common;
mod experiment;
mod memory;
mod shapes;
mod stores;
mod table;

use clap::{Parser, ValueEnum, value_parser};
use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    /// Every store and workload at 10 bits a key
    Stores,
    /// Transfers against memory, and the chart
    Memory,
    /// Each filter against the distance from a key, and the chart
    Distance,
    /// ShortRangeFilter's promise
    Short,
    /// RangeFilter on skewed and bursty keys
    Numbers,
    /// BytesRangeFilter on words, URLs and paths
    Strings,
}

/// Measures how many reads each kind of range filter wastes.
#[derive(Parser)]
struct Options {
    /// The parts to run
    #[arg(value_enum, default_values = ["stores", "memory", "distance", "short", "numbers", "strings"])]
    parts: Vec<Part>,
    /// How many seeds each figure is the mean of
    #[arg(long, default_value_t = 5, value_parser = value_parser!(u64).range(1..=1000))]
    seeds: u64,
    /// Where the chart of transfers against memory goes
    #[arg(long, default_value = "range-study.svg")]
    svg: PathBuf,
    /// Where the chart of rates against distance goes
    #[arg(long, default_value = "range-filters.svg")]
    distance_svg: PathBuf,
    /// A list of words, one a line. Debian's wamerican-huge installs the default
    #[arg(long, default_value = "/usr/share/dict/american-english-huge")]
    words: PathBuf,
}

fn save(path: &Path, chart: &str) -> Result<(), String> {
    fs::write(path, chart).map_err(|error| format!("cannot write {}: {error}", path.display()))?;
    println!("\nThe chart is in {}.", path.display());
    Ok(())
}

fn run(options: Options) -> Result<(), Box<dyn Error>> {
    let Options { parts, seeds, svg, distance_svg, words: path } = options;
    // A bad list is found before the long parts start.
    let mut words = String::new();
    if parts.contains(&Part::Strings) {
        let advice = "install wamerican-huge, or pass --words";
        words = fs::read_to_string(&path)
            .map_err(|error| format!("cannot read {}: {error}; {advice}", path.display()))?;
        if words.lines().count() < 100 {
            return Err(format!("{} has under 100 words; {advice}", path.display()).into());
        }
    }
    println!("Means over seeds 1 to {seeds}; ± is the standard deviation.");
    for part in parts {
        match part {
            Part::Stores => stores::report(seeds),
            Part::Memory => save(&svg, &memory::report(seeds)?)?,
            Part::Distance => save(&distance_svg, &beside::distances(seeds)?)?,
            Part::Short => beside::promise(seeds),
            Part::Numbers => shapes::numbers(seeds),
            Part::Strings => shapes::strings(seeds, &words),
        }
    }
    Ok(())
}

fn main() -> ExitCode {
    let outcome = run(Options::parse()).inspect_err(|error| eprintln!("study: {error}"));
    if outcome.is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
