//! `Cqf` and `ExactCqf`, their builders, their views and their shared forms.

use crate::common::*;
use cqf::{Builder, BulkBuilder, Cqf, CqfView, SyncCqf};
use cqf::{ExactBuilder, ExactCqf, ExactCqfView, SyncExactCqf};

const KEY_BITS: u32 = 32;
/// What the lookups below expect to find.
const COUNTS: [(u64, u64); 2] = [(1, 1), (2, 5)];
const KEYS: [u64; 6] = [2, 2, 1, 2, 2, 2];

fn builder() -> Builder {
    let builder: Builder = Cqf::builder(CAPACITY, RATE);
    Builder::grow_to(Builder::seed(builder, SEED), MAX_CAPACITY)
}

fn exact_builder() -> ExactBuilder {
    let builder: ExactBuilder = ExactCqf::builder(KEY_BITS, CAPACITY);
    ExactBuilder::grow_to(ExactBuilder::seed(builder, SEED), MAX_CAPACITY)
}

fn approximate(pairs: &[(u64, u64)]) -> Cqf {
    let mut filter = ok::<Cqf>(Builder::build(builder()));
    ok::<()>(Cqf::add_counts::<u64>(&mut filter, pairs));
    filter
}

fn exact(pairs: &[(u64, u64)]) -> ExactCqf {
    let mut map = ok::<ExactCqf>(ExactBuilder::build(exact_builder()));
    ok::<()>(ExactCqf::add_counts(&mut map, pairs));
    map
}

/// `$key` is the type argument of the batch calls, if they have one.
macro_rules! lookups {
    ($type:ident $(<$key:ty>)?, $filter:expr) => {{
        let filter: &$type = $filter;
        is::<[u64; 3]>([1u64, 2, 3].map(|key| $type::count(filter, key)), [1, 5, 0]);
        is::<[bool; 2]>([2u64, 3].map(|key| $type::contains(filter, key)), [true, false]);
        is(answers(|counts| $type::count_many$(::<$key>)?(filter, &[2u64, 3], counts)), [5u64, 0]);
        is::<usize>($type::distinct(filter), 2);
        is::<u128>($type::total(filter), 6);
    }};
}

macro_rules! hashed_lookups {
    ($type:ident, $filter:expr) => {{
        let filter: &$type = $filter;
        lookups!($type<u64>, filter);
        assert!($type::count(filter, "2") == 0 && !$type::contains(filter, "2"));
        let hashes: [u64; 2] = [$type::hash(filter, 2u8), $type::hash(filter, "2")];
        is::<u64>(hashes[0], cqf::Key::hash_key(&2u64, SEED));
        is::<[u64; 2]>(hashes.map(|hash| $type::count_hash(filter, hash)), [5, 0]);
        is(answers(|counts| $type::count_hashes(filter, &hashes, counts)), [5u64, 0]);
        let rate: f64 = $type::false_positive_rate(filter);
        assert!(0.0 < rate && rate < RATE);
    }};
}

macro_rules! approximate_reading {
    ($type:ident, $filter:expr) => {{
        let filter: &$type = $filter;
        hashed_lookups!($type, filter);
        table_calls!($type, Cqf, CqfView, filter);
        let hashes = [2u64, 3].map(|key| filter.hash(key));
        is(answers(|counts| $type::par_count_many::<u64>(filter, &[2, 3], counts)), [5u64, 0]);
        is(answers(|counts| $type::par_count_hashes(filter, &hashes, counts)), [5u64, 0]);
        let stored = COUNTS.map(|(key, count)| (cut(filter.hash(key), 32), count));
        assert_eq!(items::<(u64, u64)>($type::iter(filter)), sorted(stored.to_vec()));
    }};
}

macro_rules! exact_reading {
    ($type:ident, $map:expr) => {{
        let map: &$type = $map;
        lookups!($type, map);
        table_calls!($type, ExactCqf, ExactCqfView, map);
        is::<u32>($type::key_bits(map), KEY_BITS);
        is(answers(|counts| $type::par_count_many(map, &[2u64, 3], counts)), [5u64, 0]);
        assert_eq!(sorted(items::<(u64, u64)>($type::iter(map))), COUNTS);
    }};
}

/// For an empty filter, which is left with `COUNTS`. `$filter` borrows it anew each time.
macro_rules! changes {
    ($type:ident $(<$key:ty>)?, $filter:expr) => {{
        assert_eq!(ok::<u64>($type::add($filter, 1u64, 3u64)), 3);
        assert_eq!(ok::<u64>($type::add($filter, 1u64, 4u64)), 7);
        is::<u64>($type::remove($filter, 1u64, 6u64), 1);
        ok::<()>($type::set($filter, 2u64, 4u64));
        ok::<()>($type::add_many$(::<$key>)?($filter, &[2u64, 2, 3]));
        is::<()>($type::remove_many$(::<$key>)?($filter, &[2u64, 3, 4]), ());
    }};
}

macro_rules! hashed_changes {
    ($type:ident, $filter:expr) => {{
        changes!($type<u64>, $filter);
        let hash: u64 = $filter.hash("word");
        ok::<()>($type::set($filter, "word", 1));
        assert_eq!(ok::<u64>($type::add_hash($filter, hash, 2u64)), 3);
        ok::<()>($type::set_hash($filter, hash, 10u64));
        is::<u64>($type::remove_hash($filter, hash, 4u64), 6);
        ok::<()>($type::add_hashes($filter, &[hash; 3][..]));
        is::<()>($type::remove_hashes($filter, &[hash; 2][..]), ());
        assert_eq!(ok::<u64>($type::add($filter, "word", 1)), 8);
        is::<u64>($type::remove($filter, "word", 100), 0);
    }};
}

macro_rules! combining {
    ($type:ident, $view:ident, $of:ident) => {{
        let (a, b) = (&$of(&[(1, 1), (2, 5)]), &$of(&[(2, 3), (3, 4)]));
        merges!($type, $view, a, b, &$of(&[(1, 1), (2, 8), (3, 4)]));
        pairings!($type, $view, union(a, b) -> $type = $of(&[(1, 1), (2, 5), (3, 4)]));
        pairings!($type, $view, intersection(a, b) -> $type = $of(&[(2, 3)]));
        pairings!($type, $view, difference(a, b) -> $type = $of(&[(1, 1), (2, 2)]));
        pairings!($type, $view, inner_product(a, b) -> u128 = 15);
    }};
}

#[test]
fn a_filter_and_its_view() {
    let mut filter = approximate(&[]);
    hashed_changes!(Cqf, &mut filter);
    approximate_reading!(Cqf, &filter);
    owner_calls!(Cqf, distinct, &filter);

    let bytes = filter.to_bytes();
    let view = CqfView::new(&bytes).unwrap();
    approximate_reading!(CqfView, &view);
    assert_eq!(ok::<Cqf>(CqfView::to_cqf(&view)), filter);
}

#[test]
fn an_exact_map_and_its_view() {
    let mut map = exact(&[]);
    changes!(ExactCqf, &mut map);
    exact_reading!(ExactCqf, &map);
    owner_calls!(ExactCqf, distinct, &map);

    let bytes = map.to_bytes();
    let view = ExactCqfView::new(&bytes).unwrap();
    exact_reading!(ExactCqfView, &view);
    assert_eq!(ok::<ExactCqf>(ExactCqfView::to_exact_cqf(&view)), map);
}

#[test]
fn a_shared_filter() {
    assert_eq!(ok::<SyncCqf>(SyncCqf::new(CAPACITY, RATE)).max_capacity(), CAPACITY);
    let shared = ok::<SyncCqf>(Builder::build_sync(builder()));
    hashed_changes!(SyncCqf, &shared);
    let plain = ok::<Cqf>(SyncCqf::to_cqf(&shared));
    assert_eq!(plain, approximate(&COUNTS));
    hashed_lookups!(SyncCqf, &ok::<SyncCqf>(SyncCqf::from_cqf(&plain)));
    shared_calls!(SyncCqf, &shared);
}

#[test]
fn a_shared_exact_map() {
    let empty = ok::<SyncExactCqf>(SyncExactCqf::new(KEY_BITS, CAPACITY));
    is::<u32>(SyncExactCqf::key_bits(&empty), KEY_BITS);
    let shared = ok::<SyncExactCqf>(ExactBuilder::build_sync(exact_builder()));
    changes!(SyncExactCqf, &shared);
    let plain = ok::<ExactCqf>(SyncExactCqf::to_exact_cqf(&shared));
    assert_eq!(plain, exact(&COUNTS));
    let again = ok::<SyncExactCqf>(SyncExactCqf::from_exact_cqf(&plain));
    lookups!(SyncExactCqf, &again);
    let counts = SyncExactCqf::into_counts(again);
    let counts = std::thread::spawn(move || items::<(u64, u64)>(counts)).join().unwrap();
    assert_eq!(sorted(counts), COUNTS);
    shared_calls!(SyncExactCqf, &shared);
}

#[test]
fn sizes() {
    let filter = ok::<Cqf>(Cqf::new(CAPACITY, RATE));
    assert_eq!((filter.capacity(), filter.max_capacity(), filter.seed()), (CAPACITY, CAPACITY, 0));
    let filter = ok::<Cqf>(Cqf::with_slots(1024usize, 8u32));
    assert_eq!((filter.slots(), filter.remainder_bits(), filter.fingerprint_bits()), (1024, 8, 18));
    let mut map = ok::<ExactCqf>(ExactCqf::new(KEY_BITS, 0usize));
    (0..5000).for_each(|key| assert_eq!(map.add(key, 1), Ok(1)));
    assert_eq!((map.distinct(), map.seed()), (5000, 0));
}

#[test]
fn filters_built_from_all_the_keys() {
    let expected = approximate(&COUNTS);
    assert_eq!(ok::<Cqf>(Builder::par_build_from_keys::<u64>(builder(), &KEYS)), expected);
    let mut bulk: BulkBuilder = Builder::bulk(builder());
    ok::<()>(BulkBuilder::add(&mut bulk, 1u8, 1u64));
    ok::<()>(BulkBuilder::add_hash(&mut bulk, expected.hash(2u64), 5u64));
    assert!(!format!("{bulk:?}").is_empty() && !format!("{:?}", builder()).is_empty());
    assert_eq!(ok::<Cqf>(BulkBuilder::build(bulk.clone())), expected);

    let mut bulk: BulkBuilder = BulkBuilder::new(RATE);
    KEYS.iter().for_each(|key| bulk.add(key, 1).unwrap());
    let expected = bulk.build().unwrap();
    assert_eq!((expected.count(1u64), expected.count(2u64)), (1, 5));
    assert_eq!(ok::<Cqf>(Cqf::from_keys::<u64>(KEYS, RATE)), expected);
    assert_eq!(ok::<Cqf>(Cqf::par_from_keys::<u64>(&KEYS, RATE)), expected);
    assert_eq!(ok::<Cqf>(Cqf::from_hashes(KEYS.map(|key| expected.hash(key)), RATE)), expected);
}

#[test]
fn maps_built_from_all_the_keys() {
    assert!(!format!("{:?}", exact_builder()).is_empty());
    for map in [
        ExactBuilder::build_from_counts(exact_builder(), COUNTS),
        ExactBuilder::par_build_from_keys(exact_builder(), &KEYS[..]),
        ExactCqf::from_keys(KEY_BITS, KEYS),
        ExactCqf::par_from_keys(KEY_BITS, &KEYS[..]),
    ] {
        lookups!(ExactCqf, &ok::<ExactCqf>(map));
    }
}

#[test]
fn combining() {
    combining!(Cqf, CqfView, approximate);
    combining!(ExactCqf, ExactCqfView, exact);
    let (a, b) = (approximate(&COUNTS), approximate(&[(3, 1)]));
    for rate in [Cqf::merged_rate([&a, &b]), Cqf::merged_rate([a.as_view(), b.as_view()])] {
        assert!((f64::MIN_POSITIVE..RATE).contains(&ok::<f64>(rate)));
    }
}
