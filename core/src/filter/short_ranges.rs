//! The range filter whose keys come and go.

use super::{Filter, Operand, Plain, Ranges, Short, View};
use crate::batch::{self, Batch, Mapped};
use crate::builder::{Builder, Precision};
use crate::lumps::Hasher;
use crate::{Compact, Fingerprinted, Layout, Membership, Result, Store};

/// Making one, and changing keys.
impl<L: Layout<'static>> Plain<Ranges<Short>, L> {
    /// A filter for `capacity` keys. When it is full, an empty range of up to `max_range_len` values
    /// has at most this false-positive rate.
    ///
    /// It takes about `(log2(max_range_len / rate) + 3) / 0.95` bits a key. Fails if the length is
    /// not from 1 to 65,536, the rate is not between 0 and 1 or needs more than 64 bits of hash, the
    /// capacity passes 2^46 (2^29 on 32-bit targets), or memory runs out. A rate above 25% gives 25%.
    pub fn new(capacity: usize, max_range_len: u64, false_positive_rate: f64) -> Result<Self> {
        Self::builder(capacity, max_range_len, false_positive_rate).build()
    }

    /// [`Self::new`], with a choice of seed, growth and way of building.
    pub fn builder(
        capacity: usize,
        max_range_len: u64,
        false_positive_rate: f64,
    ) -> Builder<Ranges<Short>, Store<L>> {
        Builder::new(capacity, Precision::Ranged(false_positive_rate, max_range_len))
    }

    /// A filter of exactly these keys, in linear time. It has no room for more: for that, use the
    /// builder's `build_from_keys`.
    pub fn from_keys(keys: &[u64], max_range_len: u64, false_positive_rate: f64) -> Result<Self> {
        Self::builder(0, max_range_len, false_positive_rate).build_from_keys(keys)
    }

    /// Adds a copy of `key`, even if it seems to be there, so that [`Self::remove`] is safe.
    ///
    /// Fails if the filter is full, or has 1,024 copies of the key.
    #[inline]
    pub fn insert(&mut self, key: u64) -> Result<()> {
        self.parts.insert(self.hasher().hash(key))
    }

    /// [`Self::insert`] for each key, with their cache misses overlapped. It adds all or none.
    pub fn insert_many(&mut self, keys: &[u64]) -> Result<()> {
        self.parts.insert_batch(&hashes(self.hasher(), keys), None)
    }

    /// [`Self::insert_many`] for keys from an iterator, which it may leave partly used if it fails.
    ///
    /// To be able to undo it, it keeps 8 bytes for each key, and never over 1.5 times the table.
    pub fn try_extend(&mut self, keys: impl IntoIterator<Item = u64>) -> Result<()> {
        let hasher = self.hasher();
        self.parts.insert_stream(&mut batch::stream(keys, move |key| Ok(hasher.hash(key))))
    }

    /// Removes one copy of `key`, and says whether there was one.
    ///
    /// Remove only what you inserted. Any other key may share its fingerprint with one that is there.
    #[inline]
    pub fn remove(&mut self, key: u64) -> bool {
        self.parts.remove(self.hasher().hash(key))
    }

    /// [`Self::remove`] for each key, with their cache misses overlapped. Says how many it removed.
    pub fn remove_many(&mut self, keys: &[u64]) -> usize {
        self.parts.remove_batch(&hashes(self.hasher(), keys))
    }

    /// Promises another false-positive rate. A higher one lets it take more keys.
    ///
    /// Fails unless the rate is between 0 and 1, and its fingerprints can keep that when it is full. One
    /// above 25% gives 25%.
    pub fn set_rate(&mut self, rate: f64) -> Result<()> {
        self.parts.set_rate(rate)
    }

    /// [`Self::set_rate`] and [`Self::merge`], both or neither.
    pub fn merge_within(&mut self, other: impl Operand<Ranges<Short>>, rate: f64) -> Result<()> {
        self.parts.merge(&[other.input()?], self.parts.config.with_rate("rate", rate)?.rate)
    }
}

fn hashes(hasher: Hasher, keys: &[u64]) -> impl Batch<u64> {
    Mapped(keys, move |&key: &u64| hasher.hash(key))
}

/// Lookups of single keys, and its rate.
impl<'a, L: Layout<'a>, A> Filter<Ranges<Short>, Store<L>, A> {
    /// [`Self::may_contain`] for one key, as fast as a membership filter.
    #[inline]
    pub fn contains(&self, key: u64) -> bool {
        self.parts.contains(self.hasher().hash(key))
    }

    /// [`Self::contains`] for each key. Otherwise as [`Self::may_contain_many`].
    #[track_caller]
    pub fn contains_many(&self, keys: &[u64], found: &mut [bool]) {
        if batch::is_few(&self.parts, keys.len()) {
            return batch::answer_singly(keys, found, |&key| self.contains(key));
        }
        batch::answer(&hashes(self.hasher(), keys), found, |hashes, found| {
            self.parts.contains_each(hashes, found)
        });
    }

    /// The number of keys, counting each copy.
    pub fn len(&self) -> usize {
        self.parts.len()
    }

    /// The longest range that the rate is promised for.
    pub fn max_range_len(&self) -> u64 {
        self.parts.config.lumps.max_range_len.into()
    }

    /// The false-positive rate that it was asked for, or 25% if that was higher. It holds for an empty
    /// range of up to [`Self::max_range_len`] after any calls that succeed, however it is then filled.
    pub fn promised_rate(&self) -> f64 {
        self.parts.config.rate
    }

    /// The most chance that such a range seems to hold a key, with the keys that it has now.
    pub fn false_positive_rate(&self) -> f64 {
        self.parts.rate()
    }

    #[inline]
    fn hasher(&self) -> Hasher {
        Hasher::of(&self.parts.config)
    }
}

impl<'a> View<'a, Ranges<Short>, Store<Compact<'a>>> {
    /// An owned copy. Fails if an unverified view is damaged, or memory runs out.
    #[inline]
    pub fn to_short_range_filter(&self) -> Result<Plain<Ranges<Short>, Compact<'static>>> {
        self.owned()
    }
}
