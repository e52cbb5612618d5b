//! All that a table knows of itself but its size and its entries, and the rate that it promises.

use crate::error::invalid;
use crate::lumps::Lumps;
use crate::sizing::{self, DEFAULT_SEED, MAX_CAPACITY, MAX_RATE};
use crate::{Error, Format, Result};
use rsqf_kernel::Geometry;
use rsqf_kernel::arch::Token;

/// A filter's settings, once they are checked.
///
/// The promise is that `rate_with(max_capacity)` is at most `rate`. Whatever changes one of the
/// three or shortens the fingerprints goes through `checked`.
#[derive(Clone, Copy)]
pub struct Config {
    pub format: &'static Format,
    pub seed: u64,
    pub capacity: usize,
    pub max_capacity: usize,
    /// The promised false-positive rate: 0 for exact counts.
    pub rate: f64,
    pub fingerprint_bits: u32,
    /// The bits of a map's value, which its table takes for the end of the fingerprint.
    pub value_bits: u32,
    pub lumps: Lumps,
    /// Whether it has one copy of each fingerprint, however many keys share that.
    pub is_set: bool,
    /// Whether it is one of many, and so must keep nothing beside its table.
    pub is_shard: bool,
    pub token: Token,
}

impl Config {
    /// A filter with no room and no promise yet.
    #[inline]
    pub fn new(format: &'static Format, fingerprint_bits: u32, token: Token) -> Config {
        Config {
            format,
            seed: DEFAULT_SEED,
            capacity: 0,
            max_capacity: 0,
            rate: 0.0,
            fingerprint_bits,
            value_bits: 0,
            lumps: Lumps::NONE,
            is_set: false,
            is_shard: false,
            token,
        }
    }

    /// Whether a fingerprint is the whole key. Then it is never cut, and there is no rate.
    #[inline]
    pub fn is_exact(&self) -> bool {
        self.format == Format::EXACT
    }

    pub(crate) fn is_unlimited(&self) -> bool {
        self.is_exact() && self.max_capacity == MAX_CAPACITY
    }

    /// The length of a fingerprint as the table sees it.
    #[inline]
    pub fn table_bits(&self) -> u32 {
        self.fingerprint_bits + self.value_bits
    }

    /// The bits of a hash that are its fingerprint.
    #[inline]
    pub fn mask(&self) -> u64 {
        u64::MAX << (64 - self.fingerprint_bits)
    }

    /// The geometry of a table with `slots`, which came from `slots_for` or another table.
    pub fn geometry(&self, slots: usize) -> Geometry {
        sizing::geometry(slots, self.table_bits()).expect("the size of a table")
    }

    /// The highest false-positive rate that so many entries can give, which is when all differ.
    #[inline]
    pub fn rate_with(&self, entries: usize) -> f64 {
        let asked = f64::from(self.lumps.max_range_len);
        if self.is_exact() {
            0.0
        } else {
            (asked * sizing::share(entries, self.fingerprint_bits)).min(1.0)
        }
    }

    /// The most entries that keep the promise.
    pub(crate) fn most_keys(&self) -> usize {
        let keys = ((self.rate / self.rate_with(1)) as usize).min(MAX_CAPACITY);
        // The division may have rounded up.
        keys - usize::from(self.rate_with(keys) > self.rate)
    }

    /// The same, promising the least that it can keep.
    #[inline]
    pub(crate) fn with_least_rate(self) -> Config {
        Config { rate: self.rate_with(self.max_capacity.max(1)), ..self }
    }

    /// The same, with the promise that a caller names in the argument `name`. It is not checked yet.
    pub(crate) fn with_rate(self, name: &'static str, rate: f64) -> Result<Config> {
        if !(rate > 0.0 && rate < 1.0) {
            return Err(invalid(name, rate, "above 0 and below 1"));
        }
        // Only a file of version 1 can have come with a higher one.
        Ok(Config { rate: rate.min(self.rate.max(MAX_RATE)), ..self })
    }

    /// The same, with room for at least `len` entries.
    pub(crate) fn holding(self, len: usize) -> Config {
        Config {
            capacity: self.capacity.max(len),
            max_capacity: self.max_capacity.max(len),
            ..self
        }
    }

    /// The same, with room for just `len` entries. An exact filter has no reason for a limit.
    pub fn fitted(self, len: usize) -> Config {
        let max_capacity = if self.is_exact() { MAX_CAPACITY } else { len };
        Config { capacity: len, max_capacity, ..self }
    }

    /// The same with another maximum, for a filter of `len` entries.
    pub(crate) fn with_max(self, max_capacity: usize, len: usize) -> Result<Config> {
        sizing::check_capacity("max_capacity", max_capacity, len, "which the filter holds")?;
        Config { capacity: self.capacity.min(max_capacity), max_capacity, ..self }.checked()
    }

    /// The same, unless the filter would pass its promise when full.
    ///
    /// Room counts as different keys even where it holds copies now, since those may be removed.
    #[inline]
    pub(crate) fn checked(self) -> Result<Config> {
        let Config { max_capacity: keys, fingerprint_bits, rate: limit, .. } = self;
        match self.rate_with(keys) {
            rate if rate > limit => Err(Error::RateTooHigh { keys, fingerprint_bits, rate, limit }),
            _ => Ok(self),
        }
    }

    /// Refuses to take the entries of `other` for copies, if it is a set. There several keys may share
    /// one entry, and removing one of them would lose the rest.
    pub(crate) fn check_takes(&self, other: &Config) -> Result<()> {
        if other.is_set && !self.is_set {
            let (expected, found) = (self.format.name, self.format.type_name(true));
            return Err(Error::WrongKind { expected, found });
        }
        Ok(())
    }

    /// The error for one key too many.
    #[cold]
    pub(crate) fn full(&self) -> Error {
        Error::Full { capacity: self.max_capacity }
    }
}
