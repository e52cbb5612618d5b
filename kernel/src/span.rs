//! The stored fingerprints between two hashes, for runs of sorted remainders.
//!
//! A map's values are the low bits of its fingerprints, so one key's lie side by side: a *span*.
//! Nearly always it is part of one run, and one test of each of that run's slots finds it. But
//! unless the slot count is a power of two, it may go on in the next home's run.
//!
//! In the example table of `block`, the span from remainder 13 at home 1 to 22 at home 2 is 13 and 21.

use crate::arch::{Cpu, dispatch};
use crate::bits::next_block_start;
use crate::{AnyWidth, BLOCK_SLOTS, Place, Run, Table, enter_rarely};

/// At 95% load, 3 runs in 1,000 home slots have more slots than this.
const SHORT: u32 = 4;

/// The places of a span, ascending.
#[derive(Clone)]
pub struct Span<'t> {
    table: &'t Table<'t>,
    /// Slots `slot..end` are still to come from the run of `home`.
    slot: usize,
    end: usize,
    home: usize,
    last: Place,
}

impl Table<'_> {
    /// The stored places from that of hash `first` to that of `last`, both included.
    #[inline(always)]
    pub fn span(&self, first: u64, last: u64) -> Span<'_> {
        let [first, last] = [first, last].map(|hash| self.geometry.place(AnyWidth, hash));
        self.span_of_places(first, last)
    }

    /// Inlined, so that the span stays in registers.
    #[inline(always)]
    fn span_of_places(&self, first: Place, last: Place) -> Span<'_> {
        let (home, low, high) = (first.quotient, first.remainder, last.remainder);
        let (slot, end) = if home == last.quotient {
            dispatch!(self.token(), |cpu| match self.between_in_window(cpu, home, low, high) {
                Some(slots) => slots,
                None => enter_rarely!(cpu, self.span_anywhere(cpu, home, low, high)),
            })
        } else {
            self.rest_of_run(home, low)
        };
        Span { table: self, slot, end, home, last }
    }

    /// The first slot of the run of `home` with a remainder from `low` to `high`, and the one after
    /// the last.
    #[inline(always)]
    fn span_anywhere(&self, cpu: impl Cpu, home: usize, low: u64, high: u64) -> (usize, usize) {
        let run = self.run(cpu, home);
        (self.lower_bound(AnyWidth, run, low), self.upper_bound(run, high))
    }

    #[cold]
    #[cfg_attr(not(debug_assertions), inline)]
    fn rest_of_run(&self, home: usize, low: u64) -> (usize, usize) {
        dispatch!(self.token(), |cpu| self.span_anywhere(cpu, home, low, self.lanes.mask))
    }

    /// The same with no branch on the remainders, for a run of up to [`SHORT`] slots. Out of cache,
    /// its time goes by how many instructions wait for the loads, so it is not done lane by lane.
    #[inline(always)]
    fn between_in_window(
        &self,
        cpu: impl Cpu,
        home: usize,
        low: u64,
        high: u64,
    ) -> Option<(usize, usize)> {
        self.prefetch_wide(home);
        let window = self.window(cpu, home)?;
        let (distance, len) = window.run_span();
        if window.first == 0 || len > SHORT {
            return None;
        }
        let (start, bits) = (home + distance, self.lanes.bits);
        // With no run, it reads the start of the plane, which is in cache.
        let (byte, bit) = self.offset(AnyWidth, start * usize::from(window.occupied()));
        let bytes = self.remainders.ahead(byte)?;
        // The word from a slot on, which is within 24 bytes of the first.
        let word = |slot: u32| {
            let bit = bit + slot * bits;
            u64::from_le_bytes(bytes[(bit / 8).min(24) as usize..].as_chunks().0[0]) >> (bit % 8)
        };
        // A remainder is compared at the top of a word, where the bits below it make no difference.
        let up = 64 - bits;
        let (least, width) = (low << up, !(!(high - low) << up));
        let test = |top: u64| u32::from(top.wrapping_sub(least) <= width);
        let pair = |word: u64| test(word << up) + 2 * test(word << (up - bits));
        let matches = if self.lanes.count >= SHORT {
            pair(word(0)) + 4 * pair(word(0) >> (2 * bits))
        } else if self.lanes.count >= 2 {
            pair(word(0)) + 4 * pair(word(2))
        } else {
            (0..SHORT).map(|slot| test(word(slot) << up) << slot).sum()
        };
        let matches = matches & !(u32::MAX << len) & u32::from(window.occupied()).wrapping_neg();
        let first = start + matches.trailing_zeros() as usize;
        Some((first, first + matches.count_ones() as usize))
    }

    /// The first slot of `run` whose remainder is above `remainder`, or the run's end.
    #[inline(always)]
    fn upper_bound(&self, run: Run, remainder: u64) -> usize {
        if remainder == self.lanes.mask {
            run.end()
        } else {
            self.lower_bound(AnyWidth, run, remainder + 1)
        }
    }
}

impl Span<'_> {
    /// The fingerprint at one of its places.
    #[inline]
    pub fn hash(&self, place: Place) -> u64 {
        self.table.geometry.hash(place)
    }

    /// Whether a slot is left, once it has moved on to a later run if it must.
    #[inline]
    pub fn has_more(&mut self) -> bool {
        if self.home < self.last.quotient && self.slot >= self.end {
            (self.home, self.slot, self.end) = next_run(self.table, self.home, self.end, self.last);
        }
        self.slot < self.end
    }
}

/// The next occupied home after `home` as far as that of `last`, and the span's slots in its run. The
/// run of `home` ends before slot `end`.
#[cold]
fn next_run(table: &Table<'_>, mut home: usize, end: usize, last: Place) -> (usize, usize, usize) {
    home += 1;
    while home <= last.quotient {
        let occupieds = table.block(home / BLOCK_SLOTS).unwrap_or_default().occupieds;
        match occupieds >> (home % BLOCK_SLOTS) {
            0 => home = next_block_start(home),
            later => {
                home += later.trailing_zeros() as usize;
                break;
            }
        }
    }
    if home > last.quotient {
        return (home, end, end);
    }
    let start = end.max(home);
    let to_table_end = (table.blocks() * BLOCK_SLOTS).saturating_sub(start);
    let run = Run { start, len: table.left_in_run(start, to_table_end) };
    let whole = home < last.quotient;
    (home, start, if whole { run.end() } else { table.upper_bound(run, last.remainder) })
}

impl Iterator for Span<'_> {
    type Item = Place;

    #[inline]
    fn next(&mut self) -> Option<Place> {
        self.has_more().then(|| {
            self.slot += 1;
            Place { quotient: self.home, remainder: self.table.remainder(AnyWidth, self.slot - 1) }
        })
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        let in_run = self.end.saturating_sub(self.slot);
        (in_run, (self.home >= self.last.quotient).then_some(in_run))
    }

    /// It takes a step for each run, not each slot.
    #[inline]
    fn count(mut self) -> usize {
        let mut count = 0;
        while self.has_more() {
            count += self.end - self.slot;
            self.slot = self.end;
        }
        count
    }
}

#[cfg(test)]
mod tests {
    use crate::{Place, example};

    #[test]
    fn the_example_holds() {
        let place = |remainder| Place { quotient: remainder as usize / 10, remainder };
        let table = example::table();
        let span = |first, last| table.span_of_places(place(first), place(last));
        assert!(span(13, 22).eq([13, 21].map(place)));
        assert!(span(14, 80).eq([21, 23, 41].map(place)));
        assert_eq!((span(12, 13).count(), span(24, 40).count(), span(0, 90).count()), (2, 0, 7));
    }
}
