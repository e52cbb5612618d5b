//! The hashed filters, plain and shared.

use crate::{sweep, sweep_with};
use cqf::{Cqf, CqfView, ExactCqf, ExactCqfView, SyncCqf, SyncExactCqf};
use rsqf::{BlockedRsqf, BlockedRsqfView, Error, Rsqf, RsqfView, SyncBlockedRsqf, SyncRsqf};
use rsqf_tests::filter::Filter;
use rsqf_tests::filter::uniforms;
use rsqf_tests::keys::Random;
use std::sync::Arc;

const MAX: usize = 20_000;

fn keys(seed: u64, len: usize) -> Vec<u64> {
    Random(seed).words(len).into_iter().map(|word| word >> 24).collect()
}

/// The calls that every kind has. `$make` is an empty filter that may grow.
macro_rules! common {
    ($test:ident, $make:expr, $owned:ident, $view:ident, $shared:ident, $from:ident, $to:ident, $add:ident) => {
        #[test]
        fn $test() {
            let make = |keys: &[u64]| {
                $make.build().map(|mut f| f.$add(keys).map(|()| f)).unwrap().unwrap()
            };
            let (old, new) = (keys(1, 500), [keys(2, 3000), keys(1, 100), keys(1, 100)].concat());
            let (filter, other) = (make(&old), make(&new));
            let file: Arc<[u8]> = filter.to_bytes().into();

            sweep("build", || $make.build());
            sweep("try_clone", || filter.try_clone());
            sweep("empty_like", || filter.empty_like());
            sweep("try_to_bytes", || filter.try_to_bytes());
            sweep("from_bytes", || $owned::from_bytes(&file));
            sweep("from_owner", || $view::from_owner(file.clone()));
            sweep("merged", || $owned::merged([&filter, &other, &other]));
            sweep("intersection", || filter.intersection(&other));
            sweep("difference", || filter.difference(&filter));
            // An `io::Error` allocates too, which is why only one call fails each time.
            sweep("read_from", || $owned::read_from(&file[..]).map_err(|e| e.downcast().unwrap()));

            let changes: [(&str, &dyn Fn(&mut $owned) -> Result<(), Error>); _] = [
                ("a batch", &|f| f.$add(&new)),
                ("try_extend", &|f| f.try_extend(new.iter().copied())),
                ("resize", &|f| f.resize(9000)),
                ("reserve", &|f| f.reserve(9000)),
                ("shrink_to_fit", &|f| f.shrink_to_fit()),
                ("merge", &|f| f.merge(&other)),
                ("merge_all", &|f| f.merge_all([&other, &other])),
            ];
            for (name, change) in changes {
                changes_all_or_nothing(name, &filter, change);
            }
            one_by_one(filter.clone());

            let share = || $shared::$from(&filter).unwrap();
            let plain = |shared: $shared| shared.$to().unwrap();
            let made = |name, make: &dyn Fn(&$shared) -> Result<$shared, Error>| {
                sweep_with(name, share, |shared| make(shared), |_| (), |_, made| plain(made));
            };
            made("build_sync", &|_| $make.build_sync());
            made("a shared copy", &|_| $shared::$from(&filter));
            made("shared from_bytes", &|_| $shared::from_bytes(&file));
            made("shared try_clone", &|shared| shared.try_clone());
            made("shared empty_like", &|shared| shared.empty_like());
            let shared = share();
            sweep("a plain copy", || shared.$to());
            sweep("shared try_to_bytes", || shared.try_to_bytes());

            let changes: [(&str, &dyn Fn(&mut $shared) -> Result<(), Error>); _] = [
                ("shared resize", &|f| f.resize(9000)),
                ("shared reserve", &|f| f.reserve(9000)),
                ("shared shrink_to_fit", &|f| f.shrink_to_fit()),
                ("shared merge", &|f| f.merge(&other)),
            ];
            for (name, change) in changes {
                let state = |f: &$shared| (f.to_bytes(), f.memory_bytes());
                sweep_with(name, share, change, state, |shared, ()| plain(shared));
            }

            // A shared batch is not undone, but must say what it did. Doing the rest completes it.
            let batches: [&dyn Fn(&$shared) -> Result<(), Error>; _] =
                [&|f| f.$add(&new), &|f| f.try_extend(new.iter().copied())];
            for batch in batches {
                let finish = |shared: &mut $shared| match batch(shared) {
                    Err(Error::PartialBatch { applied, cause, .. }) => {
                        assert!(matches!(*cause, Error::OutOfMemory { .. }), "{cause}");
                        let left = (0..new.len()).filter(|&i| applied.get(i) != Some(&true));
                        shared.$add(&left.map(|i| new[i]).collect::<Vec<_>>())
                    }
                    outcome => outcome,
                };
                sweep_with("a shared batch", share, finish, |f| f.to_bytes(), |f, ()| plain(f));
            }
            // These have no error to give, and do without.
            for nth in 1..=8 {
                let (shared, mut found) = (share(), vec![false; old.len()]);
                crate::with_failure(nth, || shared.contains_many(&old, &mut found));
                crate::with_failure(nth, || shared.remove_many(&old));
                assert!(!found.contains(&false) && shared.is_empty());
            }
        }
    };
}

common!(
    membership,
    Rsqf::builder(0, 1e-6).grow_to(MAX),
    Rsqf,
    RsqfView,
    SyncRsqf,
    from_rsqf,
    to_rsqf,
    insert_many
);
common!(
    counting,
    Cqf::builder(0, 1e-6).grow_to(MAX),
    Cqf,
    CqfView,
    SyncCqf,
    from_cqf,
    to_cqf,
    add_many
);
common!(
    exact,
    ExactCqf::builder(40, 0),
    ExactCqf,
    ExactCqfView,
    SyncExactCqf,
    from_exact_cqf,
    to_exact_cqf,
    add_many
);

#[track_caller]
fn changes_all_or_nothing<F: Filter + Clone + PartialEq, T: PartialEq>(
    name: &str,
    filter: &F,
    change: impl Fn(&mut F) -> Result<T, Error>,
) {
    let state = |filter: &F| (filter.bytes(), filter.memory(), filter.check());
    sweep_with(name, || filter.clone(), change, state, |filter, result| (filter, result));
}

/// Single adds that grow the table, lengthen its tail and start its hints.
fn one_by_one<F: Filter>(mut filter: F) {
    let at_the_end = (0..600).map(|i| !(i << 41));
    let mut refusals = 0;
    for hash in Random(3).words(900).into_iter().chain(at_the_end).chain([7; 300]) {
        let (before, memory) = (filter.facts(), filter.memory());
        for nth in 1.. {
            match crate::with_failure(nth, || filter.add_one(hash, 1)).0 {
                Ok(_) => break,
                Err(error) => assert!(matches!(error, Error::OutOfMemory { .. }), "{error}"),
            }
            assert!(
                filter.facts() == before && filter.memory() <= memory && filter.check().is_ok()
            );
            refusals += 1;
        }
        assert_eq!(filter.facts().total, before.total + 1);
    }
    assert!(refusals >= 4, "{refusals}");
}

#[test]
fn blocked() {
    let make = || BlockedRsqf::builder(0, 1e-6).grow_to(MAX).build();
    let crowd = Random(4).words(400).into_iter().map(|word| word >> 9).collect::<Vec<_>>();
    let (old, new) = (keys(1, 500), [keys(2, 3000), keys(1, 100)].concat());
    let (mut filter, mut other) = (make().unwrap(), make().unwrap());
    filter.insert_many(&old).and_then(|()| other.insert_many(uniforms(&crowd))).unwrap();
    let (file, twin): (Arc<[u8]>, _) = (other.to_bytes().into(), other.to_rsqf().unwrap());
    sweep("build", make);
    sweep("try_clone", || other.try_clone());
    sweep("try_to_bytes", || other.try_to_bytes());
    sweep("from_bytes", || BlockedRsqf::from_bytes(&file));
    sweep("from_owner", || BlockedRsqfView::from_owner(file.clone()));
    sweep("from_rsqf", || BlockedRsqf::from_rsqf(&twin));
    sweep("to_rsqf", || other.to_rsqf());
    sweep("from_keys", || BlockedRsqf::from_keys(&new, 0.01));
    sweep("merged", || BlockedRsqf::merged([&filter, &other]));
    changes_all_or_nothing("a batch", &filter, |f| f.insert_many(&new));
    changes_all_or_nothing("a crowd", &filter, |f| f.insert_many(uniforms(&crowd)));
    changes_all_or_nothing("a set's batch", &filter.clone().into_set().unwrap(), |f| {
        f.insert_many(&new)
    });
    changes_all_or_nothing("try_extend", &filter, |f| f.try_extend(new.iter().copied()));
    changes_all_or_nothing("resize", &other, |f| f.resize(9000));
    changes_all_or_nothing("merge", &filter, |f| f.merge(&twin));
    one_by_one(filter);
}

#[test]
fn shared_blocked() {
    let (old, crowd) =
        (keys(1, 500), Vec::from_iter(Random(4).words(900).iter().map(|word| word >> 5)));
    let builder = BlockedRsqf::builder(2000, 1e-6);
    let mut plain = builder.build().unwrap();
    plain.insert_many(&old).unwrap();
    let (share, file) = (|| SyncBlockedRsqf::from_blocked_rsqf(&plain).unwrap(), plain.to_bytes());
    let made = |name, make: &dyn Fn(&SyncBlockedRsqf) -> Result<SyncBlockedRsqf, Error>| {
        sweep_with(name, share, |shared| make(shared), |f| f.to_bytes(), |_, made| made.to_bytes());
    };
    made("build_sync", &|_| builder.build_sync());
    made("from_bytes", &|_| SyncBlockedRsqf::from_bytes(&file));
    made("try_clone", &|shared| shared.try_clone());
    let shared = share();
    sweep("to_rsqf", || shared.to_rsqf());
    sweep("try_to_bytes", || shared.try_to_bytes());
    let (state, end) = (
        |f: &SyncBlockedRsqf| (f.to_bytes(), f.memory_bytes()),
        |f: SyncBlockedRsqf, ()| f.to_bytes(),
    );
    sweep_with("merge", share, |f| f.merge(&plain), state, end);
    // The crowd makes the spill grow. What a batch has left undone completes it.
    let finish = |f: &mut SyncBlockedRsqf| match f.insert_many(uniforms(&crowd)) {
        Err(Error::PartialBatch { applied, cause, .. }) => {
            assert!(matches!(*cause, Error::OutOfMemory { .. }), "{cause}");
            f.insert_many(uniforms(&crowd[applied.iter().filter(|&&done| done).count()..]))
        }
        outcome => outcome,
    };
    sweep_with("a batch", share, finish, state, end);
}

#[test]
fn calls_of_one_kind() {
    let (old, new) = (keys(1, 5000), [keys(2, 3000), keys(1, 100)].concat());
    let mut sorted = Random(1).words(300);
    sorted.sort_unstable();
    let mut filter = Rsqf::builder(0, 1e-6).grow_to(MAX).build().unwrap();
    filter.insert_many(&old).unwrap();
    let other = filter.clone();
    let set = filter.clone().into_set().unwrap();
    sweep("into_set", || filter.try_clone()?.into_set());
    changes_all_or_nothing("a set's batch", &set, |f| f.insert_many(&new));
    changes_all_or_nothing("a set's try_extend", &set, |f| f.try_extend(&new));
    changes_all_or_nothing("a set's merge", &set, |f| f.merge(&other));
    changes_all_or_nothing("retain", &filter, |f| {
        f.retain(|fingerprint| fingerprint.to_bits() >> 63 == 0)
    });
    changes_all_or_nothing("shrink_to_rate", &filter, |f| f.shrink_to_rate(0.01));
    changes_all_or_nothing("merge_within", &filter, |f| f.merge_within(&other, 0.01));
    sweep("from_keys", || Rsqf::from_keys(old.iter().filter(|_| true), 0.01));
    sweep("from_keys, in stripes", || Rsqf::from_keys(0..300_000, 0.01));
    sweep("a sorted build", || Rsqf::builder(0, 0.01).build_from_sorted_hashes(uniforms(&sorted)));
    sweep("a set's bulk build", || {
        let mut builder = rsqf::SetBulkBuilder::new(0.01);
        new.iter().chain(&old).try_for_each(|key| builder.push(key)).and_then(|()| builder.build())
    });

    let (counts, map) =
        (Cqf::from_keys(&old, 1e-6).unwrap(), ExactCqf::from_keys(40, old.clone()).unwrap());
    changes_all_or_nothing("map_counts", &counts, |f| f.map_counts(|_, _| u64::MAX));
    changes_all_or_nothing("exact map_counts", &map, |f| f.map_counts(|key, _| key));
    sweep("union", || map.union(&map));
    sweep("without", || map.without(&map));
    changes_all_or_nothing("union_with", &map, |f| f.union_with([&map, &map]));
    changes_all_or_nothing("counting shrink_to_rate", &counts, |f| f.shrink_to_rate(0.01));
    let pairs: Vec<_> = old.iter().map(|&key| (key, key)).collect();
    changes_all_or_nothing("add_counts", &counts, |f| f.add_counts(&pairs));
    sweep("counting from_keys", || Cqf::from_keys(&old, 0.01));
    sweep("a sorted counting build", || {
        Cqf::builder(0, 0.01).build_from_sorted_hashes(uniforms(&sorted))
    });
    sweep("exact from_keys", || ExactCqf::from_keys(40, old.iter().copied()));
}

#[test]
fn the_message_for_a_bad_argument_may_fail_too() {
    sweep("a bad rate", || match Rsqf::new(10, 2.0) {
        Err(Error::InvalidParameter { name, .. }) => Ok(name),
        other => other.map(|_| "accepted"),
    });
}
