//! `rsqf_map`: looking keys up.

use super::Map;
use crate::calls::*;
use crate::status::Result;
use rsqf::Values;

/// Takes one value of the key at `index` in a batch.
pub type Found = Option<unsafe extern "C" fn(context: *mut c_void, index: usize, value: u64)>;

/// Writes the first values of `hash` to an array, and how many there are to `out`. Neither may lie
/// over `key`.
///
/// # Safety
///
/// The header's rules on arrays and outputs.
unsafe fn get_into(
    filter: Option<&Map>,
    (key, hash): (Span, impl FnOnce(u64) -> Result<u64>),
    (values, room): (*mut u64, usize),
    out: *mut usize,
) -> Status {
    let (own, array) = (held(&filter), Span::array(values, room));
    // SAFETY: the caller's promise.
    unsafe {
        answer_last(own.into_iter().chain([array]), out, || {
            let places = output(own.into_iter().chain([key]), values, room, "values")?;
            let mut found = either!(Map, filter, |map| map.get_hash(hash(map.seed())?));
            let written =
                places.iter_mut().zip(&mut found).map(|(place, value)| place.write(value));
            Ok(written.count() + found.count())
        })
    }
}

/// The function that passes each value of a batch's key on to C's.
///
/// # Safety
///
/// The header's rule on callbacks.
unsafe fn passing(found: Found, context: *mut c_void) -> Result<impl Fn(usize, Values<'_>)> {
    let found = required(found, "found")?;
    Ok(move |index, values: Values<'_>| {
        // SAFETY: the caller's promise.
        values.for_each(|value| unsafe { found(context, index, value) })
    })
}

export! { "rsqf_map";
    /// Says how many values the `len` bytes at `key` have, and writes the least `room` of them to
    /// `values`, ascending. At the false-positive rate, those of another key are among them.
    fn get(filter: Option<&Map>, key: *const c_void, len: usize, values: *mut u64, room: usize, out: *mut usize) -> Status {
        // SAFETY: the header's rules on arrays and outputs.
        unsafe {
            let hash = |seed| Ok(rsqf::Key::hash_key(key::one(key, len)?, seed));
            get_into(filter, (Span::array(key.cast::<u8>(), len), hash), (values, room), out)
        }
    }

    /// A word with bit `v` set for each value `v` of the key. Fails unless `value_bits` is at most 6.
    fn mask(filter: Option<&Map>, key: *const c_void, len: usize, out: *mut u64) -> Status {
        // SAFETY: the header's rules on arrays and outputs.
        unsafe {
            answer_last(held(&filter), out, || {
                let key = key::one(key, len)?;
                Ok(either!(Map, filter, |map| map.mask(key))?)
            })
        }
    }

    /// Calls `found` with each value of each of `len` keys, in order, with their cache misses overlapped.
    fn get_many(filter: Option<&Map>, keys: *const RawKey, len: usize, found: Found, context: *mut c_void) -> Status {
        guard(|| {
            // SAFETY: the header's rules on arrays and callbacks.
            let (keys, found) = unsafe { (key::batch(keys, len)?, passing(found, context)?) };
            Map::view(filter).map(|map| map.get_many(keys, found))
        })
    }

    /// `mask` for `len` keys, with their cache misses overlapped. It writes `len` masks.
    fn mask_many(filter: Option<&Map>, keys: *const RawKey, len: usize, out: *mut u64) -> Status {
        guard(|| {
            // SAFETY: the header's rule on arrays.
            let keys = unsafe { key::batch(keys, len)? };
            // SAFETY: the header's rule on arrays.
            let out = unsafe { answers(key::spans(keys).chain(held(&filter)), out, keys)? };
            Ok(Map::view(filter)?.mask_many(keys, out)?)
        })
    }

    /// `get` for a key that is already hashed.
    fn get_hash(filter: Option<&Map>, hash: u64, values: *mut u64, room: usize, out: *mut usize) -> Status {
        // SAFETY: the header's rules on arrays and outputs.
        unsafe { get_into(filter, (Span::default(), |_| Ok(hash)), (values, room), out) }
    }

    /// `mask` for a key that is already hashed.
    fn mask_hash(filter: Option<&Map>, hash: u64, out: Option<&mut MaybeUninit<u64>>) -> Status {
        answer(held(&filter), out, || Ok(either!(Map, filter, |map| map.mask_hash(hash))?))
    }

    /// `get_many` for keys that are already hashed.
    fn get_hashes(filter: Option<&Map>, hashes: *const u64, len: usize, found: Found, context: *mut c_void) -> Status {
        guard(|| {
            // SAFETY: the header's rules on arrays and callbacks.
            let (hashes, found) = unsafe { (input(hashes, len, "hashes")?, passing(found, context)?) };
            Map::view(filter).map(|map| map.get_hashes(hashes, found))
        })
    }

    /// `mask_many` for keys that are already hashed.
    fn mask_hashes(filter: Option<&Map>, hashes: *const u64, len: usize, out: *mut u64) -> Status {
        guard(|| {
            // SAFETY: the header's rule on arrays.
            let hashes = unsafe { input(hashes, len, "hashes")? };
            // SAFETY: the header's rule on arrays.
            let out = unsafe { answers(held(&filter), out, hashes)? };
            Ok(Map::view(filter)?.mask_hashes(hashes, out)?)
        })
    }
}
