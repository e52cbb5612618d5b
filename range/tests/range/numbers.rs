//! `RangeFilter` against the keys themselves.

use crate::checks::numbers::{check, holds, run_of_keys, sorted};
use crate::seeded;
use fastrand::Rng;
use proptest::prelude::*;
use rsqf_range::RangeFilter;
use std::ops::Bound::{Excluded, Included, Unbounded};

/// Runs of keys at every scale, in no order and with repeats.
pub fn any_keys(longest_run: usize) -> impl Strategy<Value = Vec<u64>> {
    let start = prop_oneof![Just(0), Just(u64::MAX - 40), any::<u64>(), 0..1u64 << 20];
    let run = (start, 0..longest_run, 0..64u32, 0..4u8, any::<u64>());
    prop::collection::vec(run, 0..6)
        .prop_map(|runs| runs.into_iter().flat_map(run_of_keys).collect())
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn no_range_with_a_key_is_denied(keys in any_keys(1500), bits in prop_oneof![Just(5.0), 5.0..20.0, 5.0..80.0]) {
        check(&keys, bits);
    }

    #[test]
    fn close_keys_get_exact_answers(keys in prop::collection::vec(0..3000u64, 100..2000), bits in 20.0..30.0) {
        let (filter, keys) = (RangeFilter::from_keys(&keys, bits).unwrap(), sorted(&keys));
        for (first, width) in (0..3000).zip([0, 1, 2, 5, 40].into_iter().cycle()) {
            let range = (Included(first), Included(first + width));
            prop_assert_eq!(filter.may_contain(range), holds(&keys, range), "{:?}", range);
        }
    }
}

#[test]
fn no_keys_deny_everything() {
    let filter = check(&[], 10.0);
    assert!(!filter.may_contain(..) && !filter.may_contain(0..=0));
}

#[test]
fn one_key_is_exact_however_often_it_is_given() {
    for key in [0, 1, 1 << 63, u64::MAX - 1, u64::MAX] {
        let filter = check(&[key], 5.0);
        assert_eq!(check(&[key; 1000], 5.0), filter);
        assert!(filter.may_contain(..) && filter.may_contain(key..) && filter.may_contain(..=key));
        assert!(!filter.may_contain(..key) && !filter.may_contain((Excluded(key), Unbounded)));
    }
}

#[test]
#[allow(clippy::reversed_empty_ranges)]
fn empty_and_reversed_ranges_are_denied() {
    let filter = check(&[0, 4, 5, 6, u64::MAX], 10.0);
    assert!(!filter.may_contain(5..5) && !filter.may_contain(6..=4) && !filter.may_contain(..0));
    assert!(!filter.may_contain(u64::MAX..=0) && !filter.may_contain((Excluded(4), Excluded(5))));
    assert!(!filter.may_contain((Excluded(u64::MAX), Unbounded)));
}

#[test]
fn every_count_of_awkward_keys_fits_the_smallest_budget() {
    let mut rng = Rng::with_seed(2);
    for len in (0..700).chain([1023, 1025, 3000, 20_000]) {
        let dense = (0..len).map(|i| if i == 0 { 0 } else { u64::MAX - i });
        check(&dense.collect::<Vec<_>>(), 5.0);
        let skewed = (0..len).map(|_| rng.u64(..) >> rng.u32(0..64));
        check(&skewed.collect::<Vec<_>>(), 5.0);
        let burst = 2 + len % 300;
        let bursts = (0..len).map(|i| ((i / burst) << 54) | (i % burst));
        check(&bursts.collect::<Vec<_>>(), 5.0);
    }
}

#[test]
fn order_and_repeats_do_not_change_the_bytes() {
    let mut rng = Rng::with_seed(3);
    let keys: Vec<u64> = (0..5000).map(|_| rng.u64(..4000) << 20).collect();
    assert_eq!(check(&keys, 11.5).to_bytes(), check(&sorted(&keys), 11.5).to_bytes());
}

#[test]
fn a_vast_budget_is_not_spent() {
    let keys: Vec<u64> = (0..1000).map(|i| i * i).collect();
    assert!(check(&keys, 1e12).memory_bytes() < 16 * keys.len());
}

#[test]
fn a_bad_budget_is_named() {
    for bits in [4.99, 0.0, -1.0, f64::NAN, f64::INFINITY] {
        let message = RangeFilter::from_keys(&[1], bits).unwrap_err().to_string();
        assert!(message.contains("bits_per_key") && message.contains("PrefixFilter"), "{message}");
    }
}
