//! Merges and set operations, as users size them.

use crate::support::{assert_says, batch};
use cqf::{Cqf, CqfView, ExactCqf};
use rsqf::{Builder, Error, Rsqf, RsqfView};
use std::ops::Range;

fn filled(builder: Builder, keys: Range<u64>) -> Rsqf {
    let mut filter = builder.build().unwrap();
    filter.insert_many(&batch(keys)).unwrap();
    filter
}

#[test]
fn a_merge_finds_every_key_at_the_rate_that_its_refusal_names() {
    let all_64_bits = 100_000.0 / 2f64.powi(64);
    for (capacity, rate) in [(100_000, 0.01), (250_000, 0.01), (100_000, all_64_bits)] {
        let mut target = filled(Rsqf::builder(capacity, rate), 0..100_000);
        let other = filled(Rsqf::builder(100_000, rate), 100_000..200_000);
        assert_eq!(other.fingerprint_bits(), if rate == 0.01 { 24 } else { 64 });
        let Err(Error::RateTooHigh { rate: needed, .. }) = target.merge(&other) else {
            panic!("{target:?}")
        };
        assert!(target.merge_within(&other, needed.next_down()).is_err());
        target.merge_within(&other, needed).unwrap();
        assert!(target.validate().is_ok() && (0..200_000).all(|key| target.contains(key)));
        assert_eq!((target.capacity(), target.promised_rate()), (capacity.max(200_000), needed));
    }
}

#[test]
fn filters_sized_for_their_merge_keep_the_rate() {
    let sized = Rsqf::builder(1000, 0.01).grow_to(37_000);
    let files: Vec<_> =
        (0..37).map(|i| filled(sized, 1000 * i..1000 * (i + 1)).to_bytes()).collect();
    let views: Vec<_> = files.iter().map(|file| RsqfView::new(file).unwrap()).collect();
    let (mut into, whole) = (sized.build().unwrap(), filled(sized, 0..37_000));
    into.merge_all(&views).unwrap();
    assert!(into == whole && Rsqf::merged(&views).unwrap() == whole);
    assert!(whole.false_positive_rate() <= 0.01);
}

#[test]
fn a_refused_merge_changes_nothing() {
    let mut large = filled(Rsqf::builder(10_000, 0.01), 0..10_000);
    let before = large.to_bytes();
    let seeded = filled(Rsqf::builder(10_000, 0.01).seed(5), 0..10);
    assert_says(large.merge(&seeded), &["seed"]);
    assert_says(large.intersection(&seeded), &["seed"]);
    assert_says(Rsqf::merged([&large, &seeded]), &["seed"]);

    let coarse = filled(Rsqf::builder(10, 0.01), 0..1);
    assert_says(large.merge(&coarse), &["at most 0.25", "empty_like"]);
    assert_says(large.merge_within(&coarse, f64::NAN), &["rate is NaN"]);
    assert_eq!(large.to_bytes(), before);
    assert_says(Rsqf::merged(&[] as &[Rsqf]), &["at least 1"]);
}

#[test]
fn counting_filters_must_agree_in_seed_and_key_length() {
    let mut counts = Cqf::from_keys(0..10, 0.01).unwrap();
    let seeded = Cqf::builder(10, 0.01).seed(5).build().unwrap();
    assert_says(counts.merge(&seeded), &["seed"]);
    assert_says(counts.inner_product(&seeded), &["seed"]);
    assert_says(Cqf::merged(&[] as &[Cqf]), &["at least 1"]);
    let mut exact = ExactCqf::from_keys(20, 0..10).unwrap();
    assert_says(exact.merge(&ExactCqf::from_keys(21, 0..10).unwrap()), &["key_bits", "20 and 21"]);
    assert_eq!((counts.total(), exact.total()), (10, 10));
}

#[test]
fn an_empty_filter_that_is_merged_in_has_no_say() {
    let mut large = filled(Rsqf::builder(10_000, 0.001), 0..9000);
    let before = large.to_bytes();
    large.merge(&Rsqf::new(0, 0.25).unwrap()).unwrap();
    assert_eq!(large.to_bytes(), before);
    assert_eq!(Rsqf::merged([&Rsqf::new(0, 0.25).unwrap(), &large]).unwrap(), large);

    let mut counts = Cqf::from_keys(0..9000, 0.001).unwrap();
    let before = counts.to_bytes();
    counts.merge(&Cqf::new(0, 0.25).unwrap()).unwrap();
    assert_eq!(counts.to_bytes(), before);
}

#[test]
fn set_operations_keep_the_keys_that_they_should() {
    let [a, b] = [0..600, 400..1000].map(|keys| Rsqf::from_keys(keys, 1e-9).unwrap());
    let held = |filter: Rsqf| (0..2000).filter(|&key| filter.contains(key)).collect::<Vec<u64>>();
    let union = rsqf::RsqfSet::merged([&a, &b]).unwrap();
    assert!(union.len() == 1000 && (0..2000).all(|key| union.contains(key) == (key < 1000)));
    assert_eq!(held(a.as_view().intersection(&b).unwrap()), batch(400..600));
    assert_eq!(held(a.difference(a.intersection(&b).unwrap()).unwrap()), batch(0..400));
}

#[test]
fn counts_add_up_and_multiply() {
    let mut a = Cqf::from_keys(["x", "x", "y"], 1e-9).unwrap();
    let file = Cqf::from_keys(["x", "x", "x", "z"], 1e-9).unwrap().to_bytes();
    let b = CqfView::new(&file).unwrap();
    assert_eq!(a.inner_product(&b), Ok(6));
    a.set_rate(1e-8).unwrap();
    a.merge_all([&b, &b]).unwrap();
    assert_eq!(["x", "y", "z"].map(|key| a.count(key)), [8, 1, 2]);
}

/// They may be removed, and leave their room to different keys.
#[test]
fn copies_earn_no_discount_on_the_rate() {
    let one = Rsqf::from_keys(0..20_000, 0.01).unwrap();
    assert_says(Rsqf::merged([&one; 2]), &["40000 keys", "set_rate(0.0191)"]);
    assert_eq!(rsqf::RsqfSet::merged([&one; 64]).unwrap(), one.into_set().unwrap());
}

#[test]
fn no_rate_passes_100_percent() {
    assert_says(Cqf::new(10, 0.25).unwrap().resize(1_000_000), &["rate of 1,"]);
}
