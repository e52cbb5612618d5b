//! How the fuzz targets that run programs read their input.

use crate::filter::Kind;
use crate::interpreter;
use crate::program::Program;
use arbitrary::{Arbitrary, Unstructured};

/// A fuzz target whose input is a program.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub enum Fuzzer {
    Membership,
    Blocked,
    Counting,
}

impl Fuzzer {
    /// The program that `input` stands for, and the filter to run it on.
    pub fn decode(self, input: &[u8]) -> arbitrary::Result<(Kind, Program)> {
        let mut input = Unstructured::new(input);
        let kind = match self {
            Fuzzer::Membership | Fuzzer::Blocked => Kind::Membership,
            Fuzzer::Counting if input.arbitrary()? => Kind::Exact,
            Fuzzer::Counting => Kind::Counting,
        };
        Ok((kind, Program::arbitrary_take_rest(input)?))
    }

    /// All that the target does with an input.
    pub fn run(self, input: &[u8]) {
        match (self, self.decode(input)) {
            (Fuzzer::Blocked, Ok((_, program))) => interpreter::run_blocked(&program),
            (_, Ok((kind, program))) => interpreter::run(kind, &program),
            (_, Err(_)) => {}
        }
    }
}
