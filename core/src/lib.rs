//! What all rsqf filters share: the one public [`Filter`], with keys, errors, growth, merging and files.
//!
//! **Internal to [rsqf](https://docs.rs/rsqf).** Any release may change anything here, but for what the
//! other crates export.
//!
//! Read it in this order:
//!
//! | Module | Job |
//! |---|---|
//! | `filter`, `builder`, `shared` | Every public call. Each is a thin wrapper over what follows |
//! | `parts`, `file`, `format` | What any filter is made of, and how that is stored |
//! | `store`, `config`, `sizing` | The parts of a filter of one table, and its promise |
//! | `contents`, `layout` | What such a table holds |
//! | `membership`, `scalable` | Inserts and lookups, in one table or in several |
//! | `values`, `mixer`, `lumps`, `ranges` | How a map, an exact counter and the range filters use those |
//! | `threads` | How threads share a filter |
//! | `key`, `fingerprint`, `batch`, `parallel` | From keys to hashes |
#![no_std]
#![forbid(unsafe_code)]
#![allow(missing_docs, reason = "most items are named for the public call that they serve")]
#![allow(clippy::len_without_is_empty, reason = "the public `is_empty` is with the other sizes")]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

#[warn(missing_docs)]
mod backend;
pub mod batch;
#[warn(missing_docs)]
pub mod builder;
mod config;
pub mod contents;
pub mod error;
pub mod file;
#[warn(missing_docs)]
pub mod filter;
#[warn(missing_docs)]
mod fingerprint;
mod format;
#[warn(missing_docs)]
mod key;
pub mod layout;
mod lumps;
mod membership;
mod mixer;
#[cfg(feature = "rayon")]
mod parallel;
mod parts;
pub mod ranges;
mod scalable;
#[cfg(feature = "std")]
#[warn(missing_docs)]
pub mod shared;
pub mod sizing;
pub mod store;
mod tally;
#[cfg(feature = "std")]
pub mod threads;
mod values;
pub mod vectors;

pub use backend::Backend;
pub use config::Config;
pub use contents::{Contents, Pause, Takes};
pub use error::Error;
use error::Result;
pub use filter::{Copies, Filter};
pub use fingerprint::Fingerprint;
pub use format::Format;
pub use key::{Hashed, Key, Sequence};
pub use layout::{Blocked, Compact, Layout};
pub use membership::Membership;
use mixer::Mixer;
pub use parts::{Fingerprinted, Parts};
pub use rsqf_kernel::arch::KeyHash;
pub use scalable::Scalable;
pub use store::Store;

/// The generic types of which every filter, builder and iterator is an alias, and the kinds that
/// an `Operand` is for.
///
/// The compiler's messages name them. Use the aliases: these parameters may change in any release.
pub mod generic {
    pub use crate::builder::{Builder, BulkBuilder};
    pub use crate::filter::{Counts, Exact, Filter, Iter, Maps, Members};
    #[cfg(feature = "std")]
    pub use crate::shared::Shared;
}
