//! Sequences of operations on `BlockedRsqf` or its set, on every back end and the reference.
#![no_main]

use rsqf_tests::fuzzing::Fuzzer;

libfuzzer_sys::fuzz_target!(|input: &[u8]| Fuzzer::Blocked.run(input));
