//! From a capacity and a rate to a fingerprint length and a table's size.

use crate::error::{Error, invalid};
use rsqf_kernel::{BLOCK_SLOTS, Geometry, MAX_SLOTS, MIN_REMAINDER_BITS};

/// The most keys that a filter may be asked to hold.
pub const MAX_CAPACITY: usize = MAX_SLOTS / 2;
/// The worst rate that a resize or a merge may give, and that a new filter has when full.
pub const MAX_RATE: f64 = 0.25;
/// Fixed, so that filters built apart can merge.
pub const DEFAULT_SEED: u64 = 0;

/// How many slots may be used: 95%. Past that, clusters lengthen quickly.
pub fn load_limit(slots: usize) -> usize {
    slots - slots.div_ceil(20)
}

/// The fewest slots, in whole blocks, of which `used` may be used.
pub fn fewest_slots(used: usize) -> usize {
    (used + used.div_ceil(19)).max(1).next_multiple_of(BLOCK_SLOTS)
}

/// The table that takes the least memory among those that hold `used` slots.
pub fn geometry_for(used: usize, fingerprint_bits: u32) -> Result<Geometry, Error> {
    let too_large = || Error::OutOfMemory { bytes: (used as u64).saturating_mul(8) };
    if used > load_limit(MAX_SLOTS) {
        return Err(too_large());
    }
    let tight = fewest_slots(used);
    // The next power of two has more slots, but each is a bit narrower.
    let candidates =
        [tight, tight.next_power_of_two()].map(|slots| Geometry::new(slots, fingerprint_bits));
    let bytes =
        |geometry: &Geometry| (geometry.slots() / BLOCK_SLOTS) as u64 * geometry.block_bytes();
    candidates.into_iter().flatten().min_by_key(bytes).ok_or_else(too_large)
}

/// The share of all fingerprints that `distinct` of them are.
pub fn share(distinct: usize, fingerprint_bits: u32) -> f64 {
    (distinct as f64 / (1u128 << fingerprint_bits) as f64).min(1.0)
}

/// The chance that one of `keys` random fingerprints equals a given one.
pub fn rate(keys: usize, fingerprint_bits: u32) -> f64 {
    // 1 - (1 - x)^keys by squaring, kept as a complement so that tiny rates stay precise.
    let either = |a: f64, b: f64| a + b - a * b;
    let (mut rate, mut power) = (0.0, share(1, fingerprint_bits));
    for bit in 0..usize::BITS - keys.leading_zeros() {
        if keys >> bit & 1 == 1 {
            rate = either(rate, power);
        }
        power = either(power, power);
    }
    rate
}

/// `wanted`, or less if so many keys would pass [`MAX_RATE`].
pub fn within_rate(wanted: usize, fingerprint_bits: u32) -> usize {
    (wanted as u128).min((1 << fingerprint_bits) / 4) as usize
}

/// Refuses a capacity past [`MAX_CAPACITY`], or below `least`, which `reason` explains.
pub fn check_capacity(
    name: &'static str,
    capacity: usize,
    least: usize,
    reason: &str,
) -> Result<(), Error> {
    if capacity > MAX_CAPACITY {
        Err(invalid(name, capacity, format_args!("at most {MAX_CAPACITY}")))
    } else if capacity < least {
        Err(invalid(name, capacity, format_args!("at least {least}, {reason}")))
    } else {
        Ok(())
    }
}

/// `keys`, or fewer if there are not so many fingerprints.
pub fn possible(keys: usize, fingerprint_bits: u32) -> usize {
    (keys as u128).min(1 << fingerprint_bits) as usize
}

/// Refuses a rate that is no probability.
pub fn check_rate(name: &'static str, rate: f64) -> Result<(), Error> {
    if rate > 0.0 && rate < 1.0 { Ok(()) } else { Err(invalid(name, rate, "above 0 and below 1")) }
}

/// The shortest fingerprint that gives `keys` this rate.
pub fn bits_for(keys: usize, rate: f64) -> Result<u32, Error> {
    const NAME: &str = "false_positive_rate";
    check_rate(NAME, rate)?;
    let keys = keys.max(1);
    // Shorter ones would save nothing, even in the smallest table.
    let shortest = BLOCK_SLOTS.ilog2() + MIN_REMAINDER_BITS;
    (shortest..=64).find(|&bits| share(keys, bits) <= rate.min(MAX_RATE)).ok_or_else(|| {
        let least = share(keys, 64);
        invalid(
            NAME,
            rate,
            format_args!("at least {least:e} for {keys} keys, since hashes have 64 bits"),
        )
    })
}

/// A little more than a `weight` that did not fit, so that the next try seldom falls short again.
pub fn padded(weight: usize) -> usize {
    weight + weight / 64
}
