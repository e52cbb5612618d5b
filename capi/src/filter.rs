//! `rsqf_filter`.

use crate::calls::*;
use rsqf::{Rsqf, RsqfView};

/// A membership filter, or a view of a stored one. It is Rust's `Rsqf`.
pub enum Filter {
    Owned(Rsqf),
    View(RsqfView<'static>, Lent),
}

multiset_calls!("rsqf_filter", Filter, Rsqf);
membership_calls!("rsqf_filter", Filter);
hashing_calls!("rsqf_filter", Filter);
info_calls!("rsqf_filter", Filter, |f| info!(f, f.len(), f.len() as u128, f.false_positive_rate()));
sizing_calls!("rsqf_filter", Filter);
rate_calls!("rsqf_filter", Filter);
combining_calls!("rsqf_filter", Filter);
storage_calls!("rsqf_filter", Filter, Rsqf, RsqfView, to_rsqf);
