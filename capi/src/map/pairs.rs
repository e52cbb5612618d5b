//! `rsqf_map`: adding, changing and removing pairs.

use super::Map;
use crate::calls::*;
use rsqf::{Key, RsqfMap};

/// `remove_many` for pairs that come from two arrays.
fn remove_all(map: &mut RsqfMap, keys: &[impl Key], values: &[u64]) -> usize {
    const PIECE: usize = 256;
    let mut pairs = [(uniform(0), 0); PIECE];
    let mut remove = |(keys, values): (&[_], &[u64])| {
        (0..keys.len()).for_each(|i| pairs[i] = (map.hash(&keys[i]), values[i]));
        map.remove_many(&pairs[..keys.len()])
    };
    keys.chunks(PIECE).zip(values.chunks(PIECE)).map(&mut remove).sum()
}

/// The calls on a batch of one sort of key: an array of `$raw`, which `$read` checks.
macro_rules! batches {
    ($raw:ty, $read:path, $what:literal: $insert:ident $remove:ident) => {
        export! { "rsqf_map";
            #[doc = concat!(" Inserts `len` ", $what, " with their `len` values, with their cache misses overlapped.")]
            /// It adds all or none.
            fn $insert(filter: Option<&mut Map>, keys: *const $raw, values: *const u64, len: usize) -> Status {
                guard(|| {
                    // SAFETY: the header's rule on arrays.
                    let (keys, values) = unsafe { ($read(keys, len)?, input(values, len, "values")?) };
                    Ok(Map::owned(filter)?.try_extend(keys.iter().zip(values.iter().copied()))?)
                })
            }

            /// Removes one copy of each of `len` such pairs, and says how many there were.
            fn $remove(filter: Option<&mut Map>, keys: *const $raw, values: *const u64, len: usize, out: *mut usize) -> Status {
                // SAFETY: the header's rules on arrays and outputs.
                unsafe {
                    answer_last(held(&filter), out, || Ok(remove_all(Map::owned(filter)?, $read(keys, len)?, input(values, len, "values")?)))
                }
            }
        }
    };
}

export! { "rsqf_map";
    /// Adds a copy of the pair of `value` and the `len` bytes at `key`. It never overwrites.
    ///
    /// Fails if the value does not fit or the map is full, and with `RSQF_TOO_MANY_COPIES` if the key
    /// has 1,024 values.
    fn insert(filter: Option<&mut Map>, key: *const c_void, len: usize, value: u64) -> Status {
        // SAFETY: the header's rule on arrays.
        guard(|| Ok(Map::owned(filter)?.insert(unsafe { key::one(key, len)? }, value)?))
    }

    /// Removes one copy of the pair, and says whether there was one.
    ///
    /// Removing a pair that was not inserted, even one that `get` gave, can lose another key's.
    fn remove(filter: Option<&mut Map>, key: *const c_void, len: usize, value: u64, out: *mut bool) -> Status {
        // SAFETY: the header's rules on arrays and outputs.
        unsafe { answer_last(held(&filter), out, || Ok(Map::owned(filter)?.remove(key::one(key, len)?, value))) }
    }

    /// Changes one copy of the key's value `from` to `to`, and says whether there was one. It needs no
    /// room, and can lose a pair as `remove` can.
    fn replace(filter: Option<&mut Map>, key: *const c_void, len: usize, from: u64, to: u64, out: *mut bool) -> Status {
        // SAFETY: the header's rules on arrays and outputs.
        unsafe { answer_last(held(&filter), out, || Ok(Map::owned(filter)?.replace(key::one(key, len)?, from, to)?)) }
    }

    /// `insert` for a uniform hash.
    fn insert_uniform(filter: Option<&mut Map>, hash: u64, value: u64) -> Status {
        guard(|| Ok(Map::owned(filter)?.insert(uniform(hash), value)?))
    }

    /// `remove` for a uniform hash.
    fn remove_uniform(filter: Option<&mut Map>, hash: u64, value: u64, out: Option<&mut MaybeUninit<bool>>) -> Status {
        answer(held(&filter), out, || Ok(Map::owned(filter)?.remove(uniform(hash), value)))
    }

    /// `replace` for a uniform hash.
    fn replace_uniform(filter: Option<&mut Map>, hash: u64, from: u64, to: u64, out: Option<&mut MaybeUninit<bool>>) -> Status {
        answer(held(&filter), out, || Ok(Map::owned(filter)?.replace(uniform(hash), from, to)?))
    }
}

batches!(RawKey, key::batch, "keys": insert_many remove_many);
batches!(u64, key::integers, "integer keys": insert_many_u64 remove_many_u64);
batches!(u64, key::uniforms, "uniform hashes": insert_many_uniform remove_many_uniform);
