//! Choosing a map's seed and growth, and building one from all its pairs at once.

use super::contents::{MAX_VALUE_BITS, Valued, too_wide};
use crate::{Error, Key, RsqfMap};
use alloc::vec::Vec;
use rsqf_core::error::invalid;
use rsqf_core::{Kind, Outline, Owned, Plan, Precision, Store, sizing};
use rsqf_kernel::arch::low_bits;
use rsqf_kernel::{Chunked, sort_hashes, try_reserve};

/// The settings of a map, from [`RsqfMap::builder`]. They are checked when it is built.
///
/// ```
/// let mut map = rsqf::RsqfMap::builder(0, 0.01, 10).seed(7).grow_to(1_000_000).build()?;
/// map.try_extend((0..10_000).map(|key| (key, key % 1_000)))?;
/// assert!(map.capacity() < 20_000);
/// # Ok::<(), rsqf::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct MapBuilder {
    plan: Plan,
    value_bits: u32,
}

impl MapBuilder {
    /// Hashes keys with `seed`, and not the fixed default. Only equal seeds merge.
    pub fn seed(self, seed: u64) -> Self {
        Self { plan: Plan { seed, ..self.plan }, ..self }
    }

    /// Lets the map grow by itself to `max_capacity` pairs and no further, and have the promised rate
    /// there. Each doubling still to come costs one more bit a pair.
    pub fn grow_to(self, max_capacity: usize) -> Self {
        Self { plan: Plan { grow_to: Some(max_capacity), ..self.plan }, ..self }
    }

    /// An empty map. Fails as [`RsqfMap::new`] does, or if the maximum is below the capacity.
    pub fn build(self) -> Result<RsqfMap, Error> {
        Ok(RsqfMap { store: self.outline()?.empty()? })
    }

    /// Collects pairs first and sizes the map afterwards. The capacity and the maximum rise to the
    /// number of pairs, if that is larger.
    pub fn bulk(self) -> MapBulkBuilder {
        MapBulkBuilder { settings: self, entries: Vec::new(), dropped: None }
    }

    fn value_bits(self) -> Result<u32, Error> {
        match self.value_bits {
            bits @ 1..=MAX_VALUE_BITS => Ok(bits),
            bits => Err(invalid("value_bits", bits, format_args!("from 1 to {MAX_VALUE_BITS}"))),
        }
    }

    fn outline(self) -> Result<Outline, Error> {
        let (value_bits, mut outline) = (self.value_bits()?, self.plan.outline::<Valued>()?);
        let (needed, pairs) = (outline.blank.fingerprint_bits, outline.terms.max_capacity);
        if needed + value_bits > 64 {
            let (spare, left) = (64 - needed, 64 - value_bits);
            let expected = format_args!(
                "at most {spare}, since {pairs} pairs at this rate need {needed} of a hash's 64 \
                 bits as their fingerprint; the {left} that are left need fewer pairs, or a rate \
                 of at least {:e}",
                sizing::share(pairs.max(1), left)
            );
            return Err(invalid("value_bits", value_bits, expected));
        }
        outline.blank.value_bits = value_bits;
        outline.slots = Valued::slots_for(outline.terms.capacity, outline.blank.table_bits())?;
        Ok(outline)
    }
}

/// Builds a map when the number of pairs is not known in advance, from [`MapBuilder::bulk`].
///
/// It keeps 8 bytes a pair, and sorting takes as much again. Building takes linear time, and has no
/// limit on the values of a key. But thousands on one key slow the lookups of its neighbours.
///
/// ```
/// let mut builder = rsqf::RsqfMap::builder(0, 0.01, 4).bulk();
/// for (place, word) in (0..).zip("to be or not to be".split(' ')) {
///     builder.push(word, place)?;
/// }
/// assert!(builder.build()?.get("be").eq([1, 5]));
/// # Ok::<(), rsqf::Error>(())
/// ```
#[derive(Clone)]
pub struct MapBulkBuilder {
    settings: MapBuilder,
    /// Hashes whose last bits have given way to the value. No fingerprint will reach so far.
    entries: Vec<u64>,
    /// How many repeats have been dropped, if they are to be.
    dropped: Option<usize>,
}

impl MapBulkBuilder {
    /// Keeps one copy of each pair, and sizes the map by those. The builder's memory then follows
    /// them too. It is not for callers that remove a pair as often as they pushed it.
    #[must_use]
    pub fn distinct(self) -> Self {
        Self { dropped: self.dropped.or(Some(0)), ..self }
    }

    /// Adds a copy of the pair. Fails if the value does not fit, or memory runs out.
    #[inline]
    pub fn push(&mut self, key: impl Key, value: u64) -> Result<(), Error> {
        self.push_hash(key.hash_key(self.settings.plan.seed), value)
    }

    /// [`Self::push`] for a key that is already hashed. Heed the warning on [`RsqfMap::insert_hash`].
    #[inline]
    pub fn push_hash(&mut self, hash: u64, value: u64) -> Result<(), Error> {
        let value_bits = self.settings.value_bits()?;
        if value > low_bits(value_bits) {
            return Err(too_wide(value, value_bits));
        }
        if self.entries.len() == self.entries.capacity() {
            self.make_room()?;
        }
        self.entries.push(hash & !low_bits(value_bits) | value);
        Ok(())
    }

    /// Drops repeats if it may, and then grows only if that frees less than half.
    #[cold]
    fn make_room(&mut self) -> Result<(), Error> {
        if self.dropped.is_none() {
            return Ok(try_reserve(&mut self.entries, 1)?);
        }
        self.sort();
        let more = self.entries.len().max(1024);
        Ok(try_reserve(&mut self.entries, more)?)
    }

    fn sort(&mut self) {
        sort_hashes(&mut self.entries);
        if let Some(dropped) = &mut self.dropped {
            let before = self.entries.len();
            self.entries.dedup();
            *dropped = dropped.saturating_add(before - self.entries.len());
        }
    }

    /// The number of pairs so far, repeats included.
    pub fn len(&self) -> usize {
        self.entries.len().saturating_add(self.dropped.unwrap_or(0))
    }

    /// Whether there are no pairs yet.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// The map. Fails as [`MapBuilder::build`] does.
    pub fn build(mut self) -> Result<RsqfMap, Error> {
        self.sort();
        let plan = self.settings.plan.holding(self.entries.len());
        let settings = MapBuilder { plan, ..self.settings };
        let Outline { terms, blank, slots } = settings.outline()?;
        let contents = Valued::write(blank, slots, Chunked(self.entries.into_iter()))?;
        Ok(RsqfMap { store: Store::new(contents, terms) })
    }
}

impl core::fmt::Debug for MapBulkBuilder {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("MapBulkBuilder").field("len", &self.len()).finish_non_exhaustive()
    }
}

impl RsqfMap {
    /// [`RsqfMap::new`], with a choice of seed, growth and way of building.
    pub fn builder(capacity: usize, false_positive_rate: f64, value_bits: u32) -> MapBuilder {
        let plan = Plan::new(Kind::MAP, capacity, Precision::Rate(false_positive_rate));
        MapBuilder { plan, value_bits }
    }

    /// A map of exactly these pairs, as by [`MapBulkBuilder`]. It is full: resize it to add more.
    pub fn from_pairs<K: Key>(
        pairs: impl IntoIterator<Item = (K, u64)>,
        false_positive_rate: f64,
        value_bits: u32,
    ) -> Result<RsqfMap, Error> {
        let settings = RsqfMap::builder(0, false_positive_rate, value_bits);
        // Bad settings are refused before the input is used up.
        settings.outline()?;
        let mut builder = settings.bulk();
        pairs.into_iter().try_for_each(|(key, value)| builder.push(key, value))?;
        builder.build()
    }
}
