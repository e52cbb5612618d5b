//! The calls that put filters to work together.

use crate::keys::{self, many, one};
use crate::report::{Ratio::*, Report};
use crate::timing::{race, time};
use cqf::Cqf;
use fastbloom::BloomFilter;
use rsqf::{Rsqf, RsqfSet, RsqfView};
use std::sync::Arc;

const LEN: usize = 1_000_000;

pub(super) fn run(report: &mut Report) {
    report.duels("A million keys into a set, at 1%, hashing included");
    repeats(report);
    report.duels("Rewriting a filter of a million keys, at 0.1%");
    rewrites(report);
    report.duels("One absent hash against 3,000 filters of 100 to 50,000 keys, at 1%; ns a filter");
    segments(report);
}

fn repeats(report: &mut Report) {
    for (name, keys) in [("Zipf(1.3)", keys::zipf(LEN, 1.3)), ("distinct", keys::hashes(0..LEN))] {
        let distinct = keys.iter().collect::<hashbrown::HashSet<_>>().len();
        let absent = || {
            let mut set = RsqfSet::new(distinct, 0.01).unwrap();
            time(LEN, || set.insert_many(&keys).unwrap())
        };
        let [ours, set] = race(
            9,
            [&mut || absent(), &mut || {
                let mut set = hashbrown::HashSet::<u64>::with_capacity(distinct);
                time(LEN, || keys.iter().for_each(|&key| _ = set.insert(key)))
            }],
        );
        let work = format!("RsqfSet::insert_many, {name}");
        report.versus(&work, ours, ("hashbrown", set), Speed);
        if distinct == LEN {
            let all = &mut || {
                let mut filter = Rsqf::new(distinct, 0.01).unwrap();
                time(LEN, || filter.insert_many(&keys).unwrap())
            };
            let [ours, all] = race(9, [&mut || absent(), all]);
            report.versus(&work, ours, ("Rsqf::insert_many", all), Time);
        }
    }
}

fn rewrites(report: &mut Report) {
    /// Each is timed on a fresh copy, beside a resize that adds a tenth.
    macro_rules! beside_resize {
        ($name:literal, $filter:ident, |$copy:ident| $work:expr) => {
            let [ours, resize] = race(
                9,
                [
                    &mut || {
                        let mut $copy = $filter.clone();
                        time(LEN, || $work.unwrap())
                    },
                    &mut || {
                        let mut copy = $filter.clone();
                        copy.set_rate(0.002).unwrap();
                        time(LEN, || copy.resize(LEN + LEN / 10).unwrap())
                    },
                ],
            );
            report.versus($name, ours, ("resize", resize), Time);
        };
    }
    let hashes = keys::hashes(0..LEN);
    let hashes = many(&hashes);
    let filter = Rsqf::from_keys(hashes, 0.001).unwrap();
    let counts = Cqf::from_keys(hashes.iter().chain(&hashes[..LEN / 10]), 0.001).unwrap();
    let set = filter.clone().into_set().unwrap();
    let mut tenth = set.empty_like().unwrap();
    tenth.insert_many(&hashes[..LEN / 10]).unwrap();
    beside_resize!("Rsqf retain, of a random half", filter, |f| f
        .retain(|fingerprint| fingerprint.to_bits() >> 36 & 1 == 0));
    beside_resize!("Rsqf retain, of all", filter, |f| f.retain(|one| one.to_bits() != 1));
    beside_resize!("Rsqf shrink_to_rate", filter, |f| f.shrink_to_rate(0.01));
    beside_resize!("RsqfSet merge with a tenth of its keys", set, |f| f.merge(&tenth));
    beside_resize!("RsqfSet merge with all of its keys", set, |f| f.merge(&set));
    beside_resize!("Cqf map_counts, doubling", counts, |f| f.map_counts(|_, count| 2 * count));
    beside_resize!("Cqf shrink_to_rate", counts, |f| f.shrink_to_rate(0.01));

    let file: Arc<[u8]> = filter.to_bytes().into();
    let views = [RsqfView::from_owner(file.clone()).unwrap(), RsqfView::new(&file).unwrap()];
    let absent = keys::absent(1 << 20, &mut fastrand::Rng::with_seed(3));
    let ask = |view: &RsqfView<'_>| {
        time(absent.len(), || absent.iter().filter(|&&hash| view.contains(one(hash))).count())
    };
    let [owning, borrowing] = race(9, [&mut || ask(&views[0]), &mut || ask(&views[1])]);
    report.versus("Lookup through from_owner", owning, ("a borrowed view", borrowing), Time);
}

fn segments(report: &mut Report) {
    const SEGMENTS: usize = 3000;
    let (mut random, mut next) = (fastrand::Rng::with_seed(5), 0);
    let (mut views, mut blooms) = (Vec::new(), Vec::new());
    // Sizes are spread evenly over their logarithms.
    for len in (0..SEGMENTS).map(|_| (100.0 * 500f64.powf(random.f64())) as usize) {
        let hashes = keys::hashes(next..next + len);
        let mut bloom = BloomFilter::with_false_pos(0.01).expected_items(len);
        hashes.iter().for_each(|&hash| _ = bloom.insert_hash(hash));
        let file = Rsqf::from_keys(many(&hashes), 0.01).unwrap().to_bytes();
        views.push(RsqfView::from_owner(file).unwrap());
        blooms.push(bloom);
        next += len;
    }
    let asked = keys::absent(1000, &mut random);
    let each = |hits: &dyn Fn(u64) -> usize| {
        time(asked.len() * SEGMENTS, || asked.iter().map(|&hash| hits(hash)).sum::<usize>())
    };
    let prefetching = |hash| {
        let ask = |&(i, view): &(usize, &RsqfView<'_>)| {
            views.get(i + 8).inspect(|ahead| ahead.prefetch(one(hash)));
            view.contains(one(hash))
        };
        views.iter().enumerate().filter(ask).count()
    };
    let [prefetching, plain, bloom] = race(
        7,
        [
            &mut || each(&prefetching),
            &mut || each(&|hash| views.iter().filter(|view| view.contains(one(hash))).count()),
            &mut || each(&|hash| blooms.iter().filter(|bloom| bloom.contains_hash(hash)).count()),
        ],
    );
    report.versus("With prefetch, eight ahead", prefetching, ("fastbloom", bloom), Speed);
    report.versus("A plain loop", plain, ("fastbloom", bloom), Speed);

    report.duels("Compacting eight segments of 50,000 keys into one, at 1%");
    let hashes = keys::hashes(0..400_000);
    let sized = Rsqf::builder(0, 0.01).grow_to(hashes.len());
    let part = |hashes: &[u64]| {
        let mut builder = sized.bulk();
        hashes.iter().for_each(|&hash| builder.push(one(hash)).unwrap());
        builder.build().unwrap()
    };
    let parts: Vec<Rsqf> = hashes.chunks(50_000).map(part).collect();
    let [merge, rebuild] = race(
        9,
        [&mut || time(hashes.len(), || Rsqf::merged(&parts).unwrap()), &mut || {
            time(hashes.len(), || Rsqf::from_keys(&hashes, 0.01).unwrap())
        }],
    );
    report.versus("merged", merge, ("from_keys, on integers", rebuild), Time);
}
