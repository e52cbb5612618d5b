//! The map and its view, and the calls that change it pair by pair.

mod builder;
mod contents;
mod reading;
mod whole;

pub use builder::{MapBuilder, MapBulkBuilder};
pub use reading::{Pairs, Values};

use crate::{Error, Key};
use contents::Valued;
use rsqf_core::{Filter, Kind, Store, batch};

/// A filter that keeps small values on its keys: it says *where* a key may be, not only whether.
///
/// [`get`](Self::get) gives every value that was inserted with the key. At the false-positive rate
/// it also gives those of another key, whether or not this one is present. Its length and capacity
/// count pairs of a key and a value, and its other calls mean what [`Rsqf`](crate::Rsqf)'s do.
///
/// ```
/// let mut packs = rsqf::RsqfMap::new(1_000, 0.001, 16)?;
/// packs.insert("chunk", 700)?;
/// packs.insert("chunk", 3)?;
/// assert!(packs.get("chunk").eq([3, 700]));
/// assert_eq!(packs.get("other").next(), None);
/// # Ok::<(), rsqf::Error>(())
/// ```
pub struct RsqfMap {
    store: Filter<Valued<'static>>,
}

/// A map read in place from borrowed bytes, at any alignment, as fast as an owned one.
///
/// ```
/// use rsqf::{RsqfMap, RsqfMapView};
///
/// let bytes = RsqfMap::from_pairs([("a", 1), ("b", 2)], 0.01, 4)?.to_bytes();
/// assert!(RsqfMapView::new(&bytes)?.get("b").eq([2]));
/// # Ok::<(), rsqf::Error>(())
/// ```
pub struct RsqfMapView<'a> {
    store: Store<'a, Valued<'a>>,
}

impl RsqfMap {
    /// A map for `capacity` pairs, with values of 1 to 32 bits. When it is full, a key gets another's
    /// values at no more than this rate.
    ///
    /// A pair takes what a key does in an [`Rsqf`](crate::Rsqf), and `value_bits / 0.95` bits more.
    /// It fails as [`Rsqf::new`](crate::Rsqf::new) does, or if the fingerprint, of
    /// `log2(capacity / rate)` bits, and the value together pass 64.
    pub fn new(capacity: usize, false_positive_rate: f64, value_bits: u32) -> Result<Self, Error> {
        Self::builder(capacity, false_positive_rate, value_bits).build()
    }

    /// Adds a copy of the pair. It never overwrites, since the value that it found might be another
    /// key's: see [`Self::replace`].
    ///
    /// Fails if the value does not fit, the map is full, or the key has 1,024 values, counting copies
    /// and those of any key with the same fingerprint.
    #[inline]
    pub fn insert(&mut self, key: impl Key, value: u64) -> Result<(), Error> {
        self.insert_hash(self.hash(key), value)
    }

    /// Adds the pair unless it seems to be there, and says whether it was new.
    ///
    /// Keys that share a fingerprint and a value then share one copy, so removing one loses the
    /// other. If the pair is new, it fails as [`Self::insert`] does.
    #[inline]
    pub fn insert_if_absent(&mut self, key: impl Key, value: u64) -> Result<bool, Error> {
        self.insert_hash_if_absent(self.hash(key), value)
    }

    /// Removes one copy of the pair, and says whether there was one.
    ///
    /// Removing a pair that was not inserted, even one that [`Self::get`] gave, can lose another
    /// key's.
    #[inline]
    pub fn remove(&mut self, key: impl Key, value: u64) -> bool {
        self.remove_hash(self.hash(key), value)
    }

    /// Changes one copy of `key`'s value `old` to `new`, and says whether there was one. It needs no
    /// room. Heed the warning on [`Self::remove`].
    ///
    /// Fails if `new` does not fit, or memory runs out.
    pub fn replace(&mut self, key: impl Key, old: u64, new: u64) -> Result<bool, Error> {
        self.replace_hash(self.hash(key), old, new)
    }

    /// [`Self::insert`] for each pair, with their cache misses overlapped. It adds all or none.
    pub fn insert_many<K: Key>(&mut self, pairs: &[(K, u64)]) -> Result<(), Error> {
        self.insert_pairs(pairs, batch::hasher(self.seed()))
    }

    /// [`Self::insert_if_absent`] for each pair, as [`Self::try_extend`] does it. It says how many
    /// were new. Pairs may repeat any number of times.
    pub fn insert_many_if_absent<K: Key>(&mut self, pairs: &[(K, u64)]) -> Result<usize, Error> {
        self.insert_absent(pairs, batch::hasher(self.seed()))
    }

    /// [`Self::insert_many`] for pairs from an iterator, which it may leave partly used if it fails.
    ///
    /// To be able to undo it, it keeps 8 bytes for each pair, and never over 1.5 times the table.
    pub fn try_extend<K: Key>(
        &mut self,
        pairs: impl IntoIterator<Item = (K, u64)>,
    ) -> Result<(), Error> {
        let (seed, layout) = (self.seed(), self.store.contents.layout);
        let pair = |(key, value): (K, u64)| layout.checked(key.hash_key(seed), value);
        self.store.add_stream(batch::stream(pairs, pair))
    }

    /// [`Self::remove`] for each pair, with their cache misses overlapped. Says how many it removed.
    pub fn remove_many<K: Key>(&mut self, pairs: &[(K, u64)]) -> usize {
        self.remove_pairs(pairs, batch::hasher(self.seed()))
    }

    /// [`Self::insert`] for a key that is already hashed. The hash must be well mixed.
    ///
    /// **Not for the [`pairs`](Self::pairs) of another map**, unless this one's fingerprints are no
    /// longer than that one's: their low bits are gone, so its keys would be lost.
    #[inline]
    pub fn insert_hash(&mut self, hash: u64, value: u64) -> Result<(), Error> {
        let pair = self.store.contents.layout.checked(hash, value)?;
        self.store.change(move |contents, limit| contents.insert(pair, limit))
    }

    /// [`Self::insert_if_absent`] for a key that is already hashed.
    #[inline]
    pub fn insert_hash_if_absent(&mut self, hash: u64, value: u64) -> Result<bool, Error> {
        if self.contains_pair_hash(hash, value) {
            return Ok(false);
        }
        self.insert_hash(hash, value).map(|()| true)
    }

    /// [`Self::remove`] for a key that is already hashed.
    #[inline]
    pub fn remove_hash(&mut self, hash: u64, value: u64) -> bool {
        let Valued { copies, layout, .. } = &mut self.store.contents;
        layout.pair(hash, value).is_some_and(|pair| copies.remove(pair))
    }

    /// [`Self::replace`] for a key that is already hashed.
    pub fn replace_hash(&mut self, hash: u64, old: u64, new: u64) -> Result<bool, Error> {
        let layout = self.store.contents.layout;
        let new = layout.checked(hash, new)?;
        let Some(old) = layout.pair(hash, old) else { return Ok(false) };
        self.store.change(|contents, _| Ok(contents.copies.replace(old, new)?))
    }

    /// [`Self::insert_many`] for keys that are already hashed. Heed the warning on [`Self::insert_hash`].
    pub fn insert_hashes(&mut self, pairs: &[(u64, u64)]) -> Result<(), Error> {
        self.insert_pairs(pairs, |&hash| hash)
    }

    /// [`Self::insert_many_if_absent`] for keys that are already hashed.
    pub fn insert_hashes_if_absent(&mut self, pairs: &[(u64, u64)]) -> Result<usize, Error> {
        self.insert_absent(pairs, |&hash| hash)
    }

    /// [`Self::remove_many`] for keys that are already hashed.
    pub fn remove_hashes(&mut self, pairs: &[(u64, u64)]) -> usize {
        self.remove_pairs(pairs, |&hash| hash)
    }

    fn insert_pairs<K>(
        &mut self,
        pairs: &[(K, u64)],
        hash: impl Fn(&K) -> u64,
    ) -> Result<(), Error> {
        let layout = self.store.contents.layout;
        pairs.iter().try_for_each(|&(_, value)| layout.checked(0, value).map(drop))?;
        self.store.add_keys(pairs, |(key, value)| layout.pack(hash(key), *value))
    }

    fn insert_absent<K>(
        &mut self,
        pairs: &[(K, u64)],
        hash: impl Fn(&K) -> u64,
    ) -> Result<usize, Error> {
        let layout = self.store.contents.layout;
        let pair = |(key, value): &(K, u64)| layout.checked(hash(key), *value);
        self.store.add_some(batch::stream(pairs, pair), Valued::add_absent)
    }

    fn remove_pairs<K>(&mut self, pairs: &[(K, u64)], hash: impl Fn(&K) -> u64) -> usize {
        let layout = self.store.contents.layout;
        let pack = |(key, value): &(K, u64)| layout.pack(hash(key), *value);
        // A value that does not fit cannot be there.
        let fitting = pairs.split(|&(_, value)| layout.pair(0, value).is_none());
        fitting.map(|pairs| self.store.remove_keys(pairs, pack)).sum()
    }
}

rsqf_core::reading_calls!(RsqfMap, RsqfMapView, for RsqfMap as "RsqfMap", RsqfMapView<'_> as "RsqfMapView");
rsqf_core::storage_calls!(RsqfMap, RsqfMapView, to_map, Kind::MAP);
rsqf_core::sizing_calls!(RsqfMap);
rsqf_core::rate_calls!(RsqfMap, RsqfMapView);
