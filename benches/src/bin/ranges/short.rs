//! `ShortRangeFilter`'s queries and inserts.

use crate::common::short::{KEYS as SHAPES, Lie, empty_ranges};
use crate::{KEYS, RATE, ROUNDS, table};
use fastrand::Rng;
use rsqf::Rsqf;
use rsqf_benches::timing::{race, time};
use rsqf_range::ShortRangeFilter;
use std::collections::BTreeSet;
use std::hint::black_box;

const QUERIES: usize = 60_000;

/// Nanoseconds a query. An untimed pass wins back the cache from the rival before.
#[inline(never)]
pub fn each<Q>(queries: &[Q], ask: impl Fn(&Q) -> bool) -> f64 {
    let count = |queries: &[Q]| queries.iter().filter(|query| ask(query)).count();
    let (warm, timed) = queries.split_at(queries.len() / 2);
    black_box(count(warm));
    time(timed.len(), || count(timed))
}

pub fn queries() {
    let title = "Nanoseconds a query on a million keys at 1%, and ours as a multiple of each";
    let rivals = ["`Rsqf::contains`", "grafite", "`BTreeSet`", "Bits a key: ours, grafite"];
    table(title, &[&["Keys", "Length", "Ranges", "`ShortRangeFilter`"], &rivals[..]].concat());
    for (name, draw) in SHAPES {
        let mut rng = Rng::with_seed(1);
        let keys = draw(KEYS, &mut rng);
        let (points, set) =
            (Rsqf::from_keys(&keys, RATE).unwrap(), BTreeSet::from_iter(keys.clone()));
        for len in [32, 1024] {
            let ours = ShortRangeFilter::from_keys(&keys, len, RATE).unwrap();
            let hasher = grafite::PairwiseIndependentHasher::new(KEYS, RATE, len).unwrap();
            let peer = grafite::RangeFilter::new(keys.iter().copied(), hasher);
            let bits =
                [ours.memory_bytes(), peer.ef.heap_size()].map(|n| 8.0 * n as f64 / KEYS as f64);
            let beside = empty_ranges(&keys, (Lie::JustAfterAKey, len), QUERIES, &mut rng);
            let anywhere = empty_ranges(&keys, (Lie::Anywhere, len), QUERIES, &mut rng);
            let around = |_| {
                let first = keys[rng.usize(..KEYS)] - rng.u64(..len);
                first..=first + len - 1
            };
            let holding: Vec<_> = (0..QUERIES).map(around).collect();
            for (lie, ranges) in
                [("after a key", beside), ("anywhere", anywhere), ("with a key", holding)]
            {
                let times = race(
                    ROUNDS,
                    [
                        &mut || each(&ranges, |range| ours.may_contain(range.clone())),
                        &mut || each(&ranges, |range| points.contains(*range.start())),
                        &mut || each(&ranges, |range| peer.query(range.clone())),
                        &mut || each(&ranges, |range| set.range(range.clone()).next().is_some()),
                    ],
                );
                let rivals =
                    [1, 2, 3].map(|i| format!("{:.1} ({:.2}×)", times[i], times[0] / times[i]));
                let (ours, rivals) = (times[0], rivals.join(" | "));
                println!(
                    "| {name} | {len} | {lie} | {ours:.1} | {rivals} | {:.1}, {:.1} |",
                    bits[0], bits[1]
                );
            }
        }
    }
}

pub fn inserts() {
    let title = "Nanoseconds an insert, filling a filter for a million keys";
    table(
        title,
        &["Length", "Scattered keys", "Consecutive keys", "Ratio", "`from_keys`, consecutive"],
    );
    let mut rng = Rng::with_seed(1);
    let scattered: Vec<u64> = (0..KEYS).map(|_| rng.u64(..)).collect();
    let consecutive: Vec<u64> = (0..KEYS as u64).collect();
    for len in [32, 1024] {
        let fill = |keys: &[u64]| {
            let mut filter = ShortRangeFilter::new(KEYS, len, RATE).unwrap();
            time(KEYS, || keys.iter().for_each(|&key| filter.insert(key).unwrap()))
        };
        let [apart, together, bulk] = race(
            ROUNDS,
            [&mut || fill(&scattered), &mut || fill(&consecutive), &mut || {
                time(KEYS, || ShortRangeFilter::from_keys(&consecutive, len, RATE).unwrap())
            }],
        );
        println!("| {len} | {apart:.1} | {together:.1} | {:.1}× | {bulk:.1} |", together / apart);
    }
}
