//! `SyncBlockedRsqf`: its fixed table, and readers that race with writers in the same few lines.

use crate::support::{assert_says, batch, race};
use rsqf::{
    Backend, BlockedRsqf, BlockedRsqfSet, Error, Rsqf, SyncBlockedRsqf, SyncBlockedRsqfSet,
};
use rsqf_tests::filter::{uniform, uniforms};
use rsqf_tests::keys::Random;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

#[test]
fn keys_that_stay_are_found_while_others_push_them_to_the_spill_and_back() {
    for (rate, backend) in
        [0.01, 1e-5].into_iter().flat_map(|r| Backend::available().map(move |b| (r, b)))
    {
        // All fall in four lines or so, which the writers' keys overfill.
        let hashes =
            |seed, len| Vec::from_iter(Random(seed).words(len).iter().map(|word| word >> 4));
        let (filter, staying) = (SyncBlockedRsqf::new(2000, rate).unwrap(), hashes(9, 110));
        filter.set_backend(backend).and(filter.insert_many(uniforms(&staying))).unwrap();
        let (before, writing) = (filter.to_bytes(), AtomicUsize::new(2));
        race(4, |number| {
            if number < 2 {
                for own in (0..100).map(|turn| hashes(100 * number as u64 + turn + 10, 60)) {
                    own.iter().for_each(|&hash| filter.insert(uniform(hash)).unwrap());
                    assert_eq!(filter.remove_many(uniforms(&own)), 60);
                }
                writing.fetch_sub(1, SeqCst);
            }
            loop {
                let (is_last, mut found) = (writing.load(SeqCst) == 0, [false; 110]);
                filter.contains_many(uniforms(&staying), &mut found);
                let is_there = |key| filter.contains(key) && filter.count(key) > 0;
                assert!(
                    found == [true; 110] && uniforms(&staying).iter().all(is_there),
                    "{backend}"
                );
                if is_last || number < 2 {
                    break;
                }
            }
        });
        assert!(filter.to_bytes() == before && filter.backend() == backend);
    }
}

#[test]
fn it_answers_and_stores_as_the_plain_filter_does_at_every_rate() {
    for rate in [0.25, 0.01, 0.002, 1e-4, 1e-7, 1e-10, 1e-13] {
        for len in [0, 1, 70, 20_000] {
            let builder = BlockedRsqf::builder(len, rate).seed(3);
            let (mut plain, shared) = (builder.build().unwrap(), builder.build_sync().unwrap());
            let keys = batch(0..len as u64);
            plain.insert_many(&keys).and(shared.insert_many(&keys)).unwrap();
            assert!(shared.to_bytes() == plain.to_bytes(), "{len} at {rate}");
            assert!((0..50_000).all(|key| shared.contains(key) == plain.contains(key)));
            assert!((0..500).all(|key| shared.count(key) == plain.count(key)));
            assert_eq!(shared.insert("one more"), plain.insert("one more"));
            assert_eq!(shared.remove_many(&keys[len / 2..]), plain.remove_many(&keys[len / 2..]));
            assert!(
                SyncBlockedRsqf::from_blocked_rsqf(&plain).unwrap().to_bytes() == shared.to_bytes()
            );
            assert_eq!(shared.to_rsqf(), plain.to_rsqf());
            assert_eq!(shared.into_set().unwrap().to_blocked_rsqf(), plain.into_set());
        }
    }
}

#[test]
fn a_refused_insert_leaves_no_trace() {
    let filter = SyncBlockedRsqf::new(1100, 0.01).unwrap();
    filter.insert_many(&["hot"; 1024]).unwrap();
    let before = filter.to_bytes();
    assert_says(filter.insert("hot"), &["1024 copies"]);
    assert!(filter.to_bytes() == before && filter.reserve(76).is_ok());
    assert_says(filter.reserve(77), &["capacity is 1100"]);
    filter.insert_many(&batch(0..76)).unwrap();
    let before = (filter.to_bytes(), filter.memory_bytes());
    assert!((100..2000).all(|key| matches!(filter.insert(key), Err(Error::Full { .. }))));
    assert!((filter.to_bytes(), filter.memory_bytes()) == before);
}

#[test]
fn its_capacity_is_fixed() {
    assert_says(BlockedRsqf::builder(10, 0.01).grow_to(11).build_sync(), &["grow_to", "SyncRsqf"]);
    assert_says(
        BlockedRsqfSet::builder(0, 0.01).grow_to(99).build_sync(),
        &["grow_to", "SyncRsqf"],
    );

    // A filter that may grow keeps all its room, unless it knew no bound.
    let mut growing = Rsqf::builder(0, 0.01).grow_to(5000).build().unwrap();
    growing.insert("apple").unwrap();
    let shared = SyncBlockedRsqf::from_rsqf(&growing).unwrap();
    shared.insert_many(&batch(1..5000)).unwrap();
    assert!(shared.contains("apple") && shared.capacity() == 5000);
    assert_eq!(shared.empty_like().unwrap().capacity(), 5000);
    let unbounded = Rsqf::builder(0, 0.01).grow_to(1 << 28).build().unwrap();
    assert_says(SyncBlockedRsqf::from_rsqf(&unbounded), &["max_capacity", "SyncRsqf"]);
    let set = BlockedRsqfSet::new(10, 0.01).unwrap();
    assert!(matches!(SyncBlockedRsqf::from_bytes(&set.to_bytes()), Err(Error::WrongKind { .. })));
}

#[test]
fn a_merge_fits_its_table_or_changes_nothing() {
    let builder = BlockedRsqfSet::builder(5000, 0.01);
    let of = |keys| {
        builder.build().and_then(|mut set| set.insert_many(&batch(keys)).map(|_| set)).unwrap()
    };
    let (shared, mut plain) =
        (SyncBlockedRsqfSet::from_blocked_rsqf(of(0..4000)).unwrap(), of(0..4000));
    // So many inputs make the plain filter take a larger table.
    let others = [of(1000..4500), of(0..4500), of(2000..4800)];
    shared.merge_all(&others).and(plain.merge_all(&others)).unwrap();
    assert!(shared.to_blocked_rsqf().unwrap() == plain && shared.len() == plain.len());

    let before = shared.to_bytes();
    assert_says(shared.merge(of(5000..5300)), &["capacity is 5000"]);
    assert_says(shared.merge(of(5000..9900)), &["capacity is 5000"]);
    let coarse = Rsqf::from_keys(0..100, 0.001).unwrap();
    assert!(matches!(shared.merge(&coarse), Err(Error::RateTooHigh { .. })));
    assert_says(shared.merge_within(&coarse, 0.2), &["fingerprint_bits", "empty_like", "SyncRsqf"]);
    assert!(shared.to_bytes() == before && shared.validate().is_ok());

    // The room follows the length.
    shared
        .retain(|fingerprint| shared.contains(0) && fingerprint == shared.fingerprint(0))
        .unwrap();
    let taken = (10_000..20_000).take_while(|key| shared.insert(key).is_ok()).count();
    assert!(shared.len() == 5000 && taken >= 4999 && shared.contains(0));
}
