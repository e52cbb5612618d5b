//! The membership filter that many threads share.

use crate::{Error, Key, Rsqf, RsqfView};
use rsqf_core::shards::{Shards, write_stream};
use rsqf_core::{Filter, Takes, batch, copies};
use rsqf_kernel::Multiset;

/// An [`Rsqf`] that many threads change at once, through `&self`.
///
/// - Each call on one key is linearizable: it takes effect at one moment, for all threads.
/// - A batch is atomic key by key, in no promised order. It takes each lock once for every 32,768
///   keys. If it stops part of the way, [`Error::PartialBatch`] says which keys were applied.
/// - The table is split into 16 to 256 shards with a lock each, and they grow one at a time. Only
///   calls on the whole filter, and inserts when it is all but full, take every lock.
/// - Keys are hashed before any lock is taken, so a panic in your code, a [`Key`] included, leaves
///   the filter whole for the other threads.
///
/// ```
/// let filter = rsqf::SyncRsqf::new(1_000, 0.01)?;
/// std::thread::scope(|scope| {
///     for key in 0..4 {
///         let filter = &filter;
///         scope.spawn(move || filter.insert(key).unwrap());
///     }
/// });
/// assert_eq!(filter.to_rsqf()?.len(), 4);
/// # Ok::<(), rsqf::Error>(())
/// ```
pub struct SyncRsqf {
    pub(crate) shards: Shards<Filter<Multiset<'static>>>,
}

impl SyncRsqf {
    /// As [`Rsqf::new`]. For a seed or growth, use [`Builder::build_sync`](crate::Builder::build_sync).
    pub fn new(capacity: usize, false_positive_rate: f64) -> Result<SyncRsqf, Error> {
        Rsqf::builder(capacity, false_positive_rate).build_sync()
    }

    /// As [`Rsqf::insert`].
    pub fn insert(&self, key: impl Key) -> Result<(), Error> {
        self.insert_hash(self.hash(key))
    }

    /// As [`Rsqf::insert_if_absent`]. Of many threads with one key, exactly one gets `true`.
    pub fn insert_if_absent(&self, key: impl Key) -> Result<bool, Error> {
        self.insert_hash_if_absent(self.hash(key))
    }

    /// As [`Rsqf::contains`].
    pub fn contains(&self, key: impl Key) -> bool {
        self.contains_hash(self.hash(key))
    }

    /// As [`Rsqf::remove`].
    pub fn remove(&self, key: impl Key) -> bool {
        self.remove_hash(self.hash(key))
    }

    /// Inserts each key. If one fails, [`Error::PartialBatch`] says which went in.
    pub fn insert_many<K: Key>(&self, keys: &[K]) -> Result<(), Error> {
        self.insert_batch(keys, batch::hasher(self.seed()))
    }

    /// Inserts each key that is not there, and says how many were new. Of many threads with one key,
    /// exactly one counts it. If one fails, [`Error::PartialBatch`] says which keys are now there.
    pub fn insert_many_if_absent<K: Key>(&self, keys: &[K]) -> Result<usize, Error> {
        self.insert_absent(keys, batch::hasher(self.seed()))
    }

    /// [`SyncRsqf::insert_many`] for keys from an iterator, which is never run under a lock.
    pub fn try_extend<K: Key>(&self, keys: impl IntoIterator<Item = K>) -> Result<(), Error> {
        write_stream(keys, |key| Ok(self.hash(key)), |hashes| self.insert_hashes(hashes))
    }

    /// As [`Rsqf::retain`], at one moment. `keep` runs under every lock, so of this filter's calls it
    /// may use only [`SyncRsqf::hash`] and [`SyncRsqf::fingerprint`]: others would wait for ever.
    pub fn retain(&self, mut keep: impl FnMut(u64) -> bool) -> Result<(), Error> {
        self.shards.rewrite(|plain| plain.recount(|fingerprint| keep(fingerprint).into()))
    }

    /// As [`Rsqf::fingerprint`].
    pub fn fingerprint(&self, key: impl Key) -> u64 {
        self.hash(key) & u64::MAX << (64 - self.fingerprint_bits())
    }

    /// As [`Rsqf::contains_many`], and it too panics if the slices differ in length.
    #[track_caller]
    pub fn contains_many<K: Key>(&self, keys: &[K], found: &mut [bool]) {
        self.shards.read_batch(keys, batch::hasher(self.seed()), found, Multiset::contains_each);
    }

    /// As [`Rsqf::remove_many`].
    pub fn remove_many<K: Key>(&self, keys: &[K]) -> usize {
        self.shards.remove_batch(keys, batch::hasher(self.seed()))
    }

    /// As [`Rsqf::hash`].
    pub fn hash(&self, key: impl Key) -> u64 {
        key.hash_key(self.seed())
    }

    /// [`SyncRsqf::insert`] for a key that is already hashed.
    pub fn insert_hash(&self, hash: u64) -> Result<(), Error> {
        self.shards.change(hash, copies::insert)
    }

    /// [`SyncRsqf::insert_if_absent`] for a key that is already hashed.
    pub fn insert_hash_if_absent(&self, hash: u64) -> Result<bool, Error> {
        self.shards.change(hash, |contents, hash, limit| {
            if contents.contains(hash) {
                Ok(false)
            } else {
                copies::insert(contents, hash, limit).map(|()| true)
            }
        })
    }

    /// [`SyncRsqf::contains`] for a key that is already hashed.
    pub fn contains_hash(&self, hash: u64) -> bool {
        self.shards.read(hash, Multiset::contains)
    }

    /// [`SyncRsqf::remove`] for a key that is already hashed.
    pub fn remove_hash(&self, hash: u64) -> bool {
        self.shards.shrink(hash, Multiset::remove)
    }

    /// [`SyncRsqf::insert_many`] for keys that are already hashed.
    pub fn insert_hashes(&self, hashes: &[u64]) -> Result<(), Error> {
        self.insert_batch(hashes, |&hash| hash)
    }

    /// [`SyncRsqf::insert_many_if_absent`] for keys that are already hashed.
    pub fn insert_hashes_if_absent(&self, hashes: &[u64]) -> Result<usize, Error> {
        self.insert_absent(hashes, |&hash| hash)
    }

    /// [`SyncRsqf::contains_many`] for keys that are already hashed.
    #[track_caller]
    pub fn contains_hashes(&self, hashes: &[u64], found: &mut [bool]) {
        self.shards.read_batch(hashes, |&hash| hash, found, Multiset::contains_each);
    }

    /// [`SyncRsqf::remove_many`] for keys that are already hashed.
    pub fn remove_hashes(&self, hashes: &[u64]) -> usize {
        self.shards.remove_batch(hashes, |&hash| hash)
    }

    fn insert_batch<K>(&self, keys: &[K], hash: impl Fn(&K) -> u64 + Copy) -> Result<(), Error> {
        self.shards.write_batch(keys, hash, batch::each(hash), Multiset::add_each)
    }

    fn insert_absent<K>(
        &self,
        keys: &[K],
        hash: impl Fn(&K) -> u64 + Copy,
    ) -> Result<usize, Error> {
        let mut new = 0;
        self.shards.write_batch(keys, hash, batch::each(hash), |contents, rest, limit| {
            let (more, outcome) = copies::add_absent(contents, rest, limit, &mut []);
            new += more;
            outcome
        })?;
        Ok(new)
    }

    /// The number of keys at one moment. It takes every lock.
    pub fn len(&self) -> usize {
        self.shards.len()
    }

    /// As [`Rsqf::false_positive_rate`]. It takes every lock.
    pub fn false_positive_rate(&self) -> f64 {
        self.shards.rate()
    }
}

rsqf_core::shared_calls!(SyncRsqf, Rsqf, from_rsqf, to_rsqf);
rsqf_core::shared_whole_calls!(SyncRsqf, Rsqf, RsqfView, from_rsqf, false_positive_rate);
