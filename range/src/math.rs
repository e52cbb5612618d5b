//! Arithmetic that gives the same result on every platform.

/// One bit, in the fixed-point unit of [`log2`].
pub const BIT: u64 = 1 << 16;

/// The binary logarithm in units of [`BIT`], to within 0.008 bits. It is 0 for 0.
#[inline(always)]
pub fn log2(value: u64) -> u64 {
    let whole = value.max(1).ilog2();
    let fraction = value << (63 - whole) << 1 >> 48;
    // A parabola corrects the straight line between powers of two.
    u64::from(whole) * BIT + fraction + ((fraction * (BIT - fraction) * 355) >> 26)
}

/// `value` times `fraction / 2^64`, rounded down.
#[inline(always)]
pub fn scale(value: u64, fraction: u64) -> u64 {
    ((u128::from(value) * u128::from(fraction)) >> 64) as u64
}

/// `base` to the power of `exponent`, by squaring: `core` has no `powi`.
pub fn power(mut base: f64, mut exponent: u64) -> f64 {
    let mut result = 1.0;
    while exponent > 0 {
        result *= if exponent % 2 == 1 { base } else { 1.0 };
        (base, exponent) = (base * base, exponent / 2);
    }
    result
}
