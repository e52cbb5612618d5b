//! `Rsqf`, its builders, its view and its shared form.

use crate::common::*;
use rsqf::{Builder, BulkBuilder, Rsqf, RsqfView, SyncRsqf};

fn builder() -> Builder {
    let builder: Builder = Rsqf::builder(CAPACITY, RATE);
    Builder::grow_to(Builder::seed(builder, SEED), MAX_CAPACITY)
}

fn holding(keys: &[u64]) -> Rsqf {
    let mut filter = ok::<Rsqf>(Builder::build(builder()));
    ok::<()>(Rsqf::insert_many::<u64>(&mut filter, keys));
    filter
}

/// For a filter of the keys 1, 2 and 2.
macro_rules! lookups {
    ($type:ident, $filter:expr) => {{
        let filter: &$type = $filter;
        let hashes: [u64; 2] = [1u64, 3].map(|key| $type::hash(filter, key));
        is::<u64>(hashes[0], rsqf::Key::hash_key(&1u64, SEED));
        is::<[bool; 2]>(
            [$type::contains(filter, 1u8), $type::contains(filter, "1")],
            [true, false],
        );
        is::<[bool; 2]>(hashes.map(|hash| $type::contains_hash(filter, hash)), [true, false]);
        is(answers(|found| $type::contains_many::<u64>(filter, &[1, 3], found)), [true, false]);
        is(answers(|found| $type::contains_hashes(filter, &hashes, found)), [true, false]);
        is::<usize>($type::len(filter), 3);
        let rate: f64 = $type::false_positive_rate(filter);
        assert!(0.0 < rate && rate < RATE);
    }};
}

macro_rules! reading {
    ($type:ident, $filter:expr) => {{
        let filter: &$type = $filter;
        lookups!($type, filter);
        table_calls!($type, Rsqf, RsqfView, filter);
        let hashes = [1u64, 3].map(|key| filter.hash(key));
        is(answers(|found| $type::par_contains_many::<u64>(filter, &[1, 3], found)), [true, false]);
        is(answers(|found| $type::par_contains_hashes(filter, &hashes, found)), [true, false]);
        let stored = [1u64, 2, 2].map(|key| cut(filter.hash(key), 32));
        assert_eq!(items::<u64>($type::hashes(filter)), sorted(stored.to_vec()));
    }};
}

/// For an empty filter, which is left with the keys 1, 2 and 2. `$filter` borrows it anew each time.
macro_rules! changes {
    ($type:ident, $filter:expr) => {{
        let hashes: [u64; 3] = [4u64, 5, 6].map(|key| $filter.hash(key));
        ok::<()>($type::insert($filter, "one"));
        assert!(!ok::<bool>($type::insert_if_absent($filter, "one")));
        assert!(ok::<bool>($type::insert_if_absent($filter, 1u64)));
        is::<bool>($type::remove($filter, "one"), true);
        is::<bool>($type::remove($filter, "one"), false);
        ok::<()>($type::insert_many::<u64>($filter, &[2, 2, 2, 3]));
        is::<usize>($type::remove_many::<u64>($filter, &[2, 3, 3]), 2);

        ok::<()>($type::insert_hash($filter, hashes[0]));
        assert!(!ok::<bool>($type::insert_hash_if_absent($filter, hashes[0])));
        assert!(ok::<bool>($type::insert_hash_if_absent($filter, hashes[1])));
        is::<bool>($type::remove_hash($filter, hashes[2]), false);
        is::<bool>($type::remove_hash($filter, hashes[1]), true);
        ok::<()>($type::insert_hashes($filter, &hashes[..2]));
        is::<usize>($type::remove_hashes($filter, &hashes[..]), 2);
        is::<usize>($type::remove_hashes($filter, &hashes[..]), 1);
    }};
}

#[test]
fn a_filter_and_its_view() {
    let mut filter = holding(&[]);
    changes!(Rsqf, &mut filter);
    reading!(Rsqf, &filter);
    owner_calls!(Rsqf, len, &filter);

    let bytes = filter.to_bytes();
    let view = RsqfView::new(&bytes).unwrap();
    reading!(RsqfView, &view);
    assert_eq!(ok::<Rsqf>(RsqfView::to_rsqf(&view)), filter);
}

#[test]
fn a_shared_filter() {
    assert_eq!(ok::<SyncRsqf>(SyncRsqf::new(CAPACITY, RATE)).max_capacity(), CAPACITY);
    let shared = ok::<SyncRsqf>(Builder::build_sync(builder()));
    changes!(SyncRsqf, &shared);
    let plain = ok::<Rsqf>(SyncRsqf::to_rsqf(&shared));
    assert_eq!(plain, holding(&[1, 2, 2]));
    lookups!(SyncRsqf, &ok::<SyncRsqf>(SyncRsqf::from_rsqf(&plain)));
    shared_calls!(SyncRsqf, &shared);
}

#[test]
fn sizes() {
    let filter = ok::<Rsqf>(Rsqf::new(CAPACITY, RATE));
    assert_eq!((filter.capacity(), filter.max_capacity(), filter.seed()), (CAPACITY, CAPACITY, 0));
    let filter = ok::<Rsqf>(Rsqf::with_slots(1024usize, 8u32));
    assert_eq!((filter.slots(), filter.remainder_bits(), filter.fingerprint_bits()), (1024, 8, 18));
    let keys: Vec<u64> = (0..MAX_CAPACITY as u64).collect();
    assert_eq!(holding(&keys).capacity(), MAX_CAPACITY);
}

#[test]
fn builds_from_all_the_keys() {
    let (keys, expected) = ([1u64, 2, 2], holding(&[1, 2, 2]));
    let hashes = sorted(keys.map(|key| expected.hash(key)).to_vec());
    assert_eq!(ok::<Rsqf>(Builder::build_from_sorted_hashes(builder(), &hashes[..])), expected);
    assert_eq!(ok::<Rsqf>(Builder::par_build_from_keys::<u64>(builder(), &keys)), expected);

    let mut bulk: BulkBuilder = Builder::bulk(builder());
    is::<bool>(BulkBuilder::is_empty(&bulk), true);
    ok::<()>(BulkBuilder::push(&mut bulk, 1u8));
    ok::<()>(BulkBuilder::push(&mut bulk, 2u64));
    ok::<()>(BulkBuilder::push_hash(&mut bulk, expected.hash(2u64)));
    is::<usize>(BulkBuilder::len(&bulk), 3);
    assert!(!format!("{bulk:?}").is_empty() && !format!("{:?}", builder()).is_empty());
    assert_eq!(ok::<Rsqf>(BulkBuilder::build(bulk.clone())), expected);

    let mut bulk: BulkBuilder = BulkBuilder::new(RATE);
    keys.iter().for_each(|key| bulk.push(key).unwrap());
    let expected = bulk.build().unwrap();
    assert!(expected.len() == 3 && expected.contains(1u64));
    assert_eq!(ok::<Rsqf>(Rsqf::from_keys::<u64>(keys, RATE)), expected);
    assert_eq!(ok::<Rsqf>(Rsqf::par_from_keys::<u64>(&keys, RATE)), expected);
    assert_eq!(ok::<Rsqf>(Rsqf::from_hashes(keys.map(|key| expected.hash(key)), RATE)), expected);
}

#[test]
fn combining() {
    let (a, b) = (&holding(&[1, 2, 2, 2]), &holding(&[2, 2, 3]));
    let sum = holding(&[1, 2, 2, 2, 2, 2, 3]);
    merges!(Rsqf, RsqfView, a, b, &sum);
    for rate in [Rsqf::merged_rate([a, b]), Rsqf::merged_rate([a.as_view(), b.as_view()])] {
        assert!((f64::MIN_POSITIVE..RATE).contains(&ok::<f64>(rate)));
    }
    pairings!(Rsqf, RsqfView, union(a, b) -> Rsqf = holding(&[1, 2, 3]));
    pairings!(Rsqf, RsqfView, intersection(a, b) -> Rsqf = holding(&[2, 2]));
    pairings!(Rsqf, RsqfView, difference(a, b) -> Rsqf = holding(&[1, 2]));
}
