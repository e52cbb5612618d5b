//! The lookups, which an [`ExactCqf`] and its view both have.

use crate::counters::{Counters, Counting};
use crate::mixer::Mixer;
use crate::{ExactCqf, ExactCqfView};
use rsqf_core::{Contents, Entries, batch};
use rsqf_kernel::Items;

/// The keys of a map with their counts, from [`ExactCqf::iter`] or `into_iter`.
#[must_use]
pub struct ExactIter<'a> {
    items: Items<Entries<'a, Counters<'a>>>,
    mixer: Mixer,
}

impl<'a> ExactIter<'a> {
    fn new(store: Counting<'a>) -> Self {
        let mixer = Mixer { bits: store.fingerprint_bits(), seed: store.terms.seed };
        ExactIter { items: store.into_items(), mixer }
    }
}

rsqf_core::iterator_calls!(
    ExactIter of (u64, u64), ExactCqf, ExactCqfView, ExactIter::new,
    |&ExactIter { mixer, .. }| move |(hash, count)| (mixer.key(hash), count)
);

macro_rules! lookups {
    () => {
        /// The count of `key`: 0 if it is absent, or too long.
        #[inline]
        pub fn count(&self, key: u64) -> u64 {
            if self.mixer().fits(key) {
                self.store.contents.count(self.mixer().hash(key))
            } else {
                0
            }
        }

        /// Whether the count of `key` is above 0.
        #[inline]
        pub fn contains(&self, key: u64) -> bool {
            self.count(key) > 0
        }

        /// [`Self::count`] for each key, with their cache misses overlapped.
        ///
        /// # Panics
        ///
        /// If the slices differ in length.
        #[track_caller]
        pub fn count_many(&self, keys: &[u64], counts: &mut [u64]) {
            let mixer = self.mixer();
            let ask =
                |hashes: &[u64], counts: &mut [u64]| self.store.contents.count_each(hashes, counts);
            batch::answer(keys, |&key| mixer.hash(key), counts, ask);
            mixer.clear_misfits(keys, counts);
        }

        /// [`Self::contains`] for each key, with their cache misses overlapped.
        ///
        /// # Panics
        ///
        /// If the slices differ in length.
        #[track_caller]
        pub fn contains_many(&self, keys: &[u64], found: &mut [bool]) {
            let (mixer, counters) = (self.mixer(), &self.store.contents);
            let ask = |hashes: &[u64], found: &mut [bool]| counters.contains_each(hashes, found);
            batch::answer(keys, |&key| mixer.hash(key), found, ask);
            mixer.clear_misfits(keys, found);
        }

        /// Starts loading what [`Self::count`] will read. To ask many maps about one key, call it on
        /// the map eight or so ahead of the one being asked.
        #[inline]
        pub fn prefetch(&self, key: u64) {
            self.store.contents.prefetch(self.mixer().hash(key));
        }

        /// Each `(key, count)`, in an order that depends only on the keys, the seed and `key_bits`.
        pub fn iter(&self) -> ExactIter<'_> {
            self.into_iter()
        }

        /// The length of a key.
        pub fn key_bits(&self) -> u32 {
            self.fingerprint_bits()
        }

        #[inline]
        pub(crate) fn mixer(&self) -> Mixer {
            Mixer { bits: self.fingerprint_bits(), seed: self.seed() }
        }
    };
}

impl ExactCqf {
    lookups!();
}

impl ExactCqfView<'_> {
    lookups!();
}
