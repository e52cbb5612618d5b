//! The counting filter for any key.

use crate::counters::Counting;
use crate::{Builder, Error, Key};
use rsqf_core::{Kind, Outline, Plan, Precision, Takes, batch};

/// A counting quotient filter: a count, up to `u64::MAX`, for each key's fingerprint.
///
/// A count is never too low as long as you remove only what you added. It is too high, at the
/// false-positive rate, when two keys share a fingerprint. A count of 1 takes one slot, and larger
/// ones a few more; the table grows by itself as they do, and the rate stays.
///
/// ```
/// let mut hits = cqf::Cqf::new(100, 0.001)?;
/// hits.add("/index.html", 1_000_000)?;
/// assert_eq!(hits.add("/index.html", 1)?, 1_000_001);
/// assert_eq!((hits.distinct(), hits.total()), (1, 1_000_001));
/// # Ok::<(), cqf::Error>(())
/// ```
pub struct Cqf {
    pub(crate) store: Counting<'static>,
}

/// A [`Cqf`] read in place from borrowed bytes, as fast as an owned one.
pub struct CqfView<'a> {
    pub(crate) store: Counting<'a>,
}

impl Cqf {
    /// A filter for `distinct_keys` with any counts, whose rate is at most the one given when full.
    ///
    /// Fails if the rate is not between 0 and 1 or needs more than 64 bits of hash, the keys pass
    /// 2^46 (2^29 on 32-bit targets), or memory runs out. A rate above 25% gives 25%.
    pub fn new(distinct_keys: usize, false_positive_rate: f64) -> Result<Cqf, Error> {
        Self::builder(distinct_keys, false_positive_rate).build()
    }

    /// A filter that starts in a given shape, with `slots` rounded up to a multiple of 64. Its
    /// capacity is 95% of them.
    ///
    /// Fails unless `remainder_bits` is from 2 to 58, and at most 64 together with `log2(slots)`.
    pub fn with_slots(slots: usize, remainder_bits: u32) -> Result<Cqf, Error> {
        Ok(Cqf { store: Outline::with_slots(Kind::COUNTING, slots, remainder_bits)?.empty()? })
    }

    /// [`Cqf::new`], with a choice of seed, growth and way of building.
    pub fn builder(distinct_keys: usize, false_positive_rate: f64) -> Builder {
        Builder(Plan::new(Kind::COUNTING, distinct_keys, Precision::Rate(false_positive_rate)))
    }

    /// Adds `n` to the count of `key`, and returns the new count. It takes constant time on average.
    ///
    /// Fails if the key is new and the filter is full, the count would pass `u64::MAX`, or memory
    /// runs out.
    #[inline]
    pub fn add(&mut self, key: impl Key, n: u64) -> Result<u64, Error> {
        self.add_hash(self.hash(key), n)
    }

    /// Takes `n` from the count of `key`, stopping at 0, and returns what is left.
    ///
    /// Removing more than was added takes from any key that shares the fingerprint.
    #[inline]
    pub fn remove(&mut self, key: impl Key, n: u64) -> u64 {
        self.remove_hash(self.hash(key), n)
    }

    /// Sets the count of `key`; 0 deletes it. Fails as [`Cqf::add`] does.
    ///
    /// It also sets the count of any key that shares the fingerprint, and so can lose that one.
    #[inline]
    pub fn set(&mut self, key: impl Key, n: u64) -> Result<(), Error> {
        self.set_hash(self.hash(key), n)
    }

    /// Adds 1 for each key, with their cache misses overlapped. It adds all or none.
    pub fn add_many<K: Key>(&mut self, keys: &[K]) -> Result<(), Error> {
        self.store.add_keys(keys, batch::hasher(self.seed()))
    }

    /// Adds each key's count, with their cache misses overlapped. It adds all or none.
    pub fn add_counts<K: Key>(&mut self, pairs: &[(K, u64)]) -> Result<(), Error> {
        let seed = self.seed();
        self.store.add_keys(pairs, |(key, n)| (key.hash_key(seed), *n))
    }

    /// [`Cqf::add_many`] for keys from an iterator, which it may leave partly used if it fails.
    ///
    /// To be able to undo it, it keeps 8 bytes for each key, and never over 1.5 times the table.
    pub fn try_extend<K: Key>(&mut self, keys: impl IntoIterator<Item = K>) -> Result<(), Error> {
        let seed = self.seed();
        self.store.add_stream(batch::stream(keys, |key| Ok(key.hash_key(seed))))
    }

    /// Removes 1 for each key, with their cache misses overlapped.
    pub fn remove_many<K: Key>(&mut self, keys: &[K]) {
        self.store.remove_keys(keys, batch::hasher(self.seed()));
    }

    /// [`Cqf::add`] for a key that is already hashed. The hash must be well mixed.
    ///
    /// **Not for the hashes from another filter's [`iter`](Cqf::iter)**, unless this one's fingerprints
    /// are no longer than that one's: their low bits are gone, so its keys would be lost.
    #[inline]
    pub fn add_hash(&mut self, hash: u64, n: u64) -> Result<u64, Error> {
        self.store.change(move |counters, limit| counters.add(hash, n, limit))
    }

    /// [`Cqf::remove`] for a key that is already hashed.
    #[inline]
    pub fn remove_hash(&mut self, hash: u64, n: u64) -> u64 {
        self.store.contents.remove(hash, n)
    }

    /// [`Cqf::set`] for a key that is already hashed.
    pub fn set_hash(&mut self, hash: u64, n: u64) -> Result<(), Error> {
        self.store.change(move |counters, limit| counters.set(hash, n, limit))
    }

    /// [`Cqf::add_many`] for keys that are already hashed. Heed the warning on [`Cqf::add_hash`].
    pub fn add_hashes(&mut self, hashes: &[u64]) -> Result<(), Error> {
        self.store.add_items(hashes)
    }

    /// [`Cqf::remove_many`] for keys that are already hashed.
    pub fn remove_hashes(&mut self, hashes: &[u64]) {
        self.store.contents.remove_each(hashes);
    }

    /// Gives each fingerprint the count that `new(fingerprint, count)` returns; 0 drops it. It asks
    /// once for each, in the order of [`Cqf::iter`], and takes linear time with two tables in memory.
    ///
    /// The filter keeps its room. Fails if memory runs out.
    ///
    /// ```
    /// let mut hits = cqf::Cqf::from_keys(["a", "a", "a", "a", "b"], 1e-6)?;
    /// hits.map_counts(|_, count| count / 2)?;
    /// assert_eq!((hits.count("a"), hits.count("b")), (2, 0));
    /// # Ok::<(), cqf::Error>(())
    /// ```
    pub fn map_counts(&mut self, mut new: impl FnMut(u64, u64) -> u64) -> Result<(), Error> {
        self.store.recount(|(fingerprint, count)| new(fingerprint, count))
    }

    /// Keeps the entries that `keep(fingerprint, count)` accepts. Otherwise as [`Cqf::map_counts`].
    pub fn retain(&mut self, mut keep: impl FnMut(u64, u64) -> bool) -> Result<(), Error> {
        self.map_counts(|fingerprint, count| count * u64::from(keep(fingerprint, count)))
    }
}

/// [`CqfView::new_unverified`] for a read-only part of another rsqf crate's file.
#[doc(hidden)]
impl<'a> TryFrom<rsqf_core::Plane<'a>> for CqfView<'a> {
    type Error = Error;

    fn try_from(file: rsqf_core::Plane<'a>) -> Result<Self, Error> {
        Ok(CqfView { store: rsqf_core::Store::open(file, Kind::COUNTING)? })
    }
}

rsqf_core::reading_calls!(Cqf, CqfView, for Cqf as "Cqf", CqfView<'_> as "CqfView");
rsqf_core::storage_calls!(Cqf, CqfView, to_cqf, Kind::COUNTING);
rsqf_core::sizing_calls!(Cqf);
rsqf_core::rate_calls!(Cqf, CqfView);
rsqf_core::combining_calls!(Cqf, CqfView, for Cqf, CqfView<'_>);
crate::calls::counting_calls!(CqfView, for Cqf, CqfView<'_>);
