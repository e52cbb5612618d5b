//! Searching a run whose remainders ascend.
//!
//! Each search has a fast path on the [`Window`], beside a general one that it must agree with.

use crate::arch::{Cpu, LOOKUP_WINDOW};
use crate::{AnyWidth, Place, Run, Table, Tuned, Tuning, Width, Window, enter_rarely};

impl Table<'_> {
    /// Whether the fingerprint of `hash` is stored.
    #[inline(always)]
    pub(crate) fn contains_on(&self, on: impl Tuning, hash: u64) -> bool {
        match self.contains_in_window(on, self.geometry.place(on, hash)) {
            Some(found) => found,
            None => self.contains_rarely(Tuned(on.cpu().family(), AnyWidth), hash),
        }
    }

    #[inline(always)]
    fn contains_rarely(&self, on: impl Tuning, hash: u64) -> bool {
        enter_rarely!(on.cpu(), {
            let place = self.geometry.place(on, hash);
            self.find(on, self.run(on.cpu(), place.quotient), place.remainder).is_some()
        })
    }

    /// Does not branch on the occupied bit, which is a coin toss.
    #[inline(always)]
    fn contains_in_window<On: Tuning>(&self, on: On, place: Place) -> Option<bool> {
        let home = place.quotient;
        let window = self.window(on.cpu(), home)?;
        if On::BYTE_VECTORS {
            let bytes = self.byte_window(on, home)?;
            if !window.holds_run(LOOKUP_WINDOW) {
                return None;
            }
            let matches = on.cpu().equal_bytes(bytes, place.remainder as u8) & window.run_bits();
            return Some((matches != 0) & window.occupied());
        }
        self.prefetch_remainders(on, home);
        let lanes = self.lanes(on);
        let (distance, len) = window.run_span();
        if window.first == 0 || len > lanes.count {
            return None;
        }
        let word = self.whole_word(on, home + distance)?;
        let first = lanes.first_equal(word, lanes.splat(place.remainder)).trailing_zeros();
        Some((first < len * lanes.bits) & window.occupied())
    }

    /// The first slot of `run` whose remainder is at least `remainder`, or the run's end.
    #[inline(always)]
    pub fn lower_bound(&self, width: impl Width, mut run: Run, remainder: u64) -> usize {
        let lanes = self.lanes(width);
        while run.len > lanes.count as usize {
            let half = run.len / 2;
            let passed = self.remainder(width, run.start + half - 1) < remainder;
            run = Run { start: run.start + half * usize::from(passed), len: run.len - half };
        }
        let lesser = lanes.lesser(self.word(width, run.start), lanes.splat(remainder));
        run.start + (lesser & lanes.first(run.len as u32)).count_ones() as usize
    }

    /// The first slot of `run` that holds `remainder`.
    #[inline(always)]
    pub(crate) fn find(&self, width: impl Width, run: Run, remainder: u64) -> Option<usize> {
        let slot = self.lower_bound(width, run, remainder);
        ((slot < run.end()) & (self.remainder(width, slot) == remainder)).then_some(slot)
    }

    /// How far from home `remainder` belongs in an owned table, given that the run ascends and
    /// ends within [`Cpu::STRIDE`] slots.
    #[inline(always)]
    pub fn distance_in_window<On: Tuning>(&self, on: On, window: &Window, remainder: u64) -> u32 {
        let home = window.home;
        let (distance, len) = window.run_span();
        let occupied = u64::from(window.occupied());
        if On::BYTE_VECTORS {
            let bytes = &self.remainders.bytes()[home..home + On::Cpu::STRIDE];
            let run = window.run_bits() & occupied.wrapping_neg();
            return distance as u32
                + (on.cpu().lesser_bytes(bytes, remainder as u8) & run).count_ones();
        }
        self.prefetch_remainders(on, home);
        let run = Run { start: home + distance, len: (u64::from(len) * occupied) as usize };
        (self.lower_bound(on, run, remainder) - home) as u32
    }
}
