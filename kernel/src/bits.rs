//! Names for the bit tricks that the other modules share.
//!
//! A word stands for 64 slots, the first in its lowest bit. Examples draw slot 0 on the left, so
//! `<< 1` moves a row to the right.
//!
//! ```text
//! slot            0  1  2  3  4  5  6  7  8
//! word            0  0  0  1  0  1  1  0  1
//! before_first    1  1  1  0  0  0  0  0  0
//! through_first   1  1  1  1  0  0  0  0  0
//! without_first   0  0  0  0  0  1  1  0  1
//! ```
//!
//! All three come from `word - 1`, which clears the first set bit and sets every bit before it.

use crate::BLOCK_SLOTS;

/// The bits before the first set one: all of them, if none is set.
#[inline(always)]
pub(crate) fn before_first(word: u64) -> u64 {
    !word & word.wrapping_sub(1)
}

/// The bits up to and including the first set one: all of them, if none is set.
#[inline(always)]
pub(crate) fn through_first(word: u64) -> u64 {
    word ^ word.wrapping_sub(1)
}

/// `word` with its first set bit cleared.
#[inline(always)]
pub(crate) fn without_first(word: u64) -> u64 {
    word & word.wrapping_sub(1)
}

/// A single `bit` and all later ones; none, if it is 0.
#[inline(always)]
pub(crate) fn from_bit_on(bit: u64) -> u64 {
    bit.wrapping_neg()
}

/// The 64 bits from bit `index` of two consecutive words.
#[inline(always)]
pub(crate) fn join([low, high]: [u64; 2], index: u32) -> u64 {
    // A shift by `64 - index` would overflow at index 0, so it takes two. `63 ^ index` is
    // `63 - index` in one instruction.
    low >> index | high << 1 << (63 ^ index)
}

/// The reverse of [`join`]: two words with `bits` from bit `index` on, and zeros elsewhere.
#[inline(always)]
pub(crate) fn split(bits: u64, index: u32) -> [u64; 2] {
    [bits << index, bits >> 1 >> (63 ^ index)]
}

/// The first slot of the block after the one that holds `slot`.
#[inline(always)]
pub(crate) fn next_block_start(slot: usize) -> usize {
    (slot | (BLOCK_SLOTS - 1)) + 1
}

/// A word with bit `i` set if `test(i)`, for each `i` below `len`, which is 1 to 64.
///
/// A batch notes what is left to do in such a word, and then walks its [`set_bits`]. A list would
/// need stores whose addresses wait for the tests, and every later load would wait for those.
#[inline(always)]
pub fn bits_where(len: usize, mut test: impl FnMut(usize) -> bool) -> u64 {
    let mut backwards = 0u64;
    for i in 0..len {
        // Doubling and adding is one instruction, where a shift by `i` and an OR are several.
        backwards = 2 * backwards + u64::from(test(i));
    }
    backwards.reverse_bits() >> (64 - len)
}

/// The numbers of the set bits, ascending.
#[inline(always)]
pub fn set_bits(mut word: u64) -> impl Iterator<Item = usize> {
    core::iter::from_fn(move || {
        let first = (word != 0).then_some(word.trailing_zeros() as usize);
        word = without_first(word);
        first
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::example::Drawn;

    #[test]
    fn the_example_holds() {
        let drawn = Drawn(include_str!("bits.rs"));
        let word = drawn.bits("word");
        assert_eq!(before_first(word), drawn.bits("before_first"));
        assert_eq!(through_first(word), drawn.bits("through_first"));
        assert_eq!(without_first(word), drawn.bits("without_first"));
    }
}
