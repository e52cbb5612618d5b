//! The slot table under every rsqf filter. It sees hashes, never keys.
//!
//! **Internal to [rsqf](https://docs.rs/rsqf).** Any release may change anything here.
//!
//! The glossary in `docs/design.md` has every word that is used here. Most modules open with a worked
//! example, which a test holds the code to. Read them in this order; the first two parts are all
//! that a lookup, an insert or a remove needs.
//!
//! | Module | Job |
//! |---|---|
//! | **What is stored** | |
//! | `geometry` | From a hash to a quotient and a remainder |
//! | `block` | The metadata of 64 slots, and the table that later examples use |
//! | `table` | The two planes, and the tail |
//! | `tuning`, `bits` | How one algorithm is compiled for every CPU, and the shared bit tricks |
//! | `lanes`, `remainders` | Comparing and moving bit-packed remainders |
//! | **One hash at a time** | |
//! | `window`, `run` | Finding a quotient's run by rank and select: close to home, and anywhere |
//! | `shift` | Adding a slot to a run, and taking one out |
//! | `sorted` | Searching a run of sorted remainders |
//! | `copies`, `multiset` | Lookup, insert and remove, for such runs |
//! | `crowd` | When keys in one spot should make a table grow |
//! | `successor` | The next stored place, for range queries |
//! | `span` | The stored places between two hashes, for a map's values |
//! | **Batches** | |
//! | `prefetch`, `gather` | Overlapping their cache misses: for changes, and for lookups |
//! | **Whole tables** | |
//! | `cursor`, `inverse` | Reading slot by slot, and from a place back to its hash |
//! | `pack`, `shuffle`, `near` | The same for a block at once |
//! | `source`, `decode`, `writer` | From a table to its hashes in order, and back |
//! | `item`, `merge`, `sort`, `reserve` | Putting hashes in that order |
//! | `adapt` | Dropping, recounting and folding hashes on their way |
//! | `unwritten` | The bytes of a table that is never in memory |
//! | `validate` | Checking every invariant |
//! | **The other layout** | |
//! | `lines` | A multiset with one block in each cache line, and a table for what does not fit |
//!
//! Three habits run through the code:
//!
//! - A borrowed table may hold any bytes at all, so every read is bounded and cannot panic. Only
//!   owned tables change, and those are always valid.
//! - A fast path has no branch on the data, so it uses `&` for `&&`, and multiplies by a `bool` in
//!   place of an `if`. A general path beside it takes what does not fit, and must agree with it.
//! - Whatever takes a `cpu` or an `on` is `#[inline(always)]`. Only inlined code is compiled with
//!   its back end's instructions.
#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod adapt;
mod bits;
mod block;
mod copies;
mod crowd;
mod cursor;
mod decode;
#[cfg(test)]
mod example;
mod gather;
mod geometry;
mod inverse;
mod item;
mod lanes;
pub mod lines;
mod merge;
mod multiset;
mod near;
mod pack;
mod prefetch;
mod remainders;
mod reserve;
mod run;
mod shift;
mod shuffle;
mod sort;
mod sorted;
mod source;
mod span;
mod successor;
mod table;
mod tuning;
mod unwritten;
mod validate;
mod window;
mod writer;

pub use adapt::{Folded, Recounted};
pub use bits::{bits_where, set_bits};
pub use block::{BLOCK_BYTES, BLOCK_SLOTS, Block};
pub use copies::{Changes, Lookups};
#[cfg(feature = "meter")]
pub use crowd::meter;
pub use crowd::{CROWD, Crowding};
pub use cursor::{Ahead, Cursor, Slot};
pub use decode::HashReader;
pub use gather::Gathered;
pub use geometry::{Geometry, MAX_REMAINDER_BITS, MAX_SLOTS, MIN_REMAINDER_BITS, Place};
pub use item::Item;
pub use lanes::Lanes;
pub use merge::Merged;
pub use multiset::{MAX_COPIES, Multiset, Obstacle};
pub use reserve::{try_reserve, with_room};
pub use rsqf_arch as arch;
pub use rsqf_arch::OutOfMemory;
pub use run::Run;
pub use sort::{InOrder, first_descent, sort_hashes};
pub use source::{CHUNK, Chunked, Items, Source};
pub use span::Span;
pub use table::Table;
pub use tuning::{
    AnyWidth, ByteWidth, Copied, Tuned, Tuning, Width, enter_apart, has_byte_copy, rarely,
};
pub use unwritten::{Extent, Put, Unwritten};
pub use validate::Fault;
pub use window::Window;
pub use writer::Writer;
