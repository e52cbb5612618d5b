//! The plane of remainders: bit-packed end to end, little-endian, zero where a slot is empty.
//!
//! Slot `i` starts at bit `i * width`. One unaligned load and a shift give a word of lanes from any
//! slot on. Longer moves go a *stride* at a time: the 32 or 64 bytes that a back end takes at once.

use crate::arch::{Cpu, MAX_STRIDE, low_bits};
use crate::{Table, Tuning, Width};

/// Zero bytes after an owned plane, so that a stride and the word after it fit at any slot.
pub(crate) const PADDING: usize = MAX_STRIDE + 8;

/// The word at byte `at`, with zeros past the end: a borrowed plane has no padding.
#[inline(always)]
pub(crate) fn load(bytes: &[u8], at: usize) -> u64 {
    match bytes.get(at..at + 8).and_then(|word| word.first_chunk()) {
        Some(word) => u64::from_le_bytes(*word),
        None => load_near_end(bytes, at),
    }
}

#[cold]
fn load_near_end(bytes: &[u8], at: usize) -> u64 {
    bytes.iter().skip(at).rev().fold(0, |word, &byte| word << 8 | u64::from(byte))
}

impl Table<'_> {
    /// The byte in which `slot` starts, and the bit in that byte.
    #[inline(always)]
    pub(crate) fn offset<W: Width>(&self, _: W, slot: usize) -> (usize, u32) {
        if W::BYTE {
            return (slot, 0);
        }
        let bit = self.first_bit(slot);
        ((bit / 8) as usize, (bit % 8) as u32)
    }

    /// The remainders from `slot` on, one to a lane.
    #[inline(always)]
    pub fn word(&self, width: impl Width, slot: usize) -> u64 {
        let (byte, bit) = self.offset(width, slot);
        load(self.remainders.bytes(), byte) >> bit
    }

    /// [`Self::word`] for fast paths, which leave the end of a borrowed plane to general ones.
    #[inline(always)]
    pub fn whole_word(&self, width: impl Width, slot: usize) -> Option<u64> {
        let (byte, bit) = self.offset(width, slot);
        Some(u64::from_le_bytes(*self.remainders.ahead(byte)?.first_chunk()?) >> bit)
    }

    /// The remainders of the window at `slot`, as far as a lookup compares them at once. There are
    /// none without [`Tuning::BYTE_VECTORS`], or near the end of a borrowed plane.
    #[inline(always)]
    pub fn byte_window<On: Tuning>(&self, _: On, slot: usize) -> Option<&[u8]> {
        self.remainders.ahead(slot).filter(|_| On::BYTE_VECTORS).map(|bytes| &bytes[..])
    }

    /// The remainder in `slot`.
    #[inline(always)]
    pub fn remainder<W: Width>(&self, width: W, slot: usize) -> u64 {
        if W::BYTE {
            return self.remainders.bytes().get(slot).map_or(0, |&byte| byte.into());
        }
        self.word(width, slot) & self.lanes.mask
    }

    /// Flips the given bits of [`Self::word`].
    #[inline(always)]
    pub fn flip(&mut self, width: impl Width, slot: usize, bits: u64) {
        let (byte, bit) = self.offset(width, slot);
        let word = &mut self.remainders.bytes_mut()[byte..byte + 8];
        word.copy_from_slice(&(load(word, 0) ^ bits << bit).to_le_bytes());
    }

    /// Adds `n` to the remainder in `slot`, which must have room for it.
    #[inline(always)]
    pub fn raise(&mut self, slot: usize, n: u64) {
        self.raise_at(self.first_bit(slot), n);
    }

    /// The bit of the plane at which `slot` starts.
    #[inline(always)]
    pub fn first_bit(&self, slot: usize) -> u64 {
        slot as u64 * u64::from(self.lanes.bits)
    }

    /// [`Self::raise`] for the slot that starts at `bit`.
    #[inline(always)]
    pub fn raise_at(&mut self, bit: u64, n: u64) {
        let byte = (bit / 8) as usize;
        let word = &mut self.remainders.bytes_mut()[byte..byte + 8];
        word.copy_from_slice(&(load(word, 0) + (n << (bit % 8))).to_le_bytes());
    }

    /// Moves the remainders in `slot..empty` up by one slot, and puts `value` in `slot`.
    #[inline(always)]
    pub(crate) fn move_up<On: Tuning>(
        &mut self,
        on: On,
        slot: usize,
        empty: usize,
        mut value: u64,
    ) {
        let (bits, stride_bits) = (self.lanes(on).bits, 8 * On::Cpu::STRIDE as u64);
        // Bits `from..to` change, counted from the start of `byte`.
        let (mut byte, mut from) = self.offset(on, slot);
        let mut to = u64::from(from) + (empty + 1 - slot) as u64 * u64::from(bits);
        let bytes = self.remainders.bytes_mut();
        loop {
            let stride = &mut bytes[byte..byte + On::Cpu::STRIDE];
            // What leaves the end of this stride enters the next, whether or not it is one slot.
            let pushed_out = load(stride, On::Cpu::STRIDE - 8) >> (64 - bits);
            on.cpu().insert_bits(stride, from, to.min(stride_bits) as u32, bits, value);
            if to <= stride_bits {
                return;
            }
            (byte, from, to, value) = (byte + On::Cpu::STRIDE, 0, to - stride_bits, pushed_out);
        }
    }

    /// Moves the remainders in `slot + 1..stop` down by one slot, and clears the slot before `stop`.
    #[inline(always)]
    pub(crate) fn move_down<On: Tuning>(&mut self, on: On, slot: usize, stop: usize) {
        let (bits, stride_bits) = (self.lanes(on).bits, 8 * On::Cpu::STRIDE as u64);
        // Bits `from..to` change, counted from the start of `byte`.
        let (mut byte, mut from) = self.offset(on, slot);
        let mut to = u64::from(from) + (stop - slot) as u64 * u64::from(bits);
        let bytes = self.remainders.bytes_mut();
        // These strides have a constant end, which spares its masks.
        while to >= stride_bits + 64 {
            let stride = &mut bytes[byte..byte + On::Cpu::STRIDE + 8];
            let pulled_in = load(stride, On::Cpu::STRIDE);
            on.cpu().remove_bits(stride, from, stride_bits as u32 + 64, bits, pulled_in);
            (byte, from, to) = (byte + On::Cpu::STRIDE, 0, to - stride_bits);
        }
        loop {
            let stride = &mut bytes[byte..byte + On::Cpu::STRIDE + 8];
            let bits_beyond = to.saturating_sub(stride_bits);
            let pulled_in = load(stride, On::Cpu::STRIDE) & low_bits(bits_beyond.min(64) as u32);
            on.cpu().remove_bits(stride, from, to.min(stride_bits) as u32, bits, pulled_in);
            if bits_beyond == 0 {
                return;
            }
            (byte, from, to) = (byte + On::Cpu::STRIDE, 0, bits_beyond);
        }
    }
}
