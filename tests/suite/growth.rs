//! Resizing, and growing by itself.

use crate::support::{assert_says, batch};
use cqf::{Cqf, ExactCqf, SyncExactCqf};
use rsqf::Rsqf;
use rsqf_tests::damage::body;
use rsqf_tests::filter::Filter;
use rsqf_tests::keys::Random;

#[test]
fn a_growing_filter_starts_small_and_has_its_rate_at_the_maximum() {
    let mut filter = Rsqf::builder(0, 0.01).grow_to(100_000).build().unwrap();
    let mut counts = Cqf::builder(0, 0.01).grow_to(100_000).build().unwrap();
    assert!(filter.memory_bytes() < 1000 && counts.memory_bytes() < 1000);
    for key in 0..100_000 {
        filter.insert(key).unwrap();
        counts.add(key, 1).unwrap();
    }
    assert_says(filter.insert(0), &["100000"]);
    assert!((0..100_000).all(|key| filter.contains(key) && counts.contains(key)));
    assert!(filter.false_positive_rate() <= 0.01 && counts.false_positive_rate() <= 0.01);
    assert_eq!(filter.slots(), Rsqf::new(100_000, 0.01).unwrap().slots());
}

#[test]
fn a_present_key_does_not_make_a_full_filter_grow() {
    let mut filter = Rsqf::builder(100, 1e-6).grow_to(1000).build().unwrap();
    filter.insert_many(&batch(0..100)).unwrap();
    let before = filter.to_bytes();
    assert_eq!((filter.insert_if_absent(42), filter.to_bytes()), (Ok(false), before));
    assert_eq!((filter.insert_if_absent(100), filter.capacity()), (Ok(true), 200));
}

#[test]
fn a_resize_must_hold_the_keys_and_keep_the_rate_within_25_percent() {
    // Both have 17-bit fingerprints.
    let mut filter = Rsqf::from_keys(0..1000, 0.01).unwrap();
    let mut counts = Cqf::from_keys(0..1000, 0.01).unwrap();
    let before = (filter.clone(), counts.clone());
    assert_says(filter.resize(999), &["capacity", "1000"]);
    assert_says(counts.resize(900), &["at least"]);
    assert_says(filter.resize(40_000), &["25%"]);
    assert_says(counts.resize((1 << 15) + 1), &["25%"]);
    filter.resize(37_000).unwrap();
    counts.resize(1 << 15).unwrap();
    assert_eq!((&filter, &counts), (&before.0, &before.1));

    filter.insert_many(&batch(1000..37_000)).unwrap();
    assert!((1000..).any(|key| counts.add(key, 1).is_err()));
    assert!(filter.false_positive_rate() <= 0.25 && counts.false_positive_rate() <= 0.25);
}

/// The most runs that are open at any block. An insert walks past them, so it stands for the cost.
fn most_open_runs(filter: &impl Filter) -> u8 {
    let file = filter.bytes();
    let blocks = body(&file).len() / (17 + 8 * filter.facts().width as usize);
    file[body(&file)].chunks(17).take(blocks).map(|block| block[16]).max().unwrap()
}

/// Without early growth, nearly every run would be open, and each insert would walk past them all.
#[test]
fn hashes_in_order_make_a_small_filter_grow_early() {
    fn check<F: Filter>(mut small: F, hashes: &[u64]) {
        for (i, &hash) in hashes.iter().enumerate() {
            small.add_one(hash, 1).unwrap();
            if i >= 2000 && i % 2000 == 0 {
                assert!(most_open_runs(&small) < u8::MAX, "{small:?}");
            }
        }
        assert!(small.check().is_ok() && small.facts().slots < 2 * hashes.len());
    }
    let hashes: Vec<u64> = Rsqf::from_keys(0..200_000, 0.01).unwrap().hashes().collect();
    check(Rsqf::builder(0, 0.01).grow_to(200_000).build().unwrap(), &hashes);
    check(Cqf::builder(0, 0.01).grow_to(200_000).build().unwrap(), &hashes);
}

/// Keys in table order cost quadratic time unless the table grows ahead of them. It must do so by
/// doubling, which moves it far fewer times than growth for load alone does.
#[test]
fn one_exact_map_feeds_another_in_bulk() {
    let source = ExactCqf::from_keys(40, (0..200_000).chain(0..1000)).unwrap();
    let feed = |pairs: &[(u64, u64)]| {
        let mut map = ExactCqf::new(40, 0).unwrap();
        let used = allocation_counter::measure(|| map.add_counts(pairs).unwrap());
        assert!(used.bytes_total as usize <= 8 * source.memory_bytes(), "{used:?}");
        (map, used.count_total)
    };
    let mut pairs: Vec<_> = source.iter().collect();
    let (added, in_order) = feed(&pairs);
    Random(10).shuffle(&mut pairs);
    let (shuffled, at_random) = feed(&pairs);
    assert!(3 * in_order < 2 * at_random, "{in_order} and {at_random} allocations");

    let mut merged = ExactCqf::new(40, 0).unwrap();
    merged.merge(&source).unwrap();
    let built = ExactCqf::builder(40, 0).build_from_counts(source.iter()).unwrap();
    for copy in [added, shuffled, merged, built] {
        assert!(copy == source && copy.slots() < 2 * source.slots());
    }
}

#[test]
fn a_shared_batch_in_table_order_grows_ahead_too() {
    let source = ExactCqf::from_keys(40, 0..400_000).unwrap();
    let allocations = |keys: &[u64]| {
        let map = SyncExactCqf::new(40, 0).unwrap();
        let used = allocation_counter::measure(|| map.add_many(keys).unwrap());
        assert!(map.to_exact_cqf().unwrap() == source);
        used.count_total
    };
    let mut keys: Vec<u64> = source.iter().map(|(key, _)| key).collect();
    let in_order = allocations(&keys);
    Random(11).shuffle(&mut keys);
    let at_random = allocations(&keys);
    assert!(5 * in_order < 4 * at_random, "{in_order} and {at_random} allocations");
}
