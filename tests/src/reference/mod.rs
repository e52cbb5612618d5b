//! The first reference: an exact multiset of fingerprints, and what each call must do to it.

mod whole;

use crate::filter::Kind;
use rsqf::Error;
use std::collections::BTreeMap;

/// The most copies of a key that `Rsqf::insert` accepts.
pub const MAX_COPIES: u64 = 1024;

/// The variant of an [`Error`] that a well-formed call can give.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Refusal {
    Full,
    TooManyCopies,
    CountOverflow,
    RateTooHigh,
    Incompatible,
    InvalidParameter,
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        match error {
            Error::Full { .. } => Refusal::Full,
            Error::TooManyCopies { .. } => Refusal::TooManyCopies,
            Error::CountOverflow { .. } => Refusal::CountOverflow,
            Error::RateTooHigh { .. } => Refusal::RateTooHigh,
            Error::DifferentSeeds { .. } | Error::Incompatible { .. } => Refusal::Incompatible,
            Error::InvalidParameter { .. } => Refusal::InvalidParameter,
            other => panic!("no well-formed call may give this: {other}"),
        }
    }
}

/// A count for each fingerprint.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Multiset {
    /// Whose rules it follows.
    pub kind: Kind,
    /// The length of a fingerprint.
    pub bits: u32,
    counts: BTreeMap<u64, u64>,
    total: u128,
}

impl Multiset {
    /// An empty one.
    pub fn new(kind: Kind, bits: u32) -> Self {
        Multiset { kind, bits, counts: BTreeMap::new(), total: 0 }
    }

    /// The sum of `entries`, with their hashes cut to `bits`.
    pub fn of(
        kind: Kind,
        bits: u32,
        entries: impl IntoIterator<Item = (u64, u64)>,
    ) -> Result<Self, Refusal> {
        let mut sum = Multiset::new(kind, bits);
        for (hash, n) in entries {
            sum.put(hash, sum.count(hash).checked_add(n).ok_or(Refusal::CountOverflow)?);
        }
        Ok(sum)
    }

    fn fingerprint(&self, hash: u64) -> u64 {
        hash >> (64 - self.bits) << (64 - self.bits)
    }

    /// The count of the fingerprint of `hash`.
    pub fn count(&self, hash: u64) -> u64 {
        self.counts.get(&self.fingerprint(hash)).copied().unwrap_or(0)
    }

    /// What a lookup answers: a membership filter stops at 1.
    pub fn answer(&self, hash: u64) -> u64 {
        if self.kind == Kind::Membership { self.count(hash).min(1) } else { self.count(hash) }
    }

    /// Each fingerprint and its count, ascending.
    pub fn entries(&self) -> impl Iterator<Item = (u64, u64)> + '_ {
        self.counts.iter().map(|(&hash, &count)| (hash, count))
    }

    /// The sum of the counts.
    pub fn total(&self) -> u128 {
        self.total
    }

    /// What a capacity limits: copies in a membership filter, and otherwise fingerprints.
    pub fn keys(&self) -> usize {
        if self.kind == Kind::Membership { self.total as usize } else { self.counts.len() }
    }

    /// Sets a count, with no limit.
    pub fn put(&mut self, hash: u64, count: u64) {
        let fingerprint = self.fingerprint(hash);
        let old = match count {
            0 => self.counts.remove(&fingerprint),
            _ => self.counts.insert(fingerprint, count),
        };
        self.total = self.total - u128::from(old.unwrap_or(0)) + u128::from(count);
    }

    /// Sets a count, unless that takes the keys past `capacity`.
    pub fn set(&mut self, hash: u64, count: u64, capacity: usize) -> Result<(), Refusal> {
        let (old, copies) = (self.count(hash), self.kind == Kind::Membership);
        if count > old && (old == 0 || copies) && self.keys() >= capacity {
            return Err(Refusal::Full);
        } else if count > old && copies && count > MAX_COPIES {
            return Err(Refusal::TooManyCopies);
        }
        self.put(hash, count);
        Ok(())
    }

    /// Adds to a count, and returns [`Self::answer`].
    pub fn add(&mut self, hash: u64, n: u64, capacity: usize) -> Result<u64, Refusal> {
        self.set(hash, self.count(hash).checked_add(n).ok_or(Refusal::CountOverflow)?, capacity)?;
        Ok(self.answer(hash))
    }

    /// Adds all of `entries` or none.
    pub fn add_all(&mut self, entries: &[(u64, u64)], capacity: usize) -> Result<(), Refusal> {
        if self.kind == Kind::Membership && self.keys() + entries.len() > capacity {
            return Err(Refusal::Full);
        }
        let mut after = self.clone();
        entries.iter().try_for_each(|&(hash, n)| after.add(hash, n, capacity).map(drop))?;
        *self = after;
        Ok(())
    }

    /// Takes from a count. Returns what is left, or for membership whether there was a copy.
    pub fn remove(&mut self, hash: u64, n: u64) -> u64 {
        let old = self.count(hash);
        self.put(hash, old.saturating_sub(n));
        if self.kind == Kind::Membership { old.min(1) } else { self.count(hash) }
    }

    /// The false-positive rate with this many [`Self::keys`].
    pub fn rate_with(&self, keys: usize) -> f64 {
        let (keys, one) = (keys as f64, 0.5f64.powi(self.bits as i32));
        match self.kind {
            Kind::Membership => -(keys * (-one).ln_1p()).exp_m1(),
            Kind::Counting => (keys * one).min(1.0),
            Kind::Exact => 0.0,
        }
    }

    /// The rate by which room for `keys` is judged. The copies already held count once.
    pub fn rate_when(&self, keys: usize) -> f64 {
        let held = self.counts.len() as f64 * 0.5f64.powi(self.bits as i32);
        let coming = self.rate_with(keys.saturating_sub(self.keys()));
        match self.kind {
            Kind::Membership => self.rate_with(keys).min(held + coming - held * coming),
            _ => self.rate_with(keys),
        }
    }

    /// The false-positive rate that the filter must state.
    pub fn rate(&self) -> f64 {
        self.rate_with(self.keys())
    }
}
