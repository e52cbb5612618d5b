//! Sequences of operations on `Rsqf`, on every back end and both references.
#![no_main]

use rsqf_tests::fuzzing::Fuzzer;

libfuzzer_sys::fuzz_target!(|input: &[u8]| Fuzzer::Membership.run(input));
