//! Merging filters, and the set operations.

use crate::resize::write;
use crate::{Error, Rsqf, RsqfView};
use alloc::vec::Vec;
use core::iter;
use rsqf_core::combine::{align, capacities_after, common_bits, tally};
use rsqf_core::{Core, batch, sizing};
use rsqf_kernel::{Chunked, Merged};

impl Rsqf {
    /// Adds every copy in `other`, in one linear pass, growing as needed.
    ///
    /// The result has the shorter of the two fingerprint lengths (an empty filter has no say), and
    /// so a higher rate than either: see [`Rsqf::merged_rate`]. Fails if that would pass 25%, or
    /// the seeds differ. To keep a rate, build each filter with
    /// [`grow_to`](crate::Builder::grow_to) set to the number of keys in all of them.
    ///
    /// ```
    /// let sized = rsqf::Rsqf::builder(100, 0.01).grow_to(200);
    /// let (mut a, mut b) = (sized.build()?, sized.build()?);
    /// a.insert("a")?;
    /// b.insert("b")?;
    /// a.merge(&b)?;
    /// assert!(a.contains("a") && a.contains("b"));
    /// # Ok::<(), rsqf::Error>(())
    /// ```
    pub fn merge(&mut self, other: &Rsqf) -> Result<(), Error> {
        self.merge_all([other])
    }

    /// [`Rsqf::merge`] for any number of filters or views, in one pass, at a cost a key that grows
    /// with the logarithm of their number. An unverified view is validated first.
    pub fn merge_all<'a>(
        &mut self,
        others: impl IntoIterator<Item: Into<RsqfView<'a>>>,
    ) -> Result<(), Error> {
        let others: Vec<RsqfView<'a>> = batch::try_collect(others.into_iter().map(Into::into))?;
        let views =
            batch::try_collect(iter::once(self.as_view()).chain(others.iter().map(Into::into)))?;
        let (len, bits) = merged_size(&views)?;
        if len == self.core.len {
            return views.iter().try_for_each(|view| view.as_view().verified().map(drop));
        }
        let room = capacities_after(&self.core, len, bits);
        let merged = merge_views(&views, room)?;
        drop(views);
        *self = merged;
        Ok(())
    }

    /// A new filter that holds every copy in `filters`, which may be views, and no room for more.
    ///
    /// Otherwise as [`Rsqf::merge_all`]. Also fails if there is no filter.
    pub fn merged<'a>(filters: impl IntoIterator<Item: Into<RsqfView<'a>>>) -> Result<Rsqf, Error> {
        let views = batch::try_collect(filters.into_iter().map(Into::into))?;
        let len = merged_size(&views)?.0;
        merge_views(&views, (len, len))
    }

    /// The false-positive rate that merging `filters` would give, from their headers alone.
    ///
    /// Fails if the seeds differ, or there is no filter.
    pub fn merged_rate<'a>(
        filters: impl IntoIterator<Item: Into<RsqfView<'a>>>,
    ) -> Result<f64, Error> {
        let (len, bits) = merged_size(&batch::try_collect(filters.into_iter().map(Into::into))?)?;
        Ok(sizing::rate(len, bits))
    }
}

/// The keys in all of `views`, and the length of their fingerprints together.
fn merged_size(views: &[RsqfView<'_>]) -> Result<(usize, u32), Error> {
    let len = views.iter().fold(0usize, |len, view| len.saturating_add(view.len()));
    Ok((len, common_bits(views.iter().map(RsqfView::core))?))
}

fn merge_views(
    views: &[RsqfView<'_>],
    (capacity, max_capacity): (usize, usize),
) -> Result<Rsqf, Error> {
    let (len, bits) = merged_size(views)?;
    views.iter().try_for_each(|view| view.as_view().verified().map(drop))?;
    sizing::check_rate(sizing::rate(len, bits), len, bits)?;
    sizing::check_capacity("the merged length", len, 0, "")?;
    let first = &views[0].core;
    let source = Merged::new(views.iter().map(|view| view.core.table.hashes()))?;
    let table = write(sizing::geometry_for(capacity, bits)?, first.table.token(), source)?;
    Ok(Rsqf { core: Core { len, capacity, max_capacity, ..first.with_table(table) } })
}

/// A filter in which each fingerprint has `rule(copies in left, copies in right)`.
fn combine(
    left: RsqfView<'_>,
    right: RsqfView<'_>,
    rule: fn(u128, u128) -> u128,
) -> Result<Rsqf, Error> {
    let bits = common_bits([&left.core, &right.core].into_iter())?;
    let sides = [left.verified()?, right.verified()?];
    let copies = || {
        let [left, right] =
            sides.each_ref().map(|side| tally(side.hashes().map(|hash| (hash, 1)), bits));
        align(left, right).map(|(hash, left, right)| (hash, rule(left, right) as usize))
    };
    let len = copies().map(|(_, copies)| copies).sum();
    sizing::check_rate(sizing::rate(len, bits), len, bits)?;
    let first = &sides[0].core;
    let source = Chunked(copies().flat_map(|(hash, copies)| iter::repeat_n(hash, copies)));
    let table = write(sizing::geometry_for(len, bits)?, first.table.token(), source)?;
    Ok(Rsqf { core: Core { len, capacity: len, max_capacity: len, ..first.with_table(table) } })
}

macro_rules! set_operations {
    () => {
        /// A new filter with one copy of each fingerprint in either, and no room for more.
        ///
        /// Keys that share a fingerprint then share a copy, so removing one loses the other; a
        /// merge keeps both. It takes linear time, and fails as [`Rsqf::merge`] does.
        pub fn union<'b>(&self, other: impl Into<RsqfView<'b>>) -> Result<Rsqf, Error> {
            combine(self.as_view(), other.into(), |_, _| 1)
        }

        /// A new filter with the copies that both have, and no room for more.
        ///
        /// It finds every key that is in both. A key in only one is found at the other's rate. It
        /// takes linear time, and fails as [`Rsqf::merge`] does.
        pub fn intersection<'b>(&self, other: impl Into<RsqfView<'b>>) -> Result<Rsqf, Error> {
            combine(self.as_view(), other.into(), u128::min)
        }

        /// A new filter without the copies in `other`, and with no room for more.
        ///
        /// If `other` has keys that this one lacks, it can lose keys that share their fingerprints.
        /// It takes linear time, and fails as [`Rsqf::merge`] does.
        pub fn difference<'b>(&self, other: impl Into<RsqfView<'b>>) -> Result<Rsqf, Error> {
            combine(self.as_view(), other.into(), u128::saturating_sub)
        }
    };
}

impl Rsqf {
    set_operations!();
}

impl RsqfView<'_> {
    set_operations!();
}
