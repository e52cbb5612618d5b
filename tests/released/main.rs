//! A caller of release 0.1.0, which uses every public item of `rsqf`, `cqf` and `rsqf-range`.
//!
//! These files are never edited: a change that breaks them breaks users. `tests/frozen.sha256`
//! holds them. Calls are written as `Type::method(&value)`, which fixes the receiver too, and
//! with no trait in scope.

// No later lint may force an edit.
#![allow(warnings, clippy::all)]

#[macro_use]
mod common;

mod counting;
mod errors;
mod keys;
mod membership;
mod ranges;
mod types;
