//! `BytesRangeFilter` against the keys themselves.

use crate::{allowed, seeded};
use fastrand::Rng;
use proptest::prelude::*;
use rsqf_range::BytesRangeFilter;
use std::collections::BTreeSet;
use std::ops::Bound::{Excluded, Included, Unbounded};
use std::ops::RangeBounds;

/// Keys from a random tree of directories, with names of very different lengths.
fn tree(seed: u64, len: usize, stem_len: usize, longest_name: usize) -> Vec<Vec<u8>> {
    let mut rng = Rng::with_seed(seed);
    let all: Vec<u8> = (0..=255).collect();
    let alphabet = [&[0, 255][..], &[0, 1, 127, 254, 255], b"abcdefghij/", &all][rng.usize(..4)];
    let name = |rng: &mut Rng, len| -> Vec<u8> {
        (0..len).map(|_| *rng.choice(alphabet).unwrap()).collect()
    };
    let mut directories = vec![name(&mut rng, stem_len)];
    let rarity = rng.usize(2..200);
    let key = |_| {
        if rng.usize(..rarity) == 0 {
            let (parent, len) =
                (rng.choice(&directories).unwrap().clone(), rng.usize(..=longest_name));
            directories.push([parent, name(&mut rng, len)].concat());
        }
        let len = rng.usize(..6);
        [&directories[directories.len() - 1][..], &name(&mut rng, len)].concat()
    };
    (0..len).map(key).collect()
}

/// `key` cut short, changed in one byte, lengthened, or as it is.
fn near(rng: &mut Rng, key: &[u8]) -> Vec<u8> {
    let mut text = key.to_vec();
    let at =
        if rng.bool() { rng.usize(..=key.len()) } else { key.len().saturating_sub(rng.usize(..8)) };
    match rng.u8(..5) {
        0 => text.truncate(at),
        1 if at < key.len() => text[at] = text[at].wrapping_add(1),
        2 if at < key.len() => text[at] = text[at].wrapping_sub(1),
        3 => text.push([0, 255, rng.u8(..)][rng.usize(..3)]),
        _ => {}
    }
    text
}

fn check<K: AsRef<[u8]>>(keys: &[K], bits_per_key: f64) -> BytesRangeFilter {
    let built = BytesRangeFilter::from_keys(keys, bits_per_key).unwrap();
    let filter = BytesRangeFilter::from_bytes(&built.to_bytes()).unwrap();
    let keys =
        Vec::from_iter(keys.iter().map(|key| key.as_ref().to_vec()).collect::<BTreeSet<_>>());
    assert_eq!((&filter, filter.memory_bytes()), (&built.clone(), built.memory_bytes()));
    assert_eq!((filter.len(), filter.is_empty()), (keys.len(), keys.is_empty()));
    assert!(filter.memory_bytes() <= allowed(keys.len(), bits_per_key), "{filter:?}");

    let mut rng = Rng::with_seed(keys.len() as u64);
    for key in &keys {
        assert!(filter.may_contain::<&[u8]>(&key[..]..=key) && filter.may_contain_prefix(key));
        assert!(filter.may_contain_prefix(&key[..rng.usize(..=key.len())]), "{key:?}");
        let (a, b) = (near(&mut rng, key), near(&mut rng, key));
        let mut bound =
            |text| [Unbounded, Included(text), Excluded(text)][rng.usize(..15).div_ceil(7)];
        let range = (bound(&a), bound(&b));
        let first = keys.partition_point(|key| !(range.0, Unbounded).contains::<Vec<u8>>(key));
        let held = keys.get(first).is_some_and(|key| range.contains::<Vec<u8>>(key));
        assert!(!held || filter.may_contain::<&Vec<u8>>(range), "{range:?} is denied");
    }
    filter
}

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
