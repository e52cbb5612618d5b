//! What all rsqf filters share.
//!
//! **Internal to [rsqf](https://docs.rs/rsqf).** Any release may change anything here.
#![no_std]
#![forbid(unsafe_code)]
#![allow(missing_docs)]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod backend;
pub mod batch;
mod calls;
pub mod combine;
pub mod error;
pub mod file;
mod key;
#[cfg(feature = "rayon")]
pub mod parallel;
#[cfg(feature = "std")]
pub mod shards;
pub mod sizing;
mod store;
#[cfg(feature = "std")]
pub mod stream;

pub use backend::{Backend, backend_of, set_backend};
pub use error::Error;
pub use key::Key;
pub use store::{Core, TABLE_FIELDS};
