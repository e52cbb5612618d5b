//! Choosing a filter's seed and growth, and building one from all its keys at once.

use crate::counters::{Counters, Size};
use crate::mixer::Mixer;
use crate::{Cqf, Error, ExactCqf, Key};
use alloc::vec::Vec;
use rsqf_core::file::Kind;
use rsqf_core::sizing::{self, DEFAULT_SEED, MAX_CAPACITY, Plan};
use rsqf_core::{Core, error};
use rsqf_kernel::arch::Token;
use rsqf_kernel::{Chunked, Geometry, Item, sort_hashes, try_reserve};

const CAPACITY: &str = "distinct_keys";

/// The number of different hashes among ascending `items`.
fn distinct(items: &[impl Item]) -> usize {
    items
        .chunk_by(|a, b| a.hash() == b.hash())
        .filter(|equal| equal.iter().any(|item| item.count() > 0))
        .count()
}

/// Counters of ascending `items`, with room up to `plan`'s capacity.
fn write(
    kind: Kind,
    plan: Plan,
    bits: u32,
    items: &[impl Item],
) -> Result<Counters<'static>, Error> {
    let size = Size {
        kind,
        seed: plan.seed,
        token: Token::fastest(),
        geometry: sizing::geometry_for(0, bits)?,
    };
    let room = |len| Counters::room_below(plan.capacity, len, bits);
    let mut counters = size
        .write_fitted(room, || Ok(Chunked(items.iter().map(|item| (item.hash(), item.count())))))?;
    counters.set_capacities(plan.capacity, plan.max_capacity(CAPACITY)?);
    Ok(counters)
}

/// The settings of a [`Cqf`], from [`Cqf::builder`]. They are checked when it is built.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Builder(pub(crate) Plan);

impl Builder {
    /// Hashes keys with `seed`, and not the fixed default. Only equal seeds merge.
    pub fn seed(self, seed: u64) -> Self {
        Builder(Plan { seed, ..self.0 })
    }

    /// Lets the filter grow by itself up to `max_distinct_keys`, and have the promised rate there.
    ///
    /// It is also the way to size filters that will be merged: give each the keys in all of them.
    /// Hashes that crowd together make it grow early, so the maximum must fit in memory.
    pub fn grow_to(self, max_distinct_keys: usize) -> Self {
        Builder(Plan { grow_to: Some(max_distinct_keys), ..self.0 })
    }

    /// An empty filter. Fails as [`Cqf::new`] does, or if the maximum is below the capacity.
    pub fn build(self) -> Result<Cqf, Error> {
        Ok(Cqf { counters: Counters::new(Core::planned(self.0, CAPACITY)?, Kind::Counting, 0, 0) })
    }

    /// Collects keys first and sizes the filter afterwards. The capacity and the maximum rise to
    /// the number of distinct keys, if that is larger.
    pub fn bulk(self) -> BulkBuilder {
        BulkBuilder { settings: self, pairs: Vec::new() }
    }

    pub(crate) fn build_from_sorted(self, items: &[impl Item]) -> Result<Cqf, Error> {
        let plan = self.0.holding(distinct(items));
        let bits = plan.fingerprint_bits(plan.max_capacity(CAPACITY)?)?;
        Ok(Cqf { counters: write(Kind::Counting, plan, bits, items)? })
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

    /// [`BulkBuilder::add`] for a key that is already hashed.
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
        self.settings.build_from_sorted(&self.pairs)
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
    pub fn from_hashes(
        hashes: impl IntoIterator<Item = u64>,
        false_positive_rate: f64,
    ) -> Result<Cqf, Error> {
        let mut builder = BulkBuilder::new(false_positive_rate);
        // A bad rate is refused before the input is used up.
        builder.settings.0.fingerprint_bits(0)?;
        hashes.into_iter().try_for_each(|hash| builder.add_hash(hash, 1))?;
        builder.build()
    }
}

/// The settings of an [`ExactCqf`], from [`ExactCqf::builder`]. They are checked when it is built.
///
/// No builder takes keys one at a time, since the map itself does that without knowing how many.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct ExactBuilder {
    key_bits: u32,
    pub(crate) plan: Plan,
}

impl ExactBuilder {
    pub(crate) fn new(key_bits: u32, distinct_keys: usize) -> Self {
        ExactBuilder {
            key_bits,
            plan: Plan { grow_to: Some(MAX_CAPACITY), ..Plan::new(distinct_keys, 0.0) },
        }
    }

    /// Mixes keys with `seed`, and not the fixed default. Only equal seeds merge.
    pub fn seed(self, seed: u64) -> Self {
        ExactBuilder { plan: Plan { seed, ..self.plan }, ..self }
    }

    /// Makes a new key past `max_distinct_keys` an error. By default there is no such limit.
    pub fn grow_to(self, max_distinct_keys: usize) -> Self {
        ExactBuilder { plan: Plan { grow_to: Some(max_distinct_keys), ..self.plan }, ..self }
    }

    /// An empty map. Fails as [`ExactCqf::new`] does, or if the maximum is below the capacity.
    pub fn build(self) -> Result<ExactCqf, Error> {
        let (geometry, max_capacity) = self.sizes()?;
        let core = Core::empty(geometry, self.plan.seed, self.plan.capacity, max_capacity)?;
        Ok(ExactCqf { counters: Counters::new(core, Kind::Exact, 0, 0) })
    }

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
            mixer.check([key].into_iter())?;
            gathered.add_hash(mixer.hash(key), n)?;
        }
        sort_hashes(&mut gathered.pairs);
        self.build_from_sorted(&gathered.pairs)
    }

    pub(crate) fn build_from_sorted(self, items: &[impl Item]) -> Result<ExactCqf, Error> {
        let plan = self.plan.holding(distinct(items));
        plan.max_capacity(CAPACITY)?;
        Ok(ExactCqf { counters: write(Kind::Exact, plan, self.key_bits, items)? })
    }

    pub(crate) fn mixer(&self) -> Result<Mixer, Error> {
        if !(1..=64).contains(&self.key_bits) {
            return Err(error::invalid("key_bits", self.key_bits, "from 1 to 64"));
        }
        Ok(Mixer { bits: self.key_bits, seed: self.plan.seed })
    }

    /// The first geometry, and the maximum capacity.
    pub(crate) fn sizes(&self) -> Result<(Geometry, usize), Error> {
        let (bits, max_capacity) = (self.mixer()?.bits, self.plan.max_capacity(CAPACITY)?);
        Ok((
            sizing::geometry_for(Counters::room_below(self.plan.capacity, 0, bits), bits)?,
            max_capacity,
        ))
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
