//! The recorder against a plain list of what it was told.

use crate::common::study::{Store, keys_in, workload};
use crate::seeded;
use fastrand::Rng;
use proptest::prelude::*;
use rsqf_range::{Recorder, Workload};

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn it_holds_the_last_ranges_that_are_not_empty(
        window in 32..60usize,
        scans in prop::collection::vec((0..9u64, 0..20u64, 0..=3usize), 0..200),
    ) {
        let (mut recorder, mut told) = (Recorder::new(window).unwrap(), Vec::new());
        for (start, end, found) in scans {
            recorder.record(start..end, found, 3);
            told.extend((start < end).then(|| (start..=end - 1, found)));
            let recent = &told[told.len().saturating_sub(window)..];
            let count = |levels| recent.iter().filter(|scan| scan.1 == levels).count();
            prop_assert_eq!((recorder.in_gaps(), recorder.at_keys()), (count(0), count(3)));
            prop_assert!(recorder.sample().eq(recent.iter().map(|scan| scan.0.clone())));
        }
    }
}

#[test]
fn the_verdict_changes_at_the_documented_counts() {
    for (in_gaps, at_keys, expected) in [
        (0, 0, Workload::Unknown),
        (16, 15, Workload::Unknown),
        (32, 0, Workload::InGaps),
        (29, 4, Workload::InGaps),
        (28, 4, Workload::Mixed),
        (4, 28, Workload::Mixed),
        (4, 29, Workload::AtKeys),
    ] {
        let mut recorder = Recorder::new(100).unwrap();
        for (count, found) in [(50, 1), (in_gaps, 0), (at_keys, 2)] {
            (0..count).for_each(|_| recorder.record(.., found, 2));
        }
        assert_eq!(recorder.workload(), expected, "{in_gaps} and {at_keys}");
    }
}

#[test]
fn it_follows_a_clustered_store_from_one_workload_to_the_next() {
    let mut rng = Rng::with_seed(1);
    let (levels, mut recorder) =
        (Store::Clusters(16).levels(&mut rng), Recorder::new(500).unwrap());
    for (at_keys, expected) in [(0, Workload::InGaps), (5, Workload::Mixed), (10, Workload::AtKeys)]
    {
        let mut ranges = workload(&levels, at_keys, &mut rng);
        rng.shuffle(&mut ranges);
        for range in ranges {
            let found = levels.iter().filter(|level| keys_in(level, &range) > 0).count();
            recorder.record(range, found, levels.len());
        }
        assert_eq!(recorder.workload(), expected);
    }
}

#[test]
fn a_bad_window_is_an_error() {
    assert!(Recorder::new(31).unwrap_err().to_string().contains("window"));
    assert!(Recorder::new(usize::MAX).unwrap_err().to_string().contains("alloc"));
}
