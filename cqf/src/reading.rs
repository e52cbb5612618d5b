//! The lookups, which a [`Cqf`] and its view both have.

use crate::counters::{Counters, Counting};
use crate::{Cqf, CqfView, Key};
use rsqf_core::{Contents, Entries, batch};
use rsqf_kernel::Items;

/// The fingerprints of a filter with their counts, from [`Cqf::iter`] or `into_iter`.
#[must_use]
pub struct Iter<'a> {
    items: Items<Entries<'a, Counters<'a>>>,
}

impl<'a> Iter<'a> {
    fn new(store: Counting<'a>) -> Self {
        Iter { items: store.into_items() }
    }
}

rsqf_core::iterator_calls!(Iter of (u64, u64), Cqf, CqfView, Iter::new, |_| |entry| entry);

macro_rules! lookups {
    () => {
        /// The count of `key`: never below the true one, and above it at the false-positive rate.
        #[inline]
        pub fn count(&self, key: impl Key) -> u64 {
            self.count_hash(self.hash(key))
        }

        /// Whether the count of `key` may be above 0. `false` is always right.
        #[inline]
        pub fn contains(&self, key: impl Key) -> bool {
            self.count(key) > 0
        }

        /// [`Self::count`] for each key, with their cache misses overlapped.
        ///
        /// # Panics
        ///
        /// If the slices differ in length.
        #[track_caller]
        pub fn count_many<K: Key>(&self, keys: &[K], counts: &mut [u64]) {
            let ask = |hashes: &[u64], counts: &mut [u64]| self.count_hashes(hashes, counts);
            batch::answer(keys, batch::hasher(self.seed()), counts, ask);
        }

        /// The hash of `key` under this filter's seed, for the `_hash` calls.
        #[inline]
        pub fn hash(&self, key: impl Key) -> u64 {
            key.hash_key(self.seed())
        }

        /// [`Self::count`] for a key that is already hashed.
        #[inline]
        pub fn count_hash(&self, hash: u64) -> u64 {
            self.store.contents.count(hash)
        }

        /// [`Self::count_many`] for keys that are already hashed.
        ///
        /// # Panics
        ///
        /// If the slices differ in length.
        #[track_caller]
        pub fn count_hashes(&self, hashes: &[u64], counts: &mut [u64]) {
            self.store.contents.count_each(hashes, counts);
        }

        /// [`Self::contains`] for each key, with their cache misses overlapped.
        ///
        /// # Panics
        ///
        /// If the slices differ in length.
        #[track_caller]
        pub fn contains_many<K: Key>(&self, keys: &[K], found: &mut [bool]) {
            let ask = |hashes: &[u64], found: &mut [bool]| self.contains_hashes(hashes, found);
            batch::answer(keys, batch::hasher(self.seed()), found, ask);
        }

        /// [`Self::contains`] for a key that is already hashed.
        #[inline]
        pub fn contains_hash(&self, hash: u64) -> bool {
            self.count_hash(hash) > 0
        }

        /// [`Self::contains_many`] for keys that are already hashed, and it panics as that does.
        #[track_caller]
        pub fn contains_hashes(&self, hashes: &[u64], found: &mut [bool]) {
            self.store.contents.contains_each(hashes, found);
        }

        /// Starts loading what [`Self::count_hash`] will read. To ask many filters about one key,
        /// call it on the filter eight or so ahead of the one being asked.
        #[inline]
        pub fn prefetch_hash(&self, hash: u64) {
            self.store.contents.prefetch(hash);
        }

        /// What the filter keeps of `key`, as [`Self::iter`] gives it.
        #[inline]
        pub fn fingerprint(&self, key: impl Key) -> u64 {
            self.store.fingerprint(self.hash(key))
        }

        /// Each `(hash, count)`, ascending, with the bits below the fingerprint cleared.
        ///
        /// **Those bits are gone**, so a filter with longer fingerprints that is given these hashes
        /// loses their keys. To copy, shrink or thin a filter, use [`Cqf::empty_like`],
        /// [`Cqf::shrink_to_rate`] or [`Cqf::map_counts`].
        pub fn iter(&self) -> Iter<'_> {
            self.into_iter()
        }

        /// The chance that an absent key has a count above 0, with the present contents.
        pub fn false_positive_rate(&self) -> f64 {
            self.store.rate()
        }
    };
}

impl Cqf {
    lookups!();
}

impl CqfView<'_> {
    lookups!();
}
