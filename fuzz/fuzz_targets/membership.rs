//! Sequences of operations on `Rsqf`, on every back end and both references.
#![no_main]

use rsqf_tests::{filter::Kind, interpreter, program::Program};

libfuzzer_sys::fuzz_target!(|program: Program| interpreter::run(Kind::Membership, &program));
