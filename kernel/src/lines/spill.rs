//! What a change moves between a full line and the spill.
//!
//! A full line that is given a fingerprint sends its largest to the spill, and one that loses a
//! fingerprint takes its smallest back. The spill is written first, since only that can fail.

use super::shape::{Layout, Spot};
use crate::arch::{Cpu, Line};
use crate::multiset::ANY_COPIES;
use crate::{MAX_COPIES, Tuning};

/// Where the fingerprints go that their line has no room for.
pub trait Spill {
    /// Why it took none.
    type Error;

    /// As [`Multiset::insert_within`](crate::Multiset::insert_within).
    fn add(&mut self, cpu: impl Cpu, hash: u64, copies: usize) -> Result<(), Self::Error>;

    /// Removes one copy, and says whether there was one.
    fn remove(&mut self, hash: u64) -> bool;

    /// As [`Multiset::take_first`](crate::Multiset::take_first).
    fn take_first(&mut self, first: u64, last: u64) -> Option<u64>;
}

impl Layout {
    /// Adds `hash`, whose `line` is full.
    #[inline(always)]
    pub fn insert_into_full<S: Spill>(
        &self,
        on: impl Tuning,
        line: &mut Line,
        spill: &mut S,
        hash: u64,
    ) -> Result<(), S::Error> {
        let (shape, spot) = (self.shape(on), self.spot(on, hash));
        let bits = shape.bits(line);
        let (home, slot) = (bits.last_home(), shape.slots - 1);
        let last = Spot { home, remainder: shape.remainder(on, line, slot), ..spot };
        if (spot.home, spot.remainder) >= (last.home, last.remainder) {
            // The line keeps its smaller fingerprints. Any copies at its end count towards the limit.
            let in_line = shape.slots
                - shape.lower_bound(on, line, bits.run(on.cpu(), spot.home), spot.remainder);
            return spill.add(on.cpu().family(), hash, MAX_COPIES - in_line as usize);
        }
        // The line's largest makes way. It is stored already, so no limit on copies may refuse it.
        spill.add(on.cpu().family(), self.hash(last), ANY_COPIES)?;
        let bits = shape.take_last(on, line, bits, home);
        shape.add(on, line, bits, spot);
        Ok(())
    }

    /// Removes one copy of `hash`, whose `line` is full, and says whether there was one.
    #[inline(always)]
    pub fn remove_from_full(
        &self,
        on: impl Tuning,
        line: &mut Line,
        spill: &mut impl Spill,
        hash: u64,
    ) -> bool {
        let (shape, spot) = (self.shape(on), self.spot(on, hash));
        if !shape.take(on, line, spot) {
            return shape.bits(line).ends_by(spot.home) && spill.remove(hash);
        }
        self.refill(on, (spot.line, line), spill, hash);
        true
    }

    /// Gives a line that was full its smallest spilled fingerprints back, while it has room. They are
    /// all at least as large as `taken`, which it has lost.
    #[inline(always)]
    pub(super) fn refill(
        &self,
        on: impl Tuning,
        (number, line): (usize, &mut Line),
        spill: &mut impl Spill,
        taken: u64,
    ) {
        let shape = self.shape(on);
        let mut bits = shape.bits(line);
        while !shape.is_full(bits)
            && let Some(spilled) = spill.take_first(taken, self.last_hash(number))
        {
            bits = shape.append(on, line, bits, self.spot(on, spilled));
            shape.set_bits(on, line, bits);
        }
    }
}
