//! The plane of remainders: bit-packed with no gaps, little-endian, zero where a slot is empty.

use crate::arch::{Cpu, MAX_WINDOW, low_bits};
use crate::{BLOCK_SLOTS, Lanes, Table, Tuning, Width, rarely};

/// Zero bytes after an owned plane, so that a window and the word after it fit at any slot.
pub(crate) const PADDING: usize = MAX_WINDOW + 8;

/// The word at byte `at`, with zeros past the end: a borrowed plane has no padding.
#[inline(always)]
fn load(bytes: &[u8], at: usize) -> u64 {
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
        let bit = slot as u64 * u64::from(self.lanes.bits);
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

    /// The bytes from `slot` on, for a lookup that compares them all at once. There are none unless
    /// remainders are bytes, the back end has vectors, and the plane goes on far enough.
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
        let (byte, bit) = self.offset(crate::AnyWidth, slot);
        let word = &mut self.remainders.bytes_mut()[byte..byte + 8];
        word.copy_from_slice(&(load(word, 0) + (n << bit)).to_le_bytes());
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
        let (bits, step) = (self.lanes(on).bits, 8 * On::Cpu::WINDOW as u64);
        let (mut byte, mut from) = self.offset(on, slot);
        let mut to = u64::from(from) + (empty + 1 - slot) as u64 * u64::from(bits);
        let bytes = self.remainders.bytes_mut();
        loop {
            let window = &mut bytes[byte..byte + On::Cpu::WINDOW];
            let pushed_out = load(window, On::Cpu::WINDOW - 8) >> (64 - bits);
            on.cpu().insert_bits(window, from, to.min(step) as u32, bits, value);
            if to <= step {
                return;
            }
            (byte, from, to, value) = (byte + On::Cpu::WINDOW, 0, to - step, pushed_out);
        }
    }

    /// Moves the remainders in `slot + 1..stop` down by one slot, and clears the slot before `stop`.
    #[inline(always)]
    pub(crate) fn move_down<On: Tuning>(&mut self, on: On, slot: usize, stop: usize) {
        let (bits, step) = (self.lanes(on).bits, 8 * On::Cpu::WINDOW as u64);
        let (mut byte, mut from) = self.offset(on, slot);
        let mut to = u64::from(from) + (stop - slot) as u64 * u64::from(bits);
        let bytes = self.remainders.bytes_mut();
        loop {
            let window = &mut bytes[byte..byte + On::Cpu::WINDOW + 8];
            let beyond = to.saturating_sub(step);
            let above = load(window, On::Cpu::WINDOW) & low_bits(beyond.min(64) as u32);
            on.cpu().remove_bits(window, from, to.min(step) as u32, bits, above);
            if beyond == 0 {
                return;
            }
            (byte, from, to) = (byte + On::Cpu::WINDOW, 0, beyond);
        }
    }

    /// The remainders of one block.
    #[inline(always)]
    pub(crate) fn unpack(&self, width: impl Width, block: usize, values: &mut [u64; BLOCK_SLOTS]) {
        for (i, value) in values.iter_mut().enumerate() {
            *value = self.remainder(width, block * BLOCK_SLOTS + i);
        }
    }

    /// [`Self::unpack`] for remainders of up to 16 bits.
    #[inline(always)]
    pub(crate) fn unpack_short<W: Width>(
        &self,
        width: W,
        block: usize,
        values: &mut [u16; BLOCK_SLOTS],
    ) {
        let (Lanes { bits, mask, .. }, first) = (self.lanes(width), block * BLOCK_SLOTS);
        if W::BYTE
            && let Some(bytes) = self.remainders.bytes().get(first..first + BLOCK_SLOTS)
        {
            return values.iter_mut().zip(bytes).for_each(|(value, &byte)| *value = byte.into());
        }
        // Every fourth slot starts on a nibble, so a word holds four.
        let mut fours = [0; BLOCK_SLOTS / 4];
        let rest = self.remainders.bytes().get(self.offset(width, first).0..).unwrap_or_default();
        if let Some(bytes) = rest.first_chunk::<{ 2 * BLOCK_SLOTS + 8 }>() {
            for (i, four) in fours.iter_mut().enumerate() {
                let nibble = i * bits as usize % (4 * BLOCK_SLOTS);
                *four = load(bytes, nibble / 2) >> (nibble % 2 * 4);
            }
        } else {
            rarely();
            fours = core::array::from_fn(|i| self.word(width, first + 4 * i));
        }
        let (pair, lanes) = (mask << bits | mask, mask << 32 | mask);
        for (values, four) in values.as_chunks_mut::<4>().0.iter_mut().zip(fours) {
            let pairs = four & pair | (four >> (2 * bits) & pair) << 32;
            let spread = pairs & lanes | (pairs >> bits & lanes) << 16;
            *values = [0, 16, 32, 48].map(|shift| (spread >> shift) as u16);
        }
    }

    /// Stores the remainders of one block. It may clear the start of the next, so go in order.
    #[inline(always)]
    pub(crate) fn pack(&mut self, width: impl Width, block: usize, values: &[u64; BLOCK_SLOTS]) {
        let bits = self.lanes(width).bits;
        let start = self.offset(width, block * BLOCK_SLOTS).0;
        let bytes = &mut self.remainders.bytes_mut()[start..start + 8 * bits as usize + 16];
        if bits <= 16 {
            // Eight remainders are a whole number of bytes, and four fit a word.
            let join = |four: &[u64]| four.iter().rfold(0, |word, value| word << bits | value);
            for (i, eight) in values.as_chunks::<8>().0.iter().enumerate() {
                let (low, high) = (u128::from(join(&eight[..4])), u128::from(join(&eight[4..])));
                let joined = low | high << (4 * bits);
                bytes[i * bits as usize..][..16].copy_from_slice(&joined.to_le_bytes());
            }
        } else {
            let (mut pending, mut filled, mut at) = (0, 0, 0);
            for value in values {
                pending |= value << filled;
                bytes[at..at + 8].copy_from_slice(&pending.to_le_bytes());
                let done = (filled + bits) / 8;
                pending = pending >> 1 >> (8 * done - 1);
                (filled, at) = ((filled + bits) % 8, at + done as usize);
            }
        }
    }
}
