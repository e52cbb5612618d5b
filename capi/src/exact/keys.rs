//! `rsqf_exact`: changing and reading counts.

use super::Exact;
use crate::calls::*;

/// Adds `n` to the count of `key`, and gives the new count.
///
/// Fails if the key is too long, the count would pass `UINT64_MAX`, or the key is new and the limit
/// on growth is reached.
#[unsafe(no_mangle)]
pub extern "C" fn rsqf_exact_add(
    filter: Option<&mut Exact>,
    key: u64,
    n: u64,
    out: Option<&mut MaybeUninit<u64>>,
) -> Status {
    answer(held(&filter), out, || Ok(Exact::owned(filter)?.add(key, n)?))
}

/// The count of `key`: 0 if it is absent, or too long.
#[unsafe(no_mangle)]
pub extern "C" fn rsqf_exact_count(
    filter: Option<&Exact>,
    key: u64,
    out: Option<&mut MaybeUninit<u64>>,
) -> Status {
    answer(held(&filter), out, || Ok(either!(Exact, filter, |filter| filter.count(key))))
}

/// Takes `n` from the count of `key`, stopping at 0, and gives what is left.
#[unsafe(no_mangle)]
pub extern "C" fn rsqf_exact_remove(
    filter: Option<&mut Exact>,
    key: u64,
    n: u64,
    out: Option<&mut MaybeUninit<u64>>,
) -> Status {
    answer(held(&filter), out, || Ok(Exact::owned(filter)?.remove(key, n)))
}

/// Sets the count of `key`; 0 deletes it. Fails as `rsqf_exact_add` does.
#[unsafe(no_mangle)]
pub extern "C" fn rsqf_exact_set(filter: Option<&mut Exact>, key: u64, n: u64) -> Status {
    guard(|| Ok(Exact::owned(filter)?.set(key, n)?))
}

/// As `rsqf_cqf_add_many`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rsqf_exact_add_many(
    filter: Option<&mut Exact>,
    keys: *const u64,
    len: usize,
) -> Status {
    // SAFETY: the header's rule on arrays.
    guard(|| Ok(Exact::owned(filter)?.add_many(unsafe { input(keys, len, "keys")? })?))
}

/// As `rsqf_cqf_count_many`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rsqf_exact_count_many(
    filter: Option<&Exact>,
    keys: *const u64,
    len: usize,
    out: *mut u64,
) -> Status {
    guard(|| {
        // SAFETY: the header's rule on arrays.
        let keys = unsafe { input(keys, len, "keys")? };
        // SAFETY: the header's rule on arrays.
        let out = unsafe { answers(held(&filter), out, keys)? };
        either!(Exact, filter, |filter| filter.count_many(keys, out));
        Ok(())
    })
}

/// As `rsqf_cqf_remove_many`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rsqf_exact_remove_many(
    filter: Option<&mut Exact>,
    keys: *const u64,
    len: usize,
) -> Status {
    guard(|| {
        // SAFETY: the header's rule on arrays.
        Exact::owned(filter)?.remove_many(unsafe { input(keys, len, "keys")? });
        Ok(())
    })
}

/// As `rsqf_cqf_contains_many`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rsqf_exact_contains_many(
    filter: Option<&Exact>,
    keys: *const u64,
    len: usize,
    out: *mut bool,
) -> Status {
    guard(|| {
        // SAFETY: the header's rule on arrays.
        let keys = unsafe { input(keys, len, "keys")? };
        // SAFETY: the header's rule on arrays.
        let out = unsafe { answers(held(&filter), out, keys)? };
        either!(Exact, filter, |filter| filter.contains_many(keys, out));
        Ok(())
    })
}

/// Starts loading what `rsqf_exact_count` will read, for asking many maps about one key. It ignores
/// null.
#[unsafe(no_mangle)]
pub extern "C" fn rsqf_exact_prefetch(filter: Option<&Exact>, key: u64) {
    match filter {
        Some(Exact::Owned(map)) => map.prefetch(key),
        Some(Exact::View(view, _)) => view.prefetch(key),
        None => {}
    }
}
