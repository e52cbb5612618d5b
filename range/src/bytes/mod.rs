//! The filter for byte strings: a map to numbers that keeps order, over a `RangeFilter`.
//!
//! A key loses the stem that all keys share, then its group's prefix, and the rest is coded.

mod build;
mod coder;
mod groups;
mod hashed;
mod search;
mod storage;
mod train;

use crate::budget::Budget;
use crate::keys::{self, Ends};
use crate::{Backend, Error, calls, vectors};
use alloc::vec::Vec;
use core::ops::RangeBounds;
use rsqf_core::{Kind, Plane};
use search::Strings;

/// A static filter over byte strings in lexicographic order, for range and prefix queries.
///
/// It learns the keys' shared prefixes and alphabet, and stores them within its budget. If they do
/// not fit, it also hashes the keys' prefixes of one length. Like
/// [`RangeFilter`](crate::RangeFilter), it is defeated by bounds that lie very near a key: here,
/// those that share with a key many more bytes than the keys around it do.
///
/// ```
/// use rsqf_range::BytesRangeFilter;
///
/// let paths: Vec<String> = (0..1000).map(|i| format!("/srv/logs/{:04}/out", 2 * i)).collect();
/// let filter = BytesRangeFilter::from_keys(&paths, 16.0)?;
/// assert!(filter.may_contain_prefix("/srv/logs/0042/"));
/// assert!(!filter.may_contain_prefix("/srv/logs/0043/"));
/// assert!(filter.may_contain("/srv/logs/0041".."/srv/logs/0043"));
/// assert!(!filter.may_contain("/tmp"..));
/// # Ok::<(), rsqf_range::Error>(())
/// ```
pub struct BytesRangeFilter {
    parts: Strings<'static>,
    unverified: Option<Plane<'static>>,
}

/// A [`BytesRangeFilter`] read in place from its bytes, at any alignment, as fast as an owned one.
///
/// Opening it walks the list of shared prefixes, and allocates 4 bytes for every 16 of them. So does
/// a clone.
///
/// ```
/// use rsqf_range::{BytesRangeFilter, BytesRangeFilterView};
///
/// let bytes = BytesRangeFilter::from_keys(&["tree/ash", "tree/oak"], 16.0)?.to_bytes();
/// assert!(BytesRangeFilterView::new(&bytes)?.may_contain_prefix("tree/o"));
/// # Ok::<(), rsqf_range::Error>(())
/// ```
pub struct BytesRangeFilterView<'a> {
    parts: Strings<'a>,
    unverified: Option<Plane<'a>>,
}

/// The length of the longest common prefix.
#[inline]
fn shared_len(a: &[u8], b: &[u8]) -> usize {
    let words = a.as_chunks::<8>().0.iter().zip(b.as_chunks::<8>().0);
    let skipped = 8 * words.take_while(|(a, b)| a == b).count();
    skipped + a[skipped..].iter().zip(&b[skipped..]).take_while(|(a, b)| a == b).count()
}

impl BytesRangeFilter {
    /// A filter of `keys`, in any order and with any repeats. Sorted keys take time linear in their
    /// bytes.
    ///
    /// It takes at most `bits_per_key` for each distinct key, plus 256 bytes, and fails as
    /// [`RangeFilter::from_keys`](crate::RangeFilter::from_keys) does.
    pub fn from_keys<K: AsRef<[u8]>>(keys: &[K], bits_per_key: f64) -> Result<Self, Error> {
        let budget = Budget::ordered(bits_per_key)?;
        let mut sorted: Vec<&[u8]> = vectors::with_room(keys.len())?;
        sorted.extend(keys.iter().map(K::as_ref));
        sorted.sort_unstable();
        sorted.dedup();
        build::build(sorted, budget).map(Self::of)
    }
}

macro_rules! queries {
    () => {
        /// Whether `range` may hold a key. `false` is always right, and is the answer for a reversed
        /// range.
        ///
        /// Bounds may be strings, slices or vectors. Where their type cannot be inferred, as for `..`
        /// or a pair of [`Bound`](core::ops::Bound)s of references, name it:
        /// `may_contain::<&[u8]>(..)`.
        pub fn may_contain<K: AsRef<[u8]>>(&self, range: impl RangeBounds<K>) -> bool {
            self.codes(&range).is_some_and(|ends| self.parts.coded.codes.may_hold(ends))
        }

        /// Whether some key may start with `prefix`. `false` is always right.
        pub fn may_contain_prefix(&self, prefix: impl AsRef<[u8]>) -> bool {
            let (prefix, parts) = (prefix.as_ref(), &self.parts);
            let ends = parts.prefix_codes(prefix);
            ends.is_some_and(|ends| parts.coded.codes.may_hold(ends) || parts.extends(prefix))
        }

        /// [`Self::may_contain`] for each range, with their cache misses in the table overlapped.
        ///
        /// # Panics
        ///
        /// If the slices differ in length.
        #[track_caller]
        pub fn may_contain_many<K: AsRef<[u8]>>(
            &self,
            ranges: &[impl RangeBounds<K>],
            found: &mut [bool],
        ) {
            self.answer(ranges, |range| self.codes(range), found);
        }

        /// [`Self::may_contain_prefix`] for each prefix, with their cache misses in the table
        /// overlapped.
        ///
        /// # Panics
        ///
        /// If the slices differ in length.
        #[track_caller]
        pub fn may_contain_prefixes<K: AsRef<[u8]>>(&self, prefixes: &[K], found: &mut [bool]) {
            self.answer(prefixes, |prefix| self.parts.prefix_codes(prefix.as_ref()), found);
            for (prefix, found) in prefixes.iter().zip(found) {
                *found = *found || self.parts.extends(prefix.as_ref());
            }
        }

        fn codes<K: AsRef<[u8]>>(&self, range: &impl RangeBounds<K>) -> Option<Ends> {
            let (start, end) = (range.start_bound(), range.end_bound());
            self.parts.range_codes(start.map(K::as_ref), end.map(K::as_ref))
        }

        #[track_caller]
        fn answer<Q>(&self, queries: &[Q], codes: impl Fn(&Q) -> Option<Ends>, found: &mut [bool]) {
            let filter = &self.parts.coded.codes;
            keys::answer(queries, codes, found, |ends, found| filter.may_hold_each(ends, found));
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
            rsqf_core::backend_of(self.parts.coded.codes.table.token())
        }

        /// Changes the back end. No answer depends on it. Fails if this CPU cannot run it.
        pub fn set_backend(&mut self, backend: Backend) -> Result<(), Error> {
            rsqf_core::token_for(backend).map(|token| self.parts.coded.codes.table.set_token(token))
        }
    };
}

impl BytesRangeFilter {
    queries!();
}

impl BytesRangeFilterView<'_> {
    queries!();
}

calls::opening_calls! {
    BytesRangeFilter, BytesRangeFilterView, Strings, to_bytes_range_filter, Kind::BYTES_RANGE
}
calls::reading_calls!(BytesRangeFilter, BytesRangeFilterView, for
    BytesRangeFilter as "BytesRangeFilter", BytesRangeFilterView<'_> as "BytesRangeFilterView");
