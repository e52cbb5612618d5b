//! Values on keys.

use super::{Access, Filter, Iter, Listed, Maps, Plain, View};
use crate::batch::{self, Mapped};
use crate::builder::{Builder, Precision};
use crate::contents::Slots;
use crate::store::{NO_LIMIT, write_new};
use crate::values::Packing;
use crate::{Compact, Fingerprint, Fingerprinted, Key, Pause, Result, Store, layout};
use rsqf_kernel::{Changes, Chunked, Lookups, Source, Span};

/// How many keys ahead a batch asks for cache lines.
const AHEAD: usize = 16;

/// The values on one key, ascending, from a map's `get`.
#[derive(Clone)]
#[must_use]
pub struct Values<'a> {
    span: Span<'a>,
    packing: Packing,
}

impl Iterator for Values<'_> {
    type Item = u64;

    #[inline]
    fn next(&mut self) -> Option<u64> {
        self.span.next().map(|place| self.packing.value(self.span.hash(place)))
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.span.size_hint()
    }

    #[inline]
    fn count(self) -> usize {
        self.span.count()
    }
}

impl core::iter::FusedIterator for Values<'_> {}

impl core::fmt::Debug for Values<'_> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_list().entries(self.clone()).finish()
    }
}

impl<'a> Values<'a> {
    #[inline(always)]
    fn of(pairs: &'a Compact<'_>, packing: Packing, hash: u64) -> Self {
        let mask = packing.fingerprint_mask;
        Values { span: pairs.table().span(hash & mask, hash | !mask), packing }
    }

    /// A bit for each value. They must be below 64.
    #[inline]
    fn mask(self) -> u64 {
        self.fold(0, |mask, value| mask | 1 << value)
    }
}

/// Making one, and changing pairs.
impl Plain<Maps, Compact<'static>> {
    /// A map for `capacity` pairs, with values of 1 to 32 bits. When it is full, a key gets another's
    /// values at no more than this rate.
    ///
    /// A pair takes what a key does in an `Rsqf`, and `value_bits / 0.95` bits more. It fails as
    /// `Rsqf::new` does, or if the fingerprint, of `log2(capacity / rate)` bits, and the value together
    /// pass 64.
    #[inline]
    pub fn new(capacity: usize, false_positive_rate: f64, value_bits: u32) -> Result<Self> {
        Self::builder(capacity, false_positive_rate, value_bits).build()
    }

    /// [`Self::new`], with a choice of seed, growth and way of building.
    pub fn builder(
        capacity: usize,
        false_positive_rate: f64,
        value_bits: u32,
    ) -> Builder<Maps, Store<Compact<'static>>> {
        Builder::new(capacity, Precision::Valued(false_positive_rate, value_bits))
    }

    /// A map of exactly these pairs, in linear time. It has no room for more: for that, use
    /// `builder(..).bulk()`. It fails as [`Self::new`] and [`Self::insert`] do.
    pub fn from_pairs<K: Key>(
        pairs: impl IntoIterator<Item = (K, u64)>,
        false_positive_rate: f64,
        value_bits: u32,
    ) -> Result<Self> {
        let mut bulk = Self::builder(0, false_positive_rate, value_bits).checked_bulk()?;
        pairs.into_iter().try_for_each(|(key, value)| bulk.push(key, value))?;
        bulk.build()
    }

    /// Adds a copy of the pair. It never overwrites, since the value that it found might be another
    /// key's: see [`Self::replace`].
    ///
    /// Fails if the value does not fit, the map is full, or the key has 1,024 values, counting copies
    /// and those of any key with the same fingerprint.
    #[inline]
    pub fn insert(&mut self, key: impl Key, value: u64) -> Result<()> {
        let (pair, value_bits) =
            (self.packing().checked(self.bits(key), value)?, self.value_bits());
        self.parts.change(move |pairs, limit| match pairs.len() < limit {
            true => Ok(pairs.insert_valued(pair, value_bits)?),
            false => Err(Pause::Limit),
        })
    }

    /// [`Self::insert`] for each pair, with their cache misses overlapped. It adds all or none.
    pub fn insert_many<K: Key>(&mut self, pairs: &[(K, u64)]) -> Result<()> {
        let (packing, add_each) = (self.packing(), add_each(self.value_bits()));
        pairs.iter().try_for_each(|&(_, value)| packing.checked(0, value).map(drop))?;
        self.parts.add_batch(&self.packed(pairs), &add_each)
    }

    /// [`Self::insert_many`] for pairs from an iterator, which it may leave partly used if it fails.
    ///
    /// To be able to undo it, it keeps 8 bytes for each pair, and never over 1.5 times the table.
    pub fn try_extend<K: Key>(&mut self, pairs: impl IntoIterator<Item = (K, u64)>) -> Result<()> {
        let (seed, packing, add_each) = (self.seed(), self.packing(), add_each(self.value_bits()));
        let pair = move |(key, value): (K, u64)| packing.checked(key.hash_key(seed), value);
        self.parts.add_stream(&mut batch::stream(pairs, pair), &add_each)
    }

    /// Removes one copy of the pair, and says whether there was one.
    ///
    /// Remove only what you inserted. That [`Self::get`] gave a value is no proof, since it may be
    /// another key's.
    #[inline]
    pub fn remove(&mut self, key: impl Key, value: u64) -> bool {
        self.packing()
            .pair(self.bits(key), value)
            .is_some_and(|pair| self.parts.contents.remove(pair))
    }

    /// [`Self::remove`] for each pair, with their cache misses overlapped. Says how many it removed.
    pub fn remove_many<K: Key>(&mut self, pairs: &[(K, u64)]) -> usize {
        let packing = self.packing();
        // A value that does not fit cannot be there.
        let fitting = pairs.split(|&(_, value)| packing.pair(0, value).is_none());
        fitting.map(|pairs| self.parts.remove_batch(&self.packed(pairs))).sum()
    }

    /// Changes one copy of `key`'s value `old` to `new`, and says whether there was one. It needs no
    /// room. As for [`Self::remove`], the old pair must be one that you inserted.
    ///
    /// Fails if `new` does not fit, or memory runs out.
    pub fn replace(&mut self, key: impl Key, old: u64, new: u64) -> Result<bool> {
        let (hash, packing) = (self.bits(key), self.packing());
        let new = packing.checked(hash, new)?;
        let Some(old) = packing.pair(hash, old) else { return Ok(false) };
        self.parts.change(|pairs, _| Ok(pairs.replace(old, new)?))
    }

    /// Gives each pair the value that `new` makes of its own, or drops it for `None`. It asks once
    /// for each copy, keeps its room, and takes linear time with two tables in memory meanwhile.
    ///
    /// No other pair is lost, so this is the safe way to forget a value. Fails if a new value does
    /// not fit, or memory runs out.
    ///
    /// ```
    /// let mut packs = rsqf::RsqfMap::from_pairs([("a", 1), ("b", 2), ("c", 3)], 1e-6, 8)?;
    /// // Pack 1 is deleted, and pack 3 is folded into pack 2.
    /// packs.map_values(|pack| (pack != 1).then_some(pack.min(2)))?;
    /// assert!(!packs.contains("a") && packs.get("c").eq([2]));
    /// # Ok::<(), rsqf::Error>(())
    /// ```
    pub fn map_values(&mut self, mut new: impl FnMut(u64) -> Option<u64>) -> Result<()> {
        self.rewrite(|_, value| new(value))
    }

    /// Keeps the pairs whose fingerprint and value `keep` accepts, in the order of [`Self::pairs`].
    /// Otherwise as [`Self::map_values`]. Dropping a fingerprint drops every key that has it.
    pub fn retain(&mut self, mut keep: impl FnMut(Fingerprint, u64) -> bool) -> Result<()> {
        self.rewrite(|fingerprint, value| keep(fingerprint, value).then_some(value))
    }

    fn rewrite(&mut self, mut new: impl FnMut(Fingerprint, u64) -> Option<u64>) -> Result<()> {
        let (config, packing, mut outcome) = (self.parts.config, self.packing(), Ok(()));
        let pairs = self.parts.entries().items().map(|pair| Maps::item(&config, pair));
        let unpacked = pairs
            .filter_map(|(fingerprint, value)| {
                Some((fingerprint.to_bits(), new(fingerprint, value)?))
            })
            .map_while(|(bits, value)| {
                outcome = packing.checked(bits, value).map(drop);
                outcome.is_ok().then_some(bits | value)
            });
        let slots = self.parts.contents.table().size();
        let written = write_new(&config, slots, NO_LIMIT, &mut Chunked(unpacked.fuse()))?;
        outcome.map(|()| self.parts.contents = written)
    }

    fn packed<'k, K: Key>(&self, pairs: &'k [(K, u64)]) -> impl batch::Batch<u64> + use<'k, K> {
        let (seed, packing) = (self.seed(), self.packing());
        Mapped(pairs, move |(key, value): &(K, u64)| packing.pack(key.hash_key(seed), *value))
    }
}

/// The way to add a batch of packed pairs.
#[inline]
fn add_each(
    value_bits: u32,
) -> impl Fn(&mut Compact<'static>, &mut &[u64], usize) -> Result<(), Pause> {
    move |pairs, rest, limit| {
        layout::add_each(pairs, rest, limit, |pairs, new| pairs.insert_each_valued(new, value_bits))
    }
}

/// Lookups.
impl<'a, A: Access> Filter<Maps, Store<Compact<'a>>, A> {
    /// All the values of `key`, ascending, with each copy. At the false-positive rate, those of
    /// another key are among them.
    #[inline(always)]
    pub fn get(&self, key: impl Key) -> Values<'_> {
        Values::of(&self.parts.contents, self.packing(), self.bits(key))
    }

    /// [`Self::get`] as a word, with bit `v` set for each value `v`. Fails unless the map's values
    /// have at most 6 bits.
    #[inline]
    pub fn mask(&self, key: impl Key) -> Result<u64> {
        self.check_masks().map(|()| self.get(key).mask())
    }

    /// Whether `key` may have any value. `false` is always right.
    #[inline]
    pub fn contains(&self, key: impl Key) -> bool {
        self.get(key).span.has_more()
    }

    /// Whether `key` may have this value. `false` is always right.
    #[inline]
    pub fn contains_pair(&self, key: impl Key, value: u64) -> bool {
        self.packing()
            .pair(self.bits(key), value)
            .is_some_and(|pair| self.parts.contents.contains(pair))
    }

    /// Calls `found` with the index and the [values](Self::get) of each key in turn, even if it has
    /// none. Their cache misses overlap.
    pub fn get_many<'s, K: Key>(&'s self, keys: &[K], mut found: impl FnMut(usize, Values<'s>)) {
        batch::for_each(&self.hashing(keys), |start, hashes| {
            let (pairs, packing) = (&self.parts.contents, self.packing());
            hashes.iter().take(AHEAD).for_each(|&hash| self.parts.prefetch(hash));
            for (i, &hash) in hashes.iter().enumerate() {
                hashes.get(i + AHEAD).inspect(|&&coming| self.parts.prefetch(coming));
                found(start + i, Values::of(pairs, packing, hash));
            }
        });
    }

    /// [`Self::contains`] for each key, with their cache misses overlapped.
    ///
    /// # Panics
    ///
    /// If the slices differ in length.
    #[track_caller]
    pub fn contains_many<K: Key>(&self, keys: &[K], found: &mut [bool]) {
        batch::check_lengths(keys.len(), found.len());
        self.get_many(keys, |i, mut values| found[i] = values.span.has_more());
    }

    /// [`Self::mask`] for each key. Otherwise as [`Self::contains_many`].
    #[track_caller]
    pub fn mask_many<K: Key>(&self, keys: &[K], masks: &mut [u64]) -> Result<()> {
        batch::check_lengths(keys.len(), masks.len());
        self.check_masks().map(|()| self.get_many(keys, |i, values| masks[i] = values.mask()))
    }

    /// The fingerprint and the value of each copy of a pair, ascending.
    pub fn pairs(&self) -> Iter<Maps, Compact<'_>> {
        self.into_iter()
    }

    /// The number of pairs, counting each copy.
    pub fn len(&self) -> usize {
        self.parts.len()
    }

    /// The width of a value.
    #[inline]
    pub fn value_bits(&self) -> u32 {
        self.parts.config.value_bits
    }

    #[inline]
    fn packing(&self) -> Packing {
        Packing::of_table(self.parts.contents.table().geometry(), self.value_bits())
    }

    #[inline]
    fn check_masks(&self) -> Result<()> {
        let expected = "at most 6 for a mask, which has a bit for each value below 64; use get";
        match self.value_bits() {
            ..=6 => Ok(()),
            bits => Err(crate::error::invalid("the map's value_bits", bits, expected)),
        }
    }
}

impl<'a> View<'a, Maps, Store<Compact<'a>>> {
    /// An owned copy. Fails if an unverified view is damaged, or memory runs out.
    #[inline]
    pub fn to_map(&self) -> Result<Plain<Maps, Compact<'static>>> {
        self.owned()
    }
}
