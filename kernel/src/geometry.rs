//! From a hash to a quotient and a remainder, and back.
//!
//! A fingerprint is the top bits of a hash. Read as a fraction of 1 and multiplied by the slot
//! count, its whole part is the quotient, and the top bits of the rest are the remainder. The map
//! keeps order and is one-to-one for any slot count, so tables resize by any factor and merge at
//! any sizes. With a power of two it is the textbook split.

use crate::{BLOCK_SLOTS, Width};

/// The narrowest remainder: counters need four symbols.
pub const MIN_REMAINDER_BITS: u32 = 2;
/// The widest remainder: one unaligned word holds it, wherever it starts.
pub const MAX_REMAINDER_BITS: u32 = 58;
/// The most home slots in a table.
pub const MAX_SLOTS: usize = 1 << if usize::BITS >= 64 { 47 } else { usize::BITS - 2 };

/// Where a fingerprint belongs, and what is stored of it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    /// The home slot.
    pub quotient: usize,
    /// The value in the slot.
    pub remainder: u64,
}

/// The sizes of a table, and the arithmetic that follows from them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Geometry {
    slots: usize,
    fingerprint_mask: u64,
    fingerprint_bits: u32,
    remainder_bits: u32,
    /// `64 - remainder_bits`, kept because every lookup needs it.
    remainder_shift: u32,
    inverse: Inverse,
}

/// How to divide by the slot count without a division.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Inverse {
    /// Just under 2^64 times the fingerprints per place: exact with one multiplication.
    Narrow(u64),
    /// The reciprocal of Möller and Granlund's two-word division, for long fingerprints.
    Wide(u64),
}

impl Geometry {
    /// `None` unless `slots` is a multiple of 64 up to [`MAX_SLOTS`] and the bits are 1 to 64.
    pub fn new(slots: usize, fingerprint_bits: u32) -> Option<Self> {
        let remainder_bits = fingerprint_bits.saturating_sub(slots.checked_ilog2()?);
        Self::with_bits(slots, fingerprint_bits, remainder_bits.max(MIN_REMAINDER_BITS))
    }

    /// A geometry for callers that compute places themselves, and may use every one.
    pub fn of_places(slots: usize, remainder_bits: u32) -> Option<Self> {
        Self::new(slots, slots.checked_ilog2()?.checked_add(remainder_bits)?)
            .filter(|geometry| geometry.remainder_bits == remainder_bits)
    }

    fn with_bits(slots: usize, fingerprint_bits: u32, remainder_bits: u32) -> Option<Self> {
        let sized = slots.is_multiple_of(BLOCK_SLOTS) && slots <= MAX_SLOTS;
        (sized && (1..=64).contains(&fingerprint_bits)).then(|| Geometry {
            slots,
            fingerprint_mask: u64::MAX << (64 - fingerprint_bits),
            fingerprint_bits,
            remainder_bits,
            remainder_shift: 64 - remainder_bits,
            inverse: Inverse::new(slots as u64, fingerprint_bits, remainder_bits),
        })
    }

    /// The number of home slots.
    #[inline(always)]
    pub fn slots(&self) -> usize {
        self.slots
    }

    /// The number of top bits of a hash that count.
    #[inline(always)]
    pub fn fingerprint_bits(&self) -> u32 {
        self.fingerprint_bits
    }

    /// Those bits, as a mask.
    #[inline(always)]
    pub fn fingerprint_mask(&self) -> u64 {
        self.fingerprint_mask
    }

    /// The width of a slot.
    #[inline(always)]
    pub fn remainder_bits(&self) -> u32 {
        self.remainder_bits
    }

    /// The bytes that 64 slots take in both planes together.
    pub fn block_bytes(&self) -> u64 {
        crate::BLOCK_BYTES as u64 + 8 * u64::from(self.remainder_bits)
    }

    /// Whether every place comes from some fingerprint.
    pub fn uses_every_place(&self) -> bool {
        (self.slots as u128) << self.remainder_bits == 1 << self.fingerprint_bits
    }

    /// The way back from places in vector lanes, unless remainders or fingerprints are too long.
    pub(crate) fn short(&self) -> Option<Short> {
        let Inverse::Narrow(ratio) = self.inverse else { return None };
        let (remainder_bits, shift) = (self.remainder_bits, 64 - self.fingerprint_bits);
        (remainder_bits <= u16::BITS).then_some(Short { ratio, remainder_bits, shift, start: 0 })
    }

    /// Where `hash` belongs.
    #[inline(always)]
    pub fn place<W: Width>(&self, _: W, hash: u64) -> Place {
        let product = u128::from(hash & self.fingerprint_mask) * self.slots as u128;
        let shift = if W::BYTE { 56 } else { self.remainder_shift };
        Place { quotient: (product >> 64) as usize, remainder: product as u64 >> shift }
    }

    /// The fingerprint that belongs at `place`, in the top bits of a hash.
    ///
    /// For a place that no fingerprint has, it is the nearest one before it.
    #[inline(always)]
    pub fn hash(&self, place: Place) -> u64 {
        let quotient = place.quotient as u64;
        match self.inverse {
            Inverse::Narrow(ratio) => {
                let next = (quotient << self.remainder_bits | place.remainder).wrapping_add(1);
                let fingerprint = ((u128::from(next) * u128::from(ratio)) >> 64) as u64;
                fingerprint << (64 - self.fingerprint_bits)
            }
            Inverse::Wide(reciprocal) => {
                let fraction = !(!place.remainder << self.remainder_shift);
                let largest_product = u128::from(quotient) << 64 | u128::from(fraction);
                divide(largest_product, self.slots as u64, reciprocal) & self.fingerprint_mask
            }
        }
    }
}

/// [`Inverse::Narrow`] for places with a short remainder and a quotient just above a base. Their
/// numbers fit 32 bits, which vectors can multiply.
#[derive(Clone, Copy)]
pub(crate) struct Short {
    ratio: u64,
    remainder_bits: u32,
    shift: u32,
    /// The product for the first place of the base.
    start: u128,
}

impl Short {
    /// The same with this base, which may have wrapped below 0.
    #[inline(always)]
    pub fn above(self, base: u64) -> Self {
        let next = ((base as i64 as i128) << self.remainder_bits) + 1;
        Short { start: (next as u128).wrapping_mul(self.ratio.into()), ..self }
    }

    #[inline(always)]
    fn number(self, above: u8, remainder: u16) -> u64 {
        (u32::from(above) << (self.remainder_bits % 32) | u32::from(remainder)).into()
    }

    /// [`Geometry::hash`], by long multiplication.
    #[inline(always)]
    pub fn hash(self, above: u8, remainder: u16) -> u64 {
        let (number, low_half) = (self.number(above, remainder), |word| word as u32 as u64);
        let low = number * low_half(self.ratio) + low_half(self.start as u64);
        let middle = number * (self.ratio >> 32) + (self.start as u64 >> 32) + (low >> 32);
        ((self.start >> 64) as u64).wrapping_add(middle >> 32) << (self.shift % 64)
    }

    /// Whether no fingerprint has this place. The hash is the top of a product, and moves on exactly
    /// where the rest of it carries. That rest equals the ratio only at place 0, which is used.
    #[inline(always)]
    pub fn is_unused(self, above: u8, remainder: u16) -> bool {
        let product = self.number(above, remainder).wrapping_mul(self.ratio);
        (self.start as u64).wrapping_add(product) > self.ratio
    }
}

impl Inverse {
    fn new(slots: u64, fingerprint_bits: u32, remainder_bits: u32) -> Self {
        let places = u128::from(slots) << remainder_bits;
        // The exact answer is a multiple of 1 / denominator, and the ratio is short by at most
        // places / 2^64, so rounding down is right as long as that is the smaller.
        let denominator = places >> places.trailing_zeros().min(fingerprint_bits);
        if places.saturating_mul(denominator) < 1 << 64 {
            let scaled = 1u128 << (64 + fingerprint_bits - remainder_bits);
            Inverse::Narrow(((scaled - 1) / u128::from(slots)) as u64)
        } else {
            Inverse::Wide((u128::MAX / u128::from(slots << slots.leading_zeros())) as u64)
        }
    }
}

/// `dividend / divisor`, if that fits a word: an estimate by the reciprocal, corrected twice.
#[inline(always)]
fn divide(dividend: u128, divisor: u64, reciprocal: u64) -> u64 {
    let shift = divisor.leading_zeros() % 64;
    let (dividend, divisor) = (dividend << shift, divisor << shift);
    let estimate = ((dividend >> 64) * u128::from(reciprocal)).wrapping_add(dividend);
    let quotient = ((estimate >> 64) as u64).wrapping_add(1);
    let rest = (dividend as u64).wrapping_sub(quotient.wrapping_mul(divisor));
    let over = u64::from(rest > estimate as u64);
    let rest = rest.wrapping_add(divisor & over.wrapping_neg());
    quotient.wrapping_sub(over).wrapping_add(u64::from(rest >= divisor))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::AnyWidth;

    fn check(geometry: Geometry, hash: u64) -> Place {
        let place = geometry.place(AnyWidth, hash);
        assert!(place.quotient < geometry.slots(), "{geometry:?} {hash:#x}");
        assert!(place.remainder >> geometry.remainder_bits() == 0, "{geometry:?} {hash:#x}");
        assert_eq!(geometry.hash(place), hash & geometry.fingerprint_mask(), "{geometry:?}");
        for place in [place, Place { remainder: place.remainder ^ 1, ..place }] {
            let Some(short) = geometry.short() else { break };
            let (above, remainder) = ((hash % 251) as u8, place.remainder as u16);
            let short = short.above((place.quotient as u64).wrapping_sub(above.into()));
            let hash = geometry.hash(place);
            let expected = (hash, geometry.place(AnyWidth, hash) != place);
            let found = (short.hash(above, remainder), short.is_unused(above, remainder));
            assert_eq!(found, expected, "{geometry:?}");
        }
        place
    }

    #[test]
    fn small_tables_keep_order_and_are_one_to_one() {
        for slots in (64..=1280).step_by(64) {
            for bits in 1..=14 {
                let geometry = Geometry::new(slots, bits).unwrap();
                assert!((0..1 << bits).map(|f| check(geometry, f << (64 - bits))).is_sorted());
            }
        }
    }

    #[test]
    fn every_size_is_in_range_and_invertible() {
        let mut state = 1u64;
        let mut random = || {
            state = state.wrapping_mul(0xd134_2543_de82_ef95).wrapping_add(1);
            state ^ state >> 32
        };
        for log in 6..MAX_SLOTS.ilog2() {
            for bits in 1..=64 {
                let any = random() as usize % (1 << log) / 64 * 64;
                for slots in [1 << log, (1 << log) + 64, (1 << log) + any, (2 << log) - 64] {
                    let geometry = Geometry::new(slots, bits).unwrap();
                    for near_an_end in 0..20u64 {
                        check(geometry, random());
                        check(geometry, near_an_end << (64 - bits));
                        check(geometry, !near_an_end << (64 - bits));
                    }
                }
            }
        }
    }

    #[test]
    fn impossible_sizes_are_refused() {
        for (slots, bits) in [(0, 8), (65, 8), (64, 0), (64, 65), (MAX_SLOTS + 64, 64)] {
            assert_eq!(Geometry::new(slots, bits), None);
        }
    }
}
