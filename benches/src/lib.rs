//! The comparison of rsqf with other filters, and what the microbenchmarks share with it.
//!
//! Rivals take turns within one run, so that a noisy machine slows them alike.
#![forbid(unsafe_code)]

mod bloom;
mod chart;
mod contenders;
pub mod keys;
pub mod pages;
mod profile;
pub mod report;
pub mod sections;
pub mod timing;
