//! `RsqfMap`: its programs, limits, messages and file.

use crate::support::{assert_says, decoded, for_all};
use proptest::collection::vec;
use proptest::prelude::*;
use rsqf::{Error, Rsqf, RsqfMap, RsqfMapView};
use rsqf_kernel::meter::WALKED;
use rsqf_tests::keys::{Keys, Len, Random, Source};
use rsqf_tests::layers::map::{Op, Program, Shape, Values, run};
use rsqf_tests::layers::{Way, files};

#[test]
fn programs() {
    let parts = (any::<u8>(), decoded::<[Shape; 2], 8>(), vec(decoded::<Op, 16>(), 0..20));
    for_all(1, parts, |(value_bits, shapes, ops)| run(&Program { value_bits, shapes, ops }));
}

/// Slots of every width, with removes after a merge that cuts fingerprints.
#[test]
fn every_width_when_full() {
    let keys = |source, len, seed| Keys { source, len, seed };
    for (value_bits, precision) in (0..32).flat_map(|bits| [(bits, 3), (bits, 128 + 20)]) {
        let shape = |capacity| Shape { capacity, precision, grows: false };
        let ops = vec![
            Op::Insert(keys(Source::Anywhere, Len::Fill, 1), Values::Extremes, Way::Hashes),
            Op::Swap,
            Op::Insert(keys(Source::Anywhere, Len::HalfFill, 2), Values::Any, Way::Singly),
            Op::Insert(keys(Source::Present, Len::Fill, 3), Values::Falling, Way::Keys),
            Op::Look(keys(Source::Neighbours, Len::Many(30), 4)),
            Op::Merge,
            Op::RemoveAdded(200, 5, Way::Hashes),
            Op::Look(keys(Source::Present, Len::Many(30), 6)),
        ];
        run(&Program { value_bits, shapes: [shape(22), shape(53)], ops });
    }
}

#[test]
fn a_key_gets_its_values_and_others_at_the_rate() {
    let map = RsqfMap::from_pairs((0..100_000u64).map(|key| (key, key % 61)), 0.01, 6).unwrap();
    assert!((0..100_000u64).all(|key| map.mask(key).unwrap() >> (key % 61) & 1 == 1));
    let wrong = (100_000..300_000).filter(|&key| map.contains(key)).count() as f64 / 200_000.0;
    assert!(wrong < 0.01 && (wrong / map.false_positive_rate() - 1.0).abs() < 0.1, "{wrong}");

    let mut one_by_one = RsqfMap::new(100_000, 0.01, 6).unwrap();
    (0..100_000u64).for_each(|key| one_by_one.insert(key, key % 61).unwrap());
    assert!(one_by_one.to_bytes() == map.to_bytes());
    let plain = Rsqf::from_keys(0..100_000, 0.01).unwrap();
    assert!(map.pairs().map(|pair| pair.0).eq(plain.hashes()));
    assert!(8 * (map.memory_bytes() - plain.memory_bytes()) <= 6 * 115_000);
}

#[test]
fn refusals_give_the_numbers() {
    assert_says(RsqfMap::new(10, 0.01, 0), &["value_bits is 0", "1 to 32"]);
    assert_says(RsqfMap::new(10, 0.01, 33), &["value_bits is 33", "1 to 32"]);
    assert_says(RsqfMap::builder(10, 0.01, u32::MAX).bulk().push(1, 1), &["1 to 32"]);
    let too_long = RsqfMap::builder(0, 0.001, 32).grow_to(100_000_000).build();
    assert_says(too_long, &["value_bits is 32", "at most 27", "100000000 pairs", "need 37"]);
    assert_says(RsqfMap::from_pairs((0..5000).map(|key| (key, 0)), 1e-6, 32), &["need 33"]);

    let mut map = RsqfMap::from_pairs([("a", 255)], 0.01, 8).unwrap();
    let words = ["value is 256", "at most 255", "value_bits is 8", "needs 9"];
    assert_says(map.insert("b", 256), &words);
    assert_says(map.insert_many(&[("b", 256)]), &words);
    assert_says(map.replace("a", 255, 256), &words);
    assert_says(map.map_values(|value| Some(value + 1)), &words);
    assert_says(RsqfMap::from_pairs([("b", 256)], 0.01, 8), &words);
    assert_says(map.mask("a"), &["value_bits is 8", "at most 6"]);
    assert_says(map.insert("b", 1), &["capacity is 1 "]);
    assert_says(map.merge(&RsqfMap::new(1, 0.01, 9).unwrap()), &["value_bits (8 and 9)"]);
    assert_says(map.merge(&RsqfMap::builder(1, 0.01, 8).seed(1).build().unwrap()), &["seed"]);
    assert_says(Rsqf::from_bytes(&map.to_bytes()), &["open it with RsqfMap"]);
    assert!(!map.remove("a", 255 + 256) && map.get("a").eq([255]));
    assert_ne!(RsqfMap::new(1, 0.01, 8).unwrap(), RsqfMap::new(1, 0.01, 9).unwrap());
}

/// With 2,112 slots and 13-bit fingerprints, a quarter of all keys have values in two home slots.
#[test]
fn a_key_takes_1024_values_even_in_two_homes() {
    for hash in (0..16).map(|fingerprint| fingerprint << 51) {
        let mut map = RsqfMap::new(2000, 0.25, 16).unwrap();
        (0..1024).for_each(|i| map.insert_hash(hash, 65_535 - i).unwrap());
        assert!(matches!(map.insert_hash(hash, 0), Err(Error::TooManyValues { limit: 1024, .. })));
        assert_eq!(map.replace_hash(hash, 65_535, 0), Ok(true));
        assert!(map.get_hash(hash).eq([0].into_iter().chain(64_512..65_535)));
    }
}

#[test]
fn bulk_builds_and_merges_have_no_limit_on_a_key() {
    let mut builder = RsqfMap::builder(0, 0.01, 12).bulk();
    (0..12_000).for_each(|i| builder.push("hot", 2999 - i % 3000).unwrap());
    assert_eq!(builder.clone().build().unwrap().get("hot").count(), 12_000);
    let map = builder.distinct().build().unwrap();
    assert!(map.get("hot").eq(0..3000));
    let mut merged = RsqfMap::merged([&map, &map]).unwrap();
    merged.map_values(|value| Some(2999 - value)).unwrap();
    assert!(merged.get("hot").eq((0..6000).map(|i| i / 2)));
}

#[test]
fn repeated_pairs_take_room_once() {
    let pairs: Vec<_> = (0..30_000u64).map(|i| (i % 500, i % 3)).collect();
    let settings = RsqfMap::builder(1500, 1e-6, 2);
    let (mut map, mut builder) = (settings.build().unwrap(), settings.bulk().distinct());
    assert_eq!(map.insert_many_if_absent(&pairs), Ok(1500));
    assert_eq!(map.insert_many_if_absent(&pairs), Ok(0), "a full map takes what it has");
    pairs.iter().for_each(|&(key, value)| builder.push(key, value).unwrap());
    assert_eq!(builder.len(), 30_000);
    assert!(builder.build().unwrap().to_bytes() == map.to_bytes());
}

#[test]
fn many_values_are_no_crowd_but_sorted_keys_are() {
    let mut map = RsqfMap::builder(0, 0.01, 16).grow_to(1 << 24).build().unwrap();
    (0..8000).for_each(|i| map.insert(i / 1000, 60 * (i % 1000)).unwrap());
    assert!(map.capacity() < 16_000, "{map:?}");

    let source = RsqfMap::from_pairs((0..60_000).map(|key| (key, 7)), 1e-6, 16).unwrap();
    let mut copy = source.empty_like().unwrap();
    WALKED.set(0);
    source.pairs().for_each(|(hash, value)| copy.insert_hash(hash, value).unwrap());
    assert!(copy == source && WALKED.get() < 200 * 60_000, "{}", WALKED.get());
}

fn golden() -> RsqfMap {
    let builder = RsqfMap::builder(180, 0.02, 11).seed(0x0123_4567_89ab_cdef).grow_to(300);
    let mut map = builder.build().unwrap();
    map.insert_many(&[("", 0), ("apple", 2047), ("apple", 5), ("apple", 5), ("日本語", 1)])
        .unwrap();
    map.try_extend((0..150).map(|key| (key, key * key % 2048))).unwrap();
    // These run into the tail.
    (0..12).for_each(|i| map.insert_hash(u64::MAX - (i << 50), i).unwrap());
    map
}

/// Never change the file to make this pass.
#[test]
fn golden_file() {
    let file = include_bytes!("../golden/map-v1.bin");
    let map = files::try_map(file).unwrap();
    assert!(map == golden() && map.get("apple").eq([5, 5, 2047]));
    assert_eq!((map.value_bits(), map.capacity(), map.max_capacity()), (11, 180, 300));
}

#[test]
fn damaged_files() {
    let file = golden().to_bytes();
    for len in 0..file.len() {
        assert!(files::try_map(&file[..len]).is_none());
    }
    let mut random = Random(1);
    for at in (0..file.len()).filter(|at| at < &100 || at % 3 == 0) {
        let (mut flipped, bits) = (file.clone(), 1 << random.below(8));
        flipped[at] ^= bits;
        assert!(RsqfMapView::new(&flipped).is_err());
        files::reseal_all(&mut flipped);
        files::try_map(&flipped);
    }
    let json = serde_json::to_string(&golden()).unwrap();
    assert_eq!(serde_json::from_str::<RsqfMap>(&json).unwrap(), golden());
}
