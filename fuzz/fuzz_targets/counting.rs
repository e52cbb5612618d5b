//! Sequences of operations on `Cqf` or `ExactCqf`, on every back end and an exact map.
#![no_main]

use rsqf_tests::fuzzing::Fuzzer;

libfuzzer_sys::fuzz_target!(|input: &[u8]| Fuzzer::Counting.run(input));
