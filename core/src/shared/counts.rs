//! The calls on keys of the shared counting filters. A batch of adds sums its repeats before it takes any lock.

use super::{Plain, Shared};
use crate::batch::{self, Mapped};
use crate::contents::Counting;
use crate::filter::{Counts, Exact, Listed, Operand, with_inputs};
use crate::threads::{Shards, Sharing, write_singly, write_stream};
use crate::{Copies, Fingerprint, Key, KeyHash, Mixer, Result};

/// Counts, and plain copies.
impl<C: Counting<'static>> Shared<Counts, Shards<C>> {
    /// A shared copy of a filter or a view, in linear time. Fails if memory runs out.
    pub fn from_cqf(filter: impl Operand<Counts>) -> Result<Self> {
        Self::from_plain(filter)
    }

    /// A plain copy as of one moment, in linear time. Fails if memory runs out.
    pub fn to_cqf(&self) -> Result<Plain<Counts, C, Copies>> {
        self.to_plain()
    }

    /// Adds `n` to the count of `key`, and returns the new count.
    ///
    /// Fails if the key is new and the filter is full, the count would pass `u64::MAX`, or memory runs out.
    #[inline]
    pub fn add(&self, key: impl Key, n: u64) -> Result<u64> {
        self.data.change(self.bits(key), |counters, hash, limit| counters.add(hash, n, limit))
    }

    /// Adds 1 for each key. If one fails, [`PartialBatch`](crate::Error::PartialBatch) says which were added.
    pub fn add_many<K: Key>(&self, keys: &[K]) -> Result<()> {
        let seed = self.seed();
        if self.data.is_few(keys.len()) {
            return write_singly(keys, |_, key| self.add(key, 1).map(drop));
        }
        self.data.add_ones(&Mapped(keys, move |key: &K| (key.hash_key(seed), 1)))
    }

    /// Adds each key's count. It fails as [`Self::add_many`] does.
    pub fn add_counts<K: Key>(&self, pairs: &[(K, u64)]) -> Result<()> {
        let seed = self.seed();
        if self.data.is_few(pairs.len()) {
            return write_singly(pairs, |_, (key, n)| self.add(key, *n).map(drop));
        }
        self.data.add_batch(&Mapped(pairs, move |(key, n): &(K, u64)| (key.hash_key(seed), *n)))
    }

    /// [`Self::add_many`] for keys from an iterator, which is never run under a lock.
    pub fn try_extend<K: Key>(&self, keys: impl IntoIterator<Item = K>) -> Result<()> {
        write_stream(
            keys,
            |key| Ok(self.bits(key)),
            |hashes| self.add_many(KeyHash::assume_uniform_slice(hashes)),
        )
    }

    /// Takes `n` from the count of `key`, stopping at 0, and returns what is left.
    ///
    /// Remove only what you added. Any more is taken from a key that shares the fingerprint.
    #[inline]
    pub fn remove(&self, key: impl Key, n: u64) -> u64 {
        self.data.shrink(self.bits(key), |counters, hash| counters.remove(hash, n))
    }

    /// Removes 1 for each key.
    pub fn remove_many<K: Key>(&self, keys: &[K]) {
        if self.data.is_few(keys.len()) {
            return keys.iter().for_each(|key| _ = self.remove(key, 1));
        }
        self.data.take_batch(&self.hashing(keys));
    }

    /// The count of `key`: never below the true one, and above it at the false-positive rate.
    #[inline]
    pub fn count(&self, key: impl Key) -> u64 {
        self.data.read(self.bits(key), C::count)
    }

    /// Whether the count of `key` may be above 0. `false` is always right.
    #[inline]
    pub fn contains(&self, key: impl Key) -> bool {
        self.count(key) > 0
    }

    /// [`Self::count`] for each key. It panics if the slices differ in length.
    #[track_caller]
    pub fn count_many<K: Key>(&self, keys: &[K], counts: &mut [u64]) {
        if self.data.is_few(keys.len()) {
            return batch::answer_singly(keys, counts, |key| self.count(key));
        }
        self.data.read_batch(&self.hashing(keys), counts, C::count_each);
    }

    /// [`Self::contains`] for each key. It panics if the slices differ in length.
    #[track_caller]
    pub fn contains_many<K: Key>(&self, keys: &[K], found: &mut [bool]) {
        if self.data.is_few(keys.len()) {
            return batch::answer_singly(keys, found, |key| self.contains(key));
        }
        self.data.read_batch(&self.hashing(keys), found, C::contains_each);
    }

    /// Gives each fingerprint the count that `new(fingerprint, count)` returns, at one moment; 0 drops it.
    ///
    /// `new` may look keys up here and ask sizes. Any other call on this filter would wait for ever.
    pub fn map_counts(&self, mut new: impl FnMut(Fingerprint, u64) -> u64) -> Result<()> {
        self.data.rewrite(&mut |plain| {
            let config = plain.config;
            plain.recount(|entry| new(Counts::item(&config, entry).0, entry.1))
        })
    }

    /// Keeps the entries that `keep(fingerprint, count)` accepts. Otherwise as [`Self::map_counts`].
    pub fn retain(&self, mut keep: impl FnMut(Fingerprint, u64) -> bool) -> Result<()> {
        self.map_counts(|fingerprint, count| count * u64::from(keep(fingerprint, count)))
    }

    /// The number of fingerprints with a count above 0, at one moment.
    pub fn distinct(&self) -> usize {
        self.data.sum(C::len)
    }

    /// The sum of all counts, at one moment.
    pub fn total(&self) -> u128 {
        self.data.sum(C::total)
    }
}

/// Making one, counts, and plain copies.
impl<C: Counting<'static>> Shared<Exact, Shards<C>> {
    /// A map for keys below `2^key_bits`, with room for `distinct_keys` before it first grows. For a
    /// seed or a maximum, use the plain map's builder and its `build_sync`.
    pub fn new(key_bits: u32, distinct_keys: usize) -> Result<Self> {
        Plain::<Exact, C, Copies>::builder(key_bits, distinct_keys).build_sync()
    }

    /// A shared copy of a map or a view, in linear time. Fails if memory runs out.
    pub fn from_exact_cqf(map: impl Operand<Exact>) -> Result<Self> {
        Self::from_plain(map)
    }

    /// A plain copy as of one moment, in linear time. Fails if memory runs out.
    pub fn to_exact_cqf(&self) -> Result<Plain<Exact, C, Copies>> {
        self.to_plain()
    }

    /// Each `(key, count)` in the plain map's order, with no copy. It frees its memory as it goes.
    pub fn into_counts(self) -> impl Iterator<Item = (u64, u64)> {
        let mixer = self.mixer();
        self.data.into_entries().map(move |(hash, count)| (mixer.key(hash), count))
    }

    /// Adds `n` to the count of `key`, and returns the new count.
    ///
    /// Fails if the key is too long, the count would pass `u64::MAX`, or there is no room.
    #[inline]
    pub fn add(&self, key: u64, n: u64) -> Result<u64> {
        self.data.change(self.mixer().checked_hash(key)?, |counters, hash, limit| {
            counters.add(hash, n, limit)
        })
    }

    /// Sets the count of `key`; 0 deletes it. Fails as [`Self::add`] does.
    pub fn set(&self, key: u64, n: u64) -> Result<()> {
        self.data.change(self.mixer().checked_hash(key)?, |counters, hash, limit| {
            counters.set(hash, n, limit)
        })
    }

    /// Adds 1 for each key. If a key is too long, none is added. If one fails otherwise,
    /// [`PartialBatch`](crate::Error::PartialBatch) says which were.
    pub fn add_many(&self, keys: &[u64]) -> Result<()> {
        let mixer = self.mixer();
        mixer.check(keys.iter().copied())?;
        if self.data.is_few(keys.len()) {
            return write_singly(keys, |_, &key| self.add(key, 1).map(drop));
        }
        self.data.add_ones(&Mapped(keys, move |&key: &u64| (mixer.hash(key), 1)))
    }

    /// Adds each `(key, count)`. It fails as [`Self::add_many`] does.
    pub fn add_counts(&self, pairs: &[(u64, u64)]) -> Result<()> {
        let mixer = self.mixer();
        mixer.check(pairs.iter().map(|pair| pair.0))?;
        if self.data.is_few(pairs.len()) {
            return write_singly(pairs, |_, &(key, n)| self.add(key, n).map(drop));
        }
        self.data.add_batch(&Mapped(pairs, move |&(key, n): &_| (mixer.hash(key), n)))
    }

    /// Adds 1 for each key from an iterator, which is never run under a lock. If one fails or is too
    /// long after some have been added, [`PartialBatch`](crate::Error::PartialBatch) says which those were.
    pub fn try_extend(&self, keys: impl IntoIterator<Item = u64>) -> Result<()> {
        let mixer = self.mixer();
        let add = |hashes: &[u64]| self.data.add_ones(&Mapped(hashes, |&hash: &u64| (hash, 1)));
        write_stream(keys, |key| mixer.checked_hash(key), add)
    }

    /// Takes `n` from the count of `key`, stopping at 0, and returns what is left.
    #[inline]
    pub fn remove(&self, key: u64, n: u64) -> u64 {
        let mixer = self.mixer();
        if mixer.fits(key) {
            self.data.shrink(mixer.hash(key), |counters, hash| counters.remove(hash, n))
        } else {
            0
        }
    }

    /// Removes 1 for each key.
    pub fn remove_many(&self, keys: &[u64]) {
        if self.data.is_few(keys.len()) {
            return keys.iter().for_each(|&key| _ = self.remove(key, 1));
        }
        self.data.take_batch(&self.mixer().ones(keys));
    }

    /// The count of `key`: 0 if it is absent, or too long.
    #[inline]
    pub fn count(&self, key: u64) -> u64 {
        let mixer = self.mixer();
        if mixer.fits(key) { self.data.read(mixer.hash(key), C::count) } else { 0 }
    }

    /// Whether the count of `key` is above 0.
    #[inline]
    pub fn contains(&self, key: u64) -> bool {
        self.count(key) > 0
    }

    /// [`Self::count`] for each key. It panics if the slices differ in length.
    #[track_caller]
    pub fn count_many(&self, keys: &[u64], counts: &mut [u64]) {
        if self.data.is_few(keys.len()) {
            return batch::answer_singly(keys, counts, |&key| self.count(key));
        }
        self.data.read_batch(&self.mixer().hashes(keys), counts, C::count_each);
        self.mixer().clear_misfits(keys, counts);
    }

    /// [`Self::contains`] for each key. It panics if the slices differ in length.
    #[track_caller]
    pub fn contains_many(&self, keys: &[u64], found: &mut [bool]) {
        if self.data.is_few(keys.len()) {
            return batch::answer_singly(keys, found, |&key| self.contains(key));
        }
        self.data.read_batch(&self.mixer().hashes(keys), found, C::contains_each);
        self.mixer().clear_misfits(keys, found);
    }

    /// Gives each key the count that `new(key, count)` returns, at one moment; 0 drops it.
    ///
    /// `new` may look keys up here and ask sizes. Any other call on this filter would wait for ever.
    pub fn map_counts(&self, mut new: impl FnMut(u64, u64) -> u64) -> Result<()> {
        let mixer = self.mixer();
        self.data.rewrite(&mut |plain| plain.recount(|(hash, count)| new(mixer.key(hash), count)))
    }

    /// Keeps the entries that `keep(key, count)` accepts. Otherwise as [`Self::map_counts`].
    pub fn retain(&self, mut keep: impl FnMut(u64, u64) -> bool) -> Result<()> {
        self.map_counts(|key, count| count * u64::from(keep(key, count)))
    }

    /// Gives each key its largest count here or in any of `others`. Otherwise as [`Self::merge_all`].
    pub fn union_with(&self, others: impl IntoIterator<Item: Operand<Exact>>) -> Result<()> {
        with_inputs(others, |others| self.data.rewrite(&mut |plain| plain.union_with(others)))
    }

    /// The number of keys with a count above 0, at one moment.
    pub fn distinct(&self) -> usize {
        self.data.sum(C::len)
    }

    /// The sum of all counts, at one moment.
    pub fn total(&self) -> u128 {
        self.data.sum(C::total)
    }

    /// The length of a key.
    pub fn key_bits(&self) -> u32 {
        self.fingerprint_bits()
    }

    #[inline]
    fn mixer(&self) -> Mixer {
        Mixer { bits: self.key_bits(), seed: self.seed() }
    }
}
