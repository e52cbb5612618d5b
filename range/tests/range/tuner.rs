//! The tuner's choice against filters that are really built.

use crate::checks::numbers::{ranges, sorted};
use crate::common::study::{Store, WIDTHS, prefix_builder, range, wasted};
use crate::numbers::any_keys;
use crate::seeded;
use fastrand::Rng;
use proptest::prelude::*;
use rsqf_range::{Membership, PrefixBuilder, PrefixFilter};
use std::ops::RangeInclusive;

fn keys_and_ranges(store: Store, at_keys: usize) -> (Vec<u64>, Vec<RangeInclusive<u64>>) {
    let mut rng = Rng::with_seed(1);
    let keys = store.keys(8000, &mut rng);
    // The second half of the keys stands for the store's other levels.
    let one = |i: usize| {
        range((i % 10 < at_keys).then_some(keys[4000 + i]), 16 * WIDTHS[i / 250], &mut rng)
    };
    (sorted(&keys[..4000]), (0..1000).map(one).collect())
}

fn lengths(builder: PrefixBuilder) -> Vec<u32> {
    builder.build(&[]).unwrap().lengths().collect()
}

#[test]
fn its_choice_is_about_as_good_as_the_best_of_all() {
    for (store, builder) in [
        (Store::Uniform, prefix_builder(10.0)),
        (Store::Clusters(16), prefix_builder(3.0)),
        (Store::Clusters(16), prefix_builder(10.0).probe_limit(16)),
        (Store::TwoSizes, prefix_builder(10.0)),
        (Store::Clusters(16), prefix_builder(20.0).membership(Membership::Quotient)),
    ] {
        let (keys, sample) = keys_and_ranges(store, 5);
        let cost = |builder: PrefixBuilder| {
            let filter = builder.build(&keys).ok()?;
            Some(wasted(&keys, &sample, |range| filter.may_contain(range)))
        };
        let with = |lengths: &[u32]| cost(builder.clone().lengths(lengths));
        let single = (6..26).filter_map(|length| with(&[length])).fold(1.0, f64::min);
        let pairs = (6..26).flat_map(|fine| (6..fine).map(move |coarse| [coarse, fine]));
        let pair = pairs.filter_map(|pair| with(&pair)).fold(single, f64::min);

        let tuned_single = cost(builder.clone().tune_single(&keys, sample.clone()).unwrap());
        let tuned = cost(builder.clone().tune(&keys, sample.clone()).unwrap());
        assert!(tuned_single.unwrap() < single + 0.015, "{builder:?}: {tuned_single:?}, {single}");
        assert!(tuned.unwrap() < pair + 0.015, "{builder:?}: {tuned:?}, {pair}");
    }
}

#[test]
fn a_mixed_workload_on_clusters_gets_a_coarse_and_a_fine_length() {
    let tuned = |at_keys, pairs: bool| {
        let (keys, sample) = keys_and_ranges(Store::Clusters(16), at_keys);
        let tune = if pairs { PrefixBuilder::tune } else { PrefixBuilder::tune_single };
        lengths(tune(prefix_builder(10.0), &keys, sample).unwrap())
    };
    let (in_gaps, at_keys, mixed) = (tuned(0, false), tuned(10, false), tuned(5, true));
    assert!(in_gaps.len() == 1 && in_gaps[0] + 3 <= at_keys[0], "{in_gaps:?}, {at_keys:?}");
    assert!(mixed.len() == 2 && mixed[0] + 3 <= mixed[1], "{mixed:?}");
}

#[test]
fn a_second_length_that_gains_nothing_is_left_out() {
    let keys: Vec<u64> = (0..10_000).map(|i| i << 16).collect();
    let points = keys.iter().map(|key| key + 1..key + 2);
    assert_eq!(lengths(PrefixFilter::builder(10.0).tune(&keys, points).unwrap()), [64]);
}

#[test]
fn bad_input_is_named() {
    let refusal = |builder: PrefixBuilder, count| {
        builder.tune(&[1 << 40], (0..count).map(|i| i..=i)).unwrap_err().to_string()
    };
    assert!(refusal(PrefixFilter::builder(10.0), 0).contains("sample"));
    assert!(refusal(PrefixFilter::builder(-1.0), 1).contains("bits_per_key"));
    assert!(refusal(prefix_builder(10.0), 1).contains("key_bits"));
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn whatever_it_picks_can_be_built(keys in any_keys(200), bits in 0.1..40.0, counted: bool) {
        let membership = if counted { Membership::Quotient } else { Membership::Bloom };
        let builder = PrefixFilter::builder(bits).membership(membership);
        let filter = builder.tune(&keys, ranges(&keys, 30)).unwrap().build(&keys).unwrap();
        prop_assert!(keys.iter().all(|&key| filter.may_contain(key..=key)));
    }
}
