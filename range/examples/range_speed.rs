//! How fast `RangeFilter` answers and builds, as ratios to rivals that take turns with it.
//!
//! Run `cargo run --release -p rsqf-range --example range_speed` on a quiet machine. Each figure is
//! the median over the rounds, and each ratio is taken within a round.

mod common;

use common::accuracy::NUMBERS;
use common::study::{SIX_STORES, WIDTHS, prefix_builder, range};
use fastrand::Rng;
use rsqf::Rsqf;
use rsqf_range::RangeFilter;
use std::hint::black_box;
use std::ops::RangeInclusive;
use std::time::Instant;

const KEYS: usize = 1_000_000;
const BITS_PER_KEY: f64 = 10.0;
/// The rate at which `Rsqf` takes about as much memory.
const RATE: f64 = 1.0 / 128.0;
const QUERIES: usize = 20_000;
const ROUNDS: usize = 15;

type Ranges = [RangeInclusive<u64>];

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn seconds<T>(work: impl FnOnce() -> T) -> f64 {
    let start = Instant::now();
    black_box(work());
    start.elapsed().as_secs_f64()
}

/// Nanoseconds a query for the second half of `ranges`. The first half wins back the cache from
/// the rival before.
#[inline(never)]
fn time(ranges: &Ranges, ask: impl Fn(u64, u64) -> bool) -> f64 {
    let count = |ranges: &Ranges| ranges.iter().filter(|r| ask(*r.start(), *r.end())).count();
    let (warm, timed) = ranges.split_at(ranges.len() / 2);
    black_box(count(warm));
    1e9 * seconds(|| count(timed)) / timed.len() as f64
}

/// Prints a row for each width, and returns the highest ratio to `Rsqf::contains`.
fn queries(
    name: &str,
    keys: &[u64],
    draw: impl Fn(Option<u64>, u64, &mut Rng) -> RangeInclusive<u64>,
) -> f64 {
    let mut rng = Rng::with_seed(1);
    let mut mixed = |count: usize, width| -> Vec<_> {
        let one = |_| draw(rng.bool().then(|| keys[rng.usize(..keys.len())]), width, &mut rng);
        (0..count).map(one).collect()
    };
    let ordered = RangeFilter::from_keys(keys, BITS_PER_KEY).unwrap();
    let mut points = Rsqf::new(keys.len() as _, RATE).unwrap();
    keys.iter().for_each(|key| points.insert(key).unwrap());
    let sample = WIDTHS.map(|width| mixed(500, width)).concat();
    let builder = prefix_builder(BITS_PER_KEY).key_bits(keys[keys.len() - 1].ilog2().max(31) + 1);
    let prefixes = builder.tune(keys, sample).unwrap().build(keys).unwrap();
    let search = |first, last| {
        keys.get(keys.partition_point(|&key| key < first)).is_some_and(|&key| key <= last)
    };

    let row = |width: u64| {
        let rounds = [(); ROUNDS].map(|()| {
            let ranges = mixed(2 * QUERIES, width);
            [
                time(&ranges, |first, last| ordered.may_contain(first..=last)),
                // The middle of a range is the key that it was centred on, if any.
                time(&ranges, |first, last| points.contains(last - (last - first) / 2)),
                time(&ranges, |first, last| prefixes.may_contain(first..=last)),
                time(&ranges, search),
            ]
        });
        let nanos = [0, 1, 2, 3].map(|i| median(rounds.iter().map(|round| round[i])));
        let ratios = [1, 2, 3].map(|i| median(rounds.iter().map(|round| round[0] / round[i])));
        let rivals = [0, 1, 2].map(|i| format!("{:.1} ({:.2}×)", nanos[i + 1], ratios[i]));
        println!("| {name} | {width} | {:.1} | {} |", nanos[0], rivals.join(" | "));
        ratios[0]
    };
    [1, WIDTHS[0], WIDTHS[1], WIDTHS[3], 1 << 28].map(row).into_iter().fold(0.0, f64::max)
}

fn sorted(mut keys: Vec<u64>) -> Vec<u64> {
    keys.sort_unstable();
    keys.dedup();
    keys
}

fn builds(name: &str, draw: fn(usize, &mut Rng) -> Vec<u64>) {
    let sets = [KEYS, 10 * KEYS].map(|len| sorted(draw(len, &mut Rng::with_seed(1))));
    let rate = |keys: &Vec<u64>| {
        keys.len() as f64 / 1e6 / seconds(|| RangeFilter::from_keys(keys, BITS_PER_KEY).unwrap())
    };
    let rounds = [(); 5].map(|()| sets.each_ref().map(rate));
    let [small, large] = [0, 1].map(|i| median(rounds.iter().map(|round| round[i])));
    let ratio = median(rounds.iter().map(|[small, large]| small / large));
    println!("| {name} | {small:.1} | {large:.1} | {ratio:.2}× |");
}

fn main() {
    println!("Back end: {}\n", RangeFilter::from_keys(&[], BITS_PER_KEY).unwrap().backend());
    println!("Nanoseconds a query on a million keys, half of the ranges centred on a key.");
    println!("In brackets: RangeFilter's time as a multiple of that one.\n");
    println!("| Keys | Width | RangeFilter | Rsqf::contains | PrefixFilter | Binary search |");
    println!("|---|---|---|---|---|---|");
    let mut worst = 0f64;
    for store in SIX_STORES {
        let keys = sorted(store.keys(KEYS, &mut Rng::with_seed(2)));
        worst = worst.max(queries(&store.name(), &keys, range));
    }
    // Short bursts need the most segments, and so the longest search of the model.
    let shapes = NUMBERS.iter().filter(|(name, _)| name.ends_with("bursts of 30"));
    for (name, draw) in shapes.clone() {
        let keys = sorted(draw(KEYS, &mut Rng::with_seed(2)));
        worst = worst.max(queries(name, &keys, |key, width, rng| {
            let start = key.map_or(rng.u64(keys[0]..keys[keys.len() - 1]), |key| key - width / 2);
            start..=start + width - 1
        }));
    }
    println!("\nAt worst, RangeFilter takes {worst:.2} times as long as Rsqf::contains.\n");

    println!("Millions of keys a second, built from sorted keys.\n");
    println!("| Keys | One million | Ten million | Time a key, ten million to one |");
    println!("|---|---|---|---|");
    NUMBERS[..1].iter().chain(shapes).for_each(|&(name, draw)| builds(name, draw));
}
