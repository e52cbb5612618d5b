//! The range filters.

use crate::{sweep, sweep_with};
use rsqf_range::{
    BytesRangeFilter, Membership, PrefixBuilder, PrefixFilter, RangeFilter, Recorder,
};
use rsqf_range::{BytesRangeFilterView, Error, PrefixFilterView, RangeFilterView};
use rsqf_range::{ShortRangeFilter, ShortRangeFilterView};
use rsqf_tests::keys::Random;

macro_rules! copies {
    ($type:ident, $view:ident, $filter:expr) => {{
        let filter: $type = $filter;
        let file = filter.to_bytes();
        sweep("try_clone", || filter.try_clone());
        sweep("try_to_bytes", || filter.try_to_bytes());
        sweep("from_bytes", || $type::from_bytes(&file));
        let unwrapped = |error: std::io::Error| error.downcast::<Error>().unwrap();
        sweep("read_from", || $type::read_from(&file[..]).map_err(unwrapped));
        let shared: std::sync::Arc<[u8]> = file.into();
        sweep("from_owner", || $view::from_owner(shared.clone()));
    }};
}

#[test]
fn numbers() {
    let keys = Random(1).words(2000);
    sweep("from_keys", || RangeFilter::from_keys(&keys, 12.0));
    copies!(RangeFilter, RangeFilterView, RangeFilter::from_keys(&keys, 12.0).unwrap());
}

#[test]
fn strings() {
    let keys: Vec<String> =
        (0..300).map(|i| format!("/srv/{}/a-long-folder-name/{}", i % 3, i * i)).collect();
    sweep("from_keys", || BytesRangeFilter::from_keys(&keys, 24.0));
    copies!(
        BytesRangeFilter,
        BytesRangeFilterView,
        BytesRangeFilter::from_keys(&keys, 24.0).unwrap()
    );
}

#[test]
fn strings_with_hashed_prefixes() {
    let keys: Vec<String> =
        (0..300).map(|i| format!("{:x?}/{i}", Random(i / 5).words(3))).collect();
    sweep("from_keys", || BytesRangeFilter::from_keys(&keys, 16.0));
    let filter = BytesRangeFilter::from_keys(&keys, 16.0).unwrap();
    assert!(format!("{filter:?}").contains("hashed_len: Some"));
    copies!(BytesRangeFilter, BytesRangeFilterView, filter);
}

#[test]
fn short_ranges() {
    let (keys, builder) =
        (Random(1).words(900), ShortRangeFilter::builder(0, 32, 0.01).grow_to(5000));
    let start = || builder.build_from_keys(&keys[..60]).unwrap();
    let other = builder.build_from_keys(&keys).unwrap();
    sweep("build", || builder.build());
    sweep("build_from_keys", || builder.build_from_keys(&keys));
    sweep("empty_like", || other.empty_like());
    sweep("merged", || ShortRangeFilter::merged([&other, &other]));
    type Change<'a> = &'a dyn Fn(&mut ShortRangeFilter) -> Result<(), Error>;
    let changes: [(&str, Change); _] = [
        ("insert", &|filter| filter.insert(7)),
        ("insert_many", &|filter| filter.insert_many(&keys)),
        ("try_extend", &|filter| filter.try_extend(0..2000)),
        ("reserve", &|filter| filter.reserve(500)),
        ("resize", &|filter| filter.resize(500)),
        ("merge", &|filter| filter.merge(&other)),
        ("merge_within", &|filter| filter.merge_within(&other, 0.01)),
    ];
    for (name, change) in changes {
        let state = |filter: &ShortRangeFilter| (filter.to_bytes(), filter.memory_bytes());
        sweep_with(name, start, change, state, |filter, ()| filter);
    }
    copies!(ShortRangeFilter, ShortRangeFilterView, other);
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
        copies!(PrefixFilter, PrefixFilterView, builder.build(&keys).unwrap());
    }
    let record = |_: &mut ()| Recorder::new(100).map(|mut new| (new.record(1..9, 1, 2), new).1);
    sweep_with("a recorder", || (), record, |()| (), |(), new| new.sample().count());
}
