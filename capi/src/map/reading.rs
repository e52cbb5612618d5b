//! `rsqf_map`: looking keys up.

use super::Map;
use crate::calls::*;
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
            let mut found = either!(Map, filter, |map| map.get(uniform(hash(map.seed())?)));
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

    /// `get` for a uniform hash.
    fn get_uniform(filter: Option<&Map>, hash: u64, values: *mut u64, room: usize, out: *mut usize) -> Status {
        // SAFETY: the header's rules on arrays and outputs.
        unsafe { get_into(filter, (Span::default(), |_| Ok(hash)), (values, room), out) }
    }

    /// `mask` for a uniform hash.
    fn mask_uniform(filter: Option<&Map>, hash: u64, out: Option<&mut MaybeUninit<u64>>) -> Status {
        answer(held(&filter), out, || Ok(either!(Map, filter, |map| map.mask(uniform(hash)))?))
    }
}

/// The calls on a batch of one sort of key: an array of `$raw`, which `$read` checks.
macro_rules! batches {
    ($raw:ty, $read:path, $what:literal: $get:ident $mask:ident) => {
        export! { "rsqf_map";
            #[doc = concat!(" Calls `found` with each value of each of `len` ", $what, ", in order.")]
            /// Their cache misses overlap.
            fn $get(filter: Option<&Map>, keys: *const $raw, len: usize, found: Found, context: *mut c_void) -> Status {
                guard(|| {
                    // SAFETY: the header's rules on arrays and callbacks.
                    let (keys, found) = unsafe { ($read(keys, len)?, passing(found, context)?) };
                    Map::view(filter).map(|map| map.get_many(keys, found))
                })
            }

            #[doc = concat!(" `mask` for `len` ", $what, ". It writes `len` masks.")]
            fn $mask(filter: Option<&Map>, keys: *const $raw, len: usize, out: *mut u64) -> Status {
                guard(|| {
                    // SAFETY: the header's rule on arrays.
                    let (keys, out) = unsafe { key::asked($read(keys, len)?, held(&filter), out)? };
                    Ok(Map::view(filter)?.mask_many(keys, out)?)
                })
            }
        }
    };
}

batches!(RawKey, key::batch, "keys": get_many mask_many);
batches!(u64, key::integers, "integer keys": get_many_u64 mask_many_u64);
batches!(u64, key::uniforms, "uniform hashes": get_many_uniform mask_many_uniform);
