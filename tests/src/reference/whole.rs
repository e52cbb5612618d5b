//! What the calls on whole filters must give.

use super::{Multiset, Refusal};
use crate::filter::Kind;
use crate::program::{Combination, Rule};
use std::collections::BTreeMap;

impl Multiset {
    /// What `retain` or `map_counts` leaves.
    pub fn recounted(&self, rule: Rule) -> Self {
        let copies = self.kind == Kind::Membership;
        let entries = self.entries().flat_map(|(hash, n)| match copies {
            true => vec![(hash, 1); n as usize],
            false => vec![(hash, n)],
        });
        let most = if copies { 1 } else { u64::MAX };
        let new =
            entries.enumerate().map(|(i, (hash, n))| (hash, rule.count(i, hash, n).min(most)));
        Self::of(self.kind, self.bits, new).unwrap()
    }

    /// What `shrink_to_rate` leaves. No fingerprint is cut below 8 bits.
    pub fn at_rate(&self, rate: f64) -> Result<Self, Refusal> {
        if self.rate_when(self.keys()) > rate {
            return Err(Refusal::RateTooHigh);
        }
        let needed = (self.keys().max(1) as f64 / rate.min(0.25)).log2().ceil() as u32;
        Self::of(self.kind, needed.max(8).min(self.bits), self.entries())
    }

    /// The length of the fingerprints in a combination of `all`.
    fn common_bits(all: &[&Multiset]) -> Result<u32, Refusal> {
        if all.iter().any(|one| one.kind == Kind::Exact && one.bits != all[0].bits) {
            return Err(Refusal::Incompatible);
        }
        let in_use = all.iter().filter(|one| one.total > 0).map(|one| one.bits);
        Ok(in_use.min().unwrap_or(all[0].bits))
    }

    fn within_rate(self) -> Result<Self, Refusal> {
        if self.rate_when(self.keys()) > 0.25 { Err(Refusal::RateTooHigh) } else { Ok(self) }
    }

    /// The sum of `all`.
    pub fn merged(all: &[&Multiset]) -> Result<Self, Refusal> {
        let entries = all.iter().flat_map(|one| one.entries());
        Self::of(all[0].kind, Self::common_bits(all)?, entries)?.within_rate()
    }

    /// The sum of both. An empty `other` changes nothing, whatever the rate is.
    pub fn merge(&self, other: &Multiset) -> Result<Self, Refusal> {
        Self::common_bits(&[self, other])?;
        if other.total > 0 { Self::merged(&[self, other]) } else { Ok(self.clone()) }
    }

    /// The sum of both, if it has at most this rate with `max` keys or all that it holds.
    pub fn merge_within(&self, other: &Multiset, max: usize, rate: f64) -> Result<Self, Refusal> {
        let (bits, rate) = (Self::common_bits(&[self, other])?, rate.min(0.25));
        if bits < self.bits && Multiset::new(self.kind, bits).rate_with(max) > rate {
            return Err(Refusal::RateTooHigh);
        }
        let sum = Self::of(self.kind, bits, self.entries().chain(other.entries()))?;
        if sum.rate_when(max.max(sum.keys())) > rate { Err(Refusal::RateTooHigh) } else { Ok(sum) }
    }

    /// What `union_with` leaves of a filter for `max` keys.
    pub fn united(&self, other: &Multiset, max: usize) -> Result<Self, Refusal> {
        if Self::common_bits(&[self, other])? < self.bits {
            return Err(Refusal::Incompatible);
        }
        let mut united = Multiset::new(self.kind, self.bits);
        for (hash, [left, right]) in self.aligned_at(other, self.bits) {
            let most = if self.kind == Kind::Membership { 1 } else { u64::MAX };
            united.put(hash, left.max(right).min(most.into()) as u64);
        }
        if united.keys() > max { united.within_rate() } else { Ok(united) }
    }

    /// Each fingerprint of `bits`, with its count on both sides.
    fn aligned_at(&self, other: &Multiset, bits: u32) -> BTreeMap<u64, [u128; 2]> {
        let (common, mut both) =
            (Multiset::new(self.kind, bits), BTreeMap::<u64, [u128; 2]>::new());
        for (side, one) in [self, other].into_iter().enumerate() {
            for (hash, count) in one.entries() {
                both.entry(common.fingerprint(hash)).or_default()[side] += u128::from(count);
            }
        }
        both
    }

    /// The result of a set operation.
    pub fn combine(&self, other: &Multiset, combination: Combination) -> Result<Self, Refusal> {
        let short = Multiset::new(self.kind, Self::common_bits(&[self, other])?);
        let both = self.aligned_at(other, short.bits);
        let cut = |rule: fn(u128, u128) -> u128| {
            both.iter().map(|(&h, &[a, b])| (h, rule(a, b))).collect()
        };
        let whole = |one: &Multiset, side: usize, rule: fn(u128, u128) -> u128| {
            let count = |hash, n: u64| rule(n.into(), both[&short.fingerprint(hash)][1 - side]);
            one.entries().map(|(hash, n)| (hash, count(hash, n))).collect()
        };
        let in_use = [self, other].into_iter().filter(|one| one.total > 0);
        let long = in_use.map(|one| one.bits).max().unwrap_or(self.bits);
        let (bits, counts): (u32, Vec<(u64, u128)>) = match combination {
            Combination::Union if self.kind == Kind::Membership => (short.bits, cut(|_, _| 1)),
            Combination::Union => (short.bits, cut(u128::max)),
            Combination::Difference => (short.bits, cut(u128::saturating_sub)),
            Combination::Intersection if self.bits == long => (long, whole(self, 0, u128::min)),
            Combination::Intersection => (long, whole(other, 1, u128::min)),
            Combination::Without => {
                (self.bits, whole(self, 0, |own, theirs| own * u128::from(theirs == 0)))
            }
        };
        let mut result = Multiset::new(self.kind, bits);
        for (hash, count) in counts {
            result.put(hash, count.try_into().or(Err(Refusal::CountOverflow))?);
        }
        result.within_rate()
    }

    /// The sum of the products of the counts, up to `u128::MAX`.
    pub fn inner_product(&self, other: &Multiset) -> Result<u128, Refusal> {
        let products = self
            .aligned_at(other, Self::common_bits(&[self, other])?)
            .into_values()
            .map(|[a, b]| a.saturating_mul(b));
        Ok(products.fold(0, u128::saturating_add))
    }
}
