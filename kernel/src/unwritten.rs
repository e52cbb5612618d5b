//! The stored planes of a table that is never in memory, from its places in order.
//!
//! Slots are assigned as in `writer`. But a file has all the metadata before any remainder, so each
//! plane takes a pass of its own, and goes out in pieces as soon as they are final.

use crate::bits::next_block_start;
use crate::block::saturate;
use crate::{BLOCK_BYTES, BLOCK_SLOTS, Block, Geometry, OutOfMemory, Place};
use alloc::collections::VecDeque;

/// The most bytes in a piece.
const PIECE: usize = 1 << 14;

/// Passes places in order to the function that it is given. Each call gives the same ones.
pub trait Places {
    /// Stops at the first error.
    fn visit<E>(&self, each: impl FnMut(Place) -> Result<(), E>) -> Result<(), E>;
}

/// A table that is known only by its places.
pub struct Unwritten<P> {
    geometry: Geometry,
    places: P,
    blocks: usize,
    used: usize,
}

impl<P: Places> Unwritten<P> {
    /// Measures the table, in one pass.
    pub fn new(geometry: Geometry, places: P) -> Self {
        let (mut next, mut used) = (0, 0);
        let Ok(()) = places.visit(|place| {
            (next, used) = (place.quotient.max(next) + 1, used + 1);
            Ok::<_, core::convert::Infallible>(())
        });
        let blocks = geometry.slots().max(next).div_ceil(BLOCK_SLOTS);
        Unwritten { geometry, places, blocks, used }
    }

    /// The slots in use.
    pub fn used(&self) -> usize {
        self.used
    }

    /// The bytes of both planes.
    pub fn stored_len(&self) -> usize {
        self.blocks * self.geometry.block_bytes() as usize
    }

    /// Passes both planes to `put`, in pieces.
    pub fn emit<E>(
        &self,
        put: &mut dyn FnMut(&[u8]) -> Result<(), E>,
        no_memory: impl Fn(OutOfMemory) -> E,
    ) -> Result<(), E> {
        let mut output = Output { piece: [0; PIECE], len: 0, put };
        self.metadata(&mut output, no_memory)?;
        self.remainders(&mut output)?;
        output.flush()
    }

    /// A block is final once the homes have passed it. Those that the slots have run ahead into wait.
    fn metadata<E>(
        &self,
        output: &mut Output<'_, E>,
        no_memory: impl Fn(OutOfMemory) -> E,
    ) -> Result<(), E> {
        let mut blocks = Blocks { output, waiting: VecDeque::new(), sent: 0, open: 0 };
        let (mut next, mut last_home, mut runends, mut occupieds) = (0usize, usize::MAX, 0, 0);
        let mut slots_end = BLOCK_SLOTS;
        self.places.visit(
            #[inline(always)]
            |Place { quotient: home, .. }| {
                runends ^= u64::from(home == last_home) << (next.wrapping_sub(1) % BLOCK_SLOTS);
                let slot = home.max(next);
                if slot >= slots_end {
                    blocks.hold(core::mem::take(&mut runends)).map_err(&no_memory)?;
                    slots_end = next_block_start(slot);
                }
                if home / BLOCK_SLOTS > blocks.sent {
                    blocks.send_until(home / BLOCK_SLOTS, core::mem::take(&mut occupieds))?;
                }
                runends |= 1 << (slot % BLOCK_SLOTS);
                occupieds |= 1 << (home % BLOCK_SLOTS);
                (next, last_home) = (slot + 1, home);
                Ok(())
            },
        )?;
        blocks.hold(runends).map_err(no_memory)?;
        blocks.send_until(self.blocks, occupieds)
    }

    /// Remainders are put in a *sheet* of zeros, so empty slots cost nothing.
    fn remainders<E>(&self, output: &mut Output<'_, E>) -> Result<(), E> {
        const SHEET: usize = 16 * BLOCK_SLOTS;
        let width = self.geometry.remainder_bits() as usize;
        // A block is `width` whole words, so no remainder lies across two sheets.
        let mut send = |words: &mut [u64; SHEET + 1], slots: usize| {
            let mut words = words[..slots / BLOCK_SLOTS * width].iter_mut();
            words.try_for_each(|word| output.push(&core::mem::take(word).to_le_bytes()))
        };
        let (mut words, mut first, mut next) = ([0; SHEET + 1], 0, 0);
        self.places.visit(
            #[inline(always)]
            |Place { quotient: home, remainder }| {
                let slot = home.max(next);
                while slot - first >= SHEET {
                    send(&mut words, SHEET)?;
                    first += SHEET;
                }
                let bit = (slot - first) * width;
                let spread = u128::from(remainder) << (bit % 64);
                words[bit / 64] |= spread as u64;
                words[bit / 64 + 1] = (spread >> 64) as u64;
                next = slot + 1;
                Ok(())
            },
        )?;
        let slots = self.blocks * BLOCK_SLOTS;
        (first..slots)
            .step_by(SHEET)
            .try_for_each(|first| send(&mut words, SHEET.min(slots - first)))
    }
}

/// Sends out the blocks' metadata.
struct Blocks<'o, 'a, E> {
    output: &'o mut Output<'a, E>,
    /// The run ends of the blocks from number `sent` on.
    waiting: VecDeque<u64>,
    sent: usize,
    open: usize,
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
            (self.sent, self.open, occupieds) = (self.sent + 1, block.open_after(self.open), 0);
        }
        Ok(())
    }
}

/// Gathers a few bytes at a time into pieces.
struct Output<'a, E> {
    piece: [u8; PIECE],
    len: usize,
    put: &'a mut dyn FnMut(&[u8]) -> Result<(), E>,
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
