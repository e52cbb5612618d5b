//! Inserts and removes, and when the spill must grow for them.

use super::shape::Spot;
use super::sizes::spill_room;
use super::{Layout, Lines, Spill};
use crate::arch::{Cpu, Line};
use crate::{AnyWidth, Changes, Multiset, Obstacle, Tuning, enter_rarely, tuned};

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
        let hashes = *rest;
        let (done, outcome) =
            tuned!(self, |on| self.insert_each_absent_on(on, hashes, limit, added));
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

impl<'a> Lines<'a> {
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
        enter_rarely!(on.cpu(), {
            let (line, mut spill) = self.with_spill(self.sizes.layout.line(hash));
            spill.layout.insert_into_full(on, line, &mut spill, hash).map(|()| self.len += 1)
        })
    }

    #[inline(always)]
    pub(super) fn remove_on(&mut self, on: impl Tuning, spot: Spot, hash: u64) -> bool {
        let (shape, line) = (self.sizes.layout.shape(on), self.line_mut(spot));
        if shape.is_full(shape.bits(line)) {
            return enter_rarely!(on.cpu(), {
                let (line, mut spill) = self.with_spill(self.sizes.layout.line(hash));
                let was_there = spill.layout.remove_from_full(on, line, &mut spill, hash);
                self.len -= usize::from(was_there);
                was_there
            });
        } else if !shape.take(on, line, spot) {
            return false;
        }
        self.len -= 1;
        true
    }

    /// The line of this number, and the spill.
    #[inline(always)]
    pub(super) fn with_spill(&mut self, number: usize) -> (&mut Line, OwnSpill<'_, 'a>) {
        let Lines { plane, sizes, spill: table, crowded, .. } = self;
        let line = &mut plane.bytes_mut().as_chunks_mut().0[number];
        (line, OwnSpill { layout: &sizes.layout, table, crowded })
    }
}

/// The fields of [`Lines`] that its spill needs.
pub(super) struct OwnSpill<'l, 'a> {
    pub layout: &'l Layout,
    table: &'l mut Multiset<'a>,
    crowded: &'l mut bool,
}

impl Spill for OwnSpill<'_, '_> {
    type Error = Obstacle;

    #[inline(never)]
    fn add(&mut self, cpu: impl Cpu, hash: u64, copies: usize) -> Result<(), Obstacle> {
        if *self.crowded || self.table.len() >= spill_room(self.table.table().geometry.slots()) {
            return Err(Obstacle::Tail);
        }
        // More lines are the best answer to a crowd. If none come, the next try asks for more spill.
        let outcome = self.table.insert_within(cpu, hash, copies);
        *self.crowded = outcome == Err(Obstacle::Crowd) && self.may_spread();
        outcome
    }

    #[inline(always)]
    fn remove(&mut self, hash: u64) -> bool {
        self.table.remove(hash)
    }

    #[inline(always)]
    fn take_first(&mut self, first: u64, last: u64) -> Option<u64> {
        self.table.take_first(first, last)
    }
}

impl OwnSpill<'_, '_> {
    /// Whether a larger spill would be no more than its keys could need: 256 slots for each, as
    /// for any crowd, and twice the slots of the lines.
    fn may_spread(&self) -> bool {
        let in_lines =
            self.layout.lines().saturating_mul(self.layout.shape(AnyWidth).slots as usize);
        self.table.table().geometry.slots() <= in_lines.min(self.table.len().saturating_mul(128))
    }
}
