//! `BlockedRsqf`'s batches beside a split-block Bloom filter's loop, and beside its batches.

use super::{SMALL, keys_at};
use crate::bloom::BatchedBloom;
use crate::keys::{self, many};
use crate::report::{Report, nanos};
use crate::timing::{race, time};
use rsqf::{BlockedRsqf, Key, Rsqf};
use std::hint::black_box;

const RATE: f64 = 0.0036;
/// The keys in each call, and in each timed pass.
const BATCH: usize = 4096;
const ASKED: usize = 1 << 19;
/// The rival hashes so many keys at a time, which stay in the first-level cache.
const PIECE: usize = 1024;

pub(super) fn run(large: u32, report: &mut Report) {
    let columns =
        ["Keys", "Asked", "BlockedRsqf", "sbbf-rs-safe", "Ratio", "Batched Bloom", "Ratio"];
    report.table("Lookups, 4,096 to a call. A ratio is of our time to the rival's", &columns);
    for log in [SMALL, SMALL + 4, large] {
        lookups(keys_at(log, 90), report);
    }
    report.line(
        "\nBlockedRsqf is made for 0.36%. The Bloom filters have the memory of an Rsqf at that rate, which is \
         less. The section `cache` gives each one's size and rate.",
    );
}

/// The hash that rsqf gives an integer, which is XXH3's.
fn hash(key: u64) -> u64 {
    key.hash_key(0)
}

fn in_batches(asked: &[u64], mut ask: impl FnMut(&[u64], &mut [bool])) -> f64 {
    let mut found = [false; BATCH];
    let mut pass = || asked.chunks(BATCH).for_each(|batch| ask(batch, black_box(&mut found)));
    // The first pass brings a small table back into cache.
    pass();
    time(asked.len(), pass)
}

fn each(keys: &[u64], found: &mut [bool], ask: impl Fn(u64) -> bool) {
    found.iter_mut().zip(keys).for_each(|(found, &key)| *found = ask(key));
}

fn lookups(len: usize, report: &mut Report) {
    let mut ours = BlockedRsqf::new(len, RATE).unwrap();
    // The Bloom filters get `Rsqf`'s memory, as in the other sections.
    let bytes = Rsqf::new(len, RATE).unwrap().memory_bytes();
    let (mut plain, mut batched) = (sbbf_rs_safe::Filter::new(8, bytes), BatchedBloom::new(bytes));
    for keys in keys::in_chunks(len) {
        let hashes: Vec<u64> = keys.into_iter().map(hash).collect();
        ours.insert_many(many(&hashes)).unwrap();
        batched.insert_many(&hashes);
        hashes.iter().for_each(|&hash| _ = plain.insert_hash(hash));
    }
    // Enough keys that the lines they touch in a large table do not stay in cache.
    let (count, mut random) = (ASKED.max(len.min(1 << 22)), fastrand::Rng::with_seed(1));
    let absent = keys::absent(count, &mut random);
    let mut mixed = keys::present(len, count / 2, &mut random);
    mixed.extend(&absent[..count / 2]);
    random.shuffle(&mut mixed);

    let mut row = |asked: &str, [ours, plain, batched]: [f64; 3]| {
        let [to_plain, to_batched] = [plain, batched].map(|rival| format!("{:.2}", ours / rival));
        let [ours, plain, batched] = [ours, plain, batched].map(nanos);
        report.row(&[len.to_string(), asked.into(), ours, plain, to_plain, batched, to_batched]);
    };
    let rounds = 40 * ASKED / count;
    for (name, keys) in [("Hashes, half present", &mixed), ("Hashes, absent", &absent)] {
        let asked: Vec<u64> = keys.iter().copied().map(hash).collect();
        let times = race(
            rounds,
            [
                &mut || {
                    in_batches(&asked, |batch, found| {
                        ours.contains_many(many(batch), &mut found[..batch.len()])
                    })
                },
                &mut || {
                    in_batches(&asked, |batch, found| {
                        each(batch, found, |hash| plain.contains_hash(hash))
                    })
                },
                &mut || in_batches(&asked, |batch, found| batched.contains_many(batch, found)),
            ],
        );
        row(name, times);
    }
    let mut hashes = [0; PIECE];
    let times = race(
        rounds,
        [
            &mut || {
                in_batches(&mixed, |batch, found| {
                    ours.contains_many(batch, &mut found[..batch.len()])
                })
            },
            &mut || {
                in_batches(&mixed, |batch, found| {
                    each(batch, found, |key| plain.contains_hash(hash(key)))
                })
            },
            &mut || {
                in_batches(&mixed, |batch, found| {
                    for (keys, found) in batch.chunks(PIECE).zip(found.chunks_mut(PIECE)) {
                        BatchedBloom::hash_many(keys, &mut hashes);
                        batched.contains_many(&hashes[..keys.len()], found);
                    }
                })
            },
        ],
    );
    row("u64 keys, half present", times);
}
