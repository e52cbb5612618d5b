//! The shared filters, beside the plain ones and qfilter behind a mutex.

use super::counting::zipf_stream;
use super::keys_at;
use crate::contenders::{Contender, qfilter_with};
use crate::keys::{self, many};
use crate::report::{Ratio::*, Report};
use crate::timing::{race, rounds_for, time};
use cqf::{Cqf, SyncCqf};
use rsqf::{Rsqf, SyncRsqf};
use std::sync::Mutex;

/// The keys in each call.
const BATCH: usize = 1 << 16;

/// The wall time a key, when `threads` each pass a share of `hashes` to `apply` in batches.
fn shared(threads: usize, hashes: &[u64], apply: impl Fn(&[u64]) + Sync) -> f64 {
    time(hashes.len(), || {
        std::thread::scope(|scope| {
            for share in hashes.chunks(hashes.len().div_ceil(threads)) {
                scope.spawn(|| share.chunks(BATCH).for_each(&apply));
            }
        })
    })
}

pub(super) fn run(log: u32, threads: usize, report: &mut Report) {
    let hashes = keys::hashes(0..keys_at(log, 90));
    let rsqf = || Rsqf::with_slots(1 << log, 8).unwrap();
    let cqf = || Cqf::with_slots(1 << log, 8).unwrap();
    let insert = |threads| {
        let filter = SyncRsqf::from_rsqf(rsqf()).unwrap();
        shared(threads, &hashes, |batch| filter.insert_many(many(batch)).unwrap())
    };
    let add = |empty: Cqf, threads, hashes: &[u64]| {
        let filter = SyncCqf::from_cqf(&empty).unwrap();
        shared(threads, hashes, |batch| filter.add_many(many(batch)).unwrap())
    };
    let add_plain = |mut filter: Cqf, hashes: &[u64]| {
        time(hashes.len(), || filter.add_many(many(hashes)).unwrap())
    };
    let insert_plain =
        |mut filter: Rsqf| time(hashes.len(), || filter.insert_many(many(&hashes)).unwrap());

    let locked = Mutex::new(qfilter_with(log, 8));
    locked.lock().unwrap().clear();
    let mutex =
        shared(threads, &hashes, |batch| Contender::insert(&mut *locked.lock().unwrap(), batch));
    let rounds = rounds_for(hashes.len()).max(2);
    let inserts =
        race(rounds, [&mut || insert(threads), &mut || insert(1), &mut || insert_plain(rsqf())]);
    let adds = race(
        rounds,
        [&mut || add(cqf(), threads, &hashes), &mut || add(cqf(), 1, &hashes), &mut || {
            add_plain(cqf(), &hashes)
        }],
    );
    report.duels(format_args!("2^{log} slots to 90% load, in batches of {BATCH}; wall time"));
    for (name, [many, one, plain]) in [("SyncRsqf insert", inserts), ("SyncCqf add", adds)] {
        let work = format!("{name}, {threads} threads");
        report.versus(&work, many, ("1 thread", one), Speed);
        report.versus(&work, many, ("qfilter, locked once a batch", mutex), Speed);
        report.versus(&format!("{name}, 1 thread"), one, ("the plain filter", plain), Time);
    }
    let (stream, empty) = zipf_stream();
    let [many, plain] =
        race(5, [&mut || add(empty(), threads, &stream), &mut || add_plain(empty(), &stream)]);
    let work = format!("SyncCqf add, Zipf(1.5), {threads} threads");
    report.versus(&work, many, ("Cqf, 1 thread", plain), Speed);

    report.table("Memory at a rate of 1%, when full", &["Keys", "Rsqf", "SyncRsqf", "More"]);
    for len in [1_000_000, 10_000_000] {
        let (plain, sync) = (Rsqf::new(len, 0.01).unwrap(), SyncRsqf::new(len, 0.01).unwrap());
        sync.insert_many(keys::many(&keys::hashes(0..len))).unwrap();
        let sizes = [len, plain.memory_bytes(), sync.memory_bytes()];
        let more = 100.0 * (sizes[2] as f64 / sizes[1] as f64 - 1.0);
        let [len, plain, sync] = sizes.map(|size| size.to_string());
        report.row(&[len, plain, sync, format!("{more:.1}%")]);
    }
}
