//! Indexes: for each k-mer, the samples that have it.
//!
//! As in Mantis, each distinct set of samples is stored once, and a k-mer's "count" is the number of
//! its set. The commonest sets come first, since small counts take the fewest slots.

mod build;
mod list;
mod search;
mod sets;

pub use build::build;
pub use search::search;
