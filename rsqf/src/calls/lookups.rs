//! The lookups, which a membership filter and its view both have.

macro_rules! lookup_calls {
    ($hashes:ident, $contents:ident, $owned:ident, for $($type:ty),*) => {
        #[doc = concat!("The fingerprints of a filter, from [`", stringify!($owned), "::hashes`] or `into_iter`.")]
        #[must_use]
        pub struct $hashes<'a> {
            items: Items<Entries<'a, $contents<'a>>>,
        }

        impl<'a> $hashes<'a> {
            fn new(store: Store<'a, $contents<'a>>) -> Self {
                $hashes { items: store.into_items() }
            }
        }

        $(impl $type {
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
                Contents::prefetch(&self.store.contents, hash);
            }

            /// What the filter keeps of `key`, as [`Self::hashes`] gives it.
            #[inline]
            pub fn fingerprint(&self, key: impl Key) -> u64 {
                self.store.fingerprint(self.hash(key))
            }

            /// The hash of each copy, ascending, with the bits below the fingerprint cleared.
            ///
            /// **Those bits are gone**, so a filter with longer fingerprints that is given these hashes
            /// loses their keys. To copy, shrink or thin a filter, use [`Self::empty_like`],
            /// `shrink_to_rate` or `retain`.
            pub fn hashes(&self) -> $hashes<'_> {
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

            /// [`Self::contains_many`] on rayon's threads.
            #[cfg(feature = "rayon")]
            #[track_caller]
            pub fn par_contains_many<K: Key + Sync>(&self, keys: &[K], found: &mut [bool]) {
                rsqf_core::parallel::answer(keys, found, |keys, found| self.contains_many(keys, found));
            }

            /// [`Self::contains_hashes`] on rayon's threads.
            #[cfg(feature = "rayon")]
            #[track_caller]
            pub fn par_contains_hashes(&self, hashes: &[u64], found: &mut [bool]) {
                rsqf_core::parallel::answer(hashes, found, |hashes, found| self.contains_hashes(hashes, found));
            }
        })*
    };
}

pub(crate) use lookup_calls;
