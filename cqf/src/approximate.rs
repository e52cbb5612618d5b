//! The counting filter for any key.

use crate::counters::Counting;
use crate::{Builder, Error, Key};
use rsqf_core::{Kind, Outline, Plan, Precision, Store, Takes, batch};
use rsqf_kernel::Source;

/// A counting quotient filter: a count, up to `u64::MAX`, for each key's fingerprint.
///
/// A count is never too low as long as you remove only what you added. It is too high, at the
/// false-positive rate, when two keys share a fingerprint. A count of 1 takes one slot, and larger
/// ones a few more; the table grows by itself as they do, and the rate stays.
///
/// ```
/// let mut hits = cqf::Cqf::new(100, 0.001)?;
/// hits.add("/index.html", 1_000_000)?;
/// assert_eq!(hits.add("/index.html", 1)?, 1_000_001);
/// assert_eq!((hits.distinct(), hits.total()), (1, 1_000_001));
/// # Ok::<(), cqf::Error>(())
/// ```
pub struct Cqf {
    pub(crate) store: Counting<'static>,
}

/// A [`Cqf`] read in place from borrowed bytes, as fast as an owned one.
pub struct CqfView<'a> {
    pub(crate) store: Counting<'a>,
}

impl Cqf {
    /// A filter for `distinct_keys` with any counts, whose rate is at most the one given when full.
    ///
    /// Fails if the rate is not between 0 and 1 or needs more than 64 bits of hash, the keys pass
    /// 2^46 (2^29 on 32-bit targets), or memory runs out. A rate above 25% gives 25%.
    pub fn new(distinct_keys: usize, false_positive_rate: f64) -> Result<Cqf, Error> {
        Self::builder(distinct_keys, false_positive_rate).build()
    }

    /// A filter that starts in a given shape, with `slots` rounded up to a multiple of 64. Its
    /// capacity is 95% of them.
    ///
    /// Fails unless `remainder_bits` is from 2 to 58, and at most 64 together with `log2(slots)`.
    pub fn with_slots(slots: usize, remainder_bits: u32) -> Result<Cqf, Error> {
        Ok(Cqf { store: Outline::with_slots(Kind::COUNTING, slots, remainder_bits)?.empty()? })
    }

    /// [`Cqf::new`], with a choice of seed, growth and way of building.
    pub fn builder(distinct_keys: usize, false_positive_rate: f64) -> Builder {
        Builder(Plan::new(Kind::COUNTING, distinct_keys, Precision::Rate(false_positive_rate)))
    }

    /// Adds `n` to the count of `key`, and returns the new count. It takes constant time on average.
    ///
    /// Fails if the key is new and the filter is full, the count would pass `u64::MAX`, or memory
    /// runs out.
    #[inline]
    pub fn add(&mut self, key: impl Key, n: u64) -> Result<u64, Error> {
        self.add_hash(self.hash(key), n)
    }

    /// Takes `n` from the count of `key`, stopping at 0, and returns what is left.
    ///
    /// Removing more than was added takes from any key that shares the fingerprint.
    #[inline]
    pub fn remove(&mut self, key: impl Key, n: u64) -> u64 {
        self.remove_hash(self.hash(key), n)
    }

    /// Sets the count of `key`; 0 deletes it. Fails as [`Cqf::add`] does.
    ///
    /// It also sets the count of any key that shares the fingerprint, and so can lose that one.
    #[inline]
    pub fn set(&mut self, key: impl Key, n: u64) -> Result<(), Error> {
        self.set_hash(self.hash(key), n)
    }

    /// Adds 1 for each key, with their cache misses overlapped. It adds all or none.
    pub fn add_many<K: Key>(&mut self, keys: &[K]) -> Result<(), Error> {
        self.store.add_keys(keys, batch::hasher(self.seed()))
    }

    /// Adds each key's count, with their cache misses overlapped. It adds all or none.
    pub fn add_counts<K: Key>(&mut self, pairs: &[(K, u64)]) -> Result<(), Error> {
        let seed = self.seed();
        self.store.add_keys(pairs, |(key, n)| (key.hash_key(seed), *n))
    }

    /// Removes 1 for each key, with their cache misses overlapped.
    pub fn remove_many<K: Key>(&mut self, keys: &[K]) {
        self.store.remove_keys(keys, batch::hasher(self.seed()));
    }

    /// [`Cqf::add`] for a key that is already hashed. The hash must be well mixed.
    #[inline]
    pub fn add_hash(&mut self, hash: u64, n: u64) -> Result<u64, Error> {
        self.store.change(move |counters, limit| counters.add(hash, n, limit))
    }

    /// [`Cqf::remove`] for a key that is already hashed.
    #[inline]
    pub fn remove_hash(&mut self, hash: u64, n: u64) -> u64 {
        self.store.contents.remove(hash, n)
    }

    /// [`Cqf::set`] for a key that is already hashed.
    pub fn set_hash(&mut self, hash: u64, n: u64) -> Result<(), Error> {
        self.store.change(move |counters, limit| counters.set(hash, n, limit))
    }

    /// [`Cqf::add_many`] for keys that are already hashed.
    pub fn add_hashes(&mut self, hashes: &[u64]) -> Result<(), Error> {
        self.store.add_items(hashes)
    }

    /// [`Cqf::remove_many`] for keys that are already hashed.
    pub fn remove_hashes(&mut self, hashes: &[u64]) {
        self.store.contents.remove_each(hashes);
    }

    /// The highest false-positive rate that merging `filters` can give, from their headers alone.
    /// Keys that they have in common make it lower.
    ///
    /// Fails if the seeds differ, or there is no filter.
    pub fn merged_rate<'a>(
        filters: impl IntoIterator<Item: Into<CqfView<'a>>>,
    ) -> Result<f64, Error> {
        Store::merged_rate(filters.into_iter().map(|filter| filter.into().store))
    }
}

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

        /// Each `(hash, count)`, ascending, with the bits below the fingerprint cleared.
        pub fn iter(&self) -> impl Iterator<Item = (u64, u64)> {
            self.store.entries().items()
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

rsqf_core::reading_calls!(Cqf, CqfView, for Cqf as "Cqf", CqfView<'_> as "CqfView");
rsqf_core::storage_calls!(Cqf, CqfView, to_cqf, Kind::COUNTING);
rsqf_core::sizing_calls!(Cqf);
rsqf_core::combining_calls!(Cqf, CqfView, for Cqf, CqfView<'_>);
crate::calls::counting_calls!(CqfView, for Cqf, CqfView<'_>);
