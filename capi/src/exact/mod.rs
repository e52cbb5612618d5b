//! `rsqf_exact`: the calls on an exact counting filter as a whole.

mod keys;

use crate::calls::*;
use cqf::{ExactCqf, ExactCqfView};

/// An exact map from integers to counts, or a view of a stored one. It is Rust's `ExactCqf`.
pub enum Exact {
    Owned(ExactCqf),
    View(ExactCqfView<'static>, Lent),
}

/// A map for keys below 2^`key_bits`, which is from 1 to 64. It has room for `distinct_keys` before
/// it first grows, and grows without limit.
#[unsafe(no_mangle)]
pub extern "C" fn rsqf_exact_new(
    key_bits: u32,
    distinct_keys: usize,
    out: Option<&mut MaybeUninit<*mut Exact>>,
) -> Status {
    rsqf_exact_new_with(key_bits, distinct_keys, RSQF_DEFAULT_SEED, 0, out)
}

/// `rsqf_exact_new` with a seed and, unless `grow_to` is 0, a limit on distinct keys.
#[unsafe(no_mangle)]
pub extern "C" fn rsqf_exact_new_with(
    key_bits: u32,
    distinct_keys: usize,
    seed: u64,
    grow_to: usize,
    out: Option<&mut MaybeUninit<*mut Exact>>,
) -> Status {
    let settings = ExactCqf::builder(key_bits, distinct_keys).seed(seed);
    let settings = if grow_to == 0 { settings } else { settings.grow_to(grow_to) };
    create([], out, || Ok(Exact::Owned(settings.build()?)))
}

/// Lists each key with its count, in an order that depends on the keys, the seed and `key_bits`.
#[unsafe(no_mangle)]
pub extern "C" fn rsqf_exact_iter<'a>(
    filter: Option<&'a Exact>,
    out: Option<&mut MaybeUninit<*mut Iter<'a>>>,
) -> Status {
    let taken = held(&filter);
    create(taken, out, || either!(Exact, filter, |filter| Iter::new(taken, filter.iter())))
}

recounting_calls!("rsqf_exact", Exact);
info_calls!("rsqf_exact", Exact, |f| info!(f, f.distinct(), f.total(), 0.0));
sizing_calls!("rsqf_exact", Exact);
combining_calls!("rsqf_exact", Exact);
storage_calls!("rsqf_exact", Exact, ExactCqf, ExactCqfView, to_exact_cqf);
