//! Rearranging 64 bytes, one for each slot of a block, as a word of bits directs.
//!
//! The work goes eight slots at a time. Their byte of the word picks a pattern from a table, and
//! one shuffle applies it. For the used slots of the example table in `block`:
//!
//! ```text
//! slot        0   1   2   3   4   5   6   7   8
//! bits        0   1   1   1   1   1   1   0   1
//! bytes       .   11  12  13  21  23  41  .   81
//! squeeze     11  12  13  21  23  41  81  .   .    the bytes whose bit is set
//! ```

use crate::BLOCK_SLOTS;
use crate::arch::{Cpu, low_bits};

/// For each byte, the positions of its set bits, one to a byte: 1, 2, 4 for `0b10110`.
pub(crate) static POSITIONS: [u64; 256] = {
    let (mut positions, mut i) = ([0; 256], 0);
    while i < 256 * 8 {
        let (byte, bit) = (i / 8, i as u32 % 8);
        if byte >> bit & 1 != 0 {
            positions[byte] |= (bit as u64) << (8 * (byte as u64 & low_bits(bit)).count_ones());
        }
        i += 1;
    }
    positions
};

/// One byte of a word: the bits of eight slots.
#[derive(Clone, Copy)]
pub(crate) struct Eight {
    pub bits: usize,
    /// How many bits are set in the bytes before it.
    pub set_before: usize,
}

/// The bytes of `word`, lowest first.
#[inline(always)]
pub(crate) fn eights(word: u64) -> impl Iterator<Item = Eight> {
    (0..8).map(
        #[inline(always)]
        move |i| Eight {
            bits: usize::from((word >> (8 * i)) as u8),
            set_before: (word & low_bits(8 * i)).count_ones() as usize,
        },
    )
}

/// The bytes whose bit is set in `wanted`, side by side. The bytes after them mean nothing.
#[inline(always)]
pub(crate) fn squeeze(cpu: impl Cpu, bytes: &[u8; BLOCK_SLOTS], wanted: u64) -> [u8; BLOCK_SLOTS] {
    let mut kept = [0; BLOCK_SLOTS];
    for (&bytes, eight) in bytes.as_chunks().0.iter().zip(eights(wanted)) {
        // All eight are stored, and the next turn overwrites those that were not wanted.
        let picked = cpu.pick_bytes(u64::from_le_bytes(bytes), POSITIONS[eight.bits]);
        kept[eight.set_before..][..8].copy_from_slice(&picked.to_le_bytes());
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::arch::Portable;
    use crate::example::Drawn;

    #[test]
    fn the_examples_hold() {
        assert_eq!(POSITIONS[0b10110].to_le_bytes()[..3], [1, 2, 4]);
        assert_eq!(crate::arch::BITS_BELOW[0b10110].to_le_bytes(), [0, 0, 1, 2, 2, 3, 3, 3]);
        let drawn = Drawn(include_str!("shuffle.rs"));
        let bytes = core::array::from_fn(|i| drawn.row("bytes").get(i).map_or(0, |&b| b as u8));
        let kept = squeeze(Portable, &bytes, drawn.bits("bits")).map(u64::from);
        assert_eq!(kept[..7], drawn.row("squeeze")[..7]);
    }
}
