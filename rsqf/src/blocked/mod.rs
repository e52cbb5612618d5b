//! The membership filter with one block in each cache line, and its view.

mod contents;
mod files;

use crate::calls::*;
use crate::{Rsqf, RsqfView};
use contents::Blocked;

/// A quotient filter that nearly always touches one cache line for a key, as a blocked Bloom filter
/// does, and still removes, merges and resizes.
///
/// It has the calls of [`Rsqf`], keeps the same fingerprints, and gives the same answers. It is
/// faster, above all on changes. From 100,000 keys it takes under 12 bits a key at rates of 1% and
/// above, and at most 2.5 more than `Rsqf` down to one in a million. For many small filters use `Rsqf`.
///
/// Fingerprints that their line has no room for go to a second, small table. So no insert fails below
/// the capacity, however the keys fall. That table grows if many keys have many copies each.
///
/// ```
/// let mut seen = rsqf::BlockedRsqf::new(1_000_000, 0.01)?;
/// seen.insert_many(&["ada", "grace"])?;
/// assert!(seen.remove("ada") && seen.contains("grace"));
///
/// let smaller = seen.to_rsqf()?;
/// assert!(smaller.contains("grace") && smaller.memory_bytes() < seen.memory_bytes());
/// # Ok::<(), rsqf::Error>(())
/// ```
pub struct BlockedRsqf {
    store: Filter<Blocked<'static>>,
}

/// A [`BlockedRsqf`] read in place from borrowed bytes, at any alignment. It is as fast as an owned one
/// if they start on a multiple of 64, as a mapped file does. Otherwise a key touches two lines.
pub struct BlockedRsqfView<'a> {
    store: Store<'a, Blocked<'a>>,
}

changing_calls!(BlockedRsqf, BlockedBuilder, Kind::BLOCKED);
lookup_calls!(BlockedHashes, Blocked, BlockedRsqf, for BlockedRsqf, BlockedRsqfView<'_>);
building_calls!(BlockedBuilder, BlockedBulkBuilder, Blocked, BlockedRsqf);
rsqf_core::builder_calls!(BlockedBuilder, BlockedRsqf, Blocked);
rsqf_core::iterator_calls!(BlockedHashes of u64, BlockedRsqf, BlockedRsqfView, BlockedHashes::new, |_| |hash| hash);
rsqf_core::reading_calls!(BlockedRsqf, BlockedRsqfView, for BlockedRsqf as "BlockedRsqf", BlockedRsqfView<'_> as "BlockedRsqfView");
rsqf_core::storage_calls!(BlockedRsqf, BlockedRsqfView, to_blocked_rsqf, Kind::BLOCKED);
rsqf_core::sizing_calls!(BlockedRsqf);
rsqf_core::rate_calls!(BlockedRsqf, BlockedRsqfView);
rsqf_core::combining_calls!(BlockedRsqf, BlockedRsqfView, for BlockedRsqf, BlockedRsqfView<'_>);

impl BlockedRsqf {
    /// The same fingerprints, seed and limits as a [`Rsqf`] or a view of one, in linear time.
    ///
    /// Fails if an unverified view is damaged, or memory runs out.
    pub fn from_rsqf<'a>(filter: impl Into<RsqfView<'a>>) -> Result<BlockedRsqf, Error> {
        Ok(BlockedRsqf { store: filter.into().store.converted(Kind::BLOCKED)? })
    }

    /// The same fingerprints, seed and limits as a [`Rsqf`], in linear time. Fails if memory runs out.
    pub fn to_rsqf(&self) -> Result<Rsqf, Error> {
        self.as_view().to_rsqf()
    }
}

impl BlockedRsqfView<'_> {
    /// As [`BlockedRsqf::to_rsqf`]. Also fails if an unverified view is damaged.
    pub fn to_rsqf(&self) -> Result<Rsqf, Error> {
        Ok(Rsqf { store: self.store.converted(Kind::MEMBERSHIP)? })
    }
}
