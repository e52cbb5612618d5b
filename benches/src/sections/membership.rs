//! `Rsqf` on every back end, beside every peer.

use super::{SMALL, default_backend, keys_at};
use crate::contenders::{Batched, Cuckoo, Exact, Fuse, OneLine, on, qfilter_with};
use crate::profile::{Field, Profile, Profiles};
use crate::report::{Report, Target, Target::*};
use crate::timing::{race, time};
use rsqf::{Backend, Error, Key, Rsqf};
use std::hash::Hash;

const LIMIT: &str = "one prefetched line a key";

fn single(backend: Backend) -> String {
    format!("rsqf {backend}")
}

fn batch(backend: Backend) -> String {
    format!("rsqf {backend}, batch")
}

fn rsqf_field(backends: &[Backend], make: impl Fn() -> Result<Rsqf, Error>) -> Field {
    backends.iter().fold(Field::default(), |field, &backend| {
        field
            .with(single(backend), on(backend, make()))
            .with(batch(backend), Batched(on(backend, make())))
    })
}

/// Every back end and peer at 90% load, the Bloom filters with at least rsqf's memory.
fn everyone(log: u32, report: &mut Report) -> Profiles {
    let (len, make) = (keys_at(log, 90), || Rsqf::with_slots(1 << log, 8));
    let bytes = make().unwrap().memory_bytes();
    let profiles = rsqf_field(&Backend::available().collect::<Vec<_>>(), make)
        .with("qfilter", qfilter_with(log, 8))
        .with("sbbf-rs-safe", sbbf_rs_safe::Filter::new(8, bytes))
        .with("fastbloom", fastbloom::BloomFilter::with_num_bits(8 * bytes).expected_items(len))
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

pub(super) fn lookups(
    report: &mut Report,
    work: &str,
    ours: Profile,
    rival: (&str, Profile),
    target: Target,
) {
    report.versus(&format!("{work}, present"), ours.present, (rival.0, rival.1.present), target);
    report.versus(&format!("{work}, absent"), ours.absent, (rival.0, rival.1.absent), target);
}

pub(super) fn in_cache(report: &mut Report) {
    let all = everyone(SMALL, report);
    let backends = headline_backends();
    let shape = |bits, load| {
        let field = rsqf_field(&backends, || Rsqf::with_slots(1 << SMALL, bits));
        field.with("qfilter", qfilter_with(SMALL, bits)).measure(keys_at(SMALL, load))
    };
    let widths = [7, 10, 13, 16].map(|bits| (bits, shape(bits, 90)));
    let loads = [50, 95].map(|load| (load, shape(8, load)));
    let sized = [0.01, 0.001].map(|rate| {
        let field = rsqf_field(&backends, || Rsqf::new(1_000_000, rate));
        let eight = Rsqf::with_slots(1_111_111, 8).unwrap();
        let field = field.with("qfilter", qfilter::Filter::new(1_000_000, rate).unwrap());
        let profiles = field.with("rsqf, 8 bits, 90%", eight).measure(1_000_000);
        profiles.print(format_args!("new(1_000_000, {rate}), full"), report);
        (rate, profiles)
    });

    for (number, &backend) in backends.iter().enumerate() {
        report.duels(format_args!("Targets at 2^{SMALL} slots: {backend}"));
        let mut duel = |work: &str, profiles: &Profiles, targets: [Option<[f64; 2]>; 3]| {
            let [lookup, insert, remove] =
                targets.map(|floor| floor.map_or(None, |floor| Faster(floor[number])));
            let (ours, rival) = (profiles.of(single(backend)), profiles.of("qfilter"));
            lookups(report, &format!("{work}: lookup"), ours, ("qfilter", rival), lookup);
            report.versus(
                &format!("{work}: insert"),
                ours.insert,
                ("qfilter", rival.insert),
                insert,
            );
            report.versus(
                &format!("{work}: remove"),
                ours.remove,
                ("qfilter", rival.remove),
                remove,
            );
        };
        duel("8 bits", &all, [Some([3.0, 3.0]), Some([2.0, 1.5]), Some([4.0, 3.0])]);
        for (bits, profiles) in &widths {
            duel(
                &format!("{bits} bits"),
                profiles,
                [Some([2.0, 2.0]), Some([1.3, 1.2]), Option::None],
            );
        }
        duel(
            "new(1_000_000, 0.01)",
            &sized[0].1,
            [Some([2.0, 1.8]), Some([1.0, 0.9]), Option::None],
        );
        for (load, profiles) in &loads {
            duel(&format!("8 bits, {load}% load"), profiles, [Option::None; 3]);
        }
    }

    report.duels("Other targets and aims");
    let (backend, qfilter) = (backends[0], ("qfilter", all.of("qfilter")));
    lookups(report, "Portable: lookup", all.of("rsqf portable"), qfilter, Faster(1.0));
    lookups(report, "Batch lookup", all.of(batch(backend)), qfilter, Faster(6.0));
    for (rate, profiles) in &sized {
        let (ours, name) = (profiles.of(single(backend)), "rsqf, 8 bits, 90%");
        let (work, eight) = (format!("new(1_000_000, {rate})"), profiles.of(name));
        lookups(report, &format!("{work}: lookup"), ours, (name, eight), Within(1.3));
        report.versus(&format!("{work}: insert"), ours.insert, (name, eight.insert), Within(1.3));
    }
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
    report.versus(&format!("{work}, hashing included"), ours, ("qfilter", rival), None);
}

pub(super) fn in_memory(log: u32, report: &mut Report) {
    let all = everyone(log, report);
    let rival = |name| (name, all.of(name));
    let (qfilter, sbbf) = (rival("qfilter"), rival("sbbf-rs-safe"));
    for (number, backend) in headline_backends().into_iter().enumerate() {
        report.duels(format_args!("Targets at 2^{log} slots: {backend}"));
        let (ours, insert) = (all.of(batch(backend)), ("qfilter", qfilter.1.insert));
        lookups(report, "Lookup", all.of(single(backend)), qfilter, Faster(1.3));
        lookups(report, "Batch lookup", ours, qfilter, Faster([10.0, 9.0][number]));
        report.versus("Batch insert", ours.insert, insert, Faster([5.0, 4.0][number]));
        if number == 0 {
            lookups(report, "Batch lookup", ours, sbbf, Faster(1.0));
            lookups(report, "Aim: batch lookup", ours, rival(LIMIT), Within(1.5));
            report.versus("Aim: batch insert", ours.insert, insert, Faster(10.0));
            report.versus("Batch insert", ours.insert, (sbbf.0, sbbf.1.insert), None);
        }
    }
}
