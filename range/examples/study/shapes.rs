//! The order-preserving filters on keys shaped like real ones.

use crate::common::accuracy::{
    NUMBERS, STRINGS, cleared_after_keys, middles_cleared, prefix_scans,
};
use crate::experiment::{each_seed, mean};
use crate::table::{head, percent, row};
use fastrand::Rng;

pub fn numbers(seeds: u64) {
    let title = "Empty ranges that RangeFilter answers no, among a million keys at 12 bits a key";
    let columns = ["Middle half of a gap", "Worst seed", "The 16 values after a key"];
    head(title, "Keys", columns);
    for (name, draw) in NUMBERS {
        let runs = each_seed(seeds, |seed| {
            let keys = draw(1_000_000, &mut Rng::with_seed(seed));
            (middles_cleared(keys.clone(), 12.0), cleared_after_keys(keys, 12.0))
        });
        let middles = runs.iter().map(|run| run.0);
        let worst = middles.clone().fold(1.0, f64::min);
        row(name, [mean(middles), worst, mean(runs.iter().map(|run| run.1))].map(percent));
    }
}

pub fn strings(seeds: u64, words: &str) {
    let title = "Prefix scans that find nothing and are wrongly allowed, at 16 bits a key";
    head(
        title,
        "Keys",
        ["Scans", "`BytesRangeFilter`", "Best single length", "Its bytes", "Empty ranges allowed"],
    );
    let report = |name: &str, draw: &(dyn Fn(&mut Rng) -> Vec<String> + Sync)| {
        let runs = each_seed(seeds, |seed| {
            let mut rng = Rng::with_seed(seed);
            prefix_scans(draw(&mut rng), 16.0, &mut rng)
        });
        let cells = [
            format!("{:.0}", mean(runs.iter().map(|run| run.count as f64))),
            percent(mean(runs.iter().map(|run| run.ordered))),
            percent(mean(runs.iter().map(|run| run.single.1))),
            format!("{:.0}", mean(runs.iter().map(|run| run.single.0 as f64))),
            percent(mean(runs.iter().map(|run| run.ranges))),
        ];
        row(name, cells);
    };
    report("the word list", &|_| words.lines().map(String::from).collect());
    for (name, draw) in STRINGS {
        for (len, stored) in [(200_000, "100,000"), (50_000, "25,000"), (5000, "2,500")] {
            report(&format!("{stored} {name}"), &|rng| draw(len, rng));
        }
    }
}
