//! Files that are written with no table in memory, and maps that are read side by side.

use crate::support::assert_says;
use cqf::{Cqf, ExactCqf, ExactCqfView, KeyHash, KeyOrder};
use rsqf::{BlockedRsqf, BlockedRsqfSet, Rsqf, RsqfSet};
use std::cell::Cell;
use std::io;

fn written(write: impl FnOnce(&mut Vec<u8>) -> io::Result<()>) -> io::Result<Vec<u8>> {
    let mut file = Vec::new();
    write(&mut file).map(|()| file)
}

/// The fuzzers hold small merges to this. These span many sheets, and overlap enough to be sized again.
#[test]
fn large_merges_write_the_bytes_of_a_merge_in_memory() {
    for shift in [0, 3_000, 30_000] {
        let keys = |part: u64| part * shift..part * shift + 30_000;
        let builder = BlockedRsqf::builder(30_000, 0.01).grow_to(200_000);
        let parts = [0, 1, 2, 3, 4].map(|part| {
            let mut filter = builder.build().unwrap();
            filter.try_extend(keys(part)).map(|_| filter).unwrap()
        });
        let copies = written(|file| Rsqf::merge_to(file, &parts)).unwrap();
        assert!(copies == Rsqf::merged(&parts).unwrap().to_bytes());
        let set = written(|file| RsqfSet::merge_to(file, &parts)).unwrap();
        assert!(set == RsqfSet::merged(&parts).unwrap().to_bytes() && set.len() <= copies.len());
        let copies = written(|file| BlockedRsqf::merge_to(file, &parts)).unwrap();
        assert!(copies == BlockedRsqf::merged(&parts).unwrap().to_bytes());
        let set = written(|file| BlockedRsqfSet::merge_to(file, &parts)).unwrap();
        assert!(set == BlockedRsqfSet::merged(&parts).unwrap().to_bytes());

        let parts = [0, 1, 2].map(|part| {
            let mut counts = Cqf::builder(0, 0.01).grow_to(100_000).build().unwrap();
            keys(part).for_each(|key| _ = counts.add(key, 1 + key.pow(3) % 1000).unwrap());
            counts
        });
        let sums = written(|file| Cqf::merge_to(file, &parts)).unwrap();
        assert!(sums == Cqf::merged(&parts).unwrap().to_bytes());
    }
}

/// Hashes from a part of their range leave whole sheets of lines empty, and crowd the spill.
#[test]
fn lopsided_lines_are_written_as_in_memory() {
    for (rate, start, share) in [(0.01, 0, 1), (0.01, 3, 8), (1e-4, 7, 8), (1e-9, 30, 64)] {
        let mut whole = BlockedRsqf::new(100_000, rate).unwrap();
        whole.try_extend(0..100_000).unwrap();
        let range = u64::MAX / share * start..u64::MAX / share * (start + 1);
        whole.retain(|fingerprint| range.contains(&fingerprint.to_bits())).unwrap();
        let merged = BlockedRsqf::merged([&whole]).unwrap();
        assert!(merged.len() > 1_000);
        assert!(
            written(|file| BlockedRsqf::merge_to(file, [&whole])).unwrap() == merged.to_bytes()
        );
    }
}

#[test]
fn a_merge_to_a_file_takes_ten_kilobytes_a_filter() {
    let builder = Rsqf::builder(0, 0.01).grow_to(400_000);
    let parts = [0, 1, 2, 3].map(|part| {
        let mut filter = builder.build().unwrap();
        filter.try_extend((0..100_000).map(|key| (part, key))).map(|_| filter).unwrap()
    });
    let peaks = [
        allocation_counter::measure(|| Rsqf::merge_to(io::sink(), &parts).unwrap()),
        allocation_counter::measure(|| BlockedRsqfSet::merge_to(io::sink(), &parts).unwrap()),
    ];
    assert!(peaks.iter().all(|peak| peak.bytes_max < 4 * 10_240), "{peaks:?}");
}

#[test]
fn a_writer_keeps_its_own_error() {
    let map = ExactCqf::from_keys(40, 0..10_000).unwrap();
    let error = ExactCqf::merge_to(&mut [0; 1000][..], [&map]).unwrap_err();
    assert_eq!(error.kind(), io::ErrorKind::WriteZero);
}

fn sorted_pairs(order: KeyOrder, pairs: &[(u64, u64)]) -> Vec<(KeyHash, u64)> {
    let mut pairs = Vec::from_iter(pairs.iter().map(|&(key, n)| (order.hash(key).unwrap(), n)));
    pairs.sort_by_key(|pair| pair.0.to_bits());
    pairs
}

#[test]
fn sorted_pairs_make_the_map_of_their_keys() {
    for (key_bits, len) in [(1, 2), (9, 0), (9, 512), (16, 40_000), (62, 40_000), (64, 1)] {
        let count = |key: u64| [1, 0, 2, 3, 4, key + 5, u64::MAX - key][key as usize % 7];
        let pairs = Vec::from_iter((0..len).map(|key| (key, count(key))));
        let order = KeyOrder::new(key_bits, 7).unwrap();
        let sorted = sorted_pairs(order, &pairs);
        let file =
            written(|file| ExactCqf::write_sorted(file, order, || sorted.chunks(300))).unwrap();
        let map = ExactCqf::from_bytes(&file).unwrap();
        assert!(map == ExactCqf::builder(key_bits, 0).seed(7).build_from_counts(pairs).unwrap());
        let kept = sorted.iter().filter(|pair| pair.1 > 0);
        assert!(map.iter().eq(kept.map(|&(hash, n)| (order.key(hash), n))));
    }
}

#[test]
fn pairs_that_would_make_a_wrong_file_are_refused() {
    assert_says(KeyOrder::new(65, 0), &["key_bits is 65"]);
    let order = KeyOrder::new(20, 0).unwrap();
    assert_eq!(order.hash(1 << 20), None);
    let good = sorted_pairs(order, &Vec::from_iter((0..600).map(|key| (key, 1))));
    let refusal = |pairs: &dyn Fn() -> Vec<(KeyHash, u64)>| {
        written(|file| ExactCqf::write_sorted(file, order, || [vec![], pairs()]))
            .unwrap_err()
            .to_string()
    };
    // 256 starts a chunk.
    for at in [1, 256, 599] {
        let plain_key = KeyHash::assume_uniform(good[at].0.to_bits() + 1);
        for wrong in [good[0].0, good[at - 1].0, plain_key] {
            let mut bad = good.clone();
            bad[at].0 = wrong;
            assert!(refusal(&|| bad.clone()).contains("ascending"));
        }
    }
    for honest_calls in 1..4 {
        let calls = Cell::new(0);
        let pairs = || good[usize::from(calls.replace(calls.get() + 1) >= honest_calls)..].to_vec();
        assert!(refusal(&pairs).contains("the same in each"));
    }
}

#[test]
fn a_join_gives_every_entry_once_in_order() {
    let order = KeyOrder::new(30, 0).unwrap();
    let counts = [1, 7, u64::from(u32::MAX) - 1, u32::MAX.into(), 1 << 32, u64::MAX];
    let pairs = |map: u64| (0..900 * map).map(move |key| (key, counts[(key + map) as usize % 6]));
    for len in [0, 1, 2, 5] {
        let make = |map| ExactCqf::builder(30, 0).build_from_counts(pairs(map)).unwrap();
        let maps = Vec::from_iter((0..len).map(make));
        let joined = Vec::from_iter(ExactCqf::join(&maps).unwrap());
        assert!(joined.is_sorted_by_key(|entry| entry.0.to_bits()));
        let mut found =
            Vec::from_iter(joined.iter().map(|it| (it.1 as u64, (order.key(it.0), it.2))));
        found.sort();
        assert!(found.into_iter().eq((0..len).flat_map(|map| pairs(map).map(move |it| (map, it)))));
    }
    let [a, b] = [30, 31].map(|bits| ExactCqf::from_keys(bits, [1]).unwrap());
    assert_says(ExactCqfView::join(&[a.as_view(), b.as_view()]).map(drop), &["key_bits"]);
}
