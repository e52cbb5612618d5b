//! The lookups, which a map and a view both have.

use super::contents::{Layout, Valued};
use crate::{Error, Key, RsqfMap, RsqfMapView};
use core::convert::Infallible;
use rsqf_core::{Contents, Entries, Store, batch};
use rsqf_kernel::{Items, Span};

/// How many keys ahead a batch asks for cache lines.
const AHEAD: usize = 16;

/// The values on one key, ascending, from [`RsqfMap::get`].
#[derive(Clone)]
#[must_use]
pub struct Values<'a> {
    span: Span<'a>,
    layout: Layout,
}

impl Iterator for Values<'_> {
    type Item = u64;

    #[inline]
    fn next(&mut self) -> Option<u64> {
        self.span.next().map(|place| self.layout.value(self.span.hash(place)))
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.span.size_hint()
    }

    #[inline]
    fn count(self) -> usize {
        self.span.count()
    }
}

impl core::iter::FusedIterator for Values<'_> {}

impl core::fmt::Debug for Values<'_> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_list().entries(self.clone()).finish()
    }
}

impl Values<'_> {
    /// A bit for each value. They must be below 64.
    #[inline]
    fn mask(self) -> u64 {
        self.fold(0, |mask, value| mask | 1 << value)
    }
}

/// The fingerprint and value of each pair of a map, from [`RsqfMap::pairs`] or `into_iter`.
#[must_use]
pub struct Pairs<'a> {
    items: Items<Entries<'a, Valued<'a>>>,
    layout: Layout,
}

impl<'a> Pairs<'a> {
    fn new(store: Store<'a, Valued<'a>>) -> Self {
        Pairs { layout: store.contents.layout, items: store.into_items() }
    }
}

rsqf_core::iterator_calls!(Pairs of (u64, u64), RsqfMap, RsqfMapView, Pairs::new, |this| {
    let layout = this.layout;
    move |entry| layout.split(entry)
});

impl Valued<'_> {
    #[inline(always)]
    fn get(&self, hash: u64) -> Values<'_> {
        Values { span: self.span(hash), layout: self.layout }
    }

    #[inline]
    fn get_each<'s>(&'s self, hashes: &[u64], mut found: impl FnMut(usize, Values<'s>)) {
        hashes.iter().take(AHEAD).for_each(|&hash| self.prefetch(hash));
        for (i, &hash) in hashes.iter().enumerate() {
            if let Some(&coming) = hashes.get(i + AHEAD) {
                self.prefetch(coming);
            }
            found(i, self.get(hash));
        }
    }

    #[inline]
    fn check_masks(&self) -> Result<(), Error> {
        match self.value_bits() {
            ..=6 => Ok(()),
            bits => Err(rsqf_core::error::invalid(
                "the map's value_bits",
                bits,
                "at most 6 for a mask, which has a bit for each value below 64; use get",
            )),
        }
    }
}

macro_rules! lookups {
    () => {
        /// All the values of `key`, ascending, with each copy. At the false-positive rate, those of
        /// another key are among them.
        #[inline(always)]
        pub fn get(&self, key: impl Key) -> Values<'_> {
            self.get_hash(self.hash(key))
        }

        /// [`Self::get`] as a word, with bit `v` set for each value `v`. Fails unless the map's values
        /// have at most 6 bits.
        #[inline]
        pub fn mask(&self, key: impl Key) -> Result<u64, Error> {
            self.mask_hash(self.hash(key))
        }

        /// Whether `key` may have any value. `false` is always right.
        #[inline]
        pub fn contains(&self, key: impl Key) -> bool {
            self.contains_hash(self.hash(key))
        }

        /// Whether `key` may have this value. `false` is always right.
        #[inline]
        pub fn contains_pair(&self, key: impl Key, value: u64) -> bool {
            self.contains_pair_hash(self.hash(key), value)
        }

        /// Calls `found` with the index and the [values](Self::get) of each key in turn, even if it has
        /// none. Their cache misses overlap.
        pub fn get_many<'s, K: Key>(
            &'s self,
            keys: &[K],
            mut found: impl FnMut(usize, Values<'s>),
        ) {
            let Ok(()) = batch::in_chunks(keys, batch::hasher(self.seed()), |start, hashes| {
                self.get_hashes(hashes, |i, values| found(start + i, values));
                Ok::<_, Infallible>(())
            });
        }

        /// [`Self::mask`] for each key, with their cache misses overlapped.
        ///
        /// # Panics
        ///
        /// If the slices differ in length.
        #[track_caller]
        pub fn mask_many<K: Key>(&self, keys: &[K], masks: &mut [u64]) -> Result<(), Error> {
            batch::check_lengths(keys.len(), masks.len());
            self.store.contents.check_masks()?;
            self.get_many(keys, |i, values| masks[i] = values.mask());
            Ok(())
        }

        /// [`Self::contains`] for each key, with their cache misses overlapped.
        ///
        /// # Panics
        ///
        /// If the slices differ in length.
        #[track_caller]
        pub fn contains_many<K: Key>(&self, keys: &[K], found: &mut [bool]) {
            batch::check_lengths(keys.len(), found.len());
            self.get_many(keys, |i, mut values| found[i] = values.span.has_more());
        }

        /// The hash of `key` under this map's seed, for the `_hash` calls.
        #[inline]
        pub fn hash(&self, key: impl Key) -> u64 {
            key.hash_key(self.seed())
        }

        /// [`Self::get`] for a key that is already hashed.
        #[inline(always)]
        pub fn get_hash(&self, hash: u64) -> Values<'_> {
            self.store.contents.get(hash)
        }

        /// [`Self::mask`] for a key that is already hashed.
        #[inline]
        pub fn mask_hash(&self, hash: u64) -> Result<u64, Error> {
            self.store.contents.check_masks().map(|()| self.get_hash(hash).mask())
        }

        /// [`Self::contains`] for a key that is already hashed.
        #[inline]
        pub fn contains_hash(&self, hash: u64) -> bool {
            self.store.contents.span(hash).has_more()
        }

        /// [`Self::contains_pair`] for a key that is already hashed.
        #[inline]
        pub fn contains_pair_hash(&self, hash: u64, value: u64) -> bool {
            let Valued { copies, layout, .. } = &self.store.contents;
            layout.pair(hash, value).is_some_and(|pair| copies.contains(pair))
        }

        /// [`Self::get_many`] for keys that are already hashed.
        pub fn get_hashes<'s>(&'s self, hashes: &[u64], found: impl FnMut(usize, Values<'s>)) {
            self.store.contents.get_each(hashes, found);
        }

        /// [`Self::mask_many`] for keys that are already hashed. It panics as that does.
        #[track_caller]
        pub fn mask_hashes(&self, hashes: &[u64], masks: &mut [u64]) -> Result<(), Error> {
            batch::check_lengths(hashes.len(), masks.len());
            self.store.contents.check_masks()?;
            self.get_hashes(hashes, |i, values| masks[i] = values.mask());
            Ok(())
        }

        /// [`Self::contains_many`] for keys that are already hashed. It panics as that does.
        #[track_caller]
        pub fn contains_hashes(&self, hashes: &[u64], found: &mut [bool]) {
            batch::check_lengths(hashes.len(), found.len());
            self.get_hashes(hashes, |i, mut values| found[i] = values.span.has_more());
        }

        /// Starts loading what [`Self::get_hash`] will read.
        #[inline]
        pub fn prefetch_hash(&self, hash: u64) {
            self.store.contents.prefetch(hash);
        }

        /// What the map keeps of `key`, as [`Self::pairs`] gives it.
        #[inline]
        pub fn fingerprint(&self, key: impl Key) -> u64 {
            self.store.fingerprint(self.hash(key))
        }

        /// The hash and the value of each copy of a pair, ascending, with the hash's bits below the
        /// fingerprint cleared.
        ///
        /// **Those bits are gone**, so a map with longer fingerprints that is given these hashes loses
        /// their keys. To copy, shrink or thin a map, use [`RsqfMap::empty_like`],
        /// [`RsqfMap::shrink_to_rate`] or [`RsqfMap::retain`].
        pub fn pairs(&self) -> Pairs<'_> {
            self.into_iter()
        }

        /// The number of pairs, counting each copy.
        pub fn len(&self) -> usize {
            self.store.len()
        }

        /// The width of a value.
        pub fn value_bits(&self) -> u32 {
            self.store.contents.value_bits()
        }

        /// The chance that a key gets another's values, at the present length.
        ///
        /// It takes every pair for a different key, so keys with several make the true rate lower.
        pub fn false_positive_rate(&self) -> f64 {
            self.store.rate()
        }
    };
}

impl RsqfMap {
    lookups!();
}

impl RsqfMapView<'_> {
    lookups!();
}
