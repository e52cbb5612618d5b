//! What a scalable filter must answer, from a count of each fingerprint of each length.

use super::{Refusal, cut};
use crate::reference::MAX_COPIES;
use rsqf::{RsqfView, ScalableRsqfView};
use std::collections::BTreeMap;

/// The copies of each fingerprint, by its length and then its value.
#[derive(Clone, Debug, PartialEq)]
pub struct Prefixes {
    copies: BTreeMap<(u32, u64), u64>,
    /// How many copies there are of each length.
    lens: [u64; 65],
    /// The length and the quota of each rung, by docs/scalable.md.
    rungs: Vec<(u32, u64)>,
}

impl Prefixes {
    /// What `filter` lists.
    pub fn of(filter: &ScalableRsqfView<'_>) -> Prefixes {
        let (rate, mut rungs) = (filter.promised_rate(), Vec::new());
        for number in 0..5 {
            let bits = (16 + 6 * number + (5.0 / rate).log2().ceil() as u32).min(64);
            let share = if bits == 64 { rate - rate / 5.0 * f64::from(number) } else { rate / 5.0 };
            rungs.push((bits, (share * 2f64.powi(bits as i32)) as u64));
        }
        rungs.dedup_by_key(|rung| rung.0);
        let mut prefixes = Prefixes { copies: BTreeMap::new(), lens: [0; 65], rungs };
        filter.tables().for_each(|table| prefixes.merge(&table));
        prefixes
    }

    fn put(&mut self, bits: u32, hash: u64) {
        *self.copies.entry((bits, cut(hash, bits))).or_default() += 1;
        self.lens[bits as usize] += 1;
    }

    /// The lengths at which `hash` is there, the shortest first.
    fn matches(&self, hash: u64) -> impl DoubleEndedIterator<Item = u32> {
        let in_use = (1..=64).filter(|&bits| self.lens[bits as usize] > 0);
        in_use.filter(move |&bits| self.copies.contains_key(&(bits, cut(hash, bits))))
    }

    /// Whether any fingerprint begins `hash`.
    pub fn contains(&self, hash: u64) -> bool {
        self.matches(hash).next().is_some()
    }

    /// The length of the first rung with room, and that room.
    pub fn open_rung(&self) -> Option<(u32, u64)> {
        let room =
            |&(bits, quota): &(u32, u64)| (bits, quota.saturating_sub(self.lens[bits as usize]));
        self.rungs.iter().map(room).find(|rung| rung.1 > 0)
    }

    /// Adds a copy, unless `if_absent` and it seems to be there. Says whether it did.
    pub fn insert(&mut self, hash: u64, if_absent: bool) -> Result<bool, Refusal> {
        if if_absent && self.contains(hash) {
            return Ok(false);
        }
        let bits = self.open_rung().ok_or(Refusal::Full)?.0;
        if self.copies.get(&(bits, cut(hash, bits))) >= Some(&MAX_COPIES) {
            return Err(Refusal::TooMany);
        }
        self.put(bits, hash);
        Ok(true)
    }

    /// Takes out the longest match, if there is one.
    pub fn remove(&mut self, hash: u64) -> bool {
        let Some(bits) = self.matches(hash).next_back() else { return false };
        let key = (bits, cut(hash, bits));
        let left = self.copies.remove(&key).unwrap() - 1;
        self.copies.extend((left > 0).then_some((key, left)));
        self.lens[bits as usize] -= 1;
        true
    }

    /// Adds every copy in `table`.
    pub fn merge(&mut self, table: &RsqfView<'_>) {
        table.hashes().for_each(|hash| self.put(table.fingerprint_bits(), hash));
    }

    /// Leaves one copy of each fingerprint that no shorter one begins.
    pub fn thin(&mut self) {
        let all = std::mem::take(&mut self.copies);
        self.lens = [0; 65];
        for (bits, hash) in all.into_keys() {
            if !self.contains(hash) {
                self.put(bits, hash);
            }
        }
    }

    /// Panics unless `filter` lists these fingerprints.
    #[track_caller]
    pub fn check_contents(&self, filter: &ScalableRsqfView<'_>) {
        let mut tables: Vec<_> = filter.tables().collect();
        tables.reverse();
        let listed =
            tables.iter().flat_map(|t| t.hashes().map(|hash| (t.fingerprint_bits(), hash)));
        let copies = self.copies.iter().flat_map(|(&key, &count)| (0..count).map(move |_| key));
        assert!(listed.eq(copies), "{filter:?}");
        assert_eq!(filter.len() as u64, self.lens.iter().sum());
    }

    /// Panics unless every lookup of `hashes` in `filter` gives these fingerprints' answer.
    #[track_caller]
    pub fn check(&self, filter: &ScalableRsqfView<'_>, hashes: &[u64]) {
        let keys: Vec<_> = hashes.iter().map(|&hash| crate::filter::Hashed(hash)).collect();
        let (mut by_hash, mut by_key) = (vec![true; hashes.len()], vec![false; hashes.len()]);
        filter.contains_hashes(hashes, &mut by_hash);
        filter.contains_many(&keys, &mut by_key);
        for (i, &hash) in hashes.iter().enumerate() {
            let answers = [filter.contains_hash(hash), by_hash[i], by_key[i]];
            assert_eq!(answers, [self.contains(hash); 3], "{hash:#x} in {filter:?}");
        }
    }
}
