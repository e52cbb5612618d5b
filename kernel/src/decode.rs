//! Reading the fingerprints of a multiset in order.
//!
//! It goes a block at a time for as long as it can: `near` gives the slots' homes, `pack` their
//! remainders, `shuffle` drops the empty slots, and `inverse` makes hashes of the rest. Without a
//! [`NearInverse`], or from the first home that is not near, it goes a slot at a time.

use crate::arch::Cpu;
use crate::inverse::NearInverse;
use crate::near::{NearHomes, base};
use crate::shuffle::squeeze;
use crate::{BLOCK_SLOTS, CHUNK, Cursor, Place, Slot, Table, Tuning, any_width_pass, tuned_pass};

/// A position among the fingerprints of a multiset.
#[derive(Clone)]
pub struct HashReader {
    /// Gone for good at the first home that is not near.
    blocks: Option<ByBlock>,
    cursor: Cursor,
    /// How many slots were read by block, and so must be skipped by the cursor.
    passed: usize,
}

/// The state of reading a block at a time.
#[derive(Clone)]
struct ByBlock {
    inverse: NearInverse,
    homes: NearHomes,
    /// The next block, and the open runs at its start.
    number: usize,
    open: usize,
}

impl HashReader {
    /// The start of `table`.
    pub fn new(table: &Table<'_>) -> Self {
        let start = |inverse| ByBlock { inverse, homes: NearHomes::new(), number: 0, open: 0 };
        let blocks = table.geometry.near_inverse().map(start);
        HashReader { blocks, cursor: Cursor::default(), passed: 0 }
    }

    /// Writes the next fingerprints, each in the top bits of a hash, and says how many.
    pub fn fill(&mut self, table: &Table<'_>, chunk: &mut [u64; CHUNK]) -> usize {
        match self.fill_by_block(table, chunk) {
            0 if self.blocks.is_none() => self.fill_by_slot(table, chunk),
            len => len,
        }
    }

    fn fill_by_block(&mut self, table: &Table<'_>, chunk: &mut [u64; CHUNK]) -> usize {
        tuned_pass!(table, |on| {
            // The portable back end has no byte shuffle, so there going slot by slot is faster.
            if on.cpu().is_seldom_chosen() {
                self.blocks = None;
                return 0;
            }
            let (table, mut len) = (&table.as_borrowed(), 0);
            while let Some(blocks) = &mut self.blocks
                && blocks.number < table.blocks()
                && let Some(room) = chunk[len..].first_chunk_mut()
            {
                match blocks.next(on, table, room) {
                    Some(more) => len += more,
                    None => self.blocks = None,
                }
            }
            self.passed += len;
            len
        })
    }

    fn fill_by_slot(&mut self, table: &Table<'_>, chunk: &mut [u64; CHUNK]) -> usize {
        any_width_pass!(table, |on| {
            // Local copies stay in registers.
            let (table, mut cursor, mut len) = (table.as_borrowed(), self.cursor, 0);
            for _ in 0..core::mem::take(&mut self.passed) {
                cursor.next(on.cpu(), &table);
            }
            while len < CHUNK
                && let Some(Slot { index, quotient, .. }) = cursor.next(on.cpu(), &table)
            {
                let remainder = table.remainder(on, index);
                chunk[len] = table.geometry.hash(Place { quotient, remainder });
                len += 1;
            }
            self.cursor = cursor;
            len
        })
    }
}

impl ByBlock {
    /// Writes the hashes of the next block and says how many, with no branch on its contents.
    /// `None` if a home is not near.
    #[inline(always)]
    fn next(
        &mut self,
        on: impl Tuning,
        table: &Table<'_>,
        hashes: &mut [u64; BLOCK_SLOTS],
    ) -> Option<usize> {
        let (number, block) = (self.number, table.block(self.number)?);
        let homes = self.homes.next(on.cpu(), number, block, self.open)?;
        let used = !block.empty(on.cpu(), self.open);
        (self.number, self.open) = (number + 1, block.open_after(self.open));
        if used == 0 {
            return Some(0);
        }
        // Shuffles move bytes, so the remainders' low and high bytes are squeezed apart.
        let (mut values, mut halves) = ([0; BLOCK_SLOTS], [[0; BLOCK_SLOTS]; 2]);
        table.unpack_u16(on, number, &mut values);
        for (i, value) in values.into_iter().enumerate() {
            [halves[0][i], halves[1][i]] = value.to_le_bytes();
        }
        let (homes, low) = (squeeze(on.cpu(), &homes, used), squeeze(on.cpu(), &halves[0], used));
        let wide = table.lanes(on).bits > 8;
        let high = if wide { squeeze(on.cpu(), &halves[1], used) } else { [0; BLOCK_SLOTS] };
        let inverse = self.inverse.with_base(base(number));
        for (i, hash) in hashes.iter_mut().enumerate() {
            *hash = inverse.hash(homes[i], u16::from_le_bytes([low[i], high[i]]));
        }
        Some(used.count_ones() as usize)
    }
}
