//! The study's store: 2^20 keys of 32 bits in four levels, and what a range costs it.

use fastrand::Rng;
use rsqf_range::{PrefixBuilder, PrefixFilter};
use std::collections::HashSet;
use std::ops::{Range, RangeInclusive};

pub const LEVELS: [usize; 4] = [16_384, 65_536, 262_144, 704_512];
pub const WIDTHS: [u64; 4] = [410, 4_096, 40_960, 409_600];
pub const ELEVEN: [u32; 11] = [12, 14, 16, 17, 18, 19, 20, 21, 22, 23, 24];
pub const FIFTEEN: [u32; 15] = [12, 14, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 28, 30];
pub const RANGES_PER_WIDTH: usize = 600;
const SPACE: u64 = 1 << 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Store {
    Uniform,
    /// Evenly filled windows that together cover a sixteenth of the space.
    Clusters(u64),
    /// Half the keys in 16 windows and half in 4,096.
    TwoSizes,
    /// Such windows, with half their keys in the middle eighth.
    DenseCores(u64),
}

pub const SIX_STORES: [Store; 6] = [
    Store::Uniform,
    Store::Clusters(65_536),
    Store::Clusters(4_096),
    Store::Clusters(256),
    Store::Clusters(16),
    Store::TwoSizes,
];

impl Store {
    pub fn name(self) -> String {
        match self {
            Store::Uniform => "uniform".into(),
            Store::Clusters(count) => format!("{count} clusters"),
            Store::TwoSizes => "two sizes".into(),
            Store::DenseCores(count) => format!("{count} dense cores"),
        }
    }

    /// Distinct keys in random order.
    pub fn keys(self, len: usize, rng: &mut Rng) -> Vec<u64> {
        let mut windows = |count: u64, covered: u64| -> Vec<Range<u64>> {
            let width = covered / count;
            (0..count)
                .map(|_| rng.u64(..=SPACE - width))
                .map(|start| start..start + width)
                .collect()
        };
        let groups = match self {
            Store::Uniform => vec![windows(1, SPACE)],
            Store::Clusters(count) | Store::DenseCores(count) => vec![windows(count, SPACE / 16)],
            Store::TwoSizes => vec![windows(16, SPACE / 32), windows(4_096, SPACE / 32)],
        };
        let draw = || {
            let group = &groups[rng.usize(..groups.len())];
            let Range { start, end } = group[rng.usize(..group.len())];
            let along = rng.f64();
            if let Store::DenseCores(_) = self {
                let (half, side) = ((end - start) as f64 / 2.0, 2.0 * along - 1.0);
                return start + (half + half * side * side * side) as u64;
            }
            start + (along * (end - start) as f64) as u64
        };
        let mut seen = HashSet::with_capacity(len);
        std::iter::repeat_with(draw).filter(|&key| seen.insert(key)).take(len).collect()
    }

    /// The four levels, each ascending.
    pub fn levels(self, rng: &mut Rng) -> [Vec<u64>; 4] {
        let mut keys = self.keys(LEVELS.iter().sum(), rng);
        // Late draws avoid the crowded spots, so the order is not yet random.
        rng.shuffle(&mut keys);
        LEVELS.map(|len| {
            let mut level = keys.split_off(keys.len() - len);
            level.sort_unstable();
            level
        })
    }
}

/// A range that is centred on `key`, or else starts anywhere.
pub fn range(key: Option<u64>, width: u64, rng: &mut Rng) -> RangeInclusive<u64> {
    let start = key.map_or_else(|| rng.u64(..SPACE), |key| key.saturating_sub(width / 2));
    start..=(start + width - 1).min(SPACE - 1)
}

/// The ranges of each width in turn, with so many in ten centred on a stored key.
pub fn workload(levels: &[Vec<u64>; 4], at_keys: usize, rng: &mut Rng) -> Vec<RangeInclusive<u64>> {
    let keys = levels.concat();
    let one = |i: usize| {
        let key = (i % 10 < at_keys).then(|| keys[rng.usize(..keys.len())]);
        range(key, WIDTHS[i / RANGES_PER_WIDTH], rng)
    };
    (0..WIDTHS.len() * RANGES_PER_WIDTH).map(one).collect()
}

pub fn keys_in(level: &[u64], range: &RangeInclusive<u64>) -> usize {
    let below = |bound: u64| level.partition_point(|&key| key < bound);
    below(range.end() + 1) - below(*range.start())
}

/// Transfers a query with no wasted read: one to find the start, and one for each 64 keys.
pub fn oracle(level: &[u64], ranges: &[RangeInclusive<u64>]) -> f64 {
    let counts = ranges.iter().map(|range| keys_in(level, range)).filter(|&keys| keys > 0);
    counts.map(|keys| 1 + keys.div_ceil(64)).sum::<usize>() as f64 / ranges.len() as f64
}

/// Transfers a query above the oracle: one for each empty range that is read. Checks every skip.
pub fn wasted(
    level: &[u64],
    ranges: &[RangeInclusive<u64>],
    may_contain: impl Fn(RangeInclusive<u64>) -> bool,
) -> f64 {
    let wasteful = |range: &&RangeInclusive<u64>| {
        let (read, empty) = (may_contain((*range).clone()), keys_in(level, range) == 0);
        assert!(read || empty, "{range:?} holds a key and was skipped");
        read && empty
    };
    ranges.iter().filter(wasteful).count() as f64 / ranges.len() as f64
}

/// The study's settings: Bloom filters and 256 probes, which are the defaults, on 32-bit keys.
pub fn prefix_builder(bits_per_key: f64) -> PrefixBuilder {
    PrefixFilter::builder(bits_per_key).key_bits(32)
}
