//! The calls on keys of a shared membership filter, with copies or a set.

use super::{Plain, Shared};
use crate::batch;
use crate::builder::Precision;
use crate::filter::{Contains, Members, Mode, Once, Operand};
use crate::threads::{Shards, SharedMembers, write_singly, write_stream};
use crate::{Compact, Fingerprint, Key, KeyHash, Result};

impl<S: SharedMembers, M: Mode> Contains for Shared<Members, S, M> {
    #[inline]
    fn contains_key(&self, key: &dyn Key) -> bool {
        self.contains(key)
    }
}

/// Lookups, and plain copies.
impl<S: SharedMembers, M: Mode> Shared<Members, S, M> {
    /// A filter for `capacity` keys, with the lowest rate that a plain one has in `bits_per_key` each.
    /// Sharing takes up to 5% more, from a million keys.
    pub fn with_bits_per_key(capacity: usize, bits_per_key: f64) -> Result<Self> {
        Self::build(capacity, Precision::memory::<S::Contents>(bits_per_key))
    }

    /// A shared copy of a filter or a view, in linear time. Only a set takes a set. Fails if memory runs out.
    pub fn from_rsqf(filter: impl Operand<Members>) -> Result<Self> {
        Self::from_plain(filter)
    }

    /// Whether `key` may be in the filter. `false` is always right.
    #[inline]
    pub fn contains(&self, key: impl Key) -> bool {
        self.data.contains(self.bits(key))
    }

    /// [`Self::contains`] for each key.
    ///
    /// # Panics
    ///
    /// If the slices differ in length.
    #[track_caller]
    pub fn contains_many<K: Key>(&self, keys: &[K], found: &mut [bool]) {
        if self.data.is_few(keys.len()) {
            return batch::answer_singly(keys, found, |key| self.contains(key));
        }
        self.data.contains_batch(&self.hashing(keys), found);
    }

    /// How many copies of `key` it may have: never fewer than were inserted and not removed.
    pub fn count(&self, key: impl Key) -> usize {
        self.data.count(self.bits(key))
    }

    /// The number of keys at one moment.
    pub fn len(&self) -> usize {
        self.data.len()
    }

    /// Keeps the entries whose fingerprint `keep` accepts, at one moment. That drops every key which has
    /// one of the others.
    ///
    /// `keep` may look keys up here and ask sizes. Any other call on this filter would wait for ever.
    pub fn retain(&self, mut keep: impl FnMut(Fingerprint) -> bool) -> Result<()> {
        self.data.rewrite(&mut |plain| {
            let len = plain.config.fingerprint_bits;
            plain.recount(|bits| keep(Fingerprint::new(bits, len)).into())
        })
    }
}

/// Adding and removing copies.
impl<S: SharedMembers> Shared<Members, S> {
    /// Adds a copy of `key`, even if it seems to be there, so that [`Self::remove`] is safe.
    ///
    /// Fails if the filter is full, has 1,024 copies of the key, or runs out of memory as it grows.
    #[inline]
    pub fn insert(&self, key: impl Key) -> Result<()> {
        self.data.insert(self.bits(key))
    }

    /// Inserts each key. If one fails, [`PartialBatch`](crate::Error::PartialBatch) says which went in.
    pub fn insert_many<K: Key>(&self, keys: &[K]) -> Result<()> {
        if self.data.is_few(keys.len()) {
            return write_singly(keys, |_, key| self.insert(key));
        }
        self.data.insert_batch(&self.hashing(keys))
    }

    /// [`Self::insert_many`] for keys from an iterator, which is never run under a lock.
    pub fn try_extend<K: Key>(&self, keys: impl IntoIterator<Item = K>) -> Result<()> {
        write_stream(
            keys,
            |key| Ok(self.bits(key)),
            |hashes| self.insert_many(KeyHash::assume_uniform_slice(hashes)),
        )
    }

    /// Removes one copy of `key`, and says whether there was one.
    ///
    /// Remove only what you inserted. Any other key may share its fingerprint with one that is there.
    #[inline]
    pub fn remove(&self, key: impl Key) -> bool {
        self.data.remove(self.bits(key))
    }

    /// [`Self::remove`] for each key. Says how many it removed.
    pub fn remove_many<K: Key>(&self, keys: &[K]) -> usize {
        if self.data.is_few(keys.len()) {
            return keys.iter().filter(|key| self.remove(key)).count();
        }
        self.data.remove_batch(&self.hashing(keys))
    }

    /// The set of its keys, with the same room and rate, in linear time. Fails if memory runs out.
    pub fn into_set(self) -> Result<Shared<Members, S, Once>> {
        self.data.rewrite(&mut crate::Parts::make_set).map(|()| Shared::of(self.data))
    }
}

/// Adding to a set. Of many threads with one new key, exactly one is told that it is new.
impl<S: SharedMembers> Shared<Members, S, Once> {
    /// Adds `key` unless it seems to be there, and says whether it was new. `true` is always right.
    ///
    /// Fails if the key is new, and the set is full or runs out of memory as it grows.
    #[inline]
    pub fn insert(&self, key: impl Key) -> Result<bool> {
        self.data.insert_new(self.bits(key))
    }

    /// Inserts each key, and says how many were new. If one fails, [`PartialBatch`](crate::Error::PartialBatch) says which
    /// keys it dealt with. Those are there now, and a repeat of one may be among the rest.
    pub fn insert_many<K: Key>(&self, keys: &[K]) -> Result<usize> {
        self.insert_new(keys, &mut [])
    }

    /// [`Self::insert_many`], which also writes to `new` whether this call added each key, even if it fails.
    ///
    /// # Panics
    ///
    /// If the slices differ in length.
    #[track_caller]
    pub fn insert_and_mark<K: Key>(&self, keys: &[K], new: &mut [bool]) -> Result<usize> {
        batch::check_lengths(keys.len(), new.len());
        self.insert_new(keys, new)
    }

    /// [`Self::insert_many`] for keys from an iterator, which is never run under a lock.
    pub fn try_extend<K: Key>(&self, keys: impl IntoIterator<Item = K>) -> Result<usize> {
        let mut new = 0;
        let insert = |hashes: &[u64]| {
            self.insert_many(KeyHash::assume_uniform_slice(hashes)).map(|more| new += more)
        };
        write_stream(keys, |key| Ok(self.bits(key)), insert).map(|()| new)
    }

    /// `new` is told which keys were, unless it is empty.
    fn insert_new<K: Key>(&self, keys: &[K], new: &mut [bool]) -> Result<usize> {
        new.fill(false);
        if !self.data.is_few(keys.len()) {
            return self.data.insert_new_batch(&self.hashing(keys), new);
        }
        let mut count = 0;
        write_singly(keys, |i, key| {
            let is_new = self.insert(key)?;
            new.get_mut(i).into_iter().for_each(|new| *new = is_new);
            count += usize::from(is_new);
            Ok(())
        })?;
        Ok(count)
    }
}

/// A plain copy.
impl<M: Mode> Shared<Members, Shards<Compact<'static>>, M> {
    /// A plain copy as of one moment: an `Rsqf`, or if this is a set an `RsqfSet`.
    ///
    /// It takes linear time, and fails if memory runs out.
    pub fn to_rsqf(&self) -> Result<Plain<Members, Compact<'static>, M>> {
        self.to_plain()
    }
}

/// Plain copies.
#[cfg(target_has_atomic = "64")]
impl<M: Mode> Shared<Members, crate::threads::SharedLines, M> {
    /// A shared copy of a filter or a view, in linear time. Only a set takes a set.
    ///
    /// Its capacity is fixed, so it takes room at once for all that `filter` may grow to. It refuses if
    /// that is over 2^24 keys and also over 16 times the present capacity.
    pub fn from_blocked_rsqf(filter: impl Operand<Members>) -> Result<Self> {
        Self::from_plain(filter)
    }

    /// A plain copy as of one moment: a `BlockedRsqf`, or if this is a set a `BlockedRsqfSet`. It takes
    /// linear time, and fails if memory runs out.
    pub fn to_blocked_rsqf(&self) -> Result<Plain<Members, crate::Blocked<'static>, M>> {
        self.to_plain()
    }

    /// The same as an `Rsqf` or an `RsqfSet`.
    pub fn to_rsqf(&self) -> Result<Plain<Members, Compact<'static>, M>> {
        self.to_plain()?.to_rsqf()
    }
}
