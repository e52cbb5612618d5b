//! Approximate counts.

use super::{Access, Counts, Filter, Iter, Listed, Operand, Plain, View, filter_of};
use crate::batch::{self, Mapped};
use crate::builder::{Builder, Precision};
use crate::contents::Counting;
use crate::{Fingerprint, Fingerprinted, Format, Key, Result, Store, sizing, store};

/// Making one, and changing counts.
impl<C: Counting<'static>> Plain<Counts, C> {
    /// A filter for `distinct_keys` with any counts, whose rate is at most the one given when it is full.
    ///
    /// Fails if the rate is not between 0 and 1 or needs more than 64 bits of hash, the keys pass
    /// 2^46 (2^29 on 32-bit targets), or memory runs out. A rate above 25% gives 25%.
    pub fn new(distinct_keys: usize, false_positive_rate: f64) -> Result<Self> {
        Self::builder(distinct_keys, false_positive_rate).build()
    }

    /// [`Self::new`], with a choice of seed, growth and way of building.
    pub fn builder(distinct_keys: usize, false_positive_rate: f64) -> Builder<Counts, Store<C>> {
        Builder::new(distinct_keys, Precision::Rate(false_positive_rate))
    }

    /// A filter that starts in a given shape, with `slots` rounded up to a multiple of 64. Its capacity
    /// is 95% of them, and it promises the rate that it has when full.
    ///
    /// Fails unless `remainder_bits` is from 2 to 58, and at most 64 together with `log2(slots)`.
    pub fn with_slots(slots: usize, remainder_bits: u32) -> Result<Self> {
        let (config, slots) = crate::builder::of_slots(Format::COUNTING, slots, remainder_bits)?;
        Store::with_slots(config, slots).map(filter_of)
    }

    /// A filter that counts these keys, in linear time. It has no room for new ones: for that, use
    /// `builder(..).bulk()`.
    #[doc(alias = "from_hashes")]
    pub fn from_keys<K: Key>(
        keys: impl IntoIterator<Item = K>,
        false_positive_rate: f64,
    ) -> Result<Self> {
        let ones = keys.into_iter().map(|key| (key.hash_key(sizing::DEFAULT_SEED), 1));
        Self::builder(0, false_positive_rate).build_from(ones)
    }

    /// [`Self::from_keys`] on rayon's threads. The result is the same.
    #[cfg(feature = "rayon")]
    pub fn par_from_keys<K: Key + Sync>(keys: &[K], false_positive_rate: f64) -> Result<Self> {
        Self::builder(0, false_positive_rate).par_build_from_keys(keys)
    }

    /// Adds `n` to the count of `key`, and returns the new count. It takes constant time on average.
    ///
    /// Fails if the key is new and the filter is full, the count would pass `u64::MAX`, or memory runs out.
    ///
    /// Only exact counts can be set, since here that would set the count of another key too:
    ///
    /// ```compile_fail,E0599
    /// cqf::Cqf::new(100, 0.01)?.set("apple", 0)?;
    /// # Ok::<(), cqf::Error>(())
    /// ```
    #[inline]
    pub fn add(&mut self, key: impl Key, n: u64) -> Result<u64> {
        let hash = self.bits(key);
        self.parts.change(move |counters, limit| counters.add(hash, n, limit))
    }

    /// Adds 1 for each key, with their cache misses overlapped. It adds all or none.
    ///
    /// If many of a long batch repeat, it sums them first, in up to 192 KiB.
    pub fn add_many<K: Key>(&mut self, keys: &[K]) -> Result<()> {
        self.parts.add_ones(&self.hashing(keys))
    }

    /// Adds each key's count, with their cache misses overlapped. It adds all or none.
    pub fn add_counts<K: Key>(&mut self, pairs: &[(K, u64)]) -> Result<()> {
        let seed = self.seed();
        self.parts.add_batch(
            &Mapped(pairs, move |(key, n): &(K, u64)| (key.hash_key(seed), *n)),
            &C::add_each,
        )
    }

    /// [`Self::add_many`] for keys from an iterator, which it may leave partly used if it fails.
    ///
    /// To be able to undo it, it keeps 8 bytes for each key, and never over 1.5 times the table.
    pub fn try_extend<K: Key>(&mut self, keys: impl IntoIterator<Item = K>) -> Result<()> {
        let seed = self.seed();
        self.parts
            .add_stream(&mut batch::stream(keys, move |key| Ok(key.hash_key(seed))), &C::add_each)
    }

    /// Takes `n` from the count of `key`, stopping at 0, and returns what is left.
    ///
    /// Remove only what you added. Any more is taken from a key that shares the fingerprint.
    #[inline]
    pub fn remove(&mut self, key: impl Key, n: u64) -> u64 {
        let hash = self.bits(key);
        self.parts.contents.remove(hash, n)
    }

    /// Removes 1 for each key, with their cache misses overlapped.
    pub fn remove_many<K: Key>(&mut self, keys: &[K]) {
        if batch::is_few(&self.parts, keys.len()) {
            return keys.iter().for_each(|key| _ = self.remove(key, 1));
        }
        self.parts.remove_ones(&self.hashing(keys));
    }

    /// Gives each fingerprint the count that `new(fingerprint, count)` returns; 0 drops it. It asks
    /// once for each, in the order of [`Self::iter`], and takes linear time with two tables in memory.
    ///
    /// The filter keeps its room. Fails if memory runs out.
    ///
    /// ```
    /// let mut hits = cqf::Cqf::from_keys(["a", "a", "a", "a", "b"], 1e-6)?;
    /// hits.map_counts(|_, count| count / 2)?;
    /// assert_eq!((hits.count("a"), hits.count("b")), (2, 0));
    /// # Ok::<(), cqf::Error>(())
    /// ```
    pub fn map_counts(&mut self, mut new: impl FnMut(Fingerprint, u64) -> u64) -> Result<()> {
        let config = self.parts.config;
        self.parts.recount(|entry| new(Counts::item(&config, entry).0, entry.1))
    }

    /// Keeps the entries that `keep(fingerprint, count)` accepts. Otherwise as [`Self::map_counts`].
    pub fn retain(&mut self, mut keep: impl FnMut(Fingerprint, u64) -> bool) -> Result<()> {
        self.map_counts(|fingerprint, count| count * u64::from(keep(fingerprint, count)))
    }
}

/// Lookups, and comparing two filters.
impl<'a, C: Counting<'a>, A: Access> Filter<Counts, Store<C>, A> {
    /// The count of `key`: never below the true one, and above it at the false-positive rate.
    #[inline]
    pub fn count(&self, key: impl Key) -> u64 {
        self.parts.contents.count(self.bits(key))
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
        if batch::is_few(&self.parts, keys.len()) {
            return batch::answer_singly(keys, counts, |key| self.count(key));
        }
        batch::answer(&self.hashing(keys), counts, |hashes, counts| {
            self.parts.contents.count_each(hashes, counts)
        });
    }

    /// [`Self::contains`] for each key. Otherwise as [`Self::count_many`].
    #[track_caller]
    pub fn contains_many<K: Key>(&self, keys: &[K], found: &mut [bool]) {
        if batch::is_few(&self.parts, keys.len()) {
            return batch::answer_singly(keys, found, |key| self.contains(key));
        }
        batch::answer(&self.hashing(keys), found, |hashes, found| {
            self.parts.contents.contains_each(hashes, found)
        });
    }

    /// [`Self::count_many`] on rayon's threads.
    #[cfg(feature = "rayon")]
    #[track_caller]
    pub fn par_count_many<K: Key + Sync>(&self, keys: &[K], counts: &mut [u64])
    where
        Self: Sync,
    {
        crate::parallel::answer(keys, counts, |keys, counts| self.count_many(keys, counts));
    }

    /// The number of fingerprints with a count above 0.
    pub fn distinct(&self) -> usize {
        self.parts.len()
    }

    /// The sum of all counts.
    pub fn total(&self) -> u128 {
        self.parts.contents.total()
    }

    /// Each fingerprint with its count, ascending.
    pub fn iter(&self) -> Iter<Counts, C::At<'_>> {
        self.into_iter()
    }

    /// A new filter with the lesser count of each key, and no room for more. It promises the higher of
    /// the two rates, and takes linear time. Fails if the seeds differ.
    pub fn intersection(
        &self,
        other: impl Operand<Counts>,
    ) -> Result<Plain<Counts, C::At<'static>>> {
        Store::intersection(self.parts.config, &[self.input()?, other.input()?]).map(filter_of)
    }

    /// A new filter with the counts of `other` taken off, and no room for more. It takes linear time.
    ///
    /// `other` must hold only what was added here, as for a remove. It fails if this filter lacks any
    /// of that, or has longer fingerprints.
    pub fn difference(&self, other: impl Operand<Counts>) -> Result<Plain<Counts, C::At<'static>>> {
        Store::difference(&[self.input()?, other.input()?]).map(filter_of)
    }

    /// The sum over all keys of the two counts' product, or `u128::MAX` if it is larger. It is never
    /// below the true value. It takes linear time, and fails if the seeds differ.
    pub fn inner_product(&self, other: impl Operand<Counts>) -> Result<u128> {
        store::inner_product(&[self.input()?, other.input()?])
    }
}

impl<'a, C: Counting<'a>> View<'a, Counts, Store<C>> {
    /// An owned copy. Fails if an unverified view is damaged, or memory runs out.
    pub fn to_cqf(&self) -> Result<Plain<Counts, C::At<'static>>> {
        self.owned()
    }
}
