//! `rsqf_filter`: inserts, lookups and removes.

use super::Filter;
use crate::handle::either;
use crate::key::{self, RawKey};
use crate::overlap::held;
use crate::pointers::{answer, answer_last, answers, input};
use crate::status::{Status, guard};
use std::ffi::c_void;
use std::mem::MaybeUninit;

/// Adds a copy of the `len` bytes at `key`, even if they seem to be there, so that a remove is
/// safe.
///
/// Fails if the filter is full, or has 1,024 copies of the key.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rsqf_filter_insert(
    filter: Option<&mut Filter>,
    key: *const c_void,
    len: usize,
) -> Status {
    // SAFETY: the header's rule on arrays.
    guard(|| Ok(Filter::owned(filter)?.insert(unsafe { key::one(key, len)? })?))
}

/// Adds the key unless it seems to be there, and says whether it was new.
///
/// Keys that share a fingerprint then share one copy, so removing one loses the other.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rsqf_filter_insert_if_absent(
    filter: Option<&mut Filter>,
    key: *const c_void,
    len: usize,
    out: *mut bool,
) -> Status {
    // SAFETY: the header's rules on arrays and outputs.
    unsafe {
        answer_last(held(&filter), out, || {
            Ok(Filter::owned(filter)?.insert_if_absent(key::one(key, len)?)?)
        })
    }
}

/// Whether the key may be in the filter. False is always right.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rsqf_filter_contains(
    filter: Option<&Filter>,
    key: *const c_void,
    len: usize,
    out: *mut bool,
) -> Status {
    // SAFETY: the header's rules on arrays and outputs.
    unsafe {
        answer_last(held(&filter), out, || {
            let key = key::one(key, len)?;
            Ok(either!(Filter, filter, |filter| filter.contains(key)))
        })
    }
}

/// Removes one copy of the key, and says whether there was one.
///
/// Removing a key that was not inserted can lose another that shares its fingerprint.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rsqf_filter_remove(
    filter: Option<&mut Filter>,
    key: *const c_void,
    len: usize,
    out: *mut bool,
) -> Status {
    // SAFETY: the header's rules on arrays and outputs.
    unsafe {
        answer_last(held(&filter), out, || Ok(Filter::owned(filter)?.remove(key::one(key, len)?)))
    }
}

/// Inserts `len` keys, with their cache misses overlapped. It adds all or none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rsqf_filter_insert_many(
    filter: Option<&mut Filter>,
    keys: *const RawKey,
    len: usize,
) -> Status {
    // SAFETY: the header's rule on arrays.
    guard(|| Ok(Filter::owned(filter)?.insert_many(unsafe { key::batch(keys, len)? })?))
}

/// Looks up `len` keys, with their cache misses overlapped, and writes `len` answers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rsqf_filter_contains_many(
    filter: Option<&Filter>,
    keys: *const RawKey,
    len: usize,
    out: *mut bool,
) -> Status {
    guard(|| {
        // SAFETY: the header's rule on arrays.
        let keys = unsafe { key::batch(keys, len)? };
        // SAFETY: the header's rule on arrays.
        let out = unsafe { answers(key::spans(keys).chain(held(&filter)), out, keys)? };
        either!(Filter, filter, |filter| filter.contains_many(keys, out));
        Ok(())
    })
}

/// Removes one copy of each of `len` keys, and says how many there were.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rsqf_filter_remove_many(
    filter: Option<&mut Filter>,
    keys: *const RawKey,
    len: usize,
    out: *mut usize,
) -> Status {
    // SAFETY: the header's rules on arrays and outputs.
    unsafe {
        answer_last(held(&filter), out, || {
            Ok(Filter::owned(filter)?.remove_many(key::batch(keys, len)?))
        })
    }
}

/// `rsqf_filter_insert` for a key that is already hashed.
#[unsafe(no_mangle)]
pub extern "C" fn rsqf_filter_insert_hash(filter: Option<&mut Filter>, hash: u64) -> Status {
    guard(|| Ok(Filter::owned(filter)?.insert_hash(hash)?))
}

/// `rsqf_filter_insert_if_absent` for a key that is already hashed.
#[unsafe(no_mangle)]
pub extern "C" fn rsqf_filter_insert_hash_if_absent(
    filter: Option<&mut Filter>,
    hash: u64,
    out: Option<&mut MaybeUninit<bool>>,
) -> Status {
    answer(held(&filter), out, || Ok(Filter::owned(filter)?.insert_hash_if_absent(hash)?))
}

/// `rsqf_filter_contains` for a key that is already hashed.
#[unsafe(no_mangle)]
pub extern "C" fn rsqf_filter_contains_hash(
    filter: Option<&Filter>,
    hash: u64,
    out: Option<&mut MaybeUninit<bool>>,
) -> Status {
    answer(held(&filter), out, || Ok(either!(Filter, filter, |filter| filter.contains_hash(hash))))
}

/// `rsqf_filter_remove` for a key that is already hashed.
#[unsafe(no_mangle)]
pub extern "C" fn rsqf_filter_remove_hash(
    filter: Option<&mut Filter>,
    hash: u64,
    out: Option<&mut MaybeUninit<bool>>,
) -> Status {
    answer(held(&filter), out, || Ok(Filter::owned(filter)?.remove_hash(hash)))
}

/// `rsqf_filter_insert_many` for keys that are already hashed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rsqf_filter_insert_hashes(
    filter: Option<&mut Filter>,
    hashes: *const u64,
    len: usize,
) -> Status {
    // SAFETY: the header's rule on arrays.
    guard(|| Ok(Filter::owned(filter)?.insert_hashes(unsafe { input(hashes, len, "hashes")? })?))
}

/// `rsqf_filter_contains_many` for keys that are already hashed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rsqf_filter_contains_hashes(
    filter: Option<&Filter>,
    hashes: *const u64,
    len: usize,
    out: *mut bool,
) -> Status {
    guard(|| {
        // SAFETY: the header's rule on arrays.
        let hashes = unsafe { input(hashes, len, "hashes")? };
        // SAFETY: the header's rule on arrays.
        let out = unsafe { answers(held(&filter), out, hashes)? };
        either!(Filter, filter, |filter| filter.contains_hashes(hashes, out));
        Ok(())
    })
}

/// `rsqf_filter_remove_many` for keys that are already hashed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rsqf_filter_remove_hashes(
    filter: Option<&mut Filter>,
    hashes: *const u64,
    len: usize,
    out: *mut usize,
) -> Status {
    // SAFETY: the header's rules on arrays and outputs.
    unsafe {
        answer_last(held(&filter), out, || {
            Ok(Filter::owned(filter)?.remove_hashes(input(hashes, len, "hashes")?))
        })
    }
}
