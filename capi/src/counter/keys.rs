//! `rsqf_cqf`: changing and reading counts.

use super::Counter;
use crate::calls::*;

/// Adds `n` to the count of the `len` bytes at `key`, and gives the new count.
///
/// Fails if the key is new and the filter is full, or the count would pass `UINT64_MAX`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rsqf_cqf_add(
    filter: Option<&mut Counter>,
    key: *const c_void,
    len: usize,
    n: u64,
    out: *mut u64,
) -> Status {
    // SAFETY: the header's rules on arrays and outputs.
    unsafe {
        answer_last(held(&filter), out, || Ok(Counter::owned(filter)?.add(key::one(key, len)?, n)?))
    }
}

/// The count of the key: never below the true one, and above it at the false-positive rate.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rsqf_cqf_count(
    filter: Option<&Counter>,
    key: *const c_void,
    len: usize,
    out: *mut u64,
) -> Status {
    // SAFETY: the header's rules on arrays and outputs.
    unsafe {
        answer_last(held(&filter), out, || {
            let key = key::one(key, len)?;
            Ok(either!(Counter, filter, |filter| filter.count(key)))
        })
    }
}

/// Takes `n` from the count of the key, stopping at 0, and gives what is left.
///
/// Removing more than was added takes from any key that shares the fingerprint.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rsqf_cqf_remove(
    filter: Option<&mut Counter>,
    key: *const c_void,
    len: usize,
    n: u64,
    out: *mut u64,
) -> Status {
    // SAFETY: the header's rules on arrays and outputs.
    unsafe {
        answer_last(held(&filter), out, || {
            Ok(Counter::owned(filter)?.remove(key::one(key, len)?, n))
        })
    }
}

/// Sets the count of the key, and of any that shares its fingerprint. 0 deletes it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rsqf_cqf_set(
    filter: Option<&mut Counter>,
    key: *const c_void,
    len: usize,
    n: u64,
) -> Status {
    // SAFETY: the header's rule on arrays.
    guard(|| Ok(Counter::owned(filter)?.set(unsafe { key::one(key, len)? }, n)?))
}

/// Adds 1 for each of `len` keys, with their cache misses overlapped. It adds all or none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rsqf_cqf_add_many(
    filter: Option<&mut Counter>,
    keys: *const RawKey,
    len: usize,
) -> Status {
    // SAFETY: the header's rule on arrays.
    guard(|| Ok(Counter::owned(filter)?.add_many(unsafe { key::batch(keys, len)? })?))
}

/// Looks up `len` keys, with their cache misses overlapped, and writes `len` counts.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rsqf_cqf_count_many(
    filter: Option<&Counter>,
    keys: *const RawKey,
    len: usize,
    out: *mut u64,
) -> Status {
    guard(|| {
        // SAFETY: the header's rule on arrays.
        let keys = unsafe { key::batch(keys, len)? };
        // SAFETY: the header's rule on arrays.
        let out = unsafe { answers(key::spans(keys).chain(held(&filter)), out, keys)? };
        either!(Counter, filter, |filter| filter.count_many(keys, out));
        Ok(())
    })
}

/// Removes 1 for each of `len` keys.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rsqf_cqf_remove_many(
    filter: Option<&mut Counter>,
    keys: *const RawKey,
    len: usize,
) -> Status {
    guard(|| {
        // SAFETY: the header's rule on arrays.
        Counter::owned(filter)?.remove_many(unsafe { key::batch(keys, len)? });
        Ok(())
    })
}

/// `rsqf_cqf_add` for a key that is already hashed.
#[unsafe(no_mangle)]
pub extern "C" fn rsqf_cqf_add_hash(
    filter: Option<&mut Counter>,
    hash: u64,
    n: u64,
    out: Option<&mut MaybeUninit<u64>>,
) -> Status {
    answer(held(&filter), out, || Ok(Counter::owned(filter)?.add_hash(hash, n)?))
}

/// `rsqf_cqf_count` for a key that is already hashed.
#[unsafe(no_mangle)]
pub extern "C" fn rsqf_cqf_count_hash(
    filter: Option<&Counter>,
    hash: u64,
    out: Option<&mut MaybeUninit<u64>>,
) -> Status {
    answer(held(&filter), out, || Ok(either!(Counter, filter, |filter| filter.count_hash(hash))))
}

/// `rsqf_cqf_remove` for a key that is already hashed.
#[unsafe(no_mangle)]
pub extern "C" fn rsqf_cqf_remove_hash(
    filter: Option<&mut Counter>,
    hash: u64,
    n: u64,
    out: Option<&mut MaybeUninit<u64>>,
) -> Status {
    answer(held(&filter), out, || Ok(Counter::owned(filter)?.remove_hash(hash, n)))
}

/// `rsqf_cqf_set` for a key that is already hashed.
#[unsafe(no_mangle)]
pub extern "C" fn rsqf_cqf_set_hash(filter: Option<&mut Counter>, hash: u64, n: u64) -> Status {
    guard(|| Ok(Counter::owned(filter)?.set_hash(hash, n)?))
}

/// `rsqf_cqf_add_many` for keys that are already hashed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rsqf_cqf_add_hashes(
    filter: Option<&mut Counter>,
    hashes: *const u64,
    len: usize,
) -> Status {
    // SAFETY: the header's rule on arrays.
    guard(|| Ok(Counter::owned(filter)?.add_hashes(unsafe { input(hashes, len, "hashes")? })?))
}

/// `rsqf_cqf_count_many` for keys that are already hashed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rsqf_cqf_count_hashes(
    filter: Option<&Counter>,
    hashes: *const u64,
    len: usize,
    out: *mut u64,
) -> Status {
    guard(|| {
        // SAFETY: the header's rule on arrays.
        let hashes = unsafe { input(hashes, len, "hashes")? };
        // SAFETY: the header's rule on arrays.
        let out = unsafe { answers(held(&filter), out, hashes)? };
        either!(Counter, filter, |filter| filter.count_hashes(hashes, out));
        Ok(())
    })
}

/// `rsqf_cqf_remove_many` for keys that are already hashed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rsqf_cqf_remove_hashes(
    filter: Option<&mut Counter>,
    hashes: *const u64,
    len: usize,
) -> Status {
    guard(|| {
        // SAFETY: the header's rule on arrays.
        Counter::owned(filter)?.remove_hashes(unsafe { input(hashes, len, "hashes")? });
        Ok(())
    })
}

/// `rsqf_cqf_count_many`, for only whether each count is above 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rsqf_cqf_contains_many(
    filter: Option<&Counter>,
    keys: *const RawKey,
    len: usize,
    out: *mut bool,
) -> Status {
    guard(|| {
        // SAFETY: the header's rule on arrays.
        let keys = unsafe { key::batch(keys, len)? };
        // SAFETY: the header's rule on arrays.
        let out = unsafe { answers(key::spans(keys).chain(held(&filter)), out, keys)? };
        either!(Counter, filter, |filter| filter.contains_many(keys, out));
        Ok(())
    })
}

/// `rsqf_cqf_contains_many` for keys that are already hashed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rsqf_cqf_contains_hashes(
    filter: Option<&Counter>,
    hashes: *const u64,
    len: usize,
    out: *mut bool,
) -> Status {
    guard(|| {
        // SAFETY: the header's rule on arrays.
        let hashes = unsafe { input(hashes, len, "hashes")? };
        // SAFETY: the header's rule on arrays.
        let out = unsafe { answers(held(&filter), out, hashes)? };
        either!(Counter, filter, |filter| filter.contains_hashes(hashes, out));
        Ok(())
    })
}
