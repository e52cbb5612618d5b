//! Memory against the number of keys and the false-positive rate. Nothing here is timed.

use crate::chart::Chart;
use crate::contenders::{Contender, CountingBloom, Cuckoo, Fuse};
use crate::keys;
use crate::report::Report;
use rsqf::Rsqf;
use std::ops::Range;

const RATES: [f64; 11] = [0.05, 0.03, 0.02, 0.01, 0.005, 0.003, 0.002, 0.001, 3e-4, 1e-4, 1e-5];
/// Powers of ten of the number of keys. Small filters are apart, since fixed costs show in them.
const BANDS: [(&str, Range<u32>); 2] = [("1,000 to 10,000", 3..4), ("10,000 to 10 million", 4..7)];
const STEPS_A_DECADE: u32 = 50;
const BLOOMS: [&str; 2] = ["fastbloom", "sbbf-rs-safe"];

/// The bits a key of filters made for `len` keys.
struct Case {
    len: usize,
    rsqf: f64,
    /// The rate that rsqf has when full, between half of the one asked for and all of it.
    own_rate: f64,
    /// Each Bloom filter, made for the rate asked for.
    asked: [f64; 2],
    /// Each Bloom filter, made for `own_rate`.
    matched: [f64; 2],
}

fn bits_a_key(filter: &dyn Contender, len: usize) -> f64 {
    8.0 * filter.bytes() as f64 / len as f64
}

/// The rate of a split-block Bloom filter: a key sets one bit in each of a block's 8 words of 32
/// bits, and the keys in a block are a Poisson count.
fn split_block_rate(bits_a_key: f64) -> f64 {
    let mean = 256.0 / bits_a_key;
    let mut chance = (-mean).exp();
    let term = |keys: i32| {
        chance *= mean / f64::from(keys);
        chance * (1.0 - (31.0f64 / 32.0).powi(keys)).powi(8)
    };
    (1..200).map(term).sum()
}

/// Both Bloom filters for this rate. sbbf-rs-safe takes only a size, so gets the least that has it.
fn blooms(len: usize, rate: f64) -> [Box<dyn Contender>; 2] {
    let (mut low, mut high) = (4.0, 128.0);
    while high - low > 1e-4 {
        let middle = f64::midpoint(low, high);
        if split_block_rate(middle) > rate { low = middle } else { high = middle }
    }
    [
        Box::new(fastbloom::BloomFilter::with_false_pos(rate).expected_items(len)),
        Box::new(sbbf_rs_safe::Filter::new(1, (high * len as f64) as usize)),
    ]
}

impl Case {
    fn new(len: usize, rate: f64) -> Case {
        let rsqf = Rsqf::new(len, rate).unwrap();
        let own_rate = -(-(len as f64) / f64::from(rsqf.fingerprint_bits()).exp2()).exp_m1();
        let [asked, matched] =
            [rate, own_rate].map(|rate| blooms(len, rate).map(|bloom| bits_a_key(&*bloom, len)));
        Case { len, rsqf: bits_a_key(&rsqf, len), own_rate, asked, matched }
    }
}

/// One band's cases at each rate.
type Sweep = [(f64, Vec<Case>); RATES.len()];

pub(super) fn run(report: &mut Report) {
    report.line(format_args!(
        "\nFilters are made for {STEPS_A_DECADE} sizes a decade. A ratio is rsqf's memory over the \
         Bloom filter's, from the best\nsize to the worst: below 1, rsqf is smaller. rsqf's own rate \
         when full is between half of the rate asked\nfor and all of it, so the Bloom filters are \
         made for each of the two. sbbf-rs-safe takes no rate, and gets the\nleast size that has it \
         in theory."
    ));
    for (band, decades) in BANDS {
        let steps = decades.start * STEPS_A_DECADE..=decades.end * STEPS_A_DECADE;
        let lens =
            steps.map(|step| 10f64.powf(f64::from(step) / f64::from(STEPS_A_DECADE)).round());
        let cases = |rate| lens.clone().map(|len| Case::new(len as usize, rate)).collect();
        let sweep = RATES.map(|rate| (rate, cases(rate)));
        ratios(band, &sweep, report);
        worst_filled(band, &sweep, report);
    }
    by_rate(report);
}

fn percent(rate: f64) -> String {
    format!("{}%", (1e7 * rate).round() / 1e5)
}

fn extremes(cases: &[Case], figure: impl Fn(&Case) -> f64) -> String {
    let [least, most] = [f64::min, f64::max].map(|pick| cases.iter().map(&figure).reduce(pick));
    format!("{:.3} to {:.3}", least.unwrap(), most.unwrap())
}

fn ratios(band: &str, sweep: &Sweep, report: &mut Report) {
    let [a, b] = BLOOMS.map(|name| format!("{name} at the rate asked"));
    let [c, d] = BLOOMS.map(|name| format!("{name} at rsqf's own"));
    report.table(format_args!("{band} keys"), &["Rate asked", "rsqf, bits a key", &a, &b, &c, &d]);
    for (rate, cases) in sweep {
        let [a, b] = [0, 1].map(|i| extremes(cases, |case| case.rsqf / case.asked[i]));
        let [c, d] = [0, 1].map(|i| extremes(cases, |case| case.rsqf / case.matched[i]));
        report.row(&[percent(*rate), extremes(cases, |case| case.rsqf), a, b, c, d]);
    }
}

/// Holds the sweep's rates, which are calculated, to measured ones.
fn worst_filled(band: &str, sweep: &Sweep, report: &mut Report) {
    report.table(
        format_args!("{band} keys: rsqf's worst size at its own rate, filled and measured"),
        &["Rate asked", "Keys", "rsqf's own", "rsqf", BLOOMS[0], BLOOMS[1]],
    );
    for (rate, cases) in sweep {
        let ratio = |case: &Case| case.rsqf / case.matched[0].min(case.matched[1]);
        let worst = cases.iter().max_by(|a, b| ratio(a).total_cmp(&ratio(b))).unwrap();
        let Case { len, own_rate, .. } = *worst;
        // Enough for thousands of false positives, or for hundreds at the lowest rates.
        let asks = ((4000.0 / own_rate) as usize).min(1 << 25);
        let absent = keys::absent(asks, &mut fastrand::Rng::with_seed(4));
        let [a, b] = blooms(len, own_rate);
        let [ours, a, b] = [Box::new(Rsqf::new(len, *rate).unwrap()), a, b].map(|mut filter| {
            let (rate, bits) = measure(&mut *filter, len, &absent);
            format!("{bits:.2} bits, {}", percent(rate))
        });
        report.row(&[percent(*rate), len.to_string(), percent(own_rate), ours, a, b]);
    }
}

/// Fills a filter with `len` keys, and gives its rate on `absent` and its bits a key.
fn measure(filter: &mut dyn Contender, len: usize, absent: &[u64]) -> (f64, f64) {
    keys::in_chunks(len).for_each(|chunk| filter.insert(&chunk));
    filter.seal();
    (filter.lookup(absent) as f64 / absent.len() as f64, bits_a_key(filter, len))
}

fn by_rate(report: &mut Report) {
    const LEN: usize = 1_000_000;
    let title = "Memory against measured false-positive rate, a million keys";
    let x_label = |x: &f64| format!("1 in {:.0}", x.exp2());
    let mut chart =
        Chart { title, x: "false-positive rate", y: "bits a key", x_label, lines: vec![] };
    let absent = keys::absent(1 << 24, &mut fastrand::Rng::with_seed(4));
    report.table(title, &["Filter", "Rate", "Bits a key"]);
    let mut point = |name: &str, filter: &mut dyn Contender| {
        let (rate, bits) = measure(filter, LEN, &absent);
        chart.add(name, (-rate.log2(), bits));
        report.row(&[name, &format!("{:.4}%", 100.0 * rate), &format!("{bits:.1}")]);
    };
    let rates = [4, 7, 10, 13, 15].map(|bits| 0.5f64.powi(bits));
    rates.iter().for_each(|&rate| point("rsqf", &mut Rsqf::new(LEN, rate).unwrap()));
    rates
        .iter()
        .for_each(|&rate| point("qfilter", &mut qfilter::Filter::new(LEN as u64, rate).unwrap()));
    for bits in [7, 11, 16, 24, 32] {
        point("sbbf-rs-safe", &mut sbbf_rs_safe::Filter::new(bits, LEN));
    }
    for rate in rates {
        point("fastbloom", &mut fastbloom::BloomFilter::with_false_pos(rate).expected_items(LEN));
    }
    for rate in rates {
        point("fastbloom-rs counting Bloom", &mut CountingBloom::new(LEN, rate));
    }
    point("cuckoofilter", &mut Cuckoo::new(LEN + LEN / 10));
    point("xorf BinaryFuse8", &mut Fuse::default());
    report.show(&chart, "rate.svg");
}
