//! Keys shaped like real ones, and the queries that try a filter hardest.

use fastrand::Rng;
use rsqf_range::{BytesRangeFilter, PrefixFilter, RangeFilter};
use std::collections::BTreeSet;

/// A name, and a way to draw so many keys.
pub type Shape<K> = (&'static str, fn(usize, &mut Rng) -> Vec<K>);

fn exponential(mean: f64, rng: &mut Rng) -> f64 {
    -mean * (1.0 - rng.f64()).ln()
}

fn normal(rng: &mut Rng) -> f64 {
    exponential(2.0, rng).sqrt() * (std::f64::consts::TAU * rng.f64()).cos()
}

/// Nanosecond timestamps with these gaps.
fn timestamps(len: usize, mut gap: impl FnMut() -> f64) -> Vec<u64> {
    let step = |now: &mut u64, _| {
        *now = now.saturating_add(1 + gap() as u64);
        Some(*now)
    };
    (0..len).scan(1_700_000_000_000_000_000, step).collect()
}

/// Events about 50 µs apart, in bursts of `mean_len` on average, about 10 s apart.
fn bursts(len: usize, mean_len: usize, rng: &mut Rng) -> Vec<u64> {
    timestamps(len, || exponential(if rng.usize(..mean_len) == 0 { 1e10 } else { 5e4 }, rng))
}

/// One of `count` things, the first most often.
fn popular(count: usize, rng: &mut Rng) -> usize {
    (count as f64 + 1.0).powf(rng.f64()) as usize - 1
}

pub const NUMBERS: [Shape<u64>; 9] = [
    ("uniform", |len, rng| (0..len).map(|_| rng.u64(..)).collect()),
    ("log-normal, sigma 2", |len, rng| {
        (0..len).map(|_| (30.0 + 2.0 * normal(rng)).exp() as u64).collect()
    }),
    ("log-uniform over 64 bits", |len, rng| {
        (0..len).map(|_| (64.0 * rng.f64()).exp2() as u64).collect()
    }),
    ("timestamps, Pareto gaps", |len, rng| timestamps(len, || 1e4 / (1.0 - rng.f64()).powf(1.25))),
    ("timestamps, log-normal gaps", |len, rng| {
        timestamps(len, || (14.0 + 2.0 * normal(rng)).exp())
    }),
    ("timestamps, bursts of 1,000", |len, rng| bursts(len, 1000, rng)),
    ("timestamps, bursts of 100", |len, rng| bursts(len, 100, rng)),
    ("timestamps, bursts of 30", |len, rng| bursts(len, 30, rng)),
    ("2,000 tenants above 32-bit ids", |len, rng| {
        let tenants: Vec<u64> = (0..2000).map(|_| rng.u64(..1 << 24) << 40).collect();
        (0..len).map(|_| tenants[popular(2000, rng)] | rng.u64(..1 << 32)).collect()
    }),
];

/// The share of ranges over the middle half of a gap between neighbouring keys that get a no.
pub fn middles_cleared(mut keys: Vec<u64>, bits_per_key: f64) -> f64 {
    keys.sort_unstable();
    let filter = RangeFilter::from_keys(&keys, bits_per_key).unwrap();
    let gaps = keys.windows(2).filter(|pair| pair[1] - pair[0] >= 4);
    let middles = gaps.map(|pair| (pair[0], (pair[1] - pair[0]) / 4, pair[1]));
    share(middles.map(|(low, quarter, high)| !filter.may_contain(low + quarter..=high - quarter)))
}

/// The share of empty ranges of the 16 values after a key that get a no.
pub fn cleared_after_keys(mut keys: Vec<u64>, bits_per_key: f64) -> f64 {
    keys.sort_unstable();
    let filter = RangeFilter::from_keys(&keys, bits_per_key).unwrap();
    let gaps = keys.windows(2).filter(|pair| pair[1] - pair[0] > 16);
    share(gaps.map(|pair| !filter.may_contain(pair[0] + 1..=pair[0] + 16)))
}

fn share(answers: impl Iterator<Item = bool>) -> f64 {
    let (yes, all) = answers.fold((0, 0), |(yes, all), answer| (yes + u32::from(answer), all + 1));
    f64::from(yes) / f64::from(all)
}

fn word(rng: &mut Rng) -> String {
    let syllable =
        |rng: &mut Rng| [b"tnsrlcdmpbgfhvkw"[popular(16, rng)], b"eaiou"[popular(5, rng)]];
    (0..rng.usize(2..6)).flat_map(|_| syllable(rng)).map(char::from).collect()
}

fn words(count: usize, rng: &mut Rng) -> Vec<String> {
    (0..count).map(|_| word(rng)).collect()
}

pub const STRINGS: [Shape<String>; 3] = [
    ("URLs of 500 sites", |len, rng| {
        let (hosts, sections) = (words(500, rng), words(40, rng));
        let url = |_| {
            let (host, section) = (&hosts[popular(500, rng)], &sections[popular(40, rng)]);
            let page = match section.len() % 3 {
                0 => format!("item?id={}", rng.u32(..10_000_000)),
                1 => format!("{}-{}.html", word(rng), word(rng)),
                _ => format!("{}/{:02}/{}", rng.u32(2015..2025), rng.u32(1..13), word(rng)),
            };
            format!("https://www.{host}.com/{section}/{page}")
        };
        (0..len).map(url).collect()
    }),
    ("URLs of one API", |len, rng| {
        let url = |_| {
            let (user, kind) =
                (rng.usize(..len / 8), ["orders", "posts", "sessions"][rng.usize(..3)]);
            format!("https://api.example.com/v2/users/{user}/{kind}/{}", rng.u32(..1000))
        };
        (0..len).map(url).collect()
    }),
    ("paths in 300 deep directories", |len, rng| {
        let directory = |_| {
            let layer: String = (0..64).map(|_| rng.digit(16)).collect();
            format!("/var/lib/containers/storage/overlay/{layer}/diff/usr/share/{}", word(rng))
        };
        let directories: Vec<String> = (0..300).map(directory).collect();
        (0..len).map(|_| format!("{}/{}.dat", directories[popular(300, rng)], word(rng))).collect()
    }),
];

/// How often prefix scans that find nothing are wrongly allowed.
pub struct Scans {
    pub count: usize,
    pub ordered: f64,
    /// The rate for the empty ranges from one scan's key to the next.
    pub ranges: f64,
    /// The best single prefix length in bytes, and its rate in the same memory.
    pub single: (usize, f64),
}

/// Stores a random half of `keys`, and scans for the others as prefixes.
pub fn prefix_scans(keys: Vec<String>, bits_per_key: f64, rng: &mut Rng) -> Scans {
    let keys = BTreeSet::from_iter(keys.iter().map(String::as_bytes));
    let (stored, mut scans): (Vec<_>, Vec<_>) = keys.into_iter().partition(|_| rng.bool());
    let filter = BytesRangeFilter::from_keys(&stored, bits_per_key).unwrap();
    scans.retain(|scan| {
        let next = stored.get(stored.partition_point(|key| key < scan));
        let found = next.is_some_and(|key| key.starts_with(scan));
        assert!(!found || filter.may_contain_prefix(scan), "{scan:?} is denied");
        !found
    });
    let single = |len: usize| {
        // A scan shorter than the length cannot be asked, so shorter keys need no room.
        let hash = |text: &&[u8]| text.get(..len).map(xxhash_rust::xxh3::xxh3_64);
        let mut hashes: Vec<u64> = stored.iter().filter_map(hash).collect();
        hashes.dedup();
        let bits = 8.0 * filter.memory_bytes() as f64 / hashes.len().max(1) as f64;
        let bloom = PrefixFilter::from_keys(&hashes, &[64], bits).unwrap();
        (len, share(scans.iter().map(|scan| hash(scan).is_none_or(|h| bloom.may_contain(h..=h)))))
    };
    let longest = stored.iter().map(|key| key.len()).max().unwrap_or(1);
    let before = |text: &[u8]| stored.partition_point(|&key| key < text);
    let empty = scans.windows(2).filter(|pair| before(pair[0]) == before(pair[1]));
    Scans {
        count: scans.len(),
        ordered: share(scans.iter().map(|scan| filter.may_contain_prefix(scan))),
        ranges: share(empty.map(|pair| filter.may_contain::<&[u8]>(pair[0]..=pair[1]))),
        single: (1..=longest).map(single).min_by(|a, b| a.1.total_cmp(&b.1)).unwrap(),
    }
}
