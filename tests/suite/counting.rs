//! Faults that users of other counting filters have met.

use crate::support::{assert_says, batch, words};
use cqf::{BulkBuilder, Cqf, Error, ExactCqf};
use rsqf_tests::filter::Call;
use rsqf_tests::interpreter::Lockstep;
use rsqf_tests::keys::Random;
use rsqf_tests::program::Form;

/// Every count at the narrowest widths, and otherwise the stretches round each of three carries.
fn stretches(width: u32) -> Vec<std::ops::Range<u64>> {
    let bases = [(1u64 << width) - 2, (1 << width) - 1];
    let carries = bases.into_iter().flat_map(|base| [base, base.pow(2), base.pow(3)]);
    let from_zero = 0..bases[1].pow(3).min(4 << width.max(7)) + 8;
    carries.map(|carry| carry..carry + 8).chain([from_zero]).collect()
}

#[test]
fn counts_pass_three_carries_and_come_back_between_neighbours() {
    for width in 2..=9 {
        let (largest, hash) = ((1 << width) - 1, |x: u64| 5 << 58 | x << (58 - width));
        for remainder in [0, 1, 2, largest] {
            let mut all = Lockstep::new(&Cqf::with_slots(64, width).unwrap());
            let others = [(0, 5), (1, 1), (2, 3), (largest - 1, 2), (largest, 700)];
            for (x, n) in others.into_iter().filter(|other| other.0 != remainder) {
                assert!(all.call(Call::Add(hash(x), n), Form::Plain));
            }
            for stretch in stretches(width) {
                let hash = hash(remainder);
                assert!(all.call(Call::Add(hash, stretch.start), Form::Plain));
                let up = stretch.clone().map(|_| Call::Add(hash, 1));
                let down = stretch.clone().map(|_| Call::Remove(hash, 1));
                for (turn, call) in
                    up.chain(down).chain([Call::Remove(hash, stretch.start)]).enumerate()
                {
                    assert!(all.call(call, Form::Plain));
                    all.check(turn);
                }
            }
        }
    }
}

#[test]
fn hot_keys_keep_their_counts_while_cold_ones_come_and_go() {
    for width in [3, 8, 13] {
        let (mut all, mut random) =
            (Lockstep::new(&Cqf::with_slots(512, width).unwrap()), Random(8));
        let hashes = random.words(300);
        for step in 0..6000 {
            let hot = random.below(4) > 0;
            let hash = hashes[random.below(if hot { 6 } else { hashes.len() })];
            let call = match random.below(if hot { 200 } else { 4 }) {
                0 => Call::Remove(hash, all.reference.count(hash).div_ceil(2)),
                1 => Call::Remove(hash, 1),
                2 if hot => Call::Add(hash, 300),
                _ => Call::Add(hash, 1),
            };
            assert!(all.call(call, Form::Plain));
            assert!(
                all.filters
                    .iter()
                    .all(|filter| filter.count_one(hash) == all.reference.count(hash))
            );
            if step % 7 == 0 {
                all.check(step);
            }
        }
        // Clearing keeps the table and frees the hints, which shows that there were some.
        let before = all.filters[0].memory();
        assert!(all.call(Call::Clear, Form::Plain) && all.filters[0].memory() < before);
    }
}

#[test]
fn distinct_and_total_stay_true() {
    let mut filter = Cqf::new(10, 1e-6).unwrap();
    filter.add_counts(&[("a", 5), ("b", 300), ("c", 1), ("nothing", 0)]).unwrap();
    let sums = |filter: &Cqf| (filter.distinct(), filter.total());
    assert_eq!((filter.remove("a", 9), sums(&filter)), (0, (2, 301)));
    assert_eq!((filter.remove("absent", 1), sums(&filter)), (0, (2, 301)));
    assert_eq!((filter.add("absent", 0), sums(&filter)), (Ok(0), (2, 301)));
    assert_eq!((filter.add("b", 0), sums(&filter)), (Ok(300), (2, 301)));
    assert_eq!((filter.remove("b", 300), sums(&filter)), (0, (1, 1)));
    assert!(filter.validate().is_ok() && filter.contains("c") && !filter.contains("b"));
}

#[test]
fn a_count_past_the_largest_is_refused_by_every_call() {
    for width in [2, 8, 16, 33, 58] {
        let mut filter = Cqf::with_slots(64, width).unwrap();
        assert_eq!(filter.add("k", u64::MAX - 1), Ok(u64::MAX - 1));
        assert_eq!(filter.add("k", 1), Ok(u64::MAX));
        let before = filter.clone();
        assert_says(filter.add("k", 1), &["18446744073709551616"]);
        assert!(matches!(filter.add_many(&["j", "k"]), Err(Error::CountOverflow { .. })));
        assert!(matches!(filter.merge(&before), Err(Error::CountOverflow { .. })));
        assert!(filter == before && filter.count("k") == u64::MAX);
    }
    let built = ExactCqf::builder(8, 0).build_from_counts([(1, u64::MAX), (2, 1), (1, 1)]);
    assert!(matches!(built, Err(Error::CountOverflow { .. })));
}

#[test]
fn large_counts_leave_the_capacity_and_the_rate_alone() {
    let (mut ones, mut millions) =
        (Cqf::new(20_000, 0.01).unwrap(), Cqf::new(20_000, 0.01).unwrap());
    for key in 0..20_000 {
        ones.add(key, 1).unwrap();
        assert!(millions.add(key, 3_000_000 + key).unwrap() >= 3_000_000 + key);
    }
    millions.validate().unwrap();
    assert!(millions.false_positive_rate() == ones.false_positive_rate());
    assert!(millions.false_positive_rate() <= 0.01 && millions.capacity() == 20_000);
    assert!((20_000..200_000).all(|key| millions.contains(key) == ones.contains(key)));
}

#[test]
fn a_full_filter_takes_no_new_key_but_still_counts() {
    let mut filter = Cqf::new(100, 1e-9).unwrap();
    filter.add_many(&batch(0..100)).unwrap();
    assert_says(filter.add(100, 1), &["capacity is 100"]);
    assert_says(filter.add_many(&[1, 2, 100]), &["capacity is 100"]);
    assert_eq!((filter.total(), filter.add(1, 1 << 60)), (100, Ok(1 + (1 << 60))));
}

#[test]
fn a_tiny_exact_map_grows_to_hold_every_key() {
    for bits in [1, 2, 7, 16] {
        let (mut map, mut keys) = (ExactCqf::new(bits, 0).unwrap(), batch(0..1 << bits));
        let count = |key: u64| 1 + key % 5 * key;
        Random(5).shuffle(&mut keys);
        keys.iter().for_each(|&key| assert_eq!(map.add(key, count(key)), Ok(count(key))));
        map.validate().unwrap();
        let mut back: Vec<_> = map.iter().collect();
        back.sort_unstable();
        assert!(back.into_iter().eq((0..1 << bits).map(|key| (key, count(key)))));
    }
}

#[test]
fn a_sliding_window_runs_in_constant_memory() {
    let (mut filter, mut random) = (Cqf::new(2000, 0.01).unwrap(), Random(6));
    let packets: Vec<usize> = (0..200_000).map(|i| i / 50 + random.below(900)).collect();
    let mut settled = 0;
    for (i, packet) in packets.iter().enumerate() {
        filter.add(packet, 1).unwrap();
        i.checked_sub(2000).map(|old| filter.remove(packets[old], 1));
        if i == 20_000 {
            settled = filter.memory_bytes();
        }
    }
    assert_eq!((filter.total(), filter.validate()), (2000, Ok(())));
    assert!(filter.memory_bytes() <= settled + settled / 2);
}

#[test]
fn every_way_to_build_gives_the_same_counts() {
    let words = [words(20_000), words(3000), words(100), words(100)].concat();
    let (mut added, mut bulk) = (Cqf::new(20_000, 0.001).unwrap(), BulkBuilder::new(0.001));
    added.add_many(&words).unwrap();
    words.iter().for_each(|word| bulk.add(word, 1).unwrap());
    let hashes = words.iter().map(|word| added.hash(word));
    for built in [Cqf::from_keys(&words, 0.001), Cqf::from_keys(hashes, 0.001), bulk.build()] {
        assert_eq!(built.unwrap(), added);
    }
}

#[test]
fn a_resized_counting_filter_has_room_for_its_capacity() {
    // Counts just under a power of the base lengthen when the remainders lose a bit.
    for count in [1, 3, 200, 1000] {
        let mut counts = Cqf::builder(1000, 0.01).grow_to(4000).build().unwrap();
        counts.add_counts(&Vec::from_iter((0..1000).map(|key| (key, count)))).unwrap();
        counts.resize(4000).unwrap();
        let slots = counts.as_view().slots();
        for key in 1000.. {
            if counts.distinct() == 4000 {
                break;
            } else if !counts.contains(key) {
                counts.add(key, 1).unwrap();
            }
        }
        assert_eq!(counts.as_view().slots(), slots, "{count}");
    }
}

/// Its counters are long while its remainders are narrow, and say nothing of a small table's.
#[test]
fn a_counting_filter_that_is_resized_down_takes_no_more_than_it_needs() {
    let mut counts = ExactCqf::new(20, 900_000).unwrap();
    counts.add_counts(&Vec::from_iter((0..10_000).map(|key| (key, 1000)))).unwrap();
    let mut fitted = counts.clone();
    fitted.shrink_to_fit().unwrap();
    for _ in 0..2 {
        counts.resize(10_000).unwrap();
        assert_eq!(counts.memory_bytes(), fitted.memory_bytes());
    }
}
