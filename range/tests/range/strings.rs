//! `BytesRangeFilter` against the keys themselves.

use crate::checks::strings::{check, deep, tree};
use crate::seeded;
use fastrand::Rng;
use proptest::prelude::*;
use rsqf_range::BytesRangeFilter;
use std::ops::Bound::{Excluded, Included};

proptest! {
    #![proptest_config(seeded(250))]

    #[test]
    fn no_range_or_prefix_with_a_key_is_denied(
        seed: u64,
        len in prop_oneof![0..40usize, 0..3000usize],
        stem_len in prop_oneof![0..4usize, 0..400usize],
        longest_name in 1..80usize,
        bits in prop_oneof![Just(5.0), 5.0..24.0, 24.0..200.0],
    ) {
        check(&tree(seed, len, stem_len, longest_name), bits);
    }
}

#[test]
fn prefixes_that_do_not_fit_are_hashed_and_lose_no_key() {
    for (seed, len) in (0..40).map(|seed| (seed, 300 + 30 * seed as usize)) {
        let filter = check(&deep(seed, len), 8.0 + seed as f64 / 2.0);
        assert_eq!(filter.to_bytes()[24], 11, "{filter:?}");
    }
}

#[test]
fn hashed_prefixes_serve_gets_and_scans_that_come_as_ranges() {
    let keys = deep(1, 2000);
    let filter = check(&keys, 16.0);
    let absent: Vec<_> = keys
        .iter()
        .filter(|key| key.len() == 48)
        .map(|key| [&key[..41], &[key[41] - 100], &key[42..47], &[7]].concat())
        .collect();
    let allowed = |ask: &dyn Fn(&[u8]) -> bool| absent.iter().filter(|key| ask(key)).count();
    let scans = allowed(&|key| filter.may_contain_prefix(key));
    assert!(scans < absent.len() / 10, "{scans} of {}: {filter:?}", absent.len());
    assert!(allowed(&|key| filter.may_contain::<&[u8]>(key..=key)) <= scans);
    let ranges = allowed(&|key| filter.may_contain::<&[u8]>(key..&[&key[..47], &[8]].concat()));
    assert!(ranges <= scans);
}

#[test]
fn keys_that_fit_are_stored_as_they_always_were() {
    let keys: Vec<_> =
        (0..3000u64).map(|i| i.wrapping_mul(0x9e37_79b9_7f4a_7c15).to_be_bytes()).collect();
    for bits in [5.0, 6.0, 8.0, 16.0] {
        assert_eq!(check(&keys, bits).to_bytes()[24], 5, "{bits} bits");
    }
}

#[test]
fn no_keys_deny_everything() {
    let filter = check::<&str>(&[], 10.0);
    assert!(!filter.may_contain::<&str>(..) && !filter.may_contain_prefix(""));
}

#[test]
fn one_key_is_exact_however_often_it_is_given() {
    for key in ["", "\0", "a", "some/path"] {
        let (filter, longer) = (check(&[key], 5.0), format!("{key}\0"));
        assert_eq!(check(&[key; 100], 5.0), filter);
        assert!(filter.may_contain::<&str>(..) && filter.may_contain(key..longer.as_str()));
        assert!(!filter.may_contain(..key) && !filter.may_contain_prefix(&longer));
        assert!(!filter.may_contain(longer..));
    }
}

#[test]
fn empty_and_reversed_ranges_are_denied() {
    let filter = check(&["", "a", "b", "c"], 10.0);
    assert!(!filter.may_contain("b".."b") && !filter.may_contain("c"..="a"));
    assert!(!filter.may_contain::<&str>((Excluded("b"), Included("b"))));
}

#[test]
fn each_key_may_be_a_prefix_of_the_next() {
    for byte in [0, b'a', 255] {
        check(&(0..600).map(|len| vec![byte; len]).collect::<Vec<_>>(), 40.0);
    }
}

#[test]
fn a_stem_beyond_the_budget_still_leaves_the_keys_apart() {
    let key = |i: u32| format!("{}{i:04}", "long/".repeat(20_000));
    let filter = check(&(0..100).map(|i| key(2 * i)).collect::<Vec<_>>(), 16.0);
    assert_eq!((0..100).filter(|i| filter.may_contain_prefix(key(2 * i + 1))).count(), 0);
    assert!(!filter.may_contain_prefix("lone") && filter.may_contain_prefix("long/long/"));
}

#[test]
fn directories_deeper_than_a_group_can_store_lose_no_key() {
    let mut rng = Rng::with_seed(4);
    let deep: Vec<u8> = (0..70_000).map(|_| rng.u8(..)).collect();
    let shallow = (0..4000u32).map(|i| i.to_le_bytes().to_vec());
    check(&(0..20).map(|i| [&deep[..], &[i]].concat()).chain(shallow).collect::<Vec<_>>(), 1000.0);
}

#[test]
fn a_bad_budget_is_named() {
    let message = BytesRangeFilter::from_keys(&["a"], 4.0).unwrap_err().to_string();
    assert!(message.contains("bits_per_key") && message.contains("PrefixFilter"), "{message}");
}
