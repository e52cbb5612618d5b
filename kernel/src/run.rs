//! Finding a quotient's run, however far it lies from home.
//!
//! If `n` runs are open at the home slot, they come first, and its own starts after the `n`th run
//! end from there. Nearly always the [`Window`](crate::Window) shows that. Otherwise the same rank
//! and select go block by block.

use crate::arch::Cpu;
use crate::bits::next_block_start;
use crate::{BLOCK_SLOTS, Table, enter_rarely};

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

impl Table<'_> {
    /// The run of `home`, however far away.
    #[inline(always)]
    pub fn run(&self, cpu: impl Cpu, home: usize) -> Run {
        match self.window(cpu, home).and_then(|window| window.run()) {
            Some(run) => run,
            None => self.run_rarely(cpu.family(), home),
        }
    }

    #[inline(always)]
    fn run_rarely(&self, cpu: impl Cpu, home: usize) -> Run {
        enter_rarely!(cpu, self.distant_run(cpu, home))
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

    /// The slots from `slot` to the end of its run. It may stop counting once there are `enough`.
    #[inline(always)]
    pub fn left_in_run(&self, slot: usize, enough: usize) -> usize {
        let mut end = slot;
        while end - slot < enough {
            let runends =
                self.block(end / BLOCK_SLOTS).unwrap_or_default().runends >> (end % BLOCK_SLOTS);
            if runends != 0 {
                return end + runends.trailing_zeros() as usize + 1 - slot;
            }
            end = next_block_start(end);
        }
        end - slot
    }

    /// The slot after a run end: the first at or after slot `from`, if `rank` is 0, and so on.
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
