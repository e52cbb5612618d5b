//! Choosing a filter's seed and growth, and building one from all its keys at once.

use crate::counters::{Counters, Counting};
use crate::mixer::Mixer;
use crate::{Cqf, Error, ExactCqf, Key};
use alloc::vec::Vec;
use rsqf_core::sizing::DEFAULT_SEED;
use rsqf_core::{Outline, Owned, Plan, Store, error};
use rsqf_kernel::{Chunked, Item, sort_hashes, try_reserve};

/// Counters of ascending `items`, with room up to `plan`'s capacity.
pub(crate) fn from_sorted(plan: Plan, items: &[impl Item]) -> Result<Counting<'static>, Error> {
    let equals = items.chunk_by(|a, b| a.hash() == b.hash());
    let distinct = equals.filter(|equal| equal.iter().any(|item| item.count() > 0)).count();
    let Outline { terms, blank, .. } = plan.holding(distinct).outline::<Counters>()?;
    let fingerprint = |index: usize| items[index].hash() >> (64 - blank.fingerprint_bits);
    if let Some(index) = (1..items.len()).find(|&i| fingerprint(i - 1) > fingerprint(i)) {
        let found = format_args!("descending at index {index}");
        return Err(error::invalid("hashes", found, "ascending; a BulkBuilder takes any order"));
    }
    let source = || Chunked(items.iter().map(|item| (item.hash(), item.count())));
    let slots = Counters::slots_to_fit(terms.capacity, blank.fingerprint_bits, source)?;
    Ok(Store::new(Counters::write(blank, slots, source())?, terms))
}

/// The settings of a [`Cqf`], from [`Cqf::builder`]. They are checked when it is built.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Builder(pub(crate) Plan);

rsqf_core::builder_calls!(Builder, Cqf, Counters, SyncCqf);

impl Builder {
    /// Collects keys first and sizes the filter afterwards. The capacity and the maximum rise to
    /// the number of distinct keys, if that is larger.
    pub fn bulk(self) -> BulkBuilder {
        BulkBuilder { settings: self, pairs: Vec::new() }
    }

    /// A filter that counts ascending hashes, in linear time with no other memory. It is sized as by
    /// [`Builder::bulk`]. Also fails if their fingerprints are out of order.
    ///
    /// **Not for the hashes from another filter's [`iter`](Cqf::iter)**, unless this one's fingerprints
    /// are no longer than that one's: their low bits are gone, so its keys would be lost.
    pub fn build_from_sorted_hashes(self, hashes: &[u64]) -> Result<Cqf, Error> {
        Ok(Cqf { store: from_sorted(self.0, hashes)? })
    }

    /// [`Builder::build_from_sorted_hashes`] for each `(hash, count)`, with repeats summed. Also fails
    /// if a count passes `u64::MAX`.
    pub fn build_from_sorted_counts(self, pairs: &[(u64, u64)]) -> Result<Cqf, Error> {
        Ok(Cqf { store: from_sorted(self.0, pairs)? })
    }
}

/// Builds a [`Cqf`] when the number of distinct keys is not known in advance.
///
/// Its memory follows the distinct keys, at up to 96 bytes each, and not the calls. Building takes
/// linear time.
///
/// ```
/// let mut builder = cqf::BulkBuilder::new(0.001);
/// for word in "to be or not to be".split(' ') {
///     builder.add(word, 1)?;
/// }
/// assert_eq!(builder.build()?.count("to"), 2);
/// # Ok::<(), cqf::Error>(())
/// ```
#[derive(Clone)]
pub struct BulkBuilder {
    settings: Builder,
    pairs: Vec<(u64, u64)>,
}

impl BulkBuilder {
    /// A builder with the default seed. For another, or for growth, use [`Builder::bulk`].
    pub fn new(false_positive_rate: f64) -> Self {
        Cqf::builder(0, false_positive_rate).bulk()
    }

    /// Adds `n` to the count of `key`. Fails if memory runs out.
    #[inline]
    pub fn add(&mut self, key: impl Key, n: u64) -> Result<(), Error> {
        self.add_hash(key.hash_key(self.settings.0.seed), n)
    }

    /// [`BulkBuilder::add`] for a key that is already hashed. Heed the warning on [`Cqf::from_hashes`].
    #[inline]
    pub fn add_hash(&mut self, hash: u64, n: u64) -> Result<(), Error> {
        if self.pairs.len() == self.pairs.capacity() {
            self.make_room()?;
        }
        self.pairs.push((hash, n));
        Ok(())
    }

    /// Sums repeats, and grows only if that frees less than half.
    #[cold]
    fn make_room(&mut self) -> Result<(), Error> {
        sort_hashes(&mut self.pairs);
        // A sum that would overflow stays in two pairs, for `build` to refuse.
        self.pairs.dedup_by(|next, kept| {
            next.0 == kept.0 && kept.1.checked_add(next.1).map(|sum| kept.1 = sum).is_some()
        });
        let more = self.pairs.len().max(1024);
        Ok(try_reserve(&mut self.pairs, more)?)
    }

    /// The filter. Fails as [`Builder::build`] does, or if a count passes `u64::MAX`.
    pub fn build(mut self) -> Result<Cqf, Error> {
        sort_hashes(&mut self.pairs);
        Ok(Cqf { store: from_sorted(self.settings.0, &self.pairs)? })
    }
}

impl core::fmt::Debug for BulkBuilder {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("BulkBuilder").finish_non_exhaustive()
    }
}

impl Cqf {
    /// A filter that counts these keys, as by [`BulkBuilder`]. Resize it to add new ones.
    pub fn from_keys<K: Key>(
        keys: impl IntoIterator<Item = K>,
        false_positive_rate: f64,
    ) -> Result<Cqf, Error> {
        Self::from_hashes(
            keys.into_iter().map(|key| key.hash_key(DEFAULT_SEED)),
            false_positive_rate,
        )
    }

    /// [`Cqf::from_keys`] for keys that are already hashed, in any order.
    ///
    /// **Not for the hashes from another filter's [`iter`](Cqf::iter)**, unless this one's fingerprints
    /// are no longer than that one's: their low bits are gone, so its keys would be lost.
    pub fn from_hashes(
        hashes: impl IntoIterator<Item = u64>,
        false_positive_rate: f64,
    ) -> Result<Cqf, Error> {
        let mut builder = BulkBuilder::new(false_positive_rate);
        // A bad rate is refused before the input is used up.
        builder.settings.0.outline::<Counters>()?;
        hashes.into_iter().try_for_each(|hash| builder.add_hash(hash, 1))?;
        builder.build()
    }
}

/// The settings of an [`ExactCqf`], from [`ExactCqf::builder`]. They are checked when it is built.
///
/// No builder takes keys one at a time, since the map itself does that without knowing how many.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct ExactBuilder(pub(crate) Plan);

rsqf_core::builder_calls!(ExactBuilder, ExactCqf, Counters, SyncExactCqf);

impl ExactBuilder {
    /// A map of each `(key, count)`, in any order and with repeats summed, in linear time. The
    /// capacity and the maximum rise to the number of distinct keys, if that is larger.
    ///
    /// Also fails if a key is too long, or a count passes `u64::MAX`.
    pub fn build_from_counts(
        self,
        pairs: impl IntoIterator<Item = (u64, u64)>,
    ) -> Result<ExactCqf, Error> {
        let (mixer, mut gathered) = (self.mixer()?, BulkBuilder::new(0.0));
        for (key, n) in pairs {
            gathered.add_hash(mixer.checked_hash(key)?, n)?;
        }
        sort_hashes(&mut gathered.pairs);
        Ok(ExactCqf { store: from_sorted(self.0, &gathered.pairs)? })
    }

    /// Checks the settings.
    pub(crate) fn mixer(&self) -> Result<Mixer, Error> {
        Ok(Mixer { bits: self.0.outline::<Counters>()?.blank.fingerprint_bits, seed: self.0.seed })
    }
}

impl ExactCqf {
    /// A map that counts these keys, as by [`ExactBuilder::build_from_counts`].
    pub fn from_keys(
        key_bits: u32,
        keys: impl IntoIterator<Item = u64>,
    ) -> Result<ExactCqf, Error> {
        Self::builder(key_bits, 0).build_from_counts(keys.into_iter().map(|key| (key, 1)))
    }
}
