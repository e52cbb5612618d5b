//! Sequences of operations on `ScalableRsqf`, on every back end and its reference.
#![no_main]

use rsqf_tests::layers::{fuzz, scalable};

libfuzzer_sys::fuzz_target!(|input: &[u8]| fuzz(input, scalable::run));
