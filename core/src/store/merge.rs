//! Merging any number of filters in one pass.

use super::{Filter, Store, Terms, View};
use crate::contents::{self, Contents, Entries, Owned};
use crate::sizing::{self, MAX_RATE};
use crate::{Error, batch, error};
use alloc::vec::Vec;
use core::iter;
use rsqf_kernel::{Folded, Merged, Source};

impl<'a, C: Contents<'a>> Store<'a, C> {
    /// The shortest and the longest fingerprints among those of `all` that hold anything.
    ///
    /// Fails unless there is a filter, and they can be combined.
    pub(super) fn bits_among(all: &[Self]) -> Result<(u32, u32), Error> {
        let first =
            all.first().ok_or_else(|| error::invalid("the number of filters", 0, "at least 1"))?;
        if all.iter().any(|one| one.terms.seed != first.terms.seed) {
            return Err(Error::DifferentSeeds);
        }
        let own = first.fingerprint_bits();
        for exact in all.iter().filter(|one| one.terms.kind.is_exact()) {
            error::require_equal("key_bits", own.into(), exact.fingerprint_bits().into())?;
        }
        for one in all {
            let [left, right] = [first, one].map(|map| map.contents.value_bits().into());
            error::require_equal("value_bits", left, right)?;
        }
        let in_use = || all.iter().filter(|one| one.len() > 0).map(Self::fingerprint_bits);
        Ok((in_use().min().unwrap_or(own), in_use().max().unwrap_or(own)))
    }

    fn sum(all: &[Self], size: impl Fn(&C) -> usize) -> usize {
        all.iter().fold(0, |sum, one| sum.saturating_add(size(&one.contents)))
    }

    /// The highest rate that merging `all` can give: that of filters with no key in common.
    pub fn merged_rate(all: impl Iterator<Item = Self>) -> Result<f64, Error> {
        let all = batch::try_collect(all)?;
        Ok(C::Owned::rate(Self::sum(&all, C::len), Self::bits_among(&all)?.0))
    }

    /// The sum of `all`, with no room for more.
    pub fn merged(all: impl Iterator<Item = Self>) -> Result<Filter<C::Owned>, Error> {
        let all = batch::try_collect(all)?;
        let bits = Self::bits_among(&all)?.0;
        let contents = contents::spread(Self::write_sum(&all, bits, 0)?, Self::sum(&all, C::size))?;
        let terms = all[0].terms.fitted(contents.len());
        Store::new(contents, terms).within(MAX_RATE)
    }

    /// The entries of `all`, cut to `bits`, in a table with at least `room`.
    fn write_sum(all: &[Self], bits: u32, room: usize) -> Result<C::Owned, Error> {
        all.iter().try_for_each(Self::verify)?;
        let source = Merged::new(all.iter().map(Self::entries))?;
        all[0].write_about(bits, Self::sum(all, C::weight), room, source)
    }

    /// Contents like these, from a `source` of about the `expected` weight, with at least `room`.
    fn write_about(
        &self,
        bits: u32,
        expected: usize,
        room: usize,
        source: impl Source<Item = C::Item>,
    ) -> Result<C::Owned, Error> {
        let blank = self.contents.blank().with_bits(bits);
        let written: C::Owned = contents::write(
            blank,
            C::Owned::slots_for(expected.max(room), blank.table_bits())?,
            source,
        )?;
        sizing::check_capacity("the merged length", written.len(), 0, "")?;
        // Filters with many keys in common need far less than their sum.
        let fitting = C::Owned::slots_for(written.weight().max(room), blank.table_bits())?;
        if written.size() <= fitting + fitting / 2 {
            return Ok(written);
        }
        contents::write(blank, fitting, Entries::new(written))
    }
}

impl<C: Owned> Filter<C> {
    /// This filter, unless its rate passes `limit`.
    pub(super) fn within(self, limit: f64) -> Result<Self, Error> {
        self.check_rate(self.len(), limit).map(|()| self)
    }

    /// This filter, and then `others`.
    fn and<'s, 'b: 's>(&'s self, others: &'s [View<'b, C>]) -> Result<Vec<View<'s, C>>, Error> {
        batch::try_collect(
            iter::once(self.as_borrowed()).chain(others.iter().map(Store::as_borrowed)),
        )
    }

    /// Adds the entries of `others`. It keeps its room, as far as shorter fingerprints allow.
    pub fn merge_all<'b>(
        &mut self,
        others: impl Iterator<Item = View<'b, C>>,
    ) -> Result<(), Error> {
        let others = batch::try_collect(others)?;
        let all = self.and(&others)?;
        let bits = Store::bits_among(&all)?.0;
        if others.iter().all(|other| other.len() == 0) {
            return others.iter().try_for_each(Store::verify);
        }
        let keep = |room| {
            if bits < self.fingerprint_bits() { sizing::within_rate(room, bits) } else { room }
        };
        let mut kept = self.outline();
        kept.terms.capacity = keep(kept.terms.capacity);
        kept.terms.max_capacity = keep(kept.terms.max_capacity);
        let contents = Store::write_sum(&all, bits, kept.room::<C>())?;
        drop(all);
        *self = Self::holding(contents, kept.terms).within(MAX_RATE)?;
        Ok(())
    }

    /// Adds the entries of `other`, unless that costs room, or gives over `max_rate` when full.
    pub fn merge_within(&mut self, other: View<'_, C>, max_rate: f64) -> Result<(), Error> {
        sizing::check_rate("max_rate", max_rate)?;
        let (others, limit, keys) = ([other], max_rate.min(MAX_RATE), self.terms.max_capacity);
        let all = self.and(&others)?;
        let fingerprint_bits = Store::bits_among(&all)?.0;
        let rate = C::rate(keys, fingerprint_bits);
        if fingerprint_bits < self.fingerprint_bits() && rate > limit {
            return Err(Error::RateTooHigh { keys, fingerprint_bits, rate, limit });
        }
        let contents = Store::write_sum(&all, fingerprint_bits, self.outline().room::<C>())?;
        drop(all);
        let merged = Self::holding(contents, self.terms);
        merged.check_rate(merged.terms.max_capacity, limit).map(|()| *self = merged)
    }

    /// Gives each fingerprint of any filter one copy, or its largest count. They keep their length.
    pub fn union_with<'b>(
        &mut self,
        others: impl Iterator<Item = View<'b, C>>,
    ) -> Result<(), Error> {
        let others = batch::try_collect(others)?;
        let (all, bits) = (self.and(&others)?, self.fingerprint_bits());
        let shortest = Store::bits_among(&all)?.0;
        error::require_equal("fingerprint_bits", bits.into(), shortest.min(bits).into())?;
        all.iter().try_for_each(Store::verify)?;
        // How much they have in common shows only afterwards. Its own table is the likely size.
        let (sum, room) = (Store::sum(&all, Contents::weight), self.outline().room::<C>());
        let expected = if sum / 2 <= room { room } else { sum };
        let contents = if C::COPIES {
            let merged = Merged::new(all.iter().map(Store::entries))?;
            all[0].write_about(bits, expected, room, Folded::new(merged, bits, u64::max))?
        } else {
            // Within one filter, fingerprints that become one are different keys, whose counts add.
            let cut = all.iter().map(|one| Folded::new(one.entries(), bits, u64::saturating_add));
            all[0].write_about(
                bits,
                expected,
                room,
                Folded::new(Merged::new(cut)?, bits, u64::max),
            )?
        };
        drop(all);
        let united = Self::holding(contents, self.terms);
        *self =
            if united.len() > self.terms.max_capacity { united.within(MAX_RATE)? } else { united };
        Ok(())
    }

    /// A store with these terms, raised as far as `contents` need.
    fn holding(contents: C, terms: Terms) -> Self {
        let [capacity, max_capacity] =
            [terms.capacity, terms.max_capacity].map(|keys| keys.max(contents.len()));
        Store::new(contents, Terms { capacity, max_capacity, ..terms })
    }
}
