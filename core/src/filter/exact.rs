//! Exact counts of integers, whose fingerprint is the whole key.

use super::{Access, Exact, Filter, Iter, Operand, Plain, View, filter_of, with_inputs};
use crate::batch::{self, Mapped};
use crate::builder::{Builder, Precision};
use crate::contents::Counting;
use crate::{Fingerprinted, Mixer, Result, Store, store};

/// Making one, and changing counts.
impl<C: Counting<'static>> Plain<Exact, C> {
    /// A map for keys below `2^key_bits`, with room for `distinct_keys` before it first grows.
    ///
    /// Fails unless `key_bits` is from 1 to 64, or if memory runs out.
    pub fn new(key_bits: u32, distinct_keys: usize) -> Result<Self> {
        Self::builder(key_bits, distinct_keys).build()
    }

    /// [`Self::new`], with a choice of seed, maximum and way of building.
    pub fn builder(key_bits: u32, distinct_keys: usize) -> Builder<Exact, Store<C>> {
        Builder::new(distinct_keys, Precision::KeyBits(key_bits))
            .grow_to(crate::sizing::MAX_CAPACITY)
    }

    /// A map that counts these keys, in linear time. It also fails if a key is too long.
    pub fn from_keys(key_bits: u32, keys: impl IntoIterator<Item = u64>) -> Result<Self> {
        Self::builder(key_bits, 0).build_from_counts(keys.into_iter().map(|key| (key, 1)))
    }

    /// [`Self::from_keys`] on rayon's threads. The result is the same.
    #[cfg(feature = "rayon")]
    pub fn par_from_keys(key_bits: u32, keys: &[u64]) -> Result<Self> {
        Self::builder(key_bits, 0).par_build_from_keys(keys)
    }

    /// Adds `n` to the count of `key`, and returns the new count. It takes constant time on average.
    ///
    /// Fails if the key is too long, the count would pass `u64::MAX`, memory runs out, or the key is
    /// new and the builder's maximum is reached.
    #[inline]
    pub fn add(&mut self, key: u64, n: u64) -> Result<u64> {
        let hash = self.mixer().checked_hash(key)?;
        self.parts.change(move |counters, limit| counters.add(hash, n, limit))
    }

    /// Sets the count of `key`; 0 deletes it. Fails as [`Self::add`] does.
    pub fn set(&mut self, key: u64, n: u64) -> Result<()> {
        let hash = self.mixer().checked_hash(key)?;
        self.parts.change(move |counters, limit| counters.set(hash, n, limit))
    }

    /// Adds 1 for each key, with their cache misses overlapped. It adds all or none.
    ///
    /// If many of a long batch repeat, it sums them first, in up to 192 KiB.
    pub fn add_many(&mut self, keys: &[u64]) -> Result<()> {
        let mixer = self.mixer();
        mixer.check(keys.iter().copied())?;
        self.parts.add_ones(&mixer.hashes(keys))
    }

    /// Adds each `(key, count)`, with their cache misses overlapped. It adds all or none.
    pub fn add_counts(&mut self, pairs: &[(u64, u64)]) -> Result<()> {
        let mixer = self.mixer();
        mixer.check(pairs.iter().map(|pair| pair.0))?;
        self.parts
            .add_batch(&Mapped(pairs, move |&(key, n): &_| (mixer.hash(key), n)), &C::add_each)
    }

    /// [`Self::add_many`] for keys from an iterator, which it may leave partly used if it fails.
    ///
    /// To be able to undo it, it keeps 8 bytes for each key, and never over 1.5 times the table.
    pub fn try_extend(&mut self, keys: impl IntoIterator<Item = u64>) -> Result<()> {
        let mixer = self.mixer();
        self.parts
            .add_stream(&mut batch::stream(keys, move |key| mixer.checked_hash(key)), &C::add_each)
    }

    /// Takes `n` from the count of `key`, stopping at 0, and returns what is left.
    #[inline]
    pub fn remove(&mut self, key: u64, n: u64) -> u64 {
        let mixer = self.mixer();
        if mixer.fits(key) { self.parts.contents.remove(mixer.hash(key), n) } else { 0 }
    }

    /// Removes 1 for each key, with their cache misses overlapped.
    pub fn remove_many(&mut self, keys: &[u64]) {
        if batch::is_few(&self.parts, keys.len()) {
            return keys.iter().for_each(|&key| _ = self.remove(key, 1));
        }
        // A key that is too long cannot be there.
        let mixer = self.mixer();
        keys.split(|&key| !mixer.fits(key))
            .for_each(|keys| self.parts.remove_ones(&mixer.hashes(keys)));
    }

    /// Gives each key the count that `new(key, count)` returns; 0 drops it. It asks once for each, in
    /// the order of [`Self::iter`], and takes linear time with two tables in memory.
    ///
    /// The map keeps its room. Fails if memory runs out.
    pub fn map_counts(&mut self, mut new: impl FnMut(u64, u64) -> u64) -> Result<()> {
        let mixer = self.mixer();
        self.parts.recount(|(hash, count)| new(mixer.key(hash), count))
    }

    /// Keeps the entries that `keep(key, count)` accepts. Otherwise as [`Self::map_counts`].
    pub fn retain(&mut self, mut keep: impl FnMut(u64, u64) -> bool) -> Result<()> {
        self.map_counts(|key, count| count * u64::from(keep(key, count)))
    }

    /// Gives each key its largest count here or in any of `others`, in one linear pass. Fails as
    /// [`Self::merge`] does.
    pub fn union_with(&mut self, others: impl IntoIterator<Item: Operand<Exact>>) -> Result<()> {
        with_inputs(others, |others| self.parts.union_with(others))
    }
}

/// A map that owns its table, and has counters like `C`.
type Another<C> = Result<Plain<Exact, C>>;

/// Lookups, and comparing two maps. The comparisons take linear time, and fail if the maps differ in
/// seed or in the length of their keys.
impl<'a, C: Counting<'a>, A: Access> Filter<Exact, Store<C>, A> {
    /// The count of `key`: 0 if it is absent, or too long.
    #[inline]
    pub fn count(&self, key: u64) -> u64 {
        if self.mixer().fits(key) { self.parts.contents.count(self.mixer().hash(key)) } else { 0 }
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
        if batch::is_few(&self.parts, keys.len()) {
            return batch::answer_singly(keys, counts, |&key| self.count(key));
        }
        batch::answer(&self.mixer().hashes(keys), counts, |hashes, counts| {
            self.parts.contents.count_each(hashes, counts)
        });
        self.mixer().clear_misfits(keys, counts);
    }

    /// [`Self::contains`] for each key. Otherwise as [`Self::count_many`].
    #[track_caller]
    pub fn contains_many(&self, keys: &[u64], found: &mut [bool]) {
        if batch::is_few(&self.parts, keys.len()) {
            return batch::answer_singly(keys, found, |&key| self.contains(key));
        }
        batch::answer(&self.mixer().hashes(keys), found, |hashes, found| {
            self.parts.contents.contains_each(hashes, found)
        });
        self.mixer().clear_misfits(keys, found);
    }

    /// [`Self::count_many`] on rayon's threads.
    #[cfg(feature = "rayon")]
    #[track_caller]
    pub fn par_count_many(&self, keys: &[u64], counts: &mut [u64])
    where
        Self: Sync,
    {
        crate::parallel::answer(keys, counts, |keys, counts| self.count_many(keys, counts));
    }

    /// Starts loading what [`Self::count`] will read. To ask many maps about one key, call it on the
    /// map eight or so ahead of the one being asked.
    #[inline]
    pub fn prefetch(&self, key: u64) {
        self.parts.prefetch(self.mixer().hash(key));
    }

    /// The number of keys with a count above 0.
    pub fn distinct(&self) -> usize {
        self.parts.len()
    }

    /// The sum of all counts.
    pub fn total(&self) -> u128 {
        self.parts.contents.total()
    }

    /// The length of a key.
    pub fn key_bits(&self) -> u32 {
        self.fingerprint_bits()
    }

    /// Each `(key, count)`, in an order that depends only on the keys, the seed and `key_bits`.
    pub fn iter(&self) -> Iter<Exact, C::At<'_>> {
        self.into_iter()
    }

    /// A new map with the larger count of each key.
    pub fn union(&self, other: impl Operand<Exact>) -> Another<C::At<'static>> {
        let mut union = Store::empty(self.parts.config.fitted(0))?;
        union.union_with(&[self.input()?, other.input()?]).map(|()| filter_of(union))
    }

    /// A new map with the lesser count of each key.
    pub fn intersection(&self, other: impl Operand<Exact>) -> Another<C::At<'static>> {
        Store::intersection(self.parts.config, &[self.input()?, other.input()?]).map(filter_of)
    }

    /// A new map with the counts of `other` taken off, stopping at 0.
    pub fn difference(&self, other: impl Operand<Exact>) -> Another<C::At<'static>> {
        Store::difference(&[self.input()?, other.input()?]).map(filter_of)
    }

    /// A new map without any key that `other` has, whatever its count.
    pub fn without(&self, other: impl Operand<Exact>) -> Another<C::At<'static>> {
        Store::without(&[self.input()?, other.input()?]).map(filter_of)
    }

    /// The sum over all keys of the two counts' product, or `u128::MAX` if it is larger.
    pub fn inner_product(&self, other: impl Operand<Exact>) -> Result<u128> {
        store::inner_product(&[self.input()?, other.input()?])
    }

    #[inline]
    fn mixer(&self) -> Mixer {
        Mixer::of(&self.parts.config)
    }
}

impl<'a, C: Counting<'a>> View<'a, Exact, Store<C>> {
    /// An owned copy. Fails if an unverified view is damaged, or memory runs out.
    pub fn to_exact_cqf(&self) -> Another<C::At<'static>> {
        self.owned()
    }
}
