//! Every hashed filter behind one trait, in which a key is its hash.
//!
//! A map's pair is a hash too: its low bits are the value.

mod adapters;
mod calls;
mod reading;
mod types;

pub use types::{Kind, Type};

use crate::program::{Combination, Rule, Via, Way};
use crate::reference::Reference;
use rsqf::{Backend, Error, Key, KeyHash};
use std::any::Any;
use std::fmt::Debug;

/// A key that is its own hash, so that the calls that hash their keys can be aimed too.
#[derive(Clone, Copy)]
pub struct Hashed(pub u64);

impl Key for Hashed {
    fn hash_key(&self, _: u64) -> u64 {
        self.0
    }
}

/// The key whose hash is `bits`.
pub fn uniform(bits: u64) -> KeyHash {
    KeyHash::assume_uniform(bits)
}

/// The keys whose hashes are `bits`.
pub fn uniforms(bits: &[u64]) -> &[KeyHash] {
    KeyHash::assume_uniform_slice(bits)
}

/// What a filter says of itself in constant time. The shape of a scalable filter is that of its first table.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub struct Facts {
    pub keys: usize,
    pub total: u128,
    pub rate: f64,
    pub promised: f64,
    pub capacity: usize,
    pub max_capacity: usize,
    pub bits: u32,
    pub value_bits: u32,
    pub slots: usize,
    pub width: u32,
    pub stored_len: usize,
    pub backend: Backend,
}

/// Each fingerprint and its count, ascending.
pub type Entries = Vec<(u64, u64)>;

/// The calls that a filter and its view both have.
#[allow(missing_docs)]
pub trait Reading: Debug {
    fn facts(&self) -> Facts;
    fn count_one(&self, hash: u64) -> u64;
    /// What every batch lookup says. Those of a membership filter or a map stop at 1.
    fn count_batch(&self, hashes: &[u64], via: Via) -> Vec<u64>;
    /// The fingerprint length and the entries of each table, the longest first.
    fn tables(&self) -> Vec<(u32, Entries)>;
    /// The values on each key, if it is a map.
    fn values(&self, _: &[u64]) -> Option<Vec<Vec<u64>>> {
        None
    }
    fn check(&self) -> Result<(), Error>;
    fn bytes(&self) -> Vec<u8>;
    fn use_backend(&mut self, backend: Backend);

    fn entries(&self) -> Entries {
        self.tables().into_iter().flat_map(|table| table.1).collect()
    }
}

/// The calls of an owned filter, each with the meaning of its twin in the reference.
#[allow(missing_docs)]
pub trait Filter: Reading + Any {
    fn type_of(&self) -> Type;
    fn copy(&self) -> Box<dyn Filter>;
    fn equals(&self, other: &dyn Filter) -> bool;
    fn streamed(&self) -> Vec<u8>;
    fn memory(&self) -> usize;
    /// It panics if the filter has no such call.
    fn call(&mut self, call: &Call<'_>) -> Result<Reply, Error>;
    /// Makes the call on the form that threads share, and converts that back.
    fn call_shared(&mut self, call: &Call<'_>) -> Result<Reply, Error>;
    fn make(&self, make: &Make<'_>) -> Result<Box<dyn Filter>, Error>;
    /// The inner product with a file of its own type, if the filter has one.
    fn product(&self, file: &[u8]) -> Option<Result<u128, Error>>;

    fn add_one(&mut self, hash: u64, n: u64) -> Result<Reply, Error> {
        self.call(&Call::Add(hash, n))
    }
}

impl Clone for Box<dyn Filter> {
    fn clone(&self) -> Self {
        self.copy()
    }
}

impl PartialEq for dyn Filter {
    fn eq(&self, other: &dyn Filter) -> bool {
        self.equals(other)
    }
}

/// A second filter. The first gets an unverified view of its file.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub struct Other<'a> {
    pub file: &'a [u8],
    pub reference: &'a Reference,
}

/// A change to a filter.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub enum Call<'a> {
    /// A hash and a count, which is 1 unless the filter counts.
    Add(u64, u64),
    AddAll(&'a [(u64, u64)], Way),
    /// `set` of a count, or `replace` by a value.
    Set(u64, u64),
    Remove(u64, u64),
    RemoveAll(&'a [u64], Via),
    Resize(usize),
    SetMax(usize),
    Reserve(usize),
    Shrink,
    SetRate(f64),
    ShrinkToRate(f64),
    Recount(Rule),
    Clear,
    /// With so many times the other filter.
    Merge(Other<'a>, usize),
    MergeWithin(Other<'a>, f64),
    UnionWith(Other<'a>),
}

/// A way to make a new filter from one.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub enum Make<'a> {
    EmptyLike,
    IntoSet,
    OtherLayout,
    /// Of itself, and so many times the other filter.
    Merged(Other<'a>, usize),
    Combine(Other<'a>, Combination),
    /// A bulk build of its own entries with its own fingerprint length, for a rate of at most 25%.
    Rebuilt,
}

/// What a change returns.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Reply {
    Done,
    Number(u64),
    Marks(Vec<bool>),
}

impl From<()> for Reply {
    fn from((): ()) -> Reply {
        Reply::Done
    }
}

impl From<bool> for Reply {
    fn from(yes: bool) -> Reply {
        Reply::Number(yes.into())
    }
}

impl From<usize> for Reply {
    fn from(number: usize) -> Reply {
        Reply::Number(number as u64)
    }
}

impl From<u64> for Reply {
    fn from(number: u64) -> Reply {
        Reply::Number(number)
    }
}
