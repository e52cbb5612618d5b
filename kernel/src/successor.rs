//! The first stored place at or after a given one, for runs of sorted remainders.
//!
//! It is in the home slot's own run, or else it starts the next run. The fast path works out both
//! from the [`Window`](crate::Window) and picks one without a branch.
//!
//! In the example table of `block`, the successor of remainder 22 at home 2 is 23, in the same run.
//! That of 24 is past the run's end, so it is 41, the first of the next occupied home. The next run
//! starts where this one ends or at its own home, whichever is later.

use crate::bits::next_block_start;
use crate::{BLOCK_SLOTS, Place, Table, Tuning, enter_rarely};
use core::hint::select_unpredictable;

impl Table<'_> {
    /// Whether any place from `first` to `last`, both included, is stored.
    ///
    /// It takes constant time, plus a step for each block of unoccupied slots that it crosses.
    #[inline(always)]
    pub fn any_between(&self, on: impl Tuning, first: Place, last: Place) -> bool {
        self.successor(on, first, last.quotient).0.is_at_most(last)
    }

    /// The first stored place from `first` on, and its slot. If there is none up to quotient `limit`,
    /// the result is some place beyond that.
    #[inline(always)]
    pub(crate) fn successor(&self, on: impl Tuning, first: Place, limit: usize) -> (Place, usize) {
        match self.successor_in_window(on, first) {
            Some(next) => next,
            None => enter_rarely!(on.cpu(), self.successor_anywhere(on, first, limit)),
        }
    }

    /// [`Self::any_between`] for places that nearly always have one quotient. Then only its run
    /// matters, and this costs little more than a lookup.
    #[inline(always)]
    pub fn any_close_between(&self, on: impl Tuning, first: Place, last: Place) -> bool {
        match self.between_in_word(on, first, last) {
            Some(found) => found,
            None => enter_rarely!(on.cpu(), self.between_anywhere(on, first, last)),
        }
    }

    #[inline(always)]
    fn between_in_word(&self, on: impl Tuning, first: Place, last: Place) -> Option<bool> {
        let (home, lanes) = (first.quotient, self.lanes(on));
        self.prefetch_remainders(on, home);
        let window = self.window(on.cpu(), home)?;
        let (distance, len) = window.run_span();
        // With no run of its own, a home needs nothing of the window.
        let occupied = u32::from(window.occupied());
        let unseen = (window.first == 0) | (len > lanes.count);
        if u32::from(unseen) * occupied != 0 || home != last.quotient {
            return None;
        }
        let word = self.whole_word(on, home + distance)?;
        let outside = lanes.lesser(word, lanes.splat(first.remainder))
            | lanes.lesser(lanes.splat(last.remainder), word);
        Some(!outside & lanes.first(len * occupied) != 0)
    }

    #[inline(always)]
    fn between_anywhere(&self, on: impl Tuning, first: Place, last: Place) -> bool {
        self.successor_anywhere(on, first, last.quotient).0 <= last
    }

    #[inline(always)]
    fn successor_in_window(&self, on: impl Tuning, from: Place) -> Option<(Place, usize)> {
        let home = from.quotient;
        self.prefetch_remainders(on, home);
        let window = self.window(on.cpu(), home)?;
        let (run, later_homes) = (window.run()?, window.occupieds() & !1);
        if later_homes == 0 {
            return None;
        }
        let next_home = home + later_homes.trailing_zeros() as usize;
        let slot = self.lower_bound(on, run, from.remainder);
        let in_run = slot < run.end();
        let slot = select_unpredictable(in_run, slot, slot.max(next_home));
        let quotient = select_unpredictable(in_run, home, next_home);
        Some((Place { quotient, remainder: self.remainder(on, slot) }, slot))
    }

    #[inline(always)]
    fn successor_anywhere(&self, on: impl Tuning, from: Place, limit: usize) -> (Place, usize) {
        let run = self.run(on.cpu(), from.quotient);
        let slot = self.lower_bound(on, run, from.remainder);
        if slot < run.end() {
            return (Place { quotient: from.quotient, remainder: self.remainder(on, slot) }, slot);
        }
        let mut home = from.quotient + 1;
        while home <= limit
            && let Some(block) = self.block(home / BLOCK_SLOTS)
        {
            let later_homes = block.occupieds >> (home % BLOCK_SLOTS);
            if later_homes != 0 {
                let quotient = home + later_homes.trailing_zeros() as usize;
                let slot = slot.max(quotient);
                return (Place { quotient, remainder: self.remainder(on, slot) }, slot);
            }
            home = next_block_start(home);
        }
        (Place { quotient: usize::MAX, remainder: u64::MAX }, usize::MAX)
    }
}

#[cfg(test)]
mod tests {
    use crate::Place;
    use crate::example::{self, ON};

    #[test]
    fn the_example_holds_on_both_paths() {
        let place = |remainder| Place { quotient: remainder as usize / 10, remainder };
        let table = example::table();
        for (from, next, slot) in [(22, 23, 5), (24, 41, 6), (42, 81, 8)] {
            assert_eq!(table.successor_in_window(ON, place(from)), Some((place(next), slot)));
            assert_eq!(table.successor_anywhere(ON, place(from), 63), (place(next), slot));
            for last in [from, next] {
                let (first, last, found) = (place(from), place(last), last == next);
                assert_eq!(table.between_anywhere(ON, first, last), found);
                let quickly = (first.quotient == last.quotient).then_some(found);
                assert_eq!(table.between_in_word(ON, first, last), quickly);
            }
        }
    }
}
