//! `Rsqf`, `Cqf` and `ExactCqf` behind one trait, in which every key is a hash.

mod counting;
mod membership;

use crate::program::{Combination, Route, Shape, Via};
use arbitrary::Arbitrary;
use rsqf::{Backend, Error, Key};
use std::fmt::Debug;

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
    fn remove_batch(&mut self, hashes: &[u64], via: Via);
    /// Inserts a batch into the shared form, and converts that back.
    fn insert_shared(&mut self, hashes: &[u64]) -> Result<(), Error>;
    /// The inner product, if the filter has one.
    fn product(&self, other: &Self) -> Option<Result<u128, Error>>;
}

/// The calls on a whole filter, which have one name in all three.
#[allow(missing_docs)]
pub trait Whole: Clone + Debug + Eq {
    fn load(bytes: &[u8], route: Route) -> Result<Self, Error>;
    fn view(bytes: &[u8]) -> Result<Box<dyn Reading + '_>, Error>;
    fn unverified_view(bytes: &[u8]) -> Result<Box<dyn Reading + '_>, Error>;
    fn streamed(&self) -> Vec<u8>;
    fn resize_to(&mut self, capacity: usize) -> Result<(), Error>;
    fn shrink(&mut self);
    fn empty(&mut self);
    fn merge_in(&mut self, other: &Self) -> Result<(), Error>;
    /// Merges unverified views of `files`.
    fn merge_files(files: &[&[u8]], backend: Backend) -> Result<Self, Error>;
    /// Combines this filter with an unverified view of `file`.
    fn combine_with(&self, file: &[u8], combination: Combination) -> Result<Self, Error>;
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

macro_rules! whole {
    ($($owned:ty, $view:ty, $to_owned:ident;)*) => {$(
        impl Whole for $owned {
            fn load(bytes: &[u8], route: Route) -> Result<Self, Error> {
                match route {
                    Route::Slice => Self::from_bytes(bytes),
                    Route::Stream => Self::read_from(bytes).map_err(|e| e.downcast().unwrap()),
                    Route::View => <$view>::new(bytes)?.$to_owned(),
                    Route::UnverifiedView => <$view>::new_unverified(bytes)?.$to_owned(),
                }
            }

            fn view(bytes: &[u8]) -> Result<Box<dyn Reading + '_>, Error> {
                Ok(Box::new(<$view>::new(bytes)?))
            }

            fn unverified_view(bytes: &[u8]) -> Result<Box<dyn Reading + '_>, Error> {
                Ok(Box::new(<$view>::new_unverified(bytes)?))
            }

            fn streamed(&self) -> Vec<u8> {
                let mut bytes = Vec::new();
                self.write_to(&mut bytes).unwrap();
                bytes
            }

            fn resize_to(&mut self, capacity: usize) -> Result<(), Error> {
                self.resize(capacity)
            }

            fn shrink(&mut self) {
                self.shrink_to_fit().unwrap();
            }

            fn empty(&mut self) {
                self.clear();
            }

            fn merge_in(&mut self, other: &Self) -> Result<(), Error> {
                self.merge(other)
            }

            fn merge_files(files: &[&[u8]], backend: Backend) -> Result<Self, Error> {
                let views = files.iter().map(|file| <$view>::new_unverified(file));
                let mut views = views.collect::<Result<Vec<_>, _>>()?;
                views.iter_mut().for_each(|view| view.use_backend(backend));
                Self::merged(views)
            }

            fn combine_with(&self, file: &[u8], combination: Combination) -> Result<Self, Error> {
                let other = <$view>::new_unverified(file)?;
                match combination {
                    Combination::Union => self.union(other),
                    Combination::Intersection => self.intersection(other),
                    Combination::Difference => self.difference(other),
                }
            }
        }
    )*};
}

whole! {
    rsqf::Rsqf, rsqf::RsqfView<'_>, to_rsqf;
    cqf::Cqf, cqf::CqfView<'_>, to_cqf;
    cqf::ExactCqf, cqf::ExactCqfView<'_>, to_exact_cqf;
}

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
