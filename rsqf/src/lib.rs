//! A rank-and-select quotient filter: a compact set that may answer "yes" wrongly, at a rate you
//! choose, and never answers "no" wrongly. Unlike a Bloom filter it also removes, merges and resizes.
//!
//! ```
//! use rsqf::{BlockedRsqfSet, BlockedRsqfView};
//!
//! let mut seen = BlockedRsqfSet::new(10_000, 0.01)?;
//! assert!(seen.insert("apple")?);
//! assert!(!seen.insert("apple")?);
//!
//! let bytes = seen.to_bytes();
//! assert!(BlockedRsqfView::new(&bytes)?.contains("apple"));
//! # Ok::<(), rsqf::Error>(())
//! ```
//!
//! | | Keys that repeat and stay | Keys that come and go | Read in place |
//! |---|---|---|---|
//! | The fastest | [`BlockedRsqfSet`] | [`BlockedRsqf`] | [`BlockedRsqfView`] |
//! | The smallest | [`RsqfSet`] | [`Rsqf`] | [`RsqfView`] |
//! | With no capacity | [`ScalableRsqfSet`] | [`ScalableRsqf`] | [`ScalableRsqfView`] |
//! | Shared by threads | `SyncBlockedRsqfSet` | `SyncBlockedRsqf` | |
//! | Shared, and able to grow | `SyncRsqfSet` | `SyncRsqf` | |
//! | With values on keys | | [`RsqfMap`] | [`RsqfMapView`] |
//!
//! For counts, see the [`cqf`](https://docs.rs/cqf) crate. The fastest instructions that the CPU has
//! are chosen at run time: see [`Backend`].
//!
//! | Feature | Gives |
//! |---|---|
//! | `std` (default) | The `Sync` filters, streaming through `Read` and `Write`, paths as keys, and huge pages on Linux. Without it the crate needs only `alloc` |
//! | `rayon` | Parallel bulk build and batch lookup |
//! | `serde` | `Serialize` and `Deserialize`, as the bytes of the file format |
//! | `bytes`, `uuid` | `Bytes`, `BytesMut` and `Uuid` as keys |
#![no_std]
#![forbid(unsafe_code)]

mod filters;
mod helpers;

pub use filters::*;
pub use helpers::*;
#[doc(inline)]
pub use rsqf_core::filter::{Contains, Operand, ScalableOperand, Values};
#[doc(inline)]
pub use rsqf_core::generic;
#[doc(inline)]
pub use rsqf_core::{Backend, Error, Fingerprint, Hashed, Key, KeyHash, Sequence};
