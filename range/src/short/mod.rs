//! The filter that changes, and promises a rate for short ranges wherever they lie.

mod builder;
mod search;
mod storage;
mod whole;

pub use builder::ShortRangeBuilder;
pub(crate) use search::Copies;

use crate::{Backend, Error, calls, keys};
use core::ops::RangeBounds;
use rsqf_core::{Kind, Plane, batch, copies};
use search::Lumps;

/// A filter over `u64` keys that come and go, for ranges up to a length that you choose.
///
/// Any empty range of at most that length is answered wrongly at no more than the promised rate,
/// whatever the keys are, and even if it starts just after one. It never loses a key as long as you
/// remove only what you inserted. Each doubling of the length costs one more bit a key.
///
/// ```
/// let mut ids = rsqf_range::ShortRangeFilter::new(1_000, 32, 0.001)?;
/// ids.insert_many(&[100, 5_000])?;
/// assert!(ids.may_contain(90..110));
/// assert!(!ids.may_contain(101..133));
///
/// ids.remove(100);
/// assert!(!ids.may_contain(90..110));
/// # Ok::<(), rsqf_range::Error>(())
/// ```
pub struct ShortRangeFilter {
    parts: Lumps<'static>,
    unverified: Option<Plane<'static>>,
}

/// A [`ShortRangeFilter`] read in place from its bytes, at any alignment, as fast as an owned one.
///
/// ```
/// use rsqf_range::{ShortRangeFilter, ShortRangeFilterView};
///
/// let bytes = ShortRangeFilter::from_keys(&[7, 1_000], 32, 0.01)?.to_bytes();
/// assert!(ShortRangeFilterView::new(&bytes)?.may_contain(990..1_010));
/// # Ok::<(), rsqf_range::Error>(())
/// ```
pub struct ShortRangeFilterView<'a> {
    parts: Lumps<'a>,
    unverified: Option<Plane<'a>>,
}

impl ShortRangeFilter {
    /// A filter for `capacity` keys. When it is full, an empty range of up to `max_range_len` values
    /// has at most this false-positive rate.
    ///
    /// It takes about `(log2(max_range_len / rate) + 3) / 0.95` bits a key. Fails if the length is
    /// not from 1 to 65,536, the rate is not between 0 and 1 or needs more than 64 bits of hash, the
    /// capacity passes 2^46 (2^29 on 32-bit targets), or memory runs out. A rate above 25% gives 25%.
    pub fn new(
        capacity: usize,
        max_range_len: u64,
        false_positive_rate: f64,
    ) -> Result<Self, Error> {
        Self::builder(capacity, max_range_len, false_positive_rate).build()
    }

    /// A filter of exactly these keys, as by [`ShortRangeBuilder::build_from_keys`]. It is full:
    /// resize it to add more.
    pub fn from_keys(
        keys: &[u64],
        max_range_len: u64,
        false_positive_rate: f64,
    ) -> Result<Self, Error> {
        Self::builder(0, max_range_len, false_positive_rate).build_from_keys(keys)
    }

    /// [`Self::new`], with a choice of seed, growth and way of building.
    pub fn builder(
        capacity: usize,
        max_range_len: u64,
        false_positive_rate: f64,
    ) -> ShortRangeBuilder {
        ShortRangeBuilder::new(capacity, max_range_len, false_positive_rate)
    }

    /// Adds a copy of `key`, even if it seems to be there, so that [`Self::remove`] is safe.
    ///
    /// Fails if the filter is full, or has 1,024 copies of the key.
    #[inline]
    pub fn insert(&mut self, key: u64) -> Result<(), Error> {
        let hash = self.parts.hasher().hash(key);
        self.parts.store.change(move |contents, limit| copies::insert(contents, hash, limit))
    }

    /// Adds `key` unless it seems to be there, and says whether it was new.
    ///
    /// Keys that share a fingerprint then share one copy, so removing one loses the other. Use
    /// [`Self::insert`] if you will remove. Fails if the key is new and the filter is full.
    pub fn insert_if_absent(&mut self, key: u64) -> Result<bool, Error> {
        if self.contains(key) { Ok(false) } else { self.insert(key).map(|()| true) }
    }

    /// Removes one copy of `key`, and says whether there was one.
    ///
    /// Removing a key that was not inserted can lose another that shares its fingerprint.
    #[inline]
    pub fn remove(&mut self, key: u64) -> bool {
        let hash = self.parts.hasher().hash(key);
        self.parts.store.contents.remove(hash)
    }

    /// [`Self::insert`] for each key, with their cache misses overlapped. It adds all or none.
    pub fn insert_many(&mut self, keys: &[u64]) -> Result<(), Error> {
        let hasher = self.parts.hasher();
        self.parts.store.add_keys(keys, |&key| hasher.hash(key))
    }

    /// [`Self::insert_if_absent`] for each key, with their cache misses overlapped. It adds all or
    /// none, and says how many were new. Keys may repeat any number of times.
    pub fn insert_many_if_absent(&mut self, keys: &[u64]) -> Result<usize, Error> {
        let hasher = self.parts.hasher();
        let hashes = batch::stream(keys, |&key| Ok(hasher.hash(key)));
        self.parts.store.add_some(hashes, copies::add_absent)
    }

    /// [`Self::insert_many`] for keys from an iterator, which it may leave partly used if it fails.
    ///
    /// To be able to undo it, it keeps 8 bytes for each key, and never over 1.5 times the table.
    pub fn try_extend(&mut self, keys: impl IntoIterator<Item = u64>) -> Result<(), Error> {
        let hasher = self.parts.hasher();
        self.parts.store.add_stream(batch::stream(keys, |key| Ok(hasher.hash(key))))
    }

    /// [`Self::remove`] for each key, with their cache misses overlapped. Says how many it removed.
    pub fn remove_many(&mut self, keys: &[u64]) -> usize {
        let hasher = self.parts.hasher();
        self.parts.store.remove_keys(keys, |&key| hasher.hash(key))
    }
}

macro_rules! queries {
    () => {
        /// Whether `range` may hold a key. `false` is always right, and is the answer for an empty or
        /// reversed range.
        ///
        /// The rate and the time grow in step with its length. One that is over 16 times
        /// [`Self::max_range_len`] gets `true` at once, unless the filter is empty.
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

        /// [`Self::may_contain`] for one key, as fast as a membership filter.
        #[inline]
        pub fn contains(&self, key: u64) -> bool {
            self.parts.store.contents.contains(self.parts.hasher().hash(key))
        }

        /// [`Self::contains`] for each key, with their cache misses overlapped.
        ///
        /// # Panics
        ///
        /// If the slices differ in length.
        #[track_caller]
        pub fn contains_many(&self, keys: &[u64], found: &mut [bool]) {
            let (hasher, copies) = (self.parts.hasher(), &self.parts.store.contents);
            let ask = |hashes: &[u64], found: &mut [bool]| copies.contains_each(hashes, found);
            batch::answer(keys, |&key| hasher.hash(key), found, ask);
        }

        /// The number of keys, counting each copy.
        pub fn len(&self) -> usize {
            self.parts.store.len()
        }

        /// Whether there are no keys.
        pub fn is_empty(&self) -> bool {
            self.len() == 0
        }

        /// How many keys the table is sized for. It rises as the filter grows by itself.
        pub fn capacity(&self) -> usize {
            self.parts.store.capacity()
        }

        /// The capacity past which adding a key is an error.
        pub fn max_capacity(&self) -> usize {
            self.parts.store.terms.max_capacity
        }

        /// The longest range that the rate is promised for.
        pub fn max_range_len(&self) -> u64 {
            self.parts.reach.max_range_len
        }

        /// The most chance that an empty range of [`Self::max_range_len`] seems to hold a key, with
        /// the present keys.
        pub fn false_positive_rate(&self) -> f64 {
            self.parts.reach.rate(self.len(), self.fingerprint_bits())
        }

        /// The seed that keys are hashed with.
        pub fn seed(&self) -> u64 {
            self.parts.store.terms.seed
        }

        /// How many bits are kept of each key. Nothing ever changes it.
        pub fn fingerprint_bits(&self) -> u32 {
            self.parts.store.fingerprint_bits()
        }

        /// An empty filter that merges with this one, and has its maximum and back end. It starts
        /// small and grows by itself. Fails if memory runs out.
        pub fn empty_like(&self) -> Result<ShortRangeFilter, Error> {
            let Lumps { ref store, reach } = self.parts;
            Ok(ShortRangeFilter::of(Lumps { store: store.empty_like()?, reach }))
        }

        /// The CPU instructions in use.
        pub fn backend(&self) -> Backend {
            rsqf_core::backend_of(self.parts.store.contents.table().token())
        }

        /// Changes the back end. No answer depends on it. Fails if this CPU cannot run it.
        pub fn set_backend(&mut self, backend: Backend) -> Result<(), Error> {
            rsqf_core::token_for(backend).map(|token| self.parts.store.contents.set_token(token))
        }
    };
}

impl ShortRangeFilter {
    queries!();
}

impl ShortRangeFilterView<'_> {
    queries!();
}

calls::opening_calls! {
    ShortRangeFilter, ShortRangeFilterView, Lumps, to_short_range_filter, Kind::SHORT_RANGE
}
calls::reading_calls!(ShortRangeFilter, ShortRangeFilterView, for
    ShortRangeFilter as "ShortRangeFilter", ShortRangeFilterView<'_> as "ShortRangeFilterView");

impl PartialEq<ShortRangeFilterView<'_>> for ShortRangeFilter {
    fn eq(&self, other: &ShortRangeFilterView<'_>) -> bool {
        other == self
    }
}
