//! `rsqf_cqf`: the calls on a counting filter as a whole.

mod keys;

use crate::handle::{either, handle_methods, info};
use crate::info::Info;
use crate::iter::Iter;
use crate::key::RSQF_DEFAULT_SEED;
use crate::overlap::{Span, held};
use crate::pointers::{answer, create, destroy};
use crate::status::{Status, guard};
use cqf::{Cqf, CqfView};
use std::ffi::c_void;
use std::mem::MaybeUninit;

/// A counting filter, or a view of a stored one. It is Rust's `Cqf`.
pub enum Counter {
    Owned(Cqf),
    View(CqfView<'static>, Span),
}

handle_methods!(Counter, Cqf, CqfView, to_cqf);

/// A filter for `distinct_keys` with any counts. Otherwise as `rsqf_filter_new`.
#[unsafe(no_mangle)]
pub extern "C" fn rsqf_cqf_new(
    distinct_keys: usize,
    false_positive_rate: f64,
    out: Option<&mut MaybeUninit<*mut Counter>>,
) -> Status {
    rsqf_cqf_new_with(distinct_keys, false_positive_rate, RSQF_DEFAULT_SEED, 0, out)
}

/// As `rsqf_filter_new_with`.
#[unsafe(no_mangle)]
pub extern "C" fn rsqf_cqf_new_with(
    distinct_keys: usize,
    false_positive_rate: f64,
    seed: u64,
    grow_to: usize,
    out: Option<&mut MaybeUninit<*mut Counter>>,
) -> Status {
    let settings = Cqf::builder(distinct_keys, false_positive_rate).seed(seed);
    let settings = if grow_to == 0 { settings } else { settings.grow_to(grow_to) };
    create([], out, || Ok(Counter::Owned(settings.build()?)))
}

/// As `rsqf_filter_free`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rsqf_cqf_free(filter: *mut Counter) {
    // SAFETY: the header's rule on handles.
    unsafe { destroy(filter) }
}

/// As `rsqf_filter_clone`.
#[unsafe(no_mangle)]
pub extern "C" fn rsqf_cqf_clone(
    filter: Option<&Counter>,
    out: Option<&mut MaybeUninit<*mut Counter>>,
) -> Status {
    Counter::clone(filter, out)
}

/// As `rsqf_filter_info`.
#[unsafe(no_mangle)]
pub extern "C" fn rsqf_cqf_info(
    filter: Option<&Counter>,
    out: Option<&mut MaybeUninit<Info>>,
) -> Status {
    answer(held(&filter), out, || {
        either!(Counter, filter, |filter| {
            Ok(info!(filter, filter.distinct(), filter.total(), filter.false_positive_rate()))
        })
    })
}

/// As `rsqf_filter_validate`.
#[unsafe(no_mangle)]
pub extern "C" fn rsqf_cqf_validate(filter: Option<&Counter>) -> Status {
    guard(|| Ok(Counter::as_view(filter)?.validate()?))
}

/// Lists each hash with its count. They ascend, and the bits below the fingerprint are zero.
#[unsafe(no_mangle)]
pub extern "C" fn rsqf_cqf_iter<'a>(
    filter: Option<&'a Counter>,
    out: Option<&mut MaybeUninit<*mut Iter<'a>>>,
) -> Status {
    let taken = held(&filter);
    create(taken, out, || either!(Counter, filter, |filter| Iter::new(taken, filter.iter())))
}

/// As `rsqf_filter_clear`.
#[unsafe(no_mangle)]
pub extern "C" fn rsqf_cqf_clear(filter: Option<&mut Counter>) -> Status {
    guard(|| Counter::owned(filter).map(|filter| filter.clear()))
}

/// As `rsqf_filter_resize`.
#[unsafe(no_mangle)]
pub extern "C" fn rsqf_cqf_resize(filter: Option<&mut Counter>, capacity: usize) -> Status {
    guard(|| Ok(Counter::owned(filter)?.resize(capacity)?))
}

/// As `rsqf_filter_shrink_to_fit`.
#[unsafe(no_mangle)]
pub extern "C" fn rsqf_cqf_shrink_to_fit(filter: Option<&mut Counter>) -> Status {
    guard(|| Ok(Counter::owned(filter)?.shrink_to_fit()?))
}

/// As `rsqf_filter_merge`, summing the counts. It also fails if one would pass `UINT64_MAX`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rsqf_cqf_merge(filter: *mut Counter, other: *const Counter) -> Status {
    // SAFETY: the header's rule on handles.
    unsafe { Counter::merge(filter, &other, 1) }
}

/// `rsqf_cqf_merge` for `len` others at once.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rsqf_cqf_merge_all(
    filter: *mut Counter,
    others: *const *const Counter,
    len: usize,
) -> Status {
    // SAFETY: the header's rules on arrays and handles.
    unsafe { Counter::merge(filter, others, len) }
}

/// As `rsqf_filter_to_bytes`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rsqf_cqf_to_bytes(
    filter: Option<&Counter>,
    buffer: *mut c_void,
    len: usize,
) -> Status {
    // SAFETY: the header's rule on arrays.
    unsafe { Counter::store(filter, buffer, len) }
}

/// As `rsqf_filter_from_bytes`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rsqf_cqf_from_bytes(
    bytes: *const c_void,
    len: usize,
    out: Option<&mut MaybeUninit<*mut Counter>>,
) -> Status {
    // SAFETY: the header's rule on arrays.
    unsafe { Counter::from_bytes(bytes, len, out) }
}

/// As `rsqf_filter_view`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rsqf_cqf_view(
    bytes: *const c_void,
    len: usize,
    out: Option<&mut MaybeUninit<*mut Counter>>,
) -> Status {
    // SAFETY: the header's rules on arrays and views.
    unsafe { Counter::view(bytes, len, CqfView::new, out) }
}

/// As `rsqf_filter_view_unverified`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rsqf_cqf_view_unverified(
    bytes: *const c_void,
    len: usize,
    out: Option<&mut MaybeUninit<*mut Counter>>,
) -> Status {
    // SAFETY: the header's rules on arrays and views.
    unsafe { Counter::view(bytes, len, CqfView::new_unverified, out) }
}
