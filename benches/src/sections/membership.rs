//! Both layouts beside every peer, and `Cqf` beside `Rsqf` on the same distinct keys.

use super::{SMALL, blocked, default_backend, keys_at};
use crate::bloom::BatchedBloom;
use crate::contenders::{
    Autoscale, Batched, CountingBloom, Cuckoo, Exact, Fuse, OneLine, on, qfilter_with,
};
use crate::profile::{Field, Profile, Profiles};
use crate::report::{Ratio, Ratio::*, Report};
use crate::timing::{race, time};
use cqf::Cqf;
use rsqf::{Backend, Error, Key, Rsqf};
use std::hash::Hash;

const LIMIT: &str = "one prefetched line a key";
const COUNTING_BLOOM: &str = "fastbloom-rs counting Bloom, hashing included";
const BATCHED_BLOOM: &str = "split-block Bloom, batch";
const CUCKOO: &str = "autoscale_cuckoo_filter";
/// The rate of 8-bit remainders at 90% load, rounded up.
const RATE: f64 = 0.0036;

fn single(backend: Backend) -> String {
    format!("Rsqf {backend}")
}

fn batch(backend: Backend) -> String {
    format!("Rsqf {backend}, batch")
}

fn rsqf_field(backends: &[Backend], make: impl Fn() -> Result<Rsqf, Error>) -> Field {
    backends.iter().fold(Field::default(), |field, &backend| {
        field
            .with(single(backend), on(backend, make()))
            .with(batch(backend), Batched(on(backend, make())))
    })
}

/// These back ends and every peer at 90% load. The plain Bloom filters get at least rsqf's memory.
/// The counting one gets its rate, since in that memory it would be wrong a quarter of the time.
fn everyone(log: u32, backends: &[Backend], report: &mut Report) -> Profiles {
    let (len, make) = (keys_at(log, 90), || Rsqf::with_slots(1 << log, 8));
    let (bytes, cqf) = (make().unwrap().memory_bytes(), || Cqf::with_slots(1 << log, 8).unwrap());
    let profiles = blocked::join(rsqf_field(backends, make), backends, len, RATE)
        .with("Cqf", cqf())
        .with("Cqf, batch", Batched(cqf()))
        .with("qfilter", qfilter_with(log, 8))
        .with("sbbf-rs-safe", sbbf_rs_safe::Filter::new(8, bytes))
        .with(BATCHED_BLOOM, BatchedBloom::new(bytes))
        .with("fastbloom", fastbloom::BloomFilter::with_num_bits(8 * bytes).expected_items(len))
        .with(COUNTING_BLOOM, CountingBloom::new(len, 0.9 / 256.0))
        .with(CUCKOO, Autoscale::new(len, RATE))
        .with("cuckoofilter", Cuckoo::new(len))
        .with("xorf BinaryFuse8", Fuse::default())
        .with("hashbrown", Exact::<()>::with_capacity_and_hasher(len, Default::default()))
        .with(LIMIT, OneLine::new(bytes))
        .measure(len);
    profiles.print(format_args!("2^{log} slots, 8-bit remainders, 90% load"), report);
    profiles
}

/// The default back end, and then AVX2 with BMI2 if that is another.
fn headline_backends() -> Vec<Backend> {
    let default = default_backend();
    let avx2 =
        Backend::available().find(|&other| other != default && other.to_string() == "avx2-bmi2");
    [default].into_iter().chain(avx2).collect()
}

fn lookups(report: &mut Report, work: &str, ours: Profile, rival: (&str, Profile), ratio: Ratio) {
    report.versus(&format!("{work}, present"), ours.present, (rival.0, rival.1.present), ratio);
    report.versus(&format!("{work}, absent"), ours.absent, (rival.0, rival.1.absent), ratio);
}

/// A row for each operation that the rival has.
fn duel(report: &mut Report, work: &str, ours: Profile, rival: (&str, Profile), ratio: Ratio) {
    lookups(report, &format!("{work}: lookup"), ours, rival, ratio);
    report.versus(&format!("{work}: insert"), ours.insert, (rival.0, rival.1.insert), ratio);
    if rival.1.remove.is_finite() {
        report.versus(&format!("{work}: remove"), ours.remove, (rival.0, rival.1.remove), ratio);
    }
}

/// The default back end against the nearest peers, and then `Cqf` against it.
fn summary(all: &Profiles, report: &mut Report) {
    let (backend, named) = (default_backend(), |name| (name, all.of(name)));
    let [one, many] = [single(backend), batch(backend)].map(|name| all.of(name));
    report.duels(format_args!("Rsqf against the peers: {backend}"));
    for rival in ["qfilter", "sbbf-rs-safe", COUNTING_BLOOM].map(named) {
        duel(report, "Single", one, rival, Speed);
        duel(report, "Batch", many, rival, Speed);
    }
    lookups(report, "Batch: lookup", many, named(LIMIT), Time);
    for backend in headline_backends() {
        report.duels(format_args!("BlockedRsqf: {backend}"));
        blocked::against_rsqf(all, backend, report);
        let [one, many] = blocked::names("BlockedRsqf", backend).map(|name| all.of(name));
        for (name, rival) in ["sbbf-rs-safe", BATCHED_BLOOM, CUCKOO, "qfilter"].map(named) {
            for (way, ours) in [("Single", one), ("Batch", many)] {
                let mut row = |work, ours, rival: f64| {
                    if rival.is_finite() {
                        report.versus(&format!("{way}: {work}"), ours, (name, rival), Speed);
                    }
                };
                row("lookup, half present", ours.mixed, rival.mixed);
                row("insert", ours.insert, rival.insert);
                row("remove when full", ours.remove, rival.remove);
            }
        }
        let limit = (LIMIT, all.of(LIMIT).mixed);
        report.versus("Batch: lookup, half present", many.mixed, limit, Time);
    }
    report.duels("Cqf on distinct keys");
    duel(report, "Single", all.of("Cqf"), ("Rsqf", one), Time);
    duel(report, "Batch", all.of("Cqf, batch"), ("Rsqf", many), Time);
}

pub(super) fn in_cache(report: &mut Report) {
    let all = everyone(SMALL, &Backend::available().collect::<Vec<_>>(), report);
    summary(&all, report);
    let backends = headline_backends();
    let shape = |bits, load| {
        let field = rsqf_field(&backends, || Rsqf::with_slots(1 << SMALL, bits));
        field.with("qfilter", qfilter_with(SMALL, bits)).measure(keys_at(SMALL, load))
    };
    let widths = [7, 10, 13, 16].map(|bits| (bits, shape(bits, 90)));
    let loads = [50, 95].map(|load| (load, shape(8, load)));
    let sized = [0.01, 0.001].map(|rate| {
        let field = rsqf_field(&backends, || Rsqf::new(1_000_000, rate));
        let field = blocked::join(field, &backends, 1_000_000, rate);
        let field = field.with("qfilter", qfilter::Filter::new(1_000_000, rate).unwrap());
        let profiles =
            field.with(COUNTING_BLOOM, CountingBloom::new(1_000_000, rate)).measure(1_000_000);
        profiles.print(format_args!("new(1_000_000, {rate}), full"), report);
        (rate, profiles)
    });

    let against_qfilter = |report: &mut Report, work: &str, backend, profiles: &Profiles| {
        let rival = ("qfilter", profiles.of("qfilter"));
        duel(report, work, profiles.of(single(backend)), rival, Speed);
    };
    for &backend in &backends {
        report.duels(format_args!("Other shapes: {backend}"));
        for (bits, profiles) in &widths {
            against_qfilter(report, &format!("{bits} bits"), backend, profiles);
        }
        for (load, profiles) in &loads {
            against_qfilter(report, &format!("8 bits, {load}% load"), backend, profiles);
        }
        for (rate, profiles) in &sized {
            against_qfilter(report, &format!("new(1_000_000, {rate})"), backend, profiles);
        }
    }

    report.duels("Other back ends");
    for backend in Backend::available().filter(|&backend| backend != default_backend()) {
        against_qfilter(report, &backend.to_string(), backend, &all);
    }

    report.duels("Keys that are not yet hashed");
    with_hashing(report, "contains(u64)", |index| index as u64);
    with_hashing(report, "contains(&String)", |index| format!("user:{index:09}"));
}

/// Lookups of keys, half of them present, with each filter's own hash function.
fn with_hashing<K: Key + Hash>(report: &mut Report, work: &str, key: impl Fn(usize) -> K) {
    let len = keys_at(SMALL, 90);
    let keys: Vec<K> = (0..2 * len).map(key).collect();
    let (mut ours, mut rival) = (Rsqf::with_slots(1 << SMALL, 8).unwrap(), qfilter_with(SMALL, 8));
    for key in keys.iter().filter(|key| key.hash_key(1) % 2 == 0) {
        ours.insert(key).unwrap();
        rival.insert_duplicated(key).unwrap();
    }
    let [ours, rival] = race(
        9,
        [
            &mut || time(keys.len(), || keys.iter().filter(|key| ours.contains(key)).count()),
            &mut || time(keys.len(), || keys.iter().filter(|key| rival.contains(key)).count()),
        ],
    );
    report.versus(&format!("{work}, hashing included"), ours, ("qfilter", rival), Speed);
}

pub(super) fn in_memory(log: u32, report: &mut Report) {
    let all = everyone(log, &headline_backends(), report);
    summary(&all, report);
}
