//! The homes of a whole block of slots at once, with no branch on its contents.
//!
//! A slot's home is *near* if it lies in the slot's own block or one of the three before. Nearly all
//! are. Those are 256 slots, so one byte tells a near home: its distance from the first of them, the
//! *base*. Whoever meets a farther home goes on slot by slot, with a [`Cursor`](crate::Cursor).
//!
//! The homes of the runs that have not yet ended wait in a queue, and each block adds its occupied
//! slots at the back. Runs end in the order of their homes. So a slot's home is as far from the front
//! as there are run ends before it in the block. In the example table of `block`:
//!
//! ```text
//! slot          0   1   2   3   4   5   6   7   8
//! occupieds     0   1   1   0   1   0   0   0   1    so the queue is 1, 2, 4, 8
//! runends       0   0   0   1   0   1   1   0   1
//! ends before   0   0   0   0   1   1   2   3   3
//! homes         1   1   1   1   2   2   4   8   8    queue[ends before]
//! ```
//!
//! Empty slots, here 0 and 7, get a home that means nothing.

use crate::arch::{BITS_BELOW, Cpu};
use crate::shuffle::{POSITIONS, eights};
use crate::{BLOCK_SLOTS, Block};

/// How many blocks before its slot's a near home may lie.
const BEHIND: usize = 3;
/// The queue moves back to the start of its buffer once it ends past here.
const REWIND_AT: usize = 1024;
/// Room past that for one more block's homes, and for reading 64 from any front.
const BUFFER: usize = REWIND_AT + 2 * BLOCK_SLOTS;

/// The first slot that can be a near home for block `number`. It wraps below slot 0.
#[inline(always)]
pub(crate) fn base(number: usize) -> u64 {
    (number as u64).wrapping_sub(BEHIND as u64).wrapping_mul(BLOCK_SLOTS as u64)
}

/// Follows a table from its start, block by block.
#[derive(Clone)]
pub(crate) struct NearHomes {
    /// The low byte of each home lately seen, up to `end`. The queue is the last of them: as many
    /// as there are open runs.
    buffer: [u8; BUFFER],
    end: usize,
    /// How many homes each of the last four blocks had, one to a byte, with the latest lowest.
    recent_counts: u32,
}

impl NearHomes {
    pub fn new() -> Self {
        NearHomes { buffer: [0; BUFFER], end: 0, recent_counts: 0 }
    }

    /// Each slot's home, counted from [`base`], or `None` if any is not near.
    ///
    /// `block` is block `number`, the one after that of the last call, and starts with `open` runs.
    #[inline(always)]
    pub fn next(
        &mut self,
        cpu: impl Cpu,
        number: usize,
        block: Block,
        open: usize,
    ) -> Option<[u8; BLOCK_SLOTS]> {
        // Open runs have the latest homes. If they outnumber the near homes, the oldest is farther.
        let counts = self.recent_counts.to_le_bytes();
        if open > counts[..BEHIND].iter().map(|&count| usize::from(count)).sum() {
            return None;
        }
        self.recent_counts = self.recent_counts << 8 | block.occupieds.count_ones();
        if self.end > REWIND_AT {
            self.buffer.copy_within(self.end - BEHIND * BLOCK_SLOTS..self.end, 0);
            self.end = BEHIND * BLOCK_SLOTS;
        }
        let front = self.end - open;
        self.push_homes(number, block.occupieds);

        let (queue, mut homes) = (&self.buffer[front..][..BLOCK_SLOTS], [0; BLOCK_SLOTS]);
        for (homes, ends) in homes.as_chunks_mut().0.iter_mut().zip(eights(block.runends)) {
            // Eight slots have at most eight homes, and those are side by side in the queue.
            let candidates = u64::from_le_bytes(queue[ends.set_before..][..8].as_chunks().0[0]);
            *homes = cpu.pick_bytes(candidates, BITS_BELOW[ends.bits]).to_le_bytes();
        }
        homes.iter_mut().for_each(|home| *home = home.wrapping_sub(base(number) as u8));
        Some(homes)
    }

    /// Adds the occupied slots of block `number` at the back of the queue.
    #[inline(always)]
    fn push_homes(&mut self, number: usize, occupieds: u64) {
        const IN_EACH_BYTE: u64 = 0x0101_0101_0101_0101;
        let block_start = (number * BLOCK_SLOTS) as u8;
        let back = &mut self.buffer[self.end..][..BLOCK_SLOTS];
        for (i, eight) in eights(occupieds).enumerate() {
            let first_slot = u64::from(block_start) + 8 * i as u64;
            let homes = POSITIONS[eight.bits] | (first_slot * IN_EACH_BYTE);
            back[eight.set_before..][..8].copy_from_slice(&homes.to_le_bytes());
        }
        self.end += occupieds.count_ones() as usize;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::arch::Portable;
    use crate::example::{self, Drawn};

    #[test]
    fn the_example_holds() {
        let (drawn, block) = (Drawn(include_str!("near.rs")), example::table().block(0).unwrap());
        assert_eq!(block.occupieds, drawn.bits("occupieds"));
        assert_eq!(block.runends, drawn.bits("runends"));
        let homes = NearHomes::new().next(Portable, 0, block, 0).unwrap();
        let homes = core::array::from_fn(|slot| base(0).wrapping_add(homes[slot].into()));
        assert_eq!(homes, drawn.row("homes"));
        assert_eq!(homes, drawn.row("ends before").map(|ends| [1, 2, 4, 8][ends as usize]));
    }
}
