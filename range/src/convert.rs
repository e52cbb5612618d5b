//! Signed and floating-point keys as `u64`, in the same order.

use core::ops::{Bound, RangeBounds};

const ZERO: u64 = 1 << 63;

/// The key for `value`. It keeps order and distances, so a range keeps its length.
///
/// ```
/// use rsqf_range::{RangeFilter, i64_key, i64_range};
///
/// let filter = RangeFilter::from_keys(&[-5_000, -1, 70].map(i64_key), 16.0)?;
/// assert!(filter.may_contain(i64_range(-10..10)));
/// assert!(!filter.may_contain(i64_range(..-5_000)));
/// # Ok::<(), rsqf_range::Error>(())
/// ```
#[inline]
pub const fn i64_key(value: i64) -> u64 {
    value.cast_unsigned() ^ ZERO
}

/// The key for `value`. It keeps order, and neighbouring floats get neighbouring keys.
///
/// −0.0 and 0.0 are one key. All NaNs are one key too, whatever their sign, and it lies just above
/// infinity. So `1.0..` holds NaN, and `1.0..=f64::INFINITY` does not.
///
/// ```
/// use rsqf_range::{RangeFilter, f64_key, f64_range};
///
/// let filter = RangeFilter::from_keys(&[-2.5, -0.0, 1e9].map(f64_key), 16.0)?;
/// assert!(filter.may_contain(f64_range(0.0..1.0)));
/// assert!(!filter.may_contain(f64_range(f64::NAN..=f64::NAN)));
/// # Ok::<(), rsqf_range::Error>(())
/// ```
#[inline]
pub const fn f64_key(value: f64) -> u64 {
    let magnitude = value.abs().to_bits();
    if value.is_nan() {
        ZERO + f64::INFINITY.to_bits() + 1
    } else if value.is_sign_negative() {
        ZERO - magnitude
    } else {
        ZERO + magnitude
    }
}

/// `range` with [`i64_key`] of each bound.
#[inline]
pub fn i64_range(range: impl RangeBounds<i64>) -> (Bound<u64>, Bound<u64>) {
    (range.start_bound().cloned().map(i64_key), range.end_bound().cloned().map(i64_key))
}

/// `range` with [`f64_key`] of each bound. A bound of NaN stands above infinity, as the key does.
#[inline]
pub fn f64_range(range: impl RangeBounds<f64>) -> (Bound<u64>, Bound<u64>) {
    (range.start_bound().cloned().map(f64_key), range.end_bound().cloned().map(f64_key))
}
