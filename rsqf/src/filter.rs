//! The membership filter, and the calls that change it key by key.

use crate::{Builder, Error, Key};
use rsqf_core::sizing::Plan;
use rsqf_core::{Core, batch};
use rsqf_kernel::{Inserted, MAX_COPIES};

/// A rank-and-select quotient filter: a multiset of keys' fingerprints.
///
/// It never loses a key as long as you remove only what you inserted. A call on one key takes
/// constant time on average and touches two or three cache lines. On a filter larger than the CPU's
/// cache, the batch calls are several times faster.
///
/// ```
/// let mut seen = rsqf::Rsqf::new(1_000, 0.001)?;
/// seen.insert_many(&["ada", "grace"])?;
///
/// let mut found = [false; 2];
/// seen.contains_many(&["grace", "edsger"], &mut found);
/// assert_eq!(found, [true, false]);
/// # Ok::<(), rsqf::Error>(())
/// ```
pub struct Rsqf {
    pub(crate) core: Core<'static>,
}

impl Rsqf {
    /// A filter for `capacity` keys, whose false-positive rate is at most the one given when full.
    ///
    /// It takes about `(log2(1 / rate) + 3) / 0.95` bits a key. Fails if the rate is not between 0
    /// and 1 or needs more than 64 bits of hash, the capacity passes 2^46 (2^29 on 32-bit
    /// targets), or memory runs out. A rate above 25% gives 25%, which costs no more.
    pub fn new(capacity: usize, false_positive_rate: f64) -> Result<Rsqf, Error> {
        Self::builder(capacity, false_positive_rate).build()
    }

    /// A filter of a given shape, with `slots` rounded up to a multiple of 64. Its capacity is 95%
    /// of them.
    ///
    /// Fails unless `remainder_bits` is from 2 to 58, and at most 64 together with `log2(slots)`.
    pub fn with_slots(slots: usize, remainder_bits: u32) -> Result<Rsqf, Error> {
        Ok(Rsqf { core: Core::with_slots(slots, remainder_bits)? })
    }

    /// [`Rsqf::new`], with a choice of seed, growth and way of building.
    pub fn builder(capacity: usize, false_positive_rate: f64) -> Builder {
        Builder(Plan::new(capacity, false_positive_rate))
    }

    /// Adds a copy of `key`, even if it seems to be there, so that [`Rsqf::remove`] is safe.
    ///
    /// Fails if the filter is full, or has 1,024 copies of the key.
    #[inline]
    pub fn insert(&mut self, key: impl Key) -> Result<(), Error> {
        self.insert_hash(self.hash(key))
    }

    /// Adds `key` unless it seems to be there, and says whether it was new.
    ///
    /// Keys that share a fingerprint then share one copy, so removing one loses the other. Use
    /// [`Rsqf::insert`] if you will remove. Fails if the key is new and the filter is full.
    #[inline]
    pub fn insert_if_absent(&mut self, key: impl Key) -> Result<bool, Error> {
        self.insert_hash_if_absent(self.hash(key))
    }

    /// Removes one copy of `key`, and says whether there was one.
    ///
    /// Removing a key that was not inserted can lose another that shares its fingerprint.
    #[inline]
    pub fn remove(&mut self, key: impl Key) -> bool {
        self.remove_hash(self.hash(key))
    }

    /// [`Rsqf::insert`] for each key, with their cache misses overlapped. It adds all or none.
    pub fn insert_many<K: Key>(&mut self, keys: &[K]) -> Result<(), Error> {
        self.make_room(keys.len())?;
        let hash = batch::hasher(self.core.seed);
        let result = batch::in_chunks(keys, hash, |start, hashes| {
            self.insert_hashes(hashes).map_err(|error| (start, error))
        });
        result.map_err(|(inserted, error)| {
            self.remove_many(&keys[..inserted]);
            error
        })
    }

    /// [`Rsqf::remove`] for each key, with their cache misses overlapped. Says how many it removed.
    pub fn remove_many<K: Key>(&mut self, keys: &[K]) -> usize {
        let mut removed = 0;
        let Ok(()) = batch::in_chunks(keys, batch::hasher(self.core.seed), |_, hashes| {
            removed += self.remove_hashes(hashes);
            Ok::<_, core::convert::Infallible>(())
        });
        removed
    }

    /// [`Rsqf::insert`] for a key that is already hashed. The hash must be well mixed.
    #[inline]
    pub fn insert_hash(&mut self, hash: u64) -> Result<(), Error> {
        if self.core.len >= self.core.capacity {
            self.make_room(1)?;
        }
        match self.core.table.insert(hash) {
            Inserted::Yes => self.core.len += 1,
            other => self.finish_insert(other)?,
        }
        Ok(())
    }

    /// [`Rsqf::insert_if_absent`] for a key that is already hashed.
    #[inline]
    pub fn insert_hash_if_absent(&mut self, hash: u64) -> Result<bool, Error> {
        if self.contains_hash(hash) { Ok(false) } else { self.insert_hash(hash).map(|()| true) }
    }

    /// [`Rsqf::remove`] for a key that is already hashed.
    #[inline]
    pub fn remove_hash(&mut self, hash: u64) -> bool {
        let removed = self.core.table.remove(hash);
        self.core.len -= usize::from(removed);
        removed
    }

    /// [`Rsqf::insert_many`] for keys that are already hashed.
    pub fn insert_hashes(&mut self, hashes: &[u64]) -> Result<(), Error> {
        let before = self.core.len;
        self.insert_until_error(hashes).inspect_err(|_| {
            self.remove_hashes(&hashes[..self.core.len - before]);
        })
    }

    /// [`Rsqf::remove_many`] for keys that are already hashed.
    pub fn remove_hashes(&mut self, hashes: &[u64]) -> usize {
        let removed = self.core.table.remove_each(hashes);
        self.core.len -= removed;
        removed
    }

    /// Removes every key, and keeps the memory.
    pub fn clear(&mut self) {
        self.core.table.clear();
        self.core.len = 0;
    }

    /// Inserts in order. After an error, the length tells how many went in.
    pub(crate) fn insert_until_error(&mut self, hashes: &[u64]) -> Result<(), Error> {
        self.make_room(hashes.len())?;
        let before = self.core.len;
        while let rest @ [_, ..] = &hashes[self.core.len - before..] {
            let (plain, then) = self.core.table.insert_each(rest);
            self.core.len += plain;
            if plain < rest.len() {
                self.finish_insert(then)?;
            }
        }
        Ok(())
    }

    #[cold]
    fn finish_insert(&mut self, outcome: Inserted) -> Result<(), Error> {
        match outcome {
            Inserted::TooManyCopies => return Err(rsqf_core::error::too_many_copies(MAX_COPIES)),
            Inserted::OutOfMemory => {
                return Err(rsqf_kernel::OutOfMemory { bytes: self.memory_bytes() as u64 }.into());
            }
            Inserted::Yes | Inserted::Crowded => self.core.len += 1,
        }
        if outcome == Inserted::Crowded && self.core.capacity < self.core.max_capacity {
            // The key is in. Growth here is only for speed, so its failure is not the insert's.
            let _ = self.grow(self.core.capacity + 1);
        }
        Ok(())
    }
}
