//! The parts of the comparison.

mod batches;
mod blocked;
mod combining;
mod counting;
mod data;
mod live;
mod maps;
mod membership;
mod overheads;
mod parts;
mod scalable;
mod sizes;
mod sweeps;
mod threads;

use crate::report::Report;
use clap::{Args, ValueEnum, value_parser};
use rsqf::{Backend, Rsqf};

/// A part of the comparison.
#[derive(Clone, Copy, ValueEnum)]
pub enum Section {
    /// Membership, in cache
    Cache,
    /// Membership, in memory
    Memory,
    /// Batches, beside a batched Bloom filter
    Batches,
    /// Opening a view, and short batches
    Overheads,
    /// The two layouts at other rates
    Blocked,
    /// Counting a skewed stream
    Counting,
    /// Iterating, merging, resizing, building and opening
    Data,
    /// Repeats, thinning, unions and many small views
    Combining,
    /// Many threads on one filter
    Threads,
    /// Single calls from many threads, and snapshots
    Live,
    /// Time against load and size
    Sweeps,
    /// Memory against size and false-positive rate
    Sizes,
    /// Values on keys
    Maps,
    /// Growth with no count known
    Scalable,
    /// Memory and false-positive rate, with no count known
    ScalableSizes,
    /// Merging workers' parts into a set with no capacity
    Parts,
}

/// The sizes to measure at.
#[derive(Args)]
pub struct Settings {
    /// The table in memory has 2^LARGE slots. The default needs 8 GB for all the peers together
    #[arg(long, default_value_t = 27, value_parser = value_parser!(u32).range(10..=30))]
    large: u32,
    /// The sweep of sizes ends at 2^LARGEST slots
    #[arg(long, default_value_t = 28, value_parser = value_parser!(u32).range(14..=34))]
    largest: u32,
    /// How many threads share a filter
    #[arg(long, default_value_t = 2, value_parser = value_parser!(u32).range(2..=1024))]
    threads: u32,
}

/// The table in cache has 2^`SMALL` slots.
const SMALL: u32 = 19;

/// The keys that fill 2^`log` slots to this many per cent.
fn keys_at(log: u32, load: usize) -> usize {
    (1 << log) * load / 100
}

/// The back end that a new filter has.
pub fn default_backend() -> Backend {
    Rsqf::with_slots(64, 8).unwrap().backend()
}

impl Section {
    /// Whether its results depend on the machine.
    pub fn is_timed(self) -> bool {
        !matches!(self, Section::Sizes | Section::ScalableSizes)
    }

    /// Measures, and writes the results to `report`.
    pub fn run(self, settings: &Settings, report: &mut Report) {
        match self {
            Section::Cache => membership::in_cache(report),
            Section::Memory => membership::in_memory(settings.large, report),
            Section::Batches => batches::run(settings.large, report),
            Section::Overheads => overheads::run(report),
            Section::Blocked => blocked::other_rates(settings.large, report),
            Section::Counting => counting::run(report),
            Section::Data => data::run(settings.large, report),
            Section::Combining => combining::run(report),
            Section::Threads => threads::run(settings.large, settings.threads as usize, report),
            Section::Live => live::run(settings.threads as usize, report),
            Section::Sweeps => sweeps::run(settings.largest, report),
            Section::Sizes => sizes::run(report),
            Section::Maps => maps::run(report),
            Section::Scalable => scalable::times(report),
            Section::ScalableSizes => scalable::sizes(report),
            Section::Parts => parts::run(report),
        }
    }
}
