//! The layout of one block in each cache line: the kernel's lines, and their spill.
//!
//! Whatever reaches code that the kernel compiles only on demand is `#[inline]` here too.

use super::compact::empty_table_bytes;
use super::{Compact, Layout, blocked_file};
use crate::contents::{Encoding, Entries, Feed, Slots, lent};
use crate::error::require;
use crate::file::{Body, Fields, Sink};
use crate::store::ByKeys;
use crate::{Config, Contents, Format, Result, sizing};
use rsqf_kernel::arch::{Plane, Reuse, Token};
use rsqf_kernel::lines::{LINE_LEN, LineReader, LineWriter, Sizes};
use rsqf_kernel::{AnyWidth, CHUNK, Geometry, OutOfMemory, Source, Table};

pub use rsqf_kernel::lines::Lines as Blocked;

pub fn sizes_for(size: usize, fingerprint_bits: u32) -> Result<Sizes, OutOfMemory> {
    let too_large = OutOfMemory { bytes: (size as u64).saturating_mul(8) };
    Sizes::new(sizing::load_limit(size), fingerprint_bits).ok_or(too_large)
}

impl Slots for Blocked<'_> {
    /// The slots of a two-plane table with the same room, which is how a store sizes any contents.
    fn size(&self) -> usize {
        sizing::fewest_slots(self.sizes().keys)
    }

    fn shape(&self) -> (usize, u32) {
        let layout = self.sizes().layout;
        let shape = layout.shape(AnyWidth);
        (layout.lines() * shape.slots as usize, shape.remainder_bits())
    }

    fn as_table(&self) -> Option<&Table<'_>> {
        None
    }

    fn body_len(&self) -> usize {
        blocked_file::body_len(self)
    }

    #[inline]
    fn write_body(&self, sink: &mut dyn Sink) -> Result<()> {
        blocked_file::write_body(self, sink)
    }

    #[inline]
    fn prefetch(&self, hash: u64) {
        self.prefetch(hash);
    }

    fn is_crowded(&self) -> bool {
        self.spill().table().is_crowded()
    }

    fn has_excess(&self) -> bool {
        let spill = self.spill().table();
        sizes_for(self.size(), spill.geometry().fingerprint_bits()) != Ok(*self.sizes())
            || blocked_file::stored_spill(self).is_some()
            || spill.has_excess()
    }
}

impl Encoding for Blocked<'_> {
    type At<'b> = Blocked<'b>;
    type Item = u64;
    type Reader = LineReader;
    type Growth = ByKeys;

    const FORMAT: &'static Format = Format::BLOCKED;

    fn slots_for(weight: usize, config: &Config) -> Result<usize> {
        Compact::slots_for(weight, config).map(|_| sizing::fewest_slots(weight))
    }

    #[inline]
    fn write(config: &Config, size: usize, feed: Feed<'_, u64>) -> Result<Self> {
        let mut writer = LineWriter::new(sizes_for(size, config.fingerprint_bits)?, config.token)?;
        let mut chunk = [0; CHUNK];
        while let len @ 1.. = feed(&mut chunk)? {
            writer.push_hashes(&chunk[..len])?;
        }
        Ok(writer.finish()?)
    }
}

impl<'a> Contents<'a> for Blocked<'a> {
    #[inline(always)]
    fn load(
        geometry: Geometry,
        len: usize,
        fields: Fields<'_>,
        body: &mut Body<'_, 'a>,
    ) -> Result<Self> {
        blocked_file::load(geometry, len, fields, body)
    }

    fn fields(&self) -> impl AsRef<[u8]> {
        blocked_file::fields(self.sizes(), self.spill().len())
    }

    #[inline]
    fn validate(&self) -> Result<()> {
        let [in_lines, spilled] = self.validate()?;
        let agree = (in_lines + spilled, spilled) == (self.len(), self.spill().len());
        require(agree, "the lengths are not the numbers of keys in the lines and the spill")
    }

    #[inline]
    fn slots(&self) -> &impl Slots {
        self
    }

    #[inline]
    fn len(&self) -> usize {
        self.len()
    }

    fn memory_bytes(&self) -> usize {
        self.plane().allocated() + self.spill().memory_bytes()
    }

    fn set_token(&mut self, token: Token) {
        self.set_token(token);
    }

    fn reader(&self) -> LineReader {
        LineReader::new(self)
    }

    #[inline]
    fn read(&self, reader: &mut LineReader, chunk: &mut [u64; CHUNK]) -> usize {
        reader.fill(self, chunk)
    }

    #[inline]
    fn copy<'s, 'b>(&'s self, reuse: Reuse<'s, 'a, 'b>) -> Result<Blocked<'b>, OutOfMemory> {
        let (plane, spill) = (self.plane().copy(reuse)?, self.spill().copy(reuse)?);
        Ok(self.with_parts(plane, spill))
    }

    #[inline]
    fn lend(&self) -> Blocked<'_> {
        lent(self.copy(Plane::lend))
    }

    #[inline]
    fn try_clone(&self) -> Result<Self, OutOfMemory> {
        self.copy(Plane::share)
    }

    /// Or with a larger spill, if that is what it lacks.
    #[inline]
    fn with_longer_tail(&self, config: &Config) -> Result<Self> {
        let (spill, slots) = (self.spill(), self.roomier_spill());
        let spill = if slots == spill.slots().size() {
            spill.with_longer_tail(config)?
        } else {
            // This refuses a size that no table may have.
            Compact::slots_for(slots, config)?;
            let mut entries = Entries::new(spill.lend());
            Compact::write(config, slots, &mut |chunk| Ok(entries.fill(chunk)))?
        };
        let plane = self.plane().copy(Plane::withhold)?;
        Ok(self.with_parts(plane, spill))
    }

    fn clear(&mut self) {
        self.clear();
    }
}

impl<'a> Layout<'a> for Blocked<'a> {
    fn memory_for(keys: usize, fingerprint_bits: u32) -> Option<u64> {
        let sizes = sizes_for(sizing::fewest_slots(keys), fingerprint_bits).ok()?;
        Some(sizes.layout.lines() as u64 * LINE_LEN as u64 + empty_table_bytes(sizes.spill_for(0)?))
    }
}
