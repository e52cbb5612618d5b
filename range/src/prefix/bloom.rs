//! A Bloom filter for each prefix length, in one allocation.

use crate::math::{power, scale};
use crate::wire::{Reader, require};
use crate::{Error, vectors};
use alloc::vec::Vec;
use core::f64::consts::LN_2;

/// More would change no answer in practice, and only take longer to build.
const MAX_BITS_PER_PREFIX: f64 = 64.0;
const MAX_HASHES: u64 = 64;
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

#[derive(Clone, Copy, PartialEq)]
struct Layer {
    /// Its bytes end here, and start where those of the layer before end.
    end: usize,
    hashes: u8,
}

#[derive(PartialEq)]
pub struct Blooms {
    layers: Vec<Layer>,
    pub bits: Vec<u8>,
}

impl Blooms {
    /// Empty filters, one for each number of prefixes and bits for each.
    pub fn new(sizes: impl ExactSizeIterator<Item = (usize, f64)>) -> Result<Blooms, Error> {
        let (mut layers, mut end) = (vectors::with_room(sizes.len())?, 0usize);
        for (prefixes, bits) in sizes {
            let bytes = (prefixes as f64 * bits.min(MAX_BITS_PER_PREFIX) / 8.0) as usize;
            end = end.saturating_add(bytes.max(1));
            layers.push(Layer { end, hashes: hashes(bits) });
        }
        Ok(Blooms { layers, bits: vectors::filled(0, end)? })
    }

    pub fn read(mut body: Reader, count: usize) -> Result<Blooms, Error> {
        let (mut layers, mut start) = (vectors::with_room(count)?, 0);
        for _ in 0..count {
            let (end, hashes) = (body.number(8)?, body.number(1)?);
            let sound = start < end && (1..=MAX_HASHES).contains(&hashes);
            require(sound, "a Bloom filter's size or number of hashes is impossible")?;
            layers.push(Layer { end: end as usize, hashes: hashes as u8 });
            start = end;
        }
        let bits = vectors::copied(body.bytes(start)?)?;
        body.finish()?;
        Ok(Blooms { layers, bits })
    }

    /// What is stored before the bits.
    pub fn directory(&self) -> Result<Vec<u8>, Error> {
        let mut bytes = Vec::new();
        for layer in &self.layers {
            vectors::extend(&mut bytes, &(layer.end as u64).to_le_bytes())?;
            vectors::push(&mut bytes, layer.hashes)?;
        }
        Ok(bytes)
    }

    pub fn try_clone(&self) -> Result<Blooms, Error> {
        Ok(Blooms { layers: vectors::copied(&self.layers)?, bits: vectors::copied(&self.bits)? })
    }

    pub fn memory_bytes(&self) -> usize {
        size_of::<Layer>() * self.layers.capacity() + self.bits.capacity()
    }

    /// The byte and the mask of each bit that stands for `hash`.
    #[inline(always)]
    fn places(&self, layer: usize, mut hash: u64) -> impl Iterator<Item = (usize, u8)> + use<> {
        let start = layer.checked_sub(1).map_or(0, |before| self.layers[before].end);
        let Layer { end, hashes } = self.layers[layer];
        (0..hashes).map(move |_| {
            let bit = scale(8 * (end - start) as u64, hash);
            hash = hash.wrapping_mul(REMIX);
            (start + (bit / 8) as usize, 1 << (bit % 8))
        })
    }

    #[inline(always)]
    pub fn insert(&mut self, layer: usize, hash: u64) {
        self.places(layer, hash).for_each(|(byte, mask)| self.bits[byte] |= mask);
    }

    #[inline(always)]
    pub fn contains(&self, layer: usize, hash: u64) -> bool {
        self.places(layer, hash).all(|(byte, mask)| self.bits[byte] & mask != 0)
    }
}
