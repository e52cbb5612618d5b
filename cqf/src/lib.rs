//! Counting quotient filters: compact maps from keys to counts, which go up and down, merge and grow.
//!
//! [`Cqf`] takes any [`Key`] and keeps fingerprints, so a count is sometimes too high and never too
//! low. [`ExactCqf`] takes integers of up to 64 bits, is always right, and gives its keys back.
//!
//! ```
//! let mut words = cqf::Cqf::new(1_000, 0.001)?;
//! for word in "to be or not to be".split(' ') {
//!     words.add(word, 1)?;
//! }
//! assert_eq!(words.count("be"), 2);
//! assert_eq!(words.remove("be", 1), 1);
//! # Ok::<(), cqf::Error>(())
//! ```
//!
//! | Feature | Gives |
//! |---|---|
//! | `std` (default) | `SyncCqf` and `SyncExactCqf`, streaming through `Read` and `Write`, huge pages on Linux. Without it the crate needs only `alloc` |
//! | `rayon` | Parallel bulk build and batch lookup |
//! | `serde` | `Serialize` and `Deserialize`, as the bytes of the file format |
//! | `bytes`, `uuid` | `Bytes`, `BytesMut` and `Uuid` as keys |
#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod counters;
#[doc(hidden)]
pub mod encoding;
mod filters;

use rsqf_core::error::Result;

#[doc(hidden)]
pub use counters::Counters;
pub use filters::*;
#[doc(inline)]
pub use rsqf_core::filter::{KeyOrder, Operand};
#[doc(inline)]
pub use rsqf_core::{Backend, Error, Fingerprint, Hashed, Key, KeyHash, Sequence, generic};
