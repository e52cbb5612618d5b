//! `rsqf_exact`: the calls on an exact counting filter as a whole.

mod keys;

use crate::calls::*;
use crate::iter::Iter;
use crate::key::RSQF_DEFAULT_SEED;
use cqf::{ExactCqf, ExactCqfView};

/// An exact map from integers to counts, or a view of a stored one. It is Rust's `ExactCqf`.
pub enum Exact {
    Owned(ExactCqf),
    View(ExactCqfView<'static>, Lent),
}

/// Gives the new count of a key.
pub type Recount = Option<unsafe extern "C" fn(context: *mut c_void, key: u64, count: u64) -> u64>;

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

export! { "rsqf_exact";
    /// Gives each key its largest count here or in any of `len` others, in one pass. Fails as `merge` does.
    fn union_with(filter: *mut Exact, others: *const *const Exact, len: usize) -> Status {
        // SAFETY: the header's rules on arrays and handles.
        unsafe { Exact::combine(filter, others, len, |map, views| Ok(Exact::owned(map)?.union_with(views)?)) }
    }
}

comparing_call! { "rsqf_exact", Exact,
    /// A new map without any key that `other` has, whatever its count.
    without = |own, other| Exact::Owned(own.without(other)?)
}

recounting_call!("rsqf_exact", Exact, Recount);
info_calls!("rsqf_exact", Exact, |f| info!(exact f, f.distinct(), f.total()));
room_calls!("rsqf_exact", Exact);
capacity_calls!("rsqf_exact", Exact);
merging_calls!("rsqf_exact", Exact);
intersection_call!("rsqf_exact", Exact);
difference_call!("rsqf_exact", Exact);
storage_calls!("rsqf_exact", Exact, ExactCqf, ExactCqfView, to_exact_cqf);
