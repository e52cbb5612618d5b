//! The layout of two planes.
//!
//! Whatever reaches code that the kernel compiles only on demand is `#[inline]` here too.

use super::Layout;
use crate::contents::{Encode, Encoding, Feed, Slots, lent};
use crate::error::require;
use crate::file::{Body, Fields, Sink};
use crate::store::ByKeys;
use crate::{Config, Contents, Error, Format, Result, sizing};
use rsqf_kernel::arch::{Plane, Reuse, Token};
use rsqf_kernel::{AnyWidth, BLOCK_BYTES, BLOCK_SLOTS, CHUNK, Geometry, HashReader, MAX_SLOTS};
use rsqf_kernel::{Extent, OutOfMemory, Place, Put, Table, Writer};

pub use rsqf_kernel::Multiset as Compact;

/// The table that is all the rest of `body`.
#[inline(always)]
pub fn load_table<'a>(geometry: Geometry, body: &mut Body<'_, 'a>) -> Result<Table<'a>> {
    let (len, block_bytes) = (body.left(), geometry.block_bytes());
    let blocks = len / block_bytes;
    let allowed = (geometry.slots() / BLOCK_SLOTS) as u64..=(2 * MAX_SLOTS / BLOCK_SLOTS) as u64;
    let fits = len == blocks * block_bytes && allowed.contains(&blocks);
    require(fits, "the header claims a table of another size than the body")?;
    let rooms = Table::owned_lens(geometry, blocks as usize);
    let metadata = body.plane_with_room(blocks * BLOCK_BYTES as u64, rooms[0])?;
    let remainders = body.plane_with_room(body.left(), rooms[1])?;
    Ok(Table::from_planes(geometry, body.token, [metadata, remainders]))
}

impl Slots for Table<'_> {
    #[inline]
    fn size(&self) -> usize {
        self.geometry().slots()
    }

    fn shape(&self) -> (usize, u32) {
        (self.size(), self.geometry().remainder_bits())
    }

    fn as_table(&self) -> Option<&Table<'_>> {
        Some(self)
    }

    fn body_len(&self) -> usize {
        self.stored_planes().iter().map(|plane| plane.len()).sum()
    }

    fn write_body(&self, sink: &mut dyn Sink) -> Result<()> {
        self.stored_planes().into_iter().try_for_each(|plane| sink.put(plane))
    }

    #[inline]
    fn prefetch(&self, hash: u64) {
        self.prefetch_lookup(AnyWidth, self.geometry().place(AnyWidth, hash).quotient);
    }

    fn is_crowded(&self) -> bool {
        self.is_crowded()
    }

    fn has_excess(&self) -> bool {
        self.has_excess_tail()
    }
}

impl Encoding for Compact<'_> {
    type At<'b> = Compact<'b>;
    type Item = u64;
    type Reader = HashReader;
    type Growth = ByKeys;

    const FORMAT: &'static Format = Format::COMPACT;

    fn write(config: &Config, slots: usize, feed: Feed<'_, u64>) -> Result<Self> {
        let mut writer = Writer::new(config.geometry(slots), config.token)?;
        let (mut chunk, mut written) = ([0; CHUNK], 0);
        while let len @ 1.. = feed(&mut chunk)? {
            writer.push_hashes(&chunk[..len])?;
            written += len;
        }
        Ok(Compact::new(writer.finish()?, written))
    }
}

impl<'a> Contents<'a> for Compact<'a> {
    #[inline(always)]
    fn load(
        geometry: Geometry,
        len: usize,
        _: Fields<'_>,
        body: &mut Body<'_, 'a>,
    ) -> Result<Self> {
        Ok(Compact::new(load_table(geometry, body)?, len))
    }

    fn fields(&self) -> impl AsRef<[u8]> {
        []
    }

    #[inline]
    fn validate(&self) -> Result<()> {
        let len = self.table().validate_multiset()?;
        require(len == self.len(), "the length is not the number of keys in the table")
    }

    #[inline]
    fn slots(&self) -> &impl Slots {
        self.table()
    }

    #[inline]
    fn len(&self) -> usize {
        self.len()
    }

    #[inline]
    fn memory_bytes(&self) -> usize {
        self.table().memory_bytes()
    }

    fn set_token(&mut self, token: Token) {
        self.set_token(token);
    }

    fn reader(&self) -> HashReader {
        HashReader::new(self.table())
    }

    #[inline]
    fn read(&self, reader: &mut HashReader, chunk: &mut [u64; CHUNK]) -> usize {
        reader.fill(self.table(), chunk)
    }

    #[inline]
    fn copy<'s, 'b>(&'s self, reuse: Reuse<'s, 'a, 'b>) -> Result<Compact<'b>, OutOfMemory> {
        Ok(self.with_table(self.table().copy(reuse)?))
    }

    #[inline]
    fn lend(&self) -> Compact<'_> {
        lent(self.copy(Plane::lend))
    }

    #[inline]
    fn try_clone(&self) -> Result<Self, OutOfMemory> {
        self.copy(Plane::share)
    }

    fn with_longer_tail(&self, _: &Config) -> Result<Self> {
        Ok(self.with_table(self.table().with_longer_tail()?))
    }

    fn clear(&mut self) {
        self.clear();
    }
}

/// Passes on what `make` makes of each hash, and says how many there were.
fn pass_on<T>(
    feed: Feed<'_, u64>,
    make: impl Fn(u64) -> T,
    put: Put<'_, T, Error>,
) -> Result<(usize, u128)> {
    let (mut chunk, mut written) = ([0; CHUNK], 0);
    while let len @ 1.. = feed(&mut chunk)? {
        put(&chunk.map(&make)[..len])?;
        written += len;
    }
    Ok((written, written as u128))
}

impl<'a> Encode<'a> for Compact<'a> {
    #[inline]
    fn encode(
        geometry: &Geometry,
        feed: Feed<'_, u64>,
        put: Put<'_, Place, Error>,
    ) -> Result<(usize, u128)> {
        pass_on(feed, |hash| geometry.place(AnyWidth, hash), put)
    }

    #[inline]
    fn measure(
        geometry: &Geometry,
        feed: Feed<'_, u64>,
        put: Put<'_, Extent, Error>,
    ) -> Result<(usize, u128)> {
        pass_on(
            feed,
            |hash| Extent { quotient: geometry.place(AnyWidth, hash).quotient, len: 1 },
            put,
        )
    }

    fn summary(len: usize, _: usize, _: u128) -> (usize, impl AsRef<[u8]>) {
        (len, [])
    }

    fn total(&self) -> u128 {
        self.len() as u128
    }
}

impl<'a> Layout<'a> for Compact<'a> {
    fn memory_for(keys: usize, fingerprint_bits: u32) -> Option<u64> {
        sizing::geometry_for(keys, fingerprint_bits).ok().map(empty_table_bytes)
    }
}

/// The memory of an empty table.
pub(super) fn empty_table_bytes(geometry: Geometry) -> u64 {
    Table::owned_lens(geometry, geometry.slots() / BLOCK_SLOTS).iter().sum()
}
