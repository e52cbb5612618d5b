//! The policies through SlateDB's traits, with no database.

use crate::engine::{FirstBytes, Policy, point, prefix, range};
use rsqf_slatedb::{PointPolicy, PrefixPolicy, RangePolicy};
use slatedb::bytes::Bytes;
use slatedb::{Filter, FilterQuery, RowEntry, ValueDeletable};
use std::cell::RefCell;
use std::ops::Bound::Included;
use std::sync::Arc;

thread_local!(static WARNINGS: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) });

/// Keeps each test's warnings on its own thread.
struct Logger;

impl log::Log for Logger {
    fn enabled(&self, _: &log::Metadata<'_>) -> bool {
        true
    }

    fn log(&self, record: &log::Record<'_>) {
        WARNINGS.with_borrow_mut(|warnings| warnings.push(record.args().to_string()));
    }

    fn flush(&self) {}
}

fn policies() -> [Policy; 3] {
    [point(), prefix(6), range(16.0)]
}

/// Even numbers are stored, and odd ones are not.
fn key(number: usize) -> Bytes {
    format!("{number:06}/row").into()
}

/// A filter of `keys` tombstones, each in as many `versions`.
fn build(policy: &Policy, keys: usize, versions: u64) -> Arc<dyn Filter> {
    let mut builder = policy.builder();
    for key in (0..keys).map(|number| key(2 * number)) {
        for seq in (0..versions).rev() {
            let (key, value) = (key.clone(), ValueDeletable::Tombstone);
            builder.add_entry(&RowEntry { key, value, seq, create_ts: None, expire_ts: None });
        }
    }
    builder.build()
}

fn encode(filter: &dyn Filter) -> Vec<u8> {
    let mut bytes = Vec::new();
    filter.encode(&mut bytes);
    bytes
}

/// The answers to a get, a prefix scan and a range scan that would each find just `key(number)`.
fn answers(filter: &dyn Filter, number: usize) -> [bool; 3] {
    let (key, stem) = (key(number), key(number).slice(..6));
    let range = FilterQuery::range(Included(stem.clone()), Included(key.clone()));
    [FilterQuery::point(key), FilterQuery::prefix(stem), range]
        .map(|query| filter.might_match(&query))
}

#[test]
fn names_in_files_never_change() {
    let names = policies().map(|policy| policy.name().to_owned());
    assert_eq!(names, ["rsqf.point", "rsqf.prefix:first6", "rsqf.range"]);
}

#[test]
fn filters_find_every_key_and_deny_the_kinds_of_query_that_they_know() {
    let known = [[true, false, false], [true, true, false], [true; 3]];
    for (policy, known) in policies().iter().zip(known) {
        let built = build(policy, 1000, 1);
        for filter in [policy.decode(&encode(&*built)), built.clamp_allocated_size(), built] {
            assert!((0..1000).all(|number| answers(&*filter, 2 * number) == [true; 3]));
            for (kind, known) in known.into_iter().enumerate() {
                let wrong = (0..1000).filter(|n| answers(&*filter, 2 * n + 1)[kind]).count();
                assert!(if known { wrong < 30 } else { wrong == 1000 }, "{kind}: {wrong}");
            }
        }
    }
}

#[test]
fn sizes_follow_the_distinct_keys() {
    for policy in policies() {
        assert!(!answers(&*policy.decode(&encode(&*build(&policy, 0, 1))), 0)[0]);
        assert_eq!(encode(&*build(&policy, 3, 2000)), encode(&*build(&policy, 3, 1)));
        let (filter, estimate) = (build(&policy, 20_000, 1), policy.estimate_size(20_000));
        for size in [filter.size(), encode(&*filter).len()] {
            assert!(size.abs_diff(estimate) < estimate / 5, "{size} against {estimate}");
        }
    }
}

#[test]
fn damaged_bytes_answer_maybe_and_are_logged() {
    log::set_logger(&Logger).unwrap();
    log::set_max_level(log::LevelFilter::Warn);
    for policy in policies() {
        let bytes = encode(&*build(&policy, 50, 1));
        assert!(!answers(&*policy.decode(&bytes), 1001)[0]);
        assert!(WARNINGS.take().is_empty());

        let cut = (0..bytes.len()).map(|len| bytes[..len].to_vec());
        let flipped = (0..8 * bytes.len()).map(|bit| {
            let mut bytes = bytes.clone();
            bytes[bit / 8] ^= 1 << (bit % 8);
            bytes
        });
        for damaged in cut.chain(flipped).chain([[&bytes[..], &[0]].concat()]) {
            let filter = policy.decode(&damaged);
            let warnings = WARNINGS.take();
            assert!(warnings.len() == 1 && warnings[0].contains(policy.name()), "{warnings:?}");
            // A cache on disk stores it and reads it back.
            for filter in [policy.decode(&encode(&*filter)), filter.clamp_allocated_size(), filter]
            {
                assert_eq!([0, 1001].map(|number| answers(&*filter, number)), [[true; 3]; 2]);
            }
            WARNINGS.take();
        }
    }
}

#[test]
fn bad_settings_are_refused_by_name() {
    for rate in [f64::NAN, -0.1, 0.0, 1.0] {
        let extractor = Arc::new(FirstBytes(1, String::new()));
        for error in [PointPolicy::new(rate).err(), PrefixPolicy::new(extractor, rate).err()] {
            assert!(error.unwrap().to_string().contains("false_positive_rate"));
        }
    }
    for bits in [f64::NAN, -1.0, 4.9, f64::INFINITY] {
        assert!(RangePolicy::new(bits).unwrap_err().to_string().contains("bits_per_key"));
    }
}
