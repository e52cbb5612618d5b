//! The `kmers` command, which counts k-mers, and queries, combines and indexes them.
//!
//! Its manual is `docs/kmers.md`.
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
mod report;
mod scanner;
mod shape;
mod table;
mod tally;
mod walk;

use shape::Shape;

fn main() -> std::process::ExitCode {
    output::exit_code(cli::run())
}
