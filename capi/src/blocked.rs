//! `rsqf_blocked`.

use crate::calls::*;
use crate::filter::Filter;
use rsqf::{BlockedRsqf, BlockedRsqfSet, BlockedRsqfView};

/// A membership filter with one block in each cache line, or a view of a stored one. It has the calls
/// and the answers of `rsqf_filter`, and is faster and a little larger. It is Rust's `BlockedRsqf`
/// or `BlockedRsqfSet`.
pub enum Blocked {
    Owned(BlockedRsqf),
    Set(BlockedRsqfSet),
    View(BlockedRsqfView<'static>, Lent),
}

multiset_calls!("rsqf_blocked", Blocked, BlockedRsqf, BlockedRsqfSet);
storage_calls!("rsqf_blocked", Blocked, BlockedRsqf, BlockedRsqfView, to_blocked_rsqf);

export! { "rsqf_blocked";
    /// The same fingerprints, seed and limits as an `rsqf_filter`, in linear time.
    fn from_filter(filter: Option<&Filter>, out: Option<&mut MaybeUninit<*mut Blocked>>) -> Status {
        create(held(&filter), out, || {
            let view = Filter::view(filter)?;
            Ok(if view.is_set() { Blocked::Set(BlockedRsqfSet::from_rsqf(view)?) } else { Blocked::Owned(BlockedRsqf::from_rsqf(view)?) })
        })
    }

    /// The way back, also in linear time.
    fn to_filter(filter: Option<&Blocked>, out: Option<&mut MaybeUninit<*mut Filter>>) -> Status {
        create(held(&filter), out, || {
            let view = Blocked::view(filter)?;
            Ok(if view.is_set() { Filter::Set(view.to_set()?.to_rsqf()?) } else { Filter::Owned(view.to_rsqf()?) })
        })
    }
}
