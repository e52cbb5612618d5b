//! Stepping through the used slots of any table, one at a time.
//!
//! A cursor follows two things, which may be in different blocks: the next used slot, and the home
//! of that slot's run. It moves to the next occupied bit each time that it passes a run end.

use crate::arch::Cpu;
use crate::bits::without_first;
use crate::{BLOCK_SLOTS, Table};

/// A used slot.
#[derive(Clone, Copy, Debug)]
pub struct Slot {
    /// Where it is.
    pub index: usize,
    /// The home of its run.
    pub quotient: usize,
    /// Whether its run ends with it.
    pub last: bool,
}

/// A position in a table. The default is the start.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cursor {
    /// The used slots still to come in the block that ends before `slots_end`.
    used: u64,
    /// The run ends of that block.
    runends: u64,
    slots_end: usize,
    /// The open runs at `slots_end`.
    open: usize,
    /// The homes of unfinished runs in the block that ends before `homes_end`.
    homes: u64,
    homes_end: usize,
}

impl Cursor {
    /// The next used slot of `table`.
    #[inline(always)]
    pub fn next(&mut self, cpu: impl Cpu, table: &Table<'_>) -> Option<Slot> {
        while self.used == 0 {
            crate::rarely();
            let block = table.block(self.slots_end / BLOCK_SLOTS)?;
            (self.used, self.runends) = (!block.empty(cpu, self.open), block.runends);
            self.open = block.open_after(self.open);
            self.slots_end += BLOCK_SLOTS;
        }
        while self.homes == 0 {
            crate::rarely();
            self.homes = table.block(self.homes_end / BLOCK_SLOTS)?.occupieds;
            self.homes_end += BLOCK_SLOTS;
        }
        let index = self.used.trailing_zeros() as usize;
        let quotient = self.homes_end - BLOCK_SLOTS + self.homes.trailing_zeros() as usize;
        let last = self.runends >> index & 1;
        self.used = without_first(self.used);
        // `without_first` at the end of a run, and else nothing, with no branch.
        self.homes &= self.homes - last;
        Some(Slot { index: self.slots_end - BLOCK_SLOTS + index, quotient, last: last != 0 })
    }
}
