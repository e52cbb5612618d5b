//! A split-block Bloom filter as a query engine has it: inlined into a loop over a batch, and
//! prefetching when it is large. No crate offers that, and it is the fastest rival.
//!
//! The layout and the constants are those of Parquet's specification.

use rsqf_arch::{Plane, Token, dispatch, prefetch};

type Block = [u32; 8];

const SALTS: Block = [
    0x47b6_137b,
    0x4497_4d91,
    0x8824_ad5b,
    0xa2b7_289d,
    0x7054_95c7,
    0x2df1_424b,
    0x9efc_4947,
    0x5c6b_fb31,
];
/// In a table up to this size, prefetching costs more than it saves.
const CACHED: usize = 4 << 20;
const AHEAD: usize = 48;

/// Its blocks lie on the same kind of pages as rsqf's tables.
pub struct BatchedBloom(Plane<'static>);

#[inline(always)]
fn block_of(hash: u64, blocks: usize) -> usize {
    (((hash >> 32) * blocks as u64) >> 32) as usize
}

#[inline(always)]
fn bit_of(hash: u64, word: usize) -> u32 {
    1 << ((hash as u32).wrapping_mul(SALTS[word]) >> 27)
}

#[inline(always)]
fn holds(blocks: &[Block], hash: u64) -> bool {
    let block = &blocks[block_of(hash, blocks.len())];
    (0..8).fold(0, |missing, word| missing | bit_of(hash, word) & !block[word]) == 0
}

#[inline(always)]
fn prefetch_ahead(blocks: &[Block], hashes: &[u64], i: usize) {
    if let Some(&later) = hashes.get(i + AHEAD) {
        prefetch(blocks, block_of(later, blocks.len()));
    }
}

impl BatchedBloom {
    pub fn new(bytes: usize) -> Self {
        BatchedBloom(Plane::new(&[], bytes.next_multiple_of(size_of::<Block>()) as u64).unwrap())
    }

    /// rsqf's hash of each integer, in vectors as rsqf does it.
    pub fn hash_many(keys: &[u64], hashes: &mut [u64]) {
        dispatch!(Token::fastest(), |_cpu| {
            for (hash, key) in hashes.iter_mut().zip(keys) {
                *hash = rsqf::Key::hash_key(key, 0);
            }
        })
    }

    pub fn bytes(&self) -> usize {
        self.0.allocated()
    }

    pub fn clear(&mut self) {
        self.0.bytes_mut().fill(0);
    }

    pub fn insert_many(&mut self, hashes: &[u64]) {
        let is_large = self.bytes() > CACHED;
        let blocks: &mut [Block] = bytemuck::cast_slice_mut(self.0.bytes_mut());
        dispatch!(Token::fastest(), |_cpu| {
            for (i, &hash) in hashes.iter().enumerate() {
                if is_large {
                    prefetch_ahead(blocks, hashes, i);
                }
                let block = &mut blocks[block_of(hash, blocks.len())];
                (0..8).for_each(|word| block[word] |= bit_of(hash, word));
            }
        })
    }

    pub fn contains_many(&self, hashes: &[u64], found: &mut [bool]) {
        let blocks: &[Block] = bytemuck::cast_slice(self.0.bytes());
        dispatch!(Token::fastest(), |_cpu| {
            if size_of_val(blocks) <= CACHED {
                for (&hash, found) in hashes.iter().zip(found) {
                    *found = holds(blocks, hash);
                }
            } else {
                for (i, (&hash, found)) in hashes.iter().zip(found).enumerate() {
                    prefetch_ahead(blocks, hashes, i);
                    *found = holds(blocks, hash);
                }
            }
        })
    }
}
