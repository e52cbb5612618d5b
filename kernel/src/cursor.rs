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

/// What a cursor has yet to pass of its block.
#[derive(Clone, Copy)]
pub struct Ahead {
    /// The block's number.
    pub block: usize,
    /// Its used slots, from the cursor on. There is at least one.
    pub used: u64,
    /// All its run ends.
    pub runends: u64,
}

impl Cursor {
    /// The next used slot of `table`.
    #[inline(always)]
    pub fn next(&mut self, cpu: impl Cpu, table: &Table<'_>) -> Option<Slot> {
        let Ahead { block, used, runends } = self.ahead(cpu, table)?;
        let index = used.trailing_zeros() as usize;
        let last = runends >> index & 1;
        let quotient = self.take_home(table, last)?;
        self.used = without_first(used);
        Some(Slot { index: block * BLOCK_SLOTS + index, quotient, last: last != 0 })
    }

    /// Moves on to a block that has used slots, if this one has no more.
    #[inline(always)]
    pub fn ahead(&mut self, cpu: impl Cpu, table: &Table<'_>) -> Option<Ahead> {
        while self.used == 0 {
            crate::rarely();
            let block = table.block(self.slots_end / BLOCK_SLOTS)?;
            (self.used, self.runends) = (!block.empty(cpu, self.open), block.runends);
            self.open = block.open_after(self.open);
            self.slots_end += BLOCK_SLOTS;
        }
        Some(Ahead {
            block: self.slots_end / BLOCK_SLOTS - 1,
            used: self.used,
            runends: self.runends,
        })
    }

    /// Whether it has more slots to pass in the block of this number.
    #[inline(always)]
    pub fn is_in(&self, block: usize) -> bool {
        (self.used != 0) & (self.slots_end == (block + 1) * BLOCK_SLOTS)
    }

    /// Passes the slots of its block up to and with this one, and gives their home. They must be of one
    /// run.
    #[inline(always)]
    pub fn take_through(&mut self, table: &Table<'_>, index: usize) -> Option<usize> {
        self.used &= !1 << index;
        self.take_home(table, self.runends >> index & 1)
    }

    /// The home of the present run. If `last` is 1, the next run's comes next.
    #[inline(always)]
    fn take_home(&mut self, table: &Table<'_>, last: u64) -> Option<usize> {
        while self.homes == 0 {
            crate::rarely();
            // In a damaged table the homes may end first, and then nothing more is read.
            let Some(block) = table.block(self.homes_end / BLOCK_SLOTS) else {
                (self.used, self.slots_end) = (0, self.homes_end);
                return None;
            };
            self.homes = block.occupieds;
            self.homes_end += BLOCK_SLOTS;
        }
        let quotient = self.homes_end - BLOCK_SLOTS + self.homes.trailing_zeros() as usize;
        // `without_first` at the end of a run, and else nothing, with no branch.
        self.homes &= self.homes - last;
        Some(quotient)
    }
}
