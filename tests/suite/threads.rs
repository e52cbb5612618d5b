//! Many threads on one filter, against the exact reference.

use crate::support::{assert_says, batch, race};
use cqf::{Cqf, ExactCqf, SyncCqf, SyncExactCqf};
use rsqf::{
    BlockedRsqf, Error, Key, Rsqf, SyncBlockedRsqf, SyncBlockedRsqfSet, SyncRsqf, SyncRsqfSet,
};
use rsqf_tests::filter::Reading;
use rsqf_tests::filter::uniform;
use rsqf_tests::keys::Random;
use rsqf_tests::reference::Table;
use std::thread;

const THREAD_COUNTS: [usize; 3] = [2, 8, 64];

#[test]
fn no_increment_is_lost() {
    for threads in THREAD_COUNTS {
        let counts = Cqf::builder(0, 0.01).grow_to(50_000).build_sync().unwrap();
        let exact = SyncExactCqf::new(30, 0).unwrap();
        let added = race(threads, |number| {
            let (mut random, mut added) = (Random(number as u64), Vec::new());
            for _ in 0..256 / threads {
                // Skewed, so that threads meet on hot keys and counters grow.
                let skewed = |_| random.below(50_000) as u64 >> random.below(16);
                let keys: Vec<u64> = (0..600).map(skewed).collect();
                counts.add_many(&keys).unwrap();
                exact.add_many(&keys).unwrap();
                for &key in &keys[..100] {
                    assert!(counts.add(key, 9).unwrap() >= 10 && exact.add(key, 9).unwrap() >= 10);
                    assert!(counts.remove(key, 2) >= 8 && exact.remove(key, 2) >= 8);
                }
                counts.remove_many(&keys[500..]);
                exact.remove_many(&keys[500..]);
                added.extend(keys[..500].iter().map(|&key| (key, 1u64)));
                added.extend(keys[..100].iter().map(|&key| (key, 7)));
            }
            added
        })
        .concat();
        let hashes = added.iter().map(|&(key, n)| (counts.hash(key).to_bits(), n));
        let reference = Table::of(counts.fingerprint_bits(), 0, hashes);
        assert!(Table::of(reference.bits, 0, counts.to_cqf().unwrap().entries()) == reference);
        assert_eq!((counts.distinct(), counts.total()), (reference.distinct(), reference.total()));
        let (keys, mut answers) = (batch(0..50_000), vec![0; 50_000]);
        counts.count_many(&keys, &mut answers);
        assert!(
            keys.iter()
                .zip(&answers)
                .all(|(key, &n)| reference.count(counts.hash(key).to_bits()) == n.into())
        );

        let reference = Table::of(64, 0, added);
        exact.count_many(&keys, &mut answers);
        assert!(keys.iter().zip(&answers).all(|(&key, &n)| reference.count(key) == n.into()));
        assert_eq!((counts.validate(), exact.validate()), (Ok(()), Ok(())));
        let plain = exact.to_exact_cqf().unwrap();
        assert!(plain.total() == reference.total() && exact.into_counts().eq(plain.iter()));
    }
}

#[test]
fn every_type_can_be_sent_and_shared() {
    fn is<T: Send + Sync + Unpin + std::panic::UnwindSafe>() {}
    is::<(Rsqf, rsqf::RsqfView<'_>, SyncRsqf, rsqf::BulkBuilder, rsqf::Backend, Error)>();
    is::<(rsqf::RsqfSet, SyncRsqfSet, rsqf::ScalableRsqfSet, rsqf::KeyHash, rsqf::Fingerprint)>();
    is::<(SyncBlockedRsqf, SyncBlockedRsqfSet)>();
    is::<(Cqf, cqf::CqfView<'_>, SyncCqf, ExactCqf, cqf::ExactCqfView<'_>, SyncExactCqf)>();
}

/// The tests that hold for the shared filters of each layout.
macro_rules! layout {
    ($module:ident, $shared:ident, $set:ident, $to_plain:ident, $builder:expr) => {
        mod $module {
            use super::*;

            #[test]
            fn membership_ends_as_the_reference_does() {
                for threads in THREAD_COUNTS {
                    let builder = $builder.seed(1);
                    let filter = builder.build_sync().unwrap();
                    let kept = race(threads, |number| {
                        let keys = Random(number as u64).words(128_000 / threads);
                        for round in keys.chunks(500) {
                            let (single, many) = round.split_at(100);
                            single.iter().for_each(|key| filter.insert(key).unwrap());
                            filter.insert_many(many).unwrap();
                            let mut found = [false; 500];
                            filter.contains_many(round, &mut found);
                            assert!(
                                found == [true; 500]
                                    && single.iter().all(|key| filter.contains(key))
                            );
                            assert!(round[..20].iter().all(|key| filter.remove(key)));
                            assert_eq!(filter.remove_many(&round[20..150]), 130);
                        }
                        keys.chunks(500)
                            .flat_map(|round| &round[150..])
                            .copied()
                            .collect::<Vec<_>>()
                    });
                    let hashes =
                        kept.iter().flatten().map(|key| (filter.hash(key).to_bits(), 1u64));
                    let reference = Table::of(filter.fingerprint_bits(), 0, hashes);
                    let (plain, mut alone) =
                        (filter.$to_plain().unwrap(), builder.build().unwrap());
                    assert!(Table::of(reference.bits, 0, plain.entries()) == reference);
                    alone.insert_many(&kept.concat()).unwrap();
                    assert!(filter.validate().is_ok() && plain.to_bytes() == alone.to_bytes());
                    assert_eq!((filter.len(), filter.capacity()), (alone.len(), alone.capacity()));
                    assert_eq!(filter.false_positive_rate(), alone.false_positive_rate());
                }
            }

            #[test]
            fn each_increment_sees_its_own_count_and_each_key_is_new_once() {
                for threads in THREAD_COUNTS {
                    let (filter, counts) =
                        ($set::new(4000, 1e-9).unwrap(), SyncCqf::new(1, 0.1).unwrap());
                    let (new, seen): (Vec<_>, Vec<_>) = race(threads, |_| {
                        let (mut marks, mut new) = (
                            [false; 2000],
                            Vec::from_iter((0..2000).filter(|key| filter.insert(key).unwrap())),
                        );
                        filter.insert_and_mark(&batch(2000..4000), &mut marks).unwrap();
                        new.extend(
                            (2000..).zip(marks).filter_map(|(key, is_new)| is_new.then_some(key)),
                        );
                        (new, (0..500).map(|_| counts.add("hot", 1).unwrap()).collect())
                    })
                    .into_iter()
                    .unzip();
                    let sorted = |parts: Vec<Vec<u64>>| {
                        let mut all = parts.concat();
                        all.sort_unstable();
                        all
                    };
                    assert_eq!(sorted(new), batch(0..4000));
                    assert_eq!(sorted(seen), batch(1..1 + 500 * threads as u64));
                }
            }

            #[test]
            fn exactly_the_capacity_is_accepted_however_the_keys_fall() {
                // Shifted right by 8, all hashes fall in the first shard.
                for (threads, shift) in THREAD_COUNTS.into_iter().flat_map(|n| [(n, 0), (n, 8)]) {
                    let (filter, counts) =
                        ($shared::new(3000, 1e-9).unwrap(), SyncCqf::new(3000, 1e-9).unwrap());
                    let accepted = race(threads, |number| {
                        let hashes = Random(number as u64)
                            .words(6400 / threads)
                            .into_iter()
                            .map(|h| h >> shift);
                        let inserted = hashes
                            .clone()
                            .filter(|&hash| filter.insert(uniform(hash)).is_ok())
                            .count();
                        [
                            inserted,
                            hashes.filter(|&hash| counts.add(uniform(hash), 2).is_ok()).count(),
                        ]
                    });
                    assert_eq!(
                        [0, 1].map(|i| accepted.iter().map(|n| n[i]).sum::<usize>()),
                        [3000; 2]
                    );
                    assert_eq!(
                        (filter.to_rsqf().unwrap().len(), counts.to_cqf().unwrap().total()),
                        (3000, 6000)
                    );
                    assert_says(filter.insert(0), &["capacity is 3000"]);
                    assert_says(counts.add(0, 1), &["capacity is 3000"]);

                    filter.clear();
                    filter.insert_many(&batch(0..3000)).unwrap();
                }
            }

            #[test]
            fn a_batch_that_stops_says_what_was_applied() {
                // Longer than the keys that are grouped at a time, and with repeats.
                let keys: Vec<u64> = (0..90_000).map(|i| i - i % 3 / 2).collect();
                let filter = $shared::new(50_000, 1e-9).unwrap();
                let map = ExactCqf::builder(20, 0).grow_to(30_000).build_sync().unwrap();
                let applied = |result| match result {
                    Err(Error::PartialBatch { applied, cause, .. })
                        if matches!(*cause, Error::Full { .. }) =>
                    {
                        keys.iter()
                            .zip(applied)
                            .filter_map(|(&key, done)| done.then_some(key))
                            .collect()
                    }
                    other => panic!("{other:?}"),
                };
                let inserted: Vec<u64> = applied(filter.insert_many(&keys));
                assert_eq!(filter.to_rsqf(), Rsqf::from_keys(inserted, 1e-9));
                let added = applied(map.add_many(&keys));
                assert_eq!(
                    (map.to_exact_cqf(), map.distinct()),
                    (ExactCqf::from_keys(20, added), 30_000)
                );
            }

            #[test]
            fn a_panic_in_one_thread_leaves_the_filter_whole() {
                struct Fuse(u64);
                impl Key for Fuse {
                    fn hash_key(&self, seed: u64) -> u64 {
                        assert_ne!(self.0, 40_000, "a key that cannot be hashed");
                        self.0.hash_key(seed)
                    }
                }
                let (filter, counts) =
                    ($shared::new(99_000, 0.01).unwrap(), SyncCqf::new(99_000, 0.01).unwrap());
                filter.insert("before").unwrap();
                counts.add("before", 1).unwrap();
                let keys: Vec<Fuse> = (0..50_000).map(Fuse).collect();
                let calls: [&(dyn Fn() + Sync); _] = [
                    &|| _ = filter.insert(&keys[40_000]),
                    &|| _ = filter.insert_many(&keys),
                    &|| _ = filter.remove_many(&keys),
                    &|| filter.contains_many(&keys, &mut vec![false; keys.len()]),
                    &|| _ = counts.add_many(&keys),
                    &|| counts.count_many(&keys, &mut vec![0; keys.len()]),
                ];
                for call in calls {
                    assert!(thread::scope(|scope| scope.spawn(call).join()).is_err());
                }
                assert_eq!((filter.validate(), counts.validate()), (Ok(()), Ok(())));
                assert!(filter.contains("before") && counts.contains("before"));
                assert!(
                    filter.insert_many(&batch(0..1000)).is_ok()
                        && counts.add_many(&batch(0..1000)).is_ok()
                );
            }
        }
    };
}

layout!(compact, SyncRsqf, SyncRsqfSet, to_rsqf, Rsqf::builder(0, 0.01).grow_to(128_000));
layout!(
    blocked,
    SyncBlockedRsqf,
    SyncBlockedRsqfSet,
    to_blocked_rsqf,
    BlockedRsqf::builder(128_000, 0.01)
);
