//! Sequences of operations on `BlockedRsqf`, on every back end, beside the reference and `Rsqf`.
#![no_main]

use rsqf_tests::fuzzing::Fuzzer;

libfuzzer_sys::fuzz_target!(|input: &[u8]| Fuzzer::Blocked.run(input));
