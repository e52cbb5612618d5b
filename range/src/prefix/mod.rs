//! The filter of hashed prefixes, asked from coarse to fine.

mod bloom;
mod builder;
mod storage;
mod tuner;

pub use builder::{Membership, PrefixBuilder};

use crate::{Error, keys};
use bloom::Blooms;
use core::fmt;
use core::ops::RangeBounds;
use cqf::{Cqf, Key};
use rsqf_core::error::invalid;
use rsqf_kernel::arch::low_bits;

/// The most probes that a query may be allowed.
const MAX_PROBE_LIMIT: u32 = 1 << 16;

/// A filter of the keys' leading bits, at one or more lengths.
///
/// A query asks for each prefix of the shortest length that its range touches, and for longer ones
/// only below a yes. So a short length clears long ranges in the gaps between clusters of keys, and
/// a long one clears short ranges among the keys. Prefer [`RangeFilter`](crate::RangeFilter) unless
/// the budget is under 5 bits a key, or keys must be removed.
///
/// ```
/// use rsqf_range::{Membership, PrefixFilter};
///
/// let keys: Vec<u64> = (0..1000).map(|i| i << 20).collect();
/// let builder = PrefixFilter::builder(32.0).key_bits(32).lengths(&[8, 12]);
/// let mut filter = builder.membership(Membership::Quotient).build(&keys)?;
/// assert!(filter.may_contain(5 << 20..6 << 20));
/// filter.remove(5 << 20)?;
/// assert!(!filter.may_contain(5 << 20..6 << 20));
/// # Ok::<(), rsqf_range::Error>(())
/// ```
#[derive(PartialEq)]
pub struct PrefixFilter {
    shape: Shape,
    prefixes: Prefixes,
}

/// Which prefixes are stored, and how many may be asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Shape {
    /// Bit `length - 1` is set for each length.
    lengths: u64,
    key_bits: u32,
    probe_limit: u32,
    seed: u64,
}

#[derive(PartialEq)]
#[allow(
    clippy::large_enum_variant,
    reason = "a box would be an allocation that cannot fail softly"
)]
enum Prefixes {
    Bloom(Blooms),
    /// Each prefix of every length, with the number of keys that have it.
    Counted(Cqf),
}

/// A query's result, and what it cost.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Answer {
    /// What [`PrefixFilter::may_contain`] returns.
    pub may_contain: bool,
    /// How many prefixes were looked up.
    pub probes: u32,
}

impl Shape {
    fn lengths(self) -> impl Iterator<Item = u32> {
        (1..=64).filter(move |length| self.lengths >> (length - 1) & 1 != 0)
    }

    #[inline(always)]
    fn hash(self, length: u32, prefix: u64) -> u64 {
        prefix.hash_key(self.seed.wrapping_add(length.into()))
    }

    /// The hash of each distinct prefix of ascending `keys`, and how many keys have it.
    fn prefixes(self, keys: &[u64], length: u32) -> impl Iterator<Item = (u64, u64)> {
        let shift = self.key_bits - length;
        let groups = keys.chunk_by(move |a, b| a >> shift == b >> shift);
        groups.map(move |keys| (self.hash(length, keys[0] >> shift), keys.len() as u64))
    }

    /// Asks for the prefixes of `first..=last` at the shortest of the `left` lengths, and goes on
    /// below each yes. Depth first needs no queue, and stops sooner than breadth first would; a no
    /// takes the same probes in either order.
    fn descend(
        self,
        has: &impl Fn(usize, u64) -> bool,
        left: u64,
        (first, last): (u64, u64),
        probes: &mut u32,
    ) -> bool {
        let (length, layer) = (left.trailing_zeros() + 1, (self.lengths ^ left).count_ones());
        let (shift, longer) = (self.key_bits - length, left & (left - 1));
        let (from, to) = (first >> shift, last >> shift);
        (from..=to).any(|prefix| {
            if to - prefix >= u64::from(self.probe_limit - *probes) {
                return true;
            }
            *probes += 1;
            let below = (first.max(prefix << shift), last.min(prefix << shift | low_bits(shift)));
            has(layer as usize, self.hash(length, prefix))
                && (longer == 0 || self.descend(has, longer, below, probes))
        })
    }
}

impl PrefixFilter {
    /// A Bloom filter of the top `lengths` bits of 64-bit `keys`. See [`PrefixBuilder::build`].
    pub fn from_keys(keys: &[u64], lengths: &[u32], bits_per_key: f64) -> Result<Self, Error> {
        Self::builder(bits_per_key).lengths(lengths).build(keys)
    }

    /// Settings for a filter of `bits_per_key` for each distinct key.
    pub fn builder(bits_per_key: f64) -> PrefixBuilder {
        PrefixBuilder::new(bits_per_key)
    }

    /// Whether `range` may hold a key. `false` is always right, and is the answer for an empty or
    /// reversed range. A range that needs more probes than the limit gets `true`.
    #[inline]
    pub fn may_contain(&self, range: impl RangeBounds<u64>) -> bool {
        self.ask(range).may_contain
    }

    /// [`Self::may_contain`], with the number of probes that it took.
    pub fn ask(&self, range: impl RangeBounds<u64>) -> Answer {
        let (shape, largest, mut probes) = (self.shape, low_bits(self.shape.key_bits), 0);
        let ends = keys::ends(&range).filter(|&(first, _)| first <= largest);
        let may_contain = ends.is_some_and(|(first, last)| {
            let ends = (first, last.min(largest));
            match &self.prefixes {
                Prefixes::Bloom(blooms) => {
                    let has = |layer, hash| blooms.contains(layer, hash);
                    shape.descend(&has, shape.lengths, ends, &mut probes)
                }
                Prefixes::Counted(counts) => {
                    let has = |_, hash| counts.count_hash(hash) > 0;
                    shape.descend(&has, shape.lengths, ends, &mut probes)
                }
            }
        });
        Answer { may_contain, probes }
    }

    /// Removes one copy of `key`, and says whether it may have been there.
    ///
    /// Removing a key that was not added can lose another that shares its prefixes. Fails unless
    /// the filter was built with [`Membership::Quotient`].
    pub fn remove(&mut self, key: u64) -> Result<bool, Error> {
        let Prefixes::Counted(counts) = &mut self.prefixes else {
            return Err(invalid("membership", Membership::Bloom, "Quotient to remove keys"));
        };
        let shape = self.shape;
        let hashes =
            || shape.lengths().map(|length| shape.hash(length, key >> (shape.key_bits - length)));
        let present =
            key <= low_bits(shape.key_bits) && hashes().all(|hash| counts.count_hash(hash) > 0);
        if present {
            hashes().for_each(|hash| _ = counts.remove_hash(hash, 1));
        }
        Ok(present)
    }

    /// The stored lengths, shortest first.
    pub fn lengths(&self) -> impl Iterator<Item = u32> + use<> {
        self.shape.lengths()
    }

    /// The structure that holds the prefixes.
    pub fn membership(&self) -> Membership {
        match self.prefixes {
            Prefixes::Bloom(_) => Membership::Bloom,
            Prefixes::Counted(_) => Membership::Quotient,
        }
    }

    /// All that the filter allocated.
    pub fn memory_bytes(&self) -> usize {
        match &self.prefixes {
            Prefixes::Bloom(blooms) => blooms.memory_bytes(),
            Prefixes::Counted(counts) => counts.memory_bytes(),
        }
    }

    /// `clone`, with a failed allocation as an error.
    pub fn try_clone(&self) -> Result<Self, Error> {
        let prefixes = match &self.prefixes {
            Prefixes::Bloom(blooms) => Prefixes::Bloom(blooms.try_clone()?),
            Prefixes::Counted(counts) => Prefixes::Counted(counts.try_clone()?),
        };
        Ok(PrefixFilter { shape: self.shape, prefixes })
    }
}

crate::wire::infallible_twins!(PrefixFilter);

impl Eq for PrefixFilter {}

impl fmt::Debug for PrefixFilter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PrefixFilter")
            .field("lengths", &self.lengths().collect::<alloc::vec::Vec<_>>())
            .field("key_bits", &self.shape.key_bits)
            .field("membership", &self.membership())
            .finish_non_exhaustive()
    }
}
