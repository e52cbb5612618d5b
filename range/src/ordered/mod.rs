//! The order-preserving filter: a model gives each key a position, and the table stores those.

mod build;
mod fit;
mod model;
mod search;
mod storage;

pub(crate) use build::build;
pub(crate) use search::Ordered;

use crate::budget::Budget;
use crate::{Backend, Error, calls, keys};
use core::ops::RangeBounds;
use rsqf_core::{Kind, Plane};

/// A static filter over `u64` keys that answers for a range of any width in one lookup.
///
/// It fits a piecewise-linear model to the keys, and stores each key's position under that model in
/// a quotient table. At `b` bits a key it resolves about `2^(b - 3)` positions between neighbouring
/// keys. An empty range is answered wrongly only if an end of it shares a position with a key, so
/// **ranges that begin just after a key, or end just before one, defeat it**. Those are what
/// [`ShortRangeFilter`](crate::ShortRangeFilter) is for.
///
/// ```
/// use rsqf_range::RangeFilter;
///
/// let filter = RangeFilter::from_keys(&[7, 1_000, 5_000_000], 12.0)?;
/// assert!(filter.may_contain(900..=1_000));
/// assert!(!filter.may_contain(2_000_000..3_000_000));
/// assert_eq!(RangeFilter::from_bytes(&filter.to_bytes())?, filter);
/// # Ok::<(), rsqf_range::Error>(())
/// ```
pub struct RangeFilter {
    parts: Ordered<'static>,
    unverified: Option<Plane<'static>>,
}

/// A [`RangeFilter`] read in place from its bytes, at any alignment, as fast as an owned one.
///
/// ```
/// use rsqf_range::{RangeFilter, RangeFilterView};
///
/// let bytes = RangeFilter::from_keys(&[7, 1_000], 12.0)?.to_bytes();
/// assert!(RangeFilterView::new(&bytes)?.may_contain(900..1_100));
/// # Ok::<(), rsqf_range::Error>(())
/// ```
pub struct RangeFilterView<'a> {
    parts: Ordered<'a>,
    unverified: Option<Plane<'a>>,
}

impl RangeFilter {
    /// A filter of `keys`, in any order and with any repeats. Sorted keys take linear time.
    ///
    /// It takes at most `bits_per_key` for each distinct key, plus 256 bytes. Fails if that is under
    /// 5 or not finite, the distinct keys pass 2^30 (2^26 on 32-bit targets), or memory runs out.
    pub fn from_keys(keys: &[u64], bits_per_key: f64) -> Result<RangeFilter, Error> {
        let budget = Budget::ordered(bits_per_key)?;
        let keys = keys::distinct(keys)?;
        build(&keys, budget.bytes(keys.len())?).map(RangeFilter::of)
    }
}

macro_rules! queries {
    () => {
        /// Whether `range` may hold a key. `false` is always right, and is the answer for an empty or
        /// reversed range. It takes one search of the model and one lookup, whatever the width.
        #[inline]
        pub fn may_contain(&self, range: impl RangeBounds<u64>) -> bool {
            keys::ends(&range).is_some_and(|ends| self.parts.may_hold(ends))
        }

        /// [`Self::may_contain`] for each range, with their cache misses overlapped.
        ///
        /// # Panics
        ///
        /// If the slices differ in length.
        #[track_caller]
        pub fn may_contain_many<R: RangeBounds<u64>>(&self, ranges: &[R], found: &mut [bool]) {
            let ask = |ends: &[_], found: &mut [bool]| self.parts.may_hold_each(ends, found);
            keys::answer(ranges, keys::ends, found, ask);
        }

        /// The number of distinct keys.
        pub fn len(&self) -> usize {
            self.parts.len
        }

        /// Whether there are no keys.
        pub fn is_empty(&self) -> bool {
            self.parts.len == 0
        }

        /// The CPU instructions that queries use.
        pub fn backend(&self) -> Backend {
            rsqf_core::backend_of(self.parts.table.token())
        }

        /// Changes the back end. No answer depends on it. Fails if this CPU cannot run it.
        pub fn set_backend(&mut self, backend: Backend) -> Result<(), Error> {
            rsqf_core::token_for(backend).map(|token| self.parts.table.set_token(token))
        }
    };
}

impl RangeFilter {
    queries!();
}

impl RangeFilterView<'_> {
    queries!();
}

calls::opening_calls!(RangeFilter, RangeFilterView, Ordered, to_range_filter, Kind::RANGE);
calls::reading_calls!(RangeFilter, RangeFilterView, for
    RangeFilter as "RangeFilter", RangeFilterView<'_> as "RangeFilterView");
