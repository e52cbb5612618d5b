//! Reading and moving the remainders of a line, at any width.

use super::shape::Shape;
use crate::Width;
use crate::arch::{Cpu, LINE_BYTES, Line, low_bits};
use crate::bits::split;

/// The byte of slot 0, if slots are bytes.
pub(super) const FIRST_BYTE: u32 = LINE_BYTES.start as u32;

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

    /// Flips the given bits of `slot`. Like the next two, it stores only whole words and vectors, from
    /// which later loads can take their bytes at once.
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
    pub(super) fn open_slot(&self, cpu: impl Cpu, line: &mut Line, slot: u32, value: u64) {
        let (bits, bit) = (self.lanes.bits % 64, self.first_bit + slot * self.lanes.bits);
        let (index, staying) = (bit as usize / 64, low_bits(bit % 64));
        let (old, next) = (word(line, index), word(line, index + 1));
        let [moved, carried] = split(old & !staying, bits);
        let [low, high] = split(value, bit % 64);
        let mut words = [0; 8];
        for (i, new) in words.iter_mut().enumerate() {
            *new =
                word(line, i) << bits | word(line, i.max(1) - 1).wrapping_shr(bits.wrapping_neg());
        }
        replace_from(cpu, line, index, words);
        // The slot's own word and the next have the value, and must not have what stays below it.
        set_word(line, (index + 1).min(7), next << bits | carried | high);
        set_word(line, index, old & staying | low | moved);
    }

    /// Moves the slots after `slot` down by one. It clears the occupied bits.
    #[inline(always)]
    pub(super) fn close_slot(&self, cpu: impl Cpu, line: &mut Line, slot: u32) {
        let (bits, bit) = (self.lanes.bits % 64, self.first_bit + slot * self.lanes.bits);
        let (index, staying) = (bit as usize / 64, low_bits(bit % 64));
        let (old, mut from, mut words) = (word(line, index), [0; 9], [0; 8]);
        for (i, from) in from[..8].iter_mut().enumerate() {
            *from = word(line, i) & if i == 7 { self.below_occupieds() } else { u64::MAX };
        }
        for (i, new) in words.iter_mut().enumerate() {
            *new = from[i] >> bits | from[i + 1].wrapping_shl(bits.wrapping_neg());
        }
        replace_from(cpu, line, index, words);
        set_word(line, index, old & staying | word(line, index) & !staying);
    }
}

/// Gives the line `words`, from number `first` on.
#[inline(always)]
fn replace_from(cpu: impl Cpu, line: &mut Line, first: usize, words: [u64; 8]) {
    let new = words.map(u64::to_le_bytes);
    let halves = line.as_chunks_mut::<32>().0.iter_mut().zip(new.as_flattened().as_chunks().0);
    for (i, (half, &new)) in halves.enumerate() {
        *half = cpu.splice(*half, new, 8 * first as i32 - 32 * i as i32);
    }
}
