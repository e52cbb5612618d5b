//! `rsqf_cqf`: changing and reading counts.

use super::Counter;
use crate::calls::*;

export! { "rsqf_cqf";
    /// Adds `n` to the count of the `len` bytes at `key`, and gives the new count.
    ///
    /// Fails if the key is new and the filter is full, or the count would pass `UINT64_MAX`.
    fn add(filter: Option<&mut Counter>, key: *const c_void, len: usize, n: u64, out: *mut u64) -> Status {
        // SAFETY: the header's rules on arrays and outputs.
        unsafe { answer_last(held(&filter), out, || Ok(Counter::owned(filter)?.add(key::one(key, len)?, n)?)) }
    }

    /// The count of the key: never below the true one, and above it at the false-positive rate.
    fn count(filter: Option<&Counter>, key: *const c_void, len: usize, out: *mut u64) -> Status {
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
    fn remove(filter: Option<&mut Counter>, key: *const c_void, len: usize, n: u64, out: *mut u64) -> Status {
        // SAFETY: the header's rules on arrays and outputs.
        unsafe { answer_last(held(&filter), out, || Ok(Counter::owned(filter)?.remove(key::one(key, len)?, n))) }
    }

    /// `add` for a uniform hash.
    fn add_uniform(filter: Option<&mut Counter>, hash: u64, n: u64, out: Option<&mut MaybeUninit<u64>>) -> Status {
        answer(held(&filter), out, || Ok(Counter::owned(filter)?.add(uniform(hash), n)?))
    }

    /// `count` for a uniform hash.
    fn count_uniform(filter: Option<&Counter>, hash: u64, out: Option<&mut MaybeUninit<u64>>) -> Status {
        answer(held(&filter), out, || Ok(either!(Counter, filter, |filter| filter.count(uniform(hash)))))
    }

    /// `remove` for a uniform hash.
    fn remove_uniform(filter: Option<&mut Counter>, hash: u64, n: u64, out: Option<&mut MaybeUninit<u64>>) -> Status {
        answer(held(&filter), out, || Ok(Counter::owned(filter)?.remove(uniform(hash), n)))
    }
}

counting_batches!("rsqf_cqf", Counter, RawKey, key::batch, "keys":
    add_many count_many contains_many remove_many);
counting_batches!("rsqf_cqf", Counter, u64, key::integers, "integer keys":
    add_many_u64 count_many_u64 contains_many_u64 remove_many_u64);
counting_batches!("rsqf_cqf", Counter, u64, key::uniforms, "uniform hashes":
    add_many_uniform count_many_uniform contains_many_uniform remove_many_uniform);
