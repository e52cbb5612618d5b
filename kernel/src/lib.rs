//! The slot table under every rsqf filter. It sees hashes, never keys.
//!
//! **Internal to [rsqf](https://docs.rs/rsqf).** Any release may change anything here.
//!
//! The modules, in reading order:
//!
//! | Module | Job |
//! |---|---|
//! | `geometry` | From a hash to a quotient and a remainder, and back |
//! | `block` | The metadata of 64 slots |
//! | `lanes`, `remainders` | Comparing and moving bit-packed remainders |
//! | `table` | The two planes, and the tail |
//! | `run` | Finding a quotient's run by rank and select |
//! | `shift` | Adding a slot to a run, and taking one out |
//! | `multiset` | Lookup, insert and remove, for runs of sorted remainders |
//! | `successor` | The next stored place, for range queries |
//! | `gather`, `prefetch` | Overlapping the cache misses of a batch: of lookups, and of changes |
//! | `cursor`, `near`, `decode`, `writer` | Reading and writing a table in order |
//! | `item`, `merge`, `sort` | Putting hashes in that order |
//! | `validate` | Checking every invariant |
//!
//! A borrowed table may hold any bytes at all, so every read is bounded and cannot panic. Only
//! owned tables change, and those are always valid.
#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod block;
mod cursor;
mod decode;
mod gather;
mod geometry;
mod item;
mod lanes;
mod merge;
mod multiset;
mod near;
mod prefetch;
mod remainders;
mod run;
mod shift;
mod sort;
mod successor;
mod table;
mod tuning;
mod validate;
mod writer;

pub use block::{BLOCK_BYTES, BLOCK_SLOTS, Block};
pub use cursor::{CHUNK, Chunked, Cursor, Items, Slot, Source};
pub use decode::HashSource;
pub use gather::Gathered;
pub use geometry::{Geometry, MAX_REMAINDER_BITS, MAX_SLOTS, MIN_REMAINDER_BITS, Place};
pub use item::Item;
pub use lanes::Lanes;
pub use merge::Merged;
pub use multiset::{CROWD, Inserted, MAX_COPIES};
pub use rsqf_arch as arch;
pub use rsqf_arch::OutOfMemory;
pub use run::{Run, Window};
pub use sort::{sort_hashes, try_reserve, visit_in_order, with_room};
pub use table::Table;
pub use tuning::{AnyWidth, ByteWidth, Tuned, Tuning, Width};
pub use validate::Fault;
pub use writer::Writer;

/// Marks the branch that calls it as rarely taken.
#[cold]
#[inline(always)]
pub fn rarely() {}

/// Evaluates a rarely needed body out of line, with the instructions of `cpu` enabled.
#[macro_export]
macro_rules! enter_rarely {
    ($cpu:expr, $body:expr) => {{
        $crate::rarely();
        $crate::arch::enter!($cpu, $body)
    }};
}
