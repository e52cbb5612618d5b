//! From a place back to its fingerprint, without a division instruction.
//!
//! Number the places in order: the quotient, with the remainder's bits after it. The fingerprint at
//! place `n` is the last one that lands before place `n + 1`. So it is the whole part of
//! `(n + 1) * ratio`, where the ratio is *just under* the number of fingerprints per place.
//!
//! In the example of `geometry` the ratio is just under 2/3:
//!
//! ```text
//! place number   0   1   2   3   4   5   6   7   8
//! whole part     0   1   1   2   3   3   4   5   5    of (n + 1) * ratio: the fingerprint
//! hundredths     66  33  99  66  33  99  66  33  99   the rest of that product
//! gap            0   0   1   0   0   1   0   0   1    the whole part has not moved on
//! ```
//!
//! That gives three ways back:
//!
//! | Way | When | Costs |
//! |---|---|---|
//! | [`Inverse::Ratio`] | 64 bits of the ratio are enough to be exact | One multiplication |
//! | [`NearInverse`] | Also, remainders fit 16 bits and homes are near | The same, in vectors |
//! | [`Inverse::Reciprocal`] | Otherwise | A [`divide`] |

/// How a geometry finds the fingerprint of a place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Inverse {
    /// The ratio, times 2^64.
    Ratio(u64),
    /// What [`divide`] needs to undo the multiplication by the slot count.
    Reciprocal(u64),
}

/// The number of places, and the denominator of fingerprints / places in its lowest terms. Each is
/// `u64::MAX` if the places are more.
#[inline]
fn places_and_denominator(slots: u64, fingerprint_bits: u32, remainder_bits: u32) -> (u64, u64) {
    match slots.checked_mul(1 << remainder_bits) {
        Some(places) => (places, places >> places.trailing_zeros().min(fingerprint_bits)),
        None => (u64::MAX, u64::MAX),
    }
}

impl Inverse {
    #[inline]
    pub fn new(slots: u64, fingerprint_bits: u32, remainder_bits: u32) -> Self {
        let (places, denominator) = places_and_denominator(slots, fingerprint_bits, remainder_bits);
        // An exact product is a multiple of 1 / denominator. Ours falls short of it by at most
        // places / 2^64. If that is the smaller, it never falls past the multiple before.
        if places.checked_mul(denominator).is_some() {
            let scaled = 1u128 << (64 + fingerprint_bits - remainder_bits);
            // Taking 1 off keeps the ratio under the true one even where the division is exact.
            Inverse::Ratio(((scaled - 1) / u128::from(slots)) as u64)
        } else {
            // The quotient has 65 bits. The top one is always set, and the cast drops it.
            Inverse::Reciprocal((u128::MAX / u128::from(slots << slots.leading_zeros())) as u64)
        }
    }
}

/// [`Inverse::Ratio`] for the slots of one block, whose homes all lie within 256 of a *base* slot.
///
/// Vectors multiply only 32 bits by 32. So the product for the base's first place is worked out
/// once, and each slot adds the ratio times its small number of places after that one.
#[derive(Clone, Copy)]
pub(crate) struct NearInverse {
    ratio: u64,
    remainder_bits: u32,
    /// Moves a fingerprint to the top of a hash.
    hash_shift: u32,
    /// `(n + 1) * ratio` for the first place of the base.
    base_product: u128,
    /// Whether [`Self::is_gap_roughly`] is exact too.
    pub roughly_will_do: bool,
}

// Each `%` on a shift count changes nothing, and spares the compiler a check in every lane.
impl NearInverse {
    /// `None` if remainders are over 16 bits. Call [`Self::with_base`] before use.
    pub fn new(ratio: u64, slots: u64, fingerprint_bits: u32, remainder_bits: u32) -> Option<Self> {
        let hash_shift = 64 - fingerprint_bits;
        // As in `Inverse::new`, with half of the allowance for each of the two shortfalls.
        let (places, denominator) = places_and_denominator(slots, fingerprint_bits, remainder_bits);
        let roughly_will_do = places.saturating_mul(denominator) < 1 << 63
            && denominator.saturating_mul(257 + (1 << remainder_bits)) < 1 << 31;
        let inverse =
            NearInverse { ratio, remainder_bits, hash_shift, base_product: 0, roughly_will_do };
        (remainder_bits <= u16::BITS).then_some(inverse)
    }

    /// The same for homes counted from slot `base`, which may have wrapped below 0.
    #[inline(always)]
    pub fn with_base(self, base: u64) -> Self {
        let first_place = (base as i64 as i128) << self.remainder_bits;
        let base_product = ((first_place + 1) as u128).wrapping_mul(self.ratio.into());
        NearInverse { base_product, ..self }
    }

    /// How many places this one comes after the first of the base: under 2^24.
    #[inline(always)]
    fn places_after_base(self, home: u8, remainder: u16) -> u64 {
        (u32::from(home) << (self.remainder_bits % 32) | u32::from(remainder)).into()
    }

    /// [`Geometry::hash`](crate::Geometry::hash) for quotient `base + home`.
    #[inline(always)]
    pub fn hash(self, home: u8, remainder: u16) -> u64 {
        let places = self.places_after_base(home, remainder);
        let halves = |word: u64| (word as u32 as u64, word >> 32);
        let (ratio_low, ratio_high) = halves(self.ratio);
        let (base_low, base_middle) = halves(self.base_product as u64);
        // `places * ratio + base_product` as on paper: digits of 32 bits, each carrying to the next.
        let low = places * ratio_low + base_low;
        let middle = places * ratio_high + base_middle + (low >> 32);
        let whole_part = ((self.base_product >> 64) as u64).wrapping_add(middle >> 32);
        whole_part << (self.hash_shift % 64)
    }

    /// Whether no fingerprint has this place.
    ///
    /// Each place adds the ratio to the product. If that carried into the whole part, the fraction
    /// left is below the ratio; if not, it is above. They are equal only at place 0, never a gap.
    #[inline(always)]
    pub fn is_gap(self, home: u8, remainder: u16) -> bool {
        let added = self.places_after_base(home, remainder).wrapping_mul(self.ratio);
        let fraction = (self.base_product as u64).wrapping_add(added);
        fraction > self.ratio
    }

    /// The same from the top halves of the fractions, of which a vector holds twice as many. Their
    /// sum falls short by less than `1 + home + remainder`.
    #[inline(always)]
    pub fn is_gap_roughly(self, home: u8, remainder: u16) -> bool {
        let top = |fraction: u64| (fraction >> 32) as u32;
        let for_home = top(self.ratio << (self.remainder_bits % 32)).wrapping_mul(home.into());
        let added = top(self.ratio).wrapping_mul(remainder.into()).wrapping_add(for_home);
        top(self.base_product as u64).wrapping_add(added) > top(self.ratio)
    }
}

/// `dividend / divisor`, if that fits a word, by Möller and Granlund's two-word division.
///
/// The reciprocal gives a guess that is off by at most one, and what is left over tells which way.
/// With words of two decimal digits, 1234 / 64 would go like this:
///
/// ```text
/// reciprocal   9999 / 64 = 156, kept as 56
/// estimate     12 * 56 + 1234 = 19|06, so guess 19 + 1 = 20
/// left over    34 - 20 * 64 = 54 in one word: above the estimate's 06, so it has wrapped
/// corrected    guess 19, and 54 + 64 = 18 in one word: below 64, so 19 stands
/// ```
#[inline(always)]
pub(crate) fn divide(dividend: u128, divisor: u64, reciprocal: u64) -> u64 {
    // The method needs the divisor's top bit set. Scaling both leaves the answer as it is.
    let shift = divisor.leading_zeros() % 64;
    let (dividend, divisor) = (dividend << shift, divisor << shift);
    let estimate = ((dividend >> 64) * u128::from(reciprocal)).wrapping_add(dividend);
    let guess = ((estimate >> 64) as u64).wrapping_add(1);
    let left_over = (dividend as u64).wrapping_sub(guess.wrapping_mul(divisor));
    let too_high = u64::from(left_over > estimate as u64);
    let left_over = left_over.wrapping_add(divisor & too_high.wrapping_neg());
    let too_low = u64::from(left_over >= divisor);
    guess.wrapping_sub(too_high).wrapping_add(too_low)
}

#[cfg(test)]
mod tests {
    use crate::Geometry;
    use crate::example::Drawn;

    #[test]
    fn the_example_holds() {
        let drawn = Drawn(include_str!("inverse.rs"));
        let inverse = Geometry::new(192, 10).unwrap().near_inverse().unwrap().with_base(0);
        let numbers = drawn.row("place number");
        let places = numbers.map(|n| (n as u8 / 8, n as u16 % 8));
        assert_eq!(places.map(|(q, r)| inverse.hash(q, r) >> 54), drawn.row("whole part"));
        assert_eq!(places.map(|(q, r)| u64::from(inverse.is_gap(q, r))), drawn.row("gap"));
        let fractions = numbers.map(|n| u128::from((n + 1).wrapping_mul(inverse.ratio)));
        assert_eq!(fractions.map(|f| ((f * 100) >> 64) as u64), drawn.row("hundredths"));
    }

    #[test]
    fn rough_gaps_are_exact_up_to_their_limit() {
        for (blocks, bits, will_do) in
            [(3, 2, true), (4_185_001, 8, true), (4_200_001, 8, false), (32_639, 16, true)]
        {
            let slots: usize = 64 * blocks;
            let geometry = Geometry::new(slots, slots.ilog2() + bits).unwrap();
            let inverse = geometry.near_inverse().unwrap();
            assert_eq!(inverse.roughly_will_do, will_do);
            for base in (0..slots as u64).step_by(slots / 16).filter(|_| will_do) {
                let inverse = inverse.with_base(base);
                for place in 0..(256u32 << bits).min(1 << 16) {
                    let (home, remainder) = (!(place >> bits) as u8, !place as u16 >> (16 - bits));
                    assert_eq!(
                        inverse.is_gap_roughly(home, remainder),
                        inverse.is_gap(home, remainder)
                    );
                }
            }
        }
    }
}
