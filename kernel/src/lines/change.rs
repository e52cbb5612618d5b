//! Inserts and removes.
//!
//! A full line that is given a fingerprint sends its largest to the spill, and one that loses a
//! fingerprint takes its smallest back. The spill is written first, since only that can fail.

use super::Lines;
use super::line::{Bits, Run};
use super::shape::Spot;
use super::sizes::spill_room;
use crate::arch::{Cpu, Line};
use crate::multiset::ANY_COPIES;
use crate::{AnyWidth, Changes, MAX_COPIES, Obstacle, Tuning, enter_rarely, tuned};

/// How many hashes ahead a batch asks for lines: enough work to cover a miss to memory.
const AHEAD: usize = 32;

/// [`Obstacle::Tail`] asks for [`Lines::roomier_spill`].
impl Changes for Lines<'_> {
    #[cfg_attr(not(debug_assertions), inline)]
    fn insert(&mut self, hash: u64) -> Result<(), Obstacle> {
        tuned!(self, |on| self.insert_on(on, hash))
    }

    #[cfg_attr(not(debug_assertions), inline)]
    fn insert_each(&mut self, hashes: &[u64]) -> Result<(), Obstacle> {
        tuned!(self, |on| {
            for (i, &hash) in hashes.iter().enumerate() {
                self.prefetch_ahead(hashes, i);
                self.insert_on(on, hash)?;
            }
            Ok(())
        })
    }

    #[cfg_attr(not(debug_assertions), inline)]
    fn insert_each_absent(
        &mut self,
        rest: &mut &[u64],
        limit: usize,
        added: &mut [u64],
    ) -> Result<(), Obstacle> {
        let (hashes, before) = (*rest, self.len);
        let (done, outcome) = tuned!(self, |on| {
            for (i, &hash) in hashes.iter().enumerate() {
                self.prefetch_ahead(hashes, i);
                if self.contains_on(on, hash) {
                    continue;
                } else if self.len >= limit {
                    return (i, Ok(()));
                } else if let Err(obstacle) = self.insert_on(on, hash) {
                    return (i, Err(obstacle));
                } else if let Some(slot) = added.get_mut(self.len - 1 - before) {
                    *slot = hash;
                }
            }
            (hashes.len(), Ok(()))
        });
        *rest = &hashes[done..];
        outcome
    }

    #[cfg_attr(not(debug_assertions), inline)]
    fn remove(&mut self, hash: u64) -> bool {
        tuned!(self, |on| self.remove_on(on, hash))
    }

    #[cfg_attr(not(debug_assertions), inline)]
    fn remove_each(&mut self, hashes: &[u64]) {
        tuned!(self, |on| {
            for (i, &hash) in hashes.iter().enumerate() {
                self.prefetch_ahead(hashes, i);
                // The line of a hash half as far ahead has arrived by now. If it is full, that remove
                // will need the spill too.
                if let Some(&later) = hashes.get(i + AHEAD / 2) {
                    let (layout, shape) = (&self.sizes.layout, self.sizes.layout.shape(on));
                    let full = shape.is_full(shape.bits(&self.lines()[layout.line(later)]));
                    // A branch would mispredict, so the others prefetch hash 0, which is in cache.
                    self.spill.table().prefetch(AnyWidth, later * u64::from(full));
                }
                self.remove_on(on, hash);
            }
        })
    }
}

impl Lines<'_> {
    /// The slots that the spill should have after [`Obstacle::Tail`]. If they are those that it has,
    /// it needs only a longer tail.
    pub fn roomier_spill(&self) -> usize {
        let slots = self.spill.table().geometry.slots();
        if self.crowded || self.spill.len() >= spill_room(slots) {
            slots.saturating_mul(2)
        } else {
            slots
        }
    }

    /// Call in turn `i` of a loop over `hashes`.
    #[inline(always)]
    fn prefetch_ahead(&self, hashes: &[u64], i: usize) {
        if i == 0 {
            hashes.iter().take(AHEAD).for_each(|&hash| self.prefetch(hash));
        }
        if let Some(&hash) = hashes.get(i + AHEAD) {
            self.prefetch(hash);
        }
    }

    /// The spot of `hash`, its line, and its run there.
    #[inline(always)]
    fn open(&mut self, on: impl Tuning, hash: u64) -> (Spot, &mut Line, (Bits, Run)) {
        let spot = self.sizes.layout.spot(on, hash);
        let line = &mut self.plane.bytes_mut().as_chunks_mut().0[spot.line];
        let bits = self.sizes.layout.shape(on).bits(line);
        (spot, line, (bits, bits.run(on.cpu(), spot.home)))
    }

    #[inline(always)]
    fn insert_on(&mut self, on: impl Tuning, hash: u64) -> Result<(), Obstacle> {
        let shape = self.sizes.layout.shape(on);
        let (spot, line, found) = self.open(on, hash);
        if shape.is_full(found.0) {
            return enter_rarely!(on.cpu(), self.insert_into_full(on, hash));
        }
        shape.add(on, line, found, spot);
        self.len += 1;
        Ok(())
    }

    #[inline(always)]
    fn insert_into_full(&mut self, on: impl Tuning, hash: u64) -> Result<(), Obstacle> {
        let (layout, shape) = (self.sizes.layout, self.sizes.layout.shape(on));
        let (spot, line, (bits, run)) = self.open(on, hash);
        let (home, slot) = (bits.occupieds.ilog2(), shape.slots - 1);
        let last = Spot { home, remainder: shape.remainder(on, line, slot), ..spot };
        if (spot.home, spot.remainder) >= (last.home, last.remainder) {
            // The line keeps its smaller fingerprints. Any copies at its end count towards the limit.
            let in_line = shape.slots - shape.lower_bound(on, line, run, spot.remainder);
            return self.add_to_spill(on.cpu(), hash, MAX_COPIES - in_line as usize);
        }
        // The line's largest makes way. It is stored already, so no limit on copies may refuse it.
        self.add_to_spill(on.cpu(), layout.hash(last), ANY_COPIES)?;
        let line = &mut self.plane.bytes_mut().as_chunks_mut().0[spot.line];
        let bits = shape.take_last(on, line, bits, home);
        shape.add(on, line, (bits, bits.run(on.cpu(), spot.home)), spot);
        Ok(())
    }

    #[inline(never)]
    fn add_to_spill(&mut self, cpu: impl Cpu, hash: u64, copies: usize) -> Result<(), Obstacle> {
        if self.crowded || self.spill.len() >= spill_room(self.spill.table().geometry.slots()) {
            return Err(Obstacle::Tail);
        }
        // More lines are the best answer to a crowd. If none come, the next try asks for more spill.
        let outcome = self.spill.insert_within(cpu, hash, copies);
        self.crowded = outcome == Err(Obstacle::Crowd) && self.may_spread();
        outcome.map(|()| self.len += 1)
    }

    /// Whether a larger spill would be no more than its keys could need: 256 slots for each, as
    /// for any crowd, and twice the slots of the lines.
    fn may_spread(&self) -> bool {
        let in_lines = self
            .sizes
            .layout
            .lines()
            .saturating_mul(self.sizes.layout.shape(AnyWidth).slots as usize);
        self.spill.table().geometry.slots() <= in_lines.min(self.spill.len().saturating_mul(128))
    }

    #[inline(always)]
    fn remove_on(&mut self, on: impl Tuning, hash: u64) -> bool {
        let shape = self.sizes.layout.shape(on);
        let (spot, line, found) = self.open(on, hash);
        if shape.is_full(found.0) {
            return enter_rarely!(on.cpu(), self.remove_from_full(on, hash));
        }
        let Some(slot) = shape.find(on, line, found.1, spot.remainder) else { return false };
        shape.take(on, line, found, spot.home, slot);
        self.len -= 1;
        true
    }

    #[inline(always)]
    fn remove_from_full(&mut self, on: impl Tuning, hash: u64) -> bool {
        let (layout, shape) = (self.sizes.layout, self.sizes.layout.shape(on));
        let spot = layout.spot(on, hash);
        let line = &mut self.plane.bytes_mut().as_chunks_mut().0[spot.line];
        let bits = shape.bits(line);
        let run = bits.run(on.cpu(), spot.home);
        let Some(slot) = shape.find(on, line, run, spot.remainder) else {
            let removed = shape.may_spill(bits, spot.home) && self.spill.remove(hash);
            self.len -= usize::from(removed);
            return removed;
        };
        let bits = shape.take(on, line, (bits, run), spot.home, slot);
        // The line has room again, and must take back its smallest spilled fingerprint. Those are all
        // at least as large as `hash`, and no further from it than one line's range.
        let last = (hash & layout.geometry.fingerprint_mask()).saturating_add(layout.span);
        let belongs = |spilled| layout.line(spilled) == spot.line;
        if let Some(spilled) = self.spill.take_first(hash, last, belongs) {
            let bits = shape.append(on, line, bits, layout.spot(on, spilled));
            shape.set_bits(on, line, bits);
        }
        self.len -= 1;
        true
    }
}
