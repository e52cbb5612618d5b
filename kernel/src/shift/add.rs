//! Adding a slot: everything from there to the first empty slot moves up by one.
//!
//! Add 22 to the example table of `block`. Its run starts at slot 4, and slot 7 is empty.
//!
//! ```text
//! slot             0   1   2   3   4   5   6   7   8
//! before           .   11  12  13  21  23  41  .   81
//! runends before   0   0   0   1   0   1   1   0   1
//! moving           0   0   0   0   0   1   1   0   0    the run ends in slots 4 to 7
//! flips            0   0   0   0   0   1   0   1   0    moving ^ moving << 1
//! runends after    0   0   0   1   0   0   1   1   1    runends ^ flips
//! after            .   11  12  13  21  22  23  41  81
//! ```
//!
//! Each moving end is flipped off where it was, and on one slot later. At slot 6 one leaves and one
//! arrives, and the two flips cancel.
//!
//! Add 31 instead, and home 3 gets a new run at slot 6. That needs one more flip, for its own end.
//!
//! ```text
//! moving for 31    0   0   0   0   0   0   1   0   0
//! flips for 31     0   0   0   0   0   0   0   1   0    moving ^ moving << 1 ^ slot 6
//! runends for 31   0   0   0   1   0   1   1   1   1
//! after 31         .   11  12  13  21  23  31  41  81
//! ```

use super::bits_from;
use crate::arch::Cpu;
use crate::bits::{from_bit_on, through_first};
use crate::block::saturate;
use crate::{BLOCK_SLOTS, Block, Run, Table, Tuning, Window};

impl Window {
    /// The slots from home up to and including the first empty one, if that is within a stride.
    #[inline(always)]
    pub fn through_empty(&self, cpu: impl Cpu) -> Option<u64> {
        let occupieds = self.occupieds();
        let settled = cpu.balanced_stride(occupieds, self.runends, self.open);
        let empty = settled & !occupieds;
        (empty != 0).then(|| through_first(empty))
    }

    /// The run ends that move up when the run gains a slot.
    #[inline(always)]
    fn moving_up(&self, through_empty: u64) -> u64 {
        self.runends & through_empty & from_bit_on(self.first)
    }

    /// The bits of the run ends that change then.
    #[inline(always)]
    fn flips_to_add(&self, through_empty: u64) -> u64 {
        let moving = self.moving_up(through_empty);
        let new_end = self.first * u64::from(!self.occupied());
        moving ^ moving << 1 ^ new_end
    }
}

impl Table<'_> {
    /// [`Self::add_slot`] without a loop: `value` goes `distance` slots from home.
    ///
    /// `through_empty` comes from [`Window::through_empty`].
    #[inline(always)]
    pub fn add_slot_in_window<On: Tuning>(
        &mut self,
        on: On,
        window: &Window,
        through_empty: u64,
        distance: u32,
        value: u64,
    ) {
        let flips = window.flips_to_add(through_empty);
        self.edit_window(window, flips, window.blocks[0].occupieds | 1 << window.index());

        let (home, bits, slots) = (window.home, self.lanes(on).bits, through_empty.count_ones());
        let (byte, home_bit) = self.offset(on, home);
        let end_bit = home_bit + slots * bits;
        if On::BYTE || end_bit <= 8 * On::Cpu::STRIDE as u32 {
            // The stride starts at home, not at the new slot. So its address comes from the hash
            // alone, and later loads need not wait to learn it.
            let stride = &mut self.remainders.bytes_mut()[byte..byte + On::Cpu::STRIDE];
            if On::BYTE {
                on.cpu().insert_byte(stride, distance, slots, value as u8);
            } else {
                on.cpu().insert_bits(stride, home_bit + distance * bits, end_bit, bits, value);
            }
        } else {
            self.move_up(on, home + distance as usize, home + slots as usize - 1, value);
        }
    }

    /// Lengthens `run`, the run of `home`, by putting `value` in `slot`, which is in it or just
    /// after it. [`Self::has_spare_tail`] must hold. Returns the last slot that changed.
    #[inline(always)]
    pub fn add_slot(
        &mut self,
        on: impl Tuning,
        home: usize,
        run: Run,
        slot: usize,
        value: u64,
    ) -> usize {
        let mut number = home / BLOCK_SLOTS;
        // The empty slot is found by the old counts of open runs, and the new ones are stored.
        let mut old_open = self.open_runs(number);
        let mut new_open = old_open;
        // Only the first block holds the home. Only later ones get a run end from the block before.
        let (mut home_bit, mut carried_end) = (1 << (home % BLOCK_SLOTS), 0);
        let empty_slot = loop {
            let bytes = self.block_bytes_mut(number);
            let old = Block::read(bytes);
            let from_run = bits_from(run.start, number);
            let empty = old.empty(on.cpu(), old_open) & from_run;
            let moving = old.runends & from_run & through_first(empty);
            let staying = old.runends ^ moving;
            let new_end = bit_of(run.start, number) * u64::from(run.len == 0);
            let new = Block {
                runends: staying | moving << 1 | carried_end | new_end,
                occupieds: old.occupieds | home_bit,
                open: saturate(new_open),
            };
            new.write(bytes);
            if empty != 0 {
                break number * BLOCK_SLOTS + empty.trailing_zeros() as usize;
            }
            (old_open, new_open) = (old.open_after(old_open), new.open_after(new_open));
            (number, home_bit, carried_end) = (number + 1, 0, moving >> 63);
        };
        self.move_up(on, slot, empty_slot, value);
        empty_slot
    }
}

/// The bit of block `number` that stands for `slot`, if any does.
#[inline(always)]
fn bit_of(slot: usize, number: usize) -> u64 {
    u64::from(slot / BLOCK_SLOTS == number) << (slot % BLOCK_SLOTS)
}

#[cfg(test)]
mod tests {
    use crate::arch::Portable;
    use crate::example::{self, Drawn, ON};

    #[test]
    fn the_examples_hold_on_both_paths() {
        let drawn = Drawn(include_str!("add.rs"));
        for (value, slot, [moving, flips, runends, after]) in [
            (22, 5, ["moving", "flips", "runends after", "after"]),
            (31, 6, ["moving for 31", "flips for 31", "runends for 31", "after 31"]),
        ] {
            let [mut fast, mut general] = [(); 2].map(|()| example::table_of(drawn.row("before")));
            assert_eq!(fast.block(0).unwrap().runends, drawn.bits("runends before"));
            let home = value as usize / 10;
            let window = fast.window(Portable, home).unwrap();
            let through_empty = window.through_empty(Portable).unwrap();
            assert_eq!(window.moving_up(through_empty) << home, drawn.bits(moving));
            assert_eq!(window.flips_to_add(through_empty) << home, drawn.bits(flips));

            fast.add_slot_in_window(ON, &window, through_empty, (slot - home) as u32, value);
            assert_eq!(general.add_slot(ON, home, window.run().unwrap(), slot, value), 7);
            assert_eq!(fast.block(0).unwrap().runends, drawn.bits(runends));
            assert_eq!(example::remainders(&fast), drawn.row(after));
            assert_eq!(fast.stored_planes(), general.stored_planes());
        }
    }
}
