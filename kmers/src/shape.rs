//! How k-mers become keys. Tables can be combined only if they agree on it.

use anyhow::{Result, bail, ensure};
use cqf::KeyOrder;
use std::fmt;

/// The longest k-mer that fits a key.
pub const MAX_EXACT_K: u32 = 32;
/// The longest k-mer.
pub const MAX_K: u32 = 1024;
/// The seed of every table.
pub const SEED: u64 = 0;
/// A rate is promised for up to 2 to this power of distinct k-mers. Were it for a table's own
/// number, tables of different sizes would keep hashes of different lengths.
const PROMISED_BITS: u32 = 32;

/// The length of a k-mer, its strandedness, and the length of its key.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Shape {
    pub k: u32,
    /// Whether a k-mer and its reverse complement count as one.
    pub canonical: bool,
    pub key_bits: u32,
}

impl Shape {
    /// Exact if it can be. Otherwise by whole hashes, or the shortest that have this false-positive rate.
    pub fn new(k: u32, canonical: bool, rate: Option<f64>) -> Result<Shape> {
        let whole = Shape { k, canonical, key_bits: 2 * k.min(MAX_EXACT_K) };
        let Some(rate) = rate else { return Ok(whole) };
        ensure!(rate > 0.0 && rate < 1.0, "--rate is {rate}, but must be above 0 and below 1");
        if whole.is_exact() {
            return Ok(whole);
        }
        let mut shapes = (PROMISED_BITS..=64).map(|key_bits| Shape { k, canonical, key_bits });
        match shapes.find(|shape| shape.promised_rate() <= rate) {
            Some(shape) => Ok(shape),
            None => bail!("--rate is {rate:e}, but must be at least 2.4e-10: hashes have 64 bits"),
        }
    }

    /// Whether `new` can give it.
    pub fn is_possible(self) -> bool {
        match self.k {
            0 => false,
            1..=MAX_EXACT_K => self.key_bits == 2 * self.k,
            k => k <= MAX_K && (PROMISED_BITS + 1..=64).contains(&self.key_bits),
        }
    }

    pub fn is_exact(self) -> bool {
        self.k <= MAX_EXACT_K
    }

    /// The chance that an absent k-mer has the hash of one of `distinct` others.
    pub fn rate(self, distinct: u64) -> f64 {
        distinct as f64 / (1u128 << self.key_bits) as f64
    }

    pub fn promised_rate(self) -> f64 {
        self.rate(1 << PROMISED_BITS)
    }

    /// Warns if so many k-mers have a higher rate than was asked for.
    pub fn check_rate(self, distinct: u64) {
        if !self.is_exact() && distinct > 1 << PROMISED_BITS {
            let rate = self.rate(distinct);
            crate::output::warn(format_args!("with {distinct} k-mers the rate is {rate:.1e}"));
        }
    }

    /// From keys to the hashes by which a table is ordered, and back.
    pub fn order(self) -> KeyOrder {
        KeyOrder::new(self.key_bits, SEED).expect("a possible shape")
    }

    pub fn strands(self) -> &'static str {
        if self.canonical { "canonical" } else { "stranded" }
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "k = {}, {}", self.k, self.strands())?;
        if !self.is_exact() {
            write!(f, ", at a rate of {:.1e}", self.promised_rate())?;
        }
        Ok(())
    }
}
