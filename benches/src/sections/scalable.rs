//! `ScalableRsqf` beside an `Rsqf` made for the count, and beside other filters that need none.
//!
//! The peers take no hashes, so here every filter is given 64-bit keys and hashes them itself.

use crate::report::{Ratio, Report, nanos};
use crate::timing::{race, time};
use growable_bloom_filter::GrowableBloom;
use hashbrown::{DefaultHashBuilder, DefaultHasher};
use rsqf::{Rsqf, ScalableRsqf};
use scalable_cuckoo_filter::{ScalableCuckooFilter, ScalableCuckooFilterBuilder};
use std::hash::BuildHasher;
use std::time::{Duration, Instant};

const LEN: usize = 10_000_000;
const RATE: f64 = 0.01;
const LOOKUPS: usize = 1 << 19;
const BATCH: usize = 4096;
/// The peers start with room for as many keys as our first table takes, which keeps their tables few.
const FIRST: usize = 1 << 16;
const NAMES: [&str; 3] = ["ScalableRsqf", "growable-bloom-filter", "scalable_cuckoo_filter"];

type Cuckoo = ScalableCuckooFilter<u64, DefaultHasher>;

trait Growing {
    fn start() -> Self;
    fn add(&mut self, key: u64);
    fn has(&self, key: u64) -> bool;
    fn bits(&self) -> f64;
}

impl Growing for ScalableRsqf {
    fn start() -> Self {
        ScalableRsqf::new(RATE).unwrap()
    }
    fn add(&mut self, key: u64) {
        self.insert(key).unwrap();
    }
    fn has(&self, key: u64) -> bool {
        self.contains(key)
    }
    fn bits(&self) -> f64 {
        8.0 * self.memory_bytes() as f64
    }
}

impl Growing for Rsqf {
    fn start() -> Self {
        Rsqf::new(LEN, RATE).unwrap()
    }
    fn add(&mut self, key: u64) {
        self.insert(key).unwrap();
    }
    fn has(&self, key: u64) -> bool {
        self.contains(key)
    }
    fn bits(&self) -> f64 {
        8.0 * self.memory_bytes() as f64
    }
}

impl Growing for GrowableBloom {
    fn start() -> Self {
        GrowableBloom::new(RATE, FIRST)
    }
    fn add(&mut self, key: u64) {
        self.insert(key);
    }
    fn has(&self, key: u64) -> bool {
        self.contains(key)
    }
    /// It does not tell its size, but stores its bits as they are.
    fn bits(&self) -> f64 {
        8.0 * postcard::experimental::serialized_size(self).unwrap() as f64
    }
}

impl Growing for Cuckoo {
    /// With hashbrown's hasher, which is much faster than its default.
    fn start() -> Self {
        let builder = ScalableCuckooFilterBuilder::new().initial_capacity(FIRST);
        let hasher = DefaultHashBuilder::default().build_hasher();
        builder.false_positive_probability(RATE).hasher(hasher).finish()
    }
    fn add(&mut self, key: u64) {
        self.insert(&key);
    }
    fn has(&self, key: u64) -> bool {
        self.contains(&key)
    }
    fn bits(&self) -> f64 {
        self.bits() as f64
    }
}

fn key(index: usize) -> u64 {
    crate::keys::hash(index as u64)
}

/// Makes `filter` afresh with all the keys.
fn fill<F: Growing>(filter: &mut Option<F>) -> f64 {
    *filter = None;
    time(LEN, || {
        let filter = filter.insert(F::start());
        (0..LEN).for_each(|index| filter.add(key(index)));
    })
}

/// The longest that 64 inserts in a row take, in milliseconds: the best of two fills.
fn pause<F: Growing>() -> f64 {
    let longest = |_| {
        let mut filter = F::start();
        let stretch = |first| {
            let start = Instant::now();
            (first..first + 64).for_each(|index| filter.add(key(index)));
            start.elapsed()
        };
        (0..LEN).step_by(64).map(stretch).max().unwrap_or(Duration::ZERO)
    };
    (0..2).map(longest).min().unwrap().as_secs_f64() * 1e3
}

fn hits(filter: &impl Growing, keys: &[u64]) -> usize {
    keys.iter().filter(|&&key| filter.has(key)).count()
}

fn ask(filter: &impl Growing, keys: &[u64]) -> f64 {
    time(keys.len(), || hits(filter, keys))
}

fn ask_in_batches(keys: &[u64], ask: impl Fn(&[u64], &mut [bool])) -> f64 {
    let mut found = [false; BATCH];
    let batch = |keys| {
        ask(keys, &mut found);
        found.iter().map(|&found| u16::from(found)).sum::<u16>() as usize
    };
    time(keys.len(), || keys.chunks(BATCH).map(batch).sum::<usize>())
}

pub(super) fn times(report: &mut Report) {
    let (mut ours, mut plain) = (None::<ScalableRsqf>, None::<Rsqf>);
    let (mut bloom, mut cuckoo) = (None::<GrowableBloom>, None::<Cuckoo>);
    let keys = crate::keys::hashes(0..LEN);
    let in_batches =
        |insert: &mut dyn FnMut(&[u64])| time(LEN, || keys.chunks(BATCH).for_each(insert));
    let [insert, insert_plain, insert_bloom, insert_cuckoo, batch, batch_plain] = race(
        2,
        [
            &mut || fill(&mut ours),
            &mut || fill(&mut plain),
            &mut || fill(&mut bloom),
            &mut || fill(&mut cuckoo),
            &mut || {
                let mut filter = ScalableRsqf::start();
                in_batches(&mut |keys| filter.insert_many(keys).unwrap())
            },
            &mut || {
                let mut filter = Rsqf::start();
                in_batches(&mut |keys| filter.insert_many(keys).unwrap())
            },
        ],
    );
    let (ours, plain, bloom, cuckoo) =
        (ours.unwrap(), plain.unwrap(), bloom.unwrap(), cuckoo.unwrap());
    assert_eq!(hits(&ours, &keys), LEN, "keys were lost");
    let rows =
        |report: &mut Report, work: &str, [ours, plain, bloom, cuckoo, batch, many]: [f64; 6]| {
            report.versus(work, ours, ("Rsqf made for them", plain), Ratio::Time);
            report.versus(work, ours, (NAMES[1], bloom), Ratio::Speed);
            report.versus(work, ours, (NAMES[2], cuckoo), Ratio::Speed);
            report.versus(&format!("{work}, batch"), batch, ("Rsqf, batch", many), Ratio::Time);
        };
    report.duels("Ten million keys at 1%, hashing included");
    let inserts = [insert, insert_plain, insert_bloom, insert_cuckoo, batch, batch_plain];
    rows(report, "Insert with growth", inserts);
    let mut random = fastrand::Rng::with_seed(9);
    for (work, keys) in [
        ("Lookup, absent", crate::keys::absent(LOOKUPS, &mut random)),
        ("Lookup, present", crate::keys::present(LEN, LOOKUPS, &mut random)),
    ] {
        let rivals: [&mut dyn FnMut() -> f64; _] = [
            &mut || warm(|| ask(&ours, &keys)),
            &mut || warm(|| ask(&plain, &keys)),
            &mut || warm(|| ask(&bloom, &keys)),
            &mut || warm(|| ask(&cuckoo, &keys)),
            &mut || warm(|| ask_in_batches(&keys, |keys, found| ours.contains_many(keys, found))),
            &mut || warm(|| ask_in_batches(&keys, |keys, found| plain.contains_many(keys, found))),
        ];
        rows(report, work, race(4, rivals));
    }
    report.table("The longest pause on the way there", &["Filter", "ms"]);
    let pauses = [pause::<ScalableRsqf>(), pause::<GrowableBloom>(), pause::<Cuckoo>()];
    NAMES.iter().zip(pauses).for_each(|(name, pause)| report.row(&[name, &*nanos(pause)]));
    merged(report);
}

/// The second of two passes, since the rival before has pushed this one out of the cache.
fn warm(pass: impl Fn() -> f64) -> f64 {
    pass();
    pass()
}

fn merged(report: &mut Report) {
    let (mut random, mut total) = (fastrand::Rng::with_seed(10), 0);
    let part = |_| {
        let first = total;
        total += random.usize(100..=50_000);
        Rsqf::from_keys((first..total).map(key), 1e-5).unwrap()
    };
    let parts: Vec<Rsqf> = (0..1000).map(part).collect();
    let (mut all, mut at_once) = (ScalableRsqf::start(), ScalableRsqf::start());
    let merge = time(total, || parts.iter().for_each(|part| all.merge_rsqf(part).unwrap()));
    let merge_all = time(total, || at_once.merge_all_rsqf(&parts).unwrap());
    assert!(
        all == at_once && (0..total).step_by(7).all(|i| all.contains(key(i))),
        "keys were lost"
    );

    let (absent, present) = (
        crate::keys::absent(1 << 20, &mut random),
        crate::keys::present(total, LOOKUPS, &mut random),
    );
    let in_any = |key: u64| {
        let hash = all.hash(key);
        parts.iter().any(|part| part.contains(hash))
    };
    let few = 2048;
    let tables = all.tables().len();
    report.duels(format_args!(
        "1,000 filters of 100 to 50,000 keys at 0.001%, merged: {total} keys in {tables} tables"
    ));
    report.versus("Merge one by one", merge, ("all at once", merge_all), Ratio::Time);
    for (work, keys) in [("Lookup, absent", &absent), ("Lookup, present", &present)] {
        let [single, batch, apart] = race(
            2,
            [
                &mut || ask(&all, keys),
                &mut || ask_in_batches(keys, |keys, found| all.contains_many(keys, found)),
                &mut || time(few, || keys[..few].iter().filter(|&&key| in_any(key)).count()),
            ],
        );
        report.versus(work, single, ("the 1,000 apart", apart), Ratio::Speed);
        report.versus(&format!("{work}, batch"), batch, ("the 1,000 apart", apart), Ratio::Speed);
    }
    report.line(format_args!(
        "\nRate: {:.3}% measured on 2^20 keys, and {:.3}% expected. The parts' sum to {:.3}%. \
         Bits a key: {:.1}; the parts {:.1}.",
        100.0 * hits(&all, &absent) as f64 / absent.len() as f64,
        100.0 * all.false_positive_rate(),
        100.0 * parts.iter().map(Rsqf::false_positive_rate).sum::<f64>(),
        all.bits() / total as f64,
        parts.iter().map(Growing::bits).sum::<f64>() / total as f64,
    ));
}

/// The bits a key and the measured rate at 301 sizes, evenly spread on a log scale.
fn sweep<F: Growing>() -> Vec<(usize, f64, f64)> {
    let (mut filter, mut len, mut random) = (F::start(), 0, fastrand::Rng::with_seed(11));
    let at = |step: i32| {
        let next = 10f64.powf(5.0 + f64::from(step) / 100.0).round() as usize;
        (std::mem::replace(&mut len, next)..next).for_each(|index| filter.add(key(index)));
        let absent = crate::keys::absent(100_000, &mut random);
        (len, filter.bits() / len as f64, hits(&filter, &absent) as f64 / 1000.0)
    };
    (0..=300).map(at).collect()
}

pub(super) fn sizes(report: &mut Report) {
    report.line("But scalable_cuckoo_filter draws random numbers, so its figures vary a little.");
    let sweeps = [sweep::<ScalableRsqf>(), sweep::<GrowableBloom>(), sweep::<Cuckoo>()];
    let title = "At 1%, over 301 sizes from 10^5 to 10^8 keys, with 100,000 absent keys at each";
    report.table(title, &["Filter", "Least bits a key", "Mean", "Most", "Highest rate"]);
    for (name, sweep) in NAMES.iter().zip(&sweeps) {
        let bits = || sweep.iter().map(|point| point.1);
        let mean = bits().sum::<f64>() / sweep.len() as f64;
        let [least, mean, most] =
            [bits().fold(f64::MAX, f64::min), mean, bits().fold(0.0, f64::max)].map(nanos);
        let rate = format!("{:.2}%", sweep.iter().map(|point| point.2).fold(0.0, f64::max));
        report.row(&[name.to_string(), least, mean, most, rate]);
    }
    report.table("Bits a key, and the measured rate", &["Keys", NAMES[0], NAMES[1], NAMES[2]]);
    for step in (0..=300).step_by(25) {
        let [a, b, c] = sweeps.each_ref().map(|s| format!("{:.1}, {:.2}%", s[step].1, s[step].2));
        report.row(&[sweeps[0][step].0.to_string(), a, b, c]);
    }
}
