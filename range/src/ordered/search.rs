//! From a range to two places in the table, and whether anything lies between them.

use super::model::Model;
use rsqf_core::ranges::{Ends, RangeSearch};
use rsqf_kernel::{AnyWidth, Place, Table, Tuning, Width, tuned};

/// With at most 2^32 slots, a position then fits a word.
pub const MAX_REMAINDER_BITS: u32 = 31;
/// How many ranges of a batch start loading their slots before the first is looked at.
const STAGE: usize = 32;

/// The parts of a [`RangeFilter`](crate::RangeFilter), over bytes that live for `'a`.
pub struct Ordered<'a> {
    pub(super) table: Table<'a>,
    pub(super) model: Model<'a>,
    pub(super) smallest: u64,
    pub(super) largest: u64,
    pub(crate) len: usize,
}

/// All that the model says of a range.
#[derive(Clone, Copy, Default)]
struct Probe {
    from: Place,
    to: Place,
    /// It reaches a record's offset, which is always a key's.
    holds_key: bool,
    /// It starts where keys have positions.
    among_keys: bool,
}

impl RangeSearch for Ordered<'_> {
    fn may_hold(&self, ends: Ends) -> bool {
        self.overlaps(ends) && tuned!(self.table, |on| self.answer(on, self.probe(on, ends)))
    }

    fn may_hold_each(&self, ranges: &[Ends], found: &mut [bool]) {
        let mut probes = [Probe::default(); STAGE];
        tuned!(self.table, |on| {
            for (ranges, found) in ranges.chunks(STAGE).zip(found.chunks_mut(STAGE)) {
                for (probe, &ends) in probes.iter_mut().zip(ranges) {
                    *probe = Probe::default();
                    if self.overlaps(ends) {
                        *probe = self.probe(on, ends);
                        self.table.prefetch_lookup(on, probe.from.quotient);
                    }
                }
                for (found, &probe) in found.iter_mut().zip(&probes) {
                    *found = self.answer(on, probe);
                }
            }
        })
    }
}

impl Ordered<'_> {
    /// The position of one of the keys.
    pub(crate) fn position(&self, key: u64) -> u64 {
        let (offset, bits) = (key - self.smallest, self.table.lanes(AnyWidth).bits);
        self.model.find(offset).position(offset, bits).0
    }

    #[inline(always)]
    fn overlaps(&self, (first, last): Ends) -> bool {
        first <= last && first <= self.largest && last >= self.smallest && self.len > 0
    }

    #[inline(always)]
    fn probe(&self, width: impl Width, (first, last): Ends) -> Probe {
        let (first, last) = (first.saturating_sub(self.smallest), last - self.smallest);
        let (segment, bits) = (self.model.find(first), self.table.lanes(width).bits);
        let ((from, in_gap), (to, _)) =
            (segment.position(first, bits), segment.position(last, bits));
        // The model of a damaged view may point past the table.
        let end = (self.table.geometry().slots() as u64) << bits;
        Probe {
            from: place(from.min(end), bits),
            to: place(to, bits),
            holds_key: last >= segment.1.offset,
            among_keys: !in_gap,
        }
    }

    #[inline(always)]
    fn answer(&self, on: impl Tuning, probe: Probe) -> bool {
        probe.holds_key | (self.table.any_between(on, probe.from, probe.to) & probe.among_keys)
    }
}

#[inline(always)]
pub fn place(position: u64, remainder_bits: u32) -> Place {
    let remainder = position & ((1 << remainder_bits) - 1);
    Place { quotient: (position >> remainder_bits) as usize, remainder }
}
