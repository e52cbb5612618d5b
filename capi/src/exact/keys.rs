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

counting_batches!("rsqf_exact", Exact, u64, key::integers, "keys":
    add_many count_many contains_many remove_many);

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
