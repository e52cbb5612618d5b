//! A Bloom filter for each prefix length, in one allocation.

use crate::Result;
use crate::math::{power, scale};
use core::f64::consts::LN_2;
use rsqf_core::error::require;
use rsqf_core::file::Body;
use rsqf_kernel::arch::prefetch;
use rsqf_kernel::arch::{Plane, Reuse};

/// More would change no answer in practice, and only take longer to build.
const MAX_BITS_PER_PREFIX: f64 = 64.0;
const MAX_HASHES: u8 = 64;
/// Odd, so that multiplying by it gives each probe a new hash and loses no bits.
const REMIX: u64 = 0x9e37_79b9_7f4a_7c15;

/// How many bits each prefix sets, at the best rate for its share of memory.
fn hashes(bits_per_prefix: f64) -> u8 {
    ((bits_per_prefix.min(MAX_BITS_PER_PREFIX) * LN_2 + 0.5) as u8).max(1)
}

/// The false-positive rate at so many bits for each prefix.
pub fn rate(bits_per_prefix: f64) -> f64 {
    const STEPS: u64 = 1 << 20;
    let hashes = hashes(bits_per_prefix);
    let load = f64::from(hashes) / bits_per_prefix.clamp(1e-3, MAX_BITS_PER_PREFIX);
    power(1.0 - power(1.0 - load / STEPS as f64, STEPS), hashes.into())
}

/// A layer's entry: where its bytes end, in 8 bytes, and how many bits a prefix sets, in 1. Its
/// bytes start where those of the layer before end.
pub const ENTRY_BYTES: usize = 9;

pub struct Blooms<'a> {
    directory: Plane<'a>,
    bits: Plane<'a>,
}

#[inline(always)]
fn entry(&[ref end @ .., hashes]: &[u8; ENTRY_BYTES]) -> (u64, u8) {
    (u64::from_le_bytes(*end), hashes)
}

impl<'a> Blooms<'a> {
    /// Empty filters, one for each number of prefixes and bits for each.
    pub fn new(sizes: impl Iterator<Item = (usize, f64)> + Clone) -> Result<Self> {
        let mut directory = Plane::new(&[], (sizes.clone().count() * ENTRY_BYTES) as u64)?;
        let mut end = 0;
        for (entry, (prefixes, bits)) in directory.bytes_mut().chunks_mut(ENTRY_BYTES).zip(sizes) {
            end += ((prefixes as f64 * bits.min(MAX_BITS_PER_PREFIX) / 8.0) as u64).max(1);
            entry[..8].copy_from_slice(&end.to_le_bytes());
            entry[8] = hashes(bits);
        }
        Ok(Blooms { directory, bits: Plane::new(&[], end)? })
    }

    /// Reads `count` filters, with every check.
    pub fn load(body: &mut Body<'_, 'a>, count: u32) -> Result<Self> {
        let (directory, mut start) = (body.plane(u64::from(count) * ENTRY_BYTES as u64)?, 0);
        for (end, hashes) in directory.bytes().as_chunks().0.iter().map(entry) {
            let sound = start < end && (1..=MAX_HASHES).contains(&hashes);
            require(sound, "a Bloom filter's size or number of hashes is impossible")?;
            start = end;
        }
        Ok(Blooms { directory, bits: body.plane(start)? })
    }

    /// What is stored.
    pub fn body(&self) -> [&[u8]; 2] {
        [self.directory.bytes(), self.bits.bytes()]
    }

    pub fn copy<'s, 'b>(&'s self, reuse: Reuse<'s, 'a, 'b>) -> Result<Blooms<'b>> {
        Ok(Blooms { directory: self.directory.copy(reuse)?, bits: self.bits.copy(reuse)? })
    }

    pub fn memory_bytes(&self) -> usize {
        self.directory.allocated() + self.bits.allocated()
    }

    /// The byte and the mask of each bit that stands for `hash`.
    #[inline(always)]
    fn places(&self, layer: usize, mut hash: u64) -> impl Iterator<Item = (usize, u8)> + use<> {
        let entries = self.directory.bytes().as_chunks().0;
        let start = layer.checked_sub(1).map_or(0, |before| entry(&entries[before]).0);
        let (end, hashes) = entry(&entries[layer]);
        (0..hashes).map(move |_| {
            let bit = scale(8 * (end - start), hash);
            hash = hash.wrapping_mul(REMIX);
            ((start + bit / 8) as usize, 1 << (bit % 8))
        })
    }

    #[inline(always)]
    pub fn insert(&mut self, layer: usize, hash: u64) {
        self.places(layer, hash).for_each(|(byte, mask)| self.bits.bytes_mut()[byte] |= mask);
    }

    #[inline(always)]
    pub fn contains(&self, layer: usize, hash: u64) -> bool {
        self.places(layer, hash).all(|(byte, mask)| self.bits.bytes()[byte] & mask != 0)
    }

    /// Starts loading the first three bits of `hash`, which settle seven absent ones in eight.
    #[inline(always)]
    pub fn prefetch(&self, layer: usize, hash: u64) {
        self.places(layer, hash).take(3).for_each(|(byte, _)| prefetch(self.bits.bytes(), byte));
    }
}
