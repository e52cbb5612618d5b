//! `RsqfMap` beside `Rsqf`, a hash map, and one Bloom filter for each value.

use crate::contenders::Exact;
use crate::keys::{self, many, one};
use crate::report::{Ratio, Report};
use crate::timing::{race, time};
use rsqf::{Rsqf, RsqfMap};

const LEN: usize = 1_000_000;
const RATE: f64 = 0.01;
const LOOKUPS: usize = 1 << 19;
const BATCH: usize = 4096;
const ROUNDS: usize = 7;

pub(super) fn run(report: &mut Report) {
    let hashes = keys::hashes(0..LEN);
    let mut random = fastrand::Rng::with_seed(8);
    let asked = [
        ("present", keys::present(LEN, LOOKUPS, &mut random)),
        ("absent", keys::absent(LOOKUPS, &mut random)),
    ];
    for value_bits in [6, 16, 32] {
        // A hash's low bits are no part of its fingerprint, so they serve as a random value.
        let pairs: Vec<_> = hashes.iter().map(|&hash| (hash, hash % (1 << value_bits))).collect();
        report.duels(format_args!("A million keys at 1%, with {value_bits}-bit values"));
        let (map, filter, exact) = fill(&pairs, value_bits, report);
        for (which, hashes) in &asked {
            ask(which, hashes, (&map, &filter, &exact), report);
        }
        if value_bits == 6 {
            beside_blooms(&map, &pairs, &asked, report);
        }
        let bits = |bytes: usize| 8.0 * bytes as f64 / LEN as f64;
        let wrong: usize = asked[1].1.iter().map(|&hash| map.get(one(hash)).count()).sum();
        report.line(format_args!(
            "\nBits a key: {:.1}; Rsqf {:.1}; hashbrown {:.0}. Values for an absent key: {:.4}.",
            bits(map.memory_bytes()),
            bits(filter.memory_bytes()),
            bits(exact.allocation_size()),
            wrong as f64 / LOOKUPS as f64,
        ));
    }
    memory(report);
}

fn fill(pairs: &[(u64, u64)], bits: u32, report: &mut Report) -> (RsqfMap, Rsqf, Exact<u32>) {
    let hashes: Vec<u64> = pairs.iter().map(|pair| pair.0).collect();
    let (mut map, mut filter) =
        (RsqfMap::new(LEN, RATE, bits).unwrap(), Rsqf::new(LEN, RATE).unwrap());
    let (mut batch_map, mut batch_filter) = (map.clone(), filter.clone());
    let keyed: Vec<_> = pairs.iter().map(|&(hash, value)| (one(hash), value)).collect();
    let mut exact = Exact::with_capacity_and_hasher(LEN, Default::default());
    let [ours, batch, plain, plain_batch, hashbrown] = race(
        ROUNDS,
        [
            &mut || {
                map.clear();
                time(LEN, || pairs.iter().for_each(|&(h, v)| map.insert(one(h), v).unwrap()))
            },
            &mut || {
                batch_map.clear();
                time(LEN, || batch_map.insert_many(&keyed).unwrap())
            },
            &mut || {
                filter.clear();
                time(LEN, || hashes.iter().for_each(|&hash| filter.insert(one(hash)).unwrap()))
            },
            &mut || {
                batch_filter.clear();
                time(LEN, || batch_filter.insert_many(many(&hashes)).unwrap())
            },
            &mut || {
                exact.clear();
                time(LEN, || pairs.iter().for_each(|&(h, v)| _ = exact.insert(h, v as u32)))
            },
        ],
    );
    let is_kept = |&(hash, value): &(u64, u64)| map.get(one(hash)).any(|found| found == value);
    assert!(pairs.iter().all(is_kept) && map == batch_map, "pairs were lost");
    report.versus("Insert", ours, ("Rsqf", plain), Ratio::Time);
    report.versus("Insert", ours, ("hashbrown", hashbrown), Ratio::Time);
    report.versus("Insert, batch", batch, ("Rsqf, batch", plain_batch), Ratio::Time);
    (map, filter, exact)
}

/// The time to add up what `answer` gives for each hash.
fn each(hashes: &[u64], answer: impl Fn(u64) -> u64) -> f64 {
    time(hashes.len(), || hashes.iter().map(|&hash| answer(hash)).fold(0, u64::wrapping_add))
}

fn ask(
    which: &str,
    hashes: &[u64],
    (map, filter, exact): (&RsqfMap, &Rsqf, &Exact<u32>),
    report: &mut Report,
) {
    let mut found = [false; BATCH];
    let [ours, batch, plain, plain_batch, hashbrown] = race(
        2 * ROUNDS,
        [
            &mut || each(hashes, |hash| map.get(one(hash)).sum()),
            &mut || {
                let mut sum = 0;
                let add =
                    |hashes| map.get_many(many(hashes), |_, values| sum += values.sum::<u64>());
                let time = time(LOOKUPS, || hashes.chunks(BATCH).for_each(add));
                std::hint::black_box(sum);
                time
            },
            &mut || each(hashes, |hash| filter.contains(one(hash)).into()),
            &mut || {
                let batch = |hashes| {
                    filter.contains_many(many(hashes), &mut found);
                    found.iter().map(|&found| u16::from(found)).sum::<u16>() as usize
                };
                time(LOOKUPS, || hashes.chunks(BATCH).map(batch).sum::<usize>())
            },
            &mut || each(hashes, |hash| exact.get(&hash).map_or(0, |&value| value.into())),
        ],
    );
    let work = format!("Get, {which}");
    report.versus(&work, ours, ("Rsqf::contains", plain), Ratio::Time);
    report.versus(&work, ours, ("hashbrown", hashbrown), Ratio::Time);
    report.versus(&format!("{work}, batch"), batch, ("Rsqf, batch", plain_batch), Ratio::Time);
}

/// The 64 filters have the map's memory between them, and are all given the same hash.
fn beside_blooms(
    map: &RsqfMap,
    pairs: &[(u64, u64)],
    asked: &[(&str, Vec<u64>)],
    report: &mut Report,
) {
    let bytes = map.memory_bytes() / 64;
    let mut classic =
        vec![fastbloom::BloomFilter::with_num_bits(8 * bytes).expected_items(LEN / 64); 64];
    let mut blocked: Vec<_> = (0..64).map(|_| sbbf_rs_safe::Filter::new(8, bytes)).collect();
    for &(hash, value) in pairs {
        // The value came from the hash's low bits, which a Bloom filter would use.
        classic[value as usize].insert_hash(keys::hash(hash));
        blocked[value as usize].insert_hash(keys::hash(hash));
    }
    fn mask<F>(filters: &[F], has: impl Fn(&F) -> bool) -> u64 {
        filters.iter().rfold(0, |mask, filter| mask << 1 | u64::from(has(filter)))
    }
    for (which, hashes) in asked {
        let mixed: Vec<u64> = hashes[..LOOKUPS / 8].iter().map(|&hash| keys::hash(hash)).collect();
        let [ours, get, fastbloom, sbbf] = race(
            ROUNDS,
            [
                &mut || each(hashes, |hash| map.mask(one(hash)).unwrap()),
                &mut || each(hashes, |hash| map.get(one(hash)).sum()),
                &mut || each(&mixed, |hash| mask(&classic, |bloom| bloom.contains_hash(hash))),
                &mut || each(&mixed, |hash| mask(&blocked, |bloom| bloom.contains_hash(hash))),
            ],
        );
        for (work, ours) in [("Get", get), ("Mask", ours)] {
            let work = format!("{work}, {which}");
            report.versus(&work, ours, ("64 of fastbloom", fastbloom), Ratio::Speed);
            report.versus(&work, ours, ("64 of sbbf-rs-safe", sbbf), Ratio::Speed);
        }
    }
}

fn memory(report: &mut Report) {
    let title = "Bits beyond Rsqf's for each bit of value, over 64 capacities from 2^19 to 2^20";
    report.table(title, &["Value bits", "Rate", "Mean", "Most"]);
    for (bits, rate) in [1, 2, 6, 16, 32].into_iter().flat_map(|b| [(b, 0.01), (b, 0.001)]) {
        let extra = |step: i32| {
            let len = 2f64.powf(19.0 + f64::from(step) / 64.0) as usize;
            let (map, filter) = (RsqfMap::new(len, rate, bits), Rsqf::new(len, rate));
            let bytes = map.unwrap().memory_bytes() - filter.unwrap().memory_bytes();
            8.0 * bytes as f64 / len as f64 / f64::from(bits)
        };
        let (sum, most) =
            (0..64).map(extra).fold((0.0, 0.0), |(sum, most), x| (sum + x, x.max(most)));
        let (mean, rate) = (sum / 64.0, 100.0 * rate);
        report.row(&[
            format!("{bits}"),
            format!("{rate}%"),
            format!("{mean:.3}"),
            format!("{most:.3}"),
        ]);
    }
}
