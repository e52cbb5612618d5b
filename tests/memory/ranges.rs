//! The range filters.

use crate::{sweep, sweep_with};
use rsqf_range::{
    BytesRangeFilter, Membership, PrefixBuilder, PrefixFilter, RangeFilter, Recorder,
};
use rsqf_tests::keys::Random;

macro_rules! copies {
    ($type:ident, $filter:expr) => {{
        let filter: $type = $filter;
        let file = filter.to_bytes();
        sweep("try_clone", || filter.try_clone());
        sweep("try_to_bytes", || filter.try_to_bytes());
        sweep("from_bytes", || $type::from_bytes(&file));
    }};
}

#[test]
fn numbers() {
    let keys = Random(1).words(2000);
    sweep("from_keys", || RangeFilter::from_keys(&keys, 12.0));
    copies!(RangeFilter, RangeFilter::from_keys(&keys, 12.0).unwrap());
}

#[test]
fn strings() {
    let keys: Vec<String> =
        (0..300).map(|i| format!("/srv/{}/a-long-folder-name/{}", i % 3, i * i)).collect();
    sweep("from_keys", || BytesRangeFilter::from_keys(&keys, 24.0));
    copies!(BytesRangeFilter, BytesRangeFilter::from_keys(&keys, 24.0).unwrap());
}

#[test]
fn prefixes() {
    let keys = Random(1).words(500);
    let sample: Vec<_> =
        Random(2).words(50).into_iter().map(|first| first / 2..=first / 2 + 999).collect();
    for membership in [Membership::Bloom, Membership::Quotient] {
        let builder = PrefixFilter::builder(40.0).membership(membership).lengths(&[48, 56]);
        sweep("build", || {
            PrefixFilter::builder(40.0).membership(membership).lengths(&[48, 56]).build(&keys)
        });
        let tune = |settings: &mut Option<PrefixBuilder>| {
            settings.take().unwrap().tune(&keys, sample.iter().cloned())
        };
        sweep_with("tune", || Some(builder.clone()), tune, |_| (), |_, tuned| format!("{tuned:?}"));
        copies!(PrefixFilter, builder.build(&keys).unwrap());
    }
    let record = |_: &mut ()| Recorder::new(100).map(|mut new| (new.record(1..9, 1, 2), new).1);
    sweep_with("a recorder", || (), record, |()| (), |(), new| new.sample().count());
}
