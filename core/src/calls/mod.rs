//! The public calls that mean the same on every filter, written and documented once.
//!
//! Each macro is a list of plain methods that forward to the type's `store` or `shards`, and none
//! uses another. Their `cfg`s name the features of the crate that uses them.

#[allow(clippy::crate_in_macro_def, reason = "the shared filter is the caller's")]
mod building;
mod combining;
mod iterating;
mod reading;
mod shared;
mod shared_whole;
mod sizing;
mod storage;
