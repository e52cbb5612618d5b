//! Gathering keys that come one at a time, to size the filter afterwards.

use super::request::check_value_bits;
use super::{Builder, Precision};
use crate::contents::{Counting, Encoding};
use crate::filter::{ByKey, Counts, Kind, Maps, Members, Mode, Plain};
use crate::values::Packing;
use crate::{Contents, Copies, Key, Layout, Result, Store, vectors};
use alloc::vec::Vec;
use core::fmt;
use rsqf_kernel::{Item, sort_hashes, try_reserve};

/// Builds a filter when the number of keys is not known in advance. Building takes linear time.
///
/// For copies it keeps 8 bytes a key, and sorting takes 2 MiB more. For a set or for counts its memory
/// follows the distinct keys, at up to 48 and 96 bytes each.
///
/// ```
/// let mut builder = rsqf::RsqfSet::builder(0, 0.01).bulk();
/// for word in "to be or not to be".split(' ') {
///     builder.push(word)?;
/// }
/// assert_eq!(builder.build()?.len(), 4);
/// # Ok::<(), rsqf::Error>(())
/// ```
pub struct BulkBuilder<K, C: Encoding, M = Copies> {
    builder: Builder<K, Store<C>, M>,
    entries: Vec<C::Item>,
    /// How many entries have been folded into others.
    folded: usize,
}

impl<K, C: Encoding, M> Clone for BulkBuilder<K, C, M> {
    fn clone(&self) -> Self {
        BulkBuilder { entries: self.entries.clone(), ..*self }
    }
}

impl<K: Kind, C: Contents<'static>, M: Mode> fmt::Debug for BulkBuilder<K, C, M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BulkBuilder").field("len", &self.len()).finish_non_exhaustive()
    }
}

impl<X, C: Contents<'static>, M> Builder<ByKey<X>, Store<C>, M> {
    /// Collects keys first and sizes the filter afterwards. The capacity and the maximum rise to the
    /// number of keys, if that is larger.
    pub fn bulk(self) -> BulkBuilder<ByKey<X>, C, M> {
        BulkBuilder { builder: self, entries: Vec::new(), folded: 0 }
    }
}

impl<K: Kind, C: Contents<'static>, M: Mode> Builder<K, Store<C>, M> {
    /// A bulk builder, unless its settings are bad. Those are refused before any input is used up.
    pub(crate) fn checked_bulk(self) -> Result<BulkBuilder<K, C, M>> {
        self.config(0).map(|_| BulkBuilder { builder: self, entries: Vec::new(), folded: 0 })
    }

    /// The filter of `entries`, in any order.
    pub(crate) fn build_from(
        self,
        mut entries: impl Iterator<Item = C::Item>,
    ) -> Result<Plain<K, C, M>> {
        let mut bulk = self.checked_bulk()?;
        if BulkBuilder::<K, C, M>::FOLDS {
            entries.try_for_each(|entry| bulk.push_entry(entry))?;
        } else {
            bulk.entries = vectors::try_collect(entries)?;
        }
        bulk.build()
    }
}

impl<K: Kind, C: Contents<'static>, M: Mode> BulkBuilder<K, C, M> {
    /// Whether entries with one hash become one.
    const FOLDS: bool = M::IS_SET || C::Item::HAS_COUNT;

    /// How many keys it has been given so far, repeats included.
    pub fn len(&self) -> usize {
        self.entries.len().saturating_add(self.folded)
    }

    /// Whether there are no keys yet.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// The filter. Fails as its `new` does, if a count passes `u64::MAX`, or if it keeps copies and one
    /// key has over 1,024.
    pub fn build(mut self) -> Result<Plain<K, C, M>> {
        if !Self::FOLDS {
            return self.builder.build_copies(self.entries);
        }
        sort_hashes(&mut self.entries);
        self.builder.build_sorted(&self.entries, |entry| entry)
    }

    #[inline]
    pub(super) fn push_entry(&mut self, entry: C::Item) -> Result<()> {
        if self.entries.len() == self.entries.capacity() {
            self.make_room()?;
        }
        self.entries.push(entry);
        Ok(())
    }

    /// Folds repeats if it may, and then grows only if that frees less than half.
    #[cold]
    fn make_room(&mut self) -> Result<()> {
        let before = self.entries.len();
        if Self::FOLDS {
            sort_hashes(&mut self.entries);
            // A sum that would overflow stays in two entries, for `build` to refuse.
            self.entries.dedup_by(|next, kept| {
                let sum =
                    kept.count().checked_add(next.count()).filter(|_| next.hash() == kept.hash());
                sum.map(|sum| *kept = kept.with_count(sum)).is_some()
            });
        }
        let len = self.entries.len();
        self.folded = self.folded.saturating_add(before - len);
        Ok(try_reserve(&mut self.entries, if Self::FOLDS { len.max(1024) } else { 1 })?)
    }
}

impl<L: Layout<'static>, M: Mode> BulkBuilder<Members, L, M> {
    /// A builder with the default seed. For another, or for growth, use the filter's builder and its `bulk`.
    pub fn new(false_positive_rate: f64) -> Self {
        Builder::new(0, Precision::Rate(false_positive_rate)).bulk()
    }

    /// A builder for a filter in at most `bits_per_key` of memory for each key, with the lowest rate
    /// that fits. If the keys are too few for any to fit, they get the rate that a million would.
    pub fn with_bits_per_key(bits_per_key: f64) -> Self {
        Builder::new(0, Precision::memory::<L>(bits_per_key)).bulk()
    }

    /// Adds `key`. Fails if memory runs out.
    ///
    /// To drop repeats, build a set. A filter of copies cannot, since a remove would then lose keys:
    ///
    /// ```compile_fail,E0599
    /// rsqf::BulkBuilder::new(0.01).distinct();
    /// ```
    #[inline]
    pub fn push(&mut self, key: impl Key) -> Result<()> {
        self.push_entry(key.hash_key(self.builder.request.seed))
    }
}

impl<C: Counting<'static>> BulkBuilder<Counts, C> {
    /// A builder with the default seed. For another, or for growth, use the filter's builder and its `bulk`.
    pub fn new(false_positive_rate: f64) -> Self {
        Builder::new(0, Precision::Rate(false_positive_rate)).bulk()
    }

    /// Adds `n` to the count of `key`. Fails if memory runs out.
    #[inline]
    pub fn add(&mut self, key: impl Key, n: u64) -> Result<()> {
        self.push_entry((key.hash_key(self.builder.request.seed), n))
    }
}

impl<L: Layout<'static>> BulkBuilder<Maps, L> {
    /// Adds a copy of the pair. Fails if the value does not fit, or memory runs out.
    #[inline]
    pub fn push(&mut self, key: impl Key, value: u64) -> Result<()> {
        let Precision::Valued(_, bits) = self.builder.request.precision else {
            unreachable!("it is a map")
        };
        // With all the other bits as its fingerprint, a packed pair is an unpacked one of any filter.
        let packing = Packing::new(64 - check_value_bits(bits)?, bits);
        self.push_entry(packing.checked(key.hash_key(self.builder.request.seed), value)?)
    }
}
