//! The counting filter for integers, whose fingerprint is the whole key.

use crate::counters::Counting;
use crate::{Error, ExactBuilder};
use rsqf_core::{Kind, Plan, Precision, batch};

/// An exact map from integers of 1 to 64 bits to counts, which grows as they come.
///
/// A key's place in the table holds its top bits, so a slot takes only about
/// `key_bits - log2(distinct) + 3` bits. The table grows by a third at a time.
///
/// ```
/// let mut kmers = cqf::ExactCqf::new(42, 0)?;
/// kmers.add_many(&[7, 7, 1 << 41])?;
///
/// let mut counts: Vec<_> = kmers.iter().collect();
/// counts.sort();
/// assert_eq!(counts, [(7, 2), (1 << 41, 1)]);
/// # Ok::<(), cqf::Error>(())
/// ```
pub struct ExactCqf {
    pub(crate) store: Counting<'static>,
}

/// An [`ExactCqf`] read in place from borrowed bytes, as fast as an owned one.
pub struct ExactCqfView<'a> {
    pub(crate) store: Counting<'a>,
}

impl ExactCqf {
    /// A map for keys below `2^key_bits`, with room for `distinct_keys` before it first grows.
    ///
    /// Fails unless `key_bits` is from 1 to 64, or if memory runs out.
    pub fn new(key_bits: u32, distinct_keys: usize) -> Result<ExactCqf, Error> {
        Self::builder(key_bits, distinct_keys).build()
    }

    /// [`ExactCqf::new`], with a choice of seed, maximum and way of building.
    pub fn builder(key_bits: u32, distinct_keys: usize) -> ExactBuilder {
        ExactBuilder(Plan::new(Kind::EXACT, distinct_keys, Precision::KeyBits(key_bits)))
    }

    /// Adds `n` to the count of `key`, and returns the new count. It takes constant time on average.
    ///
    /// Fails if the key is too long, the count would pass `u64::MAX`, memory runs out, or the key is
    /// new and the builder's maximum is reached.
    #[inline]
    pub fn add(&mut self, key: u64, n: u64) -> Result<u64, Error> {
        let hash = self.mixer().checked_hash(key)?;
        self.store.change(move |counters, limit| counters.add(hash, n, limit))
    }

    /// Takes `n` from the count of `key`, stopping at 0, and returns what is left.
    pub fn remove(&mut self, key: u64, n: u64) -> u64 {
        let mixer = self.mixer();
        if mixer.fits(key) { self.store.contents.remove(mixer.hash(key), n) } else { 0 }
    }

    /// Sets the count of `key`; 0 deletes it. Fails as [`ExactCqf::add`] does.
    pub fn set(&mut self, key: u64, n: u64) -> Result<(), Error> {
        let hash = self.mixer().checked_hash(key)?;
        self.store.change(move |counters, limit| counters.set(hash, n, limit))
    }

    /// Adds 1 for each key, with their cache misses overlapped. It adds all or none.
    pub fn add_many(&mut self, keys: &[u64]) -> Result<(), Error> {
        let mixer = self.mixer();
        mixer.check(keys.iter().copied())?;
        self.store.add_keys(keys, |&key| mixer.hash(key))
    }

    /// Adds each `(key, count)`, with their cache misses overlapped. It adds all or none.
    pub fn add_counts(&mut self, pairs: &[(u64, u64)]) -> Result<(), Error> {
        let mixer = self.mixer();
        mixer.check(pairs.iter().map(|pair| pair.0))?;
        self.store.add_keys(pairs, |&(key, n)| (mixer.hash(key), n))
    }

    /// [`ExactCqf::add_many`] for keys from an iterator, which it may leave partly used if it fails.
    ///
    /// To be able to undo it, it keeps 8 bytes for each key, and never over 1.5 times the table.
    pub fn try_extend(&mut self, keys: impl IntoIterator<Item = u64>) -> Result<(), Error> {
        let mixer = self.mixer();
        self.store.add_stream(batch::stream(keys, |key| mixer.checked_hash(key)))
    }

    /// Gives each key the count that `new(key, count)` returns; 0 drops it. It asks once for each, in
    /// the order of [`ExactCqf::iter`], and takes linear time with two tables in memory.
    ///
    /// The map keeps its room. Fails if memory runs out.
    pub fn map_counts(&mut self, mut new: impl FnMut(u64, u64) -> u64) -> Result<(), Error> {
        let mixer = self.mixer();
        self.store.recount(|(hash, count)| new(mixer.key(hash), count))
    }

    /// Keeps the entries that `keep(key, count)` accepts. Otherwise as [`ExactCqf::map_counts`].
    pub fn retain(&mut self, mut keep: impl FnMut(u64, u64) -> bool) -> Result<(), Error> {
        self.map_counts(|key, count| count * u64::from(keep(key, count)))
    }

    /// Removes 1 for each key, with their cache misses overlapped.
    pub fn remove_many(&mut self, keys: &[u64]) {
        let mixer = self.mixer();
        self.store.remove_keys(keys, |&key| (mixer.hash(key), u64::from(mixer.fits(key))));
    }
}

rsqf_core::reading_calls!(ExactCqf, ExactCqfView, for ExactCqf as "ExactCqf", ExactCqfView<'_> as "ExactCqfView");
rsqf_core::storage_calls!(ExactCqf, ExactCqfView, to_exact_cqf, Kind::EXACT);
rsqf_core::sizing_calls!(ExactCqf);
rsqf_core::combining_calls!(ExactCqf, ExactCqfView, for ExactCqf, ExactCqfView<'_>);
crate::calls::counting_calls!(ExactCqfView, for ExactCqf, ExactCqfView<'_>);
