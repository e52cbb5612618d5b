//! The counter encoding, exhaustively at small widths.

use crate::support::{decoded, for_all};
use proptest::prelude::*;
use rsqf_tests::encoding::{Run, check_run, published, read};

#[test]
fn worked_examples() {
    assert_eq!(published(5, 4, 8), [5, 2, 5]);
    assert_eq!(published(5, 7, 8), [5, 0, 6, 5]);
    assert_eq!(published(5, 257, 8), [5, 2, 1, 5]);
    assert_eq!(published(0, 259, 8), [0, 2, 1, 0, 0]);
}

#[test]
fn every_remainder_with_every_count_past_three_carries() {
    for bits in 2..=5 {
        for remainder in 0..1 << bits {
            let counts = (1..(1 << (3 * bits)) + 8).chain(u64::MAX - 40..=u64::MAX);
            counts.for_each(|count| check_run(&[(remainder, count)], bits));
        }
    }
}

/// A leading zero can be read wrongly only through the entries that follow it.
#[test]
fn every_run_of_small_counts() {
    for (bits, counts) in [(2, 20u64), (3, 5)] {
        for number in 0..counts.pow(1 << bits) {
            let entries = (0..1 << bits).map(|x| (u64::from(x), number / counts.pow(x) % counts));
            check_run(&entries.filter(|entry| entry.1 > 0).collect::<Vec<_>>(), bits);
        }
    }
}

#[test]
fn every_sequence_of_slots_is_read_to_its_end() {
    for number in 0..1u64 << 16 {
        let slots: Vec<u64> = (0..8).map(|i| number >> (2 * i) & 3).collect();
        assert_eq!(read(&slots, 2)[0].0, slots[0]);
    }
}

#[test]
fn any_width() {
    let runs = (any::<u8>(), prop::collection::vec(decoded::<_, 18>(), 0..8));
    for_all(20, runs, |(width, entries)| Run { width, entries }.check());
}
