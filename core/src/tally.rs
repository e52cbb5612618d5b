//! Summing the repeats of a batch before they reach a counting table.
//!
//! In a skewed stream a few keys take nearly every call. Adding to a sum here is ten times as fast as
//! finding a counter, and in a shared filter it holds no lock.

use crate::batch::{Apply, Batch};
use crate::{Result, vectors};
use alloc::vec::Vec;

/// A hash and its count.
type Pair = (u64, u64);

/// How many keys are searched at a time: enough to show the repeats of a thousand that take turns.
const PIECE: usize = 2048;
/// The most sums that wait for the table: 128 KiB of them.
const MAX_SUMS: usize = 4 * PIECE;
/// After a piece with few repeats, so many go by with no search for any.
const SKIPPED: usize = 15;

/// Where each recent hash's sum is. A stale place does no harm, since the hash is compared.
pub(crate) struct Places(Vec<u16>);

impl Places {
    /// For a batch of `len` keys. With fewer places, more of its keys would take each other's.
    pub fn new(len: usize) -> Result<Places> {
        vectors::filled(0, 4 * len.clamp(1, MAX_SUMS).next_power_of_two()).map(Places)
    }

    /// Adds each pair after the first `sums` to the sum of its hash or else makes it one.
    /// Says how many sums there are then. There are at most 2^16 pairs, and their counts are 0 or 1.
    #[inline]
    pub fn sum(&mut self, pairs: &mut [Pair], sums: usize) -> usize {
        let (shift, mut len) = (64 - self.0.len().ilog2(), sums);
        for i in sums..pairs.len() {
            let (hash, count) = pairs[i];
            let place = &mut self.0[(hash >> shift) as usize];
            match pairs[..len].get_mut(usize::from(*place)) {
                Some(sum) if sum.0 == hash => sum.1 += count,
                _ => (*place, pairs[len], len) = (len as u16, (hash, count), len + 1),
            }
        }
        len
    }
}

/// A long batch whose counts are 0 or 1, with the room to sum them.
pub(crate) struct Tally<'b> {
    batch: &'b dyn Batch<Pair>,
    pairs: Vec<Pair>,
    places: Places,
}

impl<'b> Tally<'b> {
    /// `None` if the batch is too short to repay the search. It is only for speed, so that is also the
    /// answer if memory runs out.
    pub fn new(batch: &'b dyn Batch<Pair>) -> Option<Self> {
        let len = Some(batch.len()).filter(|&len| len >= 2 * PIECE)?;
        let pairs = vectors::filled((0, 0), len.min(MAX_SUMS)).ok()?;
        Some(Tally { batch, pairs, places: Places::new(len).ok()? })
    }

    /// Passes the sums to `apply`, some at a time. Each call passes the same ones, so a second can undo
    /// the first.
    pub fn try_for_each(&mut self, apply: Apply<'_, Pair>) -> Result<()> {
        let (Tally { batch, pairs, places }, mut len, mut passed, mut to_skip) = (self, 0, 0, 0);
        places.0.fill(0);
        for start in (0..batch.len()).step_by(PIECE) {
            let end = len + PIECE.min(batch.len() - start);
            batch.fill(start, &mut pairs[len..end]);
            if to_skip > 0 {
                (len, to_skip) = (end, to_skip - 1);
            } else {
                len = places.sum(&mut pairs[..end], len);
                to_skip = if end - len < PIECE / 8 { SKIPPED } else { 0 };
            }
            if to_skip > 0 || len + PIECE > MAX_SUMS || start + PIECE >= batch.len() {
                apply(passed, &pairs[..len])?;
                (passed, len) = (passed + len, 0);
            }
        }
        Ok(())
    }
}
