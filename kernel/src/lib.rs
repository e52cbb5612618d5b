//! The slot table under every rsqf filter. It sees hashes, never keys.
//!
//! **Internal to [rsqf](https://docs.rs/rsqf).** Any release may change anything here.
//!
//! The [glossary](#words) below has every word that is used here. Most modules open with a worked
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
//!
//! # Words
//!
//! The filter:
//!
//! | Word | Meaning |
//! |---|---|
//! | hash | 64 bits made from a key |
//! | fingerprint | the top bits of a hash: all that a filter keeps |
//! | quotient, remainder | a fingerprint's two parts: its **home slot** (or **home**), and the value stored in a **slot** |
//! | place | a quotient and a remainder together |
//! | gap | a place that no fingerprint has. Most slot counts leave some |
//! | geometry | a table's slot count and bit widths, and the arithmetic between hashes and places |
//! | run | the remainders with one quotient, side by side |
//! | cluster | runs that touch |
//! | multiset | a table whose runs are sorted remainders, a slot for each copy |
//! | crowd | more different fingerprints between a home and the next empty slot than chance puts there: a sign to grow early |
//! | span | the stored fingerprints between two hashes, such as those of one key in a map |
//!
//! The table:
//!
//! | Word | Meaning |
//! |---|---|
//! | block | 64 slots and their 17 bytes of metadata |
//! | plane | one of a table's two arrays: the metadata, or the remainders |
//! | tail | the blocks after the last home slot, into which runs spill |
//! | line | in the blocked layout: 64 bytes that hold a whole block. What it has no room for goes to the **spill** |
//! | occupied | said of a slot that is some run's home, whatever it holds. One that holds a remainder is **used** |
//! | run end | the last slot of a run, and the bit that marks it |
//! | open run | at a slot: a run whose home is before that slot, and whose end is not |
//! | saturated | said of a block with 255 open runs or more at its start, which its one byte cannot count |
//! | settled | said of a slot with no open run. It is **empty**, or starts a run that is at home |
//! | rank, select | counting the set bits before a position, and finding the nth set bit |
//! | shift | moving slots up by one to add a slot, or down to take one out |
//! | stop | the settled slot at which a shift down ends |
//!
//! The code:
//!
//! | Word | Meaning |
//! |---|---|
//! | back end | the primitives for one family of CPUs. A **token** proves that this CPU can run them |
//! | tuning | a back end, and whether remainders are known to be bytes: what one copy of an algorithm is compiled for |
//! | window | the 64 slots from a home slot on: all that a fast path looks at |
//! | stride | the 32 or 64 bytes, or slots, that a back end handles in one step |
//! | lane | the bits of one remainder in a 64-bit word. A comparison **flags** a lane by its top bit |
//! | near | said of a home in its slot's own block or the three before. One byte gives its distance from the **base**, the first slot of those four |
//! | extent | the home of an entry, and how many slots it takes |
//! | stage | 64 hashes that take each step of a batch together |
//! | unseen | said of a run that a stage cannot answer from one word, and leaves to an ordinary lookup |
//! | item | a hash, alone or with a count |
//! | source | a stream of items in ascending order, a **chunk** of 256 at a time |
//! | stripe | as many items as a bulk build groups at once, while they are in cache |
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
