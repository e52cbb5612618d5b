//! From what a caller asks for to settings that keep it.

use crate::error::{invalid, rounded_up};
use crate::lumps::{Lumps, MAX_RANGE_LEN};
use crate::sizing::{self, MAX_CAPACITY, MAX_RATE, MIN_BITS, RATE};
use crate::values::MAX_VALUE_BITS;
use crate::{Config, Format, Layout, Result};
use rsqf_kernel::arch::Token;
use rsqf_kernel::{BLOCK_SLOTS, Geometry, MAX_REMAINDER_BITS, MIN_REMAINDER_BITS};

/// [`bits_within`] for one layout. As a pointer, it is linked only where a budget is given.
type BitsWithin = fn(usize, f64) -> Result<u32>;

/// What fixes the length of the fingerprints.
#[derive(Clone, Copy, Debug)]
pub enum Precision {
    /// The false-positive rate at the maximum capacity.
    Rate(f64),
    /// That of a map, with the bits of a value.
    Valued(f64, u32),
    /// That of a range of this length.
    Ranged(f64, u64),
    /// The bits of memory for each key.
    Memory(f64, BitsWithin),
    /// The length of an exact key.
    KeyBits(u32),
}

impl Precision {
    pub fn memory<L: Layout<'static>>(bits_per_key: f64) -> Precision {
        Precision::Memory(bits_per_key, bits_within::<L>)
    }
}

/// Settings that are not yet checked.
#[derive(Clone, Copy)]
pub struct Request {
    pub capacity: usize,
    pub precision: Precision,
    pub seed: u64,
    pub grow_to: Option<usize>,
}

impl Request {
    /// The same with room for at least `keys`. A maximum below the capacity stays, to be refused.
    pub fn holding(self, keys: usize) -> Request {
        let grow_to = self.grow_to.map(|max| if max < self.capacity { max } else { max.max(keys) });
        Request { capacity: self.capacity.max(keys), grow_to, ..self }
    }

    pub fn check(self, format: &'static Format) -> Result<Config> {
        let Request { capacity, seed, .. } = self;
        let max_capacity = self.grow_to.unwrap_or(capacity);
        sizing::check_capacity(format.capacity, capacity, 0, "")?;
        sizing::check_capacity("grow_to", max_capacity, capacity, "the starting capacity")?;
        let config =
            Config { seed, capacity, max_capacity, ..Config::new(format, 64, Token::fastest()) };
        match self.precision {
            Precision::Rate(rate) => with_rate(config, rate),
            Precision::Valued(rate, value_bits) => {
                with_values(with_rate(config, rate)?, value_bits)
            }
            Precision::Ranged(rate, len) => match u32::try_from(len) {
                Ok(len @ 1..=MAX_RANGE_LEN) => {
                    with_rate(Config { lumps: Lumps::new(len), ..config }, rate)
                }
                _ => Err(invalid(
                    "max_range_len",
                    len,
                    format_args!("from 1 to {MAX_RANGE_LEN}; for longer use RangeFilter"),
                )),
            },
            Precision::Memory(bits_per_key, bits_within) => {
                let fingerprint_bits = bits_within(capacity, bits_per_key)?;
                Ok(Config { fingerprint_bits, ..config }.with_least_rate())
            }
            Precision::KeyBits(fingerprint_bits @ 1..=64) => {
                Ok(Config { fingerprint_bits, ..config })
            }
            Precision::KeyBits(bits) => Err(invalid("key_bits", bits, "from 1 to 64")),
        }
    }

    /// The same for a bulk build, which has turned out to have `keys`. In a few keys, the fixed costs
    /// would pass any budget. They get the rate that it gives a million.
    pub fn for_bulk(self, keys: usize) -> Request {
        const MANY: usize = 1_000_000;
        match self.precision {
            Precision::Memory(budget, bits_within)
                if keys < MANY && bits_within(keys, budget).is_err() =>
            {
                match bits_within(MANY, budget) {
                    Ok(bits) => {
                        Request { precision: Precision::Rate(sizing::share(MANY, bits)), ..self }
                    }
                    Err(_) => Request { capacity: MANY, ..self },
                }
            }
            _ => self,
        }
    }
}

fn with_rate(config: Config, rate: f64) -> Result<Config> {
    let config = config.with_rate(RATE, rate)?;
    Ok(Config { fingerprint_bits: sizing::bits_for(&config)?, ..config })
}

/// Refuses a width that no value may have.
pub fn check_value_bits(bits: u32) -> Result<u32> {
    match bits {
        1..=MAX_VALUE_BITS => Ok(bits),
        _ => Err(invalid("value_bits", bits, format_args!("from 1 to {MAX_VALUE_BITS}"))),
    }
}

fn with_values(config: Config, value_bits: u32) -> Result<Config> {
    let (needed, pairs) = (config.fingerprint_bits, config.max_capacity);
    let (spare, left) = (64 - needed, 64 - check_value_bits(value_bits)?);
    if value_bits > spare {
        let expected = format_args!(
            "at most {spare}, since {pairs} pairs at this rate need {needed} of a hash's 64 bits as \
             their fingerprint; the {left} that are left need fewer pairs, or a rate of at least {:e}",
            sizing::share(pairs.max(1), left)
        );
        return Err(invalid("value_bits", value_bits, expected));
    }
    Ok(Config { value_bits, ..config })
}

/// The longest fingerprints with which `keys` take at most `bits_per_key` each.
fn bits_within<L: Layout<'static>>(keys: usize, bits_per_key: f64) -> Result<u32> {
    let keys = keys.max(1);
    let allowed = (MIN_BITS..=64).filter(|&bits| sizing::share(keys, bits) <= MAX_RATE);
    let sizes = allowed
        .filter_map(|bits| Some((bits, 8.0 * L::memory_for(keys, bits)? as f64 / keys as f64)));
    let fitting =
        sizes.clone().rfind(|&(_, size)| size <= bits_per_key && bits_per_key.is_finite());
    fitting.map(|(bits, _)| bits).ok_or_else(|| {
        let least = rounded_up(sizes.map(|(_, size)| size).fold(f64::INFINITY, f64::min));
        invalid(
            "bits_per_key",
            bits_per_key,
            format_args!("finite, and at least {least} for {keys} keys"),
        )
    })
}

/// The settings of a table of exactly this shape, and its `slots` rounded up to whole blocks.
pub fn of_slots(
    format: &'static Format,
    slots: usize,
    remainder_bits: u32,
) -> Result<(Config, usize)> {
    if !(1..=MAX_CAPACITY).contains(&slots) {
        return Err(invalid("slots", slots, format_args!("from 1 to {MAX_CAPACITY}")));
    }
    let slots = slots.next_multiple_of(BLOCK_SLOTS);
    let geometry = Geometry::of_places(slots, remainder_bits).ok_or_else(|| {
        let widest = MAX_REMAINDER_BITS.min(64 - slots.ilog2());
        let expected = format_args!("from {MIN_REMAINDER_BITS} to {widest} with {slots} slots");
        invalid("remainder_bits", remainder_bits, expected)
    })?;
    let config = Config::new(format, geometry.fingerprint_bits(), Token::fastest())
        .fitted(sizing::load_limit(slots));
    Ok((config.with_least_rate(), slots))
}
