//! `ScalableRsqf`: its programs, rate, memory, limits and file.

use crate::support::{assert_says, batch, decoded, for_all};
use proptest::collection::vec;
use proptest::prelude::*;
use rsqf::{Rsqf, ScalableRsqf, ScalableRsqfView};
use rsqf_kernel::meter::WALKED;
use rsqf_tests::keys::{Keys, Len, Random, Source};
use rsqf_tests::layers::scalable::{Op, Program, run};
use rsqf_tests::layers::{Way, files};

#[test]
fn programs() {
    // Full rungs are slow, and have the next test.
    let step = decoded::<Op, 16>().prop_filter("slow", |op| !matches!(op, Op::NearlyFill(_)));
    for_all(1, (any::<[u8; 2]>(), vec(step, 0..20)), |(rates, ops)| run(&Program { rates, ops }));
}

#[test]
fn every_way_past_a_rung() {
    let keys = |source, seed| Keys { source, len: Len::Many(210), seed };
    let mut ops = vec![Op::MergeRsqf(keys(Source::Anywhere, 0), 5), Op::NearlyFill(7)];
    for (seed, way) in (1..).zip([Way::Singly, Way::Hashes, Way::Keys, Way::Stream]) {
        ops.extend([
            // As a batch, this fills the first rung and then fails in the second.
            Op::Insert(Keys { len: Len::Many(255), ..keys(Source::Copies, seed) }, way),
            Op::InsertIfAbsent(keys(Source::Anywhere, 10 + seed), way),
            Op::RemoveAdded(100, seed as u8, way),
            Op::Insert(keys(Source::Anywhere, 20 + seed), way),
            Op::RemoveAdded(30, seed as u8, way),
        ]);
    }
    ops.extend([Op::Look(keys(Source::Present, 0)), Op::Swap, Op::Merge, Op::Union]);
    run(&Program { rates: [0, 0], ops });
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
    let mut one_by_one = filter.empty_like().unwrap();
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
    assert_says(filter.try_extend(0..19), &["only 18 keys", "higher rate"]);
    assert_eq!((filter.len(), filter.memory_bytes(), filter.max_capacity()), (0, 0, 18));

    let seeded = Rsqf::builder(1, 0.1).seed(1).build().unwrap();
    assert_says(filter.merge_rsqf(&seeded), &["seed"]);
    assert_says(
        filter.union_with([&ScalableRsqf::builder(0.1).seed(1).build().unwrap()]),
        &["seed"],
    );
    assert_says(Rsqf::from_bytes(&filter.to_bytes()), &["open it with ScalableRsqf"]);
}

#[test]
fn removes_after_merges_at_unlike_sizes_lose_no_key() {
    let (mut all, mut sum, mut len) = (ScalableRsqf::new(0.01).unwrap(), 0.0, 0);
    for size in [30, 20_000, 3, 500, 500, 4000, 100] {
        let part = Rsqf::from_keys(len..len + size, 0.05).unwrap();
        all.merge_rsqf(&part).unwrap();
        (sum, len) = (sum + part.false_positive_rate(), len + size);
    }
    assert!(all.false_positive_rate() <= sum);
    all.try_extend(len..2 * len).unwrap();
    assert!(all.false_positive_rate() <= sum + 0.01);
    let mut keys = batch(0..2 * len);
    Random(1).shuffle(&mut keys);
    // A key that an earlier remove lost would not be found by its own.
    assert!(keys.iter().all(|key| all.remove(key)) && all.is_empty());
}

#[test]
fn a_merge_has_no_limit_on_copies() {
    let mut all = ScalableRsqf::new(0.01).unwrap();
    let part = Rsqf::from_keys(["same"; 16], 0.01).unwrap();
    (0..80).for_each(|_| all.merge_rsqf(&part).unwrap());
    assert_eq!(all.remove_many(&["same"; 2000]), 16 * 80);
}

#[test]
fn sorted_hashes_are_not_quadratic_and_stay_spread() {
    let mut hashes = Random(1).words(200_000);
    hashes.sort();
    let mut filter = ScalableRsqf::new(0.01).unwrap();
    WALKED.set(0);
    hashes.iter().for_each(|&hash| filter.insert_hash(hash).unwrap());
    assert!(WALKED.get() < 200 * 200_000, "{}", WALKED.get());

    let mut merged = filter.empty_like().unwrap();
    merged.merge(&filter).unwrap();
    merged.shrink_to_fit().unwrap();
    // The first table has only a third of the range of hashes.
    assert!(merged == filter && merged.tables().last().unwrap().slots() > 200_000);
}

fn golden() -> ScalableRsqf {
    const SEED: u64 = 0x0123_4567_89ab_cdef;
    let mut filter = ScalableRsqf::builder(0.001).seed(SEED).build().unwrap();
    filter.insert_many(&["", "apple", "apple", "日本語"]).unwrap();
    filter.try_extend(0..100).unwrap();
    for (keys, rate) in [(100..130, 0.01), (130..200, 1e-9)] {
        let mut builder = Rsqf::builder(0, rate).seed(SEED).bulk();
        keys.for_each(|key| builder.push(key).unwrap());
        filter.merge_rsqf(&builder.build().unwrap()).unwrap();
    }
    filter
}

/// Never change the file to make this pass.
#[test]
fn golden_file() {
    let mut filter = files::try_scalable(include_bytes!("../golden/scalable-v1.bin")).unwrap();
    assert!(filter == golden() && filter.promised_rate() == 0.001);
    assert!(filter.tables().map(|table| table.fingerprint_bits()).eq([37, 29, 12]));
    filter.insert("new").unwrap();
    assert_eq!((filter.remove_many(&batch(0..200)), filter.tables().len()), (200, 3));
}

#[test]
fn damaged_files() {
    let file = golden().to_bytes();
    for len in 0..file.len() {
        assert!(files::try_scalable(&file[..len]).is_none());
        assert_says(ScalableRsqf::read_from(&file[..len]), &["truncated", &format!("has {len} ")]);
    }
    let mut random = Random(1);
    for at in 0..file.len() {
        let (mut flipped, bits) = (file.clone(), 1 << random.below(8));
        flipped[at] ^= bits;
        assert!(ScalableRsqfView::new(&flipped).is_err());
        files::reseal_all(&mut flipped);
        files::try_scalable(&flipped);
    }
    for (count, words) in
        [(u32::MAX, "over 64 tables"), (65, "over 64 tables"), (4, "fill"), (2, "fill")]
    {
        let mut lying = file.clone();
        lying[36..40].copy_from_slice(&count.to_le_bytes());
        files::reseal_all(&mut lying);
        assert_says(ScalableRsqfView::new_unverified(&lying), &[words]);
        assert_says(ScalableRsqf::read_from(&lying[..]), &[words]);
    }
    let json = serde_json::to_string(&golden()).unwrap();
    assert_eq!(serde_json::from_str::<ScalableRsqf>(&json).unwrap(), golden());
}

#[test]
fn a_view_outlives_its_source_and_crosses_threads() {
    let view = ScalableRsqfView::from_owner(golden().to_bytes()).unwrap().clone();
    let mut found = [false; 200];
    std::thread::scope(|scope| {
        _ = scope.spawn(|| view.par_contains_many(&batch(0..200), &mut found))
    });
    assert!(found == [true; 200] && view.to_scalable().unwrap() == golden());
}
