//! Writing a fresh table in order. Nothing ever shifts, so it takes linear time however the
//! fingerprints fall. Bulk builds, merges and resizes all end here.
//!
//! A remainder goes in its home slot, or in the next free one if that is later. So two blocks are
//! being filled at any time: the slot's, with remainders and run ends, and the home's, with occupied
//! bits. Each is stored when the writer leaves it. The counts of open runs are filled in at the end.

use crate::arch::{Cpu, Portable, Token};
use crate::bits::next_block_start;
use crate::block::saturate;
use crate::{BLOCK_SLOTS, Block, Geometry, OutOfMemory, Place, Table};
use crate::{Tuning, any_width_pass, enter_rarely, tuned_pass};

/// Appends slots to an empty table. Quotients must not descend.
pub struct Writer {
    table: Table<'static>,
    /// The remainders of the block being filled.
    remainders: [u64; BLOCK_SLOTS],
    pen: Pen,
}

/// What changes with every slot, apart so that it stays in registers.
#[derive(Clone, Copy)]
pub(crate) struct Pen {
    /// The slot after the last one written.
    next: usize,
    /// The last quotient written.
    quotient: usize,
    /// The run ends of the block being filled, which ends before `slots_end`.
    pub runends: u64,
    pub slots_end: usize,
    /// The occupied bits of the block that ends before `homes_end`.
    pub occupieds: u64,
    pub homes_end: usize,
}

impl Pen {
    pub const START: Pen = Pen {
        next: 0,
        quotient: usize::MAX,
        runends: 0,
        slots_end: BLOCK_SLOTS,
        occupieds: 0,
        homes_end: BLOCK_SLOTS,
    };

    /// The slot for the next place, which has this quotient.
    #[inline(always)]
    pub fn slot_for(&mut self, quotient: usize) -> usize {
        // Every slot is marked as a run end, and unmarked if its run turns out to go on.
        let goes_on = u64::from(quotient == self.quotient);
        self.runends ^= goes_on << (self.next.wrapping_sub(1) % BLOCK_SLOTS);
        self.next.max(quotient)
    }

    /// Takes that slot, once the pen has moved on to its block and its home's.
    #[inline(always)]
    pub fn mark(&mut self, slot: usize, quotient: usize) {
        self.runends |= 1 << (slot % BLOCK_SLOTS);
        self.occupieds |= 1 << (quotient % BLOCK_SLOTS);
        (self.next, self.quotient) = (slot + 1, quotient);
    }
}

impl Writer {
    /// Starts a table.
    pub fn new(geometry: Geometry, token: Token) -> Result<Writer, OutOfMemory> {
        let table = Table::new(geometry, token)?;
        Ok(Writer { table, remainders: [0; BLOCK_SLOTS], pen: Pen::START })
    }

    /// Appends one copy of each hash's fingerprint.
    pub fn push_hashes(&mut self, hashes: &[u64]) -> Result<(), OutOfMemory> {
        tuned_pass!(self.table, |on| {
            let geometry = self.table.geometry;
            self.push(on, hashes.iter().map(|&hash| geometry.place(on, hash)))
        })
    }

    /// Appends a slot to each place's run. Remainders are stored as they come, in any order.
    #[cfg_attr(not(debug_assertions), inline)]
    pub fn push_places(&mut self, places: &[Place]) -> Result<(), OutOfMemory> {
        tuned_pass!(self.table, |on| self.push(on, places.iter().copied()))
    }

    #[inline(always)]
    fn push(
        &mut self,
        on: impl Tuning,
        places: impl Iterator<Item = Place>,
    ) -> Result<(), OutOfMemory> {
        let mut pen = self.pen;
        for Place { quotient, remainder } in places {
            let slot = pen.slot_for(quotient);
            if slot >= pen.slots_end {
                self.leave_block(on.cpu(), pen.slots_end, pen.runends)?;
                (pen.runends, pen.slots_end) = (0, next_block_start(slot));
            }
            if quotient >= pen.homes_end {
                crate::rarely();
                self.store_homes(pen.homes_end, pen.occupieds);
                (pen.occupieds, pen.homes_end) = (0, next_block_start(quotient));
            }
            self.remainders[slot % BLOCK_SLOTS] = remainder;
            pen.mark(slot, quotient);
        }
        self.pen = pen;
        Ok(())
    }

    #[inline(always)]
    fn leave_block(&mut self, cpu: impl Cpu, end: usize, runends: u64) -> Result<(), OutOfMemory> {
        enter_rarely!(cpu, self.store_slots(end, runends))
    }

    /// Stores the remainders and run ends of the block that ends before slot `end`.
    #[inline(always)]
    fn store_slots(&mut self, end: usize, runends: u64) -> Result<(), OutOfMemory> {
        let number = end / BLOCK_SLOTS - 1;
        if number >= self.table.blocks() {
            self.table = self.table.with_longer_tail()?;
        }
        self.table.block_bytes_mut(number)[..8].copy_from_slice(&runends.to_le_bytes());
        self.table.pack(number, &self.remainders);
        self.remainders = [0; BLOCK_SLOTS];
        Ok(())
    }

    /// Stores the occupied bits of the block that ends before slot `end`.
    #[inline(always)]
    fn store_homes(&mut self, end: usize, occupieds: u64) {
        let bytes = self.table.block_bytes_mut(end / BLOCK_SLOTS - 1);
        bytes[8..16].copy_from_slice(&occupieds.to_le_bytes());
    }

    /// The finished table.
    pub fn finish(mut self) -> Result<Table<'static>, OutOfMemory> {
        self.leave_block(Portable, self.pen.slots_end, self.pen.runends)?;
        self.store_homes(self.pen.homes_end, self.pen.occupieds);
        let table = &mut self.table;
        any_width_pass!(table, |_on| {
            let mut open = 0;
            for number in 0..table.blocks() {
                let bytes = table.block_bytes_mut(number);
                let block = Block { open: saturate(open), ..Block::read(bytes) };
                block.write(bytes);
                open = block.open_after(open);
            }
        });
        Ok(self.table)
    }
}
