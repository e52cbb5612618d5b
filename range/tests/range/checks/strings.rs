//! Keys and bounds of bytes, and `BytesRangeFilter` against them.

use super::allowed;
use fastrand::Rng;
use rsqf_range::BytesRangeFilter;
use std::collections::BTreeSet;
use std::ops::Bound::{self, Excluded, Included, Unbounded};
use std::ops::RangeBounds;

/// Keys from a random tree of directories, with names of very different lengths.
pub fn tree(seed: u64, len: usize, stem_len: usize, longest_name: usize) -> Vec<Vec<u8>> {
    let mut rng = Rng::with_seed(seed);
    let all: Vec<u8> = (0..=255).collect();
    let alphabet = [&[0, 255][..], &[0, 1, 127, 254, 255], b"abcdefghij/", &all][rng.usize(..4)];
    let name = |rng: &mut Rng, len| -> Vec<u8> {
        (0..len).map(|_| *rng.choice(alphabet).unwrap()).collect()
    };
    let mut directories = vec![name(&mut rng, stem_len)];
    let rarity = rng.usize(2..200);
    let key = |_| {
        if rng.usize(..rarity) == 0 {
            let (parent, len) =
                (rng.choice(&directories).unwrap().clone(), rng.usize(..=longest_name));
            directories.push([parent, name(&mut rng, len)].concat());
        }
        let len = rng.usize(..6);
        [&directories[directories.len() - 1][..], &name(&mut rng, len)].concat()
    };
    (0..len).map(key).collect()
}

/// Few keys in each of many directories, whose long names a small budget has no room for.
pub fn deep(seed: u64, len: usize) -> Vec<Vec<u8>> {
    let mut rng = Rng::with_seed(seed);
    let key = |_| {
        let mut directory = Rng::with_seed(rng.u64(..=len as u64 / 6));
        let name = (0..40).map(|_| directory.u8(250..));
        name.chain((0..rng.usize(..9)).map(|_| rng.u8(240..))).collect()
    };
    (0..len).map(key).collect()
}

/// `key` cut short, changed in one byte, lengthened, or as it is.
pub fn near(rng: &mut Rng, key: &[u8]) -> Vec<u8> {
    let mut text = key.to_vec();
    let at =
        if rng.bool() { rng.usize(..=key.len()) } else { key.len().saturating_sub(rng.usize(..8)) };
    match rng.u8(..5) {
        0 => text.truncate(at),
        1 if at < key.len() => text[at] = text[at].wrapping_add(1),
        2 if at < key.len() => text[at] = text[at].wrapping_sub(1),
        3 => text.push([0, 255, rng.u8(..)][rng.usize(..3)]),
        _ => {}
    }
    text
}

pub fn check<K: AsRef<[u8]>>(keys: &[K], bits_per_key: f64) -> BytesRangeFilter {
    let built = BytesRangeFilter::from_keys(keys, bits_per_key).unwrap();
    let filter = BytesRangeFilter::from_bytes(&built.to_bytes()).unwrap();
    let keys =
        Vec::from_iter(keys.iter().map(|key| key.as_ref().to_vec()).collect::<BTreeSet<_>>());
    assert_eq!((&filter, filter.memory_bytes()), (&built.clone(), built.memory_bytes()));
    assert_eq!((filter.len(), filter.is_empty()), (keys.len(), keys.is_empty()));
    assert!(filter.memory_bytes() <= allowed(keys.len(), bits_per_key), "{filter:?}");

    let mut rng = Rng::with_seed(keys.len() as u64);
    for key in &keys {
        assert!(filter.may_contain::<&[u8]>(&key[..]..=key) && filter.may_contain_prefix(key));
        assert!(filter.may_contain_prefix(&key[..rng.usize(..=key.len())]), "{key:?}");
        let (a, b) = (near(&mut rng, key), near(&mut rng, key));
        let mut bound =
            |text| [Unbounded, Included(text), Excluded(text)][rng.usize(..15).div_ceil(7)];
        let range = (bound(&a), bound(&b));
        let first = keys.partition_point(|key| !has((range.0, Unbounded), key));
        let held = keys.get(first).is_some_and(|key| has(range, key));
        assert!(!held || filter.may_contain::<&Vec<u8>>(range), "{range:?} is denied");
        // A prefix scan as a range ends at the prefix's last byte below 255, raised by one.
        let prefix = &key[..key.len().saturating_sub(rng.usize(..4))];
        if let Some(last) = prefix.iter().rposition(|&byte| byte < 255) {
            let end = [&prefix[..last], &[prefix[last] + 1]].concat();
            assert!(filter.may_contain::<&[u8]>(prefix..&end), "{prefix:?} is denied");
        }
    }

    let texts: Vec<_> = keys.iter().take(100).map(|key| near(&mut rng, key)).collect();
    let ranges: Vec<_> =
        texts.iter().zip(texts.iter().skip(1)).map(|(a, b)| a.clone()..b.clone()).collect();
    let mut found = vec![true; texts.len()];
    filter.may_contain_prefixes(&texts, &mut found);
    assert!(texts.iter().map(|text| filter.may_contain_prefix(text)).eq(found.clone()));
    found.truncate(ranges.len());
    filter.may_contain_many(&ranges, &mut found);
    assert!(ranges.into_iter().map(|range| filter.may_contain(range)).eq(found));
    filter
}

/// Every type is named, since crates that some features bring in also compare with a `Vec<u8>`.
fn has(range: (Bound<&Vec<u8>>, Bound<&Vec<u8>>), key: &Vec<u8>) -> bool {
    RangeBounds::<Vec<u8>>::contains::<Vec<u8>>(&range, key)
}
