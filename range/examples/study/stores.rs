//! Every store and workload at 10 bits a key.

use crate::common::study::{ELEVEN, RANGES_PER_WIDTH, SIX_STORES, Store, oracle, wasted};
use crate::experiment::Sample::{Scored, Separate};
use crate::experiment::*;
use crate::table::{head, margin, row, transfers};

const BITS: u32 = 10;

const MIXES: [(&str, Mix); 4] = [
    ("Anywhere", Mix::Anywhere),
    ("At the keys", Mix::AtKeys),
    ("Half of each", Mix::Half),
    ("9 in 10 at the keys", Mix::NineToOne),
];

/// These are charged for every workload.
const MAIN: [(&str, Design); 4] = [
    ("One length", ONE),
    ("Eleven lengths", ALL_ELEVEN),
    ("Two lengths", TWO),
    ("`RangeFilter`", Design::Ordered),
];

/// These are charged only for half of each.
const VARIANTS: [(&str, Design); 8] = [
    ("One length, best on a separate sample", Design::One(Separate)),
    ("One length, from the tuner", Design::OneTuned),
    ("Eleven, half shares for the finest", Design::Eleven(1)),
    ("Eleven, double shares for the finest", Design::Eleven(4)),
    ("Eleven, fourfold shares for the finest", Design::Eleven(8)),
    ("Two, tuned on the scored ranges", Design::Two(Scored, EQUAL)),
    ("Two, half shares for the finer", Design::Two(Separate, 1)),
    ("Two, double shares for the finer", Design::Two(Separate, 4)),
];

fn published_margin(store: Store, mix: Mix) -> Option<f64> {
    Some(match (store, mix) {
        (Store::Uniform, Mix::Anywhere) => -0.186,
        (Store::Uniform, Mix::AtKeys) => -0.161,
        (Store::Uniform, Mix::Half) => -0.172,
        (Store::Clusters(65_536), Mix::Half) => -0.046,
        (Store::Clusters(4_096), Mix::Half) => 0.109,
        (Store::Clusters(256), Mix::Half) => 0.165,
        (Store::Clusters(16), Mix::Anywhere) => -0.019,
        (Store::Clusters(16), Mix::AtKeys) => -0.064,
        (Store::Clusters(16), Mix::Half) => 0.172,
        _ => return None,
    })
}

pub fn report(seeds: u64) {
    let main = MIXES.iter().flat_map(|&(_, mix)| MAIN.map(|(_, design)| (BITS, mix, design)));
    let cases: Vec<_> = main.chain(VARIANTS.map(|(_, design)| (BITS, Mix::Half, design))).collect();
    let stores = [&SIX_STORES[..], &[Store::DenseCores(4_096), Store::DenseCores(16)]].concat();
    let costs: Vec<_> = stores.iter().map(|&store| Costs::measure(store, seeds, &cases)).collect();

    let title = "One length's transfers less eleven lengths', at 10 bits a key (the study's)";
    head(title, "Store", MIXES.map(|(name, _)| name));
    for (&store, costs) in stores.iter().zip(&costs) {
        let cell = |(_, mix)| margin(costs.margin(BITS, mix), published_margin(store, mix));
        row(store.name(), MIXES.map(cell));
    }
    for (name, mix) in MIXES {
        let title = format!("Transfers a query above the oracle, at 10 bits a key. {name}");
        head(&title, "Design", stores.iter().map(|store| store.name()));
        let variants = if mix == Mix::Half { &VARIANTS[..] } else { &[] };
        for &(name, design) in MAIN.iter().chain(variants) {
            row(name, costs.iter().map(|costs| transfers(costs.mean((BITS, mix, design)))));
        }
        let worst = |costs: &Costs| transfers(costs.worst((BITS, mix, Design::Ordered)));
        row("`RangeFilter`, worst seed", costs.iter().map(worst));
    }
    sixteen_clusters(seeds);
}

/// The study's closer look at what one length gives up.
fn sixteen_clusters(seeds: u64) {
    const FIGURES: [(&str, f64); 10] = [
        ("Transfers anywhere, the length chosen for the mix", 0.883),
        ("Transfers at the keys, the length chosen for the mix", 12.855),
        ("Probes for the shortest ranges, the length chosen for the mix", 4.0),
        ("Probes for the longest ranges, the length chosen for the mix", 410.0),
        ("Transfers anywhere, eleven lengths", 0.817),
        ("Transfers at the keys, eleven lengths", 12.585),
        ("Probes for the shortest ranges, eleven lengths", 27.0),
        ("Probes for the longest ranges, eleven lengths", 553.0),
        ("Transfers anywhere, its own best length", 0.797),
        ("Transfers at the keys, its own best length", 12.522),
    ];
    let runs = each_seed(seeds, |seed| {
        let trial = Trial::new(Store::Clusters(16), seed);
        let [anywhere, at_keys, half] =
            [Mix::Anywhere, Mix::AtKeys, Mix::Half].map(|mix| trial.ranges(mix)[0].clone());
        let (shortest, longest) = (&half[..RANGES_PER_WIDTH], &half[3 * RANGES_PER_WIDTH..]);
        let levels = trial.levels.iter().map(|keys| {
            let mut level = Level::new(keys, BITS.into());
            let best = [&half, &anywhere, &at_keys].map(|ranges| level.best_length(ranges));
            let mut figures = |lengths: &[u32]| {
                let filter = level.filter(lengths, EQUAL);
                let total = [&anywhere, &at_keys].map(|ranges| {
                    oracle(keys, ranges) + wasted(keys, ranges, |range| filter.may_contain(range))
                });
                let probes = [shortest, longest].map(|ranges| {
                    mean(ranges.iter().map(|range| filter.ask(range.clone()).probes.into()))
                });
                [total, probes].concat()
            };
            let own = vec![figures(&best[1..2])[0], figures(&best[2..])[1]];
            ([figures(&best[..1]), figures(&ELEVEN), own].concat(), best[0])
        });
        levels.collect::<(Vec<_>, Vec<_>)>()
    });
    head("Sixteen clusters, at 10 bits a key", "Figure", ["Measured", "The study's"]);
    for (i, (name, published)) in FIGURES.into_iter().enumerate() {
        let sums = runs.iter().map(|(levels, _)| levels.iter().map(|figures| figures[i]).sum());
        row(name, [transfers(mean(sums)), published.to_string()]);
    }
    let lengths = format!("{:?}", runs[0].1);
    row("Each level's length for the mix, first seed", [&lengths[..], "[20, 20, 21, 16]"]);
}
