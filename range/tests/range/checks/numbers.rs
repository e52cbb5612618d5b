//! Keys and ranges of numbers, and `RangeFilter` against them.

use super::allowed;
use fastrand::Rng;
use rsqf_range::{Backend, RangeFilter};
use std::ops::Bound::{self, Excluded, Included, Unbounded};
use std::ops::RangeBounds;

pub type Range = (Bound<u64>, Bound<u64>);

/// Whether ascending `keys` have one in `range`.
pub fn holds(keys: &[u64], range: Range) -> bool {
    let first = keys.partition_point(|key| !(range.0, Unbounded).contains(key));
    keys.get(first).is_some_and(|key| range.contains(key))
}

/// Ascending keys from a first one: even, random, wildly skewed or in bursts, by `shape`.
pub fn run_of_keys(
    (mut key, len, scale, shape, seed): (u64, usize, u32, u8, u64),
) -> impl Iterator<Item = u64> {
    let (mut rng, scale) = (Rng::with_seed(seed), scale % 64);
    (0..len).map(move |i| {
        let gap = match shape % 4 {
            0 => 1 << (scale / 2),
            1 => rng.u64(..) >> (63 - scale) >> 8,
            2 => rng.u64(..) >> rng.u32(10..64),
            _ => 1 << (if i % 7 == 6 { scale.min(54) } else { 0 }),
        };
        let next = key.saturating_add(gap);
        std::mem::replace(&mut key, next)
    })
}

/// Ranges of every kind, with their ends at, near and far from the keys.
pub fn ranges(keys: &[u64], count: usize) -> Vec<Range> {
    let mut rng = Rng::with_seed(keys.len() as u64);
    let mut range = || {
        let key = rng.choice(keys).copied().unwrap_or(0);
        [0, 1].map(|_| {
            let distance = rng.u64(..) >> rng.u32(0..64) >> 1;
            let near = [key, key.wrapping_add(distance), key.wrapping_sub(distance)];
            let value = if rng.u8(..16) == 0 {
                [0, u64::MAX][rng.usize(..2)]
            } else {
                near[rng.usize(..3)]
            };
            [Unbounded, Included(value), Excluded(value)][rng.usize(..15).div_ceil(7)]
        })
    };
    (0..count).map(|_| range().into()).collect()
}

pub fn sorted(keys: &[u64]) -> Vec<u64> {
    let mut keys = keys.to_vec();
    keys.sort_unstable();
    keys.dedup();
    keys
}

pub fn check(keys: &[u64], bits_per_key: f64) -> RangeFilter {
    let filter = RangeFilter::from_keys(keys, bits_per_key).unwrap();
    let (keys, bytes) = (sorted(keys), filter.to_bytes());
    assert_eq!((filter.len(), filter.is_empty()), (keys.len(), keys.is_empty()));
    let largest = filter.memory_bytes().max(bytes.len());
    assert!(largest <= allowed(keys.len(), bits_per_key), "{filter:?} takes {largest}");
    assert!(keys.iter().all(|&key| filter.may_contain(key..=key)));

    let mut loaded = RangeFilter::from_bytes(&bytes).unwrap();
    assert_eq!((&loaded, loaded.memory_bytes()), (&filter.clone(), filter.memory_bytes()));
    let ranges = ranges(&keys, 400);
    for backend in Backend::available() {
        loaded.set_backend(backend).unwrap();
        assert_eq!(loaded.backend(), backend);
        let mut found = vec![true; ranges.len()];
        loaded.may_contain_many(&ranges, &mut found);
        for (&range, in_batch) in ranges.iter().zip(found) {
            let answer = loaded.may_contain(range);
            assert_eq!(answer, in_batch, "{range:?} in a batch on {backend}");
            assert!(answer || !holds(&keys, range), "{range:?} denied by {backend}");
            assert_eq!(answer, filter.may_contain(range), "{range:?} on {backend}");
        }
    }
    filter
}
