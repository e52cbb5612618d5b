//! What a map must answer, from a sorted list of its pairs.

use super::{Refusal, cut};
use crate::reference::MAX_COPIES;
use rsqf::RsqfMap;
use std::ops::Range;

/// The fingerprint and value of every copy.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub struct Pairs {
    pub bits: u32,
    pub value_bits: u32,
    pub sorted: Vec<(u64, u64)>,
}

impl Pairs {
    /// What `map` lists.
    pub fn of(map: &RsqfMap) -> Pairs {
        let sorted = map.pairs().collect();
        Pairs { bits: map.fingerprint_bits(), value_bits: map.value_bits(), sorted }
    }

    fn places(&self, hash: u64) -> Range<usize> {
        let key = cut(hash, self.bits);
        self.sorted.partition_point(|pair| pair.0 < key)
            ..self.sorted.partition_point(|pair| pair.0 <= key)
    }

    /// The values on the fingerprint of `hash`.
    pub fn get(&self, hash: u64) -> Vec<u64> {
        self.sorted[self.places(hash)].iter().map(|pair| pair.1).collect()
    }

    /// Whether `value` may be stored.
    pub fn fits(&self, value: u64) -> bool {
        value < 1 << self.value_bits
    }

    /// Adds a pair, whatever the limits.
    pub fn put(&mut self, hash: u64, value: u64) {
        let pair = (cut(hash, self.bits), value);
        self.sorted.insert(self.sorted.partition_point(|&other| other < pair), pair);
    }

    /// Adds a pair, if the limits allow it.
    pub fn insert(&mut self, hash: u64, value: u64, max_capacity: usize) -> Result<(), Refusal> {
        if !self.fits(value) {
            Err(Refusal::TooWide)
        } else if self.sorted.len() >= max_capacity {
            Err(Refusal::Full)
        } else if self.places(hash).len() as u64 >= MAX_COPIES {
            Err(Refusal::TooMany)
        } else {
            self.put(hash, value);
            Ok(())
        }
    }

    /// Takes out one copy, if there is one.
    pub fn remove(&mut self, hash: u64, value: u64) -> bool {
        let found = self.sorted.binary_search(&(cut(hash, self.bits), value));
        found.map(|index| self.sorted.remove(index)).is_ok()
    }

    /// These pairs and `more`, with fingerprints of `bits`.
    pub fn with(&self, more: &[(u64, u64)], bits: u32) -> Pairs {
        let all = self.sorted.iter().chain(more);
        let mut sorted: Vec<_> = all.map(|&(hash, value)| (cut(hash, bits), value)).collect();
        sorted.sort();
        Pairs { bits, sorted, ..*self }
    }

    /// Panics unless every lookup of `hashes` in `map` gives these pairs' answer.
    #[track_caller]
    pub fn check(&self, map: &rsqf::RsqfMapView<'_>, hashes: &[u64]) {
        let expected: Vec<Vec<u64>> = hashes.iter().map(|&hash| self.get(hash)).collect();
        let (mut batch, mut found) = (Vec::new(), vec![false; hashes.len()]);
        let keys: Vec<_> = hashes.iter().map(|&hash| crate::filter::Hashed(hash)).collect();
        map.get_many(&keys, |i, values| batch.push((i, values.collect::<Vec<_>>())));
        assert!(batch.into_iter().eq(expected.iter().cloned().enumerate()));
        map.contains_hashes(hashes, &mut found);
        let mut masks = vec![0; hashes.len()];
        assert_eq!(map.mask_many(&keys, &mut masks).is_ok(), self.value_bits <= 6);
        for (i, (&hash, values)) in hashes.iter().zip(&expected).enumerate() {
            let own = map.get_hash(hash);
            let (least, most) = own.size_hint();
            assert!((least..=most.unwrap_or(usize::MAX)).contains(&values.len()));
            assert_eq!(own.clone().count(), values.len());
            assert_eq!(&own.collect::<Vec<_>>(), values, "{hash:#x} in {map:?}");
            assert_eq!([map.contains_hash(hash), found[i]], [!values.is_empty(); 2]);
            for value in [0, 1 << self.value_bits].iter().chain(values.last()) {
                assert_eq!(map.contains_pair_hash(hash, *value), values.contains(value));
            }
            if let Ok(mask) = map.mask_hash(hash) {
                assert_eq!([mask, masks[i]], [values.iter().fold(0, |mask, v| mask | 1 << v); 2]);
            }
        }
    }
}
