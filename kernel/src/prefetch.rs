//! Overlapping the cache misses of a batch, by asking for each hash's lines well before its turn.

use crate::arch::prefetch;
use crate::{BLOCK_BYTES, BLOCK_SLOTS, Item, Table, Width};

/// How many hashes ahead to ask: enough work to cover a miss to memory.
const AHEAD: usize = 32;

impl Table<'_> {
    /// Starts loading what an operation on `hash` will probably read.
    #[inline(always)]
    pub fn prefetch(&self, width: impl Width, hash: u64) {
        let home = self.geometry.place(width, hash).quotient;
        let (block, byte) = (home / BLOCK_SLOTS * BLOCK_BYTES, self.offset(width, home).0);
        // Either read may straddle two lines.
        prefetch(self.metadata.bytes(), block);
        prefetch(self.metadata.bytes(), block + 2 * BLOCK_BYTES - 1);
        prefetch(self.remainders.bytes(), byte);
        prefetch(self.remainders.bytes(), byte + 63);
    }

    /// Starts loading what a lookup at `home` will probably read, which is less.
    #[inline(always)]
    pub fn prefetch_lookup(&self, width: impl Width, home: usize) {
        // Either read may straddle two lines. The metadata ends with the next block's run ends, and
        // the run's word seldom ends over 16 slots from home.
        let block = home / BLOCK_SLOTS * BLOCK_BYTES;
        prefetch(self.metadata.bytes(), block);
        prefetch(self.metadata.bytes(), block + BLOCK_BYTES + 7);
        self.prefetch_remainders(width, home);
        self.prefetch_remainders(width, home + 15);
    }

    /// Starts loading the remainders at `home`. Their exact address waits for the metadata, but
    /// their cache line need not.
    #[inline(always)]
    pub fn prefetch_remainders(&self, width: impl Width, home: usize) {
        prefetch(self.remainders.bytes(), self.offset(width, home).0);
    }

    /// The same for wide slots, where a run is often a line or two past its home.
    #[inline(always)]
    pub fn prefetch_wide(&self, home: usize) {
        let byte = self.offset(crate::AnyWidth, home).0;
        [0, 64].into_iter().for_each(|ahead| prefetch(self.remainders.bytes(), byte + ahead));
    }

    /// Call before a loop over `hashes`.
    #[inline(always)]
    pub fn prefetch_first(&self, width: impl Width, hashes: &[impl Item]) {
        for item in hashes.iter().take(AHEAD) {
            self.prefetch(width, item.hash());
        }
    }

    /// Call in turn `i` of a loop over `hashes`.
    #[inline(always)]
    pub fn prefetch_ahead(&self, width: impl Width, hashes: &[impl Item], i: usize) {
        if let Some(item) = hashes.get(i + AHEAD) {
            self.prefetch(width, item.hash());
        }
    }
}
