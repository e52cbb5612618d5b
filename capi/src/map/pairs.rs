//! `rsqf_map`: adding, changing and removing pairs.

use super::Map;
use crate::calls::*;
use rsqf::{Key, RsqfMap};

/// A key that is already hashed.
struct Prehashed(u64);

impl Key for Prehashed {
    #[inline]
    fn hash_key(&self, _: u64) -> u64 {
        self.0
    }
}

/// `remove_hashes` for pairs that come from two arrays.
fn remove_all(map: &mut RsqfMap, mut pairs: impl Iterator<Item = (u64, u64)>) -> usize {
    let (mut chunk, mut removed) = ([(0, 0); 256], 0);
    while let len @ 1.. = chunk.iter_mut().zip(&mut pairs).map(|(slot, pair)| *slot = pair).count()
    {
        removed += map.remove_hashes(&chunk[..len]);
    }
    removed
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

    /// Adds the pair unless it seems to be there, and says whether it was new. It is not for callers
    /// that remove.
    fn insert_if_absent(filter: Option<&mut Map>, key: *const c_void, len: usize, value: u64, out: *mut bool) -> Status {
        // SAFETY: the header's rules on arrays and outputs.
        unsafe {
            answer_last(held(&filter), out, || Ok(Map::owned(filter)?.insert_if_absent(key::one(key, len)?, value)?))
        }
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

    /// Inserts `len` keys with their `len` values, with their cache misses overlapped. It adds all or none.
    fn insert_many(filter: Option<&mut Map>, keys: *const RawKey, values: *const u64, len: usize) -> Status {
        guard(|| {
            // SAFETY: the header's rule on arrays.
            let (keys, values) = unsafe { (key::batch(keys, len)?, input(values, len, "values")?) };
            Ok(Map::owned(filter)?.try_extend(keys.iter().zip(values.iter().copied()))?)
        })
    }

    /// Removes one copy of each of `len` pairs, and says how many there were.
    fn remove_many(filter: Option<&mut Map>, keys: *const RawKey, values: *const u64, len: usize, out: *mut usize) -> Status {
        // SAFETY: the header's rules on arrays and outputs.
        unsafe {
            answer_last(held(&filter), out, || {
                let (map, values) = (Map::owned(filter)?, input(values, len, "values")?);
                let seed = map.seed();
                let hashes = key::batch(keys, len)?.iter().map(|key| key.hash_key(seed));
                Ok(remove_all(map, hashes.zip(values.iter().copied())))
            })
        }
    }

    /// `insert` for a key that is already hashed.
    fn insert_hash(filter: Option<&mut Map>, hash: u64, value: u64) -> Status {
        guard(|| Ok(Map::owned(filter)?.insert_hash(hash, value)?))
    }

    /// `insert_if_absent` for a key that is already hashed.
    fn insert_hash_if_absent(filter: Option<&mut Map>, hash: u64, value: u64, out: Option<&mut MaybeUninit<bool>>) -> Status {
        answer(held(&filter), out, || Ok(Map::owned(filter)?.insert_hash_if_absent(hash, value)?))
    }

    /// `remove` for a key that is already hashed.
    fn remove_hash(filter: Option<&mut Map>, hash: u64, value: u64, out: Option<&mut MaybeUninit<bool>>) -> Status {
        answer(held(&filter), out, || Ok(Map::owned(filter)?.remove_hash(hash, value)))
    }

    /// `replace` for a key that is already hashed.
    fn replace_hash(filter: Option<&mut Map>, hash: u64, from: u64, to: u64, out: Option<&mut MaybeUninit<bool>>) -> Status {
        answer(held(&filter), out, || Ok(Map::owned(filter)?.replace_hash(hash, from, to)?))
    }

    /// `insert_many` for keys that are already hashed.
    fn insert_hashes(filter: Option<&mut Map>, hashes: *const u64, values: *const u64, len: usize) -> Status {
        guard(|| {
            // SAFETY: the header's rule on arrays.
            let (hashes, values) = unsafe { (input(hashes, len, "hashes")?, input(values, len, "values")?) };
            let pairs = hashes.iter().zip(values).map(|(&hash, &value)| (Prehashed(hash), value));
            Ok(Map::owned(filter)?.try_extend(pairs)?)
        })
    }

    /// `remove_many` for keys that are already hashed.
    fn remove_hashes(filter: Option<&mut Map>, hashes: *const u64, values: *const u64, len: usize, out: *mut usize) -> Status {
        // SAFETY: the header's rules on arrays and outputs.
        unsafe {
            answer_last(held(&filter), out, || {
                let (hashes, values) = (input(hashes, len, "hashes")?, input(values, len, "values")?);
                Ok(remove_all(Map::owned(filter)?, hashes.iter().copied().zip(values.iter().copied())))
            })
        }
    }
}
