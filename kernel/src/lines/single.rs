//! The calls on one line, for a caller that keeps the lines itself, as threads that share them must.

use super::line::Bits;
use super::shape::{Layout, Spot};
use crate::arch::{Line, Portable};
use crate::bits::set_bits;
use crate::{AnyWidth, Copied, Tuning, Width};

impl Layout {
    /// Whether its line has the fingerprint at `spot`, unless its run is long or it may have spilled. It
    /// loads single words by their number, and the whole `line` only to compare it in vectors.
    ///
    /// Words from different moments give any answer, but nothing worse.
    #[inline(always)]
    pub fn probe_words<On: Tuning>(
        &self,
        on: On,
        spot: Spot,
        word: impl Fn(usize) -> u64,
        line: impl FnOnce() -> Line,
    ) -> Option<bool> {
        let shape = self.shape(on);
        let (lanes, occupieds) = (shape.lanes, word(7).wrapping_shr(shape.home_shift));
        let bits = Bits { runends: word(0), occupieds };
        let may_spill = shape.spill_flag(on, bits, spot.home);
        let run = bits.stored_run(on.cpu(), spot.home);
        if On::BYTE_VECTORS {
            let found = shape.probe(Copied(on), &line(), run, spot.remainder).0;
            // This is `found | !may_spill`, in a form that compiles to no branch on `found`.
            return (u8::from(may_spill) <= u8::from(found)).then_some(found);
        } else if may_spill {
            return None;
        }
        let (len, bit) =
            (run.slots.count_ones(), shape.first_bit + run.first.trailing_zeros() * lanes.bits);
        let [low, high] = [bit / 64, bit / 64 + 1].map(|index| word(index as usize % 8));
        let from_first = low >> (bit % 64) | high << 1 << (!bit % 64);
        let first = lanes.first_equal(from_first, lanes.splat(spot.remainder)).trailing_zeros();
        (len <= lanes.count).then_some(first < len * lanes.bits)
    }

    /// Whether `line` has the fingerprint at `spot`, however long its run is.
    #[inline(always)]
    pub fn line_has(&self, on: impl Tuning, line: &Line, spot: Spot) -> bool {
        let shape = self.shape(on);
        let run = shape.bits(line).stored_run(on.cpu(), spot.home);
        shape.find(on, line, run, spot.remainder).is_some()
    }

    /// How many copies of it `line` has.
    #[inline]
    pub fn count_in(&self, line: &Line, spot: Spot) -> usize {
        let shape = self.shape(AnyWidth);
        let run = shape.bits(line).run(Portable, spot.home);
        let is_copy =
            |&slot: &usize| shape.remainder(AnyWidth, line, slot as u32) == spot.remainder;
        set_bits(run.slots).filter(is_copy).count()
    }

    /// Whether the spill may have it.
    #[inline(always)]
    pub fn may_spill(&self, on: impl Width, line: &Line, spot: Spot) -> bool {
        self.shape(on).may_spill(self.shape(on).bits(line), spot.home)
    }

    /// Whether the line with this first word is full, so that a change to it needs the spill.
    #[inline(always)]
    pub fn is_full(&self, on: impl Tuning, runends: u64) -> bool {
        self.shape(on).is_full(Bits { runends, occupieds: 0 })
    }

    /// Adds a fingerprint to a line that is not full.
    #[inline(always)]
    pub fn add(&self, on: impl Tuning, line: &mut Line, spot: Spot) {
        self.shape(on).add(on, line, self.shape(on).bits(line), spot);
    }

    /// Takes one copy out of a line that is not full, and says whether it had one.
    #[inline(always)]
    pub fn take(&self, on: impl Tuning, line: &mut Line, spot: Spot) -> bool {
        self.shape(on).take(on, line, spot)
    }
}
