//! The lookups, which a scalable filter and its view both have.

use super::{ScalableRsqf, ScalableRsqfView, Table};
use crate::{Key, RsqfView};
use rsqf_core::{Contents, batch};

/// Asks each table in turn about the hashes that none has had so far. There are at most `N`.
fn contains_each<const N: usize>(tables: &[Table<'_>], hashes: &[u64], found: &mut [bool]) {
    let (mut left, mut origins, mut answers) = ([0; N], [0; N], [false; N]);
    let mut len = hashes.len();
    left[..len].copy_from_slice(hashes);
    origins.iter_mut().zip(0u16..).for_each(|(origin, i)| *origin = i);
    found.fill(false);
    for table in tables {
        table.contents.contains_each(&left[..len], &mut answers[..len]);
        let mut kept = 0;
        for i in 0..len.min(N) {
            found[usize::from(origins[i])] = answers[i];
            (left[kept % N], origins[kept % N]) = (left[i], origins[i]);
            kept += usize::from(!answers[i]);
        }
        len = kept;
    }
}

fn contains_all(tables: &[Table<'_>], hashes: &[u64], found: &mut [bool]) {
    match tables {
        [only] => only.contents.contains_each(hashes, found),
        // Clearing the large buffers would dwarf a short batch.
        _ if hashes.len() <= 32 => contains_each::<32>(tables, hashes, found),
        _ => (hashes.chunks(batch::CHUNK).zip(found.chunks_mut(batch::CHUNK)))
            .for_each(|(hashes, found)| contains_each::<{ batch::CHUNK }>(tables, hashes, found)),
    }
}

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
            let ask = |hashes: &[u64], found: &mut [bool]| contains_all(self.list(), hashes, found);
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
            self.list().iter().any(|table| table.contents.contains(hash))
        }

        /// [`Self::contains_many`] for keys that are already hashed. It panics as that does.
        #[track_caller]
        pub fn contains_hashes(&self, hashes: &[u64], found: &mut [bool]) {
            batch::check_lengths(hashes.len(), found.len());
            contains_all(self.list(), hashes, found);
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
            let ask = |hashes: &[u64], found: &mut [bool]| self.contains_hashes(hashes, found);
            rsqf_core::parallel::answer(hashes, found, ask);
        }

        /// Starts loading what [`Self::contains_hash`] will read.
        #[inline]
        pub fn prefetch_hash(&self, hash: u64) {
            self.list().iter().for_each(|table| table.contents.prefetch(hash));
        }

        /// The number of keys, counting each copy.
        pub fn len(&self) -> usize {
            self.list().iter().map(Table::len).sum()
        }

        /// Whether the filter holds nothing.
        pub fn is_empty(&self) -> bool {
            self.len() == 0
        }

        /// The chance that an absent key seems present, at the present length.
        ///
        /// It takes every copy for a different key, so repeats make the true rate lower.
        pub fn false_positive_rate(&self) -> f64 {
            self.list().iter().map(Table::rate).fold(0.0, |any, one| any + one - any * one)
        }

        /// Its tables, with the longest fingerprints first. It finds a key if any of them does.
        pub fn tables(&self) -> impl ExactSizeIterator<Item = RsqfView<'_>> {
            self.list().iter().map(|table| RsqfView { store: table.as_borrowed() })
        }
    };
}

impl ScalableRsqf {
    lookups!();
}

impl ScalableRsqfView<'_> {
    lookups!();
}
