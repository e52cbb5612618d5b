//! Cutting sorted keys into segments, in each of which they lie near a straight line.
//!
//! The first pass cuts out gaps wherever that buys more resolution than the same bits would in the
//! table. The second cuts wherever keys would otherwise pile up far from their home slots.

use crate::math::{BIT, log2};
use crate::{Result, vectors};
use alloc::vec::Vec;

/// The most keys in a segment, so that the rounding of its slope moves no key by many slots.
const MAX_SEGMENT_KEYS: usize = 8192;

/// What a cut is weighed against.
#[derive(Clone, Copy, Debug)]
pub struct Criteria {
    /// The bits that a segment must save. `None` cuts out no gaps.
    pub price: Option<u64>,
    /// Keys this many bits apart get a place for every value, so a tighter fit gains nothing.
    pub exact_bits: u64,
    /// How many ranks a key may lie from its segment's line.
    pub tolerance: usize,
}

/// The index of each segment's first key. `keys` ascend strictly.
pub fn segment_starts(keys: &[u64], criteria: Criteria) -> Result<Vec<u32>> {
    let clusters = match criteria.price {
        Some(price) => cluster_starts(keys, price * BIT, criteria.exact_bits * BIT)?,
        None => vectors::try_collect([0])?,
    };
    let ends = clusters.iter().skip(1).map(|&end| end as usize).chain([keys.len()]);
    let (mut starts, mut start) = (Vec::new(), 0);
    for end in ends {
        while start < end {
            vectors::push(&mut starts, start as u32)?;
            let reach = end.min(start + MAX_SEGMENT_KEYS);
            start += straight_len(&keys[start..reach], criteria.tolerance);
        }
    }
    Ok(starts)
}

/// Neighbouring keys that wait to be joined to those after them.
struct Cluster {
    /// The gap after its last key, and a scrambled index so that equal gaps make a shallow tree.
    gap: (u64, u32),
    /// Where its first segment is in the list of starts.
    segment: usize,
    /// The bits of its best segments.
    cost: u64,
}

/// Joins keys across ever wider gaps, and keeps each resulting cluster as one segment or as its two
/// halves' best, whichever describes its keys in fewer bits. A stack makes it linear.
fn cluster_starts(keys: &[u64], price: u64, exact: u64) -> Result<Vec<u32>> {
    let (mut starts, mut waiting) = (Vec::<u32>::new(), Vec::<Cluster>::new());
    for (i, &key) in keys.iter().enumerate() {
        let scrambled = (i as u32).wrapping_mul(0x9e37_79b9);
        let gap = keys.get(i + 1).map_or((u64::MAX, u32::MAX), |next| (next - key, scrambled));
        let mut cluster = Cluster { gap, segment: starts.len(), cost: price + exact };
        vectors::push(&mut starts, i as u32)?;
        while let Some(left) = waiting.pop_if(|left| left.gap <= gap) {
            let first = starts[left.segment] as usize;
            let gaps = (i - first) as u64;
            let spacing = log2(key - keys[first]).saturating_sub(log2(gaps));
            let (whole, apart) =
                (price + (gaps + 1) * spacing.max(exact), left.cost + cluster.cost);
            if whole <= apart {
                starts.truncate(left.segment + 1);
            }
            cluster = Cluster { gap, segment: left.segment, cost: whole.min(apart) };
        }
        vectors::push(&mut waiting, cluster)?;
    }
    Ok(starts)
}

/// Ranks per unit of key.
#[derive(Clone, Copy)]
struct Slope {
    rise: usize,
    run: u64,
}

impl Slope {
    #[inline(always)]
    fn below(self, other: Slope) -> bool {
        self.rise as u128 * u128::from(other.run) < other.rise as u128 * u128::from(self.run)
    }
}

/// The most leading keys that all lie within `tolerance` ranks of the line from their first to
/// their last. That is more than `tolerance` of them, if there are so many.
fn straight_len(keys: &[u64], tolerance: usize) -> usize {
    let (mut least, mut most) = (Slope { rise: 0, run: 1 }, Slope { rise: 1, run: 0 });
    let mut len = 1;
    for (rank, key) in keys.iter().enumerate().skip(1) {
        let through = |rise| Slope { rise, run: key - keys[0] };
        let (low, high) = (through(rank.saturating_sub(tolerance)), through(rank + tolerance));
        if most.below(low) || high.below(least) {
            break;
        }
        if !through(rank).below(least) && !most.below(through(rank)) {
            len = rank + 1;
        }
        least = if least.below(low) { low } else { least };
        most = if high.below(most) { high } else { most };
    }
    len
}
