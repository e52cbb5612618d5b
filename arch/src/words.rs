//! Arithmetic on as many 64-bit words at once as a back end can take.

use crate::Cpu;
use core::ops::{Add, BitAnd, BitOr, Mul, Not, Shl, Shr, Sub};

/// One word for each of [`Self::LEN`] keys. Every operation works word by word, and wraps.
///
/// A value proves its instructions, so new ones come from [`Cpu::words`] or from each other. Shifts
/// and ranks are below 64; any other gives a meaningless word.
pub trait Words:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + Not<Output = Self>
    + Shl<Output = Self>
    + Shr<Output = Self>
{
    /// The number of words: 1 or 8.
    const LEN: usize;

    /// `value` in every word.
    fn splat(self, value: u64) -> Self;

    /// The first [`Self::LEN`] of `words`.
    fn load(self, words: &[u64]) -> Self;

    /// The first halves of so many pairs, and their second halves.
    fn load_pairs(self, pairs: &[[u64; 2]]) -> [Self; 2];

    /// Writes to the start of `words`.
    fn store(self, words: &mut [u64]);

    /// The number of set bits.
    fn count_ones(self) -> Self;

    /// `then` where `self` is below `limit`, and elsewhere `otherwise`.
    fn if_below(self, limit: Self, then: Self, otherwise: Self) -> Self;

    /// The index of set bit number `rank`, or 63 or more if there are too few.
    fn select(self, rank: Self) -> Self;
}

/// Implements operators for a tuple struct, each from an expression in `a` and `b`.
macro_rules! operators {
    ([$($generics:tt)*] $type:ty, |$a:ident, $b:ident| $($trait:ident $method:ident $body:expr,)*) => {
        $crate::words::operators!(@each [$($generics)*] $type, $a $b, $($trait $method $body,)*);
    };
    (@each [$($generics:tt)*] $type:ty, $a:ident $b:ident,) => {};
    (@each [$($generics:tt)*] $type:ty, $a:ident $b:ident, $trait:ident $method:ident $body:expr, $($rest:tt)*) => {
        impl<$($generics)*> core::ops::$trait for $type {
            type Output = Self;

            #[inline(always)]
            fn $method(mut self, other: Self) -> Self {
                let ($a, $b) = (self.0, other.0);
                self.0 = $body;
                self
            }
        }

        $crate::words::operators!(@each [$($generics)*] $type, $a $b, $($rest)*);
    };
}

pub(crate) use operators;

/// One word, for the back ends that cannot count bits in vector lanes.
#[derive(Clone, Copy)]
pub(crate) struct Word<C>(pub u64, pub C);

operators!([C] Word<C>, |a, b|
    Add add a.wrapping_add(b),
    Sub sub a.wrapping_sub(b),
    Mul mul a.wrapping_mul(b),
    BitAnd bitand a & b,
    BitOr bitor a | b,
    Shl shl a.wrapping_shl(b as u32),
    Shr shr a.wrapping_shr(b as u32),
);

impl<C> Not for Word<C> {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Word(!self.0, self.1)
    }
}

impl<C: Cpu> Words for Word<C> {
    const LEN: usize = 1;

    #[inline(always)]
    fn splat(self, value: u64) -> Self {
        Word(value, self.1)
    }

    #[inline(always)]
    fn load(self, words: &[u64]) -> Self {
        self.splat(words[0])
    }

    #[inline(always)]
    fn load_pairs(self, pairs: &[[u64; 2]]) -> [Self; 2] {
        [self.splat(pairs[0][0]), self.splat(pairs[0][1])]
    }

    #[inline(always)]
    fn store(self, words: &mut [u64]) {
        words[0] = self.0;
    }

    #[inline(always)]
    fn count_ones(self) -> Self {
        self.splat(self.0.count_ones().into())
    }

    #[inline(always)]
    fn if_below(self, limit: Self, then: Self, otherwise: Self) -> Self {
        self.splat(core::hint::select_unpredictable(self.0 < limit.0, then.0, otherwise.0))
    }

    #[inline(always)]
    fn select(self, rank: Self) -> Self {
        self.splat(self.1.select_bit(self.0, rank.0 as u32 % 64).trailing_zeros().into())
    }
}
