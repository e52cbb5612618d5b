//! How the fuzz targets that run programs read their input.

use crate::filter::Type;
use crate::interpreter;
use crate::program::Program;
use arbitrary::{Arbitrary, Unstructured};

/// A fuzz target whose input is a program.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub enum Fuzzer {
    Membership,
    Blocked,
    Scalable,
    Map,
    Counting,
}

impl Fuzzer {
    /// The program that `input` stands for, and the type of filter that it starts on.
    pub fn decode(self, input: &[u8]) -> arbitrary::Result<(Type, Program)> {
        let types = match self {
            Fuzzer::Membership => [Type::Rsqf, Type::RsqfSet],
            Fuzzer::Blocked => [Type::BlockedRsqf, Type::BlockedRsqfSet],
            Fuzzer::Scalable => [Type::ScalableRsqf, Type::ScalableRsqfSet],
            Fuzzer::Map => [Type::RsqfMap; 2],
            Fuzzer::Counting => [Type::Cqf, Type::ExactCqf],
        };
        let mut input = Unstructured::new(input);
        Ok((*input.choose(&types)?, Program::arbitrary_take_rest(input)?))
    }

    /// All that the target does with an input.
    pub fn run(self, input: &[u8]) {
        self.decode(input).iter().for_each(|(first, program)| interpreter::run(*first, program));
    }
}
