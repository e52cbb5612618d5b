//! The parts of a `RangeFilter` as header fields and a body.

use super::model::{Model, Widths};
use super::search::{MAX_REMAINDER_BITS, Ordered};
use crate::Result;
use core::fmt::DebugStruct;
use rsqf_core::contents::lent;
use rsqf_core::error::{corrupt, require};
use rsqf_core::file::{Body, File, Header, Sink};
use rsqf_core::{Format, Parts};
use rsqf_kernel::arch::{Plane, Reuse, Token};
use rsqf_kernel::{BLOCK_BYTES, BLOCK_SLOTS, Geometry, Table};

const MISCOUNTED: &str = "the numbers of keys, segments and used slots disagree";

impl Ordered<'_> {
    pub(crate) fn fields(&self) -> [u8; 28] {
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

    pub(crate) fn body(&self) -> [&[u8]; 3] {
        let [metadata, remainders] = self.table.stored_planes();
        [self.model.bytes(), metadata, remainders]
    }
}

impl<'a> Parts<'a> for Ordered<'a> {
    type At<'b> = Ordered<'b>;

    const FORMAT: &'static Format = Format::RANGE;

    fn load(header: &Header, body: &mut Body<'_, 'a>) -> Result<Self> {
        header.check_no_rate()?;
        let mut fields = header.fields();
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
        require(len <= slots && (segments > 0 || len == 0), MISCOUNTED)?;
        let largest = smallest.checked_add(model.span());
        let largest = largest.ok_or(corrupt("the largest key does not fit 64 bits"))?;
        let table = Table::from_planes(geometry, Token::fastest(), planes);
        Ok(Ordered { table, model, smallest, largest, len: len as usize })
    }

    fn write(&self, sink: &mut dyn Sink) -> Result<()> {
        File::new(Format::RANGE, 0, &[&self.fields()], &self.body()).write(sink)
    }

    fn validate(&self) -> Result<()> {
        self.model.validate(self.table.geometry().slots() as u64)?;
        let used = self.table.validate_sorted()?;
        require((self.model.segments..=self.len).contains(&used), MISCOUNTED)
    }

    fn copy<'s, 'b>(&'s self, reuse: Reuse<'s, 'a, 'b>) -> Result<Ordered<'b>> {
        let (smallest, largest, len) = (self.smallest, self.largest, self.len);
        let [metadata, remainders] = self.table.planes().map(|plane| plane.copy(reuse));
        let table =
            Table::from_planes(*self.table.geometry(), self.token(), [metadata?, remainders?]);
        Ok(Ordered { table, model: self.model.copy(reuse)?, smallest, largest, len })
    }

    fn lend(&self) -> Ordered<'_> {
        lent(self.copy(Plane::lend))
    }

    fn equals(&self, other: &Ordered<'_>) -> bool {
        (self.fields(), self.body()) == (other.fields(), other.body())
    }

    fn memory_bytes(&self) -> usize {
        self.table.memory_bytes() + self.model.memory_bytes()
    }

    fn token(&self) -> Token {
        self.table.token()
    }

    fn set_token(&mut self, token: Token) -> Result<()> {
        self.table.set_token(token);
        Ok(())
    }

    fn describe(&self, fields: &mut DebugStruct<'_, '_>) {
        fields
            .field("len", &self.len)
            .field("segments", &self.model.segments)
            .field("slots", &self.table.geometry().slots())
            .field("remainder_bits", &self.table.geometry().remainder_bits());
    }
}
