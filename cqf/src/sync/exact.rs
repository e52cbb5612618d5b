//! The shared counting filter for integers.

use super::Shared;
use crate::counters::Counters;
use crate::exact::clear_misfits;
use crate::mixer::Mixer;
use crate::{Error, ExactCqf};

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
        self.mixer().check([key].into_iter())?;
        self.shards
            .change(self.mixer().hash(key), |counters, hash, limit| counters.add(hash, n, limit))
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
        self.mixer().check([key].into_iter())?;
        self.shards
            .change(self.mixer().hash(key), |counters, hash, limit| counters.set(hash, n, limit))
    }

    /// Adds 1 for each key. If a key is too long, none is added. If one fails otherwise,
    /// [`Error::PartialBatch`] says which were.
    pub fn add_many(&self, keys: &[u64]) -> Result<(), Error> {
        let mixer = self.mixer();
        mixer.check(keys.iter().copied())?;
        super::add_batch(&self.shards, keys, |&key| mixer.hash(key))
    }

    /// As [`ExactCqf::count_many`], and it too panics if the slices differ in length.
    #[track_caller]
    pub fn count_many(&self, keys: &[u64], counts: &mut [u64]) {
        let mixer = self.mixer();
        self.shards.read_batch(keys, |&key| mixer.hash(key), counts, Counters::count_each);
        clear_misfits(mixer, keys, counts);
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
