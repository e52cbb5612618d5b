//! A multiset of fingerprints: each copy takes a slot, and remainders ascend within a run.
//!
//! Each operation has a fast path on the [`Window`], beside a general one that it must agree with.

use crate::arch::{Bound, Cpu, LOOKUP_WINDOW, Question, Token, dispatch};
use crate::{
    AnyWidth, ByteWidth, Geometry, Place, Run, Table, Tuned, Tuning, Width, Window, enter_rarely,
    tuned,
};

/// The most copies of a fingerprint that inserts accept. Each copy slows its neighbours.
pub const MAX_COPIES: usize = 1024;

/// So many different fingerprints between a home slot and its run are no accident: at 95% load the
/// odds are about 1 in 10^10. It is below the count at which `open` saturates.
pub const CROWD: usize = 240;

/// What an insert did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Inserted {
    /// It added a copy.
    Yes,
    /// It added a copy behind a [`CROWD`], so a larger table would be much faster.
    Crowded,
    /// Nothing: there are [`MAX_COPIES`] already.
    TooManyCopies,
    /// Nothing: the tail could not be extended.
    OutOfMemory,
}

/// [`Table::contains`], which a table keeps ready to call.
pub(crate) enum Contains {}

impl Contains {
    pub fn bind(geometry: Geometry, token: Token) -> Bound<Contains> {
        let bytes = geometry.remainder_bits() == 8;
        dispatch!(token, |cpu| if bytes { cpu.bind::<_, true>() } else { cpu.bind::<_, false>() })
    }
}

impl Question for Contains {
    type Subject<'a> = Table<'a>;

    #[inline(always)]
    fn answer<const BYTES: bool>(cpu: impl Cpu, table: &Table<'_>, hash: u64) -> bool {
        if BYTES {
            table.contains_on(Tuned(cpu, ByteWidth), hash)
        } else {
            table.contains_on(Tuned(cpu, AnyWidth), hash)
        }
    }
}

impl Table<'_> {
    /// Whether the fingerprint of `hash` is stored.
    #[inline]
    pub fn contains(&self, hash: u64) -> bool {
        self.contains.ask(self, hash)
    }

    /// [`Self::contains`] for each hash, into the slice of equal length.
    pub fn contains_each(&self, hashes: &[u64], found: &mut [bool]) {
        tuned!(self, |on| {
            let lanes = self.lanes(on);
            self.answer_each(
                on,
                (hashes, found),
                #[inline(always)]
                |run| (lanes.first_equal(run.word, run.wanted) & run.lanes != 0, true),
                #[inline(always)]
                |hash| self.contains_on(on, hash),
            );
        })
    }

    /// Adds a copy of the fingerprint of `hash`.
    pub fn insert(&mut self, hash: u64) -> Inserted {
        tuned!(self, |on| self.insert_on(on, hash))
    }

    /// Inserts the hashes in order, up to the first that does not give [`Inserted::Yes`]. Returns
    /// how many did, and what that one gave.
    pub fn insert_each(&mut self, hashes: &[u64]) -> (usize, Inserted) {
        tuned!(self, |on| {
            self.prefetch_first(on, hashes);
            for (i, &hash) in hashes.iter().enumerate() {
                self.prefetch_ahead(on, hashes, i);
                match self.insert_on(on, hash) {
                    Inserted::Yes => {}
                    other => return (i, other),
                }
            }
            (hashes.len(), Inserted::Yes)
        })
    }

    /// Removes one copy of the fingerprint of `hash`, if there is one.
    pub fn remove(&mut self, hash: u64) -> bool {
        tuned!(self, |on| self.remove_on(on, hash))
    }

    /// [`Self::remove`] for each hash. Returns how many were removed.
    pub fn remove_each(&mut self, hashes: &[u64]) -> usize {
        tuned!(self, |on| {
            self.prefetch_first(on, hashes);
            let mut removed = 0;
            for (i, &hash) in hashes.iter().enumerate() {
                self.prefetch_ahead(on, hashes, i);
                removed += usize::from(self.remove_on(on, hash));
            }
            removed
        })
    }

    #[inline(always)]
    fn contains_on(&self, on: impl Tuning, hash: u64) -> bool {
        match self.contains_in_window(on, self.geometry.place(on, hash)) {
            Some(found) => found,
            None => enter_rarely!(on.cpu(), {
                let place = self.geometry.place(on, hash);
                self.find(on, self.run(on.cpu(), place.quotient), place.remainder).is_some()
            }),
        }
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
    fn find(&self, width: impl Width, run: Run, remainder: u64) -> Option<usize> {
        let slot = self.lower_bound(width, run, remainder);
        ((slot < run.end()) & (self.remainder(width, slot) == remainder)).then_some(slot)
    }

    #[inline(always)]
    fn insert_on(&mut self, on: impl Tuning, hash: u64) -> Inserted {
        let place = self.geometry.place(on, hash);
        if let Some(window) = self.window(on.cpu(), place.quotient)
            && let Some(reach) = window.through_empty(on.cpu())
        {
            let distance = self.distance_in_window(on, &window, place.remainder);
            self.add_slot_in_window(on, &window, reach, distance, place.remainder);
            return Inserted::Yes;
        }
        enter_rarely!(on.cpu(), self.insert_anywhere(on, self.geometry.place(on, hash)))
    }

    /// How far from home `remainder` belongs in an owned table, given that the run ascends and
    /// ends within [`Cpu::WINDOW`] slots.
    #[inline(always)]
    pub fn distance_in_window<On: Tuning>(&self, on: On, window: &Window, remainder: u64) -> u32 {
        let home = window.home;
        let (distance, len) = window.run_span();
        let occupied = u64::from(window.occupied());
        if On::BYTE_VECTORS {
            let bytes = &self.remainders.bytes()[home..home + On::Cpu::WINDOW];
            let run = window.run_bits() & occupied.wrapping_neg();
            return distance as u32
                + (on.cpu().lesser_bytes(bytes, remainder as u8) & run).count_ones();
        }
        self.prefetch_remainders(on, home);
        let run = Run { start: home + distance, len: (u64::from(len) * occupied) as usize };
        (self.lower_bound(on, run, remainder) - home) as u32
    }

    #[inline(always)]
    fn insert_anywhere(&mut self, on: impl Tuning, place: Place) -> Inserted {
        let Place { quotient: home, remainder } = place;
        let run = self.run(on.cpu(), home);
        let slot = self.lower_bound(on, run, remainder);
        let last_allowed = slot + MAX_COPIES - 1;
        if last_allowed < run.end() && self.remainder(on, last_allowed) == remainder {
            return Inserted::TooManyCopies;
        }
        if self.reserve_tail().is_err() {
            return Inserted::OutOfMemory;
        }
        self.add_slot(on, home, run, slot, remainder);
        if slot - home > CROWD && self.is_crowd(home, slot) {
            Inserted::Crowded
        } else {
            Inserted::Yes
        }
    }

    /// Whether the slots hold a crowd, and not just many copies, which no growth would spread.
    #[cold]
    fn is_crowd(&self, from: usize, to: usize) -> bool {
        let value = |slot| self.remainder(AnyWidth, slot);
        let (mut slot, mut different) = (from, 0);
        while slot < to && different <= CROWD {
            // Leaps over copies, so that this costs no more than the insert did.
            let step = if value(slot) == value(slot + 32) && value(slot) == value(slot + 1) {
                32
            } else {
                1
            };
            different += usize::from(value(slot) != value(slot + step));
            slot += step;
        }
        different > CROWD
    }

    #[inline(always)]
    fn remove_on(&mut self, on: impl Tuning, hash: u64) -> bool {
        let Place { quotient: home, remainder } = self.geometry.place(on, hash);
        self.prefetch_remainders(on, home);
        let window = self.window(on.cpu(), home);
        let run = self.run(on.cpu(), home);
        let Some(slot) = self.find(on, run, remainder) else { return false };
        if !window.is_some_and(|window| self.take_slot_in_window(on, &window, run, slot)) {
            self.take_slot(on, home, run, slot);
        }
        true
    }
}
