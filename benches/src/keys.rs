//! The hashed keys that every benchmark uses. They are the same in every run.

use rsqf::KeyHash;
use std::ops::Range;

/// A hash as rsqf takes it, which is with no more hashing, as its rivals do.
#[inline]
pub fn one(hash: u64) -> KeyHash {
    KeyHash::assume_uniform(hash)
}

/// [`one`] for a slice.
#[inline]
pub fn many(hashes: &[u64]) -> &[KeyHash] {
    KeyHash::assume_uniform_slice(hashes)
}

/// The hash of key number `index`: SplitMix64, which is one-to-one.
pub fn hash(index: u64) -> u64 {
    let z = index.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let z = (z ^ z >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let z = (z ^ z >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ z >> 31
}

/// The hashes of these keys.
pub fn hashes(indices: Range<usize>) -> Vec<u64> {
    indices.map(|index| hash(index as u64)).collect()
}

/// The hashes of the first `len` keys, a few million at a time.
pub fn in_chunks(len: usize) -> impl Iterator<Item = Vec<u64>> {
    const CHUNK: usize = 1 << 22;
    (0..len).step_by(CHUNK).map(move |start| hashes(start..len.min(start + CHUNK)))
}

/// `count` random draws from the first `len` keys.
pub fn present(len: usize, count: usize, random: &mut fastrand::Rng) -> Vec<u64> {
    (0..count).map(|_| hash(random.u64(..len as u64))).collect()
}

/// `count` keys that no benchmark inserts.
pub fn absent(count: usize, random: &mut fastrand::Rng) -> Vec<u64> {
    (0..count).map(|_| hash(random.u64(1 << 63..))).collect()
}

/// A stream in which key number `k` has a share in proportion to `k` to the power `-exponent`.
pub fn zipf(count: usize, exponent: f64) -> Vec<u64> {
    let (mut random, excess) = (fastrand::Rng::with_seed(15), exponent - 1.0);
    // Devroye's rejection method, for an unbounded Zipf distribution.
    let mut draw = || loop {
        let rank = (1.0 - random.f64()).powf(-1.0 / excess).floor();
        let (t, b) = ((1.0 + 1.0 / rank).powf(excess), excess.exp2());
        if rank < 1e15 && random.f64() * rank * (t - 1.0) / (b - 1.0) <= t / b {
            return hash(rank as u64);
        }
    };
    (0..count).map(|_| draw()).collect()
}
