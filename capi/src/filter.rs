//! `rsqf_filter`.

use crate::calls::*;
use rsqf::{Rsqf, RsqfSet, RsqfView};

/// A membership filter, a set, or a view of a stored one. It is Rust's `Rsqf` or `RsqfSet`.
pub enum Filter {
    Owned(Rsqf),
    Set(RsqfSet),
    View(RsqfView<'static>, Lent),
}

multiset_calls!("rsqf_filter", Filter, Rsqf, RsqfSet);
storage_calls!("rsqf_filter", Filter, Rsqf, RsqfView, to_rsqf);
