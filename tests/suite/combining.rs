//! One call's result as another's input: what must be kept, and what must be refused.

use crate::support::{assert_says, batch};
use cqf::{Cqf, ExactCqf, SyncCqf};
use rsqf::{Error, Rsqf, RsqfView, SyncRsqf};
use std::sync::Arc;

#[test]
fn an_intersection_keeps_the_rate_of_the_finer_filter() {
    let (many, few) = (0..100_000u64, 100_000..100_010u64);
    let [a, b] =
        [&many, &few].map(|keys| Rsqf::from_keys(keys.clone().chain([u64::MAX]), 0.001).unwrap());
    let [c, d] =
        [&many, &few].map(|keys| Cqf::from_keys(keys.clone().chain([u64::MAX]), 0.001).unwrap());
    let check = |contains: &dyn Fn(u64) -> bool| {
        let found = [&many, &few].map(|keys| keys.clone().filter(|&key| contains(key)).count());
        assert!(contains(u64::MAX) && found[0] <= 150 && found[1] == 0, "{found:?}");
    };
    for both in [a.intersection(&b), b.intersection(&a)].map(Result::unwrap) {
        check(&|key| both.contains(key));
    }
    for both in [c.intersection(&d), d.intersection(&c)].map(Result::unwrap) {
        check(&|key| both.contains(key));
    }
}

#[test]
fn a_filter_is_thinned_and_shrunk_with_no_key_lost() {
    let mut filter = Rsqf::from_keys(0..20_000, 1e-6).unwrap();
    let mut live: Vec<_> = (0..5000).map(|key| filter.fingerprint(key)).collect();
    live.sort_unstable();
    filter.retain(|fingerprint| live.binary_search(&fingerprint).is_ok()).unwrap();
    assert_says(filter.shrink_to_rate(1e-9), &["5000 keys"]);
    filter.shrink_to_rate(0.01).unwrap();
    assert!(filter.to_bytes() == Rsqf::from_keys(0..5000, 0.01).unwrap().to_bytes());

    let mut counts = Cqf::from_keys((0..3000).chain(0..1000).chain(0..1000), 1e-6).unwrap();
    counts.map_counts(|_, count| count / 2).and_then(|()| counts.shrink_to_rate(0.01)).unwrap();
    assert_eq!(counts, Cqf::from_keys(0..1000, 0.01).unwrap());

    let mut map = ExactCqf::from_keys(20, (0..1000).chain(0..10)).unwrap();
    map.retain(|key, count| key >= 995 || count > 1).unwrap();
    let mut left: Vec<_> =
        map.without(ExactCqf::from_keys(20, 1..999).unwrap()).unwrap().into_iter().collect();
    left.sort_unstable();
    assert_eq!(left, [(0, 2), (999, 1)]);
}

#[test]
fn a_combined_filter_says_how_to_make_room() {
    let sized = Rsqf::builder(0, 0.01).grow_to(10_000);
    let parts = [0..100, 50..150].map(|keys| {
        let mut part = sized.build().unwrap();
        part.try_extend(keys).map(|()| part).unwrap()
    });
    for mut combined in [
        Rsqf::merged(&parts),
        Rsqf::merged(&parts).and_then(|all| all.difference(Rsqf::new(0, 0.1)?)),
    ]
    .map(Result::unwrap)
    {
        assert_says(combined.insert(-1), &["set_max_capacity"]);
        combined.set_max_capacity(10_000).and_then(|()| combined.try_extend(150..9000)).unwrap();
        assert!(
            (0..9000).all(|key| combined.contains(key)) && combined.false_positive_rate() <= 0.01
        );
    }
}

#[test]
fn a_batch_that_fails_gives_its_memory_back() {
    let mut filter = Rsqf::builder(0, 0.01).grow_to(2_000_000).build().unwrap();
    let before = (filter.memory_bytes(), filter.to_bytes());
    assert_says(filter.insert_many(&vec![7; 1_000_000]), &["copies"]);
    assert_says(filter.try_extend((0..50_000).chain([7; 2000])), &["copies"]);
    assert!((filter.memory_bytes(), filter.to_bytes()) == before);

    let mut counts = Cqf::builder(0, 0.001).grow_to(50_000).build().unwrap();
    counts.add_many(&batch(0..5000)).unwrap();
    let before = (counts.memory_bytes(), counts.to_bytes());
    assert!(matches!(counts.add_many(&batch(0..60_000)), Err(Error::Full { .. })));
    assert!(matches!(counts.try_extend(0..), Err(Error::Full { .. })));
    assert!((counts.memory_bytes(), counts.to_bytes()) == before);
}

#[test]
fn a_view_keeps_its_owner_until_its_last_clone_is_gone() {
    let filter = Rsqf::from_keys(0..1000, 0.01).unwrap();
    let bytes: Arc<[u8]> = filter.to_bytes().into();
    let clone = RsqfView::from_owner(bytes.clone()).unwrap().clone();
    assert_eq!(allocation_counter::measure(|| drop(clone.clone())).count_total, 0);
    let mut hashes = std::thread::spawn(move || clone.into_iter()).join().unwrap();
    assert_eq!((Arc::strong_count(&bytes), hashes.len()), (2, 1000));
    assert!(hashes.by_ref().eq(&filter) && hashes.len() == 0);
    drop(hashes);
    assert_says(RsqfView::from_owner(bytes[1..].to_vec()), &["not an rsqf filter"]);
    assert_says(cqf::CqfView::from_owner(bytes.clone()), &["open it with Rsqf"]);
    assert_eq!(Arc::strong_count(&bytes), 1);
}

#[test]
fn a_shared_filter_is_stored_with_no_second_copy() {
    let shared = SyncRsqf::new(500_000, 0.01).unwrap();
    shared.try_extend(0..500_000).unwrap();
    let used = allocation_counter::measure(|| shared.write_to(std::io::sink()).unwrap());
    assert!(used.bytes_max < 10_000, "{used:?}");
    let stored = postcard::to_allocvec(&shared).unwrap();
    assert_eq!(postcard::from_bytes::<Rsqf>(&stored).unwrap(), shared.to_rsqf().unwrap());
    assert_eq!(postcard::from_bytes::<SyncRsqf>(&stored).unwrap().len(), 500_000);
}

#[test]
fn a_shared_filter_is_rewritten_while_threads_add_to_it() {
    let counts: SyncCqf = Cqf::builder(0, 1e-6).grow_to(10_000).build_sync().unwrap();
    let one = Cqf::from_keys(["merged"], 1e-15).unwrap();
    std::thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| (0..5000).for_each(|key| _ = counts.add(key, 1).unwrap()));
        }
        for _ in 0..20 {
            counts.merge(&one).and_then(|()| counts.map_counts(|_, count| count)).unwrap();
        }
    });
    assert!((0..5000).all(|key| counts.count(key) == 3) && counts.count("merged") == 20);

    let panicked = std::panic::catch_unwind(|| counts.retain(|_, _| panic!("the caller's own")));
    assert!(panicked.is_err() && counts.total() == 15_020);
}

/// Without room, all that is kept would be one cluster, and each lookup would walk it.
#[test]
fn a_part_of_the_range_keeps_the_room_that_it_needs() {
    let whole = Rsqf::from_keys(0..200_000, 0.01).unwrap();
    let part = |keep: fn(u64) -> bool| {
        let mut part = whole.clone();
        part.retain(|fingerprint| keep(fingerprint.to_bits())).unwrap();
        part
    };
    let shrunk = |filter: &Rsqf, change: fn(&mut Rsqf) -> Result<(), Error>| {
        let mut filter = filter.clone();
        change(&mut filter).map(|()| filter).unwrap()
    };
    let (by_top_bits, by_low_bits) =
        (part(|hash| hash >> 62 == 1), part(|hash| hash >> 40 & 3 == 1));
    for (part, slots) in
        [(by_top_bits, 180_000..=whole.as_view().slots()), (by_low_bits, 0..=65_536)]
    {
        for made in [
            shrunk(&part, Rsqf::shrink_to_fit),
            shrunk(&part, |filter| filter.shrink_to_rate(0.05)),
            shrunk(&part, |filter| filter.resize(filter.len() + 10)),
            Rsqf::merged([&part]).unwrap(),
            whole.intersection(&part).unwrap(),
        ] {
            assert!(
                slots.contains(&made.as_view().slots()) && made.len() == part.len(),
                "{made:?}"
            );
            made.validate().unwrap();
        }
        let mut file = Vec::new();
        Rsqf::merge_to(&mut file, [&part]).unwrap();
        assert!(file == Rsqf::merged([&part]).unwrap().to_bytes());
        let mut blocked = rsqf::BlockedRsqf::from_rsqf(&part).unwrap();
        blocked.shrink_to_fit().unwrap();
        assert_eq!(blocked.as_view().slots() > 150_000, *slots.start() > 0, "{blocked:?}");
    }
}
