//! The chains of calls that come first to hand. Each keeps the rate and every key, at a cost in step
//! with the job, or is refused. The calls that do not compile have doctests.

use crate::support::{assert_says, batch};
use allocation_counter::measure;
use cqf::Cqf;
use rsqf::{BlockedRsqf, BlockedRsqfSet, Contains, Error, Rsqf, RsqfSet, RsqfView};
use rsqf::{ScalableRsqf, ScalableRsqfSet, SyncRsqf, SyncRsqfSet};
use rsqf_kernel::meter::WALKED;
use rsqf_tests::filter::uniforms;
use rsqf_tests::keys::Random;
use std::ops::Range;

const RATE: f64 = 0.01;

/// The share of 200,000 absent keys that seem present.
fn measured(filter: &dyn Contains) -> f64 {
    (-200_000..0).filter(|key| filter.contains_key(key)).count() as f64 / 200_000.0
}

fn full(keys: Range<u64>) -> Rsqf {
    Rsqf::from_keys(keys, RATE).unwrap()
}

/// The rate that a refused call would need.
#[track_caller]
fn needed<T: std::fmt::Debug>(outcome: Result<T, Error>) -> f64 {
    let Err(Error::RateTooHigh { rate, limit: RATE, .. }) = outcome else { panic!("{outcome:?}") };
    rate
}

/// A stream in which key `k`, below `keys`, has a share in proportion to `1 / k`.
fn zipf(len: usize, keys: f64) -> Vec<u64> {
    let share = |word: &u64| keys.powf(*word as f64 / u64::MAX as f64) as u64;
    Random(3).words(len).iter().map(share).collect()
}

#[test]
fn a_small_filter_cannot_cut_a_large_one() {
    let mut large = Rsqf::new(4_000_000, RATE).unwrap();
    needed(large.merge(full(0..1000)));
    assert_eq!((large.capacity(), large.max_capacity(), large.len()), (4_000_000, 4_000_000, 0));
}

#[test]
fn an_empty_filter_keeps_its_fingerprints_through_a_merge() {
    let mut small = Rsqf::new(1_000, RATE).unwrap();
    let (mut part, fingerprint) = (small.empty_like().unwrap(), small.fingerprint(7));
    needed(small.merge(full(0..30_000)));
    small.merge(Rsqf::from_keys(0..100, 1e-9).unwrap()).unwrap();
    assert_eq!(small.fingerprint(7), fingerprint);
    part.insert(100).and_then(|()| small.merge(&part)).unwrap();
    assert_eq!(small.len(), 101);
}

#[test]
fn a_refusal_names_the_rate_that_accepts_the_call() {
    let mut whole = Rsqf::new(400_000, RATE).unwrap();
    let parts: Vec<Rsqf> = (0..8).map(|i| full(50_000 * i..50_000 * (i + 1))).collect();
    let rate = needed(whole.merge_all(&parts));
    assert_says(whole.merge_all(&parts), &["set_rate(0.0477)", "empty_like"]);
    assert_eq!(needed(Rsqf::merged(&parts)), rate);
    parts.iter().for_each(|part| whole.merge_within(part, rate).unwrap());
    assert!(whole.promised_rate() == rate && measured(&whole) <= rate);

    let mut filter = full(0..50_000);
    let rate = needed(filter.resize(1_000_000));
    assert_eq!(needed(filter.set_max_capacity(1_000_000)), rate);
    filter.set_rate(rate).and_then(|()| filter.resize(1_000_000)).unwrap();
    filter.try_extend(50_000..1_000_000).unwrap();
    assert!(measured(&filter) <= rate);
}

#[test]
fn room_that_copies_made_is_no_way_past_the_rate() {
    let mut filter = Rsqf::new(10_000, RATE).unwrap();
    let mut part = filter.empty_like().unwrap();
    part.try_extend(0..5000).unwrap();
    needed((0..100).try_for_each(|_| filter.merge_within(&part, RATE)));
    filter.clear();
    filter.try_extend(0..filter.max_capacity()).unwrap();
    assert!(filter.false_positive_rate() <= RATE);
}

#[test]
fn a_small_set_refuses_a_large_union() {
    let mut set = RsqfSet::new(1000, RATE).unwrap();
    set.insert("apple").unwrap();
    needed(set.merge(RsqfSet::from_keys(0..30_000, RATE).unwrap()));
    assert_eq!(set.len(), 1);
}

#[test]
fn parts_merge_as_well_as_their_keys_are_inserted() {
    let [mut merged, mut inserted] = [(); 2].map(|()| ScalableRsqf::new(RATE).unwrap());
    for round in 0..12 {
        let part = |worker: u64| {
            let (mut part, first) = (merged.empty_like().unwrap(), (8 * round + worker) * 20_000);
            part.insert_many(&batch(first..first + 20_000)).unwrap();
            ScalableRsqf::from_bytes(&part.to_bytes()).unwrap()
        };
        merged.merge_all((0..8).map(part).collect::<Vec<_>>()).unwrap();
    }
    inserted.try_extend(0..merged.len()).unwrap();
    assert!(measured(&merged) < RATE && (0..1_920_000).step_by(7).all(|key| merged.contains(key)));
    assert!(4 * merged.memory_bytes() <= 5 * inserted.memory_bytes());
}

#[test]
fn a_scalable_filter_refuses_the_first_filter_that_would_pass_its_rate() {
    let mut all = ScalableRsqf::new(RATE).unwrap();
    let part = |i: u64| Rsqf::from_keys(1000 * i..1000 * (i + 1), 0.001).unwrap();
    assert!(needed((0..1000).try_for_each(|i| all.merge_rsqf(part(i)))) > RATE);
    assert_eq!(all.len(), 10_000);
    all.try_extend(1_000_000..1_500_000).unwrap();
    assert!(all.false_positive_rate() <= RATE);
}

#[test]
fn clones_of_a_set_merge_back_without_repeating_its_keys() {
    let mut all = ScalableRsqfSet::new(RATE).unwrap();
    for round in 0..4 {
        let worker = |worker: u64| {
            let (mut clone, first) = (all.clone(), (8 * round + worker) * 10_000);
            clone.try_extend(first..first + 10_000).unwrap();
            clone
        };
        all.merge_all((0..8).map(worker).collect::<Vec<_>>()).unwrap();
    }
    assert!((316_000..=320_000).contains(&all.len()) && (0..320_000).all(|key| all.contains(key)));
    assert!(measured(&all) < RATE);
}

#[test]
fn a_full_set_tells_its_true_rate() {
    let mut set = RsqfSet::new(1 << 16, 0.25).unwrap();
    assert!(matches!((0..).try_for_each(|key| set.insert(key).map(drop)), Err(Error::Full { .. })));
    assert_eq!(set.false_positive_rate(), 0.25);
    assert!((measured(&set) - 0.25).abs() < 0.003);
}

#[test]
fn hashes_that_are_not_uniform_get_the_usual_rate_and_speed_as_keys() {
    let narrowings: [fn(u64) -> u64; 3] = [|h| 21 << 58 | h >> 6, |h| h >> 1, |h| h >> 32];
    for narrow in narrowings {
        let hashes: Vec<u64> = Random(5).words(200_000).into_iter().map(narrow).collect();
        let ((present, absent), mut filter) =
            (hashes.split_at(100_000), Rsqf::new(100_000, RATE).unwrap());
        WALKED.set(0);
        filter.insert_many(present).unwrap();
        assert!(WALKED.get() < 50 * 100_000, "{}", WALKED.get());
        assert!(absent.iter().filter(|&hash| filter.contains(hash)).count() <= 1000);
    }
}

#[test]
fn a_difference_takes_only_what_is_there() {
    let (filter, counts) = (full(0..200_000), Cqf::from_keys(0..200_000, RATE).unwrap());
    let refused = [
        filter.difference(full(200_000..400_000)).map(drop),
        counts.difference(Cqf::from_keys(200_000..400_000, RATE).unwrap()).map(drop),
    ];
    assert!(refused.iter().all(|outcome| matches!(outcome, Err(Error::NotASubset { .. }))));
    assert_says(filter.difference(full(0..10)), &["fingerprint_bits", "empty_like"]);
}

#[test]
fn a_filter_that_was_shrunk_and_stored_still_grows() {
    let max = 1 << if usize::BITS == 64 { 32 } else { 29 };
    let mut filter = Rsqf::builder(0, RATE).grow_to(max).build().unwrap();
    filter.try_extend(0..1_000_000).unwrap();
    // The guide gives these.
    let bits = |filter: &Rsqf| filter.memory_bytes() / 125_000 + (32 - max.ilog2() as usize) * 2;
    assert_eq!(bits(&filter), 42);
    filter.shrink_to_fit().unwrap();
    assert!(usize::BITS < 64 || bits(&filter) == 22);
    let mut loaded = Rsqf::from_bytes(&filter.to_bytes()).unwrap();
    loaded.try_extend(1_000_000..1_000_100).unwrap();
    assert_eq!((loaded.max_capacity(), loaded.promised_rate()), (max, RATE));
}

#[test]
fn a_shared_filter_shrinks_to_one_key_on_any_number_of_cores() {
    let plain = Rsqf::builder(0, RATE).grow_to(10_000_000).build().unwrap();
    for cores in [1, 2, 16, 32, 1024] {
        let shared: SyncRsqf = rsqf_core::shared::share_among(cores, &plain).unwrap();
        shared.insert("apple").and_then(|()| shared.shrink_to_rate(0.25)).unwrap();
        assert!(shared.contains("apple") && shared.fingerprint_bits() == 8, "{cores}");
    }
}

#[test]
fn keys_that_repeat_are_sent_to_a_set() {
    let keys = zipf(200_000, 1e6);
    let words = ["1024 copies", "RsqfSet", "Cqf"];
    assert_says(Rsqf::from_keys(&keys, RATE), &words);
    assert_says(BlockedRsqf::from_keys(&keys, RATE), &words);
    let set = RsqfSet::from_keys(&keys, RATE).unwrap();
    assert!(keys.iter().all(|key| set.contains(key)) && set.memory_bytes() < 100_000);
}

#[test]
fn parts_that_share_a_key_stop_at_the_limit_on_copies_or_merge_into_a_set() {
    let (mut copies, mut set) =
        (ScalableRsqf::new(RATE).unwrap(), ScalableRsqfSet::new(RATE).unwrap());
    let empty = copies.empty_like().unwrap();
    let part = |number: u64| {
        let mut part = empty.clone();
        part.insert_many(&[0, number]).map(|()| part).unwrap()
    };
    assert_says((1..=8000).try_for_each(|number| copies.merge(part(number))), &["1024 copies"]);
    assert_eq!(copies.count(0), 1024);

    let mut written = |numbers: Range<u64>| {
        measure(|| numbers.for_each(|number| set.merge(part(number)).unwrap())).bytes_total
    };
    WALKED.set(0);
    let [first, _, last] = [1..1001, 1001..7001, 7001..8001].map(&mut written);
    assert!(WALKED.get() < 50 * 8000 && 2 * last < 3 * first, "{first}, {last}");
    assert!((0..=8000).all(|key| set.contains(key)) && set.count(0) == 1);
}

#[test]
fn skewed_keys_take_a_growing_filter_at_most_3_times_the_memory_of_different_ones() {
    macro_rules! check {
        ($type:ident) => {
            let mut skewed = $type::builder(0, RATE).grow_to(1 << 29).build().unwrap();
            let mut different = skewed.clone();
            for key in zipf(600_000, 1e6) {
                assert!(skewed.insert(key).is_ok() || skewed.count(key) == 1024);
            }
            different.try_extend(0..skewed.len()).unwrap();
            assert!(skewed.memory_bytes() <= 3 * different.memory_bytes(), "{skewed:?}");
        };
    }
    check!(BlockedRsqf);
    check!(Rsqf);
}

#[test]
fn sorted_hashes_with_copies_are_still_a_crowd() {
    let mut hashes = Random(2).words(100_000).repeat(3);
    hashes.sort_unstable();
    let mut filter = BlockedRsqf::builder(0, RATE).grow_to(hashes.len()).build().unwrap();
    WALKED.set(0);
    hashes.chunks(1000).for_each(|hashes| filter.insert_many(uniforms(hashes)).unwrap());
    // A quadratic feed walks tens of thousands of slots a key.
    assert!(WALKED.get() < 3000 * 300_000, "{}", WALKED.get());
}

#[test]
fn a_budget_of_memory_gives_the_lowest_rate_that_fits() {
    for (keys, budget) in [(10_000, 10.0), (100_000, 12.5), (1_000_000, 20.0)] {
        let (set, fits) = (RsqfSet::with_bits_per_key(keys, budget).unwrap(), |bytes: usize| {
            8.0 * bytes as f64 <= budget * keys as f64
        });
        let finer = RsqfSet::new(keys, set.promised_rate() / 2.0).unwrap();
        assert!(fits(set.memory_bytes()) && !fits(finer.memory_bytes()), "{set:?}");

        let mut bulk = rsqf::SetBulkBuilder::with_bits_per_key(budget);
        (0..keys).for_each(|key| bulk.push(key).unwrap());
        assert_eq!(bulk.build().unwrap().promised_rate(), set.promised_rate());
    }
    let message = BlockedRsqf::with_bits_per_key(100_000, 5.0).unwrap_err().to_string();
    let least: f64 = message.split(' ').rev().nth(3).unwrap().parse().expect(&message);
    let blocked = BlockedRsqf::with_bits_per_key(100_000, least).unwrap();
    assert!(8.0 * blocked.memory_bytes() as f64 <= least * 100_000.0);
    assert_says(BlockedRsqf::with_bits_per_key(100_000, least - 0.1), &["bits_per_key"]);
    assert_says(Rsqf::with_bits_per_key(10, f64::INFINITY), &["bits_per_key"]);
}

#[test]
fn one_trait_asks_every_membership_filter() {
    let (plain, mut scalable) = (full(0..10), ScalableRsqfSet::new(RATE).unwrap());
    scalable.merge_rsqf(&plain).unwrap();
    let (bytes, blocked) = (plain.to_bytes(), BlockedRsqfSet::from_rsqf(&plain).unwrap());
    let (view, shared) = (RsqfView::new(&bytes).unwrap(), SyncRsqfSet::from_rsqf(&plain).unwrap());
    let all: [&dyn Contains; 6] =
        [&plain, &view, &blocked, &scalable, &scalable.as_view(), &shared];
    for filter in all {
        assert!(filter.contains_key(&7u8) && !filter.contains_key(&"apple"));
    }
}
