//! The lookups, which a filter and a view both have.

use crate::{Key, Rsqf, RsqfView};
use rsqf_core::{Contents, Entries, Store, batch};
use rsqf_kernel::{Items, Multiset};

/// The fingerprints of a filter, from [`Rsqf::hashes`] or `into_iter`.
#[must_use]
pub struct Hashes<'a> {
    items: Items<Entries<'a, Multiset<'a>>>,
}

impl<'a> Hashes<'a> {
    fn new(store: Store<'a, Multiset<'a>>) -> Self {
        Hashes { items: store.into_items() }
    }
}

rsqf_core::iterator_calls!(Hashes of u64, Rsqf, RsqfView, Hashes::new, |_| |hash| hash);

macro_rules! lookups {
    () => {
        /// Whether `key` may be in the filter. `false` is always right.
        #[inline]
        pub fn contains(&self, key: impl Key) -> bool {
            self.contains_hash(self.hash(key))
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

        /// The hash of `key` under this filter's seed, for the `_hash` calls.
        #[inline]
        pub fn hash(&self, key: impl Key) -> u64 {
            key.hash_key(self.seed())
        }

        /// [`Self::contains`] for a key that is already hashed.
        #[inline]
        pub fn contains_hash(&self, hash: u64) -> bool {
            self.store.contents.contains(hash)
        }

        /// [`Self::contains_many`] for keys that are already hashed.
        ///
        /// # Panics
        ///
        /// If the slices differ in length.
        #[track_caller]
        pub fn contains_hashes(&self, hashes: &[u64], found: &mut [bool]) {
            batch::check_lengths(hashes.len(), found.len());
            self.store.contents.contains_each(hashes, found);
        }

        /// Starts loading what [`Self::contains_hash`] will read. To ask many filters about one key,
        /// call it on the filter eight or so ahead of the one being asked.
        #[inline]
        pub fn prefetch_hash(&self, hash: u64) {
            self.store.contents.prefetch(hash);
        }

        /// What the filter keeps of `key`, as [`Self::hashes`] gives it.
        #[inline]
        pub fn fingerprint(&self, key: impl Key) -> u64 {
            self.store.fingerprint(self.hash(key))
        }

        /// The hash of each copy, ascending, with the bits below the fingerprint cleared.
        ///
        /// **Those bits are gone**, so a filter with longer fingerprints that is given these hashes
        /// loses their keys. To copy, shrink or thin a filter, use [`Rsqf::empty_like`],
        /// [`Rsqf::shrink_to_rate`] or [`Rsqf::retain`].
        pub fn hashes(&self) -> Hashes<'_> {
            self.into_iter()
        }

        /// The number of keys, counting each copy.
        pub fn len(&self) -> usize {
            self.store.len()
        }

        /// The chance that an absent key seems present, at the present length.
        ///
        /// It takes every copy for a different key, so repeats make the true rate lower.
        pub fn false_positive_rate(&self) -> f64 {
            self.store.rate()
        }
    };
}

impl Rsqf {
    lookups!();
}

impl RsqfView<'_> {
    lookups!();
}
