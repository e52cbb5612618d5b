//! `ScalableRsqf`: its rungs, rate, memory and limits.

use crate::support::{assert_says, batch};
use rsqf::{Rsqf, ScalableRsqf, ScalableRsqfSet, ScalableRsqfView};
use rsqf_kernel::meter::WALKED;
use rsqf_tests::files::reseal;
use rsqf_tests::filter::{Type, uniform};
use rsqf_tests::interpreter::run;
use rsqf_tests::keys::{Keys, Len, Random, Source};
use rsqf_tests::program::{Form, Op, PairOp, Program, Shape, Via, Way};

/// In a filter of this shape, the first rung has room for about 40 keys.
#[test]
fn every_way_past_a_rung() {
    let keys = |source, seed| Keys { source, len: Len::Many(210), seed };
    for (seed, way) in (1..).zip([Way::Hashes, Way::Keys, Way::Stream, Way::Other]) {
        let ops = vec![
            // This fills the first rung, and then has too many copies for the second.
            Op::InsertBatch(
                Keys { len: Len::Many(255), ..keys(Source::Copies, seed) },
                way,
                Form::Plain,
            ),
            Op::InsertBatch(keys(Source::Anywhere, 10 + seed), way, Form::Plain),
            Op::RemoveBatch(keys(Source::Added, seed), Via::Keys, Form::Plain),
            Op::Insert(keys(Source::Anywhere, 20 + seed)),
            Op::Pair(PairOp::Part(keys(Source::Neighbours, seed))),
            Op::Pair(PairOp::Merge(true, Form::Plain)),
            Op::Look(keys(Source::Present, 0), Via::Hashes),
        ];
        let program = Program { shape: Shape::new(1024, 8, false), ops };
        [Type::ScalableRsqf, Type::ScalableRsqfSet].into_iter().for_each(|of| run(of, &program));
    }
}

#[test]
fn the_rate_holds_and_memory_follows_the_keys() {
    let (mut filter, mut len) = (ScalableRsqf::new(0.01).unwrap(), 0);
    assert_eq!(filter.memory_bytes(), 0);
    for next in [10_000, 67_108, 67_109, 100_000, 150_000, 400_000] {
        filter.insert_many(&batch(std::mem::replace(&mut len, next)..next)).unwrap();
        let wrong = (0..100_000).filter(|key| filter.contains(!key)).count() as f64 / 100_000.0;
        assert!(wrong < 0.004 && (wrong - filter.false_positive_rate()).abs() < 0.0005, "{wrong}");
        assert!(8 * filter.memory_bytes() as u64 <= 19 * len || len < 50_000, "at {len}");
        assert_eq!(filter.tables().len(), if len <= 67_108 { 1 } else { 2 });
    }
    let mut one_by_one = ScalableRsqf::new(0.01).unwrap();
    (0..len).for_each(|key| one_by_one.insert(key).unwrap());
    assert!(one_by_one.to_bytes() == filter.to_bytes(), "batches must make no difference");
    assert_eq!(filter.remove_many(&batch(1000..len)) as u64, len - 1000);
    filter.shrink_to_fit().unwrap();
    assert!((0..1000).all(|key| filter.contains(key)) && filter.memory_bytes() < 4000);
}

#[test]
fn limits() {
    for rate in [0.0, 1.0, -0.1, f64::NAN] {
        assert_says(ScalableRsqf::new(rate), &["false_positive_rate", "above 0 and below 1"]);
    }
    assert_says(ScalableRsqf::new(1e-20), &["64 bits"]);
    assert_eq!(ScalableRsqf::new(0.9).unwrap().promised_rate(), 0.25);
    for rate in [0.25, 0.01, 3e-7] {
        let max = ScalableRsqf::new(rate).unwrap().max_capacity() as u64;
        assert!(max >= if usize::BITS < 64 { 1 << 29 } else { 1 << 40 }, "{max} at {rate}");
    }
    let mut filter = ScalableRsqf::new(1e-18).unwrap();
    assert_says(filter.try_extend(0..19), &["capacity is 18 keys", "higher rate"]);
    assert_eq!((filter.len(), filter.memory_bytes(), filter.max_capacity()), (0, 0, 18));

    let seeded = Rsqf::builder(1, 0.1).seed(1).build().unwrap();
    assert_says(filter.merge_rsqf(&seeded), &["seed"]);
    assert_says(filter.merge(ScalableRsqf::builder(0.1).seed(1).build().unwrap()), &["seed"]);
    assert_says(Rsqf::from_bytes(&filter.to_bytes()), &["open it with ScalableRsqf"]);
}

#[test]
fn removes_after_merges_at_unlike_sizes_lose_no_key() {
    let (mut all, mut len) = (ScalableRsqf::new(0.25).unwrap(), 0);
    for size in [30, 20_000, 3, 500, 500, 4000, 100] {
        all.merge_rsqf(Rsqf::from_keys(len..len + size, 0.04).unwrap()).unwrap();
        len += size;
    }
    all.try_extend(len..2 * len).unwrap();
    assert!((0.1..0.25).contains(&all.false_positive_rate()));
    let mut keys = batch(0..2 * len);
    Random(1).shuffle(&mut keys);
    // A key that an earlier remove lost would not be found by its own.
    assert!(keys.iter().all(|key| all.remove(key)) && all.is_empty());
}

#[test]
fn reserving_takes_the_memory_at_once() {
    let mut filter = ScalableRsqfSet::new(0.01).unwrap();
    filter.reserve(100_000).unwrap();
    let memory = filter.memory_bytes();
    filter.insert_many(&batch(0..100_000)).unwrap();
    assert!(filter.memory_bytes() == memory && filter.tables().len() == 2, "{filter:?}");
    assert_says(filter.reserve(usize::MAX), &["no room"]);
}

#[test]
fn sorted_hashes_are_not_quadratic_and_stay_spread() {
    let mut hashes = Random(1).words(200_000);
    hashes.sort();
    let mut filter = ScalableRsqf::new(0.01).unwrap();
    WALKED.set(0);
    hashes.iter().for_each(|&hash| filter.insert(uniform(hash)).unwrap());
    assert!(WALKED.get() < 200 * 200_000, "{}", WALKED.get());

    let mut merged = ScalableRsqf::new(0.01).unwrap();
    merged.merge(&filter).unwrap();
    merged.shrink_to_fit().unwrap();
    // The first table has only a third of the range of hashes.
    assert!(merged == filter && merged.tables().last().unwrap().slots() > 200_000);
}

fn three_tables() -> ScalableRsqf {
    let mut filter = ScalableRsqf::new(0.01).unwrap();
    filter.try_extend(0..100).unwrap();
    let others = [(100..130, 0.001), (130..200, 1e-9)]
        .map(|(keys, rate)| Rsqf::from_keys(keys, rate).unwrap());
    filter.merge_all_rsqf(others).map(|()| filter).unwrap()
}

#[test]
fn a_file_must_have_the_tables_that_it_claims() {
    for (count, words) in
        [(u32::MAX, "over 64 tables"), (65, "over 64 tables"), (4, "more bytes"), (2, "longer")]
    {
        let mut lying = three_tables().to_bytes();
        lying[36..40].copy_from_slice(&count.to_le_bytes());
        reseal(&mut lying);
        assert_says(ScalableRsqfView::new_unverified(&lying), &[words]);
        assert_says(ScalableRsqf::read_from(&lying[..]), &[words]);
    }
}

#[test]
fn a_view_outlives_its_source_and_crosses_threads() {
    let view = ScalableRsqfView::from_owner(three_tables().to_bytes()).unwrap().clone();
    let mut found = [false; 200];
    std::thread::scope(|scope| {
        _ = scope.spawn(|| view.par_contains_many(&batch(0..200), &mut found))
    });
    assert!(found == [true; 200] && view.to_scalable().unwrap() == three_tables());
}
