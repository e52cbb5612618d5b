//! Reading and moving the remainders of a line, at any width.

use super::shape::{BYTE_SLOTS, LINE_LEN, Shape};
use crate::arch::{Cpu, LOOKUP_WINDOW, Line};
use crate::bits::split;
use crate::{Lanes, Tuning, Width};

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

/// A bit for each slot that holds `remainder`, if slots are bytes. The bits after the last may be anything.
#[inline(always)]
pub(super) fn equal_slots<On: Tuning>(on: On, line: &Line, remainder: u64) -> u64 {
    let cpu = on.cpu();
    match On::Cpu::WHOLE_LINES || On::COPIED {
        true => cpu.equal_in_line(line, remainder as u8) >> FIRST_BYTE,
        false => by_halves(
            line,
            #[inline(always)]
            |half| cpu.equal_bytes(half, remainder as u8),
        ),
    }
}

/// The same for the slots that hold at least `remainder`.
#[inline(always)]
pub(super) fn slots_from<On: Tuning>(on: On, line: &Line, remainder: u64) -> u64 {
    let cpu = on.cpu();
    match On::Cpu::WHOLE_LINES || On::COPIED {
        true => !cpu.lesser_in_line(line, remainder as u8) >> FIRST_BYTE,
        false => by_halves(
            line,
            #[inline(always)]
            |half| (!cpu.lesser_bytes(half, remainder as u8) as u32).into(),
        ),
    }
}

/// Whether any slot holds `remainder`, if slots are bytes.
#[inline(always)]
pub(super) fn any_slot(cpu: impl Cpu, line: &Line, remainder: u64) -> bool {
    cpu.any_equal(
        [&line[BYTE_SLOTS.start..], &line[BYTE_SLOTS.end - LOOKUP_WINDOW..]],
        remainder as u8,
    )
}

/// Joins the flags of two halves of the slots. They overlap, so that the first can start at slot 0,
/// which spares a shift.
#[inline(always)]
fn by_halves(line: &Line, flags: impl Fn(&[u8]) -> u64) -> u64 {
    let (first, second) = (BYTE_SLOTS.start, LINE_LEN / 2);
    flags(&line[first..]) | flags(&line[second..]) << (second - first)
}

/// What [`Shape::probe`] works out for each run, in tables. A batch has keys enough to repay them.
pub(super) struct Starts {
    /// [`Shape::start_of`] each slot. A home with no run has slot 64.
    bytes: [u8; 65],
    shifts: [u8; 65],
    /// [`Lanes::first`] for each length.
    lanes: [u64; 65],
}

impl Starts {
    #[inline(always)]
    pub fn new(shape: &Shape) -> Starts {
        let mut starts = Starts { bytes: [0; 65], shifts: [0; 65], lanes: [0; 65] };
        for i in 0..65 {
            let (byte, shift) = shape.start_of(i as u32);
            (starts.bytes[i], starts.shifts[i]) = (byte as u8, shift as u8);
            starts.lanes[i] = shape.lanes.first(shape.lanes.count.min(i as u32));
        }
        starts
    }

    /// Whether the first word of the `len` slots from `start` on holds `remainder`.
    #[inline(always)]
    pub fn holds(
        &self,
        lanes: Lanes,
        line: &Line,
        (start, len): (u32, u32),
        remainder: u64,
    ) -> bool {
        let (byte, shift) = (self.bytes[start as usize], self.shifts[start as usize]);
        let word = word_at(line, byte.into()).wrapping_shr(shift.into());
        Lanes { tops: self.lanes[len as usize], ..lanes }.first_equal(word, lanes.splat(remainder))
            != 0
    }
}

#[inline(always)]
fn word_at(line: &Line, byte: usize) -> u64 {
    u64::from_le_bytes(line[byte..].as_chunks().0[0])
}

impl Shape {
    /// The other bits of the last word.
    #[inline(always)]
    pub(super) fn below_occupieds(&self) -> u64 {
        u64::MAX >> 1 >> (self.homes.wrapping_sub(1) % 64)
    }

    /// The byte from which to load `slot`, and its first bit in that word. The load never leaves the line.
    #[inline(always)]
    fn start_of(&self, slot: u32) -> (usize, u32) {
        let bit = self.first_bit + slot * self.lanes.bits;
        let start = (bit & !7).min(512 - 64);
        (start as usize / 8, bit - start)
    }

    /// The remainders from `slot` on, one to a lane.
    #[inline(always)]
    pub(super) fn lanes_from(&self, line: &Line, slot: u32) -> u64 {
        let (byte, shift) = self.start_of(slot);
        word_at(line, byte).wrapping_shr(shift)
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
            if On::COPIED {
                return set_word(line, 7, word(line, 7) & 0xff);
            }
            return line[BYTE_SLOTS.end - 1] = 0;
        }
        let bits = self.lanes.bits;
        on.cpu().close_bits(line, self.first_bit + slot * bits, 512 - self.homes, bits);
    }
}
