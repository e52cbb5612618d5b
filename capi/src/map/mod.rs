//! `rsqf_map`: making one, and the calls on it as a whole.

mod pairs;
mod reading;

use crate::calls::*;
use rsqf::{RsqfMap, RsqfMapView};

/// A filter with values on its keys, or a view of a stored one. It is Rust's `RsqfMap`.
///
/// Its length and capacity count pairs of a key and a value.
pub enum Map {
    Owned(RsqfMap),
    View(RsqfMapView<'static>, Lent),
}

/// Says whether to keep a pair of a map, and may change its value.
pub type Relabel = Option<unsafe extern "C" fn(context: *mut c_void, value: *mut u64) -> bool>;

export! { "rsqf_map";
    /// A map for `capacity` pairs, with values of 1 to 32 bits. When it is full, a key gets another's
    /// values at no more than this rate.
    ///
    /// The fingerprint, of log2(capacity / rate) bits, and the value must fit 64 together.
    fn new(capacity: usize, false_positive_rate: f64, value_bits: u32, out: Option<&mut MaybeUninit<*mut Map>>) -> Status {
        create([], out, || Ok(Map::Owned(RsqfMap::new(capacity, false_positive_rate, value_bits)?)))
    }

    /// `new` with a seed, and unless `grow_to` is 0 the right to grow to that many pairs.
    fn new_with(
        capacity: usize,
        false_positive_rate: f64,
        value_bits: u32,
        seed: u64,
        grow_to: usize,
        out: Option<&mut MaybeUninit<*mut Map>>,
    ) -> Status {
        let settings = RsqfMap::builder(capacity, false_positive_rate, value_bits).seed(seed);
        let settings = if grow_to == 0 { settings } else { settings.grow_to(grow_to) };
        create([], out, || Ok(Map::Owned(settings.build()?)))
    }

    /// A full map of exactly these `len` pairs, in any order, in linear time. `seed` is the one that the
    /// uniform hashes were made with.
    fn from_uniform(
        keys: *const u64,
        values: *const u64,
        len: usize,
        false_positive_rate: f64,
        value_bits: u32,
        seed: u64,
        out: Option<&mut MaybeUninit<*mut Map>>,
    ) -> Status {
        create([Span::array(keys, len), Span::array(values, len)], out, || {
            // SAFETY: the header's rule on arrays.
            let (hashes, values) = unsafe { (key::uniforms(keys, len)?, input(values, len, "values")?) };
            let mut builder = RsqfMap::builder(0, false_positive_rate, value_bits).seed(seed).bulk();
            hashes.iter().zip(values).try_for_each(|(&hash, &value)| builder.push(hash, value))?;
            Ok(Map::Owned(builder.build()?))
        })
    }

    /// The width of a value.
    fn value_bits(filter: Option<&Map>, out: Option<&mut MaybeUninit<u32>>) -> Status {
        answer(held(&filter), out, || Ok(Map::view(filter)?.value_bits()))
    }

    /// Lets `relabel` change or drop the value of each pair, in linear time. No other pair is lost, so
    /// this is the safe way to forget a value. Fails if a new value does not fit.
    fn map_values(filter: Option<&mut Map>, relabel: Relabel, context: *mut c_void) -> Status {
        guard(|| {
            let (map, relabel) = (Map::owned(filter)?, required(relabel, "relabel")?);
            // SAFETY: the header's rule on callbacks.
            Ok(map.map_values(|mut value| unsafe { relabel(context, &mut value) }.then_some(value))?)
        })
    }
}

hashing_calls!("rsqf_map", Map, |pair| pair);
info_calls!("rsqf_map", Map, |m| info!(m, m.len(), m.len() as u128));
room_calls!("rsqf_map", Map);
capacity_calls!("rsqf_map", Map);
rate_calls!("rsqf_map", Map);
merging_calls!("rsqf_map", Map);
storage_calls!("rsqf_map", Map, RsqfMap, RsqfMapView, to_map);
