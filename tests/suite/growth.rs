//! Resizing, and growing by itself.

use crate::support::{assert_says, batch};
use cqf::{Cqf, ExactCqf};
use rsqf::{Rsqf, RsqfSet};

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
    assert_eq!(filter.as_view().slots(), Rsqf::new(100_000, 0.01).unwrap().as_view().slots());
}

#[test]
fn a_present_key_does_not_make_a_full_filter_grow() {
    let mut filter = RsqfSet::builder(100, 1e-6).grow_to(1000).build().unwrap();
    filter.insert_many(&batch(0..100)).unwrap();
    let before = filter.to_bytes();
    assert_eq!((filter.insert(42), filter.to_bytes()), (Ok(false), before));
    assert_eq!((filter.insert(100), filter.capacity()), (Ok(true), 200));
}

#[test]
fn a_resize_must_hold_the_keys_and_keep_the_promise() {
    // Both have 17-bit fingerprints.
    let mut filter = Rsqf::from_keys(0..1000, 0.01).unwrap();
    let mut counts = Cqf::from_keys(0..1000, 0.01).unwrap();
    let before = (filter.clone(), counts.clone());
    assert_says(filter.resize(999), &["capacity", "1000"]);
    assert_says(counts.resize(900), &["at least"]);
    assert_says(filter.resize(1311), &["set_rate(0.0101)"]);
    filter.resize(1310).and_then(|()| filter.set_rate(0.9)).unwrap();
    counts.set_rate(0.25).unwrap();
    assert_says(filter.resize((1 << 15) + 1), &["at most 0.25"]);
    assert_says(counts.resize((1 << 15) + 1), &["at most 0.25"]);
    filter.resize(1 << 15).and_then(|()| counts.resize(1 << 15)).unwrap();
    assert_eq!((&filter, &counts), (&before.0, &before.1));

    filter.insert_many(&batch(1000..1 << 15)).unwrap();
    assert!((1000..).any(|key| counts.add(key, 1).is_err()));
    assert_eq!([filter.false_positive_rate(), counts.false_positive_rate()], [0.25; 2]);
}

#[test]
fn reserving_moves_the_table_once() {
    let mut filter = Rsqf::builder(0, 0.01).grow_to(100_000).build().unwrap();
    let mut map = ExactCqf::new(40, 0).unwrap();
    filter.reserve(30_000).and_then(|()| map.reserve(30_000)).unwrap();
    let (before, keys) = ((filter.as_view().slots(), map.as_view().slots()), batch(0..30_000));
    filter.insert_many(&keys).and_then(|()| map.add_many(&keys)).unwrap();
    assert_eq!((filter.as_view().slots(), map.as_view().slots()), before);
    assert_says(filter.reserve(70_001), &["100000"]);
    assert_says(filter.reserve(usize::MAX), &["100000"]);

    // Many small reserves must not move it each time.
    let used = allocation_counter::measure(|| {
        (30_000..60_000)
            .for_each(|key| filter.reserve(1).and_then(|()| filter.insert(key)).unwrap());
    });
    assert!(used.count_total <= 4, "{used:?}");
}
