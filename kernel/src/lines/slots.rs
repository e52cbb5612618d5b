//! Reading and moving the remainders of a line, at any width.

use super::shape::{BYTE_SLOTS, Shape};
use crate::arch::{Cpu, Line};
use crate::bits::split;
use crate::{Tuning, Width};

/// The byte of slot 0, if slots are bytes.
pub(super) const FIRST_BYTE: u32 = BYTE_SLOTS.start as u32;

#[inline(always)]
pub(super) fn word(line: &Line, index: usize) -> u64 {
    u64::from_le_bytes(line.as_chunks().0[index % 8])
}

#[inline(always)]
pub(super) fn set_word(line: &mut Line, index: usize, word: u64) {
    line.as_chunks_mut().0[index % 8] = word.to_le_bytes();
}

impl Shape {
    /// The other bits of the last word.
    #[inline(always)]
    pub(super) fn below_occupieds(&self) -> u64 {
        u64::MAX >> 1 >> (self.homes.wrapping_sub(1) % 64)
    }

    /// The remainders from `slot` on, one to a lane. The load never leaves the line.
    #[inline(always)]
    pub(super) fn lanes_from(&self, line: &Line, slot: u32) -> u64 {
        let bit = self.first_bit + slot * self.lanes.bits;
        let byte = (bit / 8).min(56);
        u64::from_le_bytes(line[byte as usize..].as_chunks().0[0]).wrapping_shr(bit - 8 * byte)
    }

    #[inline(always)]
    pub(super) fn remainder<W: Width>(&self, _: W, line: &Line, slot: u32) -> u64 {
        if W::BYTE {
            return line[(FIRST_BYTE + slot) as usize % 64].into();
        }
        self.lanes_from(line, slot) & self.lanes.mask
    }

    /// Flips the given bits of `slot`. It stores whole words, from which later loads can take their bytes
    /// at once.
    #[inline(always)]
    pub(super) fn flip_slot<W: Width>(&self, _: W, line: &mut Line, slot: u32, flips: u64) {
        if W::BYTE {
            return line[(FIRST_BYTE + slot) as usize % 64] ^= flips as u8;
        }
        let bit = self.first_bit + slot * self.lanes.bits;
        let (index, parts) = (bit as usize / 64, split(flips, bit % 64));
        set_word(line, index, word(line, index) ^ parts[0]);
        set_word(line, index + 1, word(line, index + 1) ^ parts[1]);
    }

    /// Moves the slots from `slot` on up by one, and puts `value` there. It spoils the occupied bits.
    #[inline(always)]
    pub(super) fn open_slot<On: Tuning>(&self, on: On, line: &mut Line, slot: u32, value: u64) {
        if On::BYTE {
            return on.cpu().open_byte(line, FIRST_BYTE + slot, value as u8);
        }
        on.cpu().open_bits(line, self.first_bit + slot * self.lanes.bits, self.lanes.bits, value);
    }

    /// Moves the slots after `slot` down by one, and clears the last. It spoils the occupied bits.
    #[inline(always)]
    pub(super) fn close_slot<On: Tuning>(&self, on: On, line: &mut Line, slot: u32) {
        if On::BYTE {
            on.cpu().close_byte(line, FIRST_BYTE + slot);
            return line[BYTE_SLOTS.end - 1] = 0;
        }
        let bits = self.lanes.bits;
        on.cpu().close_bits(line, self.first_bit + slot * bits, 512 - self.homes, bits);
    }
}
