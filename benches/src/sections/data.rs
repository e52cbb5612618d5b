//! Whole-filter work: iterating, merging, resizing, building and opening.

use super::{SMALL, keys_at};
use crate::contenders::qfilter_with;
use crate::keys::{self, many, one};
use crate::report::{Ratio::*, Report};
use crate::timing::{race, rounds_for, time};
use rsqf::{Fingerprint, Rsqf, RsqfView};
use rsqf_arch::Plane;
use std::ops::Range;

pub(super) fn run(large: u32, report: &mut Report) {
    for log in [SMALL, large] {
        report.duels(format_args!("2^{log} slots, 8-bit remainders unless stated"));
        let plain = Shape::new((1 << log, 8));
        // A shape changes the instructions and not the traffic to memory, so one size shows it.
        let others = [("21/16 as many slots", (21 << (log - 4), 8)), ("10 bits", (1 << log, 10))];
        let others = others.into_iter().filter(|_| log == SMALL);
        let others: Vec<_> = others.map(|(name, size)| (name, Shape::new(size))).collect();
        passes(&plain, &others, &Rival::new(&plain, log), report);
        builds(&plain.full, log, report);
        stored(&plain.full, &others, report);
    }
}

/// A filter at 90% load, and its keys in two others at 45%.
struct Shape {
    full: Rsqf,
    halves: [Rsqf; 2],
}

impl Shape {
    fn new((slots, bits): (usize, u32)) -> Shape {
        let filled = |keys: Range<usize>| {
            let mut filter = Rsqf::with_slots(slots, bits).unwrap();
            filter.insert_many(many(&keys::hashes(keys))).unwrap();
            filter
        };
        let half = slots * 45 / 100;
        let halves = [filled(0..half), filled(half..2 * half)];
        let mut full = halves[0].clone();
        full.merge(&halves[1]).unwrap();
        Shape { full, halves }
    }

    fn iterate(&self) -> f64 {
        time(self.full.len(), || sum(self.full.fingerprints().map(Fingerprint::to_bits)))
    }

    fn merge(&self) -> f64 {
        let mut filter = self.halves[0].clone();
        time(self.full.len(), || filter.merge(&self.halves[1]).unwrap())
    }

    fn double(&self) -> f64 {
        let mut filter = self.full.clone();
        filter.set_rate(2.0 * filter.promised_rate()).unwrap();
        time(self.full.len(), || filter.resize(2 * filter.capacity()).unwrap())
    }
}

/// A plain loop, as users write it.
fn sum(hashes: impl Iterator<Item = u64>) -> u64 {
    let mut sum = 0u64;
    for hash in hashes {
        sum = sum.wrapping_add(hash);
    }
    sum
}

/// The same fingerprints in qfilter.
struct Rival {
    log: u32,
    full: qfilter::Filter,
    halves: [qfilter::Filter; 2],
}

fn build(empty: qfilter::Filter, fingerprints: impl Iterator<Item = u64>) -> qfilter::Filter {
    let mut builder = qfilter::Builder::new(empty);
    fingerprints.for_each(|fingerprint| _ = builder.insert_fingerprint(true, fingerprint).unwrap());
    builder.into_filter()
}

/// A qfilter with the fingerprints of a filter of 2^`log` slots. It keeps them in the low bits.
pub(super) fn as_qfilter(filter: &Rsqf, log: u32) -> qfilter::Filter {
    let shift = 64 - filter.fingerprint_bits();
    let low = filter.fingerprints().map(|fingerprint| fingerprint.to_bits() >> shift);
    build(qfilter_with(log, filter.as_view().remainder_bits()), low)
}

impl Rival {
    fn new(shape: &Shape, log: u32) -> Rival {
        let halves = shape.halves.each_ref().map(|half| as_qfilter(half, log));
        Rival { log, full: as_qfilter(&shape.full, log), halves }
    }

    fn iterate(&self) -> f64 {
        time(self.full.len() as usize, || sum(self.full.fingerprints()))
    }

    fn merge(&self) -> f64 {
        let mut filter = self.halves[0].clone();
        time(self.full.len() as usize, || filter.merge(true, &self.halves[1]).unwrap())
    }

    /// qfilter has no call for this. When it grows by itself, it does just this.
    fn double(&self) -> f64 {
        time(self.full.len() as usize, || {
            build(qfilter_with(self.log + 1, 7), self.full.fingerprints())
        })
    }
}

fn passes(plain: &Shape, others: &[(&str, Shape)], rival: &Rival, report: &mut Report) {
    let rounds = rounds_for(plain.full.len()).max(3);
    let mut compare = |work: &str, ours: fn(&Shape) -> f64, theirs: fn(&Rival) -> f64| {
        let [time, rival] = race(rounds, [&mut || ours(plain), &mut || theirs(rival)]);
        report.versus(work, time, ("qfilter", rival), Speed);
        for (name, other) in others {
            let [other, plain] = race(rounds, [&mut || ours(other), &mut || ours(plain)]);
            report.versus(&format!("{work}, {name}"), other, ("rsqf", plain), Time);
        }
    };
    compare("Iterate", Shape::iterate, Rival::iterate);
    compare("Merge two at 45%", Shape::merge, Rival::merge);
    compare("Resize to double", Shape::double, Rival::double);
}

fn builds(full: &Rsqf, log: u32, report: &mut Report) {
    let (len, rate) = (keys_at(log, 90), 1.0 / 256.0);
    let sorted: Vec<u64> = full.fingerprints().map(Fingerprint::to_bits).collect();
    let low: Vec<u64> = sorted.iter().map(|hash| hash >> (64 - log - 8)).collect();
    let builder = Rsqf::builder(full.capacity(), rate);
    assert!(builder.build_from_sorted_hashes(many(&sorted)).unwrap() == *full);
    let [ours, rival] = race(
        rounds_for(len).max(3),
        [
            &mut || time(len, || builder.build_from_sorted_hashes(many(&sorted)).unwrap()),
            &mut || time(len, || build(qfilter_with(log, 8), low.iter().copied())),
        ],
    );
    report.versus("Build from sorted hashes", ours, ("qfilter Builder", rival), Speed);

    let hashes = keys::hashes(0..len);
    // The way that qfilter's docs advise, with the faster of the standard library's sorts.
    let sort_and_build = || {
        let mut low: Vec<u64> = hashes.iter().map(|hash| hash >> (64 - log - 8)).collect();
        low.sort_unstable();
        build(qfilter_with(log, 8), low.into_iter())
    };
    let [ours, rival] = race(
        rounds_for(len).max(2),
        [&mut || time(len, || Rsqf::from_keys(many(&hashes), rate).unwrap()), &mut || {
            time(len, sort_and_build)
        }],
    );
    report.versus(
        "Build from unsorted hashes",
        ours,
        ("a sort, and qfilter Builder", rival),
        Speed,
    );
}

/// On a plane, a file gets the same kind of pages as the owned filter.
fn file_of(filter: &Rsqf) -> Plane<'static> {
    Plane::new(&filter.to_bytes(), filter.stored_len() as u64).unwrap()
}

fn stored(owned: &Rsqf, others: &[(&str, Shape)], report: &mut Report) {
    let file = file_of(owned);
    let view = RsqfView::new(file.bytes()).unwrap();
    let hashes = keys::absent(1 << 21, &mut fastrand::Rng::with_seed(3));
    let ask = |found: &dyn Fn() -> usize| time(hashes.len(), found);
    let [viewed, direct] = race(
        7,
        [
            &mut || ask(&|| hashes.iter().filter(|&&hash| view.contains(one(hash))).count()),
            &mut || ask(&|| hashes.iter().filter(|&&hash| owned.contains(one(hash))).count()),
        ],
    );
    report.versus("Lookup through a view", viewed, ("the owned filter", direct), Time);

    report.line("\n| Verified open | GB/s |\n|---|--:|");
    let others = others.iter().map(|(name, shape)| (*name, file_of(&shape.full)));
    for (name, file) in [("8 bits", file_of(owned))].into_iter().chain(others) {
        let bytes = file.bytes();
        let [each] = race(5, [&mut || time(bytes.len(), || RsqfView::new(bytes).unwrap())]);
        report.row(&[name, &format!("{:.2}", 1.0 / each)]);
    }
}
