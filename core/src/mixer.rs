//! The bijection that spreads the keys of an exact filter. It is part of the file format.

use crate::batch::{Batch, Mapped};
use crate::{Config, Error, Result, error};

/// Odd, so that each has an inverse at every key length. They are SplitMix64's.
const FACTORS: [u64; 2] = [0xbf58_476d_1ce4_e5b9, 0x94d0_49bb_1331_11eb];
const INVERSES: [u64; 2] = [inverse(FACTORS[0]), inverse(FACTORS[1])];

/// Newton's method: each step doubles the correct low bits, from the three that `odd` has.
const fn inverse(odd: u64) -> u64 {
    let mut inverse = odd;
    while odd.wrapping_mul(inverse) != 1 {
        inverse = inverse.wrapping_mul(2u64.wrapping_sub(odd.wrapping_mul(inverse)));
    }
    inverse
}

/// Maps keys of `bits` bits to fingerprints of as many.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mixer {
    /// From 1 to 64.
    pub bits: u32,
    /// The map's seed.
    pub seed: u64,
}

impl Mixer {
    #[inline(always)]
    pub fn of(config: &Config) -> Mixer {
        Mixer { bits: config.fingerprint_bits, seed: config.seed }
    }

    #[inline(always)]
    fn mask(self) -> u64 {
        u64::MAX >> (64 - self.bits)
    }

    /// Folds the top half onto the bottom. With a shift of at least half, it is its own inverse.
    #[inline(always)]
    fn fold(self, value: u64) -> u64 {
        let value = value & self.mask();
        value ^ value >> self.bits.div_ceil(2)
    }

    /// Whether `key` is short enough.
    #[inline(always)]
    pub fn fits(self, key: u64) -> bool {
        key <= self.mask()
    }

    /// Refuses the first key that is too long.
    #[inline]
    pub fn check(self, mut keys: impl Iterator<Item = u64> + Clone) -> Result<()> {
        if self.fits(keys.clone().fold(0, |all, key| all | key)) {
            return Ok(());
        }
        Err(self.too_long(keys.find(|&key| !self.fits(key)).unwrap_or_default()))
    }

    #[cold]
    fn too_long(self, key: u64) -> Error {
        error::invalid("key", key, format_args!("below 2^{0}, since key_bits is {0}", self.bits))
    }

    /// [`Self::hash`], or an error if the key is too long.
    #[inline]
    pub fn checked_hash(self, key: u64) -> Result<u64> {
        if self.fits(key) { Ok(self.hash(key)) } else { Err(self.too_long(key)) }
    }

    /// The hash of each key, by its low bits if it is too long.
    pub(crate) fn hashes(self, keys: &[u64]) -> impl Batch<u64> {
        Mapped(keys, move |&key: &u64| self.hash(key))
    }

    /// The same with a count: 1, or 0 for a key that is too long.
    #[cfg(feature = "std")]
    pub(crate) fn ones(self, keys: &[u64]) -> impl Batch<(u64, u64)> {
        Mapped(keys, move |&key: &u64| (self.hash(key), u64::from(self.fits(key))))
    }

    /// Clears the answers for keys that are too long, which were looked up by their low bits.
    pub fn clear_misfits<T: Copy + Default>(self, keys: &[u64], answers: &mut [T]) {
        for (&key, answer) in keys.iter().zip(answers) {
            *answer = if self.fits(key) { *answer } else { T::default() };
        }
    }

    /// The fingerprint of a key that fits, in the top bits of a hash.
    #[inline(always)]
    pub fn hash(self, key: u64) -> u64 {
        let mixed = FACTORS
            .iter()
            .fold(key ^ self.seed, |value, &factor| self.fold(value).wrapping_mul(factor));
        self.fold(mixed) << (64 - self.bits)
    }

    /// The inverse of [`Self::hash`].
    #[inline(always)]
    pub fn key(self, hash: u64) -> u64 {
        let unmixed = INVERSES.iter().rfold(hash >> (64 - self.bits), |value, &inverse| {
            self.fold(value).wrapping_mul(inverse)
        });
        (self.fold(unmixed) ^ self.seed) & self.mask()
    }
}
