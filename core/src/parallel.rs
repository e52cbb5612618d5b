//! Spreading bulk work over rayon's threads.

use crate::{Result, batch};
use alloc::vec::Vec;
use rayon::prelude::*;
use rsqf_kernel::{sort_hashes, try_reserve};

/// Enough keys to outweigh handing them to another thread.
const PIECE: usize = 1 << 14;

/// Answers `keys` through `ask`, a piece on each thread.
#[track_caller]
pub fn answer<K: Sync, T: Send>(
    keys: &[K],
    answers: &mut [T],
    ask: impl Fn(&[K], &mut [T]) + Sync,
) {
    batch::check_lengths(keys.len(), answers.len());
    keys.par_chunks(PIECE)
        .zip(answers.par_chunks_mut(PIECE))
        .for_each(|(keys, answers)| ask(keys, answers));
}

/// The hashes of `keys`, ascending.
pub fn sorted_hashes<K: Sync>(keys: &[K], hash: impl Fn(&K) -> u64 + Sync) -> Result<Vec<u64>> {
    let mut hashes = Vec::new();
    try_reserve(&mut hashes, keys.len())?;
    keys.par_iter().with_min_len(PIECE).map(&hash).collect_into_vec(&mut hashes);
    sort(&mut hashes, 63, rayon::current_num_threads());
    Ok(hashes)
}

/// Splits on `bit`, which halves well-mixed hashes, until each thread has a part.
fn sort(hashes: &mut [u64], bit: u32, threads: usize) {
    if threads <= 1 || hashes.len() <= PIECE {
        return sort_hashes(hashes);
    }
    let mut clear = 0;
    for i in 0..hashes.len() {
        hashes.swap(clear, i);
        clear += usize::from(hashes[clear] >> bit & 1 == 0);
    }
    let (low, high) = hashes.split_at_mut(clear);
    let threads = threads.div_ceil(2);
    rayon::join(|| sort(low, bit - 1, threads), || sort(high, bit - 1, threads));
}
