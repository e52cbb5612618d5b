//! What the calls on a whole filter of one table must give.

use super::{Expected, MAX_CAPACITY, MAX_COPIES, Reference, Refusal, Table, refuse};
use crate::filter::{Call, Kind, Make};
use crate::program::{Combination, Rule, relabel};

/// Each entry of `own` with the count that `rule` makes of its own, and of all those in `other` that
/// share its top `bits`.
fn recounted(own: &Table, other: &Table, bits: u32, rule: fn(u128, u128) -> u128) -> Table {
    let other = other.like(bits, other.entries());
    own.like(own.bits, own.entries().map(|(hash, n)| (hash, rule(n, other.count(hash)))))
}

/// What both have, with the longer fingerprints.
pub(super) fn intersection(a: &Table, b: &Table) -> Table {
    let (fine, coarse) = if a.bits >= b.bits { (a, b) } else { (b, a) };
    recounted(fine, coarse, coarse.bits, u128::min)
}

impl Reference {
    /// The same settings, with `table`. A set keeps one copy of each entry.
    fn with(&self, table: Table) -> Reference {
        let most = if self.kind == Kind::Set { 1 } else { u128::MAX };
        let table = table.like(table.bits, table.entries().map(|(hash, n)| (hash, n.min(most))));
        Reference { tables: vec![table], ..*self }
    }

    /// The same, with no room for more unless it is exact.
    fn fitted(self) -> Reference {
        Reference { max: if self.kind == Kind::Exact { MAX_CAPACITY } else { self.keys() }, ..self }
    }

    /// The promise that a call which names `rate` makes.
    pub(super) fn named(&self, rate: f64) -> f64 {
        rate.min(self.rate.max(0.25))
    }

    /// The share of all fingerprints that it may have when full.
    fn share_when_full(&self) -> f64 {
        if self.kind == Kind::Exact {
            0.0
        } else {
            (self.max as f64 * 0.5f64.powi(self.shortest() as i32)).min(1.0)
        }
    }

    fn checked(self) -> Expected<Reference> {
        refuse([(self.share_when_full() > self.rate, Refusal::RateTooHigh)]).map(|()| self)
    }

    fn with_max(&self, keys: usize, max: usize) -> Expected<Reference> {
        refuse([(keys < self.keys(), Refusal::InvalidParameter)])?;
        Reference { max, ..self.clone() }.checked()
    }

    /// What `retain`, `map_counts` or `map_values` leaves.
    fn recounted(&self, rule: Rule) -> Reference {
        let (table, mut new) = (&self.tables[0], rule.counter());
        let values = 1 << table.value_bits;
        let entries = table.entries().map(|(hash, n)| match rule {
            Rule::Times(factor) if self.kind == Kind::Pairs => {
                (hash - hash % values + relabel(hash % values, factor) % values, n)
            }
            _ if self.counts() => (hash, new(hash, n as u64).into()),
            _ => (hash, (0..n).filter(|_| new(hash, 1) > 0).count() as u128),
        });
        self.with(table.like(table.bits, entries))
    }

    /// No fingerprint is cut below 8 bits.
    fn at_rate(&self, rate: f64) -> Expected<Reference> {
        let (whole, table) =
            (Reference { rate, ..self.clone() }.fitted().checked()?, &self.tables[0]);
        let needed = (self.keys().max(1) as f64 / rate).log2().ceil() as u32;
        Ok(whole.with(table.like(needed.max(8).min(table.bits), table.entries())).fitted())
    }

    /// Refuses an operand that is not of its sort.
    pub(super) fn check_takes(&self, other: &Reference) -> Expected<()> {
        let shape = |of: &Reference| {
            of.tables.first().map_or(0, |table| {
                if of.kind == Kind::Exact { table.bits } else { table.value_bits }
            })
        };
        refuse([
            (other.kind == Kind::Set && self.kind != Kind::Set, Refusal::WrongKind),
            (shape(self) != shape(other), Refusal::Incompatible),
        ])
    }

    /// The fingerprint lengths of those of the two that hold anything, or else its own.
    fn lengths(&self, other: &Reference) -> Vec<u32> {
        let in_use = Vec::from_iter(
            [self, other].into_iter().filter(|one| one.total() > 0).map(Reference::shortest),
        );
        if in_use.is_empty() { vec![self.shortest()] } else { in_use }
    }

    /// The sum of itself and so many `times` the other, with at least the room that it has, and
    /// fingerprints of at most `bits`.
    fn merged(&self, other: &Reference, times: usize, bits: u32) -> Expected<Reference> {
        self.check_takes(other)?;
        let (own, theirs) =
            (&self.tables[0], other.tables[0].entries().map(|(hash, n)| (hash, n * times as u128)));
        let sum = self.with(own.like(
            self.lengths(other).into_iter().fold(bits, u32::min),
            own.entries().chain(theirs),
        ));
        let (most, sum) =
            (sum.tables[0].most_copies(), Reference { max: self.max.max(sum.keys()), ..sum });
        refuse([
            (sum.share_when_full() > sum.rate, Refusal::RateTooHigh),
            (most > MAX_COPIES && !self.counts(), Refusal::TooManyCopies),
            (most > u64::MAX.into(), Refusal::CountOverflow),
        ])?;
        Ok(sum)
    }

    /// [`Self::merged`], which rewrites nothing for an empty filter.
    fn merge(&self, other: &Reference, times: usize) -> Expected<Reference> {
        self.check_takes(other)?;
        if other.total() == 0 {
            self.clone().checked()
        } else {
            let mut sum = self.merged(other, times, self.shortest())?;
            if sum.max > self.max && self.kind != Kind::Exact {
                let own = if self.total() == 0 { 0 } else { self.max };
                let allowed = (sum.rate * 2f64.powi(sum.shortest() as i32)) as usize;
                sum.max = sum.max.max((own + times * other.max).min(allowed));
            }
            Ok(sum)
        }
    }

    fn united(&self, other: &Reference) -> Expected<Reference> {
        let (own, theirs) = (&self.tables[0], &other.tables[0]);
        self.check_takes(other)?;
        self.merge(&other.with(recounted(theirs, own, own.bits, u128::saturating_sub)), 1)
    }

    pub(super) fn whole_call(
        &self,
        call: &Call<'_>,
        capacity: usize,
    ) -> Option<Expected<Reference>> {
        let (table, is_exact) = (&self.tables[0], self.kind == Kind::Exact);
        let at = |rate| Reference { rate: self.named(rate), ..self.clone() };
        Some(match *call {
            // A filter that was allowed to grow still is.
            Call::Resize(keys) => {
                self.with_max(keys, if self.max > capacity { self.max.max(keys) } else { keys })
            }
            Call::SetMax(keys) => self.with_max(keys, keys),
            Call::Reserve(more) => {
                refuse([(self.keys() + more > self.max, Refusal::Full)]).map(|()| self.clone())
            }
            Call::Shrink => Ok(self.clone()),
            Call::Recount(rule) => Ok(self.recounted(rule)),
            Call::Clear => Ok(self.with(table.like(table.bits, []))),
            Call::Merge(other, _) | Call::MergeWithin(other, _)
                if other.reference.ladder.is_some() =>
            {
                return None;
            }
            Call::Merge(other, times) => self.merge(other.reference, times),
            Call::UnionWith(other) if is_exact => self.united(other.reference),
            _ if is_exact => return None,
            Call::SetRate(rate) => at(rate).checked(),
            Call::ShrinkToRate(rate) => self.at_rate(self.named(rate)),
            Call::MergeWithin(other, rate) => at(rate).merge(other.reference, 1),
            _ => return None,
        })
    }

    fn intersection(&self, other: &Reference) -> Expected<Reference> {
        self.check_takes(other)?;
        let (both, longest) = (
            intersection(&self.tables[0], &other.tables[0]),
            self.lengths(other).into_iter().max().unwrap(),
        );
        Ok(Reference {
            rate: self.rate.max(other.rate),
            ..self.with(both.like(longest, both.entries()))
        }
        .fitted())
    }

    /// It takes a set too, which has no more than one copy of each of its keys.
    fn difference(&self, other: &Reference, rule: fn(u128, u128) -> u128) -> Expected<Reference> {
        let (own, theirs, is_exact) = (&self.tables[0], &other.tables[0], self.kind == Kind::Exact);
        let is_coarser = theirs.bits < own.bits && theirs.total() > 0;
        refuse([(is_coarser || is_exact && theirs.bits != own.bits, Refusal::Incompatible)])?;
        let is_within =
            theirs.like(own.bits, theirs.entries()).entries().all(|(hash, n)| n <= own.count(hash));
        refuse([(!is_within && !is_exact, Refusal::NotASubset)])?;
        Ok(self.with(recounted(own, theirs, own.bits, rule)).fitted())
    }

    /// The new filter, unless such a one cannot make it.
    pub fn make(&self, make: &Make<'_>) -> Option<Expected<Reference>> {
        use {Combination::*, Kind::*};
        if self.ladder.is_some() {
            return self.scalable_make(make);
        }
        let table = &self.tables[0];
        Some(match (*make, self.kind) {
            (Make::EmptyLike, _) => Ok(self.with(table.like(table.bits, []))),
            (Make::IntoSet, Copies) => {
                Ok(Reference { kind: Set, ..self.clone() }.with(table.clone()))
            }
            (Make::OtherLayout, Copies | Set) => Ok(self.clone()),
            (Make::Merged(other, _) | Make::Combine(other, _), _)
                if other.reference.ladder.is_some() =>
            {
                return None;
            }
            (Make::Merged(other, times), _) => {
                let empty =
                    Reference { rate: self.rate.max(other.reference.rate), max: 0, ..self.clone() };
                empty.merged(other.reference, times, 64).map(Reference::fitted)
            }
            (Make::Combine(other, Intersection), Copies | Set | Counts | Exact) => {
                self.intersection(other.reference)
            }
            (Make::Combine(other, Difference), Copies | Counts | Exact) => {
                self.difference(other.reference, u128::saturating_sub)
            }
            (Make::Combine(other, Without), Exact) => {
                self.difference(other.reference, |own, theirs| own * u128::from(theirs == 0))
            }
            (Make::Combine(other, Union), Exact) => {
                self.united(other.reference).map(Reference::fitted)
            }
            _ => return None,
        })
    }

    /// The sum of the products of the counts, up to `u128::MAX`.
    pub fn inner_product(&self, other: &Reference) -> Expected<u128> {
        self.check_takes(other)?;
        let bits = self.lengths(other).into_iter().min().unwrap();
        let [own, theirs] = [self, other].map(|one| Table::of(bits, 0, one.tables[0].entries()));
        Ok(own
            .entries()
            .map(|(hash, n)| n.saturating_mul(theirs.count(hash)))
            .fold(0, u128::saturating_add))
    }
}
