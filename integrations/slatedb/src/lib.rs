//! Filter policies for [SlateDB](https://slatedb.io), which let a read skip the files that cannot
//! hold what it asks for.
//!
//! | Policy | Skips files for |
//! |---|---|
//! | [`RangePolicy`] | Range scans, prefix scans and gets, with no tuning |
//! | [`PointPolicy`] | Gets, at a chosen false-positive rate whatever the keys |
//! | [`PrefixPolicy`] | Prefix scans and gets, by a prefix that you define |
//!
//! ```
//! use rsqf_slatedb::{PointPolicy, RangePolicy};
//! use slatedb::{Db, object_store::memory::InMemory};
//! use std::sync::Arc;
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let db = Db::builder("db", Arc::new(InMemory::new()))
//!     .with_filter_policies(vec![
//!         Arc::new(PointPolicy::new(0.01)?),
//!         Arc::new(RangePolicy::new(12.0)?),
//!     ])
//!     .build()
//!     .await?;
//! db.put("apple", "red").await?;
//! assert!(db.scan("b".."c").await?.next().await?.is_none());
//! # Ok(db.close().await?)
//! # }
//! ```
//!
//! SlateDB gives a policy no way to fail. So a filter that is damaged, or cannot be built, answers
//! "maybe" to everything and logs a warning through [`log`]: reads get slower, and stay right.
#![forbid(unsafe_code)]

mod hashed;
mod range;
mod stored;

pub use hashed::{PointPolicy, PrefixPolicy};
pub use range::RangePolicy;
pub use rsqf::Error;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/slatedb.md")]
struct Manual;
