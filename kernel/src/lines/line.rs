//! One line: a rank-and-select block whose runs are packed from slot 0, with no gaps.
//!
//! So the run of a home starts after as many run ends as there are occupied homes before it. Here are
//! the fingerprints of the example table in `block`, and then the same with 22 and 31 added:
//!
//! ```text
//! slot or home      0   1   2   3   4   5   6   7   8
//! remainders        11  12  13  21  23  41  81  .   .
//! runends           0   0   1   0   1   1   1   0   0    by slot
//! occupieds         0   1   1   0   1   0   0   0   1    by home
//! after             11  12  13  21  22  23  31  41  81
//! runends after     0   0   1   0   0   1   1   1   1
//! occupieds after   0   1   1   1   1   0   0   0   1
//! ```
//!
//! A slot is added to the run ends as one bit at the run's *start*: a 1 if the run is new, as for 31,
//! and else a 0, which pushes the run's own end on.

use super::shape::{BYTE_SLOTS, Shape, Spot};
use super::slots::{equal_slots, set_word, slots_from, word};
use crate::arch::{Cpu, Line};
use crate::bits::{from_bit_on, through_first};
use crate::{Tuning, Width};

/// A line's two fields of bits.
#[derive(Clone, Copy, Default)]
pub(super) struct Bits {
    pub runends: u64,
    pub occupieds: u64,
}

/// The run of one home. If it has none, `first` is where it would go.
#[derive(Clone, Copy)]
pub(super) struct Run {
    /// Its first slot, as a single bit.
    pub first: u64,
    /// Its slots: none, if the home has no run.
    pub slots: u64,
}

impl Bits {
    /// The number of slots in use. Runs have no gaps, so the last run end is in the last of them.
    #[inline(always)]
    pub fn len(self) -> u32 {
        64 - self.runends.leading_zeros()
    }

    /// The last home that has a run. There must be one.
    #[inline(always)]
    pub fn last_home(self) -> u64 {
        1 << self.occupieds.ilog2()
    }

    /// Whether no home after `home` has a run. The occupied bits then come to less than twice its own.
    #[inline(always)]
    pub fn ends_by(self, home: u64) -> bool {
        self.occupieds >> 1 < home
    }

    /// The run of `home`, by rank and select. In a damaged line it may be anything.
    #[inline(always)]
    pub fn run(self, cpu: impl Cpu, home: u64) -> Run {
        let first = cpu.select_like(self.starts(), self.occupieds | home, home);
        let all_if_occupied = u64::from(self.occupieds & home != 0).wrapping_neg();
        Run { first, slots: self.through_end(first) & all_if_occupied }
    }

    /// [`Self::run`] for lookups and removes, which need not know where a missing run would go. If the
    /// home has none, `first` is 0, and that empties `slots` with no test.
    #[inline(always)]
    pub fn stored_run(self, cpu: impl Cpu, home: u64) -> Run {
        let first = cpu.select_like(self.starts(), self.occupieds, home);
        Run { first, slots: self.through_end(first) }
    }

    /// The slots at which a run starts or could start: slot 0, and each one after a run end.
    #[inline(always)]
    fn starts(self) -> u64 {
        self.runends << 1 | 1
    }

    /// The slots from the single bit `first` through the next run end. Subtracting `first` from the
    /// run ends borrows up to the next of them, and so flips just these bits.
    #[inline(always)]
    fn through_end(self, first: u64) -> u64 {
        self.runends ^ self.runends.wrapping_sub(first)
    }
}

impl Shape {
    /// The two fields of `line`.
    #[inline(always)]
    pub(super) fn bits(&self, line: &Line) -> Bits {
        let occupieds = word(line, 7).wrapping_shr(self.home_shift);
        Bits { runends: word(line, 0) & self.runends, occupieds }
    }

    #[inline(always)]
    pub(super) fn set_bits<W: Width>(&self, _: W, line: &mut Line, bits: Bits) {
        if W::BYTE && !W::COPIED {
            // Loading a word that a vector has just partly covered would stall.
            // The run ends take seven bytes, which two stores of four cover.
            let (second, after) = (BYTE_SLOTS.start - 4, BYTE_SLOTS.end);
            line[..4].copy_from_slice(&(bits.runends as u32).to_le_bytes());
            let rest = (bits.runends >> (8 * second)) as u32;
            line[second..][..4].copy_from_slice(&rest.to_le_bytes());
            line[after..].copy_from_slice(&bits.occupieds.to_le_bytes()[..64 - after]);
        } else {
            set_word(line, 0, word(line, 0) & !self.runends | bits.runends);
            let occupieds = bits.occupieds.wrapping_shl(self.home_shift);
            set_word(line, 7, word(line, 7) & self.below_occupieds() | occupieds);
        }
    }

    /// Whether the last slot is used. It then ends a run.
    #[inline(always)]
    pub(super) fn is_full(&self, bits: Bits) -> bool {
        bits.runends & self.last_slot != 0
    }

    /// Whether the spill may have fingerprints of `home`: the line is full, and has no later run.
    #[inline(always)]
    pub(super) fn may_spill(&self, bits: Bits, home: u64) -> bool {
        let full = bits.runends.wrapping_shr(self.slots - 1);
        let later_homes = bits.occupieds & !through_first(home);
        // `full` is 0 or 1, so one comparison asks both that it is 1 and that there is no later home.
        later_homes < full
    }

    /// Whether `run` holds `remainder`. It has no branch, and so is not sure of a run longer than a
    /// word: the second answer says whether it is.
    #[inline(always)]
    pub(super) fn probe<On: Tuning>(
        &self,
        on: On,
        line: &Line,
        run: Run,
        remainder: u64,
    ) -> (bool, bool) {
        if On::BYTE_VECTORS {
            return (equal_slots(on, line, remainder) & run.slots != 0, true);
        }
        let (lanes, len) = (self.lanes, run.slots.count_ones());
        let word = self.lanes_from(line, run.first.trailing_zeros());
        let first = lanes.first_equal(word, lanes.splat(remainder)).trailing_zeros();
        (first < len * lanes.bits, len <= lanes.count)
    }

    /// The first slot of `run` whose remainder is at least `remainder`, or the slot after it.
    #[inline(always)]
    pub(super) fn lower_bound<On: Tuning>(
        &self,
        on: On,
        line: &Line,
        run: Run,
        remainder: u64,
    ) -> u32 {
        if On::BYTE_VECTORS {
            // Adding its first bit to a run carries to the slot after it.
            let after = run.slots.wrapping_add(run.first);
            return (slots_from(on, line, remainder) & run.slots | after).trailing_zeros();
        }
        let (lanes, mut start) = (self.lanes, run.first.trailing_zeros());
        let mut len = run.slots.count_ones();
        while len > lanes.count {
            crate::rarely();
            if self.remainder(on, line, start) >= remainder {
                return start;
            }
            (start, len) = (start + 1, len - 1);
        }
        let lesser = lanes.lesser(self.lanes_from(line, start), lanes.splat(remainder));
        start + (lesser & lanes.first(len)).count_ones()
    }

    /// The first slot of `run` that holds `remainder`.
    #[inline(always)]
    pub(super) fn find<On: Tuning>(
        &self,
        on: On,
        line: &Line,
        run: Run,
        remainder: u64,
    ) -> Option<u32> {
        if On::BYTE_VECTORS {
            let equal = equal_slots(on, line, remainder) & run.slots;
            return (equal != 0).then(|| equal.trailing_zeros());
        }
        let slot = self.lower_bound(on, line, run, remainder);
        let in_run = run.slots.wrapping_shr(slot) & 1 != 0;
        (in_run & (self.remainder(on, line, slot) == remainder)).then_some(slot)
    }

    /// Adds a fingerprint, unless the line is full. Says whether it did.
    #[inline(always)]
    pub(super) fn try_add(&self, on: impl Tuning, line: &mut Line, spot: Spot) -> bool {
        let bits = self.bits(line);
        if self.is_full(bits) {
            return false;
        }
        self.add(on, line, bits, spot);
        true
    }

    /// Adds a fingerprint to a line with these `bits`, which is not full.
    #[inline(always)]
    pub(super) fn add(&self, on: impl Tuning, line: &mut Line, bits: Bits, spot: Spot) {
        let run = bits.run(on.cpu(), spot.home);
        let slot = self.lower_bound(on, line, run, spot.remainder);
        self.open_slot(on, line, slot, spot.remainder);
        // The run ends from the run's first slot on move up by one. Adding them to themselves doubles
        // them, which is that shift, and leaves the earlier ones alone.
        let moved = bits.runends + (bits.runends & from_bit_on(run.first));
        // A run that is new has no slots yet, and ends in its first.
        let runends = moved | run.first & !run.slots;
        self.set_bits(on, line, Bits { runends, occupieds: bits.occupieds | spot.home });
    }

    /// Takes out one copy of a fingerprint, and says whether the line had one.
    #[inline(always)]
    pub(super) fn take(&self, on: impl Tuning, line: &mut Line, spot: Spot) -> bool {
        let (bits, home) = (self.bits(line), spot.home);
        let run = bits.stored_run(on.cpu(), home);
        let Some(slot) = self.find(on, line, run, spot.remainder) else { return false };
        self.close_slot(on, line, slot);
        // The run ends after the run's first slot move down by one. If that slot was the whole run, its
        // own end is overwritten, and its home is no longer occupied.
        let moving = from_bit_on(run.first);
        let runends = bits.runends & !moving | bits.runends >> 1 & moving;
        let emptied = u64::from(run.slots == run.first).wrapping_neg() & home;
        self.set_bits(on, line, Bits { runends, occupieds: bits.occupieds ^ emptied });
        true
    }

    /// Takes out the last slot of a full line, whose last run is that of `home`. It returns the new
    /// bits, which the caller must store.
    #[inline(always)]
    pub(super) fn take_last(
        &self,
        width: impl Width,
        line: &mut Line,
        bits: Bits,
        home: u64,
    ) -> Bits {
        let (slot, last) = (self.slots - 1, 1 << (self.slots - 1));
        self.flip_slot(width, line, slot, self.remainder(width, line, slot));
        // The run was alone in that slot if another ends just before it, or nothing does.
        let emptied = u64::from(bits.starts() & last != 0).wrapping_neg() & home;
        // Either way a run now ends in the slot before: this one, or the one that did already.
        Bits { runends: bits.runends ^ last | last >> 1, occupieds: bits.occupieds ^ emptied }
    }

    /// Adds a fingerprint that is at least as large as all that the line has, in slot `bits.len()`.
    /// It returns the new bits, which the caller must store.
    #[inline(always)]
    pub(super) fn append(
        &self,
        width: impl Width,
        line: &mut Line,
        bits: Bits,
        spot: Spot,
    ) -> Bits {
        let (slot, home) = (bits.len(), spot.home);
        self.flip_slot(width, line, slot, spot.remainder);
        // If its home has a run, that is the last one, and its end moves on from the slot before.
        let goes_on = u64::from(bits.occupieds & home != 0) << (slot % 64) >> 1;
        Bits {
            runends: bits.runends ^ goes_on | 1 << (slot % 64),
            occupieds: bits.occupieds | home,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::arch::Portable;
    use crate::example::Drawn;
    use crate::{AnyWidth, ByteWidth, Tuned};

    fn check(on: impl Tuning, shape: Shape) {
        let (drawn, mut line) = (Drawn(include_str!("line.rs")), [0; 64]);
        let spot = |remainder: u64| Spot { line: 0, home: 1 << (remainder / 10), remainder };
        let holds = |line: &Line, [remainders, runends, occupieds]: [&str; 3]| {
            let slots = core::array::from_fn(|slot| shape.remainder(on, line, slot as u32));
            assert_eq!(slots, drawn.row(remainders));
            assert_eq!(shape.bits(line).runends, drawn.bits(runends));
            assert_eq!(shape.bits(line).occupieds, drawn.bits(occupieds));
        };
        for remainder in [81, 12, 23, 11, 41, 13, 21, 22, 31] {
            assert!(shape.try_add(on, &mut line, spot(remainder)));
        }
        holds(&line, ["after", "runends after", "occupieds after"]);
        for remainder in [22, 31] {
            assert!(shape.take(on, &mut line, spot(remainder)));
        }
        holds(&line, ["remainders", "runends", "occupieds"]);
    }

    #[test]
    fn the_example_holds_at_any_width() {
        check(Tuned(Portable, ByteWidth), Shape::BYTE);
        for bits in 9..48 {
            check(Tuned(Portable, AnyWidth), Shape::new(bits, 490 / (bits + 1)).unwrap());
        }
    }
}
