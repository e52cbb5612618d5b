//! Sequences of operations on `Cqf` or `ExactCqf`, on every back end and an exact map.
#![no_main]

use rsqf_tests::{filter::Kind, interpreter, program::Program};

libfuzzer_sys::fuzz_target!(|input: (bool, Program)| {
    let (exact, program) = input;
    interpreter::run(if exact { Kind::Exact } else { Kind::Counting }, &program);
});
