//! The stored planes of a table that is never in memory, from its places in order.
//!
//! Slots are assigned as in `writer`. But a file has all the metadata before any remainder, so each
//! plane takes a pass of its own, and goes out in pieces as soon as they are final.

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
        let (mut waiting, mut first, mut open) = (VecDeque::<Block>::new(), 0, 0);
        let mut send_until = |end: usize, waiting: &mut VecDeque<Block>| {
            while first < end {
                let block =
                    Block { open: saturate(open), ..waiting.pop_front().unwrap_or_default() };
                let mut bytes = [0; BLOCK_BYTES];
                block.write(&mut bytes);
                output.push(&bytes)?;
                (first, open) = (first + 1, block.open_after(open));
            }
            Ok(())
        };
        let (mut next, mut last_home) = (0, usize::MAX);
        self.places.visit(|Place { quotient: home, .. }| {
            send_until(home / BLOCK_SLOTS, &mut waiting)?;
            let (slot, index) = (home.max(next), |slot| slot / BLOCK_SLOTS - home / BLOCK_SLOTS);
            if index(slot) == waiting.len() {
                let bytes = (waiting.len() as u64 + 1) * size_of::<Block>() as u64;
                waiting.try_reserve(1).map_err(|_| no_memory(OutOfMemory { bytes }))?;
                waiting.push_back(Block::default());
            }
            if home == last_home {
                waiting[index(slot - 1)].runends ^= 1 << ((slot - 1) % BLOCK_SLOTS);
            }
            waiting[index(slot)].runends |= 1 << (slot % BLOCK_SLOTS);
            waiting[0].occupieds |= 1 << (home % BLOCK_SLOTS);
            (next, last_home) = (slot + 1, home);
            Ok(())
        })?;
        send_until(self.blocks, &mut waiting)
    }

    fn remainders<E>(&self, output: &mut Output<'_, E>) -> Result<(), E> {
        let width = self.geometry.remainder_bits();
        // A block is a whole number of words, so no bits are left over at the end.
        let (mut bits, mut len, mut next) = (0u128, 0, 0);
        let mut fill = |slot: usize, remainder: u64| {
            // Empty slots are zeros.
            let first = next;
            for at in first..=slot.max(first) {
                bits |= u128::from(if at < slot { 0 } else { remainder }) << len;
                (len, next) = (len + width, at + 1);
                if len >= 64 {
                    output.push(&(bits as u64).to_le_bytes())?;
                    (bits, len) = (bits >> 64, len - 64);
                }
            }
            Ok(next)
        };
        let (mut filled, slots) = (0, self.blocks * BLOCK_SLOTS);
        self.places
            .visit(|place| fill(place.quotient, place.remainder).map(|next| filled = next))?;
        if filled < slots { fill(slots - 1, 0).map(drop) } else { Ok(()) }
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
