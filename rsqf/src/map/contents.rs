//! What a map keeps in its table: a multiset of fingerprints that each end in a value.
//!
//! A pair has two forms in a word, which sort alike:
//!
//! ```text
//! in the table   fingerprint | value | zeros     one longer fingerprint
//! as an entry    fingerprint | zeros | value     to the store, a hash like any other
//! ```
//!
//! So the store can cut an entry's fingerprint, in a merge or a shrink, and leave its value alone.

use crate::Error;
use alloc::vec::Vec;
use rsqf_core::error::{corrupt, invalid, too_many_values};
use rsqf_core::{Blank, Contents, Owned, Pause, Plane, Stored, Takes, batch, sizing};
use rsqf_kernel::arch::{Token, low_bits};
use rsqf_kernel::{CHUNK, Geometry, HashReader, MAX_COPIES, Multiset, Obstacle, OutOfMemory};
use rsqf_kernel::{Source, Span, Table, Writer, try_reserve};

pub const MAX_VALUE_BITS: u32 = 32;

/// Where the two parts of a pair lie.
#[derive(Clone, Copy)]
pub struct Layout {
    fingerprint_mask: u64,
    /// The largest value.
    value_mask: u64,
    /// The zeros after the value, in the table's form.
    shift: u32,
}

impl Layout {
    fn new(table_bits: u32, value_bits: u32) -> Layout {
        let shift = 64 - table_bits;
        let fingerprint_mask = !low_bits(shift + value_bits);
        Layout { fingerprint_mask, value_mask: low_bits(value_bits), shift }
    }

    /// The table's form of a pair, unless the value does not fit.
    #[inline]
    pub fn pair(self, hash: u64, value: u64) -> Option<u64> {
        (value <= self.value_mask).then(|| self.pack(hash, value))
    }

    /// [`Self::pair`] with an error.
    #[inline]
    pub fn checked(self, hash: u64, value: u64) -> Result<u64, Error> {
        self.pair(hash, value).ok_or_else(|| too_wide(value, self.value_mask.count_ones()))
    }

    /// [`Self::pair`] of only as much of `value` as fits.
    #[inline]
    pub fn pack(self, hash: u64, value: u64) -> u64 {
        hash & self.fingerprint_mask | (value & self.value_mask) << self.shift
    }

    /// The value of a pair in the table's form.
    #[inline]
    pub fn value(self, pair: u64) -> u64 {
        pair >> self.shift & self.value_mask
    }

    /// The fingerprint and the value of an entry.
    #[inline]
    pub fn split(self, entry: u64) -> (u64, u64) {
        (entry & self.fingerprint_mask, entry & self.value_mask)
    }
}

/// The error for a value that does not fit.
#[cold]
pub fn too_wide(value: u64, value_bits: u32) -> Error {
    let (largest, needed) = (low_bits(value_bits), 64 - value.leading_zeros());
    let expected = format_args!(
        "at most {largest}, since the map's value_bits is {value_bits}; this one needs {needed}, \
         and a map may have up to {MAX_VALUE_BITS}"
    );
    invalid("value", value, expected)
}

pub struct Valued<'a> {
    pub copies: Multiset<'a>,
    pub layout: Layout,
    value_bits: u32,
}

impl<'a> Valued<'a> {
    fn new(copies: Multiset<'a>, value_bits: u32) -> Self {
        let layout = Layout::new(copies.table().geometry().fingerprint_bits(), value_bits);
        Valued { copies, layout, value_bits }
    }

    /// The places of all the pairs with the fingerprint of `hash`.
    #[inline(always)]
    pub fn span(&self, hash: u64) -> Span<'_> {
        let mask = self.layout.fingerprint_mask;
        self.copies.table().span(hash & mask, hash | !mask)
    }

    /// Adds a pair in the table's form, if there are fewer than `limit`.
    #[inline]
    pub fn insert(&mut self, pair: u64, limit: usize) -> Result<(), Pause> {
        if self.copies.len() >= limit {
            return Err(Pause::Limit);
        }
        self.copies.insert_valued(pair, self.value_bits).map_err(pause)
    }

    /// [`copies::add_absent`](rsqf_core::copies::add_absent) for pairs in the table's form.
    pub fn add_absent(
        &mut self,
        rest: &mut &[u64],
        limit: usize,
        added: &mut [u64],
    ) -> (usize, Result<(), Pause>) {
        // One batch lookup passes over the old pairs, and brings the others' slots into cache.
        let (mut found, mut new) = ([false; batch::CHUNK], 0);
        self.copies.contains_each(rest, &mut found[..rest.len()]);
        let outcome = rest.iter().zip(found).try_for_each(|(&pair, found)| {
            if !found && !self.copies.contains(pair) {
                self.insert(pair, limit)?;
                (added[new], new) = (pair, new + 1);
            }
            *rest = &rest[1..];
            Ok(())
        });
        (new, outcome)
    }
}

#[inline]
fn pause(obstacle: Obstacle) -> Pause {
    match obstacle {
        Obstacle::Copies => Pause::Failed(too_many_values(MAX_COPIES)),
        other => other.into(),
    }
}

impl<'a> Contents<'a> for Valued<'a> {
    type Item = u64;
    type Reader = HashReader;
    type Owned = Valued<'static>;

    fn load<E: From<Error>>(
        stored: &Stored<'_>,
        next_plane: impl FnMut(u64, u64) -> Result<Plane<'a>, E>,
    ) -> Result<Self, E> {
        let (keys, value_bits) = (stored.geometry, rsqf_core::file::number(stored.fields) as u32);
        let geometry = (1..=MAX_VALUE_BITS)
            .contains(&value_bits)
            .then(|| Geometry::new(keys.slots(), keys.fingerprint_bits() + value_bits))
            .flatten()
            .ok_or(corrupt("the length of a value is impossible"))?;
        Ok(Valued::new(Multiset::load(&Stored { geometry, ..*stored }, next_plane)?, value_bits))
    }

    fn fields(&self) -> impl AsRef<[u8]> {
        self.value_bits.to_le_bytes()
    }

    fn validate(&self) -> Result<(), Error> {
        self.copies.validate()
    }

    #[inline]
    fn table(&self) -> &Table<'a> {
        self.copies.table()
    }

    #[inline]
    fn len(&self) -> usize {
        self.copies.len()
    }

    #[inline]
    fn value_bits(&self) -> u32 {
        self.value_bits
    }

    fn set_token(&mut self, token: Token) {
        self.copies.set_token(token);
    }

    fn reader(&self) -> HashReader {
        self.copies.reader()
    }

    fn read(&self, reader: &mut HashReader, chunk: &mut [u64; CHUNK]) -> usize {
        let (len, layout) = (self.copies.read(reader, chunk), self.layout);
        for pair in &mut chunk[..len] {
            *pair = *pair & layout.fingerprint_mask | layout.value(*pair);
        }
        len
    }

    fn as_borrowed(&self) -> Valued<'_> {
        Valued::new(self.copies.as_borrowed(), self.value_bits)
    }

    fn to_owned(&self) -> Result<Valued<'static>, OutOfMemory> {
        Ok(Valued::new(Contents::to_owned(&self.copies)?, self.value_bits))
    }

    fn try_clone(&self) -> Result<Self, OutOfMemory> {
        Ok(Valued::new(self.copies.try_clone()?, self.value_bits))
    }
}

impl Owned for Valued<'static> {
    type View<'b> = Valued<'b>;
    const COPIES: bool = true;

    fn rate(len: usize, fingerprint_bits: u32) -> f64 {
        sizing::rate(len, fingerprint_bits)
    }

    fn entries_for(entry: u64, count: u64) -> impl ExactSizeIterator<Item = u64> {
        Multiset::entries_for(entry, count)
    }

    /// Only the fingerprints of `source` need ascend: cutting them, or relabelling values, leaves
    /// the values of one in any order.
    fn write(
        blank: Blank,
        slots: usize,
        mut source: impl Source<Item = u64>,
    ) -> Result<Self, Error> {
        let layout = Layout::new(blank.table_bits(), blank.value_bits);
        let fingerprint = |pair: &u64| pair & layout.fingerprint_mask;
        let mut writer = Writer::new(blank.geometry(slots), blank.token)?;
        let (mut chunk, mut waiting, mut written) = ([0; CHUNK], Vec::new(), 0);
        loop {
            let len = source.fill(&mut chunk);
            try_reserve(&mut waiting, len)?;
            waiting.extend(chunk[..len].iter().map(|&entry| layout.pack(entry, entry)));
            // The last fingerprint may have more values in the next chunk.
            let ready = match chunk[..len].last().map(fingerprint) {
                Some(last) => waiting.partition_point(|pair| fingerprint(pair) < last),
                None => waiting.len(),
            };
            if !waiting[..ready].is_sorted() {
                let keys = waiting[..ready].chunk_by_mut(|a, b| fingerprint(a) == fingerprint(b));
                keys.for_each(<[u64]>::sort_unstable);
            }
            writer.push_hashes(&waiting[..ready])?;
            written += waiting.drain(..ready).len();
            if len == 0 {
                return Ok(Valued::new(Multiset::new(writer.finish()?, written), blank.value_bits));
            }
        }
    }

    fn with_longer_tail(&self) -> Result<Self, OutOfMemory> {
        Ok(Valued::new(self.copies.with_longer_tail()?, self.value_bits))
    }

    fn clear(&mut self) {
        self.copies.clear();
    }
}

/// Batches are of pairs in the table's form.
impl Takes<u64> for Valued<'static> {
    fn add_each(&mut self, rest: &mut &[u64], limit: usize) -> Result<(), Pause> {
        let before = self.len();
        let allowed = &rest[..rest.len().min(limit - before)];
        let outcome = self.copies.insert_each_valued(allowed, self.value_bits);
        *rest = &rest[self.len() - before..];
        outcome.map_err(pause)?;
        if rest.is_empty() { Ok(()) } else { Err(Pause::Limit) }
    }

    fn remove_each(&mut self, pairs: &[u64]) {
        self.copies.remove_each(pairs);
    }
}
