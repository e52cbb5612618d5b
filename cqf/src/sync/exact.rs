//! The shared counting filter for integers.

use super::Shared;
use crate::counters::Counters;
use crate::mixer::Mixer;
use crate::{Error, ExactCqf, ExactCqfView};
use rsqf_core::shards::write_stream;

/// An [`ExactCqf`] that many threads change at once, with the promises of
/// [`SyncCqf`](crate::SyncCqf).
pub struct SyncExactCqf {
    pub(crate) shards: Shared,
}

impl SyncExactCqf {
    /// As [`ExactCqf::new`]. For a seed or a maximum, use [`ExactBuilder::build_sync`](crate::ExactBuilder::build_sync).
    pub fn new(key_bits: u32, distinct_keys: usize) -> Result<SyncExactCqf, Error> {
        ExactCqf::builder(key_bits, distinct_keys).build_sync()
    }

    /// As [`ExactCqf::iter`], and in the same order, with no copy. It uses the map up, and frees
    /// its memory as it goes.
    pub fn into_counts(self) -> impl Iterator<Item = (u64, u64)> {
        let mixer = self.mixer();
        self.shards.into_entries().map(move |(hash, count)| (mixer.key(hash), count))
    }

    /// As [`ExactCqf::add`].
    pub fn add(&self, key: u64, n: u64) -> Result<u64, Error> {
        let hash = self.mixer().checked_hash(key)?;
        self.shards.change(hash, |counters, hash, limit| counters.add(hash, n, limit))
    }

    /// As [`ExactCqf::count`].
    pub fn count(&self, key: u64) -> u64 {
        let mixer = self.mixer();
        if mixer.fits(key) { self.shards.read(mixer.hash(key), Counters::count) } else { 0 }
    }

    /// As [`ExactCqf::contains`].
    pub fn contains(&self, key: u64) -> bool {
        self.count(key) > 0
    }

    /// As [`ExactCqf::remove`].
    pub fn remove(&self, key: u64, n: u64) -> u64 {
        let mixer = self.mixer();
        if mixer.fits(key) {
            self.shards.shrink(mixer.hash(key), |part, hash| part.remove(hash, n))
        } else {
            0
        }
    }

    /// As [`ExactCqf::set`].
    pub fn set(&self, key: u64, n: u64) -> Result<(), Error> {
        let hash = self.mixer().checked_hash(key)?;
        self.shards.change(hash, |counters, hash, limit| counters.set(hash, n, limit))
    }

    /// Adds 1 for each key. If a key is too long, none is added. If one fails otherwise,
    /// [`Error::PartialBatch`] says which were.
    pub fn add_many(&self, keys: &[u64]) -> Result<(), Error> {
        let mixer = self.mixer();
        mixer.check(keys.iter().copied())?;
        super::add_batch(&self.shards, keys, |&key| mixer.hash(key))
    }

    /// Adds each `(key, count)`. It fails as [`SyncExactCqf::add_many`] does.
    pub fn add_counts(&self, pairs: &[(u64, u64)]) -> Result<(), Error> {
        let mixer = self.mixer();
        mixer.check(pairs.iter().map(|pair| pair.0))?;
        super::add_counts(&self.shards, pairs, |&key| mixer.hash(key))
    }

    /// Adds 1 for each key from an iterator, which is never run under a lock. If one fails or is too
    /// long after some have been added, [`Error::PartialBatch`] says which those were.
    pub fn try_extend(&self, keys: impl IntoIterator<Item = u64>) -> Result<(), Error> {
        let mixer = self.mixer();
        let add = |hashes: &[u64]| super::add_batch(&self.shards, hashes, |&hash| hash);
        write_stream(keys, |key| mixer.checked_hash(key), add)
    }

    /// As [`ExactCqf::map_counts`], at one moment. `new` runs under every lock, so it must not use
    /// this map: it would wait for ever.
    pub fn map_counts(&self, mut new: impl FnMut(u64, u64) -> u64) -> Result<(), Error> {
        let mixer = self.mixer();
        self.shards.rewrite(|plain| plain.recount(|(hash, count)| new(mixer.key(hash), count)))
    }

    /// As [`ExactCqf::retain`], and otherwise as [`SyncExactCqf::map_counts`].
    pub fn retain(&self, mut keep: impl FnMut(u64, u64) -> bool) -> Result<(), Error> {
        self.map_counts(|key, count| count * u64::from(keep(key, count)))
    }

    /// As [`ExactCqf::contains_many`], and it too panics if the slices differ in length.
    #[track_caller]
    pub fn contains_many(&self, keys: &[u64], found: &mut [bool]) {
        let mixer = self.mixer();
        self.shards.read_batch(keys, |&key| mixer.hash(key), found, Counters::contains_each);
        mixer.clear_misfits(keys, found);
    }

    /// As [`ExactCqf::count_many`], and it too panics if the slices differ in length.
    #[track_caller]
    pub fn count_many(&self, keys: &[u64], counts: &mut [u64]) {
        let mixer = self.mixer();
        self.shards.read_batch(keys, |&key| mixer.hash(key), counts, Counters::count_each);
        mixer.clear_misfits(keys, counts);
    }

    /// As [`ExactCqf::remove_many`].
    pub fn remove_many(&self, keys: &[u64]) {
        let mixer = self.mixer();
        self.shards.remove_batch(keys, |&key| (mixer.hash(key), u64::from(mixer.fits(key))));
    }

    /// The length of a key.
    pub fn key_bits(&self) -> u32 {
        self.fingerprint_bits()
    }

    fn mixer(&self) -> Mixer {
        Mixer { bits: self.key_bits(), seed: self.seed() }
    }
}

rsqf_core::shared_calls!(SyncExactCqf, ExactCqf, from_exact_cqf, to_exact_cqf);
rsqf_core::shared_whole_calls!(SyncExactCqf, ExactCqf, ExactCqfView, from_exact_cqf);
