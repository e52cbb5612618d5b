//! The membership filter that many threads share.

use crate::resize::{grown, write};
use crate::{Builder, Error, Key, Rsqf};
use rsqf_core::shards::{Part, Shard, Shards, Whole};
use rsqf_core::{Core, batch, sizing};
use rsqf_kernel::Chunked;
use rsqf_kernel::arch::Token;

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
    shards: Shards<Rsqf>,
}

impl Part for Rsqf {
    fn core(&self) -> &Core<'static> {
        &self.core
    }
}

impl Builder {
    /// An empty filter for many threads. Fails as [`Builder::build`] does.
    pub fn build_sync(self) -> Result<SyncRsqf, Error> {
        SyncRsqf::from_hashes(
            Whole::planned(self.0, "capacity")?,
            Token::fastest(),
            core::iter::empty,
        )
    }
}

/// How many of `wanted` more keys the quota allows. It lets the shard grow to hold them.
fn admit(Shard { part, quota }: &mut Shard<Rsqf>, wanted: usize) -> Result<usize, Error> {
    let allowed = wanted.min(*quota - part.len());
    let needed = part.len() + allowed;
    if needed > part.core.max_capacity {
        part.core.max_capacity = needed + needed / 4;
    }
    if allowed == 0 { Err(rsqf_core::error::full(*quota)) } else { Ok(allowed) }
}

impl SyncRsqf {
    /// As [`Rsqf::new`]. For a seed or growth, use [`Builder::build_sync`].
    pub fn new(capacity: usize, false_positive_rate: f64) -> Result<SyncRsqf, Error> {
        Rsqf::builder(capacity, false_positive_rate).build_sync()
    }

    /// A shared copy of `filter`, in linear time. Fails if memory runs out.
    pub fn from_rsqf(filter: &Rsqf) -> Result<SyncRsqf, Error> {
        Self::from_hashes(Whole::of(&filter.core), filter.core.table.token(), || filter.hashes())
    }

    fn from_hashes<H: Iterator<Item = u64>>(
        whole: Whole,
        token: Token,
        hashes: impl Fn() -> H,
    ) -> Result<SyncRsqf, Error> {
        let split = whole.split();
        let (lens, mut hashes) = (split.census(hashes()), hashes());
        let shards = Shards::new(whole, split, |number| {
            let len = lens[number];
            let [capacity, max_capacity] =
                [whole.capacity, whole.max_capacity].map(|keys| split.share(keys).max(len));
            let geometry =
                sizing::geometry_for(capacity, whole.geometry.fingerprint_bits() - split.0)?;
            let table = write(
                geometry,
                token,
                Chunked(hashes.by_ref().take(len).map(|hash| split.local(hash))),
            )?;
            Ok(Rsqf {
                core: Core {
                    table,
                    seed: whole.seed,
                    len,
                    capacity,
                    max_capacity,
                    unverified: None,
                },
            })
        })?;
        Ok(SyncRsqf { shards })
    }

    /// A plain copy as of one moment, equal to one filled with the same keys on one thread.
    ///
    /// It takes linear time, and writers wait meanwhile. Fails if memory runs out.
    pub fn to_rsqf(&self) -> Result<Rsqf, Error> {
        let (Whole { mut geometry, seed, capacity: first, max_capacity }, split) =
            (self.shards.whole, self.shards.split);
        self.shards.snapshot(|guards| {
            let parts = || guards.iter().flatten().map(|shard| &shard.part);
            let len = parts().map(Rsqf::len).sum();
            let capacity = grown(first, len, max_capacity);
            if capacity != first {
                geometry = sizing::geometry_for(capacity, geometry.fingerprint_bits())?;
            }
            let hashes = parts()
                .enumerate()
                .flat_map(|(n, part)| part.hashes().map(move |hash| split.global(n, hash)));
            let token = parts().next().map_or(Token::fastest(), |part| part.core.table.token());
            let table = write(geometry, token, Chunked(hashes))?;
            Ok(Rsqf { core: Core { table, seed, len, capacity, max_capacity, unverified: None } })
        })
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

    /// As [`Rsqf::contains_many`], and it too panics if the slices differ in length.
    #[track_caller]
    pub fn contains_many<K: Key>(&self, keys: &[K], found: &mut [bool]) {
        self.shards.read_batch(keys, batch::hasher(self.seed()), found, Rsqf::contains_hashes);
    }

    /// As [`Rsqf::remove_many`].
    pub fn remove_many<K: Key>(&self, keys: &[K]) -> usize {
        self.remove_batch(keys, batch::hasher(self.seed()))
    }

    /// As [`Rsqf::hash`].
    pub fn hash(&self, key: impl Key) -> u64 {
        key.hash_key(self.seed())
    }

    /// [`SyncRsqf::insert`] for a key that is already hashed.
    pub fn insert_hash(&self, hash: u64) -> Result<(), Error> {
        self.shards
            .write(hash, |shard, hash| admit(shard, 1).and_then(|_| shard.part.insert_hash(hash)))
    }

    /// [`SyncRsqf::insert_if_absent`] for a key that is already hashed.
    pub fn insert_hash_if_absent(&self, hash: u64) -> Result<bool, Error> {
        self.shards.write(hash, |shard, hash| {
            if shard.part.contains_hash(hash) {
                return Ok(false);
            }
            admit(shard, 1)?;
            shard.part.insert_hash(hash).map(|()| true)
        })
    }

    /// [`SyncRsqf::contains`] for a key that is already hashed.
    pub fn contains_hash(&self, hash: u64) -> bool {
        self.shards.read(hash, Rsqf::contains_hash)
    }

    /// [`SyncRsqf::remove`] for a key that is already hashed.
    pub fn remove_hash(&self, hash: u64) -> bool {
        self.shards.shrink(hash, Rsqf::remove_hash)
    }

    /// [`SyncRsqf::insert_many`] for keys that are already hashed.
    pub fn insert_hashes(&self, hashes: &[u64]) -> Result<(), Error> {
        self.insert_batch(hashes, |&hash| hash)
    }

    /// [`SyncRsqf::contains_many`] for keys that are already hashed.
    #[track_caller]
    pub fn contains_hashes(&self, hashes: &[u64], found: &mut [bool]) {
        self.shards.read_batch(hashes, |&hash| hash, found, Rsqf::contains_hashes);
    }

    /// [`SyncRsqf::remove_many`] for keys that are already hashed.
    pub fn remove_hashes(&self, hashes: &[u64]) -> usize {
        self.remove_batch(hashes, |&hash| hash)
    }

    fn insert_batch<K>(&self, keys: &[K], hash: impl Fn(&K) -> u64 + Copy) -> Result<(), Error> {
        self.shards.write_batch(keys, hash, batch::each(hash), |shard, rest| {
            while !rest.is_empty() {
                let (before, allowed) = (shard.part.len(), admit(shard, rest.len())?);
                let result = shard.part.insert_until_error(&rest[..allowed]);
                *rest = &rest[shard.part.len() - before..];
                result?;
            }
            Ok(())
        })
    }

    fn remove_batch<K>(&self, keys: &[K], hash: impl Fn(&K) -> u64 + Copy) -> usize {
        let mut removed = 0;
        self.shards.shrink_batch(keys, hash, |part, hashes| removed += part.remove_hashes(hashes));
        removed
    }

    /// The number of keys at one moment. It takes every lock.
    pub fn len(&self) -> usize {
        self.shards.sum(Rsqf::len)
    }

    /// The capacity that a plain filter would have grown to, for the keys held now. It takes every
    /// lock.
    pub fn capacity(&self) -> usize {
        grown(self.shards.whole.capacity, self.len(), self.max_capacity())
    }

    /// As [`Rsqf::false_positive_rate`]. It takes every lock.
    pub fn false_positive_rate(&self) -> f64 {
        sizing::rate(self.len(), self.fingerprint_bits())
    }

    rsqf_core::__sync_calls!();
}

rsqf_core::__sync_traits!(SyncRsqf);
