//! Each operation on each back end that this CPU has: 2^19 slots, 90% load, two widths.
#![allow(missing_docs, reason = "criterion's macros make public items")]

use cqf::Cqf;
use criterion::{BatchSize, BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use rsqf::{Backend, Rsqf};
use rsqf_benches::keys::{self, many, one};

const SLOTS: usize = 1 << 19;
const LEN: usize = SLOTS * 9 / 10;
/// The keys that go in or out at that load.
const CHANGED: usize = LEN / 100;

/// Times `work` on fresh copies of `filter`.
fn bench<F: Clone, R>(
    (criterion, case): (&mut Criterion, &str),
    name: &str,
    (filter, keys): (&F, usize),
    work: impl Fn(&mut F) -> R,
) {
    let mut group = criterion.benchmark_group(name);
    group.throughput(Throughput::Elements(keys as u64)).sample_size(20);
    group.bench_function(BenchmarkId::from_parameter(case), |bencher| {
        bencher.iter_batched_ref(|| filter.clone(), &work, BatchSize::PerIteration)
    });
}

fn operations(c: &mut Criterion) {
    let (hashes, new) = (&keys::hashes(0..LEN), &keys::hashes(LEN..LEN + CHANGED));
    let old = &hashes[..CHANGED];
    for (backend, bits) in Backend::available().flat_map(|backend| [(backend, 8), (backend, 10)]) {
        let case = &format!("{backend}/{bits}");
        let mut rsqf = Rsqf::with_slots(SLOTS, bits).unwrap();
        rsqf.set_backend(backend).unwrap();
        rsqf.insert_many(many(hashes)).unwrap();
        // A resize and a merge double the keys.
        rsqf.set_rate(2.0 * rsqf.promised_rate()).unwrap();
        let (all, some) = ((&rsqf, LEN), (&rsqf, CHANGED));
        bench((c, case), "contains", all, |f| {
            hashes.iter().filter(|&&h| f.contains(one(h))).count()
        });
        bench((c, case), "contains_batch", all, |f| {
            f.contains_many(many(hashes), &mut vec![false; LEN])
        });
        bench((c, case), "insert", some, |f| new.iter().for_each(|&h| f.insert(one(h)).unwrap()));
        bench((c, case), "insert_batch", some, |f| f.insert_many(many(new)).unwrap());
        bench((c, case), "remove", some, |f| old.iter().filter(|&&h| f.remove(one(h))).count());
        bench((c, case), "iterate", all, |f| {
            f.fingerprints().fold(0, |sum, one| one.to_bits() ^ sum)
        });
        bench((c, case), "resize", all, |f| f.resize(2 * LEN).unwrap());
        bench((c, case), "merge", (&rsqf, 2 * LEN), |f| f.merge(&rsqf).unwrap());
        bench((c, case), "validate", all, |f| f.validate().unwrap());

        let mut cqf = Cqf::with_slots(SLOTS, bits).unwrap();
        cqf.set_backend(backend).unwrap();
        cqf.add_many(many(hashes)).unwrap();
        let (all, some) = ((&cqf, LEN), (&cqf, CHANGED));
        bench((c, case), "count", all, |f| hashes.iter().map(|&h| f.count(one(h))).sum::<u64>());
        bench((c, case), "add_new", some, |f| f.add_many(many(new)).unwrap());
        bench((c, case), "add_again", some, |f| f.add_many(many(old)).unwrap());
        bench((c, case), "subtract", some, |f| f.remove_many(many(old)));
    }
}

criterion_group!(benches, operations);
criterion_main!(benches);
