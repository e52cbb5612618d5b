//! The map from keys to positions in the table: piecewise linear, never descending, all in integers.
//!
//! A segment starts at a stored key and spreads its keys over its own slots. Values after its last
//! key and before the next segment are a gap, and have no position. A record is the first slot, the
//! [`Stretch`], and the first key's offset from the smallest key, in as few bytes as hold them. One
//! more record closes the list, with the slot after the last segment's and the largest key.

use crate::Result;
use crate::math::scale;
use core::hint::select_unpredictable;
use rsqf_core::error::require;
use rsqf_core::file::{Body, PADDING};
use rsqf_kernel::arch::{Plane, Reuse};

/// A factor that takes a segment's span to just under 2^63: a shift in the low 6 bits, and above
/// them a mantissa without its leading 1.
#[derive(Clone, Copy, Debug)]
pub struct Stretch(u16);

impl Stretch {
    /// What the closing record holds.
    pub const NONE: Stretch = Stretch(0);

    pub fn of(span: u64) -> Stretch {
        let shift = span.leading_zeros().min(63);
        let mantissa = (((1 << 74) - 1) / u128::from((span << shift).max(1))).min(2047) as u16;
        Stretch((mantissa - 1024) << 6 | shift as u16)
    }

    /// How far along the segment `distance` is, out of 2^64, and whether it is past the end.
    #[inline(always)]
    fn fraction(self, distance: u64) -> (u64, bool) {
        let (shift, mantissa) = (self.0 % 64, 1024 + u64::from(self.0 >> 6));
        let stretched = scale(distance << shift, mantissa << 53);
        let past = (distance > u64::MAX >> shift) | (stretched >> 63 != 0);
        (select_unpredictable(past, u64::MAX, stretched << 1), past)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Record {
    pub slot: u64,
    pub stretch: Stretch,
    pub offset: u64,
}

/// A record and the one after it.
#[derive(Clone, Copy, Debug)]
pub struct Segment(pub Record, pub Record);

impl Segment {
    /// The position of `offset`, and whether it is in the gap, where it gets the last position.
    #[inline(always)]
    pub fn position(self, offset: u64, remainder_bits: u32) -> (u64, bool) {
        let Segment(this, next) = self;
        // Only the records of a damaged view are out of order.
        let (fraction, in_gap) = this.stretch.fraction(offset.wrapping_sub(this.offset));
        let positions = next.slot.saturating_sub(this.slot) << remainder_bits;
        ((this.slot << remainder_bits) + scale(positions, fraction), in_gap)
    }
}

/// The bytes of a record's slot (1 to 4) and offset (1 to 8).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Widths {
    pub slot: usize,
    pub offset: usize,
}

impl Widths {
    pub fn holding(slot: u64, offset: u64) -> Widths {
        let bytes = |value: u64| value.max(1).ilog2() as usize / 8 + 1;
        Widths { slot: bytes(slot), offset: bytes(offset) }
    }

    #[inline(always)]
    pub fn record(self) -> usize {
        self.slot + 2 + self.offset
    }
}

pub struct Model<'a> {
    /// The records, with room to read a word from either end of any.
    padded: Plane<'a>,
    pub segments: usize,
    pub widths: Widths,
}

impl<'a> Model<'a> {
    /// A model of `record(0)` to `record(segments)`.
    pub fn new(segments: usize, widths: Widths, record: impl Fn(usize) -> Record) -> Result<Self> {
        let len = (segments as u64 + 1) * widths.record() as u64 + 2 * PADDING as u64;
        let mut model = Model { padded: Plane::new(&[], len)?, segments, widths };
        let records = model.padded.bytes_mut()[PADDING..].chunks_exact_mut(widths.record());
        for (i, bytes) in records.take(segments + 1).enumerate() {
            let Record { slot, stretch, offset } = record(i);
            let (head, tail) = bytes.split_at_mut(widths.slot + 2);
            let packed = slot | u64::from(stretch.0) << (8 * widths.slot);
            head.copy_from_slice(&packed.to_le_bytes()[..head.len()]);
            tail.copy_from_slice(&offset.to_le_bytes()[..tail.len()]);
        }
        Ok(model)
    }

    pub fn load(body: &mut Body<'_, 'a>, segments: u64, widths: Widths) -> Result<Self> {
        let known = (1..=4).contains(&widths.slot) && (1..=8).contains(&widths.offset);
        require(known, "the model's field widths are impossible")?;
        let padded = body.padded((segments + 1) * widths.record() as u64)?;
        Ok(Model { padded, segments: segments as usize, widths })
    }

    /// Checks the records, for a table of `slots`.
    pub fn validate(&self, slots: u64) -> Result<()> {
        let (first, last) = (self.record(0), self.record(self.segments));
        let framed = first.slot == 0 && first.offset == 0 && last.slot <= slots;
        require(framed && last.stretch.0 == 0, "the model's first or last record is wrong")?;
        let ascends = (0..self.segments).all(|i| {
            let Segment(this, next) = self.segment(i);
            // The largest key may be the only one in its segment.
            let closes = i + 1 == self.segments && this.offset == next.offset;
            this.slot < next.slot && (this.offset < next.offset || closes)
        });
        require(ascends, "the model's segments are out of order")
    }

    pub fn copy<'s, 'b>(&'s self, reuse: Reuse<'s, 'a, 'b>) -> Result<Model<'b>> {
        Ok(Model { padded: self.padded.copy(reuse)?, segments: self.segments, widths: self.widths })
    }

    pub fn bytes(&self) -> &[u8] {
        let padded = self.padded.bytes();
        &padded[PADDING..padded.len() - PADDING]
    }

    pub fn memory_bytes(&self) -> usize {
        self.padded.allocated()
    }

    /// The largest key's offset.
    pub fn span(&self) -> u64 {
        self.record(self.segments).offset
    }

    pub fn segment(&self, index: usize) -> Segment {
        Segment(self.record(index), self.record(index + 1))
    }

    fn record(&self, index: usize) -> Record {
        self.record_at(index * self.widths.record())
    }

    #[inline(always)]
    fn word(&self, at: usize) -> u64 {
        self.padded.bytes()[at..at + 8].first_chunk().map_or(0, |&word| u64::from_le_bytes(word))
    }

    #[inline(always)]
    fn record_at(&self, at: usize) -> Record {
        let (head, slot_bits) = (self.word(PADDING + at), 8 * self.widths.slot);
        Record {
            slot: head & ((1 << slot_bits) - 1),
            stretch: Stretch((head >> slot_bits) as u16),
            offset: self.word(at + self.widths.record()) >> (64 - 8 * self.widths.offset),
        }
    }

    /// The last segment that starts at or before `offset`, which is at most [`Self::span`].
    #[inline(always)]
    pub fn find(&self, offset: u64) -> Segment {
        // The word that ends with a record has the offset on top, so it compares without a mask.
        let bound = !(!offset << (64 - 8 * self.widths.offset));
        let stride = self.widths.record();
        let (mut end, mut left) = (stride, self.segments);
        while left > 1 {
            let middle = end + left / 2 * stride;
            end = select_unpredictable(self.word(middle) <= bound, middle, end);
            left -= left / 2;
        }
        Segment(self.record_at(end - stride), self.record_at(end))
    }
}
