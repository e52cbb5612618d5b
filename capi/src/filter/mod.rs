//! `rsqf_filter`: the calls on a membership filter as a whole.

mod keys;

use crate::handle::{either, handle_methods, info};
use crate::info::Info;
use crate::iter::Iter;
use crate::key::RSQF_DEFAULT_SEED;
use crate::overlap::{Span, held};
use crate::pointers::{answer, create, destroy, input};
use crate::status::{Status, guard};
use rsqf::{Rsqf, RsqfView};
use std::ffi::c_void;
use std::mem::MaybeUninit;

/// A membership filter, or a view of a stored one. It is Rust's `Rsqf`.
pub enum Filter {
    Owned(Rsqf),
    View(RsqfView<'static>, Span),
}

handle_methods!(Filter, Rsqf, RsqfView, to_rsqf);

/// A filter for `capacity` keys, whose false-positive rate is at most the one given when full.
///
/// The rate must be between 0 and 1, and the capacity at most 2^46 (2^29 on 32-bit targets).
#[unsafe(no_mangle)]
pub extern "C" fn rsqf_filter_new(
    capacity: usize,
    false_positive_rate: f64,
    out: Option<&mut MaybeUninit<*mut Filter>>,
) -> Status {
    rsqf_filter_new_with(capacity, false_positive_rate, RSQF_DEFAULT_SEED, 0, out)
}

/// `rsqf_filter_new` with a seed, and the right to grow by itself. Only equal seeds merge.
///
/// Unless `grow_to` is 0, the filter doubles up to that many keys and has the promised rate there.
/// Give filters that will be merged the number of keys in all of them.
#[unsafe(no_mangle)]
pub extern "C" fn rsqf_filter_new_with(
    capacity: usize,
    false_positive_rate: f64,
    seed: u64,
    grow_to: usize,
    out: Option<&mut MaybeUninit<*mut Filter>>,
) -> Status {
    let settings = Rsqf::builder(capacity, false_positive_rate).seed(seed);
    let settings = if grow_to == 0 { settings } else { settings.grow_to(grow_to) };
    create([], out, || Ok(Filter::Owned(settings.build()?)))
}

/// A full filter of exactly these hashes, in any order, in linear time. `seed` is the one that they
/// were made with.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rsqf_filter_from_hashes(
    hashes: *const u64,
    len: usize,
    false_positive_rate: f64,
    seed: u64,
    out: Option<&mut MaybeUninit<*mut Filter>>,
) -> Status {
    create([Span::array(hashes, len)], out, || {
        // SAFETY: the header's rule on arrays.
        let hashes = unsafe { input(hashes, len, "hashes")? };
        let mut builder = Rsqf::builder(0, false_positive_rate).seed(seed).bulk();
        hashes.iter().try_for_each(|&hash| builder.push_hash(hash))?;
        Ok(Filter::Owned(builder.build()?))
    })
}

/// Frees a filter or a view, but not a view's bytes. Like `free`, it ignores null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rsqf_filter_free(filter: *mut Filter) {
    // SAFETY: the header's rule on handles.
    unsafe { destroy(filter) }
}

/// A copy that owns its table, even of a view. An unverified view is validated first.
#[unsafe(no_mangle)]
pub extern "C" fn rsqf_filter_clone(
    filter: Option<&Filter>,
    out: Option<&mut MaybeUninit<*mut Filter>>,
) -> Status {
    Filter::clone(filter, out)
}

/// The sizes and settings.
#[unsafe(no_mangle)]
pub extern "C" fn rsqf_filter_info(
    filter: Option<&Filter>,
    out: Option<&mut MaybeUninit<Info>>,
) -> Status {
    answer(held(&filter), out, || {
        either!(Filter, filter, |filter| {
            Ok(info!(filter, filter.len(), filter.len() as u128, filter.false_positive_rate()))
        })
    })
}

/// Checks every invariant, in linear time, and the checksum of an unverified view.
#[unsafe(no_mangle)]
pub extern "C" fn rsqf_filter_validate(filter: Option<&Filter>) -> Status {
    guard(|| Ok(Filter::as_view(filter)?.validate()?))
}

/// Lists the hash of each copy, with a count of 1. They ascend, and the bits below the fingerprint
/// are zero.
#[unsafe(no_mangle)]
pub extern "C" fn rsqf_filter_iter<'a>(
    filter: Option<&'a Filter>,
    out: Option<&mut MaybeUninit<*mut Iter<'a>>>,
) -> Status {
    let taken = held(&filter);
    create(taken, out, || {
        either!(Filter, filter, |filter| Iter::new(taken, filter.hashes().map(|hash| (hash, 1))))
    })
}

/// Removes every key, and keeps the memory.
#[unsafe(no_mangle)]
pub extern "C" fn rsqf_filter_clear(filter: Option<&mut Filter>) -> Status {
    guard(|| Filter::owned(filter).map(|filter| filter.clear()))
}

/// Changes the capacity, in linear time. The rate when full changes in step with it.
///
/// Fails if that would pass 25%, or the keys would not fit.
#[unsafe(no_mangle)]
pub extern "C" fn rsqf_filter_resize(filter: Option<&mut Filter>, capacity: usize) -> Status {
    guard(|| Ok(Filter::owned(filter)?.resize(capacity)?))
}

/// Takes the least memory that holds the keys, in linear time. The filter is then full, and no
/// longer grows by itself.
#[unsafe(no_mangle)]
pub extern "C" fn rsqf_filter_shrink_to_fit(filter: Option<&mut Filter>) -> Status {
    guard(|| Ok(Filter::owned(filter)?.shrink_to_fit()?))
}

/// Adds everything in `other`, which may be a view, in linear time, growing as needed.
///
/// The result has the shorter of the two fingerprint lengths. Fails if its rate would pass 25%, the
/// seeds differ, or `other` is `filter` itself.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rsqf_filter_merge(filter: *mut Filter, other: *const Filter) -> Status {
    // SAFETY: the header's rule on handles.
    unsafe { Filter::merge(filter, &other, 1) }
}

/// `rsqf_filter_merge` for `len` others, in one pass.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rsqf_filter_merge_all(
    filter: *mut Filter,
    others: *const *const Filter,
    len: usize,
) -> Status {
    // SAFETY: the header's rules on arrays and handles.
    unsafe { Filter::merge(filter, others, len) }
}

/// Writes the file format, which every later release and every platform reads, to the start of a
/// buffer of `len` bytes. It needs and writes `rsqf_info.stored_len` of them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rsqf_filter_to_bytes(
    filter: Option<&Filter>,
    buffer: *mut c_void,
    len: usize,
) -> Status {
    // SAFETY: the header's rule on arrays.
    unsafe { Filter::store(filter, buffer, len) }
}

/// Copies a filter out of exactly its stored bytes, checking the checksum and every invariant.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rsqf_filter_from_bytes(
    bytes: *const c_void,
    len: usize,
    out: Option<&mut MaybeUninit<*mut Filter>>,
) -> Status {
    // SAFETY: the header's rule on arrays.
    unsafe { Filter::from_bytes(bytes, len, out) }
}

/// Reads exactly the stored bytes of a filter in place, at any alignment, after the checks of
/// `rsqf_filter_from_bytes`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rsqf_filter_view(
    bytes: *const c_void,
    len: usize,
    out: Option<&mut MaybeUninit<*mut Filter>>,
) -> Status {
    // SAFETY: the header's rules on arrays and views.
    unsafe { Filter::view(bytes, len, RsqfView::new, out) }
}

/// `rsqf_filter_view` that checks only the header, in constant time.
///
/// If the rest is damaged, answers may be wrong, but every call ends and stays within the bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rsqf_filter_view_unverified(
    bytes: *const c_void,
    len: usize,
    out: Option<&mut MaybeUninit<*mut Filter>>,
) -> Status {
    // SAFETY: the header's rules on arrays and views.
    unsafe { Filter::view(bytes, len, RsqfView::new_unverified, out) }
}
