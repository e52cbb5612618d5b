//! Adding a slot to a run, and taking one out.
//!
//! Adding shifts everything up to the first empty slot. Taking out shifts everything back, as far
//! as the first slot where no run is open. In the run ends, both act on the run's first slot, which
//! leaves the run's own end in the right place wherever in the run the remainder goes.

use crate::arch::{Cpu, low_bits};
use crate::block::saturate;
use crate::{BLOCK_BYTES, BLOCK_SLOTS, Block, Run, Table, Tuning, Window};

/// The bits of block `number` that stand for `slot` and later ones.
#[inline(always)]
fn bits_from(slot: usize, number: usize) -> u64 {
    !low_bits(slot.saturating_sub(number * BLOCK_SLOTS).min(64) as u32)
}

/// The bit of block `number` that stands for `slot`, if any does.
#[inline(always)]
fn bit_of(slot: usize, number: usize) -> u64 {
    u64::from(slot / BLOCK_SLOTS == number) << (slot % BLOCK_SLOTS)
}

impl Window {
    /// The slots up to and including the first empty one, if the back end sees it in one step.
    #[inline(always)]
    pub fn through_empty(&self, cpu: impl Cpu) -> Option<u64> {
        let occupieds = self.occupieds();
        let empty = cpu.balanced_window(occupieds, self.runends, self.open) & !occupieds;
        (empty != 0).then(|| empty ^ (empty - 1))
    }
}

impl Table<'_> {
    /// [`Self::add_slot`] without a loop: `value` goes `distance` slots from home.
    ///
    /// `reach` is [`Window::through_empty`].
    #[inline(always)]
    pub fn add_slot_in_window<On: Tuning>(
        &mut self,
        on: On,
        window: &Window,
        reach: u64,
        distance: u32,
        value: u64,
    ) {
        let Window { home, blocks: [mut block, mut next], runends, first, .. } = *window;
        let index = window.index();
        let moving = runends & reach & first.wrapping_neg();
        let change = moving ^ moving << 1 ^ (first * u64::from(!window.occupied()));
        block.runends ^= change << index;
        next.runends ^= change >> 1 >> (63 ^ index);
        block.occupieds |= 1 << index;
        self.write_window(home, block, next);

        let (bits, slots) = (self.lanes(on).bits, reach.count_ones());
        let (byte, bit) = self.offset(on, home);
        let to = bit + slots * bits;
        if On::BYTE || to <= 8 * On::Cpu::WINDOW as u32 {
            // The address comes from the hash alone, so later loads need not wait to learn it.
            let bytes = &mut self.remainders.bytes_mut()[byte..byte + On::Cpu::WINDOW];
            if On::BYTE {
                on.cpu().insert_byte(bytes, distance, slots, value as u8);
            } else {
                on.cpu().insert_bits(bytes, bit + distance * bits, to, bits, value);
            }
        } else {
            self.move_up(on, home + distance as usize, home + slots as usize - 1, value);
        }
    }

    /// Lengthens `run`, the run of `home`, by putting `value` in `slot`, which is in it or just
    /// after it. [`Self::reserve_tail`] must have made room. Returns the last slot that changed.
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
        let mut old_open = self.open_runs(number);
        let mut new_open = old_open;
        let (mut home_bit, mut carry) = (1 << (home % BLOCK_SLOTS), 0);
        let empty = loop {
            let bytes = self.block_bytes_mut(number);
            let old = Block::read(bytes);
            let from_run = bits_from(run.start, number);
            let empty = old.empty(on.cpu(), old_open) & from_run;
            let moving = old.runends & from_run & (empty ^ empty.wrapping_sub(1));
            let new_end = bit_of(run.start, number) * u64::from(run.len == 0);
            let new = Block {
                runends: old.runends ^ moving | moving << 1 | carry | new_end,
                occupieds: old.occupieds | home_bit,
                open: saturate(new_open),
            };
            new.write(bytes);
            if empty != 0 {
                break number * BLOCK_SLOTS + empty.trailing_zeros() as usize;
            }
            (old_open, new_open) = (old.open_after(old_open), new.open_after(new_open));
            (number, home_bit, carry) = (number + 1, 0, moving >> 63);
        };
        self.move_up(on, slot, empty, value);
        empty
    }

    /// [`Self::take_slot`] without a loop over blocks, if the shift ends in the window.
    #[inline(always)]
    pub fn take_slot_in_window(
        &mut self,
        on: impl Tuning,
        window: &Window,
        run: Run,
        slot: usize,
    ) -> bool {
        let Window { home, blocks: [mut block, mut next], runends, first, open } = *window;
        let settled =
            on.cpu().balanced(window.occupieds(), runends, open) & (first << 1).wrapping_neg();
        if settled == 0 {
            return false;
        }
        let (index, before_stop) = (window.index(), !settled & (settled - 1));
        let change = (runends ^ (runends & before_stop) >> 1) & before_stop & first.wrapping_neg();
        block.runends ^= change << index;
        next.runends ^= change >> 1 >> (63 ^ index);
        block.occupieds ^= u64::from(run.len == 1) << index;
        self.write_window(home, block, next);
        self.move_down(on, slot, home + settled.trailing_zeros() as usize);
        true
    }

    /// Stores the two blocks of a window that has changed.
    #[inline(always)]
    fn write_window(&mut self, home: usize, block: Block, mut next: Block) {
        // Under 64 runs are open at home, so under 128 at the next block.
        next.open = block.open_after(block.open.into()) as u8;
        let start = home / BLOCK_SLOTS * BLOCK_BYTES;
        let bytes = &mut self.metadata.bytes_mut()[start..start + 2 * BLOCK_BYTES];
        block.write(bytes);
        next.write(&mut bytes[BLOCK_BYTES..]);
    }

    /// Shortens `run`, the run of `home`, by taking out `slot`. Returns the slot after the last that
    /// changed.
    #[inline(always)]
    pub fn take_slot(&mut self, on: impl Tuning, home: usize, run: Run, slot: usize) -> usize {
        let mut number = home / BLOCK_SLOTS;
        let mut old_open = self.open_runs(number);
        let mut new_open = old_open;
        let mut home_bit = u64::from(run.len == 1) << (home % BLOCK_SLOTS);
        let stop = loop {
            let next = self.block(number + 1).unwrap_or_default();
            let bytes = self.block_bytes_mut(number);
            let old = Block::read(bytes);
            let after_first = bits_from(run.start + 1, number);
            let settled = old.settled(on.cpu(), old_open) & after_first;
            let before_stop = !settled & settled.wrapping_sub(1);
            let goes_on = (settled == 0) & (next.open != 0);
            let changing = bits_from(run.start, number) & before_stop;
            let carry = (next.runends & u64::from(goes_on)) << 63;
            let moved = (old.runends & before_stop) >> 1 | carry;
            let new = Block {
                runends: old.runends & !changing | moved & changing,
                occupieds: old.occupieds & !home_bit,
                open: saturate(new_open),
            };
            new.write(bytes);
            if !goes_on {
                break number * BLOCK_SLOTS + settled.trailing_zeros() as usize;
            }
            (old_open, new_open) = (old.open_after(old_open), new.open_after(new_open));
            (number, home_bit) = (number + 1, 0);
        };
        self.move_down(on, slot, stop);
        stop
    }
}
