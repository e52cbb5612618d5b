//! From bits a key to bytes.

use crate::Result;
use rsqf_core::error::invalid;

/// The fewest bits a key that hold the narrowest table and a model.
pub const MIN_ORDERED_BITS: f64 = 5.0;
/// The most distinct keys in a filter. It keeps slot numbers within 32 bits.
pub const MAX_KEYS: usize = 1 << if usize::BITS >= 64 { 30 } else { 26 };
/// No filter has a use for more, even to count 64 prefixes of each key, so a larger budget counts
/// as this.
const MAX_BITS: f64 = 1e6;
/// The same for an order-preserving filter.
const MAX_ORDERED_BITS: f64 = 1024.0;

/// A checked number of bits for each distinct key.
#[derive(Clone, Copy, Debug)]
pub struct Budget(f64);

impl Budget {
    pub fn new(bits_per_key: f64) -> Result<Budget> {
        if bits_per_key > 0.0 && bits_per_key.is_finite() {
            Ok(Budget(bits_per_key.min(MAX_BITS)))
        } else {
            Err(invalid("bits_per_key", bits_per_key, "finite and above 0"))
        }
    }

    /// A budget that is enough for an order-preserving filter.
    pub fn ordered(bits_per_key: f64) -> Result<Budget> {
        if bits_per_key >= MIN_ORDERED_BITS && bits_per_key.is_finite() {
            return Budget::new(bits_per_key.min(MAX_ORDERED_BITS));
        }
        let expected = format_args!(
            "finite and at least {MIN_ORDERED_BITS}; for a smaller budget use PrefixFilter"
        );
        Err(invalid("bits_per_key", bits_per_key, expected))
    }

    /// The bytes for so many distinct keys. Fails if they pass [`MAX_KEYS`].
    pub fn bytes(self, keys: usize) -> Result<u64> {
        if keys > MAX_KEYS {
            let expected = format_args!("at most {MAX_KEYS}; split them among several filters");
            return Err(invalid("the number of distinct keys", keys, expected));
        }
        Ok((self.0 * keys as f64 / 8.0) as u64)
    }
}
