//! Each primitive of each back end.
#![no_main]

libfuzzer_sys::fuzz_target!(|arguments: rsqf_tests::primitives::Arguments| arguments.check());
