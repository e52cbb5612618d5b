//! From a capacity and a rate to a fingerprint length and a table's size.

use crate::Error;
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

/// The table that takes the least memory among those that hold `used` slots.
pub fn geometry_for(used: usize, fingerprint_bits: u32) -> Result<Geometry, Error> {
    let too_large = || Error::OutOfMemory { bytes: (used as u64).saturating_mul(8) };
    if used > load_limit(MAX_SLOTS) {
        return Err(too_large());
    }
    let tight = (used + used.div_ceil(19)).max(1).next_multiple_of(BLOCK_SLOTS);
    // The next power of two has more slots, but each is a bit narrower.
    let candidates =
        [tight, tight.next_power_of_two()].map(|slots| Geometry::new(slots, fingerprint_bits));
    let bytes =
        |geometry: &Geometry| (geometry.slots() / BLOCK_SLOTS) as u64 * geometry.block_bytes();
    candidates.into_iter().flatten().min_by_key(bytes).ok_or_else(too_large)
}

/// The share of all fingerprints that `distinct` of them are.
pub fn share(distinct: usize, fingerprint_bits: u32) -> f64 {
    distinct as f64 / (1u128 << fingerprint_bits) as f64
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

/// Refuses a rate past [`MAX_RATE`].
pub fn check_rate(rate: f64, keys: usize, fingerprint_bits: u32) -> Result<(), Error> {
    if rate > MAX_RATE { Err(Error::RateTooHigh { keys, fingerprint_bits, rate }) } else { Ok(()) }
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
        Err(crate::error::invalid(name, capacity, format_args!("at most {MAX_CAPACITY}")))
    } else if capacity < least {
        Err(crate::error::invalid(name, capacity, format_args!("at least {least}, {reason}")))
    } else {
        Ok(())
    }
}

/// What a builder has been told.
#[derive(Clone, Copy)]
pub struct Plan {
    pub capacity: usize,
    pub rate: f64,
    pub seed: u64,
    pub grow_to: Option<usize>,
}

/// Leaves out the seed, which may be secret.
impl core::fmt::Debug for Plan {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("Plan")
            .field("capacity", &self.capacity)
            .field("rate", &self.rate)
            .field("grow_to", &self.grow_to)
            .finish_non_exhaustive()
    }
}

impl Plan {
    pub fn new(capacity: usize, rate: f64) -> Plan {
        Plan { capacity, rate, seed: DEFAULT_SEED, grow_to: None }
    }

    /// The plan with room for at least `keys`.
    pub fn holding(self, keys: usize) -> Plan {
        let grow_to = self.grow_to.map(|max| if max < self.capacity { max } else { max.max(keys) });
        Plan { capacity: self.capacity.max(keys), grow_to, ..self }
    }

    /// The most keys that the filter may come to hold. `name` is the caller's for the capacity.
    pub fn max_capacity(&self, name: &'static str) -> Result<usize, Error> {
        let max = self.grow_to.unwrap_or(self.capacity);
        check_capacity(name, self.capacity, 0, "")?;
        check_capacity("grow_to", max, self.capacity, "the starting capacity")?;
        Ok(max)
    }

    /// The shortest fingerprint that gives the rate at `max_capacity`.
    pub fn fingerprint_bits(&self, max_capacity: usize) -> Result<u32, Error> {
        const NAME: &str = "false_positive_rate";
        if !(self.rate > 0.0 && self.rate < 1.0) {
            return Err(crate::error::invalid(NAME, self.rate, "above 0 and below 1"));
        }
        let keys = max_capacity.max(1);
        // Shorter ones would save nothing, even in the smallest table.
        let shortest = BLOCK_SLOTS.ilog2() + MIN_REMAINDER_BITS;
        (shortest..=64).find(|&bits| share(keys, bits) <= self.rate.min(MAX_RATE)).ok_or_else(
            || {
                let least = share(keys, 64);
                crate::error::invalid(
                    NAME,
                    self.rate,
                    format_args!("at least {least:e} for {keys} keys, since hashes have 64 bits"),
                )
            },
        )
    }
}
