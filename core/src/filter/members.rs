//! The calls on keys of every membership filter: of either layout or scalable, with copies or a set.

use super::{Filter, Members, Once, Owned, View};
use crate::membership::{insert_new, insert_new_stream};
use crate::{Key, Membership, Parts, Pause, Result, batch};
use rsqf_kernel::set_bits;

/// Any membership filter, set or view, be it plain, scalable or shared.
///
/// ```
/// use rsqf::{BlockedRsqfSet, Contains, Rsqf};
///
/// let (old, new) = (Rsqf::from_keys(["ada"], 0.01)?, BlockedRsqfSet::from_keys(["grace"], 0.01)?);
/// let filters: [&dyn Contains; 2] = [&old, &new];
/// assert!(filters.iter().any(|filter| filter.contains_key(&"grace")));
/// # Ok::<(), rsqf::Error>(())
/// ```
pub trait Contains {
    /// Whether `key` may be in the filter. `false` is always right.
    fn contains_key(&self, key: &dyn Key) -> bool;
}

impl<P: Membership, A> Contains for Filter<Members, P, A> {
    #[inline]
    fn contains_key(&self, key: &dyn Key) -> bool {
        self.contains(key)
    }
}

/// Lookups.
impl<P: Membership, A> Filter<Members, P, A> {
    /// Whether `key` may be in the filter. `false` is always right.
    #[inline]
    pub fn contains(&self, key: impl Key) -> bool {
        self.parts.contains(self.bits(key))
    }

    /// [`Self::contains`] for each key, with their cache misses overlapped.
    ///
    /// # Panics
    ///
    /// If the slices differ in length.
    #[track_caller]
    pub fn contains_many<K: Key>(&self, keys: &[K], found: &mut [bool]) {
        if batch::is_few(&self.parts, keys.len()) {
            return batch::answer_singly(keys, found, |key| self.contains(key));
        }
        batch::answer(&self.hashing(keys), found, |hashes, found| {
            self.parts.contains_each(hashes, found)
        });
    }

    /// [`Self::contains_many`] on rayon's threads.
    #[cfg(feature = "rayon")]
    #[track_caller]
    pub fn par_contains_many<K: Key + Sync>(&self, keys: &[K], found: &mut [bool])
    where
        Self: Sync,
    {
        crate::parallel::answer(keys, found, |keys, found| self.contains_many(keys, found));
    }

    /// How many copies of `key` it may have: never fewer than were inserted and not removed, and more
    /// at the false-positive rate. A set has one copy of a key.
    pub fn count(&self, key: impl Key) -> usize {
        self.parts.count(self.bits(key))
    }

    /// The number of keys, counting each copy. In a set, keys that share a fingerprint count as one.
    pub fn len(&self) -> usize {
        self.parts.len()
    }
}

impl<P: Membership> View<'_, Members, P> {
    /// Whether it is a view of a set. A file of version 1 does not say, and gives `false`.
    pub fn is_set(&self) -> bool {
        self.parts.config().is_set
    }
}

/// Adding and removing copies.
impl<P: Membership> Filter<Members, P> {
    /// Adds a copy of `key`, even if it seems to be there, so that [`Self::remove`] is safe. For keys
    /// that repeat and stay, use the set of the same name, such as `RsqfSet`.
    ///
    /// Fails if the filter is full, has 1,024 copies of the key, or runs out of memory as it grows.
    ///
    /// There is no insert that passes over a key which seems present, since a later remove would then
    /// lose the key that it was taken for:
    ///
    /// ```compile_fail,E0599
    /// let mut filter = rsqf::Rsqf::new(100, 0.01)?;
    /// filter.insert_if_absent("apple")?;
    /// # Ok::<(), rsqf::Error>(())
    /// ```
    #[inline]
    pub fn insert(&mut self, key: impl Key) -> Result<()> {
        self.parts.insert(self.bits(key))
    }

    /// [`Self::insert`] for each key, with their cache misses overlapped. It adds all or none.
    pub fn insert_many<K: Key>(&mut self, keys: &[K]) -> Result<()> {
        match self.insert_few::<false, K>(keys) {
            Ok(_) => Ok(()),
            Err(crowd) => self.parts.insert_batch(&self.hashing(keys), crowd),
        }
    }

    /// [`Self::insert_many`] for keys from an iterator, which it may leave partly used if it fails.
    ///
    /// To be able to undo it, it keeps 8 bytes for each key, and never over 1.5 times the table.
    pub fn try_extend<K: Key>(&mut self, keys: impl IntoIterator<Item = K>) -> Result<()> {
        let seed = self.parts.config().seed;
        self.parts.insert_stream(&mut batch::stream(keys, move |key| Ok(key.hash_key(seed))))
    }

    /// Removes one copy of `key`, and says whether there was one.
    ///
    /// Remove only what you inserted. Any other key may share its fingerprint with one that is there.
    #[inline]
    pub fn remove(&mut self, key: impl Key) -> bool {
        self.parts.remove(self.bits(key))
    }

    /// [`Self::remove`] for each key, with their cache misses overlapped. Says how many it removed.
    pub fn remove_many<K: Key>(&mut self, keys: &[K]) -> usize {
        if batch::is_few(&self.parts, keys.len()) {
            return keys.iter().filter(|key| self.remove(key)).count();
        }
        let before = self.len();
        batch::for_each(&self.hashing(keys), |_, hashes| self.parts.remove_each(hashes));
        before - self.len()
    }

    /// The set of its keys, with the same room and rate, in linear time. If memory runs out it
    /// fails, and the filter is gone; `as_view().to_set()` keeps it.
    #[doc(alias("insert_if_absent", "insert_many_if_absent"))]
    pub fn into_set(self) -> Result<Filter<Members, P, Owned<Once>>>
    where
        P: Parts<'static>,
    {
        Filter::adopt(self.parts)
    }
}

/// Adding to a set.
impl<P: Membership> Filter<Members, P, Owned<Once>> {
    /// Adds `key` unless it seems to be there, and says whether it was new. `true` is always right.
    ///
    /// Fails if the key is new, and the set is full or runs out of memory as it grows.
    ///
    /// Keys that share a fingerprint share one entry, so a set cannot remove:
    ///
    /// ```compile_fail,E0599
    /// let mut seen = rsqf::RsqfSet::new(100, 0.01)?;
    /// seen.insert("apple")?;
    /// seen.remove("apple");
    /// # Ok::<(), rsqf::Error>(())
    /// ```
    #[inline]
    pub fn insert(&mut self, key: impl Key) -> Result<bool> {
        let hash = self.bits(key);
        if self.parts.contains(hash) { Ok(false) } else { self.parts.insert(hash).map(|()| true) }
    }

    /// [`Self::insert`] for each key, with their cache misses overlapped. It adds all or none, and says
    /// how many were new. Keys may repeat any number of times.
    ///
    /// To be able to undo it, it keeps 8 bytes for each new key, and never over 1.5 times the table.
    pub fn insert_many<K: Key>(&mut self, keys: &[K]) -> Result<usize> {
        self.insert_new(keys, &mut [])
    }

    /// [`Self::insert_many`], which also writes to `new` what a loop of [`Self::insert`] would answer.
    ///
    /// ```
    /// let (mut seen, mut new) = (rsqf::RsqfSet::new(100, 0.001)?, [false; 3]);
    /// assert_eq!(seen.insert_and_mark(&["a", "b", "a"], &mut new)?, 2);
    /// assert_eq!(new, [true, true, false]);
    /// # Ok::<(), rsqf::Error>(())
    /// ```
    ///
    /// # Panics
    ///
    /// If the slices differ in length.
    #[track_caller]
    pub fn insert_and_mark<K: Key>(&mut self, keys: &[K], new: &mut [bool]) -> Result<usize> {
        batch::check_lengths(keys.len(), new.len());
        self.insert_new(keys, new)
    }

    /// [`Self::insert_many`] for keys from an iterator, which it may leave partly used if it fails.
    pub fn try_extend<K: Key>(&mut self, keys: impl IntoIterator<Item = K>) -> Result<usize> {
        let seed = self.parts.config().seed;
        insert_new_stream(
            &mut self.parts,
            &mut batch::stream(keys, move |key| Ok(key.hash_key(seed))),
        )
    }

    #[inline]
    fn insert_new<K: Key>(&mut self, keys: &[K], new: &mut [bool]) -> Result<usize> {
        let added = match self.insert_few::<true, K>(keys) {
            Ok(added) => added,
            Err(crowd) => {
                let batch = self.hashing(keys);
                return insert_new(&mut self.parts, &batch, crowd, new);
            }
        };
        new.iter_mut().enumerate().for_each(|(i, new)| *new = added >> i & 1 != 0);
        Ok(added.count_ones() as usize)
    }
}

impl<P: Membership, M> Filter<Members, P, Owned<M>> {
    /// Adds keys that are [few](batch::is_few) in turn, if there is room for them as the table stands.
    /// Then nothing need be kept to undo it. It returns a bit for each key that it added.
    ///
    /// Otherwise it adds none, and returns the crowd that it met, if any: that is told only once.
    #[inline]
    fn insert_few<const ONCE: bool, K: Key>(&mut self, keys: &[K]) -> Result<u64, Option<Pause>> {
        let (seed, mut added) = (self.parts.config().seed, 0);
        // A set's batch takes four times as long to set up. Each key needs a bit of `added`.
        const { assert!(4 * batch::FEW <= u64::BITS as usize) };
        if !batch::is_few(&self.parts, if ONCE { keys.len().div_ceil(4) } else { keys.len() }) {
            return Err(None);
        }
        for (i, key) in keys.iter().enumerate() {
            let hash = key.hash_key(seed);
            if ONCE && self.parts.contains(hash) {
                continue;
            } else if let Err(pause) = self.parts.insert_unaided(hash) {
                set_bits(added).for_each(|i| self.parts.take_back(keys[i].hash_key(seed)));
                return Err(pause.if_crowd());
            }
            added |= 1 << i;
        }
        Ok(added)
    }
}
