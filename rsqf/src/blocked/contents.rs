//! Lines and their spill, as the contents of a store.

use super::files;
use crate::Error;
use rsqf_core::copies::{self, Copies};
use rsqf_core::{Blank, Contents, Entries, Owned, Pause, Plane, Stored, Takes, error, sizing};
use rsqf_kernel::arch::Token;
use rsqf_kernel::lines::{LineReader, LineWriter, Lines, Sizes};
use rsqf_kernel::{AnyWidth, CHUNK, Multiset, Obstacle, OutOfMemory, Source, Table};

pub(super) struct Blocked<'a> {
    pub lines: Lines<'a>,
    /// The slots of a table with the same room, which is how a store sizes any contents.
    pub size: usize,
}

fn plan_for(size: usize, fingerprint_bits: u32) -> Result<Sizes, OutOfMemory> {
    let too_large = OutOfMemory { bytes: (size as u64).saturating_mul(8) };
    Sizes::new(sizing::load_limit(size), fingerprint_bits).ok_or(too_large)
}

impl Blocked<'_> {
    #[inline]
    pub fn contains(&self, hash: u64) -> bool {
        self.lines.contains(hash)
    }

    pub fn contains_each(&self, hashes: &[u64], found: &mut [bool]) {
        self.lines.contains_each(hashes, found);
    }

    #[inline]
    pub fn remove(&mut self, hash: u64) -> bool {
        self.lines.remove(hash)
    }

    fn with_parts<'b>(&self, plane: Plane<'b>, spill: Multiset<'b>) -> Blocked<'b> {
        Blocked { lines: self.lines.with_parts(plane, spill), size: self.size }
    }
}

impl<'a> Contents<'a> for Blocked<'a> {
    type Item = u64;
    type Reader = LineReader;
    type Owned = Blocked<'static>;

    fn load<E: From<Error>>(
        stored: &Stored<'_>,
        next_plane: impl FnMut(u64, u64) -> Result<Plane<'a>, E>,
    ) -> Result<Self, E> {
        files::load(stored, next_plane)
    }

    fn fields(&self) -> impl AsRef<[u8]> {
        files::fields(&self.lines)
    }

    fn body_len(&self) -> usize {
        files::body_len(&self.lines)
    }

    fn emit_body<E: From<Error>>(
        &self,
        put: &mut dyn FnMut(&[u8]) -> Result<(), E>,
    ) -> Result<(), E> {
        files::emit_body(&self.lines, put)
    }

    fn validate(&self) -> Result<(), Error> {
        let [in_lines, spilled] = self.lines.validate()?;
        if (in_lines + spilled, spilled) != (self.len(), self.lines.spill().len()) {
            return Err(error::corrupt(
                "the lengths are not the numbers of keys in the lines and the spill",
            ));
        }
        Ok(())
    }

    #[inline]
    fn table(&self) -> &Table<'a> {
        self.lines.spill().table()
    }

    fn size(&self) -> usize {
        self.size
    }

    fn shape(&self) -> (usize, u32) {
        let (layout, shape) =
            (self.lines.sizes().layout, self.lines.sizes().layout.shape(AnyWidth));
        (layout.lines() * shape.slots as usize, shape.remainder_bits())
    }

    #[inline]
    fn len(&self) -> usize {
        self.lines.len()
    }

    fn memory_bytes(&self) -> usize {
        self.lines.plane().allocated() + self.table().memory_bytes()
    }

    fn set_token(&mut self, token: Token) {
        self.lines.set_token(token);
    }

    #[inline]
    fn prefetch(&self, hash: u64) {
        self.lines.prefetch(hash);
    }

    fn reader(&self) -> LineReader {
        LineReader::new(&self.lines)
    }

    fn read(&self, reader: &mut LineReader, chunk: &mut [u64; CHUNK]) -> usize {
        reader.fill(&self.lines, chunk)
    }

    fn as_borrowed(&self) -> Blocked<'_> {
        self.with_parts(
            Plane::borrowed(self.lines.plane().bytes()),
            self.lines.spill().as_borrowed(),
        )
    }

    fn to_owned(&self) -> Result<Blocked<'static>, OutOfMemory> {
        Ok(self.with_parts(self.lines.copy_plane()?, Contents::to_owned(self.lines.spill())?))
    }

    fn try_clone(&self) -> Result<Self, OutOfMemory> {
        let plane = self.lines.plane().share().map_or_else(|| self.lines.copy_plane(), Ok)?;
        Ok(self.with_parts(plane, self.lines.spill().try_clone()?))
    }
}

impl Owned for Blocked<'static> {
    type View<'b> = Blocked<'b>;
    const COPIES: bool = true;
    const ONE_TABLE: bool = false;

    fn rate(len: usize, fingerprint_bits: u32) -> f64 {
        Multiset::rate(len, fingerprint_bits)
    }

    fn entries_for(hash: u64, count: u64) -> impl ExactSizeIterator<Item = u64> {
        Multiset::entries_for(hash, count)
    }

    fn slots_for(weight: usize, fingerprint_bits: u32) -> Result<usize, Error> {
        sizing::geometry_for(weight, fingerprint_bits).map(|_| sizing::fewest_slots(weight))
    }

    fn write(
        blank: Blank,
        size: usize,
        mut source: impl Source<Item = u64>,
    ) -> Result<Self, Error> {
        let (mut writer, mut chunk) = (Self::writer(blank, size)?, [0; CHUNK]);
        while let len @ 1.. = source.fill(&mut chunk) {
            writer.push_hashes(&chunk[..len])?;
        }
        Self::finish(writer, 0)
    }

    /// Or with a larger spill, if that is what it lacks.
    fn with_longer_tail(&self) -> Result<Self, OutOfMemory> {
        let (spill, slots) = (self.lines.spill(), self.lines.roomier_spill());
        let spill = if slots == spill.size() {
            spill.with_longer_tail()?
        } else {
            let failed = |_| OutOfMemory { bytes: 2 * spill.memory_bytes() as u64 };
            Multiset::slots_for(slots, self.blank().fingerprint_bits).map_err(failed)?;
            Multiset::write(self.blank(), slots, Entries::new(spill.as_borrowed()))
                .map_err(failed)?
        };
        Ok(self.with_parts(self.lines.copy_plane()?, spill))
    }

    fn has_excess(&self) -> bool {
        let planned = plan_for(self.size, self.blank().fingerprint_bits);
        planned != Ok(*self.lines.sizes())
            || files::shrunken_spill(&self.lines).is_some()
            || self.lines.spill().has_excess()
    }

    fn clear(&mut self) {
        self.lines.clear();
    }
}

/// A writer of lines, and the size that they stand for.
pub(super) struct SizedWriter(LineWriter, usize);

impl SizedWriter {
    pub fn push_hashes(&mut self, hashes: &[u64]) -> Result<(), OutOfMemory> {
        self.0.push_hashes(hashes)
    }

    pub fn push_ascending(&mut self, hashes: &[u64]) -> Result<Option<usize>, OutOfMemory> {
        self.0.push_ascending(hashes)
    }
}

impl Copies for Blocked<'static> {
    type Writer = SizedWriter;

    fn writer(blank: Blank, size: usize) -> Result<SizedWriter, Error> {
        Ok(SizedWriter(
            LineWriter::new(plan_for(size, blank.fingerprint_bits)?, blank.token)?,
            size,
        ))
    }

    fn finish(SizedWriter(writer, size): SizedWriter, _: usize) -> Result<Self, Error> {
        Ok(Blocked { lines: writer.finish()?, size })
    }

    #[inline]
    fn insert(&mut self, hash: u64) -> Result<(), Obstacle> {
        self.lines.insert(hash)
    }

    fn insert_each(&mut self, hashes: &[u64]) -> Result<(), Obstacle> {
        self.lines.insert_each(hashes)
    }

    fn insert_each_absent(
        &mut self,
        rest: &mut &[u64],
        limit: usize,
        added: &mut [u64],
    ) -> Result<(), Obstacle> {
        self.lines.insert_each_absent(rest, limit, added)
    }
}

impl Takes<u64> for Blocked<'static> {
    fn add_each(&mut self, rest: &mut &[u64], limit: usize) -> Result<(), Pause> {
        copies::add_each(self, rest, limit)
    }

    fn remove_each(&mut self, hashes: &[u64]) {
        self.lines.remove_each(hashes);
    }
}
