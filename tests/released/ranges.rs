//! The range filters, the prefix filter's builder, and the recorder.

use crate::common::*;
use rsqf_range::{Answer, Backend, BytesRangeFilter, Membership, PrefixBuilder, PrefixFilter};
use rsqf_range::{RangeFilter, Recorder, Workload};
use std::ops::{Bound, RangeInclusive};

const KEYS: [u64; 3] = [1000, 2000, 1 << 30];
const BITS_PER_KEY: f64 = 64.0;

macro_rules! copies {
    ($type:ident, $filter:expr) => {{
        let filter: &$type = $filter;
        let bytes: Vec<u8> = $type::to_bytes(filter);
        assert_eq!(ok::<Vec<u8>>($type::try_to_bytes(filter)), bytes);
        assert_eq!(ok::<$type>($type::from_bytes(&bytes[..])), *filter);
        assert_eq!(ok::<$type>($type::try_clone(filter)), <$type as Clone>::clone(filter));
        let memory: usize = $type::memory_bytes(filter);
        assert!(memory > 0 && !format!("{filter:?}").is_empty());
    }};
}

/// For a filter of three keys.
macro_rules! ordered_calls {
    ($type:ident, $filter:expr) => {{
        let mut filter: $type = $filter;
        copies!($type, &filter);
        is::<usize>($type::len(&filter), 3);
        is::<bool>($type::is_empty(&filter), false);
        is::<Backend>($type::backend(&filter), Backend::default());
        ok::<()>($type::set_backend(&mut filter, portable()));
        assert_eq!(filter.backend(), portable());
    }};
}

#[test]
fn numbers() {
    let filter = ok::<RangeFilter>(RangeFilter::from_keys(&KEYS[..], BITS_PER_KEY));
    is::<bool>(RangeFilter::may_contain(&filter, 900u64..1100), true);
    assert!(filter.may_contain(2000..=2000) && filter.may_contain(..));
    assert!(!filter.may_contain(..1000));
    assert!(!filter.may_contain((Bound::Excluded(1 << 30), Bound::Unbounded)));
    assert_ne!(filter, RangeFilter::from_keys(&[], BITS_PER_KEY).unwrap());
    ordered_calls!(RangeFilter, filter);
}

#[test]
fn strings() {
    let keys = ["tree/ash", "tree/elm", "tree/oak"];
    let filter = ok::<BytesRangeFilter>(BytesRangeFilter::from_keys::<&str>(&keys, BITS_PER_KEY));
    is::<bool>(BytesRangeFilter::may_contain(&filter, "tree/e".."tree/f"), true);
    is::<bool>(BytesRangeFilter::may_contain::<&[u8]>(&filter, ..), true);
    assert!(!filter.may_contain(b"weed".to_vec()..));
    is::<bool>(BytesRangeFilter::may_contain_prefix(&filter, "tree/o"), true);
    assert!(!filter.may_contain_prefix(b"bush/"));
    assert_ne!(filter, BytesRangeFilter::from_keys(&[b"other"], BITS_PER_KEY).unwrap());
    ordered_calls!(BytesRangeFilter, filter);
}

#[test]
fn prefixes() {
    let filter = ok::<PrefixFilter>(PrefixFilter::from_keys(&KEYS[..], &[56u32][..], BITS_PER_KEY));
    copies!(PrefixFilter, &filter);
    is::<Membership>(PrefixFilter::membership(&filter), Membership::Bloom);
    is::<Membership>(Membership::default(), Membership::Bloom);
    is::<bool>(PrefixFilter::may_contain(&filter, 990u64..1010), true);
    let answer: Answer = PrefixFilter::ask(&filter, 1000u64..=1000);
    let Answer { may_contain, probes, .. } = answer;
    is::<(bool, u32)>((may_contain, probes), (true, 1));
    assert_ne!(answer, filter.ask(5..5));

    // The lengths outlive the filter.
    let lengths = PrefixFilter::lengths(&filter);
    drop(filter);
    assert_eq!(items::<u32>(lengths), [56]);
}

#[test]
fn the_prefix_builder() {
    let builder: PrefixBuilder = PrefixFilter::builder(BITS_PER_KEY);
    let builder: PrefixBuilder = PrefixBuilder::key_bits(builder, 32u32);
    let builder: PrefixBuilder = PrefixBuilder::probe_limit(builder, 4u32);
    let builder: PrefixBuilder = PrefixBuilder::seed(builder, SEED);
    assert!(!format!("{builder:?}").is_empty());
    let build = |builder: PrefixBuilder| ok::<PrefixFilter>(PrefixBuilder::build(&builder, &KEYS));

    let even = build(PrefixBuilder::lengths(builder.clone(), &[24u32, 32][..]));
    let weights = [(24u32, 1.0f64), (32, 1.0)];
    assert_eq!(build(PrefixBuilder::weighted_lengths(builder.clone(), &weights[..])), even);
    assert_ne!(build(builder.clone().seed(0).lengths(&[24, 32])), even);
    assert!(!even.may_contain(1 << 32..));
    assert!(even.ask(..).may_contain && even.ask(..).probes <= 4);

    let counted = PrefixBuilder::membership(builder.clone(), Membership::Quotient);
    let mut counted = build(counted.lengths(&[32]));
    assert_eq!(counted.membership(), Membership::Quotient);
    assert!(ok::<bool>(PrefixFilter::remove(&mut counted, 1000u64)));
    assert!(!counted.may_contain(1000..=1000) && counted.may_contain(2000..=2000));

    let sample = || (0..50u64).map(|i| 5000 + 100 * i..5002 + 100 * i);
    let pair = build(ok::<PrefixBuilder>(PrefixBuilder::tune(builder.clone(), &KEYS, sample())));
    let single = build(ok::<PrefixBuilder>(PrefixBuilder::tune_single(builder, &KEYS, sample())));
    assert!((1..=2).contains(&pair.lengths().count()) && single.lengths().count() == 1);
    assert!(KEYS.iter().all(|&key| pair.may_contain(key..=key) && single.may_contain(key..=key)));
}

#[test]
fn the_recorder() {
    let mut recorder = ok::<Recorder>(Recorder::new(40usize));
    is::<Workload>(Recorder::workload(&recorder), Workload::Unknown);
    for (times, levels_with_keys, workload) in
        [(40, 0usize, Workload::InGaps), (20, 3, Workload::Mixed), (20, 3, Workload::AtKeys)]
    {
        for _ in 0..times {
            is::<()>(Recorder::record(&mut recorder, 10u64..20, levels_with_keys, 3usize), ());
        }
        assert_eq!(recorder.workload(), workload);
    }
    let recorder: Recorder = recorder.clone();
    is::<[usize; 2]>([Recorder::in_gaps(&recorder), Recorder::at_keys(&recorder)], [0, 40]);
    assert_eq!(items::<RangeInclusive<u64>>(Recorder::sample(&recorder)), vec![10..=19; 40]);
    assert!(!format!("{recorder:?}").is_empty());
}
