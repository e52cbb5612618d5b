//! The filter of hashed prefixes, asked from coarse to fine.

pub(crate) mod bloom;
mod builder;
mod search;
mod storage;
mod tuner;

pub use builder::{Membership, PrefixBuilder};
pub(crate) use search::Counts;

use crate::{Error, calls, keys};
use core::ops::RangeBounds;
use rsqf_core::error::invalid;
use rsqf_core::{Kind, Plane};
use rsqf_kernel::arch::low_bits;
use search::{Layers, Prefixes, Shape};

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
pub struct PrefixFilter {
    parts: Layers<'static>,
    unverified: Option<Plane<'static>>,
}

/// A [`PrefixFilter`] read in place from its bytes, at any alignment, as fast as an owned one.
///
/// ```
/// use rsqf_range::{PrefixFilter, PrefixFilterView};
///
/// let bytes = PrefixFilter::from_keys(&[7, 1_000], &[56], 10.0)?.to_bytes();
/// assert!(PrefixFilterView::new(&bytes)?.may_contain(900..1_100));
/// # Ok::<(), rsqf_range::Error>(())
/// ```
pub struct PrefixFilterView<'a> {
    parts: Layers<'a>,
    unverified: Option<Plane<'a>>,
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

impl PrefixFilter {
    /// A Bloom filter of the top `lengths` bits of 64-bit `keys`. See [`PrefixBuilder::build`].
    pub fn from_keys(keys: &[u64], lengths: &[u32], bits_per_key: f64) -> Result<Self, Error> {
        Self::builder(bits_per_key).lengths(lengths).build(keys)
    }

    /// Settings for a filter of `bits_per_key` for each distinct key.
    pub fn builder(bits_per_key: f64) -> PrefixBuilder {
        PrefixBuilder::new(bits_per_key)
    }

    /// Removes one copy of `key`, and says whether it may have been there.
    ///
    /// Removing a key that was not added can lose another that shares its prefixes. Fails unless
    /// the filter was built with [`Membership::Quotient`].
    pub fn remove(&mut self, key: u64) -> Result<bool, Error> {
        let Prefixes::Counted(Counts::Owned(counts)) = &mut self.parts.prefixes else {
            return Err(invalid("membership", Membership::Bloom, "Quotient to remove keys"));
        };
        let shape = self.parts.shape;
        let hashes =
            || shape.lengths().map(|length| shape.hash(length, key >> (shape.key_bits - length)));
        let present =
            key <= low_bits(shape.key_bits) && hashes().all(|hash| counts.count_hash(hash) > 0);
        if present {
            hashes().for_each(|hash| _ = counts.remove_hash(hash, 1));
        }
        Ok(present)
    }
}

macro_rules! queries {
    () => {
        /// Whether `range` may hold a key. `false` is always right, and is the answer for an empty or
        /// reversed range. A range that needs more probes than the limit gets `true`.
        #[inline]
        pub fn may_contain(&self, range: impl RangeBounds<u64>) -> bool {
            self.ask(range).may_contain
        }

        /// [`Self::may_contain`], with the number of probes that it took.
        pub fn ask(&self, range: impl RangeBounds<u64>) -> Answer {
            self.parts.ask(keys::ends(&range))
        }

        /// [`Self::may_contain`] for each range, with the cache misses of their first probes
        /// overlapped.
        ///
        /// # Panics
        ///
        /// If the slices differ in length.
        #[track_caller]
        pub fn may_contain_many<R: RangeBounds<u64>>(&self, ranges: &[R], found: &mut [bool]) {
            let ask = |ends: &[_], found: &mut [bool]| self.parts.ask_each(ends, found);
            keys::answer(ranges, keys::ends, found, ask);
        }

        /// The stored lengths, shortest first.
        pub fn lengths(&self) -> impl Iterator<Item = u32> + use<> {
            self.parts.shape.lengths()
        }

        /// The structure that holds the prefixes.
        pub fn membership(&self) -> Membership {
            self.parts.membership()
        }
    };
}

impl PrefixFilter {
    queries!();
}

impl PrefixFilterView<'_> {
    queries!();
}

calls::opening_calls!(PrefixFilter, PrefixFilterView, Layers, to_prefix_filter, Kind::PREFIX);
calls::reading_calls!(PrefixFilter, PrefixFilterView, for
    PrefixFilter as "PrefixFilter", PrefixFilterView<'_> as "PrefixFilterView");
