//! Choosing a filter's seed and growth, and building one from all its keys at once.

use crate::{Error, Key, Rsqf};
use alloc::vec::Vec;
use rsqf_core::{Outline, Plan, Store, batch, sizing};
use rsqf_kernel::{Multiset, Writer, try_reserve, visit_in_order};

/// The settings of a filter, from [`Rsqf::builder`]. They are checked when it is built.
///
/// ```
/// let mut filter = rsqf::Rsqf::builder(0, 0.01).seed(7).grow_to(1_000_000).build()?;
/// for key in 0..10_000 {
///     filter.insert(key)?;
/// }
/// assert!(filter.capacity() < 20_000);
/// # Ok::<(), rsqf::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Builder(pub(crate) Plan);

rsqf_core::builder_calls!(Builder, Rsqf, Multiset, SyncRsqf);

impl Builder {
    /// Collects keys first and sizes the filter afterwards. The capacity and the maximum rise to
    /// the number of keys, if that is larger.
    pub fn bulk(self) -> BulkBuilder {
        BulkBuilder { settings: self, hashes: Vec::new() }
    }

    /// A filter of ascending hashes, in one pass with no other memory. It is sized as by
    /// [`Builder::bulk`]. Also fails if their fingerprints are out of order.
    pub fn build_from_sorted_hashes(self, hashes: &[u64]) -> Result<Rsqf, Error> {
        self.write(hashes.len(), |writer| match writer.push_ascending(hashes)? {
            None => Ok(()),
            Some(index) => Err(rsqf_core::error::invalid(
                "hashes",
                format_args!("descending at index {index}"),
                "ascending; from_hashes takes any order",
            )),
        })
    }

    /// A filter of the `len` hashes that `fill` writes.
    fn write(
        self,
        len: usize,
        fill: impl FnOnce(&mut Writer) -> Result<(), Error>,
    ) -> Result<Rsqf, Error> {
        let Outline { terms, blank, slots } = self.0.holding(len).outline::<Multiset>()?;
        let mut writer = Writer::new(blank.geometry(slots), blank.token)?;
        fill(&mut writer)?;
        Ok(Rsqf { store: Store::new(Multiset::new(writer.finish()?, len), terms) })
    }
}

/// Builds a filter when the number of keys is not known in advance.
///
/// It keeps 8 bytes a key, and sorting takes 2 MiB more. Hashes that share their top ten bits are
/// sorted together, at 16 more bytes each. Building takes linear time, and has no limit on copies of
/// a key.
///
/// ```
/// let mut builder = rsqf::BulkBuilder::new(0.01);
/// for word in "to be or not".split(' ') {
///     builder.push(word)?;
/// }
/// assert!(builder.build()?.contains("be"));
/// # Ok::<(), rsqf::Error>(())
/// ```
#[derive(Clone)]
pub struct BulkBuilder {
    pub(crate) settings: Builder,
    pub(crate) hashes: Vec<u64>,
}

impl BulkBuilder {
    /// A builder with the default seed. For another, or for growth, use [`Builder::bulk`].
    pub fn new(false_positive_rate: f64) -> Self {
        Rsqf::builder(0, false_positive_rate).bulk()
    }

    /// Adds a copy of `key`. Fails if memory runs out.
    #[inline]
    pub fn push(&mut self, key: impl Key) -> Result<(), Error> {
        self.push_hash(key.hash_key(self.settings.0.seed))
    }

    /// [`BulkBuilder::push`] for a key that is already hashed.
    #[inline]
    pub fn push_hash(&mut self, hash: u64) -> Result<(), Error> {
        try_reserve(&mut self.hashes, 1)?;
        self.hashes.push(hash);
        Ok(())
    }

    /// The number of keys so far.
    pub fn len(&self) -> usize {
        self.hashes.len()
    }

    /// Whether there are no keys yet.
    pub fn is_empty(&self) -> bool {
        self.hashes.is_empty()
    }

    /// The filter. Fails as [`Builder::build`] does.
    pub fn build(mut self) -> Result<Rsqf, Error> {
        self.settings.write(self.hashes.len(), |writer| {
            Ok(visit_in_order(&mut self.hashes, |sorted| writer.push_hashes(sorted))?)
        })
    }
}

impl core::fmt::Debug for BulkBuilder {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("BulkBuilder").field("len", &self.len()).finish_non_exhaustive()
    }
}

impl Rsqf {
    /// A filter of exactly these keys, as by [`BulkBuilder`]. It is full: resize it to add more.
    pub fn from_keys<K: Key>(
        keys: impl IntoIterator<Item = K>,
        false_positive_rate: f64,
    ) -> Result<Rsqf, Error> {
        let hashes = keys.into_iter().map(|key| key.hash_key(sizing::DEFAULT_SEED));
        Self::from_hashes(hashes, false_positive_rate)
    }

    /// [`Rsqf::from_keys`] for keys that are already hashed, in any order.
    pub fn from_hashes(
        hashes: impl IntoIterator<Item = u64>,
        false_positive_rate: f64,
    ) -> Result<Rsqf, Error> {
        let settings = Rsqf::builder(0, false_positive_rate);
        // A bad rate is refused before the input is used up.
        settings.0.outline::<Multiset>()?;
        BulkBuilder { settings, hashes: batch::try_collect(hashes)? }.build()
    }
}
