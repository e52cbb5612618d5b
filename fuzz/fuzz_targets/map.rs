//! Sequences of operations on `RsqfMap`, on every back end and its reference.
#![no_main]

use rsqf_tests::layers::{fuzz, map};

libfuzzer_sys::fuzz_target!(|input: &[u8]| fuzz(input, map::run));
