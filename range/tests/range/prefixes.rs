//! `PrefixFilter`, over both structures.

use crate::checks::prefixes::{Settings, check};
use crate::numbers::any_keys;
use crate::seeded;
use fastrand::Rng;
use proptest::prelude::*;
use rsqf_range::{Membership, PrefixBuilder, PrefixFilter};
use std::ops::Bound::{Excluded, Unbounded};

const BOTH: [Membership; 2] = [Membership::Bloom, Membership::Quotient];

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn no_range_with_a_key_is_denied(
        keys in any_keys(300),
        (bits, key_bits, limit, counted) in any::<(u8, u8, u8, bool)>(),
        lengths in prop_oneof![4 => 0..4usize, 1 => 0..100usize].prop_flat_map(|len| prop::collection::vec(any::<u8>(), len)),
    ) {
        check(&keys, Settings::new((bits, key_bits, lengths, limit, counted)));
    }
}

#[test]
fn edge_keys_survive_edge_settings() {
    let dense: Vec<u64> = (0..500).chain(u64::MAX - 500..=u64::MAX).collect();
    for keys in [&[][..], &[0], &[u64::MAX], &[0, u64::MAX], &[1 << 63; 3000], &dense] {
        for lengths in [vec![0], vec![63], vec![0, 63], (0..64).collect()] {
            for i in 0..16 {
                let [bits, key_bits, limit, counted] =
                    [1, 2, 4, 8].map(|bit| u8::from(i & bit > 0));
                let all = (255 * bits, 63 * key_bits, lengths.clone(), 255 * limit, counted > 0);
                check(keys, Settings::new(all));
            }
        }
    }
}

fn roomy(membership: Membership, lengths: &[u32]) -> PrefixBuilder {
    PrefixFilter::builder(400.0).key_bits(32).lengths(lengths).membership(membership)
}

#[test]
#[allow(clippy::reversed_empty_ranges)]
fn empty_reversed_and_too_large_ranges_are_denied_without_a_probe() {
    for membership in BOTH {
        let filter = roomy(membership, &[8, 32]).build(&[0, 4, 5, 6, u32::MAX.into()]).unwrap();
        let beyond = (Excluded(u64::MAX), Unbounded);
        let answers = [filter.ask(5..5), filter.ask(6..=4), filter.ask(..0), filter.ask(beyond)];
        for answer in answers.into_iter().chain([filter.ask(1 << 32..)]) {
            assert_eq!((answer.may_contain, answer.probes), (false, 0));
        }
        assert!(!roomy(membership, &[8]).build(&[]).unwrap().may_contain(..));
    }
}

#[test]
fn only_prefixes_below_a_yes_are_asked_for_and_only_up_to_the_limit() {
    for membership in BOTH {
        let ask = |lengths: &[u32], limit| {
            let filter = roomy(membership, lengths).probe_limit(limit).build(&[0]).unwrap();
            let answer = filter.ask(1 << 20..4 << 24);
            (answer.may_contain, answer.probes)
        };
        // Four coarse prefixes, and the fifteen fine ones below the first.
        assert_eq!(ask(&[8, 12], 19), (false, 19));
        assert_eq!(ask(&[12], 63), (false, 63));
        assert_eq!(ask(&[12], 62), (true, 0));
        assert!(ask(&[8, 12], 18).0);
    }
}

/// The share of absent prefixes that are found, among 20,000 keys of `1 << 63` and up.
fn rate(builder: PrefixBuilder, absent: impl Fn(u64, u64) -> u64) -> f64 {
    let mut rng = Rng::with_seed(1);
    let keys: Vec<u64> = (0..20_000).map(|_| rng.u64(1 << 63..)).collect();
    let filter = builder.build(&keys).unwrap();
    let others = keys.iter().map(|&key| absent(key, rng.u64(..)));
    others.filter(|&key| filter.may_contain(key..=key)).count() as f64 / keys.len() as f64
}

#[test]
fn rates_are_those_of_the_budget() {
    let one = |bits| PrefixFilter::builder(bits).lengths(&[64]);
    for (bits, expected) in [(1.0, 0.632), (4.0, 0.147), (10.0, 0.0082)] {
        let rate = rate(one(bits), |_, random| random);
        assert!((rate / expected - 1.0).abs() < 0.2, "{rate} at {bits} bits");
    }
    let counted = rate(one(10.0).membership(Membership::Quotient), |_, random| random);
    assert!(counted < 1.0 / 60.0, "{counted}");
}

#[test]
fn a_weight_moves_memory_to_its_length() {
    // The coarse prefix of a key's neighbour is stored, so only the fine filter can deny it.
    let weighted = PrefixFilter::builder(5.0).weighted_lengths(&[(48, 1.0), (64, 4.0)]);
    let rate = rate(weighted, |key, _| key ^ 1);
    assert!((rate - 0.147).abs() < 0.01, "{rate} is not the rate of 4 bits");
}

#[test]
fn a_prefix_goes_with_its_last_key() {
    let mut filter = roomy(Membership::Quotient, &[8, 24]).build(&[7, 7, 9, 1 << 30]).unwrap();
    let before = filter.clone();
    assert!(!filter.remove(1 << 20).unwrap() && !filter.remove(u64::MAX).unwrap());
    assert_eq!(filter, before);
    for (key, is_left) in [(7, true), (9, true), (7, false)] {
        assert!(filter.remove(key).unwrap());
        assert_eq!(filter.may_contain(..1 << 24), is_left);
    }
    assert!(!filter.remove(7).unwrap() && filter.may_contain(1 << 30..));
}

#[test]
fn a_bloom_filter_refuses_to_remove_and_keeps_the_key() {
    let mut filter = PrefixFilter::from_keys(&[7], &[64], 10.0).unwrap();
    assert!(filter.remove(7).unwrap_err().to_string().contains("Quotient"));
    assert!(filter.may_contain(7..8));
}

#[test]
fn each_bad_setting_is_named() {
    let with = |bits| PrefixFilter::builder(bits).lengths(&[16]);
    let counted = |bits| with(bits).membership(Membership::Quotient);
    let keys: Vec<u64> = (0..5000).map(|i| i << 48).collect();
    for (builder, name) in [
        (with(0.0), "bits_per_key"),
        (with(f64::NAN), "bits_per_key"),
        (with(f64::INFINITY), "bits_per_key"),
        (counted(2.0), "or use Bloom"),
        (with(8.0).key_bits(0), "key_bits"),
        (with(8.0).key_bits(65), "key_bits"),
        (with(8.0).key_bits(32), "a key"),
        (with(8.0).probe_limit(0), "probe_limit"),
        (with(8.0).probe_limit(65_537), "probe_limit"),
        (with(8.0).lengths(&[]), "lengths"),
        (with(8.0).lengths(&[0]), "a length"),
        (with(8.0).lengths(&[65]), "a length"),
        (with(8.0).lengths(&[9, 9]), "given once"),
        (with(8.0).weighted_lengths(&[(9, f64::NAN)]), "a weight"),
        (counted(80.0).weighted_lengths(&[(9, 1.0), (10, 2.0)]), "a weight"),
    ] {
        let message = builder.build(&keys).unwrap_err().to_string();
        assert!(message.contains(name), "{builder:?}: {message}");
    }
}
