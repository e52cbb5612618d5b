//! Resizing and merging. The store does the work, once the rate for ranges is known to hold.

use super::search::{Copies, Lumps};
use super::{ShortRangeFilter, ShortRangeFilterView};
use crate::Error;
use alloc::vec::Vec;
use rsqf_core::error::{self, require_equal};
use rsqf_core::sizing::{self, MAX_RATE};
use rsqf_core::{Store, batch};

impl Lumps<'_> {
    /// Refuses room for `keys` if the rate would then pass `limit`.
    fn check_rate(&self, keys: usize, limit: f64) -> Result<(), Error> {
        let bits = self.store.fingerprint_bits();
        match self.reach.rate(keys, bits) {
            rate if rate > limit => Err(error::rate_too_high(keys, bits, rate, limit)),
            _ => Ok(()),
        }
    }

    /// Refuses a higher maximum whose rate would pass 25%.
    fn check_room(&self, keys: usize) -> Result<(), Error> {
        if keys > self.store.terms.max_capacity { self.check_rate(keys, MAX_RATE) } else { Ok(()) }
    }

    /// Checks that `others` are whole, and map keys as this filter does. Returns the number of keys
    /// in all.
    fn check_alike(&self, others: &[ShortRangeFilterView<'_>]) -> Result<usize, Error> {
        let mut keys = self.store.len();
        for ShortRangeFilterView { parts: Lumps { store, reach }, .. } in others {
            require_equal("max_range_len", self.reach.max_range_len, reach.max_range_len)?;
            require_equal("lump_bits", self.reach.lump_bits.into(), reach.lump_bits.into())?;
            // A key's low bits are the last of its fingerprint, so none can be cut.
            let bits = [self.store.fingerprint_bits(), store.fingerprint_bits()];
            require_equal("fingerprint_bits", bits[0].into(), bits[1].into())?;
            keys = keys.saturating_add(store.len());
        }
        others.iter().try_for_each(ShortRangeFilterView::verify).map(|()| keys)
    }

    /// [`Self::check_alike`], and that there may be room for all their keys.
    fn check_merge(&self, others: &[ShortRangeFilterView<'_>]) -> Result<usize, Error> {
        let keys = self.check_alike(others)?;
        self.check_room(keys).map(|()| keys)
    }
}

fn views<'a>(
    filters: impl IntoIterator<Item: Into<ShortRangeFilterView<'a>>>,
) -> Result<Vec<ShortRangeFilterView<'a>>, Error> {
    batch::try_collect(filters.into_iter().map(Into::into))
}

fn stores(views: Vec<ShortRangeFilterView<'_>>) -> impl Iterator<Item = Copies<'_>> {
    views.into_iter().map(|view| view.parts.store)
}

impl ShortRangeFilter {
    /// Removes every key, and keeps the table.
    pub fn clear(&mut self) {
        self.parts.store.contents.clear();
    }

    /// Sizes the table for `capacity` keys in all, in linear time, with both tables in memory
    /// meanwhile. A filter that may still grow keeps that right.
    ///
    /// Fingerprints keep their length, so the rate when full changes in step with the capacity.
    /// Fails if it would pass 25%, or the keys would not fit. To grow at a promised rate, use the
    /// builder's `grow_to`.
    pub fn resize(&mut self, capacity: usize) -> Result<(), Error> {
        self.parts.check_room(capacity)?;
        self.parts.store.resize(capacity)
    }

    /// Makes room for `additional` new keys now, so that adding them takes no step of growth.
    ///
    /// Fails if they would pass [`Self::max_capacity`], or memory runs out.
    pub fn reserve(&mut self, additional: usize) -> Result<(), Error> {
        self.parts.store.reserve(additional)
    }

    /// Lets the filter grow by itself to `max_capacity` keys and no further. The table stays.
    ///
    /// Fingerprints keep their length, so the rate when full changes in step. Fails if it would
    /// pass 25%, or the filter already holds more keys.
    pub fn set_max_capacity(&mut self, max_capacity: usize) -> Result<(), Error> {
        self.parts.check_room(max_capacity)?;
        self.parts.store.set_max_capacity(max_capacity)
    }

    /// Takes the least memory that holds the keys, in linear time, and so leaves the filter full.
    /// Fails if memory runs out.
    pub fn shrink_to_fit(&mut self) -> Result<(), Error> {
        self.parts.store.shrink_to_fit()
    }

    /// Adds every copy in `other`, in one linear pass. It grows as needed, and past its maximum the
    /// rate rises in step with the keys.
    ///
    /// Fails unless the two have the same seed, longest range and fingerprint length, so make every
    /// part with [`Self::empty_like`] or the same `grow_to`. Also fails if the rate would pass 25%.
    pub fn merge(&mut self, other: &ShortRangeFilter) -> Result<(), Error> {
        self.merge_all([other])
    }

    /// [`Self::merge`] for any number of filters or views, in one pass. An unverified view is
    /// validated first.
    pub fn merge_all<'a>(
        &mut self,
        others: impl IntoIterator<Item: Into<ShortRangeFilterView<'a>>>,
    ) -> Result<(), Error> {
        let others = views(others)?;
        self.parts.check_merge(&others)?;
        self.parts.store.merge_all(stores(others))
    }

    /// [`Self::merge`] with a filter or a view, unless the rate when full would pass `max_rate`.
    pub fn merge_within<'a>(
        &mut self,
        other: impl Into<ShortRangeFilterView<'a>>,
        max_rate: f64,
    ) -> Result<(), Error> {
        sizing::check_rate("max_rate", max_rate)?;
        let others = views([other])?;
        let keys = self.parts.check_merge(&others)?;
        self.parts.check_rate(keys.max(self.max_capacity()), max_rate)?;
        self.parts.store.merge_all(stores(others))
    }

    /// Gives each fingerprint of this filter or of `others` one copy, in linear time. Keys that many
    /// of them have take room only once.
    ///
    /// Keys that share a fingerprint then share that copy, so it is not for callers that remove. It
    /// fails as a merge does.
    pub fn union_with<'a>(
        &mut self,
        others: impl IntoIterator<Item: Into<ShortRangeFilterView<'a>>>,
    ) -> Result<(), Error> {
        let others = views(others)?;
        self.parts.check_alike(&others)?;
        // Only the result shows how many keys they have in common, and so what its rate is.
        let mut united = self.parts.store.try_clone()?;
        united.union_with(stores(others))?;
        self.parts.check_room(united.len()).map(|()| self.parts.store = united)
    }

    /// A new filter with the sum of `filters`, which may be views, sized to its contents.
    ///
    /// Otherwise as [`Self::merge_all`]. Also fails if there is no filter.
    pub fn merged<'a>(
        filters: impl IntoIterator<Item: Into<ShortRangeFilterView<'a>>>,
    ) -> Result<Self, Error> {
        let all = views(filters)?;
        let Some((first, others)) = all.split_first() else {
            return Err(error::invalid("the number of filters", 0, "at least 1"));
        };
        first.parts.check_merge(others)?;
        first.verify()?;
        let reach = first.parts.reach;
        Ok(Self::of(Lumps { store: Store::merged(stores(all))?, reach }))
    }
}
