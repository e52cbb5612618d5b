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
//!
//! # The one filter
//!
//! Every filter and view is an alias of one type, `Filter<K, P, A>`, whose methods are written once in `filter`:
//!
//! | Parameter | Says | Examples |
//! |---|---|---|
//! | The *kind* `K` | What the filter is asked, and so which calls it has | `Members`, `Counts`, `Maps`, `Ranges` |
//! | The *parts* `P` | What it is made of. The trait `Parts` gives it files, views and the usual traits | `Store<Compact>`, `Store<Blocked>`, `Scalable` |
//! | The *access* `A` | Whether it owns those or is a view, and whether it is a set | `Owned<Copies>`, `Owned<Once>`, `Viewed` |
//!
//! A `Store` is one table with its `Config`. It does all that is the same for every table: files, growth, merges and set
//! operations. It is generic over its *contents*, which know what an entry is: one copy of a fingerprint, or a fingerprint
//! with its count. `Shared` and the builders are generic in the same way.
//!
//! The promised rate is in the `Config`, and whatever raises the maximum or shortens the fingerprints goes through its
//! `checked`. Room counts as different keys even where it holds copies, since those may be removed.
//!
//! A generic method is compiled in each program that calls it, so it only hashes. It passes a `&dyn Batch` or a list of
//! inputs to a body that is the same for every type of key. Nothing else is compiled or linked until a program uses it: a
//! program with an `Rsqf` has no code for lines, counters or merges.
//!
//! To add a kind of filter:
//!
//! 1. Give its file a number and a name in `format.rs`.
//! 2. Use the contents that are there, or implement `Encoding` and `Contents` for new ones, as `layout/compact.rs` does.
//!    What is not one table implements `Parts`.
//! 3. Add its kind and its calls in `filter`, and its aliases in its crate. `filter/map.rs` is an example.
//! 4. Give it a section in the format's pages, a golden file, a place in the interpreter and the `load` fuzzer, and a handle
//!    in `capi`.
//!
//! # Words
//!
//! The kernel's own page has those for tables. These are for counting and sharing:
//!
//! | Word | Meaning |
//! |---|---|
//! | entry | the slots of one fingerprint in a counting table: its remainder, and its **counter** if it has one |
//! | weight | a counting table's load, in slots. Counters' slots count a quarter more, since they lengthen clusters more |
//! | hint | a hot key's count and the slot of its last digit, kept beside the table to skip the search |
//! | shard | one of the plain filters, each with its own lock, that make up a `SyncRsqf` or a `SyncCqf` |
//! | purse | a part of a shared filter's unused capacity, for one thread or a few |
//! | version | the word that locks a range of shared lines, and counts its changes |
//! | owed | said of a shard, or a range of lines, that must be copied for a snapshot before it changes |
//!
//! The core:
//!
//! | Word | Meaning |
//! |---|---|
//! | contents | a table, with the meaning of its slots |
//! | store | contents, with their **config**: the seed, the capacity, the maximum and the promised rate |
//! | part | a scalable filter from `empty_like`, whose fingerprints can be cut to any rung |
//! | pause | why contents left a change undone. The store grows the table or its tail, and tries again |
//! | journal | the hashes that a change has added, kept so that it can be undone |
//! | rung | a table that a scalable filter's inserts fill, with its share of the rate |
//! | lump | in a `ShortRangeFilter`, the keys that differ only in their low bits |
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
