//! The keys and the empty ranges that try a `ShortRangeFilter` hardest.

use super::accuracy::Shape;
use fastrand::Rng;
use std::ops::RangeInclusive;

/// Each gives distinct ascending keys, all well away from 0 and `u64::MAX`.
pub const KEYS: [Shape<u64>; 4] = [
    ("uniform", |len, rng| ascending(len, |_| 1 + rng.u64(..u64::MAX / len as u64))),
    ("consecutive runs of 100", |len, rng| {
        ascending(len, |i| if i % 100 == 0 { 1 + rng.u64(..1 << 30) } else { 1 })
    }),
    ("multiples of 1,024", |len, rng| ascending(len, |_| rng.u64(1..4) << 10)),
    ("timestamps", |len, rng| ascending(len, |_| 1 + (-5e3 * (1.0 - rng.f64()).ln()) as u64)),
];

fn ascending(len: usize, mut gap: impl FnMut(usize) -> u64) -> Vec<u64> {
    let step = |key: &mut u64, i| {
        *key += gap(i);
        Some(*key)
    };
    (0..len).scan(1_700_000_000 << 20, step).collect()
}

/// Where an empty range lies.
#[derive(Clone, Copy, Debug)]
pub enum Lie {
    JustAfterAKey,
    JustBeforeAKey,
    Anywhere,
}

pub const LIES: [Lie; 3] = [Lie::JustAfterAKey, Lie::JustBeforeAKey, Lie::Anywhere];

/// `count` empty ranges of `len` among ascending `keys`, in no order. Each gap that is wide enough gets
/// one in turn, so those beside a key repeat once the gaps run out.
pub fn empty_ranges(
    keys: &[u64],
    (lie, len): (Lie, u64),
    count: usize,
    rng: &mut Rng,
) -> Vec<RangeInclusive<u64>> {
    let mut gaps: Vec<_> = keys.windows(2).filter(|pair| pair[1] - pair[0] > len).collect();
    rng.shuffle(&mut gaps);
    let first = |gap: &&[u64]| match lie {
        Lie::JustAfterAKey => gap[0] + 1,
        Lie::JustBeforeAKey => gap[1] - len,
        Lie::Anywhere => rng.u64(gap[0] + 1..=gap[1] - len),
    };
    gaps.iter().cycle().take(count).map(first).map(|first| first..=first + len - 1).collect()
}
