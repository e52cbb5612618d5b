//! The stored planes of a table that is never in memory, from its places in order.
//!
//! Slots are assigned as in `writer`. But a file has all the metadata before any remainder, so each
//! plane takes a pass of its own, and goes out in pieces as soon as they are final.

use crate::bits::next_block_start;
use crate::block::{SATURATED, saturate};
use crate::pack::pack_block;
use crate::table::are_many_saturated;
use crate::writer::Pen;
use crate::{BLOCK_BYTES, BLOCK_SLOTS, Block, Geometry, OutOfMemory, Place};
use alloc::collections::VecDeque;

/// The most bytes in a piece.
const PIECE: usize = 1 << 14;

/// Takes the next few of some items.
pub type Put<'p, T, E> = &'p mut dyn FnMut(&[T]) -> Result<(), E>;

/// Passes all of some items, in order, to the function that it is given. Each call gives the same ones.
pub type All<'a, T, E> = &'a dyn Fn(Put<'_, T, E>) -> Result<(), E>;

/// The places of one entry, without their remainders. They are all that the metadata depends on.
#[derive(Clone, Copy, Default)]
pub struct Extent {
    /// The home slot.
    pub quotient: usize,
    /// How many slots it takes: at least one.
    pub len: usize,
}

/// The sizes of a table that is known only by its places.
pub struct Unwritten {
    geometry: Geometry,
    blocks: usize,
    used: usize,
    /// The blocks whose first slot is so far from home that they may be saturated.
    far_blocks: usize,
}

impl Unwritten {
    /// Measures the table, in one pass.
    pub fn new<E>(geometry: Geometry, extents: All<'_, Extent, E>) -> Result<Self, E> {
        let mut sums = (0, 0, 0);
        extents(&mut |extents| {
            let (mut next, mut used, mut far_blocks) = sums;
            for &Extent { quotient: home, len } in extents {
                let start = home.max(next);
                (next, used) = (start + len, used + len);
                if next > home + usize::from(SATURATED) {
                    crate::rarely();
                    far_blocks += next.div_ceil(BLOCK_SLOTS) - start.div_ceil(BLOCK_SLOTS);
                }
            }
            sums = (next, used, far_blocks);
            Ok(())
        })?;
        let (end, used, far_blocks) = sums;
        let blocks = geometry.slots().max(end).div_ceil(BLOCK_SLOTS);
        Ok(Unwritten { geometry, blocks, used, far_blocks })
    }

    /// Its geometry.
    pub fn geometry(&self) -> Geometry {
        self.geometry
    }

    /// The slots in use.
    pub fn used(&self) -> usize {
        self.used
    }

    /// The bytes of both planes.
    pub fn stored_len(&self) -> u64 {
        self.blocks as u64 * self.geometry.block_bytes()
    }

    /// What [`Table::is_crowded`](crate::Table::is_crowded) would say. It seldom needs a pass.
    pub fn is_crowded<E: From<OutOfMemory>>(&self, extents: All<'_, Extent, E>) -> Result<bool, E> {
        if !are_many_saturated(self.far_blocks, &self.geometry) {
            return Ok(false);
        }
        let mut nowhere = Output { piece: [0; PIECE], len: 0, put: &mut |_| Ok(()) };
        Ok(are_many_saturated(self.metadata(extents, &mut nowhere)?, &self.geometry))
    }

    /// Passes both planes to `put`, in pieces.
    pub fn emit<E: From<OutOfMemory>>(
        &self,
        extents: All<'_, Extent, E>,
        places: All<'_, Place, E>,
        put: Put<'_, u8, E>,
    ) -> Result<(), E> {
        let mut output = Output { piece: [0; PIECE], len: 0, put };
        self.metadata(extents, &mut output)?;
        self.remainders(places, &mut output)?;
        output.flush()
    }

    /// A block is final once the homes have passed it. Those that the slots have run ahead into wait.
    /// It says how many were saturated.
    fn metadata<E: From<OutOfMemory>>(
        &self,
        extents: All<'_, Extent, E>,
        output: &mut Output<'_, E>,
    ) -> Result<usize, E> {
        let mut blocks =
            Blocks { output, waiting: VecDeque::new(), sent: 0, open: 0, saturated: 0 };
        let mut pen = Pen::START;
        extents(&mut |extents| {
            // A local copy stays in registers.
            let mut local = pen;
            for &Extent { quotient, len } in extents {
                let slot = local.slot_for(quotient);
                if slot >= local.slots_end {
                    blocks.hold(core::mem::take(&mut local.runends))?;
                    local.slots_end = next_block_start(slot);
                }
                if quotient >= local.homes_end {
                    let occupieds = core::mem::take(&mut local.occupieds);
                    blocks.send_until(quotient / BLOCK_SLOTS, occupieds)?;
                    local.homes_end = next_block_start(quotient);
                }
                while slot + len > local.slots_end {
                    blocks.hold(core::mem::take(&mut local.runends))?;
                    local.slots_end += BLOCK_SLOTS;
                }
                local.mark(slot + len - 1, quotient);
            }
            pen = local;
            Ok(())
        })?;
        blocks.hold(pen.runends)?;
        blocks.send_until(self.blocks, pen.occupieds).map(|()| blocks.saturated)
    }

    /// Remainders are put in a *sheet* of zeros, so empty slots cost nothing.
    fn remainders<E>(
        &self,
        places: All<'_, Place, E>,
        output: &mut Output<'_, E>,
    ) -> Result<(), E> {
        const SHEET: usize = 16 * BLOCK_SLOTS;
        let width = self.geometry.remainder_bits();
        let mut send = |sheet: &mut [u64; SHEET], slots: usize| {
            let mut bytes = [0; 8 * BLOCK_SLOTS + 16];
            for block in sheet[..slots].as_chunks().0 {
                pack_block(&mut bytes, block, width);
                output.push(&bytes[..8 * width as usize])?;
            }
            sheet.fill(0);
            Ok(())
        };
        let (mut sheet, mut first, mut end) = ([0; SHEET], 0, 0);
        places(&mut |places| {
            let mut next = end;
            for &Place { quotient: home, remainder } in places {
                let slot = home.max(next);
                while slot - first >= SHEET {
                    crate::rarely();
                    send(&mut sheet, SHEET)?;
                    first += SHEET;
                }
                (sheet[slot % SHEET], next) = (remainder, slot + 1);
            }
            end = next;
            Ok(())
        })?;
        let slots = self.blocks * BLOCK_SLOTS;
        (first..slots)
            .step_by(SHEET)
            .try_for_each(|first| send(&mut sheet, SHEET.min(slots - first)))
    }
}

/// Sends out the blocks' metadata.
struct Blocks<'o, 'a, E> {
    output: &'o mut Output<'a, E>,
    /// The run ends of the blocks from number `sent` on.
    waiting: VecDeque<u64>,
    sent: usize,
    open: usize,
    saturated: usize,
}

impl<E> Blocks<'_, '_, E> {
    fn hold(&mut self, runends: u64) -> Result<(), OutOfMemory> {
        let bytes = 8 * (self.waiting.len() as u64 + 1);
        self.waiting.try_reserve(1).map_err(|_| OutOfMemory { bytes })?;
        self.waiting.push_back(runends);
        Ok(())
    }

    /// Only the first of them has homes.
    fn send_until(&mut self, end: usize, mut occupieds: u64) -> Result<(), E> {
        while self.sent < end {
            let runends = self.waiting.pop_front().unwrap_or(0);
            let block = Block { runends, occupieds, open: saturate(self.open) };
            let mut bytes = [0; BLOCK_BYTES];
            block.write(&mut bytes);
            self.output.push(&bytes)?;
            self.saturated += usize::from(block.open == SATURATED);
            (self.sent, self.open, occupieds) = (self.sent + 1, block.open_after(self.open), 0);
        }
        Ok(())
    }
}

/// Gathers a few bytes at a time into pieces.
struct Output<'a, E> {
    piece: [u8; PIECE],
    len: usize,
    put: Put<'a, u8, E>,
}

impl<E> Output<'_, E> {
    #[inline]
    fn push(&mut self, bytes: &[u8]) -> Result<(), E> {
        if self.len + bytes.len() > PIECE {
            self.flush()?;
        }
        self.piece[self.len..][..bytes.len()].copy_from_slice(bytes);
        self.len += bytes.len();
        Ok(())
    }

    fn flush(&mut self) -> Result<(), E> {
        (self.put)(&self.piece[..core::mem::take(&mut self.len)])
    }
}
