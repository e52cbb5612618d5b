//! Queries on ranges, and the three range filters that are built once from all their keys.

use super::{ByteRanges, Filter, Modelled, Prefixed, Ranges, View, filter_of};
use crate::batch::{self, Mapped};
use crate::ranges::{
    Answer, BytesSearch, EMPTY, Ends, Membership, OrderedSearch, PrefixSearch, RangeSearch, ends,
};
use crate::{Parts, Result};
use core::ops::RangeBounds;

/// Answers each query, whose ends `ends` gives unless it is sure to find nothing.
#[track_caller]
fn answer<Q>(
    search: &impl RangeSearch,
    queries: &[Q],
    ends: impl Fn(&Q) -> Option<Ends>,
    found: &mut [bool],
) {
    let ranges = Mapped(queries, |query: &Q| ends(query).unwrap_or(EMPTY));
    batch::answer(&ranges, found, |ranges, found| search.may_hold_each(ranges, found));
}

/// Queries.
impl<X, P: RangeSearch, A> Filter<Ranges<X>, P, A> {
    /// Whether `range` may hold a key. `false` is always right, and is the answer for an empty or
    /// reversed range.
    #[inline]
    pub fn may_contain(&self, range: impl RangeBounds<u64>) -> bool {
        ends(&range).is_some_and(|ends| self.parts.may_hold(ends))
    }

    /// [`Self::may_contain`] for each range, with their cache misses overlapped.
    ///
    /// # Panics
    ///
    /// If the slices differ in length.
    #[track_caller]
    pub fn may_contain_many<R: RangeBounds<u64>>(&self, ranges: &[R], found: &mut [bool]) {
        answer(&self.parts, ranges, ends, found);
    }
}

impl<P: OrderedSearch> Filter<Ranges<Modelled>, P> {
    /// A filter of `keys`, in any order and with any repeats. Sorted keys take linear time.
    ///
    /// It takes at most `bits_per_key` for each distinct key, plus 256 bytes. Fails if that is under
    /// 5 or not finite, the distinct keys pass 2^30 (2^26 on 32-bit targets), or memory runs out.
    pub fn from_keys(keys: &[u64], bits_per_key: f64) -> Result<Self> {
        P::from_keys(keys, bits_per_key).map(filter_of)
    }
}

impl<P: OrderedSearch, A> Filter<Ranges<Modelled>, P, A> {
    /// The number of distinct keys.
    pub fn len(&self) -> usize {
        self.parts.len()
    }

    /// Whether there are no keys.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

impl<'a, P: Parts<'a>> View<'a, Ranges<Modelled>, P> {
    /// An owned copy. Fails if an unverified view is damaged, or memory runs out.
    pub fn to_range_filter(&self) -> Result<Filter<Ranges<Modelled>, P::At<'static>>> {
        self.owned()
    }
}

impl<P: BytesSearch> Filter<ByteRanges, P> {
    /// A filter of `keys`, in any order and with any repeats. Sorted keys take time linear in their bytes.
    ///
    /// It takes at most `bits_per_key` for each distinct key, plus 256 bytes, and fails as
    /// `RangeFilter::from_keys` does.
    pub fn from_keys<K: AsRef<[u8]>>(keys: &[K], bits_per_key: f64) -> Result<Self> {
        P::from_keys(&mut keys.iter().map(K::as_ref), bits_per_key).map(filter_of)
    }
}

/// Queries.
impl<P: BytesSearch, A> Filter<ByteRanges, P, A> {
    /// Whether `range` may hold a key. `false` is always right, and is the answer for a reversed range.
    ///
    /// Bounds may be strings, slices or vectors. Where their type cannot be inferred, as for `..` or a
    /// pair of [`Bound`](core::ops::Bound)s of references, name it: `may_contain::<&[u8]>(..)`.
    pub fn may_contain<K: AsRef<[u8]>>(&self, range: impl RangeBounds<K>) -> bool {
        self.codes(&range).is_some_and(|ends| self.parts.codes().may_hold(ends))
    }

    /// Whether some key may start with `prefix`. `false` is always right.
    pub fn may_contain_prefix(&self, prefix: impl AsRef<[u8]>) -> bool {
        let (prefix, parts) = (prefix.as_ref(), &self.parts);
        parts
            .prefix_codes(prefix)
            .is_some_and(|ends| parts.codes().may_hold(ends) || parts.extends(prefix))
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
        answer(self.parts.codes(), ranges, |range| self.codes(range), found);
    }

    /// [`Self::may_contain_prefix`] for each prefix. Otherwise as [`Self::may_contain_many`].
    #[track_caller]
    pub fn may_contain_prefixes<K: AsRef<[u8]>>(&self, prefixes: &[K], found: &mut [bool]) {
        answer(
            self.parts.codes(),
            prefixes,
            |prefix| self.parts.prefix_codes(prefix.as_ref()),
            found,
        );
        for (prefix, found) in prefixes.iter().zip(found) {
            *found = *found || self.parts.extends(prefix.as_ref());
        }
    }

    /// The number of distinct keys.
    pub fn len(&self) -> usize {
        self.parts.len()
    }

    /// Whether there are no keys.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    fn codes<K: AsRef<[u8]>>(&self, range: &impl RangeBounds<K>) -> Option<Ends> {
        self.parts.range_codes(range.start_bound().map(K::as_ref), range.end_bound().map(K::as_ref))
    }
}

impl<'a, P: Parts<'a>> View<'a, ByteRanges, P> {
    /// An owned copy. Fails if an unverified view is damaged, or memory runs out.
    pub fn to_bytes_range_filter(&self) -> Result<Filter<ByteRanges, P::At<'static>>> {
        self.owned()
    }
}

impl<P: PrefixSearch> Filter<Ranges<Prefixed>, P> {
    /// A Bloom filter of the top `lengths` bits of 64-bit `keys`. It fails as `PrefixBuilder::build` does.
    pub fn from_keys(keys: &[u64], lengths: &[u32], bits_per_key: f64) -> Result<Self> {
        P::from_keys(keys, lengths, bits_per_key).map(filter_of)
    }

    /// A `PrefixBuilder`, for a filter of `bits_per_key` for each distinct key.
    pub fn builder(bits_per_key: f64) -> P::Builder {
        P::builder(bits_per_key)
    }

    /// Removes one copy of `key`, and says whether it may have been there. Remove only what you added.
    ///
    /// Fails unless the filter was built with [`Membership::Quotient`].
    pub fn remove(&mut self, key: u64) -> Result<bool> {
        self.parts.remove(key)
    }
}

impl<P: PrefixSearch, A> Filter<Ranges<Prefixed>, P, A> {
    /// [`Self::may_contain`], with the number of probes that it took.
    pub fn ask(&self, range: impl RangeBounds<u64>) -> Answer {
        self.parts.ask(ends(&range))
    }

    /// The stored lengths, shortest first.
    pub fn lengths(&self) -> impl Iterator<Item = u32> + use<P, A> {
        rsqf_kernel::set_bits(self.parts.lengths()).map(|bit| bit as u32 + 1)
    }

    /// The structure that holds the prefixes.
    pub fn membership(&self) -> Membership {
        self.parts.membership()
    }
}

impl<'a, P: Parts<'a>> View<'a, Ranges<Prefixed>, P> {
    /// An owned copy. Fails if an unverified view is damaged, or memory runs out.
    pub fn to_prefix_filter(&self) -> Result<Filter<Ranges<Prefixed>, P::At<'static>>> {
        self.owned()
    }
}
