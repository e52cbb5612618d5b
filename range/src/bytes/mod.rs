//! The filter for byte strings: a map to numbers that keeps order, over a `RangeFilter`.
//!
//! A key loses the stem that all keys share, then its group's prefix, and the rest is coded.
//!
//! The shared prefixes and the alphabet get at most half of the budget. In a small file they may not fit, and
//! then the keys below one prefix look alike. So the builder also tries a Bloom filter of one prefix length in
//! part of the budget, and keeps it if it tells the keys apart better. That one serves gets and prefix scans of
//! its length or more, and ranges whose bounds share as many bytes.

mod build;
mod coder;
mod groups;
mod hashed;
mod search;
mod storage;
mod train;

pub use search::Strings;

/// The length of the longest common prefix.
#[inline]
fn shared_len(a: &[u8], b: &[u8]) -> usize {
    let words = a.as_chunks::<8>().0.iter().zip(b.as_chunks::<8>().0);
    let skipped = 8 * words.take_while(|(a, b)| a == b).count();
    skipped + a[skipped..].iter().zip(&b[skipped..]).take_while(|(a, b)| a == b).count()
}
