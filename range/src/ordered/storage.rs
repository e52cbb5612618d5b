//! A [`RangeFilter`] as header fields and a body.

use super::model::{Model, Widths};
use super::{MAX_REMAINDER_BITS, RangeFilter, table_from};
use crate::Error;
use crate::wire::{Reader, require};
use alloc::vec::Vec;
use rsqf_core::Kind;
use rsqf_core::error::corrupt;
use rsqf_core::file::{self, File, Header, ToVec};
use rsqf_kernel::{BLOCK_BYTES, BLOCK_SLOTS, Geometry};

impl RangeFilter {
    /// [`Self::to_bytes`], with a failed allocation as an error.
    pub fn try_to_bytes(&self) -> Result<Vec<u8>, Error> {
        File { kind: Kind::RANGE, seed: 0, fields: &[&self.fields()], body: &self.body() }
            .store(ToVec)
    }

    /// Copies a filter out of [`Self::to_bytes`], checking the checksum and every invariant in
    /// linear time.
    pub fn from_bytes(bytes: &[u8]) -> Result<RangeFilter, Error> {
        let (header, body) = file::open_checked(bytes, Kind::RANGE)?;
        RangeFilter::read(&header, Reader(body))
    }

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

    /// The filter that takes up all the rest of `body`.
    pub(crate) fn read(header: &Header, mut body: Reader) -> Result<RangeFilter, Error> {
        let mut fields = Reader(header.fields());
        let bits = fields.number(1)?;
        let widths =
            Widths { slot: fields.number(1)? as usize, offset: fields.number(1)? as usize };
        require(fields.number(1)? == 0 && header.seed == 0, "reserved header bytes are not zero")?;
        let (slots, segments) = (fields.number(4)?, fields.number(4)?);
        let (len, smallest) = (fields.number(8)?, fields.number(8)?);
        let geometry = Geometry::of_places(slots as usize, bits as u32)
            .filter(|geometry| geometry.remainder_bits() <= MAX_REMAINDER_BITS)
            .ok_or(corrupt("the slot count or remainder width is impossible"))?;

        let model = Model::read(&mut body, segments, widths, slots)?;
        let blocks = slots / BLOCK_SLOTS as u64;
        let planes = [body.bytes(blocks * BLOCK_BYTES as u64)?, body.bytes(blocks * 8 * bits)?];
        body.finish()?;
        let table = table_from(geometry, planes)?;
        let used = table.validate_sorted()? as u64;
        let counted = segments <= used && used <= len && len <= slots && (segments > 0 || len == 0);
        require(counted, "the numbers of keys, segments and used slots disagree")?;
        let largest = smallest.checked_add(model.span());
        let largest = largest.ok_or(corrupt("the largest key does not fit 64 bits"))?;
        Ok(RangeFilter { table, model, smallest, largest, len: len as usize })
    }
}
