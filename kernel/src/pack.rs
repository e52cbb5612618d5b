//! The remainders of a whole block, between their plane and an array that vectors can work on.

use crate::remainders::load;
use crate::{AnyWidth, BLOCK_SLOTS, Lanes, Table, Width};

impl Table<'_> {
    /// The remainders of block `number`.
    #[inline(always)]
    pub fn unpack(&self, width: impl Width, number: usize, values: &mut [u64; BLOCK_SLOTS]) {
        for (i, value) in values.iter_mut().enumerate() {
            *value = self.remainder(width, number * BLOCK_SLOTS + i);
        }
    }

    /// [`Self::unpack`] for remainders of up to 16 bits, four at a time.
    #[inline(always)]
    pub(crate) fn unpack_u16<W: Width>(
        &self,
        width: W,
        number: usize,
        values: &mut [u16; BLOCK_SLOTS],
    ) {
        let (Lanes { bits, mask, .. }, first) = (self.lanes(width), number * BLOCK_SLOTS);
        if W::BYTE
            && let Some(bytes) = self.remainders.bytes().get(first..first + BLOCK_SLOTS)
        {
            return values.iter_mut().zip(bytes).for_each(|(value, &byte)| *value = byte.into());
        }
        // Four slots take `bits` nibbles, so each four starts on a nibble and one load holds it.
        let mut fours = [0; BLOCK_SLOTS / 4];
        let rest = self.remainders.bytes().get(self.offset(width, first).0..).unwrap_or_default();
        if let Some(bytes) = rest.first_chunk::<{ 2 * BLOCK_SLOTS + 8 }>() {
            for (i, four) in fours.iter_mut().enumerate() {
                // The `%` changes nothing, and shows the compiler that the load is in bounds.
                let nibble = i * bits as usize % (4 * BLOCK_SLOTS);
                *four = load(bytes, nibble / 2) >> (nibble % 2 * 4);
            }
        } else {
            self.fours_near_end(first, &mut fours);
        }
        // Two steps spread them out, lowest bits first: `abcd....`, `ab..cd..`, `a.b.c.d.`.
        let (first_pair, first_of_each_half) = (mask << bits | mask, mask << 32 | mask);
        for (values, four) in values.as_chunks_mut::<4>().0.iter_mut().zip(fours) {
            let pairs = four & first_pair | (four >> (2 * bits) & first_pair) << 32;
            let spread = pairs & first_of_each_half | (pairs >> bits & first_of_each_half) << 16;
            *values = [0, 16, 32, 48].map(|shift| (spread >> shift) as u16);
        }
    }

    /// The word at every fourth slot from `first` on, where a borrowed plane may end among them.
    #[cold]
    #[inline(never)]
    fn fours_near_end(&self, first: usize, fours: &mut [u64]) {
        for (i, four) in fours.iter_mut().enumerate() {
            *four = self.word(AnyWidth, first + 4 * i);
        }
    }

    /// Stores the remainders of block `number`. It may clear the start of the next, so go in order.
    #[inline(always)]
    pub(crate) fn pack(&mut self, number: usize, values: &[u64; BLOCK_SLOTS]) {
        let (bits, start) = (self.lanes.bits, self.offset(AnyWidth, number * BLOCK_SLOTS).0);
        let bytes = &mut self.remainders.bytes_mut()[start..start + 8 * bits as usize + 16];
        pack_block(bytes, values, bits);
    }
}

/// Packs `values` of so many `bits` at the start of `bytes`, and may clear 16 more.
#[inline(always)]
pub(crate) fn pack_block(bytes: &mut [u8], values: &[u64; BLOCK_SLOTS], bits: u32) {
    if bits == 8 {
        bytes.iter_mut().zip(values).for_each(|(byte, &value)| *byte = value as u8);
    } else if bits <= 16 {
        // Eight remainders take `bits` whole bytes, and four fit a word.
        let word_of = |four: &[u64]| four.iter().rfold(0, |word, value| word << bits | value);
        for (i, eight) in values.as_chunks::<8>().0.iter().enumerate() {
            let (low, high) = (word_of(&eight[..4]), word_of(&eight[4..]));
            let packed = u128::from(low) | u128::from(high) << (4 * bits);
            bytes[i * bits as usize..][..16].copy_from_slice(&packed.to_le_bytes());
        }
    } else {
        pack_wide(bytes, values, bits);
    }
}

/// [`pack_block`] for over 16 bits. It gains nothing from any back end, so there is one copy.
#[inline(never)]
fn pack_wide(bytes: &mut [u8], values: &[u64; BLOCK_SLOTS], bits: u32) {
    // `pending` holds the `filled` bits that byte `at` has so far.
    let (mut pending, mut filled, mut at) = (0, 0, 0);
    for value in values {
        pending |= value << filled;
        bytes[at..at + 8].copy_from_slice(&pending.to_le_bytes());
        let whole_bytes = (filled + bits) / 8;
        // In two steps, since one shift by 64 would overflow.
        pending = pending >> 1 >> (8 * whole_bytes - 1);
        (filled, at) = ((filled + bits) % 8, at + whole_bytes as usize);
    }
}
