//! Finding a quotient's run.
//!
//! Rank says how many runs are open at the home slot. Select then finds the end of the last of
//! them, and the run starts there. Nearly always both lie within the 64 slots from home: that is
//! the [`Window`], which needs no loop and no branch on the data.

use crate::arch::{Cpu, low_bits};
use crate::{BLOCK_BYTES, BLOCK_SLOTS, Block, Table, enter_rarely};

/// The slots of one quotient's run. If it has none, `start` is where they would go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Run {
    /// The first slot.
    pub start: usize,
    /// The number of slots.
    pub len: usize,
}

impl Run {
    /// The slot after the last.
    #[inline(always)]
    pub fn end(self) -> usize {
        self.start + self.len
    }
}

/// The metadata of the 64 slots from a home slot on. Bit 0 of each word is the home slot.
#[derive(Clone, Copy, Debug)]
pub struct Window {
    pub(crate) home: usize,
    pub(crate) blocks: [Block; 2],
    /// The open runs at the home slot: below 64.
    pub(crate) open: u32,
    /// The run ends.
    pub runends: u64,
    /// The first slot of the run, as a single bit; 0 if it is beyond the window.
    pub first: u64,
}

impl Window {
    /// The home slot's place in its block.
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
        self.first.wrapping_sub(1) < self.runends & low_bits(slots as u32)
    }

    /// The slots of that run: subtracting its first bit borrows up to its end.
    ///
    /// If the home slot is not occupied, they belong to a later quotient.
    #[inline(always)]
    pub fn run_bits(&self) -> u64 {
        self.runends ^ self.runends.wrapping_sub(self.first)
    }

    /// The same slots, as the distance of the first from home and their number.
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

/// The 64 bits from bit `index` of two consecutive words.
#[inline(always)]
fn join([low, high]: [u64; 2], index: u32) -> u64 {
    low >> index | high << 1 << (63 ^ index)
}

impl Table<'_> {
    /// The window at `home`, unless 64 runs are open there or it is in a table's last block.
    #[inline(always)]
    pub fn window(&self, cpu: impl Cpu, home: usize) -> Option<Window> {
        let bytes = self.metadata.ahead(home / BLOCK_SLOTS * BLOCK_BYTES)?;
        let blocks = [Block::read(bytes), Block::read(&bytes[BLOCK_BYTES..])];
        let index = (home % BLOCK_SLOTS) as u32;
        // A saturated count stays above 63 here, so it needs no test of its own.
        let open = blocks[0].open_at(blocks[0].open.into(), index) as u32;
        if open >= 64 {
            return None;
        }
        let runends = join(blocks.map(|block| block.runends), index);
        let first = cpu.select_bit(runends << 1 | 1, open);
        Some(Window { home, blocks, open, runends, first })
    }

    /// The run of `home`, however far away.
    #[inline(always)]
    pub fn run(&self, cpu: impl Cpu, home: usize) -> Run {
        match self.window(cpu, home).and_then(|window| window.run()) {
            Some(run) => run,
            None => enter_rarely!(cpu, self.distant_run(cpu, home)),
        }
    }

    #[inline(always)]
    fn distant_run(&self, cpu: impl Cpu, home: usize) -> Run {
        let (number, index) = (home / BLOCK_SLOTS, (home % BLOCK_SLOTS) as u32);
        let block = self.block(number).unwrap_or_default();
        let start = match block.open_at(self.open_runs(number), index) {
            0 => home,
            open => self.after_runend(cpu, home, open - 1),
        };
        let occupied = block.occupieds >> index & 1 != 0;
        Run { start, len: if occupied { self.after_runend(cpu, start, 0) - start } else { 0 } }
    }

    /// How many slots its run has from `slot` on, or some number from `enough` up if it has more.
    #[inline(always)]
    pub fn left_in_run(&self, slot: usize, enough: usize) -> usize {
        let mut end = slot;
        while end - slot < enough {
            let runends =
                self.block(end / BLOCK_SLOTS).unwrap_or_default().runends >> (end % BLOCK_SLOTS);
            if runends != 0 {
                return end + runends.trailing_zeros() as usize + 1 - slot;
            }
            end = (end | (BLOCK_SLOTS - 1)) + 1;
        }
        end - slot
    }

    /// The slot after run end number `rank`, counting from slot `from`.
    ///
    /// If a damaged table has too few, it is `from`.
    #[inline(always)]
    fn after_runend(&self, cpu: impl Cpu, from: usize, mut rank: usize) -> usize {
        let mut number = from / BLOCK_SLOTS;
        let mut wanted = u64::MAX << (from % BLOCK_SLOTS);
        while let Some(block) = self.block(number) {
            let runends = block.runends & wanted;
            let count = runends.count_ones() as usize;
            if rank < count {
                let index = cpu.select_bit(runends, rank as u32).trailing_zeros();
                return number * BLOCK_SLOTS + index as usize + 1;
            }
            (number, rank, wanted) = (number + 1, rank - count, u64::MAX);
        }
        from
    }
}
