//! `rsqf_blocked`.

use crate::calls::*;
use crate::filter::Filter;
use rsqf::{BlockedRsqf, BlockedRsqfView};

/// A membership filter with one block in each cache line, or a view of a stored one. It has the calls
/// and the answers of `rsqf_filter`, and is faster and a little larger. It is Rust's `BlockedRsqf`.
pub enum Blocked {
    Owned(BlockedRsqf),
    View(BlockedRsqfView<'static>, Lent),
}

multiset_calls!("rsqf_blocked", Blocked, BlockedRsqf);
membership_calls!("rsqf_blocked", Blocked);
hashing_calls!("rsqf_blocked", Blocked);
info_calls!("rsqf_blocked", Blocked, |f| info!(
    f,
    f.len(),
    f.len() as u128,
    f.false_positive_rate()
));
sizing_calls!("rsqf_blocked", Blocked);
rate_calls!("rsqf_blocked", Blocked);
combining_calls!("rsqf_blocked", Blocked);
storage_calls!("rsqf_blocked", Blocked, BlockedRsqf, BlockedRsqfView, to_blocked_rsqf);

export! { "rsqf_blocked";
    /// The same fingerprints, seed and limits as an `rsqf_filter`, in linear time.
    fn from_filter(filter: Option<&Filter>, out: Option<&mut MaybeUninit<*mut Blocked>>) -> Status {
        create(held(&filter), out, || Ok(Blocked::Owned(BlockedRsqf::from_rsqf(Filter::view(filter)?)?)))
    }

    /// The way back, also in linear time.
    fn to_filter(filter: Option<&Blocked>, out: Option<&mut MaybeUninit<*mut Filter>>) -> Status {
        create(held(&filter), out, || Ok(Filter::Owned(Blocked::view(filter)?.to_rsqf()?)))
    }
}
