//! The keys and ranges that the examples and the accuracy tests share.
#![allow(dead_code, reason = "each program uses a part")]

pub mod accuracy;
pub mod short;
pub mod study;
