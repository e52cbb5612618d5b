//! `Cqf` beside a hash map, on a skewed stream.

use crate::contenders::Exact;
use crate::keys::{self, many, one};
use crate::report::{Ratio::Time, Report};
use crate::timing::{race, time};
use cqf::{Cqf, ExactCqf};
use rsqf::Rsqf;

/// The Zipf stream and an empty filter sized for its distinct keys.
pub(super) fn zipf_stream() -> (Vec<u64>, impl Fn() -> Cqf) {
    let stream = keys::zipf(1 << 24, 1.5);
    let distinct = stream.iter().map(|&hash| (hash, ())).collect::<Exact<()>>().len();
    (stream, move || Cqf::new(distinct, 0.004).unwrap())
}

pub(super) fn run(report: &mut Report) {
    skewed(report);
    report.duels("Batch adds of 2^24 items, in one call and in calls of 4,096");
    let mut random = fastrand::Rng::with_seed(4);
    batch_adds("Zipf(1.5)", &keys::zipf(1 << 24, 1.5), report);
    batch_adds("1,000 keys", &keys::present(1000, 1 << 24, &mut random), report);
    report.duels("Resizing a million keys at 0.1%, by a tenth");
    resizes(report);
}

/// hashbrown and `Cqf` take the items as hashes. `ExactCqf` mixes them first, as it does any key.
fn batch_adds(name: &str, stream: &[u64], report: &mut Report) {
    let (len, distinct) =
        (stream.len(), stream.iter().map(|&hash| (hash, ())).collect::<Exact<()>>().len());
    for (calls, batch) in [("one call", len), ("4,096", 4096)] {
        let [approximate, exact, map] = race(
            5,
            [
                &mut || {
                    let mut filter = Cqf::new(distinct, 0.004).unwrap();
                    time(len, || {
                        stream.chunks(batch).for_each(|keys| filter.add_many(many(keys)).unwrap())
                    })
                },
                &mut || {
                    let mut counts = ExactCqf::new(64, distinct).unwrap();
                    time(len, || {
                        stream.chunks(batch).for_each(|keys| counts.add_many(keys).unwrap())
                    })
                },
                &mut || {
                    let mut map =
                        Exact::<u64>::with_capacity_and_hasher(distinct, Default::default());
                    time(len, || stream.iter().for_each(|&hash| *map.entry(hash).or_default() += 1))
                },
            ],
        );
        report.versus(&format!("Cqf, {name}, {calls}"), approximate, ("hashbrown", map), Time);
        report.versus(&format!("ExactCqf, {name}, {calls}"), exact, ("hashbrown", map), Time);
    }
}

fn resizes(report: &mut Report) {
    const LEN: usize = 1_000_000;
    let hashes = keys::hashes(0..LEN);
    let mut plain = Rsqf::from_keys(many(&hashes), 0.001).unwrap();
    plain.set_rate(0.002).unwrap();
    for (name, repeated) in [("all counts 1", 0), ("a tenth of the counts 2", LEN / 10)] {
        let mut counts =
            Cqf::from_keys(many(&[&hashes, &hashes[..repeated]].concat()), 0.001).unwrap();
        counts.set_rate(0.002).unwrap();
        let [counts, plain] = race(
            9,
            [
                &mut || {
                    let mut copy = counts.clone();
                    time(LEN, || copy.resize(LEN + LEN / 10).unwrap())
                },
                &mut || {
                    let mut copy = plain.clone();
                    time(LEN, || copy.resize(LEN + LEN / 10).unwrap())
                },
            ],
        );
        report.versus(&format!("Cqf, {name}"), counts, ("Rsqf", plain), Time);
    }
}

fn skewed(report: &mut Report) {
    let (stream, empty) = zipf_stream();
    let (len, capacity) = (stream.len(), empty().capacity());
    let (mut filter, mut map) = (empty(), Exact::<u64>::default());
    let add_each = |filter: &mut Cqf, hashes: &[u64]| {
        time(hashes.len(), || hashes.iter().for_each(|&hash| _ = filter.add(one(hash), 1).unwrap()))
    };
    let one_key = vec![keys::hash(0); 1_000_000];
    let [add, add_one, add_map] = race(
        5,
        [
            &mut || {
                filter = empty();
                add_each(&mut filter, &stream)
            },
            &mut || add_each(&mut empty(), &one_key),
            &mut || {
                map = Exact::with_capacity_and_hasher(capacity, Default::default());
                time(len, || stream.iter().for_each(|&hash| *map.entry(hash).or_default() += 1))
            },
        ],
    );
    assert!(map.iter().all(|(&hash, &count)| filter.count(one(hash)) >= count), "counts were lost");
    let mut counts = [0; 4096];
    let [count, count_batch, count_map] = race(
        5,
        [
            &mut || time(len, || stream.iter().map(|&hash| filter.count(one(hash))).sum::<u64>()),
            &mut || {
                let batch = |hashes| {
                    filter.count_many(many(hashes), &mut counts);
                    counts.iter().sum::<u64>()
                };
                time(len, || stream.chunks(4096).map(batch).sum::<u64>())
            },
            &mut || time(len, || stream.iter().map(|hash| map[hash]).sum::<u64>()),
        ],
    );
    report.duels(format_args!("Zipf(1.5), 2^24 items, {capacity} distinct, rate 0.4%"));
    report.versus("Add", add, ("hashbrown", add_map), Time);
    report.versus("Count", count, ("hashbrown", count_map), Time);
    report.versus("Count, batch", count_batch, ("hashbrown", count_map), Time);
    report.versus("Add one key a million times", add_one, ("the stream", add), Time);
    let bits = |bytes: usize| 8.0 * bytes as f64 / capacity as f64;
    let (ours, theirs) = (bits(filter.memory_bytes()), bits(map.allocation_size()));
    report.line(format_args!("\nBits a distinct key: {ours:.1}; hashbrown {theirs:.0}."));
}
