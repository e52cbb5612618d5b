//! How a map keeps a value: as the end of a longer fingerprint.
//!
//! A pair has two forms in a word, which sort alike:
//!
//! ```text
//! packed     fingerprint | value | zeros     what the table holds
//! unpacked   fingerprint | zeros | value     a hash like any other
//! ```
//!
//! So a merge or a shrink can cut the fingerprint of an unpacked pair, and leave its value alone.

use crate::error::invalid;
use crate::{Config, Error, Result};
use alloc::vec::Vec;
use rsqf_kernel::arch::low_bits;
use rsqf_kernel::{CHUNK, Geometry, Item, Source, try_reserve};

pub const MAX_VALUE_BITS: u32 = 32;

/// Where the two parts of a pair lie.
#[derive(Clone, Copy)]
pub struct Packing {
    pub fingerprint_mask: u64,
    /// The largest value.
    value_mask: u64,
    /// The zeros after the value of a packed pair.
    shift: u32,
}

impl Packing {
    #[inline]
    pub fn new(fingerprint_bits: u32, value_bits: u32) -> Packing {
        let (fingerprint_mask, value_mask) =
            (u64::MAX << (64 - fingerprint_bits), (1 << value_bits) - 1);
        Packing { fingerprint_mask, value_mask, shift: 64 - fingerprint_bits - value_bits }
    }

    #[inline]
    pub fn of(config: &Config) -> Packing {
        Packing::new(config.fingerprint_bits, config.value_bits)
    }

    /// The same from the map's table, which has most of it worked out.
    #[inline]
    pub fn of_table(geometry: &Geometry, value_bits: u32) -> Packing {
        let (fingerprint_mask, shift) =
            (geometry.fingerprint_mask() << value_bits, 64 - geometry.fingerprint_bits());
        Packing { fingerprint_mask, value_mask: (1 << value_bits) - 1, shift }
    }

    /// The packed pair, unless the value does not fit.
    #[inline]
    pub fn pair(self, hash: u64, value: u64) -> Option<u64> {
        (value <= self.value_mask).then(|| self.pack(hash, value))
    }

    /// [`Self::pair`] with an error.
    #[inline]
    pub fn checked(self, hash: u64, value: u64) -> Result<u64> {
        self.pair(hash, value).ok_or_else(|| too_wide(value, self.value_mask.count_ones()))
    }

    /// [`Self::pair`] of only as much of `value` as fits.
    #[inline]
    pub fn pack(self, hash: u64, value: u64) -> u64 {
        hash & self.fingerprint_mask | (value & self.value_mask) << self.shift
    }

    /// The value of a packed pair.
    #[inline]
    pub fn value(self, pair: u64) -> u64 {
        pair >> self.shift & self.value_mask
    }
}

#[cold]
fn too_wide(value: u64, value_bits: u32) -> Error {
    let (largest, needed) = (low_bits(value_bits), 64 - value.leading_zeros());
    let expected = format_args!(
        "at most {largest}, since the map's value_bits is {value_bits}; this one needs {needed}, \
         and a map may have up to {MAX_VALUE_BITS}"
    );
    invalid("value", value, expected)
}

/// A table's entries, unpacked if it is a map's.
pub struct Unpacked<S>(S, Packing);

impl<S> Unpacked<S> {
    pub fn new(config: &Config, entries: S) -> Self {
        Unpacked(entries, Packing::of(config))
    }
}

impl<S: Source<Item: Item>> Source for Unpacked<S> {
    type Item = S::Item;

    fn fill(&mut self, chunk: &mut [S::Item; CHUNK]) -> usize {
        let (len, packing) = (self.0.fill(chunk), self.1);
        if !S::Item::HAS_COUNT && packing.value_mask != 0 {
            for pair in &mut chunk[..len] {
                *pair = pair
                    .with_hash(pair.hash() & packing.fingerprint_mask | packing.value(pair.hash()));
            }
        }
        len
    }
}

/// Packs pairs of which only the fingerprints ascend. Cutting those, or relabelling values, leaves
/// the values of one fingerprint in any order.
pub struct Packer<I> {
    packing: Packing,
    /// Packed pairs, of which `next..ready` are in order. The rest have the last fingerprint so far,
    /// which may get more values.
    waiting: Vec<I>,
    next: usize,
    ready: usize,
}

impl<I: Item> Packer<I> {
    pub fn new(config: &Config) -> Self {
        Packer { packing: Packing::of(config), waiting: Vec::new(), next: 0, ready: 0 }
    }

    /// Writes the next pairs of `source`, packed and in order, and says how many.
    pub fn fill(
        &mut self,
        source: &mut dyn Source<Item = I>,
        chunk: &mut [I; CHUNK],
    ) -> Result<usize> {
        let (packing, waiting, mut len) = (self.packing, &mut self.waiting, CHUNK);
        let fingerprint = |pair: &I| pair.hash() & packing.fingerprint_mask;
        while self.next == self.ready && len > 0 {
            waiting.drain(..core::mem::take(&mut self.next));
            self.ready = 0;
            len = source.fill(chunk);
            try_reserve(waiting, len)?;
            waiting.extend(
                chunk[..len]
                    .iter()
                    .map(|pair| pair.with_hash(packing.pack(pair.hash(), pair.hash()))),
            );
            let last = chunk[..len].last().map(fingerprint);
            self.ready =
                waiting.partition_point(|pair| last.is_none_or(|last| fingerprint(pair) < last));
            let ready = &mut waiting[..self.ready];
            if !ready.is_sorted_by_key(|pair| pair.hash()) {
                let keys = ready.chunk_by_mut(|a, b| fingerprint(a) == fingerprint(b));
                keys.for_each(|pairs| pairs.sort_unstable_by_key(|pair| pair.hash()));
            }
        }
        let len = CHUNK.min(self.ready - self.next);
        chunk[..len].copy_from_slice(&waiting[self.next..][..len]);
        self.next += len;
        Ok(len)
    }
}
