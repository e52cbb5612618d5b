//! What a call costs before its first key: opening a view, and batches of a few keys.

use super::{SMALL, keys_at};
use crate::keys::{self, one};
use crate::report::{Ratio::Time, Report};
use crate::timing::{race, time};
use cqf::{Cqf, ExactCqf, SyncCqf};
use rsqf::{BlockedRsqf, BlockedRsqfSet, BlockedRsqfView, Rsqf, RsqfMap, RsqfSet, RsqfView};
use rsqf::{ScalableRsqf, ScalableRsqfSet, SyncRsqf, SyncRsqfSet};
use rsqf_range::{RangeFilter, ShortRangeFilter};
use std::hint::black_box;

const RATE: f64 = 0.0036;
/// The keys in each timed pass, which are also the room that a filter has left.
const PASS: usize = 1 << 14;
const LENS: [usize; 6] = [1, 8, 32, 64, 256, 1024];

pub(super) fn run(report: &mut Report) {
    let (len, mut random) = (keys_at(SMALL, 90), fastrand::Rng::with_seed(1));
    let stored = keys::hashes(0..len - PASS);
    let mut asked = keys::present(stored.len(), PASS / 2, &mut random);
    asked.extend(keys::absent(PASS / 2, &mut random));
    random.shuffle(&mut asked);
    report.duels("An unverified open and one lookup");
    opens(&stored, report);
    let columns = LENS.map(|len| len.to_string());
    let columns: Vec<&str> =
        ["Call", "Its loop, ns"].into_iter().chain(columns.iter().map(String::as_str)).collect();
    report.table("A batch of so many u64 keys, in times of its loop", &columns);
    short_batches(len, &stored, &asked, report);
}

fn opens(stored: &[u64], report: &mut Report) {
    let asked = keys::absent(1 << 17, &mut fastrand::Rng::with_seed(2));
    let mut row = |name: &str, opening: &dyn Fn() -> usize, kept: &dyn Fn() -> usize| {
        let [opening, kept] =
            race(15, [&mut || time(asked.len(), opening), &mut || time(asked.len(), kept)]);
        report.versus(name, opening, ("a kept view", kept), Time);
    };
    let file = Rsqf::from_keys(stored, RATE).unwrap().to_bytes();
    let (open, kept) =
        (|| RsqfView::new_unverified(black_box(&file)).unwrap(), RsqfView::new(&file).unwrap());
    row("RsqfView", &|| hits(&asked, |hash| open().contains(one(hash))), &|| {
        hits(&asked, |hash| kept.contains(one(hash)))
    });
    let file = BlockedRsqf::from_keys(stored, RATE).unwrap().to_bytes();
    let (open, kept) = (
        || BlockedRsqfView::new_unverified(black_box(&file)).unwrap(),
        BlockedRsqfView::new(&file).unwrap(),
    );
    row("BlockedRsqfView", &|| hits(&asked, |hash| open().contains(one(hash))), &|| {
        hits(&asked, |hash| kept.contains(one(hash)))
    });
}

fn hits(keys: &[u64], test: impl Fn(u64) -> bool) -> usize {
    keys.iter().map(|&key| usize::from(test(key))).sum()
}

/// A call on a filter, with some keys and the room for their answers.
type Call<'c, F, K, T> = &'c dyn Fn(&mut F, &[K], &mut [T]);

/// The keys of each pass, and where its rows go.
struct Rows<'r, K>(&'r [K], &'r mut Report);

impl<K> Rows<'_, K> {
    /// Times a call on each key and on each batch of them, every time on a filter from `make`.
    fn add<F, T>(
        &mut self,
        name: &str,
        make: impl Fn() -> F,
        single: impl Fn(&mut F, &K) -> T,
        batch: impl Fn(&mut F, &[K], &mut [T]),
    ) where
        T: Copy + Default,
    {
        let keys = self.0;
        let pass = |len: usize, call: Call<'_, F, K, T>| {
            let (mut filter, mut answers) = (make(), vec![T::default(); len]);
            time(keys.len(), || {
                keys.chunks(len).for_each(|keys| call(&mut filter, keys, &mut answers))
            })
        };
        let looping = |filter: &mut F, keys: &[K], answers: &mut [T]| {
            answers.iter_mut().zip(keys).for_each(|(answer, key)| *answer = single(filter, key));
        };
        let times =
            LENS.map(|len| race(15, [&mut || pass(len, &batch), &mut || pass(len, &looping)]));
        let ratios = times.map(|[batch, looping]| format!("{:.2}", batch / looping));
        self.1.row(&[&[name.into(), format!("{:.1}", times[1][1])][..], &ratios].concat());
    }
}

fn short_batches(len: usize, stored: &[u64], asked: &[u64], report: &mut Report) {
    let rows = &mut Rows(asked, report);
    // No trait joins these types' calls, which is why they are macros.
    macro_rules! filled {
        ($empty:expr, $fill:ident) => {{
            #[allow(unused_mut, reason = "shared filters change through a reference")]
            let mut filter = $empty.unwrap();
            filter.$fill(stored).unwrap();
            filter
        }};
    }
    macro_rules! members {
        ($($name:literal $empty:expr, $copy:expr;)*) => {$(
            let filter = filled!($empty, insert_many);
            let copy = || $copy(&filter);
            rows.add(concat!($name, "::contains_many"), || &filter, |f, &k| f.contains(k), |f, k, found| f.contains_many(k, found));
            rows.add(concat!($name, "::insert_many"), copy, |f, &k| f.insert(k).unwrap(), |f, k, _| f.insert_many(k).unwrap());
            rows.add(concat!($name, "::remove_many"), copy, |f, &k| f.remove(k), |f, k, _| _ = f.remove_many(k));
        )*};
    }
    macro_rules! sets {
        ($($name:literal $empty:expr, $copy:expr;)*) => {$(
            let set = filled!($empty, insert_many);
            rows.add(concat!($name, "::insert_and_mark"), || $copy(&set), |f, &k| f.insert(k).unwrap(), |f, k, new| _ = f.insert_and_mark(k, new).unwrap());
        )*};
    }
    macro_rules! counts {
        ($($name:literal $empty:expr, $copy:expr;)*) => {$(
            let filter = filled!($empty, add_many);
            let copy = || $copy(&filter);
            rows.add(concat!($name, "::count_many"), || &filter, |f, &k| f.count(k), |f, k, counts| f.count_many(k, counts));
            rows.add(concat!($name, "::contains_many"), || &filter, |f, &k| f.contains(k), |f, k, found| f.contains_many(k, found));
            rows.add(concat!($name, "::add_many"), copy, |f, &k| f.add(k, 1).unwrap(), |f, k, _| f.add_many(k).unwrap());
            rows.add(concat!($name, "::remove_many"), copy, |f, &k| f.remove(k, 1), |f, k, _| f.remove_many(k));
        )*};
    }
    members! {
        "BlockedRsqf" BlockedRsqf::new(len, RATE), Clone::clone;
        "Rsqf" Rsqf::new(len, RATE), Clone::clone;
        "ScalableRsqf" ScalableRsqf::new(RATE), |f: &ScalableRsqf| roomy(f.clone(), ScalableRsqf::reserve);
        "SyncRsqf" SyncRsqf::new(len, RATE), |f: &SyncRsqf| SyncRsqf::from_rsqf(f.to_rsqf().unwrap()).unwrap();
        "ShortRangeFilter" ShortRangeFilter::new(len, 16, RATE), Clone::clone;
    }
    sets! {
        "BlockedRsqfSet" BlockedRsqfSet::new(len, RATE), Clone::clone;
        "RsqfSet" RsqfSet::new(len, RATE), Clone::clone;
        "ScalableRsqfSet" ScalableRsqfSet::new(RATE), |f: &ScalableRsqfSet| roomy(f.clone(), ScalableRsqfSet::reserve);
        "SyncRsqfSet" SyncRsqfSet::new(len, RATE), |f: &SyncRsqfSet| SyncRsqfSet::from_rsqf(f.to_rsqf().unwrap()).unwrap();
    }
    counts! {
        "Cqf" Cqf::new(len + PASS, RATE), Clone::clone;
        "ExactCqf" ExactCqf::new(64, len + PASS), Clone::clone;
        "SyncCqf" SyncCqf::new(len + PASS, RATE), |f: &SyncCqf| SyncCqf::from_cqf(f.to_cqf().unwrap()).unwrap();
    }
    let ranges = RangeFilter::from_keys(stored, 12.0).unwrap();
    let asked_ranges: Vec<_> = asked.iter().map(|&key| key..=key.saturating_add(100)).collect();
    Rows(&asked_ranges, rows.1).add(
        "RangeFilter::may_contain_many",
        || &ranges,
        |f, range| f.may_contain(range.clone()),
        |f, ranges, found| f.may_contain_many(ranges, found),
    );

    let pairs = |keys: &[u64]| Vec::from_iter(keys.iter().map(|&key| (key, key % 16)));
    let mut map = RsqfMap::new(len, RATE, 4).unwrap();
    map.insert_many(&pairs(stored)).unwrap();
    rows.add(
        "RsqfMap::mask_many",
        || &map,
        |f, &k| f.mask(k).unwrap(),
        |f, k, masks| f.mask_many(k, masks).unwrap(),
    );
    let asked = pairs(asked);
    let rows = &mut Rows(&asked, rows.1);
    rows.add(
        "RsqfMap::insert_many",
        || map.clone(),
        |f, &(k, v)| f.insert(k, v).unwrap(),
        |f, pairs, _| f.insert_many(pairs).unwrap(),
    );
    rows.add(
        "RsqfMap::remove_many",
        || map.clone(),
        |f, &(k, v)| f.remove(k, v),
        |f, pairs, _| _ = f.remove_many(pairs),
    );
}

/// A scalable filter that will not grow while it is timed.
fn roomy<F>(mut filter: F, reserve: fn(&mut F, usize) -> Result<(), rsqf::Error>) -> F {
    reserve(&mut filter, PASS).unwrap();
    filter
}
