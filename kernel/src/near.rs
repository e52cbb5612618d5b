//! The homes of a whole block of slots, from a few byte shuffles.
//!
//! Nearly always a slot's home lies in its own block or one of the three before, so one byte tells
//! it. Whoever meets a farther one goes on with a [`crate::Cursor`].

use crate::arch::{Cpu, low_bits};
use crate::{BLOCK_SLOTS, Block};

/// How many earlier blocks a byte reaches.
const BEHIND: usize = 3;
/// The queue moves back to the start of its buffer once it ends past here.
const QUEUE: usize = 1024;

/// For each byte, the positions of its set bits, one to a byte.
const POSITIONS: [u64; 256] = tables().0;
/// For each byte, how many set bits lie below each of its bits, one count to a byte.
const RANKS: [u64; 256] = tables().1;

const fn tables() -> ([u64; 256], [u64; 256]) {
    let (mut positions, mut ranks, mut i) = ([0; 256], [0; 256], 0);
    while i < 256 * 8 {
        let (byte, bit) = (i / 8, i as u64 % 8);
        let rank = (byte as u64 & ((1 << bit) - 1)).count_ones() as u64;
        positions[byte] |= (bit * (byte as u64 >> bit & 1)) << (8 * rank);
        ranks[byte] |= rank << (8 * bit);
        i += 1;
    }
    (positions, ranks)
}

/// The first slot that can be a near home for block `number`. It wraps below slot 0.
#[inline(always)]
pub(crate) fn base(number: usize) -> u64 {
    (number as u64).wrapping_sub(BEHIND as u64).wrapping_mul(BLOCK_SLOTS as u64)
}

/// Follows a table from its start, block by block.
#[derive(Clone)]
pub(crate) struct NearHomes {
    /// The low bytes of the latest homes, up to `tail`.
    queue: [u8; QUEUE + 2 * BLOCK_SLOTS],
    tail: usize,
    /// The number of homes in each of the last blocks, one to a byte.
    recent: u32,
}

impl NearHomes {
    pub fn new() -> Self {
        NearHomes { queue: [0; QUEUE + 2 * BLOCK_SLOTS], tail: 0, recent: 0 }
    }

    /// How far above [`base`] each used slot of the next block has its home, unless one is below it.
    #[inline(always)]
    pub fn next(
        &mut self,
        cpu: impl Cpu,
        (number, block): (usize, Block),
        open: usize,
    ) -> Option<[u8; BLOCK_SLOTS]> {
        if open > self.recent.to_le_bytes()[..BEHIND].iter().map(|&n| usize::from(n)).sum() {
            return None;
        }
        self.recent = self.recent << 8 | block.occupieds.count_ones();
        if self.tail > QUEUE {
            self.queue.copy_within(self.tail - BEHIND * BLOCK_SLOTS..self.tail, 0);
            self.tail = BEHIND * BLOCK_SLOTS;
        }
        let (head, first) = (self.tail - open, (number * BLOCK_SLOTS) as u8);
        let fresh = &mut self.queue[self.tail..][..BLOCK_SLOTS];
        for (i, (byte, before)) in bytes_and_counts(block.occupieds).enumerate() {
            let start = (u64::from(first) + 8 * i as u64) * 0x0101_0101_0101_0101;
            fresh[before..][..8].copy_from_slice(&(POSITIONS[byte] | start).to_le_bytes());
        }
        self.tail += block.occupieds.count_ones() as usize;

        // A slot's home is one further down the queue after each run end.
        let (queue, mut homes) = (&self.queue[head..][..BLOCK_SLOTS], [0; BLOCK_SLOTS]);
        let eights = homes.as_chunks_mut().0.iter_mut();
        for (homes, (byte, before)) in eights.zip(bytes_and_counts(block.runends)) {
            let queued = u64::from_le_bytes(queue[before..][..8].as_chunks().0[0]);
            *homes = cpu.pick_bytes(queued, RANKS[byte]).to_le_bytes();
        }
        homes.iter_mut().for_each(|home| *home = home.wrapping_sub(base(number) as u8));
        Some(homes)
    }
}

/// Each byte of `bits`, with the number of set bits in the bytes before it.
#[inline(always)]
fn bytes_and_counts(bits: u64) -> impl Iterator<Item = (usize, usize)> {
    (0..8).map(
        #[inline(always)]
        move |i| {
            (usize::from((bits >> (8 * i)) as u8), (bits & low_bits(8 * i)).count_ones() as usize)
        },
    )
}

/// The bytes whose bit is set in `wanted`, side by side, and then any others.
#[inline(always)]
pub(crate) fn squeeze(cpu: impl Cpu, bytes: &[u8; BLOCK_SLOTS], wanted: u64) -> [u8; BLOCK_SLOTS] {
    let mut kept = [0; BLOCK_SLOTS];
    for (&eight, (byte, before)) in bytes.as_chunks().0.iter().zip(bytes_and_counts(wanted)) {
        let picked = cpu.pick_bytes(u64::from_le_bytes(eight), POSITIONS[byte]);
        kept[before..][..8].copy_from_slice(&picked.to_le_bytes());
    }
    kept
}
