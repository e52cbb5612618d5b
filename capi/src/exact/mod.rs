//! `rsqf_exact`: the calls on an exact counting filter as a whole.

mod keys;

use crate::handle::{either, handle_methods, info};
use crate::info::Info;
use crate::iter::Iter;
use crate::key::RSQF_DEFAULT_SEED;
use crate::overlap::{Span, held};
use crate::pointers::{answer, create, destroy};
use crate::status::{Status, guard};
use cqf::{ExactCqf, ExactCqfView};
use std::ffi::c_void;
use std::mem::MaybeUninit;

/// An exact map from integers to counts, or a view of a stored one. It is Rust's `ExactCqf`.
pub enum Exact {
    Owned(ExactCqf),
    View(ExactCqfView<'static>, Span),
}

handle_methods!(Exact, ExactCqf, ExactCqfView, to_exact_cqf);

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

/// As `rsqf_filter_free`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rsqf_exact_free(filter: *mut Exact) {
    // SAFETY: the header's rule on handles.
    unsafe { destroy(filter) }
}

/// As `rsqf_filter_clone`.
#[unsafe(no_mangle)]
pub extern "C" fn rsqf_exact_clone(
    filter: Option<&Exact>,
    out: Option<&mut MaybeUninit<*mut Exact>>,
) -> Status {
    Exact::clone(filter, out)
}

/// As `rsqf_filter_info`.
#[unsafe(no_mangle)]
pub extern "C" fn rsqf_exact_info(
    filter: Option<&Exact>,
    out: Option<&mut MaybeUninit<Info>>,
) -> Status {
    answer(held(&filter), out, || {
        either!(Exact, filter, |filter| {
            Ok(info!(filter, filter.distinct(), filter.total(), 0.0))
        })
    })
}

/// As `rsqf_filter_validate`.
#[unsafe(no_mangle)]
pub extern "C" fn rsqf_exact_validate(filter: Option<&Exact>) -> Status {
    guard(|| Ok(Exact::as_view(filter)?.validate()?))
}

/// Lists each key with its count, in an order that depends on the keys, the seed and `key_bits`.
///
/// Adding keys one by one in this order to a map that is too small for them takes quadratic time.
/// Merge the maps instead.
#[unsafe(no_mangle)]
pub extern "C" fn rsqf_exact_iter<'a>(
    filter: Option<&'a Exact>,
    out: Option<&mut MaybeUninit<*mut Iter<'a>>>,
) -> Status {
    let taken = held(&filter);
    create(taken, out, || either!(Exact, filter, |filter| Iter::new(taken, filter.iter())))
}

/// As `rsqf_filter_clear`.
#[unsafe(no_mangle)]
pub extern "C" fn rsqf_exact_clear(filter: Option<&mut Exact>) -> Status {
    guard(|| Exact::owned(filter).map(|filter| filter.clear()))
}

/// Sizes the table for `capacity` distinct keys, in linear time. Fails if it holds more.
#[unsafe(no_mangle)]
pub extern "C" fn rsqf_exact_resize(filter: Option<&mut Exact>, capacity: usize) -> Status {
    guard(|| Ok(Exact::owned(filter)?.resize(capacity)?))
}

/// Takes the least memory that holds the counts, in linear time, and lifts any limit on growth.
#[unsafe(no_mangle)]
pub extern "C" fn rsqf_exact_shrink_to_fit(filter: Option<&mut Exact>) -> Status {
    guard(|| Ok(Exact::owned(filter)?.shrink_to_fit()?))
}

/// Adds every count in `other`, which may be a view, in linear time, growing as needed.
///
/// Fails if the seeds or key lengths differ, a count would pass `UINT64_MAX`, or `other` is
/// `filter` itself.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rsqf_exact_merge(filter: *mut Exact, other: *const Exact) -> Status {
    // SAFETY: the header's rule on handles.
    unsafe { Exact::merge(filter, &other, 1) }
}

/// `rsqf_exact_merge` for `len` others at once.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rsqf_exact_merge_all(
    filter: *mut Exact,
    others: *const *const Exact,
    len: usize,
) -> Status {
    // SAFETY: the header's rules on arrays and handles.
    unsafe { Exact::merge(filter, others, len) }
}

/// As `rsqf_filter_to_bytes`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rsqf_exact_to_bytes(
    filter: Option<&Exact>,
    buffer: *mut c_void,
    len: usize,
) -> Status {
    // SAFETY: the header's rule on arrays.
    unsafe { Exact::store(filter, buffer, len) }
}

/// As `rsqf_filter_from_bytes`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rsqf_exact_from_bytes(
    bytes: *const c_void,
    len: usize,
    out: Option<&mut MaybeUninit<*mut Exact>>,
) -> Status {
    // SAFETY: the header's rule on arrays.
    unsafe { Exact::from_bytes(bytes, len, out) }
}

/// As `rsqf_filter_view`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rsqf_exact_view(
    bytes: *const c_void,
    len: usize,
    out: Option<&mut MaybeUninit<*mut Exact>>,
) -> Status {
    // SAFETY: the header's rules on arrays and views.
    unsafe { Exact::view(bytes, len, ExactCqfView::new, out) }
}

/// As `rsqf_filter_view_unverified`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rsqf_exact_view_unverified(
    bytes: *const c_void,
    len: usize,
    out: Option<&mut MaybeUninit<*mut Exact>>,
) -> Status {
    // SAFETY: the header's rules on arrays and views.
    unsafe { Exact::view(bytes, len, ExactCqfView::new_unverified, out) }
}
