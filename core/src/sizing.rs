//! From a capacity and a rate to a fingerprint length and a table's size.

use crate::Config;
use crate::Result;
use crate::error::{Error, invalid};
use rsqf_kernel::{BLOCK_SLOTS, Geometry, MAX_SLOTS, MIN_REMAINDER_BITS};

/// The most keys that a filter may be asked to hold.
pub const MAX_CAPACITY: usize = MAX_SLOTS / 2;
/// The highest rate that a filter promises. A higher one would save no memory.
pub const MAX_RATE: f64 = 0.25;
/// Fixed, so that filters built apart can merge.
pub const DEFAULT_SEED: u64 = 0;
/// What the calls name their rate.
pub const RATE: &str = "false_positive_rate";
/// Shorter fingerprints would save nothing, even in the smallest table.
pub const MIN_BITS: u32 = BLOCK_SLOTS.ilog2() + MIN_REMAINDER_BITS;

/// How many slots may be used: 95%. Past that, clusters lengthen quickly.
#[inline]
pub fn load_limit(slots: usize) -> usize {
    (slots as u64 * 19 / 20) as usize
}

/// The fewest slots, in whole blocks, of which `used` may be used.
pub fn fewest_slots(used: usize) -> usize {
    (used + used.div_ceil(19)).max(1).next_multiple_of(BLOCK_SLOTS)
}

/// One copy of [`Geometry::new`] for the callers that are in no hurry, since each would inline its own.
#[inline(never)]
pub(crate) fn geometry(slots: usize, fingerprint_bits: u32) -> Option<Geometry> {
    Geometry::new(slots, fingerprint_bits)
}

/// The table that takes the least memory among those that hold `used` slots.
pub fn geometry_for(used: usize, fingerprint_bits: u32) -> Result<Geometry> {
    let too_large = || Error::OutOfMemory { bytes: (used as u64).saturating_mul(8) };
    if used > load_limit(MAX_SLOTS) {
        return Err(too_large());
    }
    let tight = fewest_slots(used);
    // The next power of two has more slots, but each is a bit narrower.
    let candidates =
        [tight, tight.next_power_of_two()].map(|slots| geometry(slots, fingerprint_bits));
    let bytes =
        |geometry: &Geometry| (geometry.slots() / BLOCK_SLOTS) as u64 * geometry.block_bytes();
    candidates.into_iter().flatten().min_by_key(bytes).ok_or_else(too_large)
}

/// The share of all fingerprints that `distinct` of them are.
#[inline]
pub fn share(distinct: usize, fingerprint_bits: u32) -> f64 {
    // Two to the power of minus the bits, by its exponent.
    let each = f64::from_bits(u64::from(1023 - fingerprint_bits) << 52);
    (distinct as f64 * each).min(1.0)
}

/// Refuses a capacity past [`MAX_CAPACITY`], or below `least`, which `reason` explains.
pub fn check_capacity(
    name: &'static str,
    capacity: usize,
    least: usize,
    reason: &str,
) -> Result<()> {
    if capacity > MAX_CAPACITY {
        Err(invalid(name, capacity, format_args!("at most {MAX_CAPACITY}")))
    } else if capacity < least {
        Err(invalid(name, capacity, format_args!("at least {least}, {reason}")))
    } else {
        Ok(())
    }
}

/// The shortest fingerprints with which a filter keeps the promise of `config`.
pub fn bits_for(config: &Config) -> Result<u32> {
    let (keys, longest) = (config.max_capacity.max(1), config.lumps.max_range_len);
    let rate_at = |fingerprint_bits| Config { fingerprint_bits, ..*config }.rate_with(keys);
    (MIN_BITS..=64).find(|&bits| rate_at(bits) <= config.rate).ok_or_else(|| {
        let ranges = if longest > 1 { " and ranges of that length" } else { "" };
        let least = rate_at(64);
        invalid(
            RATE,
            config.rate,
            format_args!("at least {least:e} for {keys} keys{ranges}, since hashes have 64 bits"),
        )
    })
}

/// A little more than a `weight` that did not fit, so that the next try seldom falls short again.
pub fn padded(weight: usize) -> usize {
    weight + weight / 64
}
