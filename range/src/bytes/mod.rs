//! The filter for byte strings: a map to numbers that keeps order, over a `RangeFilter`.
//!
//! A key loses the stem that all keys share, then its group's prefix, and the rest is coded.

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
