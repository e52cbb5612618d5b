//! Batches against single queries, and views against copies.

use crate::common::accuracy::STRINGS;
use crate::short::each;
use crate::{KEYS, RATE, ROUNDS, table};
use fastrand::Rng;
use rsqf_benches::timing::{race, time};
use rsqf_range::{BytesRangeFilter, BytesRangeFilterView, PrefixFilter, PrefixFilterView};
use rsqf_range::{RangeFilter, RangeFilterView, ShortRangeFilter, ShortRangeFilterView};
use std::hint::black_box;

const QUERIES: usize = 200_000;
const BITS_PER_KEY: f64 = 12.0;
/// A prefix of this length spans a range of 32.
const LENGTH: u32 = 59;

fn row<Q>(name: &str, queries: &[Q], one: impl Fn(&Q) -> bool, many: impl Fn(&[Q], &mut [bool])) {
    let (warm, timed) = queries.split_at(queries.len() / 2);
    let mut found = vec![false; timed.len()];
    let mut batch = || {
        many(warm, &mut found);
        time(timed.len(), || many(timed, black_box(&mut found)))
    };
    let [single, batch] = race(ROUNDS, [&mut || each(queries, &one), &mut batch]);
    println!("| {name} | {single:.1} | {batch:.1} | {:.2}× |", single / batch);
}

fn uniform(len: usize, rng: &mut Rng) -> Vec<u64> {
    (0..len).map(|_| rng.u64(..u64::MAX - 32)).collect()
}

pub fn batches() {
    let title = "Nanoseconds an empty range of 32, or a prefix scan";
    table(title, &["Filter", "One at a time", "In a batch", "Speed-up"]);
    let mut rng = Rng::with_seed(1);
    let ranges: Vec<_> = uniform(QUERIES, &mut rng).into_iter().map(|key| key..key + 32).collect();
    for millions in [1, 30] {
        let mut keys = uniform(millions * KEYS, &mut rng);
        keys.sort_unstable();
        macro_rules! row {
            ($type:ident $(, $argument:expr)*) => {
                let filter = $type::from_keys(&keys $(, $argument)*).unwrap();
                let name = format!("`{}`, {millions} million keys", stringify!($type));
                let one = |range: &_| filter.may_contain(Clone::clone(range));
                row(&name, &ranges, one, |ranges, found| filter.may_contain_many(ranges, found));
            };
        }
        row!(RangeFilter, BITS_PER_KEY);
        row!(ShortRangeFilter, 32, RATE);
        row!(PrefixFilter, &[LENGTH], BITS_PER_KEY);
    }
    let urls = STRINGS[0].1(KEYS + QUERIES, &mut rng);
    let filter = BytesRangeFilter::from_keys(&urls[..KEYS], 16.0).unwrap();
    let many = |scans: &[_], found: &mut _| filter.may_contain_prefixes(scans, found);
    let name = "`BytesRangeFilter`, 1 million URLs";
    row(name, &urls[KEYS..], |scan| filter.may_contain_prefix(scan), many);
}

pub fn opening() {
    let columns =
        ["Filter", "File bytes", "`new_unverified`", "It allocates", "`new`", "`from_bytes`"];
    table("Microseconds to open a file of a million keys", &columns);
    let mut rng = Rng::with_seed(1);
    let (keys, urls) = (uniform(KEYS, &mut rng), STRINGS[0].1(KEYS, &mut rng));
    macro_rules! row {
        ($type:ident, $view:ident $(, $argument:expr)*) => {
            let file = $type::from_keys($($argument),*).unwrap().to_bytes();
            let open = || $view::new_unverified(black_box(&file)).unwrap();
            let [quick, checked, copied] = race(ROUNDS, [
                &mut || time(100, || (0..100).for_each(|_| drop(black_box(open())))),
                &mut || time(1, || $view::new(&file).unwrap()),
                &mut || time(1, || $type::from_bytes(&file).unwrap()),
            ])
            .map(|nanos| nanos / 1e3);
            let (name, len, taken) = (stringify!($type), file.len(), open().memory_bytes());
            println!("| `{name}` | {len} | {quick:.2} | {taken} bytes | {checked:.0} | {copied:.0} |");
        };
    }
    row!(RangeFilter, RangeFilterView, &keys, BITS_PER_KEY);
    row!(ShortRangeFilter, ShortRangeFilterView, &keys, 32, RATE);
    row!(PrefixFilter, PrefixFilterView, &keys, &[LENGTH], BITS_PER_KEY);
    row!(BytesRangeFilter, BytesRangeFilterView, &urls, 16.0);
}
