//! The counting filter for integers, whose fingerprint is the whole key.

use crate::counters::Counting;
use crate::mixer::Mixer;
use crate::{Error, ExactBuilder};
use rsqf_core::{Kind, Plan, Precision, batch};
use rsqf_kernel::Source;

/// An exact map from integers of 1 to 64 bits to counts, which grows as they come.
///
/// A key's place in the table holds its top bits, so a slot takes only about
/// `key_bits - log2(distinct) + 3` bits. The table grows by a third at a time.
///
/// ```
/// let mut kmers = cqf::ExactCqf::new(42, 0)?;
/// kmers.add_many(&[7, 7, 1 << 41])?;
///
/// let mut counts: Vec<_> = kmers.iter().collect();
/// counts.sort();
/// assert_eq!(counts, [(7, 2), (1 << 41, 1)]);
/// # Ok::<(), cqf::Error>(())
/// ```
pub struct ExactCqf {
    pub(crate) store: Counting<'static>,
}

/// An [`ExactCqf`] read in place from borrowed bytes, as fast as an owned one.
pub struct ExactCqfView<'a> {
    pub(crate) store: Counting<'a>,
}

impl ExactCqf {
    /// A map for keys below `2^key_bits`, with room for `distinct_keys` before it first grows.
    ///
    /// Fails unless `key_bits` is from 1 to 64, or if memory runs out.
    pub fn new(key_bits: u32, distinct_keys: usize) -> Result<ExactCqf, Error> {
        Self::builder(key_bits, distinct_keys).build()
    }

    /// [`ExactCqf::new`], with a choice of seed, maximum and way of building.
    pub fn builder(key_bits: u32, distinct_keys: usize) -> ExactBuilder {
        ExactBuilder(Plan::new(Kind::EXACT, distinct_keys, Precision::KeyBits(key_bits)))
    }

    /// Adds `n` to the count of `key`, and returns the new count. It takes constant time on average.
    ///
    /// Fails if the key is too long, the count would pass `u64::MAX`, memory runs out, or the key is
    /// new and the builder's maximum is reached.
    #[inline]
    pub fn add(&mut self, key: u64, n: u64) -> Result<u64, Error> {
        self.mixer().check([key].into_iter())?;
        let hash = self.mixer().hash(key);
        self.store.change(move |counters, limit| counters.add(hash, n, limit))
    }

    /// Takes `n` from the count of `key`, stopping at 0, and returns what is left.
    pub fn remove(&mut self, key: u64, n: u64) -> u64 {
        let mixer = self.mixer();
        if mixer.fits(key) { self.store.contents.remove(mixer.hash(key), n) } else { 0 }
    }

    /// Sets the count of `key`; 0 deletes it. Fails as [`ExactCqf::add`] does.
    pub fn set(&mut self, key: u64, n: u64) -> Result<(), Error> {
        self.mixer().check([key].into_iter())?;
        let hash = self.mixer().hash(key);
        self.store.change(move |counters, limit| counters.set(hash, n, limit))
    }

    /// Adds 1 for each key, with their cache misses overlapped. It adds all or none.
    pub fn add_many(&mut self, keys: &[u64]) -> Result<(), Error> {
        let mixer = self.mixer();
        mixer.check(keys.iter().copied())?;
        self.store.add_keys(keys, |&key| mixer.hash(key))
    }

    /// Adds each `(key, count)`, with their cache misses overlapped. It adds all or none.
    pub fn add_counts(&mut self, pairs: &[(u64, u64)]) -> Result<(), Error> {
        let mixer = self.mixer();
        mixer.check(pairs.iter().map(|pair| pair.0))?;
        self.store.add_keys(pairs, |&(key, n)| (mixer.hash(key), n))
    }

    /// Removes 1 for each key, with their cache misses overlapped.
    pub fn remove_many(&mut self, keys: &[u64]) {
        let mixer = self.mixer();
        self.store.remove_keys(keys, |&key| (mixer.hash(key), u64::from(mixer.fits(key))));
    }
}

/// Clears the counts of keys that are too long, which were looked up by their low bits.
pub(crate) fn clear_misfits(mixer: Mixer, keys: &[u64], counts: &mut [u64]) {
    keys.iter().zip(counts).for_each(|(&key, count)| *count *= u64::from(mixer.fits(key)));
}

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
            clear_misfits(mixer, keys, counts);
        }

        /// Each `(key, count)`, in an order that depends only on the keys, the seed and `key_bits`.
        pub fn iter(&self) -> impl Iterator<Item = (u64, u64)> {
            let mixer = self.mixer();
            self.store.entries().items().map(move |(hash, count)| (mixer.key(hash), count))
        }

        /// The length of a key.
        pub fn key_bits(&self) -> u32 {
            self.fingerprint_bits()
        }

        #[inline]
        fn mixer(&self) -> Mixer {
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

rsqf_core::reading_calls!(ExactCqf, ExactCqfView, for ExactCqf as "ExactCqf", ExactCqfView<'_> as "ExactCqfView");
rsqf_core::storage_calls!(ExactCqf, ExactCqfView, to_exact_cqf, Kind::EXACT);
rsqf_core::sizing_calls!(ExactCqf);
rsqf_core::combining_calls!(ExactCqf, ExactCqfView, for ExactCqf, ExactCqfView<'_>);
crate::calls::counting_calls!(ExactCqfView, for ExactCqf, ExactCqfView<'_>);
