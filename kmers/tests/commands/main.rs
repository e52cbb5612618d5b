//! The commands, end to end, against counts made in the plainest way.

mod combining;
mod counting;
mod failures;
mod files;
mod filtering;
mod indexing;
mod inputs;
mod support;
