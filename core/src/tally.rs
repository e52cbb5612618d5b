//! Summing the repeats of a batch before they reach a counting table.
//!
//! In a skewed stream a few keys take nearly every call. Adding to a sum here is several times as fast
//! as adding to a counter.

use crate::batch::{self, Apply, Batch, PIECE};
use crate::{Result, vectors};
use alloc::vec::Vec;

/// A shorter batch would not repay setting it up.
const LEAST: usize = 512;
/// The most sums that wait for the table: 128 KiB of them.
const MAX_SUMS: usize = 8 * PIECE;

/// A batch with many repeats, and the room to sum them.
pub(crate) struct Tally<'b> {
    batch: &'b dyn Batch<u64>,
    sums: Vec<(u64, u64)>,
    /// Where each recent hash's sum is. A stale place does no harm, since the hash is compared.
    places: Vec<u16>,
}

/// Whether one in eight repeats, among some keys in the middle of `batch`. Up to 2,048 are looked at,
/// which shows a thousand keys that take turns.
fn repeats_often(batch: &dyn Batch<u64>) -> bool {
    let (len, mut seen, mut repeats) = ((batch.len() / 8).min(2 * PIECE), [0u64; 1024], 0);
    batch::with_buffer(len, |buffer| {
        for start in (0..len).step_by(PIECE) {
            let hashes = &mut buffer[..PIECE.min(len - start)];
            batch.fill(batch.len() / 2 + start, hashes);
            for &hash in &*hashes {
                let (word, bit) = (&mut seen[(hash >> 54) as usize], 1 << (hash >> 48 & 63));
                (repeats, *word) = (repeats + usize::from(*word & bit != 0), *word | bit);
            }
        }
    });
    8 * repeats >= len
}

impl<'b> Tally<'b> {
    /// `None` unless summing would gain. It is only for speed, so that is also the answer if memory
    /// runs out.
    #[inline]
    pub fn new(batch: &'b dyn Batch<u64>) -> Option<Self> {
        let len = Some(batch.len()).filter(|&len| len >= LEAST && repeats_often(batch))?;
        let sums = vectors::with_room(len.min(MAX_SUMS)).ok()?;
        // With fewer places, more keys would take each other's.
        let places = vectors::filled(0, 4 * len.min(MAX_SUMS).next_power_of_two()).ok()?;
        Some(Tally { batch, sums, places })
    }

    /// Passes the sums to `apply`, some at a time. Each call passes the same ones, so a second can undo
    /// the first.
    pub fn try_for_each(&mut self, apply: Apply<'_, (u64, u64)>) -> Result<()> {
        let (Tally { batch, sums, places }, mut passed) = (self, 0);
        places.fill(0);
        sums.clear();
        batch::try_for_each(*batch, &mut |_, all| {
            for hashes in all.chunks(PIECE) {
                if sums.len() + hashes.len() > MAX_SUMS {
                    apply(passed, sums)?;
                    passed += sums.len();
                    sums.clear();
                }
                add(hashes, sums, places);
            }
            Ok(())
        })?;
        apply(passed, sums)
    }
}

/// Adds 1 to the sum of each hash. `sums` has room for them all to be new.
fn add(hashes: &[u64], sums: &mut Vec<(u64, u64)>, places: &mut [u16]) {
    let shift = 64 - places.len().ilog2();
    for &hash in hashes {
        let place = &mut places[(hash >> shift) as usize];
        match sums.get_mut(usize::from(*place)) {
            Some(sum) if sum.0 == hash => sum.1 += 1,
            _ => {
                *place = sums.len() as u16;
                sums.push((hash, 1));
            }
        }
    }
}
