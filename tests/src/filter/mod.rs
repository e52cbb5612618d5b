//! `Rsqf`, `BlockedRsqf`, `Cqf` and `ExactCqf` behind one trait, in which every key is a hash.

mod blocked;
mod counting;
mod membership;
mod whole;

pub use whole::{Call, Whole};

use crate::program::{Form, Shape, Via};
use arbitrary::Arbitrary;
use rsqf::{Backend, Error, Key};

/// Which filter.
#[derive(Arbitrary, Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Kind {
    Membership,
    Counting,
    Exact,
}

/// A key that is its own hash, so that the calls that take keys can be aimed too.
#[derive(Clone, Copy)]
pub struct Hashed(pub u64);

impl Key for Hashed {
    fn hash_key(&self, _: u64) -> u64 {
        self.0
    }
}

fn as_keys(hashes: &[u64]) -> Vec<Hashed> {
    hashes.iter().copied().map(Hashed).collect()
}

/// What a filter says of itself in constant time.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub struct Facts {
    pub keys: usize,
    pub total: u128,
    pub rate: f64,
    pub capacity: usize,
    pub max_capacity: usize,
    pub bits: u32,
    pub slots: usize,
    pub width: u32,
    pub stored_len: usize,
    pub backend: Backend,
}

/// The calls that a filter and its view both have. A membership filter's counts stop at 1.
#[allow(missing_docs)]
pub trait Reading {
    fn facts(&self) -> Facts;
    fn count_one(&self, hash: u64) -> u64;
    fn count_batch(&self, hashes: &[u64], via: Via) -> Vec<u64>;
    /// Each fingerprint and its true count, ascending.
    fn entries(&self) -> Vec<(u64, u64)>;
    fn check(&self) -> Result<(), Error>;
    fn bytes(&self) -> Vec<u8>;
    fn use_backend(&mut self, backend: Backend);
}

/// The calls of an owned filter, each with the meaning of its twin in the reference.
#[allow(missing_docs)]
pub trait Filter: Reading + Whole {
    const KIND: Kind;
    /// Whether it is `BlockedRsqf`.
    const BLOCKED: bool = false;

    fn start(shape: Shape) -> Self;
    /// A bulk build of `entries`, with this filter's seed and fingerprint length, if a builder can
    /// give that length: none passes a rate of 25%.
    fn rebuilt(&self, entries: &[(u64, u64)]) -> Option<Self>;
    fn add_one(&mut self, hash: u64, n: u64) -> Result<u64, Error>;
    /// `set`, or `insert_if_absent`.
    fn set_one(&mut self, hash: u64, n: u64) -> Result<(), Error>;
    fn remove_one(&mut self, hash: u64, n: u64) -> u64;
    fn insert_batch(&mut self, hashes: &[u64], via: Via) -> Result<(), Error>;
    fn add_batch(&mut self, entries: &[(u64, u64)]) -> Result<(), Error>;
    /// `insert_many_if_absent`, if the filter has it.
    fn insert_absent(&mut self, _: &[u64], _: Via, _: Form) -> Option<Result<usize, Error>> {
        None
    }
    fn extend_with(&mut self, hashes: &[u64]) -> Result<(), Error>;
    fn remove_batch(&mut self, hashes: &[u64], via: Via);
    /// Inserts a batch into the shared form, and converts that back.
    fn insert_shared(&mut self, hashes: &[u64]) -> Result<(), Error>;
    /// The inner product, if the filter has one.
    fn product(&self, other: &Self) -> Option<Result<u128, Error>>;
}

/// The part of [`Reading`] that is the same for every type.
macro_rules! common_reading {
    (|$filter:ident| $keys:expr, $total:expr, $rate:expr) => {
        fn facts(&self) -> Facts {
            let $filter = self;
            Facts {
                keys: $keys,
                total: $total,
                rate: $rate,
                capacity: self.capacity(),
                max_capacity: self.max_capacity(),
                bits: self.fingerprint_bits(),
                slots: self.slots(),
                width: self.remainder_bits(),
                stored_len: self.stored_len(),
                backend: self.backend(),
            }
        }

        fn check(&self) -> Result<(), Error> {
            self.validate()
        }

        fn bytes(&self) -> Vec<u8> {
            self.to_bytes()
        }

        fn use_backend(&mut self, backend: rsqf::Backend) {
            self.set_backend(backend).unwrap();
        }
    };
}

use common_reading;

impl Shape {
    /// The capacity of `with_slots`.
    fn capacity(self) -> usize {
        self.slots * 19 / 20
    }

    fn bits(self) -> u32 {
        self.slots.ilog2() + self.width
    }
}

/// The rate that gives a builder fingerprints of `bits`, from 8 up, for `keys` that allow it.
fn rate_for(keys: usize, bits: u32) -> f64 {
    keys.max(1) as f64 * 0.5f64.powi(bits as i32)
}
