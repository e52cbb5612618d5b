//! Signed and floating-point keys keep their order.

use rsqf_range::{RangeFilter, f64_key, f64_range, i64_key, i64_range};
use std::ops::RangeBounds;

#[test]
fn integers_keep_their_distances() {
    assert_eq!([i64::MIN, -1, 0, i64::MAX].map(i64_key), [0, (1 << 63) - 1, 1 << 63, u64::MAX]);
    let inside = [-3, -2, 4, 5].map(|value| i64_range(-2..5).contains(&i64_key(value)));
    assert_eq!(inside, [false, true, true, false]);
}

#[test]
fn neighbouring_floats_are_neighbouring_keys() {
    for value in [f64::NEG_INFINITY, f64::MIN, -1.0, -5e-324, -0.0, 0.0, 1.5, f64::MAX] {
        assert_eq!(f64_key(value.next_up()), f64_key(value) + 1, "{value}");
    }
    assert_eq!([f64_key(-0.0), f64_key(0.0)], [1 << 63; 2]);
    for nan in
        [f64::NAN, -f64::NAN, f64::from_bits(u64::MAX), f64::from_bits(0x7ff0_0000_0000_0001)]
    {
        assert_eq!(f64_key(nan), f64_key(f64::INFINITY) + 1);
    }
}

#[test]
fn only_an_open_end_or_nan_itself_reaches_nan() {
    let filter = RangeFilter::from_keys(&[f64_key(f64::NAN)], 10.0).unwrap();
    assert!(filter.may_contain(f64_range(1.0..)) && filter.may_contain(f64_range(1.0..=f64::NAN)));
    assert!(!filter.may_contain(f64_range(..=f64::INFINITY)));
}
