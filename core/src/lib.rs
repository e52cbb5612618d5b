//! What all rsqf filters share: keys, errors, growth, merging, files and shards.
//!
//! **Internal to [rsqf](https://docs.rs/rsqf).** Any release may change anything here, but for
//! [`Backend`], [`Error`], [`Key`] and its wrappers, which the other crates export.
//!
//! A public filter is a newtype over a [`Store`] of some [`Contents`], with a [`Kind`]. Read those
//! three first. docs/design.md says how to add another.
#![no_std]
#![forbid(unsafe_code)]
#![allow(missing_docs, reason = "most items are named for the public call that they serve")]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

#[warn(missing_docs)]
mod backend;
pub mod batch;
mod calls;
pub mod contents;
pub mod copies;
pub mod error;
pub mod file;
#[warn(missing_docs)]
mod key;
mod kind;
#[cfg(feature = "rayon")]
pub mod parallel;
mod plan;
#[cfg(feature = "std")]
pub mod shards;
pub mod sizing;
mod store;
#[cfg(feature = "std")]
pub mod stream;

pub use backend::{Backend, backend_of, token_for};
pub use contents::{Blank, Contents, Entries, Owned, Pause, Spelled, Takes};
pub use error::Error;
pub use key::{Hashed, Key, Sequence};
pub use kind::{Fingerprints, Kind};
pub use plan::{Outline, Plan, Precision};
pub use rsqf_kernel::arch::Plane;
pub use store::{Allowance, Filter, Store, Stored, Tentative, Terms};
