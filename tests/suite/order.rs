//! Keys in any order, and with any repeats. The cost is told by the slots that inserts walk.

use crate::support::{assert_says, batch};
use allocation_counter::measure;
use cqf::{Cqf, ExactCqf, SyncCqf, SyncExactCqf};
use rsqf::{Rsqf, RsqfSet, ScalableRsqfSet, SetBulkBuilder, SyncRsqfSet};
use rsqf_kernel::meter::WALKED;
use rsqf_tests::filter::{uniform, uniforms};
use rsqf_tests::keys::Random;
use rsqf_tests::program::Order;

const ORDERS: [Order; 4] =
    [Order::Ascending, Order::Descending, Order::Interleaved(1), Order::Interleaved(7)];
const BATCH: usize = 4096;

/// The slots walked, the bytes of all the tables written, and the most bytes held at once.
fn cost(work: impl FnOnce()) -> [u64; 3] {
    WALKED.set(0);
    let used = measure(work);
    [WALKED.get(), used.bytes_total, used.bytes_max]
}

/// Feeds `sorted` in each order, which may cost only a little more than a shuffle of them does.
#[track_caller]
fn assert_linear<T: Copy>(name: &str, sorted: &[T], feed: impl Fn(&[T])) {
    let mut shuffled = sorted.to_vec();
    Random(10).shuffle(&mut shuffled);
    let [_, written, peak] = cost(|| feed(&shuffled));
    for order in ORDERS {
        let items = order.arrange(sorted);
        let found = cost(|| feed(&items));
        // A quadratic feed walks tens of thousands of slots a key.
        let allowed = [1000 * items.len() as u64, 3 * written, 2 * peak];
        assert!(
            found.iter().zip(allowed).all(|(&found, allowed)| found <= allowed),
            "{name}, {order:?}: {found:?}, not {allowed:?}"
        );
    }
}

fn one_exact_map_feeds_another(len: u64) {
    let source = ExactCqf::from_keys(62, (0..len).chain(0..len).chain(0..1000)).unwrap();
    let pairs: Vec<_> = source.iter().collect();
    let keys: Vec<_> = pairs.iter().map(|pair| pair.0).collect();
    macro_rules! each_way {
        ($name:literal, $map:ident = $new:expr) => {
            assert_linear(concat!($name, " add"), &pairs, |pairs| {
                #[allow(unused_mut)]
                let mut $map = $new.unwrap();
                pairs.iter().for_each(|&(key, n)| assert_eq!($map.add(key, n), Ok(n)));
            });
            assert_linear(concat!($name, " add_counts"), &pairs, |pairs| {
                #[allow(unused_mut)]
                let mut $map = $new.unwrap();
                pairs.chunks(BATCH).for_each(|pairs| $map.add_counts(pairs).unwrap());
                assert_eq!($map.total(), source.total());
            });
            assert_linear(concat!($name, " add_many"), &keys, |keys| {
                #[allow(unused_mut)]
                let mut $map = $new.unwrap();
                keys.chunks(BATCH).for_each(|keys| $map.add_many(keys).unwrap());
            });
        };
    }
    each_way!("plain", map = ExactCqf::new(62, 0));
    each_way!("shared", map = SyncExactCqf::new(62, 0));
}

fn hashes_fill_a_growing_filter(len: usize) {
    let hashes: Vec<u64> =
        Rsqf::from_keys(0..len, 0.01).unwrap().fingerprints().map(|one| one.to_bits()).collect();
    let builder = Rsqf::builder(0, 0.01).grow_to(len);
    assert_linear("insert", &hashes, |hashes| {
        let mut filter = builder.build().unwrap();
        hashes.iter().for_each(|&hash| filter.insert(uniform(hash)).unwrap());
    });
    assert_linear("a set's insert_many", &hashes, |hashes| {
        let mut filter = RsqfSet::builder(0, 0.01).grow_to(len).build().unwrap();
        hashes.chunks(BATCH).for_each(|hashes| _ = filter.insert_many(uniforms(hashes)).unwrap());
    });
    assert_linear("short batches", &hashes, |hashes| {
        let mut filter = builder.build().unwrap();
        hashes.chunks(5).for_each(|hashes| filter.insert_many(uniforms(hashes)).unwrap());
    });
    assert_linear("a scalable set's short batches", &hashes, |hashes| {
        let mut set = ScalableRsqfSet::new(0.01).unwrap();
        hashes.chunks(5).for_each(|hashes| _ = set.insert_many(uniforms(hashes)).unwrap());
    });
    assert_linear("shared insert_many", &hashes, |hashes| {
        let filter = builder.build_sync().unwrap();
        hashes.chunks(BATCH).for_each(|hashes| filter.insert_many(uniforms(hashes)).unwrap());
    });
}

fn every_count_of_a_full_filter_rises(len: usize) {
    let mut full = Cqf::new(len, 0.01).unwrap();
    full.add_many(&batch(0..len as u64)).unwrap();
    let hashes: Vec<u64> = full.iter().map(|entry| entry.0.to_bits()).collect();
    assert_linear("add", &hashes, |hashes| {
        let mut filter = full.clone();
        hashes.iter().for_each(|&hash| assert!(filter.add(uniform(hash), 1).unwrap() >= 2));
    });
    assert_linear("add_many", &hashes, |hashes| full.clone().add_many(uniforms(hashes)).unwrap());
    assert_linear("shared add_many", &hashes, |hashes| {
        SyncCqf::from_cqf(&full).unwrap().add_many(uniforms(hashes)).unwrap();
    });
}

#[test]
fn no_order_is_quadratic() {
    one_exact_map_feeds_another(50_000);
    hashes_fill_a_growing_filter(50_000);
    every_count_of_a_full_filter_rises(50_000);
}

#[test]
#[ignore = "slow: many large filters"]
fn no_order_is_quadratic_in_large_filters() {
    one_exact_map_feeds_another(226_500);
    hashes_fill_a_growing_filter(400_000);
    every_count_of_a_full_filter_rises(400_000);
}

/// A filter that may not grow shows what the others would cost.
#[test]
fn the_meter_sees_a_crowd() {
    let mut filter = Rsqf::new(20_000, 1e-9).unwrap();
    let crowd: Vec<u64> = Random(1).words(20_000).iter().map(|hash| hash >> 8).collect();
    let [walked, ..] = cost(|| filter.insert_many(uniforms(&crowd)).unwrap());
    assert!(walked > 5000 * 20_000, "{walked}");
}

#[test]
fn a_small_crowd_takes_little_memory() {
    let max = 1 << if usize::BITS == 64 { 32 } else { 29 };
    let crowd: Vec<u64> = (0..1000).map(|i| 1 << 63 | i << 28).collect();
    let mut filter = Rsqf::builder(0, 0.01).grow_to(max).build().unwrap();
    let mut counts = Cqf::builder(0, 0.01).grow_to(max).build().unwrap();
    let shared = Rsqf::builder(0, 0.01).grow_to(max).build_sync().unwrap();
    let [.., peak] = cost(|| {
        // Taking them out and putting them back must not make it grow on and on.
        for _ in 0..20 {
            filter
                .insert_many(uniforms(&crowd))
                .and_then(|()| shared.insert_many(uniforms(&crowd)))
                .unwrap();
            counts.add_many(uniforms(&crowd)).unwrap();
            assert_eq!(
                [filter.remove_many(uniforms(&crowd)), shared.remove_many(uniforms(&crowd))],
                [1000; 2]
            );
            counts.remove_many(uniforms(&crowd));
        }
    });
    assert!(peak <= 8 << 20, "{peak}");
}

#[test]
fn a_column_with_repeats_builds_the_filter_of_its_distinct_values() {
    let (mut builder, rows) = (SetBulkBuilder::new(0.01), 0..400_000u64);
    rows.clone().for_each(|row| builder.push(row * (row % 2)).unwrap());
    assert_eq!(builder.len(), 400_000);
    let mut expected = RsqfSet::new(200_001, 0.01).unwrap();
    rows.for_each(|row| _ = expected.insert(row * (row % 2)).unwrap());
    assert!(builder.build().unwrap().to_bytes() == expected.to_bytes());

    let mut builder = SetBulkBuilder::new(0.01);
    let [.., peak] = cost(|| (0..1_000_000).for_each(|row| builder.push(row % 10).unwrap()));
    assert!(peak < 100_000 && builder.build().unwrap().len() == 10, "{peak}");
}

#[test]
fn a_skewed_batch_goes_into_a_set() {
    let mut random = Random(3);
    let keys: Vec<u64> = (0..300_000).map(|_| random.word() >> 44 >> random.below(21)).collect();
    let distinct = keys.iter().collect::<std::collections::HashSet<_>>().len();
    let mut copies = Rsqf::new(keys.len(), 1e-9).unwrap();
    assert_says(copies.insert_many(&keys), &["copies", "RsqfSet"]);
    let (shared, mut filter) =
        (SyncRsqfSet::from_rsqf(&copies).unwrap(), copies.into_set().unwrap());
    for new in [distinct, 0] {
        assert_eq!([filter.insert_many(&keys), shared.insert_many(&keys)], [Ok(new), Ok(new)]);
    }
    assert!(keys.iter().all(|key| filter.contains(key)) && shared.to_rsqf().unwrap() == filter);
}
