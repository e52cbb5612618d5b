//! The size of a filter of one table.

use super::{Access, Filter, Kind, Mode, Plain, View, filter_of};
use crate::contents::Slots;
use crate::{Config, Contents, Fingerprinted, Result, Store};

/// Its size and settings.
impl<'a, K: Kind, C: Contents<'a>, A: Access> Filter<K, Store<C>, A> {
    /// Whether the filter holds nothing.
    pub fn is_empty(&self) -> bool {
        self.parts.len() == 0
    }

    /// How many keys the filter is sized for now: distinct ones, if it counts them. It rises as the
    /// filter grows by itself.
    pub fn capacity(&self) -> usize {
        self.parts.capacity()
    }

    /// The capacity past which adding a key is an error.
    pub fn max_capacity(&self) -> usize {
        self.parts.config.max_capacity
    }

    /// The seed that keys are hashed with. Only filters with equal seeds can be combined.
    #[inline]
    pub fn seed(&self) -> u64 {
        self.parts.config.seed
    }

    /// How many bits of each hash are kept. Growth and resizing never change it.
    #[inline]
    pub fn fingerprint_bits(&self) -> u32 {
        self.parts.config.fingerprint_bits
    }

    /// An empty filter with this one's seed, fingerprints, rate and maximum. It starts small and grows
    /// by itself, and merges with this one at no cost in rate. Fails if memory runs out.
    pub fn empty_like(&self) -> Result<Plain<K, C::At<'static>, A::Mode>> {
        Store::empty(Config { capacity: 0, is_set: A::Mode::IS_SET, ..self.parts.config })
            .map(filter_of)
    }
}

/// The shape of the table. For that of an owned filter, use its `as_view`.
impl<'a, K, C: Contents<'a>> View<'a, K, Store<C>> {
    /// The number of slots in the table, without those that only overflow reaches.
    pub fn slots(&self) -> usize {
        self.parts.contents.slots().shape().0
    }

    /// The width of a slot. Each takes about two more bits of metadata.
    pub fn remainder_bits(&self) -> u32 {
        self.parts.contents.slots().shape().1
    }
}

/// Changing its size.
impl<K, C: Contents<'static>, M> Plain<K, C, M> {
    /// Removes every key, and keeps the table.
    pub fn clear(&mut self) {
        self.parts.contents.clear();
    }

    /// Makes room for `additional` new keys now, so that adding them moves no table. It takes linear
    /// time if the table must grow, and then takes at least a usual step of growth.
    ///
    /// Fails if they would pass [`Self::max_capacity`], or memory runs out.
    pub fn reserve(&mut self, additional: usize) -> Result<()> {
        self.parts.reserve(additional)
    }

    /// Sizes the table for `capacity` keys in all, in linear time, with both tables in memory
    /// meanwhile. A filter that may still grow keeps that right.
    ///
    /// Fingerprints cannot lengthen, so twice the keys have twice the rate. It fails if that would pass
    /// the promised rate, unless `set_rate` has allowed more, or if the keys would not fit.
    pub fn resize(&mut self, capacity: usize) -> Result<()> {
        self.parts.resize(capacity)
    }

    /// Lets the filter grow by itself to `max_capacity` keys and no further. The table stays.
    ///
    /// It fails as [`Self::resize`] does.
    pub fn set_max_capacity(&mut self, max_capacity: usize) -> Result<()> {
        self.parts.config = self.parts.config.with_max(max_capacity, self.parts.len())?;
        Ok(())
    }

    /// Takes the least memory that holds the contents, in linear time. It keeps its maximum, and so can
    /// grow again. Fails if memory runs out.
    ///
    /// Thousands of fingerprints from one part of their range, as when a filter is split by their top
    /// bits, keep as much room as fast lookups need.
    pub fn shrink_to_fit(&mut self) -> Result<()> {
        self.parts.shrink_to_fit()
    }
}
