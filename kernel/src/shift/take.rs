//! Taking a slot out: everything after it moves down by one, as far as the next settled slot.
//!
//! That slot is the *stop*. It is empty, or starts a run that is at home and so cannot move. Take 12
//! from the example table of `block`: its run starts at slot 1, and the stop is slot 7.
//!
//! ```text
//! slot             0   1   2   3   4   5   6   7   8
//! before           .   11  12  13  21  23  41  .   81
//! runends before   0   0   0   1   0   1   1   0   1
//! stops            0   0   0   0   0   0   0   1   1    settled, and after the run's first slot
//! moved            0   0   1   0   1   1   0   0   0    the run ends before the stop, >> 1
//! flips            0   0   1   1   1   0   1   0   0    runends ^ moved, in slots 1 to 6 only
//! runends after    0   0   1   0   1   1   0   0   1    runends ^ flips
//! after            .   11  13  21  23  41  .   .   81
//! ```
//!
//! If the run had one slot, its end moves to before the slots that change, and so is lost, as it
//! should be. Its home's occupied bit is then cleared too.

use super::bits_from;
use crate::arch::Cpu;
use crate::bits::{before_first, from_bit_on};
use crate::block::saturate;
use crate::{BLOCK_SLOTS, Block, Run, Table, Tuning, Window, enter_rarely};

impl Window {
    /// The settled slots after the first slot of the run.
    #[inline(always)]
    fn stops(&self, cpu: impl Cpu) -> u64 {
        let settled = cpu.balanced(self.occupieds(), self.runends, self.open);
        settled & from_bit_on(self.first << 1)
    }

    /// The run ends before the stop, each one slot down.
    #[inline(always)]
    fn moved_down(&self, stops: u64) -> u64 {
        (self.runends & before_first(stops)) >> 1
    }

    /// The bits of the run ends that change when the run loses a slot.
    #[inline(always)]
    fn flips_to_take(&self, stops: u64) -> u64 {
        (self.runends ^ self.moved_down(stops)) & before_first(stops) & from_bit_on(self.first)
    }
}

impl Table<'_> {
    /// [`Self::take_slot`] without a loop over blocks. Returns `false`, with nothing changed, if the
    /// stop is not in the window.
    #[inline(always)]
    pub fn take_slot_in_window(
        &mut self,
        on: impl Tuning,
        window: &Window,
        run: Run,
        slot: usize,
    ) -> bool {
        let stops = window.stops(on.cpu());
        if stops == 0 {
            return false;
        }
        let flips = window.flips_to_take(stops);
        let emptied_home = u64::from(run.len == 1) << window.index();
        self.edit_window(window, flips, window.blocks[0].occupieds ^ emptied_home);
        self.move_down(on, slot, window.home + stops.trailing_zeros() as usize);
        true
    }

    /// [`Self::take_slot`] in a function of its own.
    #[inline(always)]
    pub fn take_slot_rarely(
        &mut self,
        on: impl Tuning,
        home: usize,
        run: Run,
        slot: usize,
    ) -> usize {
        enter_rarely!(on.cpu(), self.take_slot(on, home, run, slot))
    }

    /// Shortens `run`, the run of `home`, by taking out `slot`. Returns the stop: the slot after the
    /// last that changed.
    #[inline(always)]
    pub fn take_slot(&mut self, on: impl Tuning, home: usize, run: Run, slot: usize) -> usize {
        let mut number = home / BLOCK_SLOTS;
        // The stop is found by the old counts of open runs, and the new ones are stored.
        let mut old_open = self.open_runs(number);
        let mut new_open = old_open;
        let mut emptied_home = u64::from(run.len == 1) << (home % BLOCK_SLOTS);
        let stop = loop {
            let next = self.block(number + 1).unwrap_or_default();
            let bytes = self.block_bytes_mut(number);
            let old = Block::read(bytes);
            let after_first = bits_from(run.start + 1, number);
            let stops = old.settled(on.cpu(), old_open) & after_first;
            let before_stop = before_first(stops);
            // If no run is open at the next block, its first slot is the stop: 64 trailing zeros.
            let goes_on = (stops == 0) & (next.open != 0);
            let changing = bits_from(run.start, number) & before_stop;
            let end_from_next = (next.runends & u64::from(goes_on)) << 63;
            let moved = (old.runends & before_stop) >> 1 | end_from_next;
            let new = Block {
                runends: old.runends & !changing | moved & changing,
                occupieds: old.occupieds & !emptied_home,
                open: saturate(new_open),
            };
            new.write(bytes);
            if !goes_on {
                break number * BLOCK_SLOTS + stops.trailing_zeros() as usize;
            }
            (old_open, new_open) = (old.open_after(old_open), new.open_after(new_open));
            (number, emptied_home) = (number + 1, 0);
            if number * BLOCK_SLOTS > run.start {
                break self.lower_run_ends(on.cpu(), number, old_open);
            }
        };
        self.move_down(on, slot, stop);
        stop
    }

    /// The rest of [`Self::take_slot`], from a block that lies wholly after the run's first slot and
    /// had `open` open runs. A full table spends most of its time here, where no mask is needed.
    #[inline(always)]
    fn lower_run_ends(&mut self, cpu: impl Cpu, mut number: usize, mut open: usize) -> usize {
        loop {
            let next = self.block(number + 1).unwrap_or_default();
            let bytes = self.block_bytes_mut(number);
            let old = Block::read(bytes);
            let stops = old.settled(cpu, open);
            // A run that ended in the first slot now ends in the block before.
            let new = Block { open: saturate(open - (old.runends & 1) as usize), ..old };
            if (stops != 0) | (next.open == 0) {
                let moving = old.runends & before_first(stops);
                Block { runends: old.runends ^ moving | moving >> 1, ..new }.write(bytes);
                return number * BLOCK_SLOTS + stops.trailing_zeros() as usize;
            }
            Block { runends: old.runends >> 1 | next.runends << 63, ..new }.write(bytes);
            (number, open) = (number + 1, old.open_after(open));
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::arch::Portable;
    use crate::example::{self, Drawn, ON, SHOWN};

    #[test]
    fn the_example_holds_on_both_paths() {
        let drawn = Drawn(include_str!("take.rs"));
        let [mut fast, mut general] = [(); 2].map(|()| example::table_of(drawn.row("before")));
        assert_eq!(fast.block(0).unwrap().runends, drawn.bits("runends before"));
        let (home, slot) = (1, 2);
        let window = fast.window(Portable, home).unwrap();
        let (run, stops) = (window.run().unwrap(), window.stops(Portable));
        assert_eq!(stops << home & SHOWN, drawn.bits("stops"));
        assert_eq!(window.moved_down(stops) << home, drawn.bits("moved"));
        assert_eq!(window.flips_to_take(stops) << home, drawn.bits("flips"));

        assert!(fast.take_slot_in_window(ON, &window, run, slot));
        assert_eq!(general.take_slot(ON, home, run, slot), 7);
        assert_eq!(fast.block(0).unwrap().runends, drawn.bits("runends after"));
        assert_eq!(example::remainders(&fast), drawn.row("after"));
        assert_eq!(fast.stored_planes(), general.stored_planes());
    }
}
