//! The shared counting filter for any key.

use super::Shared;
use crate::counters::Counters;
use crate::{Cqf, CqfView, Error, Key};
use rsqf_core::batch;
use rsqf_core::shards::write_stream;

/// A [`Cqf`] that many threads change at once, through `&self`. No increment is lost.
///
/// - Each call on one key is linearizable: it takes effect at one moment, for all threads.
/// - A batch is atomic key by key, in no promised order. It takes each lock once for every
///   32,768 keys, and an add sums repeats first, so a hot key does not stall the rest. If it stops
///   part of the way, [`Error::PartialBatch`] says which keys were applied.
/// - The table is split into 16 to 256 shards with a lock each, and they grow one at a time. Only
///   calls on the whole filter, and new keys when it is all but full, take every lock.
/// - Keys are hashed before any lock is taken, so a panic in your code, a [`Key`] included, leaves
///   the filter whole for the other threads.
///
/// ```
/// let hits = cqf::SyncCqf::new(1_000, 0.001)?;
/// std::thread::scope(|scope| {
///     for _ in 0..4 {
///         scope.spawn(|| hits.add("/", 1).unwrap());
///     }
/// });
/// assert_eq!(hits.count("/"), 4);
/// # Ok::<(), cqf::Error>(())
/// ```
pub struct SyncCqf {
    pub(crate) shards: Shared,
}

impl SyncCqf {
    /// As [`Cqf::new`]. For a seed or growth, use [`Builder::build_sync`](crate::Builder::build_sync).
    pub fn new(distinct_keys: usize, false_positive_rate: f64) -> Result<SyncCqf, Error> {
        Cqf::builder(distinct_keys, false_positive_rate).build_sync()
    }

    /// As [`Cqf::add`].
    pub fn add(&self, key: impl Key, n: u64) -> Result<u64, Error> {
        self.add_hash(self.hash(key), n)
    }

    /// As [`Cqf::count`].
    pub fn count(&self, key: impl Key) -> u64 {
        self.count_hash(self.hash(key))
    }

    /// As [`Cqf::contains`].
    pub fn contains(&self, key: impl Key) -> bool {
        self.count(key) > 0
    }

    /// As [`Cqf::remove`].
    pub fn remove(&self, key: impl Key, n: u64) -> u64 {
        self.remove_hash(self.hash(key), n)
    }

    /// As [`Cqf::set`].
    pub fn set(&self, key: impl Key, n: u64) -> Result<(), Error> {
        self.set_hash(self.hash(key), n)
    }

    /// Adds 1 for each key. If one fails, [`Error::PartialBatch`] says which were added.
    pub fn add_many<K: Key>(&self, keys: &[K]) -> Result<(), Error> {
        super::add_batch(&self.shards, keys, batch::hasher(self.seed()))
    }

    /// Adds each key's count. If one fails, [`Error::PartialBatch`] says which were added.
    pub fn add_counts<K: Key>(&self, pairs: &[(K, u64)]) -> Result<(), Error> {
        super::add_counts(&self.shards, pairs, batch::hasher(self.seed()))
    }

    /// [`SyncCqf::add_many`] for keys from an iterator, which is never run under a lock.
    pub fn try_extend<K: Key>(&self, keys: impl IntoIterator<Item = K>) -> Result<(), Error> {
        write_stream(keys, |key| Ok(self.hash(key)), |hashes| self.add_hashes(hashes))
    }

    /// As [`Cqf::map_counts`], at one moment. `new` runs under every lock, so of this filter's calls it
    /// may use only [`SyncCqf::hash`] and [`SyncCqf::fingerprint`]: others would wait for ever.
    pub fn map_counts(&self, mut new: impl FnMut(u64, u64) -> u64) -> Result<(), Error> {
        self.shards.rewrite(|plain| plain.recount(|(fingerprint, count)| new(fingerprint, count)))
    }

    /// As [`Cqf::retain`], and otherwise as [`SyncCqf::map_counts`].
    pub fn retain(&self, mut keep: impl FnMut(u64, u64) -> bool) -> Result<(), Error> {
        self.map_counts(|fingerprint, count| count * u64::from(keep(fingerprint, count)))
    }

    /// As [`Cqf::fingerprint`].
    pub fn fingerprint(&self, key: impl Key) -> u64 {
        self.hash(key) & u64::MAX << (64 - self.fingerprint_bits())
    }

    /// As [`Cqf::contains_many`], and it too panics if the slices differ in length.
    #[track_caller]
    pub fn contains_many<K: Key>(&self, keys: &[K], found: &mut [bool]) {
        self.shards.read_batch(keys, batch::hasher(self.seed()), found, Counters::contains_each);
    }

    /// As [`Cqf::count_many`], and it too panics if the slices differ in length.
    #[track_caller]
    pub fn count_many<K: Key>(&self, keys: &[K], counts: &mut [u64]) {
        self.shards.read_batch(keys, batch::hasher(self.seed()), counts, Counters::count_each);
    }

    /// As [`Cqf::remove_many`].
    pub fn remove_many<K: Key>(&self, keys: &[K]) {
        self.shards.remove_batch(keys, batch::hasher(self.seed()));
    }

    /// As [`Cqf::hash`].
    pub fn hash(&self, key: impl Key) -> u64 {
        key.hash_key(self.seed())
    }

    /// [`SyncCqf::add`] for a key that is already hashed.
    pub fn add_hash(&self, hash: u64, n: u64) -> Result<u64, Error> {
        self.shards.change(hash, |counters, hash, limit| counters.add(hash, n, limit))
    }

    /// [`SyncCqf::count`] for a key that is already hashed.
    pub fn count_hash(&self, hash: u64) -> u64 {
        self.shards.read(hash, Counters::count)
    }

    /// [`SyncCqf::remove`] for a key that is already hashed.
    pub fn remove_hash(&self, hash: u64, n: u64) -> u64 {
        self.shards.shrink(hash, |part, hash| part.remove(hash, n))
    }

    /// [`SyncCqf::set`] for a key that is already hashed.
    pub fn set_hash(&self, hash: u64, n: u64) -> Result<(), Error> {
        self.shards.change(hash, |counters, hash, limit| counters.set(hash, n, limit))
    }

    /// [`SyncCqf::add_many`] for keys that are already hashed.
    pub fn add_hashes(&self, hashes: &[u64]) -> Result<(), Error> {
        super::add_batch(&self.shards, hashes, |&hash| hash)
    }

    /// [`SyncCqf::count_many`] for keys that are already hashed.
    #[track_caller]
    pub fn count_hashes(&self, hashes: &[u64], counts: &mut [u64]) {
        self.shards.read_batch(hashes, |&hash| hash, counts, Counters::count_each);
    }

    /// [`SyncCqf::contains`] for a key that is already hashed.
    pub fn contains_hash(&self, hash: u64) -> bool {
        self.count_hash(hash) > 0
    }

    /// [`SyncCqf::contains_many`] for keys that are already hashed.
    #[track_caller]
    pub fn contains_hashes(&self, hashes: &[u64], found: &mut [bool]) {
        self.shards.read_batch(hashes, |&hash| hash, found, Counters::contains_each);
    }

    /// [`SyncCqf::remove_many`] for keys that are already hashed.
    pub fn remove_hashes(&self, hashes: &[u64]) {
        self.shards.remove_batch(hashes, |&hash| hash);
    }

    /// As [`Cqf::false_positive_rate`]. It takes every lock.
    pub fn false_positive_rate(&self) -> f64 {
        self.shards.rate()
    }
}

rsqf_core::shared_calls!(SyncCqf, Cqf, from_cqf, to_cqf);
rsqf_core::shared_whole_calls!(SyncCqf, Cqf, CqfView, from_cqf, false_positive_rate);
