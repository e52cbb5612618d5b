//! A rank-and-select quotient filter: a compact set that may answer "yes" wrongly, at a rate you
//! choose, and never answers "no" wrongly. Unlike a Bloom filter it also removes, merges and resizes.
//!
//! ```
//! use rsqf::{Rsqf, RsqfView};
//!
//! let mut filter = Rsqf::new(10_000, 0.01)?;
//! filter.insert("apple")?;
//! filter.insert(42)?;
//! assert!(filter.contains("apple"));
//!
//! filter.remove("apple");
//! let bytes = filter.to_bytes();
//! assert!(RsqfView::new(&bytes)?.contains(42));
//! # Ok::<(), rsqf::Error>(())
//! ```
//!
//! [`BlockedRsqf`] has the same calls and answers, and is faster for a little more memory.
//! [`RsqfMap`] keeps values on keys, and [`ScalableRsqf`] needs no capacity.
//!
//! The fastest instructions that the CPU has are chosen at run time: see [`Backend`]. For counts,
//! see the [`cqf`](https://docs.rs/cqf) crate.
//!
//! | Feature | Gives |
//! |---|---|
//! | `std` (default) | `SyncRsqf`, streaming through `Read` and `Write`, huge pages on Linux. Without it the crate needs only `alloc` |
//! | `rayon` | Parallel bulk build and batch lookup |
//! | `serde` | `Serialize` and `Deserialize`, as the bytes of the file format |
//! | `bytes`, `uuid` | `Bytes`, `BytesMut` and `Uuid` as keys |
#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod blocked;
mod calls;
mod filter;
mod map;
mod scalable;
#[cfg(feature = "std")]
mod sync;

pub use blocked::{
    BlockedBuilder, BlockedBulkBuilder, BlockedHashes, BlockedRsqf, BlockedRsqfView,
};
pub use filter::{Builder, BulkBuilder, Hashes, Rsqf, RsqfView};
pub use map::{MapBuilder, MapBulkBuilder, Pairs, RsqfMap, RsqfMapView, Values};
#[doc(inline)]
pub use rsqf_core::{Backend, Error, Hashed, Key, Sequence};
pub use scalable::{ScalableBuilder, ScalableRsqf, ScalableRsqfView};
#[cfg(feature = "std")]
pub use sync::SyncRsqf;
