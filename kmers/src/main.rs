//! The `kmers` command, which counts k-mers, and queries, combines and indexes them.
//!
//! Its manual is `docs/kmers.md`.
#![deny(unsafe_code)]

mod cli;
mod combine;
mod compare;
mod count;
mod file;
mod filter;
mod index;
mod info;
mod input;
mod mapping;
mod memory;
mod output;
mod paths;
mod query;
mod report;
mod scanner;
mod shape;
mod tables;
mod tally;
mod tape;
mod threads;

use shape::Shape;

fn main() -> std::process::ExitCode {
    output::exit_code(cli::run())
}
