//! A Bloom filter of the keys' prefixes of one length, for keys whose codes come out alike.

use crate::Result;
use crate::prefix::bloom::{Blooms, ENTRY_BYTES};
use rsqf_core::Key;
use rsqf_core::error::require;
use rsqf_core::file::Body;
use rsqf_kernel::arch::Reuse;

/// The longest prefix that may be hashed, after the stem.
pub const MAX_LEN: usize = u16::MAX as usize;

pub struct Hashed<'a> {
    /// How many bytes after the stem are hashed. Shorter keys are left out.
    pub len: u16,
    /// How many low bits every code loses, so that fewer need room beside this filter.
    pub shift: u8,
    pub bloom: Blooms<'a>,
}

impl<'a> Hashed<'a> {
    /// The filter of ascending `keys` in about `bytes`, and the bits that each prefix got.
    pub fn new(keys: &[&[u8]], len: u16, shift: u8, bytes: u64) -> Result<(Self, f64)> {
        let alike = keys.chunk_by(|a, b| a.get(..len.into()) == b.get(..len.into()));
        let prefixes = || alike.clone().filter_map(|keys| keys[0].get(..len.into()));
        let count = prefixes().count();
        let bits = 8.0 * bytes.saturating_sub(ENTRY_BYTES as u64) as f64 / count.max(1) as f64;
        let mut bloom = Blooms::new([(count, bits)].into_iter())?;
        prefixes().for_each(|prefix| bloom.insert(0, prefix.hash_key(0)));
        Ok((Hashed { len, shift, bloom }, bits))
    }

    /// Whether it knows that no key starts with `text`.
    pub fn denies(&self, text: &[u8]) -> bool {
        let prefix = text.get(..self.len.into());
        prefix.is_some_and(|prefix| !self.bloom.contains(0, prefix.hash_key(0)))
    }

    /// What is stored before the Bloom filter.
    pub fn head(&self) -> [u8; 3] {
        let [low, high] = self.len.to_le_bytes();
        [low, high, self.shift]
    }

    pub fn load(body: &mut Body<'_, 'a>) -> Result<Self> {
        let (len, shift) = (body.number(2)? as u16, body.number(1)? as u8);
        require(len > 0 && shift < 64, "the hashed length or the codes' shift is impossible")?;
        Ok(Hashed { len, shift, bloom: Blooms::load(body, 1)? })
    }

    pub fn copy<'s, 'b>(&'s self, reuse: Reuse<'s, 'a, 'b>) -> Result<Hashed<'b>> {
        Ok(Hashed { len: self.len, shift: self.shift, bloom: self.bloom.copy(reuse)? })
    }
}
