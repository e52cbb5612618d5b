//! `ShortRangeFilter` against the keys themselves, and its limits.

use crate::checks::numbers::run_of_keys;
use crate::checks::short::{check, fingerprint};
use crate::seeded;
use proptest::prelude::*;
use rsqf_range::{Error, ShortRangeFilter, ShortRangeFilterView};

proptest! {
    #![proptest_config(seeded(120))]

    #[test]
    fn every_answer_is_that_of_the_fingerprints(
        runs in prop::collection::vec((any::<u64>(), 0..400usize, 0..64u32, any::<u8>(), any::<u64>()), 0..4),
        at_the_ends in 0..40u64,
        settings: (u16, u8, u8),
    ) {
        let ends = (0..at_the_ends).flat_map(|i| [i, u64::MAX - i]);
        check(&runs.into_iter().flat_map(run_of_keys).chain(ends).collect::<Vec<_>>(), settings);
    }
}

#[test]
fn a_range_may_wrap_round_the_fingerprints() {
    let mut filter = ShortRangeFilter::new(10, 32, 0.25).unwrap();
    let fingerprint = fingerprint(&filter.to_bytes());
    let wraps = |&key: &u64| key % 32 == 16 && fingerprint(key) == 0;
    let zero = (0..).find(wraps).unwrap();
    let near = zero - 16..zero + 16;
    for key in near.clone() {
        filter.insert(key).unwrap();
        for (first, last) in near.clone().flat_map(|a| (a..near.end).map(move |b| (a, b))) {
            assert_eq!(filter.may_contain(first..=last), (first..=last).contains(&key));
        }
        assert!(filter.remove(key));
    }
}

#[test]
fn a_longer_range_is_searched_up_to_a_limit() {
    let mut filter = ShortRangeFilter::new(10, 32, 1e-9).unwrap();
    assert!(!filter.may_contain(..));
    filter.insert(10_000).unwrap();
    assert!(!filter.may_contain(0..512) && filter.may_contain(0..513) && filter.may_contain(..));
    assert!(filter.may_contain(9_489..=10_000) && !filter.may_contain(9_488..10_000));
}

#[test]
fn lumps_are_no_crowd() {
    let mut filter = ShortRangeFilter::builder(0, 1024, 0.01).grow_to(1 << 30).build().unwrap();
    for key in 0..100_000 {
        filter.insert(key).unwrap();
        assert!(filter.capacity() <= 60.max(2 * filter.len()), "{filter:?}");
    }
}

#[test]
fn memory_follows_the_length_and_the_rate() {
    for keys in (100_000..220_000).step_by(7000) {
        for (len, most) in [(32, 16.5), (1024, 22.0)] {
            let filter = ShortRangeFilter::new(keys, len, 0.01).unwrap();
            assert!(8.0 * filter.memory_bytes() as f64 <= most * keys as f64, "{filter:?}");
        }
    }
}

#[test]
fn a_refused_change_leaves_the_filter_as_it_was() {
    let mut filter = ShortRangeFilter::builder(4, 32, 0.01).grow_to(2000).build().unwrap();
    filter.insert_many(&[1, 2, 3]).unwrap();
    let before = (filter.to_bytes(), filter.memory_bytes());
    let refused = [
        filter.insert_many(&[7; 1025]),
        filter.try_extend(0..2000),
        filter.insert_many(&Vec::from_iter(0..2100)),
        filter.reserve(1998),
        filter.resize(2),
        filter.resize(100_000),
        filter.set_max_capacity(100_000),
    ];
    let words = ["copies", "no room", "no room", "no room", "at least 3", "set_rate", "set_rate"];
    for (outcome, word) in refused.into_iter().zip(words) {
        let message = outcome.unwrap_err().to_string();
        assert!(message.contains(word), "{message}");
    }
    assert_eq!((filter.to_bytes(), filter.memory_bytes()), before);

    filter.insert_many(&[9, 10]).unwrap();
    filter.set_rate(0.05).unwrap();
    filter.resize(10_000).unwrap();
    assert_eq!((filter.len(), filter.capacity()), (5, 10_000));
    assert!(filter.may_contain(10..42));
    filter.clear();
    assert!(filter.is_empty() && !filter.contains(9));
}

#[test]
fn only_like_filters_merge_and_only_within_a_rate() {
    let full = |builder: rsqf_range::ShortRangeBuilder| builder.build_from_keys(&[5; 100]).unwrap();
    let like = ShortRangeFilter::builder(100, 32, 0.1);
    let mut filter = full(like);
    for (other, word) in [
        (like.seed(1), "seed"),
        (like.grow_to(1000), "fingerprint_bits"),
        (ShortRangeFilter::builder(100, 31, 0.1), "max_range_len"),
    ] {
        let errors = [
            filter.merge(&full(other)),
            ShortRangeFilter::merged([&filter, &full(other)]).map(drop),
        ];
        assert!(errors.iter().all(|error| error.as_ref().unwrap_err().to_string().contains(word)));
    }
    let mut damaged = filter.to_bytes();
    damaged[100] ^= 1;
    let view = ShortRangeFilterView::new_unverified(&damaged).unwrap();
    assert!(matches!(filter.merge_all([&view]), Err(Error::ChecksumMismatch { .. })));
    assert!(matches!(ShortRangeFilter::merged([&view]), Err(Error::ChecksumMismatch { .. })));
    assert!(matches!(filter.merge_within(full(like), 0.1), Err(Error::RateTooHigh { .. })));
    assert_eq!(filter, full(like));
    filter.merge_within(full(like), 0.2).unwrap();
    assert!(matches!(filter.merge(&full(like)), Err(Error::RateTooHigh { .. })));
    assert_eq!(filter.len(), 200);
}

#[test]
fn a_bad_setting_is_named() {
    for (capacity, len, rate, name) in [
        (10, 0, 0.01, "max_range_len"),
        (10, 65_537, 0.01, "max_range_len"),
        (10, 32, f64::NAN, "false_positive_rate"),
        (10, 32, 1.0, "false_positive_rate"),
        (1 << 28, 65_536, 1e-7, "false_positive_rate"),
        (usize::MAX, 32, 0.01, "capacity"),
    ] {
        let error = ShortRangeFilter::new(capacity, len, rate).unwrap_err();
        assert!(matches!(error, Error::InvalidParameter { name: found, .. } if found == name));
    }
    let longest = ShortRangeFilter::from_keys(&[u64::MAX], 65_536, 4e-15).unwrap();
    assert_eq!(longest.fingerprint_bits(), 64);
    assert!(longest.may_contain(u64::MAX - 65_535..) && !longest.may_contain(..65_536));
}
