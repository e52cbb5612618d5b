//! Inserts and removes.
//!
//! A full line that is given a fingerprint sends its largest to the spill, and one that loses a
//! fingerprint takes its smallest back. The spill is written first, since only that can fail.

use super::Lines;
use super::shape::Spot;
use super::sizes::spill_room;
use crate::arch::{Cpu, Line};
use crate::multiset::ANY_COPIES;
use crate::{AnyWidth, Changes, MAX_COPIES, Obstacle, Tuning, enter_rarely, tuned};

/// [`Obstacle::Tail`] asks for [`Lines::roomier_spill`].
impl Changes for Lines<'_> {
    #[cfg_attr(not(debug_assertions), inline)]
    fn insert(&mut self, hash: u64) -> Result<(), Obstacle> {
        tuned!(self, |on| self.insert_on(on, self.sizes.layout.spot(on, hash), hash))
    }

    #[cfg_attr(not(debug_assertions), inline)]
    fn insert_each(&mut self, hashes: &[u64]) -> Result<(), Obstacle> {
        tuned!(self, |on| self.insert_each_on(on, hashes))
    }

    #[cfg_attr(not(debug_assertions), inline)]
    fn insert_each_absent(
        &mut self,
        rest: &mut &[u64],
        limit: usize,
        added: &mut [u64],
    ) -> Result<(), Obstacle> {
        let (hashes, before) = (*rest, self.len);
        let stopped = tuned!(self, |on| {
            self.in_turn(
                on,
                hashes,
                #[inline(always)]
                |this, i, spot| {
                    if this.contains_at(on, spot, hashes[i]) {
                        return Ok(());
                    } else if this.len >= limit {
                        return Err((i, Ok(())));
                    }
                    this.insert_on(on, spot, hashes[i]).map_err(|obstacle| (i, Err(obstacle)))?;
                    if let Some(slot) = added.get_mut(this.len - 1 - before) {
                        *slot = hashes[i];
                    }
                    Ok(())
                },
            )
        });
        let (done, outcome) = stopped.err().unwrap_or((hashes.len(), Ok(())));
        *rest = &hashes[done..];
        outcome
    }

    #[cfg_attr(not(debug_assertions), inline)]
    fn remove(&mut self, hash: u64) -> bool {
        tuned!(self, |on| self.remove_on(on, self.sizes.layout.spot(on, hash), hash))
    }

    #[cfg_attr(not(debug_assertions), inline)]
    fn remove_each(&mut self, hashes: &[u64]) {
        tuned!(self, |on| self.remove_each_on(on, hashes))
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

    #[inline(always)]
    fn line_mut(&mut self, spot: Spot) -> &mut Line {
        &mut self.plane.bytes_mut().as_chunks_mut().0[spot.line]
    }

    #[inline(always)]
    pub(super) fn insert_on(
        &mut self,
        on: impl Tuning,
        spot: Spot,
        hash: u64,
    ) -> Result<(), Obstacle> {
        if !self.sizes.layout.shape(on).try_add(on, self.line_mut(spot), spot) {
            return self.insert_rarely(on, hash);
        }
        self.len += 1;
        Ok(())
    }

    #[inline(always)]
    pub(super) fn insert_rarely(&mut self, on: impl Tuning, hash: u64) -> Result<(), Obstacle> {
        enter_rarely!(on.cpu(), self.insert_into_full(on, hash))
    }

    #[inline(always)]
    fn insert_into_full(&mut self, on: impl Tuning, hash: u64) -> Result<(), Obstacle> {
        let (layout, shape) = (self.sizes.layout, self.sizes.layout.shape(on));
        let spot = layout.spot(on, hash);
        let line = self.line_mut(spot);
        let bits = shape.bits(line);
        let (home, slot) = (bits.last_home(), shape.slots - 1);
        let last = Spot { home, remainder: shape.remainder(on, line, slot), ..spot };
        if (spot.home, spot.remainder) >= (last.home, last.remainder) {
            // The line keeps its smaller fingerprints. Any copies at its end count towards the limit.
            let in_line = shape.slots
                - shape.lower_bound(on, line, bits.run(on.cpu(), spot.home), spot.remainder);
            return self.add_to_spill(on.cpu().family(), hash, MAX_COPIES - in_line as usize);
        }
        // The line's largest makes way. It is stored already, so no limit on copies may refuse it.
        self.add_to_spill(on.cpu().family(), layout.hash(last), ANY_COPIES)?;
        let line = self.line_mut(spot);
        let bits = shape.take_last(on, line, bits, home);
        shape.add(on, line, bits, spot);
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
    pub(super) fn remove_on(&mut self, on: impl Tuning, spot: Spot, hash: u64) -> bool {
        let (shape, line) = (self.sizes.layout.shape(on), self.line_mut(spot));
        if shape.is_full(shape.bits(line)) {
            return enter_rarely!(on.cpu(), self.remove_from_full(on, hash));
        } else if !shape.take(on, line, spot) {
            return false;
        }
        self.len -= 1;
        true
    }

    #[inline(always)]
    fn remove_from_full(&mut self, on: impl Tuning, hash: u64) -> bool {
        let (shape, spot) = (self.sizes.layout.shape(on), self.sizes.layout.spot(on, hash));
        let line = self.line_mut(spot);
        if shape.take(on, line, spot) {
            self.refill(on, spot.line, hash);
        } else if !(shape.bits(line).ends_by(spot.home) && self.spill.remove(hash)) {
            return false;
        }
        self.len -= 1;
        true
    }

    /// Gives a line that was full its smallest spilled fingerprints back, while it has room. They are
    /// all at least as large as `taken`, which it has lost.
    #[inline(always)]
    pub(super) fn refill(&mut self, on: impl Tuning, number: usize, taken: u64) {
        let (layout, shape) = (&self.sizes.layout, self.sizes.layout.shape(on));
        let line = &mut self.plane.bytes_mut().as_chunks_mut().0[number];
        let mut bits = shape.bits(line);
        while !shape.is_full(bits)
            && let Some(spilled) = self.spill.take_first(taken, layout.last_hash(number))
        {
            bits = shape.append(on, line, bits, layout.spot(on, spilled));
            shape.set_bits(on, line, bits);
        }
    }
}
