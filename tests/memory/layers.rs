//! Maps and scalable filters.

use crate::{sweep, sweep_with};
use rsqf::{Error, Rsqf, RsqfMap, RsqfMapView, ScalableRsqf, ScalableRsqfSet, ScalableRsqfView};
use std::sync::Arc;

/// Sweeps each change on a copy of `$start`.
macro_rules! changes {
    ($start:ident: $type:ty, $changes:expr) => {
        let changes: [(&str, &dyn Fn(&mut $type) -> Result<(), Error>); _] = $changes;
        for (name, change) in changes {
            let state = |subject: &$type| (subject.to_bytes(), subject.memory_bytes());
            sweep_with(name, || $start.clone(), change, state, |subject, ()| subject);
        }
    };
}

#[test]
fn map() {
    let pairs: Vec<(u64, u64)> = (0..2000).map(|i| (i % 700, i % 256)).collect();
    let other = RsqfMap::from_pairs(pairs.iter().copied(), 0.0001, 8).unwrap();
    let mut map = RsqfMap::builder(300, 0.001, 8).grow_to(9000).build().unwrap();
    map.insert_many(&pairs[..300]).unwrap();
    let file: Arc<[u8]> = map.to_bytes().into();

    sweep("new", || RsqfMap::new(100, 0.01, 8));
    sweep("from_pairs", || RsqfMap::from_pairs(pairs.iter().copied(), 0.01, 8));
    sweep("try_clone", || map.try_clone());
    sweep("merged", || RsqfMap::merged([&map, &other]));
    sweep("from_bytes", || RsqfMap::from_bytes(&file));
    sweep("from_owner", || RsqfMapView::from_owner(file.clone()));
    sweep("read_from", || RsqfMap::read_from(&file[..]).map_err(|e| e.downcast().unwrap()));
    changes!(map: RsqfMap, [
        ("insert", &|map| map.insert("one more", 1)),
        ("insert_many", &|map| map.insert_many(&pairs)),
        ("try_extend", &|map| map.try_extend(pairs.iter().copied())),
        ("map_values", &|map| map.map_values(|value| Some(255 - value))),
        ("merge", &|map| map.merge(&other)),
        ("resize", &|map| map.resize(5000)),
        ("shrink_to_rate", &|map| map.shrink_to_rate(0.1)),
    ]);
}

#[test]
fn scalable() {
    let keys: Vec<u64> = (100_000..101_500).collect();
    let plain = Rsqf::from_keys(0..100, 0.000001).unwrap();
    let (mut filter, mut other) =
        (ScalableRsqf::new(0.01).unwrap(), ScalableRsqf::new(0.01).unwrap());
    // The first rung has room for a few more, so a batch changes one table and makes another.
    filter.try_extend(0..67_000).unwrap();
    filter.merge_rsqf(&plain).unwrap();
    other.insert_many(&keys).unwrap();
    other.merge_all_rsqf([&plain, &Rsqf::from_keys(0..9, 1e-9).unwrap()]).unwrap();
    let file: Arc<[u8]> = other.to_bytes().into();
    let view = ScalableRsqfView::new(&file).unwrap();

    sweep("try_clone", || other.try_clone());
    sweep("a view's try_clone", || view.try_clone());
    sweep("try_to_bytes", || other.try_to_bytes());
    sweep("from_bytes", || ScalableRsqf::from_bytes(&file));
    sweep("from_owner", || ScalableRsqfView::from_owner(file.clone()));
    sweep("read_from", || ScalableRsqf::read_from(&file[..]).map_err(|e| e.downcast().unwrap()));
    changes!(filter: ScalableRsqf, [
        ("insert_many", &|filter| filter.insert_many(&keys)),
        ("try_extend", &|filter| filter.try_extend(&keys)),
        ("reserve", &|filter| filter.reserve(5000)),
        ("merge", &|filter| filter.merge(&other)),
    ]);
    changes!(other: ScalableRsqf, [
        ("merge_rsqf", &|filter| filter.merge_rsqf(&plain)),
        ("merge_all", &|filter| filter.merge_all([&view])),
        ("shrink_to_fit", &|filter| filter.shrink_to_fit()),
    ]);
    let (set, mut part) = (filter.into_set().unwrap(), other.empty_like().unwrap());
    part.try_extend(200_000..203_000).unwrap();
    sweep("intersection", || other.intersection(&view));
    changes!(set: ScalableRsqfSet, [
        ("a set's batch", &|set| set.insert_many(&keys).map(drop)),
        ("a set's merge", &|set| set.merge_all([&other, &part])),
    ]);
    let empty = other.empty_like().unwrap();
    changes!(empty: ScalableRsqf, [("insert", &|filter| filter.insert(1))]);
}
