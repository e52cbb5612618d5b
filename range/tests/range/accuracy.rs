//! The figures of the range filters' pages hold, on fewer keys and one seed.

use crate::common::accuracy::{NUMBERS, STRINGS, Scans, middles_cleared, prefix_scans};
use crate::common::short::{KEYS, LIES, empty_ranges};
use crate::common::study::{SIX_STORES, prefix_builder, wasted, workload};
use fastrand::Rng;
use rsqf_range::{RangeFilter, ShortRangeFilter};
use std::collections::HashSet;

#[test]
#[ignore = "slow: tunes a filter for each level of six stores"]
fn the_ordered_filter_is_near_the_oracle_and_beats_two_lengths() {
    for store in SIX_STORES {
        let mut rng = Rng::with_seed(1);
        let levels = store.levels(&mut rng);
        let (ranges, mut ordered, mut pair) = (workload(&levels, 5, &mut rng), 0.0, 0.0);
        for keys in &levels {
            let filter = RangeFilter::from_keys(keys, 10.0).unwrap();
            ordered += wasted(keys, &ranges, |range| filter.may_contain(range));
            let tuned = prefix_builder(10.0).tune(keys, ranges.iter().cloned()).unwrap();
            let filter = tuned.build(keys).unwrap();
            pair += wasted(keys, &ranges, |range| filter.may_contain(range));
        }
        assert!(ordered <= 0.06 && ordered < pair, "{store:?}: {ordered} and {pair}");
    }
}

#[test]
fn nine_in_ten_middles_of_gaps_are_cleared() {
    for (name, draw) in NUMBERS {
        let cleared = middles_cleared(draw(100_000, &mut Rng::with_seed(1)), 12.0);
        assert!(cleared >= 0.9, "{name}: {cleared}");
    }
}

#[test]
#[ignore = "slow: builds a filter for each prefix length"]
fn prefix_scans_keep_up_with_the_best_single_length() {
    for (name, draw) in STRINGS {
        for len in [1000, 5000, 15_000, 50_000] {
            let mut rng = Rng::with_seed(1);
            let Scans { ordered, single, .. } = prefix_scans(draw(len, &mut rng), 16.0, &mut rng);
            assert!(ordered <= 1.5 * single.1 + 0.01, "{len} {name}: {ordered}, {single:?}");
        }
    }
}

#[test]
fn short_ranges_keep_their_rate_wherever_they_lie() {
    const RANGES: usize = 5000;
    for ((name, draw), len) in
        KEYS.into_iter().flat_map(|keys| [(keys, 1), (keys, 32), (keys, 1024)])
    {
        let mut rng = Rng::with_seed(len);
        // Just under a power of two, the rate is all that was promised.
        let keys = draw(65_000, &mut rng);
        let filter = ShortRangeFilter::from_keys(&keys, len, 1.0 / 16.0).unwrap();
        assert!((0.06..=0.0625).contains(&filter.false_positive_rate()));
        for lie in LIES {
            let ranges = empty_ranges(&keys, (lie, len), RANGES, &mut rng);
            let ranges: HashSet<_> = ranges.into_iter().collect();
            let mean = ranges.len() as f64 / 16.0;
            let wrong =
                ranges.into_iter().filter(|range| filter.may_contain(range.clone())).count();
            assert!(wrong as f64 <= mean + 4.0 * mean.sqrt(), "{name}, {len}, {lie:?}: {wrong}");
        }
    }
}
