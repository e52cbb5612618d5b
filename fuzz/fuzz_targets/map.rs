//! Sequences of operations on `RsqfMap`, on every back end and its reference.
#![no_main]

use rsqf_tests::fuzzing::Fuzzer;

libfuzzer_sys::fuzz_target!(|input: &[u8]| Fuzzer::Map.run(input));
