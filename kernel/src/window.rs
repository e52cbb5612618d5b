//! The window: the 64 slots from a home slot on, which is all that a fast path looks at.
//!
//! Nearly always a run and everything that a change to it shifts lie in the window. Its bits are cut
//! from two blocks, and finding the run in them takes no loop and no branch on the data.
//!
//! Here is the window at home 2 of the example table in `block`. One run is open there: the *rank*.
//! So the home's own run takes start number 1, counting from 0: the *select*.
//!
//! ```text
//! slot         2   3   4   5   6   7   8   9   10
//! remainders   12  13  21  23  41  .   81  .   .
//! runends      0   1   0   1   1   0   1   0   0
//! starts       1   0   1   0   1   1   0   1   0    the home slot, and each slot after a run end
//! first        0   0   1   0   0   0   0   0   0    start number 1
//! run_bits     0   0   1   1   0   0   0   0   0    from there to the next run end
//! ```
//!
//! None of this reads the home's occupied bit. If that is clear, `first` is where its run would go,
//! and `run_bits` belong to a later quotient. Callers apply the bit as a mask, since a branch on it
//! would be a coin toss.

use crate::arch::{Cpu, low_bits};
use crate::bits::join;
use crate::{BLOCK_BYTES, BLOCK_SLOTS, Block, Run, Table};

/// The metadata of the 64 slots from a home slot on. Bit 0 of each word is the home slot.
#[derive(Clone, Copy, Debug)]
pub struct Window {
    pub(crate) home: usize,
    /// The home slot's block and the next.
    pub(crate) blocks: [Block; 2],
    /// The open runs at the home slot: below 64.
    pub(crate) open: u32,
    /// The run ends.
    pub runends: u64,
    /// The first slot of the run, as a single bit; 0 if it is beyond the window.
    pub first: u64,
}

impl Table<'_> {
    /// The window at `home`, unless 64 runs are open there or it is in a table's last block.
    #[inline(always)]
    pub fn window(&self, cpu: impl Cpu, home: usize) -> Option<Window> {
        let bytes = self.metadata.ahead(home / BLOCK_SLOTS * BLOCK_BYTES)?;
        let blocks = [Block::read(bytes), Block::read(&bytes[BLOCK_BYTES..])];
        let index = (home % BLOCK_SLOTS) as u32;
        // Fewer than 64 runs end before `index`, so a saturated count fails the test below too.
        let open = blocks[0].open_at(blocks[0].open.into(), index) as u32;
        if open >= 64 {
            return None;
        }
        let runends = join(blocks.map(|block| block.runends), index);
        let starts = runends << 1 | 1;
        let first = cpu.select_bit(starts, open);
        Some(Window { home, blocks, open, runends, first })
    }
}

impl Window {
    /// The home slot's index in its block.
    #[inline(always)]
    pub(crate) fn index(&self) -> u32 {
        (self.home % BLOCK_SLOTS) as u32
    }

    /// The occupied bits.
    #[inline(always)]
    pub fn occupieds(&self) -> u64 {
        join(self.blocks.map(|block| block.occupieds), self.index())
    }

    /// Whether the home slot has a run.
    #[inline(always)]
    pub fn occupied(&self) -> bool {
        self.blocks[0].occupieds >> self.index() & 1 != 0
    }

    /// Whether a run starts and ends in the first `slots` slots, where the home slot's would.
    #[inline(always)]
    pub fn holds_run(&self, slots: usize) -> bool {
        // Some run end must lie above the bits before `first`. None can, if `first` is 0.
        self.first.wrapping_sub(1) < self.runends & low_bits(slots as u32)
    }

    /// The slots of that run. Subtracting `first` from the run ends borrows up to the next of them,
    /// and so flips just these bits.
    #[inline(always)]
    pub fn run_bits(&self) -> u64 {
        self.runends ^ self.runends.wrapping_sub(self.first)
    }

    /// The same slots, as the distance of the first from home and their number. The number is over
    /// 64 if the window does not show their end.
    #[inline(always)]
    pub fn run_span(&self) -> (usize, u32) {
        let distance = self.first.trailing_zeros();
        (distance as usize, self.runends.wrapping_shr(distance).trailing_zeros() + 1)
    }

    /// The home slot's run, if the window shows all of it.
    #[inline(always)]
    pub fn run(&self) -> Option<Run> {
        let (distance, len) = self.run_span();
        let len = len * u32::from(self.occupied());
        let shown = (self.first != 0) & (len <= 64);
        shown.then_some(Run { start: self.home + distance, len: len as usize })
    }
}

#[cfg(test)]
mod tests {
    use crate::Run;
    use crate::arch::Portable;
    use crate::example::{self, Drawn};

    #[test]
    fn the_example_holds() {
        let drawn = Drawn(include_str!("window.rs"));
        let window = example::table().window(Portable, 2).unwrap();
        assert_eq!((window.open, window.runends), (1, drawn.bits("runends")));
        assert_eq!(window.runends << 1 | 1, drawn.bits("starts"));
        assert_eq!(window.first, drawn.bits("first"));
        assert_eq!(window.run_bits(), drawn.bits("run_bits"));
        assert_eq!(window.run(), Some(Run { start: 4, len: 2 }));
    }
}
