//! The calls that write a map's table afresh: relabelling, thinning and merging.

use super::contents::Valued;
use crate::{Error, RsqfMap, RsqfMapView};
use rsqf_core::{Contents, Owned, Store};
use rsqf_kernel::{Chunked, Source};

impl RsqfMap {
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
    pub fn map_values(&mut self, mut new: impl FnMut(u64) -> Option<u64>) -> Result<(), Error> {
        self.rewrite(|_, value| new(value))
    }

    /// Keeps the pairs whose fingerprint and value `keep` accepts, in the order of [`Self::pairs`].
    /// Otherwise as [`Self::map_values`].
    ///
    /// Dropping a key's [`fingerprint`](Self::fingerprint) every time also loses any key that shares it.
    pub fn retain(&mut self, mut keep: impl FnMut(u64, u64) -> bool) -> Result<(), Error> {
        self.rewrite(|fingerprint, value| keep(fingerprint, value).then_some(value))
    }

    fn rewrite(&mut self, mut new: impl FnMut(u64, u64) -> Option<u64>) -> Result<(), Error> {
        let (layout, mut outcome) = (self.store.contents.layout, Ok(()));
        let pairs = self.store.entries().items().map(|entry| layout.split(entry));
        let entries = pairs
            .filter_map(|(fingerprint, value)| Some((fingerprint, new(fingerprint, value)?)))
            .map_while(|(fingerprint, value)| match layout.checked(fingerprint, value) {
                Ok(_) => Some(fingerprint | value),
                Err(error) => {
                    outcome = Err(error);
                    None
                }
            });
        let written =
            Valued::write(self.store.contents.blank(), self.slots(), Chunked(entries.fuse()))?;
        outcome.map(|()| self.store.contents = written)
    }

    /// **Cuts this map's fingerprints to those of `other`, if they are shorter,** and adds every pair
    /// in it, however many a key then has. So a merge with a small map can leave a large one with a
    /// high rate and little room, for good. [`Self::merge_within`] refuses to do that.
    ///
    /// To keep a rate, make every part with [`Self::empty_like`], from a map that is sized for the
    /// whole. It takes one linear pass, and grows as needed.
    ///
    /// Fails if the rate would pass 25%, or the maps differ in seed or in `value_bits`.
    pub fn merge(&mut self, other: &RsqfMap) -> Result<(), Error> {
        self.merge_all([other])
    }

    /// [`Self::merge`] for any number of maps or views, in one pass. An unverified view is validated
    /// first.
    pub fn merge_all<'a>(
        &mut self,
        others: impl IntoIterator<Item: Into<RsqfMapView<'a>>>,
    ) -> Result<(), Error> {
        self.store.merge_all(others.into_iter().map(|other| other.into().store))
    }

    /// A new map with the pairs of all `maps`, which may be views, sized to its contents.
    ///
    /// Otherwise as [`Self::merge_all`]. Also fails if there is no map.
    pub fn merged<'a>(maps: impl IntoIterator<Item: Into<RsqfMapView<'a>>>) -> Result<Self, Error> {
        Ok(Self { store: Store::merged(maps.into_iter().map(|map| map.into().store))? })
    }
}
