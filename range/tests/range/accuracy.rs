//! The figures of docs/range-filters.md hold, on fewer keys and one seed.

use crate::common::accuracy::{NUMBERS, STRINGS, middles_cleared, prefix_scans};
use crate::common::study::{SIX_STORES, prefix_builder, wasted, workload};
use fastrand::Rng;
use rsqf_range::RangeFilter;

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
fn prefix_scans_beat_the_best_single_length() {
    // Each has keys enough that its shared prefixes fit in half of the budget.
    for ((name, draw), len) in STRINGS.into_iter().zip([50_000, 5000, 150_000]) {
        let mut rng = Rng::with_seed(1);
        let scans = prefix_scans(draw(len, &mut rng), 16.0, &mut rng);
        assert!(scans.ordered < scans.single.1, "{name}: {}, {:?}", scans.ordered, scans.single);
    }
}
