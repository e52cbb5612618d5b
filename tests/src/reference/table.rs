//! An exact multiset of fingerprints of one length.

use std::collections::BTreeMap;

/// A count for each fingerprint. In a map's, each of the fingerprint's values has its own.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Table {
    /// The length of a fingerprint.
    pub bits: u32,
    /// The low bits of a hash that are a value.
    pub value_bits: u32,
    counts: BTreeMap<u64, u128>,
    total: u128,
}

/// `hash` with all but its top `bits` cleared.
pub fn cut(hash: u64, bits: u32) -> u64 {
    hash >> (64 - bits) << (64 - bits)
}

impl Table {
    /// The sum of `entries`, with their hashes cut to `bits`.
    pub fn of<N: Into<u128>>(
        bits: u32,
        value_bits: u32,
        entries: impl IntoIterator<Item = (u64, N)>,
    ) -> Table {
        let mut table = Table { bits, value_bits, counts: BTreeMap::new(), total: 0 };
        entries.into_iter().for_each(|(hash, n)| table.put(hash, table.count(hash) + n.into()));
        table
    }

    /// The same for a table with this one's values.
    pub fn like(&self, bits: u32, entries: impl IntoIterator<Item = (u64, u128)>) -> Table {
        Table::of(bits, self.value_bits, entries)
    }

    fn entry(&self, hash: u64) -> u64 {
        cut(hash, self.bits) | (hash % (1 << self.value_bits))
    }

    /// The count of the entry for `hash`.
    pub fn count(&self, hash: u64) -> u128 {
        self.counts.get(&self.entry(hash)).copied().unwrap_or(0)
    }

    /// Sets that count.
    pub fn put(&mut self, hash: u64, count: u128) {
        let old = match count {
            0 => self.counts.remove(&self.entry(hash)),
            _ => self.counts.insert(self.entry(hash), count),
        };
        self.total = self.total - old.unwrap_or(0) + count;
    }

    /// Each entry and its count, ascending.
    pub fn entries(&self) -> impl Iterator<Item = (u64, u128)> + Clone + '_ {
        self.counts.iter().map(|(&hash, &count)| (hash, count))
    }

    /// The entries whose top `bits` are those of `hash`.
    pub fn starting(&self, hash: u64, bits: u32) -> impl Iterator<Item = (u64, u128)> + '_ {
        let first = cut(hash, bits);
        self.counts.range(first..=first | !cut(u64::MAX, bits)).map(|(&hash, &count)| (hash, count))
    }

    /// The copies of the fingerprint of `hash`, with any value.
    pub fn copies(&self, hash: u64) -> u128 {
        self.starting(hash, self.bits).map(|entry| entry.1).sum()
    }

    /// The most copies that any fingerprint has.
    pub fn most_copies(&self) -> u128 {
        Table::of(self.bits, 0, self.entries()).counts.into_values().max().unwrap_or(0)
    }

    /// The number of entries.
    pub fn distinct(&self) -> usize {
        self.counts.len()
    }

    /// The sum of the counts.
    pub fn total(&self) -> u128 {
        self.total
    }
}
