//! The membership filter on two planes, and its view.

use crate::calls::*;
use rsqf_kernel::Multiset;

/// A rank-and-select quotient filter: a multiset of keys' fingerprints.
///
/// It never loses a key as long as you remove only what you inserted. A call on one key takes
/// constant time on average and touches two or three cache lines. On a filter larger than the CPU's
/// cache, the batch calls are several times faster. It takes about `(log2(1 / rate) + 3) / 0.95` bits a
/// key; [`BlockedRsqf`](crate::BlockedRsqf) is faster for a bit or two more.
///
/// ```
/// let mut seen = rsqf::Rsqf::new(1_000, 0.001)?;
/// seen.insert_many(&["ada", "grace"])?;
///
/// let mut found = [false; 2];
/// seen.contains_many(&["grace", "edsger"], &mut found);
/// assert_eq!(found, [true, false]);
/// # Ok::<(), rsqf::Error>(())
/// ```
pub struct Rsqf {
    pub(crate) store: Filter<Multiset<'static>>,
}

/// A filter read in place from borrowed bytes, at any alignment, as fast as an owned one.
///
/// ```
/// use rsqf::{Rsqf, RsqfView};
///
/// let bytes = Rsqf::from_keys(["a", "b"], 0.01)?.to_bytes();
/// let view = RsqfView::new(&bytes)?;
/// assert!(view.contains("a"));
/// # Ok::<(), rsqf::Error>(())
/// ```
pub struct RsqfView<'a> {
    pub(crate) store: Store<'a, Multiset<'a>>,
}

changing_calls!(Rsqf, Builder, Kind::MEMBERSHIP);
lookup_calls!(Hashes, Multiset, Rsqf, for Rsqf, RsqfView<'_>);
building_calls!(Builder, BulkBuilder, Multiset, Rsqf);
rsqf_core::builder_calls!(Builder, Rsqf, Multiset, SyncRsqf);
rsqf_core::iterator_calls!(Hashes of u64, Rsqf, RsqfView, Hashes::new, |_| |hash| hash);
rsqf_core::reading_calls!(Rsqf, RsqfView, for Rsqf as "Rsqf", RsqfView<'_> as "RsqfView");
rsqf_core::storage_calls!(Rsqf, RsqfView, to_rsqf, Kind::MEMBERSHIP);
rsqf_core::sizing_calls!(Rsqf);
rsqf_core::rate_calls!(Rsqf, RsqfView);
rsqf_core::combining_calls!(Rsqf, RsqfView, for Rsqf, RsqfView<'_>);

impl Rsqf {
    /// A filter of a given shape, with `slots` rounded up to a multiple of 64. Its capacity is 95%
    /// of them.
    ///
    /// Fails unless `remainder_bits` is from 2 to 58, and at most 64 together with `log2(slots)`.
    pub fn with_slots(slots: usize, remainder_bits: u32) -> Result<Rsqf, Error> {
        Ok(Rsqf { store: Outline::with_slots(Kind::MEMBERSHIP, slots, remainder_bits)?.empty()? })
    }
}
