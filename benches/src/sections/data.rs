//! Whole-filter work: iterating, merging, resizing, building and opening.

use super::{SMALL, keys_at};
use crate::contenders::{Contender, qfilter_with};
use crate::keys;
use crate::report::{Report, Target::*, verdict};
use crate::timing::{race, rounds_for, time};
use rsqf::{Rsqf, RsqfView};
use rsqf_arch::Plane;
use std::ops::Range;

pub(super) fn run(large: u32, report: &mut Report) {
    for log in [SMALL, large] {
        report.duels(format_args!("2^{log} slots, 8-bit remainders unless stated"));
        let shapes = [(1 << log, 8), (21 << (log - 4), 8), (1 << log, 10)].map(Shape::new);
        let rival = Rival::new(&shapes[0], log);
        passes(&shapes, &rival, report);
        builds(&shapes[0].full, log, report);
        stored(&shapes, report);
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
            filter.insert_hashes(&keys::hashes(keys)).unwrap();
            filter
        };
        let half = slots * 45 / 100;
        let halves = [filled(0..half), filled(half..2 * half)];
        let mut full = halves[0].clone();
        full.merge(&halves[1]).unwrap();
        Shape { full, halves }
    }

    fn iterate(&self) -> f64 {
        time(self.full.len(), || sum(self.full.hashes()))
    }

    fn merge(&self) -> f64 {
        let mut filter = self.halves[0].clone();
        time(self.full.len(), || filter.merge(&self.halves[1]).unwrap())
    }

    fn double(&self) -> f64 {
        let mut filter = self.full.clone();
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
    build(qfilter_with(log, filter.remainder_bits()), filter.hashes().map(|hash| hash >> shift))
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

fn passes([plain, odd, wide]: &[Shape; 3], rival: &Rival, report: &mut Report) {
    let mut compare = |work: &str, ours: fn(&Shape) -> f64, theirs: fn(&Rival) -> f64, floor| {
        let [plain, odd, wide, rival] = race(
            rounds_for(plain.full.len()).max(3),
            [&mut || ours(plain), &mut || ours(odd), &mut || ours(wide), &mut || theirs(rival)],
        );
        report.versus(work, plain, ("qfilter", rival), Faster(floor));
        report.versus(&format!("{work}, 21/16 as many slots"), odd, ("rsqf", plain), Within(1.5));
        report.versus(&format!("{work}, 10 bits"), wide, ("rsqf", plain), Within(1.5));
    };
    compare("Iterate", Shape::iterate, Rival::iterate, 2.5);
    compare("Merge two at 45%", Shape::merge, Rival::merge, 2.5);
    compare("Resize to double", Shape::double, Rival::double, 2.0);
}

fn builds(full: &Rsqf, log: u32, report: &mut Report) {
    let (len, rate) = (keys_at(log, 90), 1.0 / 256.0);
    let sorted: Vec<u64> = full.hashes().collect();
    let low: Vec<u64> = sorted.iter().map(|hash| hash >> (64 - log - 8)).collect();
    let builder = Rsqf::builder(full.capacity(), rate);
    assert!(builder.build_from_sorted_hashes(&sorted).unwrap().to_bytes() == full.to_bytes());
    let [ours, rival] = race(
        rounds_for(len).max(3),
        [&mut || time(len, || builder.build_from_sorted_hashes(&sorted).unwrap()), &mut || {
            time(len, || build(qfilter_with(log, 8), low.iter().copied()))
        }],
    );
    report.versus("Build from sorted hashes", ours, ("qfilter Builder", rival), Faster(2.5));

    let hashes = keys::hashes(0..len);
    let [ours, rival] = race(
        rounds_for(len),
        [
            &mut || time(len, || Rsqf::from_hashes(hashes.iter().copied(), rate).unwrap()),
            &mut || time(len, || Contender::insert(&mut qfilter_with(log, 8), &hashes)),
        ],
    );
    let target = if log == SMALL { None } else { Faster(8.0) };
    report.versus("Build from unsorted hashes", ours, ("qfilter inserts", rival), target);
}

fn stored(shapes: &[Shape; 3], report: &mut Report) {
    // On a plane, the file gets the same kind of pages as the owned filter.
    let files = shapes
        .each_ref()
        .map(|shape| Plane::new(&shape.full.to_bytes(), shape.full.stored_len() as u64).unwrap());
    let (owned, view) = (&shapes[0].full, RsqfView::new(files[0].bytes()).unwrap());
    let hashes = keys::absent(1 << 21, &mut fastrand::Rng::with_seed(3));
    let ask = |found: &dyn Fn() -> usize| time(hashes.len(), found);
    let [viewed, direct] = race(
        7,
        [
            &mut || ask(&|| hashes.iter().filter(|&&hash| view.contains_hash(hash)).count()),
            &mut || ask(&|| hashes.iter().filter(|&&hash| owned.contains_hash(hash)).count()),
        ],
    );
    report.versus("Lookup through a view", viewed, ("the owned filter", direct), Within(1.15));

    report.line("\n| Verified open | GB/s | Target |\n|---|--:|--:|");
    for (name, file) in ["8 bits", "21/16 as many slots", "10 bits"].into_iter().zip(&files) {
        let bytes = file.bytes();
        let [each] = race(5, [&mut || time(bytes.len(), || RsqfView::new(bytes).unwrap())]);
        report.row(&[name, &format!("{:.2}", 1.0 / each), &verdict(1, each <= 1.0)]);
    }
}
