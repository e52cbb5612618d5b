//! The names of the back ends, and the only way to obtain one.

use crate::{Portable, neon, x86};

/// The name of a back end, whether or not this CPU can run it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Isa {
    /// Every target.
    Portable,
    /// x86-64 before Haswell.
    Popcnt,
    /// AVX2 without PDEP.
    Avx2,
    /// AVX2 with PDEP.
    Avx2Bmi2,
    /// AVX-512 as on Ice Lake and Zen 4.
    Avx512,
    /// Little-endian aarch64.
    Neon,
}

/// A back end that this CPU can run. Each variant holds the proof for the [`Isa`] of its name, so
/// those that the target lacks are never made.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub enum Token {
    Portable(Portable),
    Popcnt(x86::Popcnt),
    Avx2(x86::Avx2<false>),
    Avx2Bmi2(x86::Avx2<true>),
    Avx512(x86::Avx512),
    Neon(neon::Neon),
}

/// The back end that stands in for a token's own in rare paths, and in work on a whole table. Those seldom
/// select, and count bits only once a block, so PDEP and POPCNT would not repay copies of their own.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub enum Family {
    Portable(Portable),
    Avx2(x86::Avx2<false>),
    Avx512(x86::Avx512),
    Neon(neon::Neon),
}

impl Isa {
    /// Every back end, slower ones first.
    pub const ALL: [Isa; 6] =
        [Isa::Portable, Isa::Popcnt, Isa::Avx2, Isa::Avx2Bmi2, Isa::Avx512, Isa::Neon];

    /// The name that users see and parse.
    pub const fn name(self) -> &'static str {
        match self {
            Isa::Portable => "portable",
            Isa::Popcnt => "popcnt",
            Isa::Avx2 => "avx2",
            Isa::Avx2Bmi2 => "avx2-bmi2",
            Isa::Avx512 => "avx512",
            Isa::Neon => "neon",
        }
    }

    /// This back end, if the CPU and the operating system support it.
    #[inline(always)]
    pub fn detect(self) -> Option<Token> {
        match self {
            Isa::Portable => Some(Token::Portable(Portable)),
            Isa::Popcnt => x86::Popcnt::detect().map(Token::Popcnt),
            Isa::Avx2 => x86::Avx2::<false>::detect().map(Token::Avx2),
            Isa::Avx2Bmi2 => x86::Avx2::<true>::detect().map(Token::Avx2Bmi2),
            Isa::Avx512 => x86::Avx512::detect().map(Token::Avx512),
            Isa::Neon => neon::Neon::detect().map(Token::Neon),
        }
    }
}

impl Token {
    /// The fastest back end for this CPU.
    #[inline]
    pub fn fastest() -> Token {
        // Opening a view asks this, so it is written out and not a search of `Isa::ALL`.
        let with_pdep = || Isa::Avx2Bmi2.detect().filter(|_| !x86::pdep_is_slow());
        let best = Isa::Avx512.detect().or_else(with_pdep).or_else(|| Isa::Avx2.detect());
        let best = best.or_else(|| Isa::Popcnt.detect()).or_else(|| Isa::Neon.detect());
        best.unwrap_or(Token::Portable(Portable))
    }

    /// Its family.
    #[inline(always)]
    pub fn family(self) -> Family {
        match self {
            Token::Portable(_) | Token::Popcnt(_) => Family::Portable(Portable),
            Token::Avx2(cpu) => Family::Avx2(cpu),
            Token::Avx2Bmi2(cpu) => Family::Avx2(cpu.without_pdep()),
            Token::Avx512(cpu) => Family::Avx512(cpu),
            Token::Neon(cpu) => Family::Neon(cpu),
        }
    }

    /// Which back end this is.
    pub fn isa(self) -> Isa {
        match self {
            Token::Portable(_) => Isa::Portable,
            Token::Popcnt(_) => Isa::Popcnt,
            Token::Avx2(_) => Isa::Avx2,
            Token::Avx2Bmi2(_) => Isa::Avx2Bmi2,
            Token::Avx512(_) => Isa::Avx512,
            Token::Neon(_) => Isa::Neon,
        }
    }
}
