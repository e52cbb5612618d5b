//! `RsqfMap`: its widths, limits and messages.

use crate::support::assert_says;
use rsqf::{Error, Rsqf, RsqfMap};
use rsqf_kernel::meter::WALKED;
use rsqf_tests::filter::Type;
use rsqf_tests::filter::uniform;
use rsqf_tests::interpreter::run;
use rsqf_tests::keys::{Keys, Len, Source};
use rsqf_tests::program::{Amount, Form, Op, PairOp, Program, Shape, Via, Way};

/// Slots of every width, with removes after a merge that cuts fingerprints.
#[test]
fn every_width_when_full() {
    let keys = |source, len, seed| Keys { source, len, seed };
    for (value_bits, width) in (1..=32).flat_map(|bits| [(bits, 5), (bits, 22)]) {
        let shape = |slots, width| Shape { value_bits, ..Shape::new(slots, width, false) };
        let ops = vec![
            Op::InsertBatch(keys(Source::Extremes, Len::Fill, 1), Way::Hashes, Form::Plain),
            Op::Pair(PairOp::Start(
                Type::RsqfMap,
                shape(448, width),
                keys(Source::Anywhere, Len::HalfFill, 2),
            )),
            Op::InsertBatch(keys(Source::Present, Len::Fill, 3), Way::Keys, Form::Plain),
            Op::Look(keys(Source::Neighbours, Len::Many(30), 4), Via::Keys),
            Op::Pair(PairOp::MergeWithin(0, Form::Plain)),
            Op::Set(keys(Source::Added, Len::Some(20), 5), Amount::Few(1)),
            Op::RemoveBatch(keys(Source::Added, Len::Many(40), 6), Via::Hashes, Form::Plain),
            Op::Look(keys(Source::Present, Len::Many(30), 7), Via::Keys),
        ];
        run(Type::RsqfMap, &Program { shape: shape(192, width), ops });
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
    assert!(map.pairs().map(|pair| pair.0).eq(plain.fingerprints()));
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
        (0..1024).for_each(|i| map.insert(uniform(hash), 65_535 - i).unwrap());
        assert!(matches!(
            map.insert(uniform(hash), 0),
            Err(Error::TooManyCopies { limit: 1024, .. })
        ));
        assert_eq!(map.replace(uniform(hash), 65_535, 0), Ok(true));
        assert!(map.get(uniform(hash)).eq([0].into_iter().chain(64_512..65_535)));
    }
}

#[test]
fn bulk_builds_and_merges_limit_the_values_on_a_key() {
    let mut builder = RsqfMap::builder(0, 0.01, 12).grow_to(5000).bulk();
    (0..1024).for_each(|i| builder.push("hot", 511 - i % 512).unwrap());
    let mut map = builder.clone().build().unwrap();
    map.map_values(|value| Some(511 - value)).unwrap();
    assert!(map.get("hot").eq((0..1024).map(|i| i / 2)));
    assert_says(map.merge(map.clone()), &["over 1024"]);
    assert_says(builder.push("hot", 4000).and_then(|()| builder.build()), &["over 1024"]);
}

#[test]
fn many_values_are_no_crowd_but_sorted_keys_are() {
    let mut map = RsqfMap::builder(0, 0.01, 16).grow_to(1 << 24).build().unwrap();
    (0..8000).for_each(|i| map.insert(i / 1000, 60 * (i % 1000)).unwrap());
    assert!(map.capacity() < 16_000, "{map:?}");

    let source = RsqfMap::from_pairs((0..60_000).map(|key| (key, 7)), 1e-6, 16).unwrap();
    let mut copy = source.empty_like().unwrap();
    WALKED.set(0);
    source.pairs().for_each(|(key, value)| copy.insert(uniform(key.to_bits()), value).unwrap());
    assert!(copy == source && WALKED.get() < 200 * 60_000, "{}", WALKED.get());
}
