//! The parts of a `RangeFilter` as header fields and a body.

use super::model::{Model, Widths};
use super::search::{MAX_REMAINDER_BITS, Ordered};
use crate::Error;
use crate::keep::Keep;
use crate::wire::{Body, Fields, require};
use core::fmt::DebugStruct;
use rsqf_core::Kind;
use rsqf_core::error::corrupt;
use rsqf_core::file::{File, Header, Sink};
use rsqf_kernel::arch::Token;
use rsqf_kernel::{BLOCK_BYTES, BLOCK_SLOTS, Geometry, Table};

const MISCOUNTED: &str = "the numbers of keys, segments and used slots disagree";

impl<'a> Ordered<'a> {
    pub fn store<S: Sink>(&self, sink: S) -> Result<S::Output, S::Error> {
        File { kind: Kind::RANGE, seed: 0, fields: &[&self.fields()], body: &self.body() }
            .store(sink)
    }

    pub fn fields(&self) -> [u8; 28] {
        let (geometry, widths) = (self.table.geometry(), self.model.widths);
        let mut fields = [0; 28];
        fields[0] = geometry.remainder_bits() as u8;
        (fields[1], fields[2]) = (widths.slot as u8, widths.offset as u8);
        fields[4..8].copy_from_slice(&(geometry.slots() as u32).to_le_bytes());
        fields[8..12].copy_from_slice(&(self.model.segments as u32).to_le_bytes());
        fields[12..20].copy_from_slice(&(self.len as u64).to_le_bytes());
        fields[20..].copy_from_slice(&self.smallest.to_le_bytes());
        fields
    }

    pub fn body(&self) -> [&[u8]; 3] {
        let [metadata, remainders] = self.table.stored_planes();
        [self.model.bytes(), metadata, remainders]
    }

    /// The filter that takes up all the rest of `body`. It checks only sizes.
    pub fn load<B: Body<'a>>(header: &Header, body: &mut B) -> Result<Self, B::Error> {
        let mut fields = Fields(header.fields());
        let bits = fields.number(1);
        let widths = Widths { slot: fields.number(1) as usize, offset: fields.number(1) as usize };
        require(fields.number(1) == 0 && header.seed == 0, "reserved header bytes are not zero")?;
        let (slots, segments) = (fields.number(4), fields.number(4));
        let (len, smallest) = (fields.number(8), fields.number(8));
        let geometry = Geometry::of_places(slots as usize, bits as u32)
            .filter(|geometry| geometry.remainder_bits() <= MAX_REMAINDER_BITS)
            .ok_or(corrupt("the slot count or remainder width is impossible"))?;

        let model = Model::load(body, segments, widths)?;
        let blocks = slots / BLOCK_SLOTS as u64;
        let planes = [body.plane(blocks * BLOCK_BYTES as u64)?, body.plane(blocks * 8 * bits)?];
        body.finish()?;
        require(len <= slots && (segments > 0 || len == 0), MISCOUNTED)?;
        let largest = smallest.checked_add(model.span());
        let largest = largest.ok_or(corrupt("the largest key does not fit 64 bits"))?;
        let table = Table::from_planes(geometry, Token::fastest(), planes);
        Ok(Ordered { table, model, smallest, largest, len: len as usize })
    }

    pub fn validate(&self) -> Result<(), Error> {
        self.model.validate(self.table.geometry().slots() as u64)?;
        let used = self.table.validate_sorted()?;
        require((self.model.segments..=self.len).contains(&used), MISCOUNTED)
    }

    pub fn verified(self) -> Result<Self, Error> {
        self.validate().map(|()| self)
    }

    pub fn keep<'s, 'b>(&'s self, how: impl Keep<'s, 'a, 'b>) -> Result<Ordered<'b>, Error> {
        let [metadata, remainders] = self.table.planes();
        let planes = [how.plane(metadata)?, how.plane(remainders)?];
        let table = Table::from_planes(*self.table.geometry(), self.table.token(), planes);
        let (smallest, largest, len) = (self.smallest, self.largest, self.len);
        Ok(Ordered { table, model: self.model.keep(how)?, smallest, largest, len })
    }

    pub fn same(&self, other: &Ordered<'_>) -> bool {
        (self.fields(), self.body()) == (other.fields(), other.body())
    }

    pub fn memory_bytes(&self) -> usize {
        self.table.memory_bytes() + self.model.memory_bytes()
    }

    pub fn describe(&self, fields: &mut DebugStruct<'_, '_>) {
        fields
            .field("len", &self.len)
            .field("segments", &self.model.segments)
            .field("slots", &self.table.geometry().slots())
            .field("remainder_bits", &self.table.geometry().remainder_bits());
    }
}
