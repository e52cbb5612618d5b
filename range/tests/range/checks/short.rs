//! `ShortRangeFilter` against the keys themselves, and against its fingerprints worked out plainly.

use super::numbers::{Range, holds, ranges};
use fastrand::Rng;
use rsqf_range::{Backend, ShortRangeBuilder, ShortRangeFilter};
use std::collections::BTreeSet;
use std::ops::Bound::{Excluded, Included, Unbounded};

/// Settings from any numbers: each is wrapped into its range. Short fingerprints wrap most often.
pub fn builder(keys: usize, (len, rate, seed): (u16, u8, u8)) -> ShortRangeBuilder {
    let len = 1 + (u64::from(len) >> (seed % 16));
    let rate = 0.5 / f64::from(1 << (rate % 16 * (rate % 3 / 2)));
    ShortRangeFilter::builder(0, len, rate).grow_to(keys).seed(seed.into())
}

/// The fingerprint of a key as docs/range-format.md has it, from the header of a file.
pub fn fingerprint(file: &[u8]) -> impl Fn(u64) -> u64 + use<> {
    let seed = u64::from_le_bytes(file[16..24].try_into().unwrap());
    let (bits, lump_bits) = (u32::from(file[28]), file[60]);
    move |key| {
        let hash = xxhash_rust::xxh3::xxh3_64_with_seed(&(key >> lump_bits).to_le_bytes(), seed);
        (hash >> (64 - bits)).wrapping_add(key % (1 << lump_bits)) & u64::MAX >> (64 - bits)
    }
}

/// Ranges of up to twice `len` at and near the keys, and at both ends of all keys.
fn short_ranges(keys: &[u64], len: u64) -> Vec<Range> {
    let mut rng = Rng::with_seed(len);
    let range = |_| {
        let ends = [0, u64::MAX];
        let among = if rng.u8(..8) == 0 { &ends } else { keys };
        let key = *rng.choice(among).unwrap_or(&0);
        let first = key.saturating_add_signed(rng.i64(-1..=1) * rng.i64(0..=len as i64));
        let last = first.saturating_add(rng.u64(..2 * len) >> rng.u32(..6));
        (if rng.bool() { Included(first) } else { Excluded(first) }, Included(last))
    };
    (0..(20_000 / len).clamp(3, 100)).map(range).collect()
}

/// Every answer must be that of the fingerprints, on every back end, singly and in a batch.
fn answers_as_its_fingerprints(filter: &mut ShortRangeFilter, keys: &[u64]) {
    let (fingerprint, len) = (fingerprint(&filter.to_bytes()), filter.max_range_len());
    let stored: BTreeSet<u64> = keys.iter().map(|&key| fingerprint(key)).collect();
    let mut sorted = keys.to_vec();
    sorted.sort_unstable();
    let ranges = [short_ranges(keys, len), ranges(keys, if len > 64 { 4 } else { 40 })].concat();
    let expect = |&range: &Range| {
        let ends = |bound, step: i128, open: u64| match bound {
            Included(key) => i128::from(key),
            Excluded(key) => i128::from(key) + step,
            Unbounded => open.into(),
        };
        let (first, last) = (ends(range.0, 1, 0), ends(range.1, -1, u64::MAX));
        let found = match last - first >= 16 * i128::from(len) {
            true => !keys.is_empty(),
            false => (first..=last).any(|key| stored.contains(&fingerprint(key as u64))),
        };
        assert!(found || !holds(&sorted, range));
        found
    };
    let expected: Vec<bool> = ranges.iter().map(expect).collect();
    for backend in Backend::available() {
        filter.set_backend(backend).unwrap();
        let mut found: Vec<bool> = expected.iter().map(|found| !found).collect();
        filter.may_contain_many(&ranges, &mut found);
        for ((&range, &expected), found) in ranges.iter().zip(&expected).zip(found) {
            let single = filter.may_contain(range);
            assert_eq!([single, found], [expected; 2], "{range:?} in {filter:?} on {backend}");
        }
        assert!(keys.iter().all(|&key| filter.contains(key) && filter.may_contain(key..=key)));
        let beside: Vec<u64> = keys.iter().flat_map(|&key| [key, key.wrapping_add(1)]).collect();
        let mut found = vec![false; beside.len()];
        filter.contains_many(&beside, &mut found);
        assert!(beside.iter().map(|&key| stored.contains(&fingerprint(key))).eq(found));
    }
    assert_eq!(filter.len(), keys.len());
    // A range asks about `len` fingerprints, and a full filter may have as many as its maximum.
    let share = |entries: usize| entries as f64 / 2f64.powi(filter.fingerprint_bits() as i32);
    assert!(len as f64 * share(stored.len()) <= filter.false_positive_rate());
    assert!(len as f64 * share(filter.max_capacity()) <= filter.promised_rate());
    filter.validate().unwrap();
}

/// Builds one filter in four ways, stores and loads it, and then removes the keys in two halves.
pub fn check(keys: &[u64], settings: (u16, u8, u8)) -> ShortRangeFilter {
    let mut copies = std::collections::BTreeMap::new();
    let mut keys = keys.to_vec();
    // Inserts refuse too many copies.
    keys.retain(|&key| *copies.entry(key).and_modify(|count| *count += 1).or_insert(0) < 50);
    let built = builder(keys.len(), settings).build_from_keys(&keys).unwrap();
    let [mut single, mut front, mut back] = [(); 3].map(|()| built.empty_like().unwrap());
    let (first, second) = keys.split_at(keys.len() / 2);
    keys.iter().for_each(|&key| single.insert(key).unwrap());
    front.insert_many(first).unwrap();
    back.try_extend(second.iter().copied()).unwrap();
    assert_eq!(ShortRangeFilter::merged([&front, &back]).unwrap(), built);
    front.merge(&back).unwrap();
    assert_eq!([&single, &front], [&built; 2]);

    let mut filter = ShortRangeFilter::from_bytes(&single.to_bytes()).unwrap();
    answers_as_its_fingerprints(&mut filter, &keys);
    assert!(first.iter().all(|&key| filter.remove(key)));
    assert_eq!(filter, back);
    filter.shrink_to_fit().unwrap();
    answers_as_its_fingerprints(&mut filter, second);
    assert_eq!(filter.remove_many(second), second.len());
    assert!(filter.is_empty() && !filter.may_contain(..));
    built
}
