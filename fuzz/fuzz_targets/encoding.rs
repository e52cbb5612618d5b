//! Counters, encoded and read back.
#![no_main]

libfuzzer_sys::fuzz_target!(|run: rsqf_tests::encoding::Run| run.check());
