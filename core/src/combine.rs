//! Lining up the contents of filters, for merges and set operations.

use super::{Core, sizing};
use crate::Error;
use core::iter;

/// The fingerprint length of a combination: the shortest, among the filters that hold anything.
///
/// Fails unless the seeds are equal, and there is a filter.
pub fn common_bits<'a>(cores: impl Iterator<Item = &'a Core<'a>> + Clone) -> Result<u32, Error> {
    let first = cores
        .clone()
        .next()
        .ok_or_else(|| crate::error::invalid("the number of filters", 0, "at least 1"))?;
    if cores.clone().any(|core| core.seed != first.seed) {
        return Err(Error::DifferentSeeds);
    }
    let shortest = cores.filter(|core| core.len > 0).map(Core::fingerprint_bits).min();
    Ok(shortest.unwrap_or(first.fingerprint_bits()))
}

/// The capacity and the maximum of `target`, once it holds `len` keys of `bits`.
///
/// It keeps the room that it had, as far as shorter fingerprints allow.
pub fn capacities_after(target: &Core<'_>, len: usize, bits: u32) -> (usize, usize) {
    let keep = |room| {
        if bits < target.fingerprint_bits() { sizing::within_rate(room, bits) } else { room }
    };
    (keep(target.capacity).max(len), keep(target.max_capacity).max(len))
}

/// Cuts ascending `(hash, count)` pairs to `bits`, and sums the counts of those that become equal.
#[inline]
pub fn tally(
    pairs: impl Iterator<Item = (u64, u64)>,
    bits: u32,
) -> impl Iterator<Item = (u64, u128)> {
    let mask = u64::MAX << (64 - bits);
    let mut pairs = pairs.map(move |(hash, count)| (hash & mask, u128::from(count))).peekable();
    iter::from_fn(move || {
        let (hash, mut sum) = pairs.next()?;
        while let Some((_, count)) = pairs.next_if(|next| next.0 == hash) {
            sum += count;
        }
        Some((hash, sum))
    })
}

/// Each hash of either tally, with its count in both.
#[inline]
pub fn align(
    left: impl Iterator<Item = (u64, u128)>,
    right: impl Iterator<Item = (u64, u128)>,
) -> impl Iterator<Item = (u64, u128, u128)> {
    let (mut left, mut right) = (left.peekable(), right.peekable());
    iter::from_fn(move || {
        let hash = left.peek().into_iter().chain(right.peek()).map(|next| next.0).min()?;
        let count = |next: Option<(u64, u128)>| next.map_or(0, |next| next.1);
        let here = |next: &(u64, u128)| next.0 == hash;
        Some((hash, count(left.next_if(here)), count(right.next_if(here))))
    })
}
