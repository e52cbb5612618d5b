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
use super::slots::{FIRST_BYTE, set_word, word};
use crate::arch::{Cpu, Line, low_bits};
use crate::bits::from_bit_on;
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
    first: u64,
    /// Its slots: none, if the home has no run.
    pub slots: u64,
}

impl Bits {
    /// The number of slots in use. Runs have no gaps, so the last run end is in the last of them.
    #[inline(always)]
    pub fn len(self) -> u32 {
        64 - self.runends.leading_zeros()
    }

    /// The run of `home`, by rank and select. In a damaged line it may be anything.
    #[inline(always)]
    pub fn run(self, cpu: impl Cpu, home: u32) -> Run {
        let rank = (self.occupieds & low_bits(home % 64)).count_ones();
        let first = cpu.select_bit(self.starts(), rank);
        let all_if_occupied = (self.occupieds >> (home % 64) & 1).wrapping_neg();
        Run { first, slots: self.through_end(first) & all_if_occupied }
    }

    /// [`Self::run`] for lookups, which need not know where a missing run would go. That lets PEXT
    /// and PDEP find it in two instructions. If the home has no run, `first` is 0.
    #[inline(always)]
    pub fn stored_run(self, cpu: impl Cpu, home: u32) -> Run {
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
    /// The two fields of `line`. The occupied bits are the top `homes` of its last word, and a shift
    /// by the negated count, which wraps, is one by `64 - homes`.
    #[inline(always)]
    pub(super) fn bits(&self, line: &Line) -> Bits {
        let occupieds = word(line, 7).wrapping_shr(self.homes.wrapping_neg());
        Bits { runends: word(line, 0) & self.runends, occupieds }
    }

    #[inline(always)]
    pub(super) fn set_bits<W: Width>(&self, _: W, line: &mut Line, bits: Bits) {
        if W::BYTE {
            // Loading a word that a vector has just partly covered would stall.
            let (before, after) = (BYTE_SLOTS.start, BYTE_SLOTS.end);
            line[..before].copy_from_slice(&bits.runends.to_le_bytes()[..before]);
            line[after..].copy_from_slice(&bits.occupieds.to_le_bytes()[..64 - after]);
        } else {
            set_word(line, 0, word(line, 0) & !self.runends | bits.runends);
            let occupieds = bits.occupieds.wrapping_shl(self.homes.wrapping_neg());
            set_word(line, 7, word(line, 7) & self.below_occupieds() | occupieds);
        }
    }

    /// Whether the last slot is used. Its run end is then the top bit of the field, which makes the
    /// field larger than all the other bits together.
    #[inline(always)]
    pub(super) fn is_full(&self, bits: Bits) -> bool {
        bits.runends > self.runends >> 1
    }

    /// Whether the spill may have fingerprints of `home`: the line is full, and has no later run.
    #[inline(always)]
    pub(super) fn may_spill(&self, bits: Bits, home: u32) -> bool {
        let full = bits.runends.wrapping_shr(self.slots - 1);
        let later_homes = bits.occupieds >> (home % 64) >> 1;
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
            return (
                on.cpu().equal_in_line(line, remainder as u8) >> FIRST_BYTE & run.slots != 0,
                true,
            );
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
        let (lanes, mut start) = (self.lanes, run.first.trailing_zeros());
        if On::BYTE_VECTORS {
            let lesser = on.cpu().lesser_in_line(line, remainder as u8) >> FIRST_BYTE;
            return start + (lesser & run.slots).count_ones();
        }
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
            let equal = on.cpu().equal_in_line(line, remainder as u8) >> FIRST_BYTE & run.slots;
            return (equal != 0).then(|| equal.trailing_zeros());
        }
        let slot = self.lower_bound(on, line, run, remainder);
        let in_run = run.slots.wrapping_shr(slot) & 1 != 0;
        (in_run & (self.remainder(on, line, slot) == remainder)).then_some(slot)
    }

    /// Adds a fingerprint, whose home has `run`, to a line that is not full.
    #[inline(always)]
    pub(super) fn add<On: Tuning>(
        &self,
        on: On,
        line: &mut Line,
        (bits, run): (Bits, Run),
        spot: Spot,
    ) {
        let slot = self.lower_bound(on, line, run, spot.remainder);
        self.open_slot(on, line, slot, spot.remainder);
        // The run ends from the run's first slot on move up by one. Adding them to themselves doubles
        // them, which is that shift, and leaves the earlier ones alone.
        let moved = bits.runends + (bits.runends & from_bit_on(run.first));
        // A run that is new has no slots yet, and ends in its first.
        let runends = moved | run.first & !run.slots;
        self.set_bits(
            on,
            line,
            Bits { runends, occupieds: bits.occupieds | 1 << (spot.home % 64) },
        );
    }

    /// Takes `slot` out of `run`, the run of `home`, and returns the line's new bits.
    #[inline(always)]
    pub(super) fn take<On: Tuning>(
        &self,
        on: On,
        line: &mut Line,
        (bits, run): (Bits, Run),
        home: u32,
        slot: u32,
    ) -> Bits {
        self.close_slot(on, line, slot);
        // The run ends after the run's first slot move down by one. If that slot was the whole run, its
        // own end is overwritten, and its home is no longer occupied.
        let moving = from_bit_on(run.first);
        let runends = bits.runends & !moving | bits.runends >> 1 & moving;
        let emptied = u64::from(run.slots == run.first) << (home % 64);
        let bits = Bits { runends, occupieds: bits.occupieds ^ emptied };
        self.set_bits(on, line, bits);
        bits
    }

    /// Takes out the last slot of a full line, whose last run is that of `home`. It returns the new
    /// bits, which the caller must store.
    #[inline(always)]
    pub(super) fn take_last(
        &self,
        width: impl Width,
        line: &mut Line,
        bits: Bits,
        home: u32,
    ) -> Bits {
        let (slot, last) = (self.slots - 1, 1 << (self.slots - 1));
        self.flip_slot(width, line, slot, self.remainder(width, line, slot));
        // The run was alone in that slot if another ends just before it, or nothing does.
        let emptied = u64::from(bits.starts() & last != 0) << (home % 64);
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
        let (slot, home) = (bits.len(), 1 << (spot.home % 64));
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
        let place = |line: &Line, remainder: u64| {
            let (spot, bits) =
                (Spot { line: 0, home: remainder as u32 / 10, remainder }, shape.bits(line));
            (spot, (bits, bits.run(Portable, spot.home)))
        };
        let holds = |line: &Line, [remainders, runends, occupieds]: [&str; 3]| {
            let slots = core::array::from_fn(|slot| shape.remainder(on, line, slot as u32));
            assert_eq!(slots, drawn.row(remainders));
            assert_eq!(shape.bits(line).runends, drawn.bits(runends));
            assert_eq!(shape.bits(line).occupieds, drawn.bits(occupieds));
        };
        for remainder in [81, 12, 23, 11, 41, 13, 21, 22, 31] {
            let (spot, found) = place(&line, remainder);
            shape.add(on, &mut line, found, spot);
        }
        holds(&line, ["after", "runends after", "occupieds after"]);
        for remainder in [22, 31] {
            let (spot, found) = place(&line, remainder);
            let slot = shape.find(on, &line, found.1, remainder).unwrap();
            shape.take(on, &mut line, found, spot.home, slot);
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
