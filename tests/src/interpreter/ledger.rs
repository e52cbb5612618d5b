//! The keys themselves, none of which a filter may lose.
//!
//! This knows nothing of how a filter works. A key leaves it only when it is removed, or by one of the
//! two ways that the manual gives to lose one: removing a key that was never added, and dropping
//! fingerprints on purpose.

use crate::filter::{Call, Kind, Make, Reply};
use crate::program::{Combination, Rule, relabel};
use crate::reference::{Reference, Table, cut};

/// The whole hash of each key, and how many times it is owed.
#[derive(Clone)]
pub struct Ledger(pub Table);

impl Ledger {
    pub fn new() -> Ledger {
        Ledger(Table::of::<u64>(64, 0, []))
    }

    /// Notes that `n` of a key have gone into a filter that was `before`.
    pub fn add(&mut self, before: &Reference, hash: u64, n: u128) {
        // An exact filter's key has no more bits than its fingerprint.
        let hash = if before.kind == Kind::Exact { cut(hash, before.shortest()) } else { hash };
        let sum = self.0.count(hash) + n;
        self.0.put(hash, if before.kind == Kind::Set { sum.min(1) } else { sum });
    }

    /// Gives up every key whose top `bits` are those of `hash`.
    fn forgive(&mut self, hash: u64, bits: u32) {
        Vec::from_iter(self.0.starting(hash, bits))
            .into_iter()
            .for_each(|(hash, _)| self.0.put(hash, 0));
    }

    /// Takes `n` of a key, and says whether they had been added.
    fn remove(&mut self, hash: u64, n: u128, shortest: u32) -> bool {
        let left = self.0.count(hash).checked_sub(n);
        match left {
            Some(left) => self.0.put(hash, left),
            None => self.forgive(hash, shortest),
        }
        left.is_some()
    }

    /// Follows a call on keys that has succeeded. `shortest` was the filter's shortest fingerprint.
    pub fn follow(&mut self, call: &Call<'_>, reply: &Reply, after: &Reference, shortest: u32) {
        match *call {
            Call::Add(hash, n) => self.add(after, hash, n.into()),
            Call::AddAll(entries, _) => {
                entries.iter().for_each(|&(hash, n)| self.add(after, hash, n.into()))
            }
            Call::Remove(hash, n) => _ = self.remove(hash, n.into(), shortest),
            Call::RemoveAll(hashes, _) => {
                hashes.iter().for_each(|&hash| _ = self.remove(hash, 1, shortest))
            }
            Call::Set(hash, n) if after.kind == Kind::Exact => {
                self.forgive(hash, shortest);
                self.add(after, hash, n.into());
            }
            Call::Set(hash, value) if self.remove(hash, 1, shortest) => {
                assert_eq!(*reply, true.into(), "a pair was lost");
                let value_bits = after.tables[0].value_bits;
                self.add(after, hash >> value_bits << value_bits | value, 1);
            }
            Call::Clear => *self = Ledger::new(),
            _ => {}
        }
    }

    /// Follows a `retain`, a `map_counts` or a `map_values`.
    pub fn recount(&mut self, rule: Rule, before: &Reference, after: &Reference) {
        let values = 1 << before.tables[0].value_bits;
        let kept = self.0.entries().filter_map(|(hash, n)| match rule {
            Rule::Times(factor) if before.kind == Kind::Pairs => {
                Some((hash - hash % values + relabel(hash % values, factor) % values, n))
            }
            _ => (after.count(hash) >= before.count(hash)).then_some((hash, n)),
        });
        self.0 = Table::of(64, 0, kept);
    }

    /// Follows a merge with so many `times` the keys of `other`.
    pub fn merge(&mut self, other: &Ledger, times: usize, after: &Reference) {
        other.0.entries().for_each(|(hash, n)| self.add(after, hash, n * times as u128));
    }

    /// Follows a union, in which each key has its larger count.
    pub fn unite(&mut self, other: &Ledger) {
        other.0.entries().for_each(|(hash, n)| self.0.put(hash, n.max(self.0.count(hash))));
    }

    /// Follows the making of `after`, from this filter and perhaps one with the keys of `other`.
    pub fn follow_make(&mut self, make: &Make<'_>, other: &Ledger, after: &Reference) {
        let own = std::mem::replace(self, Ledger::new());
        let theirs = |hash| other.0.count(hash);
        match *make {
            Make::EmptyLike => {}
            Make::Combine(_, Combination::Intersection) => {
                own.0.entries().for_each(|(hash, n)| self.add(after, hash, n.min(theirs(hash))))
            }
            _ => self.merge(&own, 1, after),
        }
        match *make {
            Make::Merged(_, times) => self.merge(other, times, after),
            Make::Combine(_, Combination::Union) => self.unite(other),
            Make::Combine(
                operand,
                combination @ (Combination::Difference | Combination::Without),
            ) => {
                // What the other filter has beyond its own keys is as good as never added here.
                let (table, bits) = (&operand.reference.tables[0], after.shortest());
                for (hash, n) in table.entries() {
                    let keys = Vec::from_iter(other.0.starting(hash, table.bits));
                    if combination == Combination::Without
                        || keys.iter().map(|key| key.1).sum::<u128>() < n
                    {
                        self.forgive(hash, bits);
                    }
                    keys.into_iter().for_each(|(key, n)| _ = self.remove(key, n, bits));
                }
            }
            _ => {}
        }
    }
}
