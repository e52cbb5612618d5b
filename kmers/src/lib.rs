//! The code of the `kmers` command, which counts k-mers, and queries, combines and indexes them.
//!
//! Its manual is `docs/kmers.md`. **The library is internal:** it serves the binary and `cqf`'s
//! example, and any release may change it.
#![forbid(unsafe_code)]

mod cli;
mod combine;
mod count;
mod file;
mod index;
mod input;
mod memory;
mod output;
mod query;
#[doc(hidden)]
pub mod report;
mod scanner;
mod shape;
mod table;
mod tally;
mod walk;

#[doc(hidden)]
pub use {cli::run, count::count, input::Uracil, output::exit_code, shape::Shape};
