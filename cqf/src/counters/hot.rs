//! Shortcuts to the counters of hot keys.
//!
//! In a skewed stream a few hundred keys take nearly every call, and finding and decoding their
//! counters is most of the work. A hint holds a key's count and the slot of its last digit. The
//! table is still written every time, so dropping a hint loses nothing.

use alloc::vec::Vec;
use rsqf_kernel::{AnyWidth, BLOCK_SLOTS, Table};

/// Hints take no memory until some count reaches this.
const HOT_COUNT: u64 = 256;
/// 24 KiB of them, which leaves room in a first-level cache.
const MAX_HINTS: usize = 1024;
/// A key asks for another's hint only once in so many adds.
const ADMISSION: u64 = 8;
/// A larger count refuses all but one of so many requests, so a key that has gone cold still leaves.
const TENURE: u64 = 16;

/// With these, the number of any bit of any table still fits a word.
const ROOM_BITS: u32 = 10;
const ROOM: u64 = (1 << ROOM_BITS) - 1;

#[derive(Clone, Copy, Default)]
struct Hint {
    fingerprint: u64,
    /// Always the true count, unless it is 0: then the hint is unused.
    count: u64,
    /// The first bit of the last digit, above [`ROOM_BITS`] that say how far it can rise. Those are 0
    /// if it may have moved.
    digit: u64,
}

/// At most one hint for a block of home slots, so that a shift knows which hints it outdates.
#[derive(Default)]
pub(crate) struct Hot {
    /// Their number is 0 or a power of two.
    hints: Vec<Hint>,
    /// Set on shards, whose hints together would take too much memory.
    pub forbidden: bool,
}

impl Hot {
    pub fn new(forbidden: bool) -> Hot {
        Hot { hints: Vec::new(), forbidden }
    }

    #[inline(always)]
    fn index(&self, home: usize) -> usize {
        (home / BLOCK_SLOTS) & self.hints.len().wrapping_sub(1)
    }

    /// The index of the hint for the fingerprint of `hash`, if it has one.
    #[inline(always)]
    fn find(&self, table: &Table<'_>, hash: u64) -> Option<usize> {
        if self.hints.is_empty() {
            return None;
        }
        let index = self.index(table.geometry().place(AnyWidth, hash).quotient);
        let fingerprint = hash & table.geometry().fingerprint_mask();
        (self.hints.get(index)?.fingerprint == fingerprint).then_some(index)
    }

    /// The count of `hash`, or 0 if it is not known here.
    #[inline(always)]
    pub fn count(&self, table: &Table<'_>, hash: u64) -> u64 {
        self.find(table, hash).map_or(0, |index| self.hints[index].count)
    }

    /// Adds `n` in the table, and returns the new count. It returns 0 if nothing was done.
    #[inline(always)]
    pub fn add(&mut self, table: &mut Table<'_>, hash: u64, n: u64) -> u64 {
        let Some(hint) = self.find(table, hash).map(|index| &mut self.hints[index]) else {
            return 0;
        };
        if n.wrapping_sub(1) >= hint.digit & ROOM {
            return 0;
        }
        table.raise_at(hint.digit >> ROOM_BITS, n);
        (hint.count, hint.digit) = (hint.count + n, hint.digit - n);
        hint.count
    }

    /// Whether to [`Self::note`] a key whose last digit has just risen to `digit`.
    #[inline(always)]
    pub fn wants(&self, table: &Table<'_>, hash: u64, digit: u64, entry_len: usize) -> bool {
        // Shorter entries have counts too small to be hot, unless their digits are wide.
        let long = (entry_len > 3) | (digit >= HOT_COUNT) | !self.hints.is_empty();
        (long & (digit % ADMISSION == 3) & !self.forbidden) || self.find(table, hash).is_some()
    }

    /// Remembers that `hash` has this count, and a last digit in `slot` that can rise by `room`.
    #[inline(never)]
    pub fn note(&mut self, table: &Table<'_>, hash: u64, count: u64, (slot, room): (usize, u64)) {
        if self.hints.is_empty() && count >= HOT_COUNT {
            let len = 1 << (table.geometry().slots() / BLOCK_SLOTS / 2).clamp(1, MAX_HINTS).ilog2();
            // They are only for speed, so their failure is not the caller's.
            if self.hints.try_reserve_exact(len).is_ok() {
                self.hints.resize(len, Hint::default());
            }
        }
        let index = self.index(table.geometry().place(AnyWidth, hash).quotient);
        if let Some(hint) = self.hints.get_mut(index) {
            let fingerprint = hash & table.geometry().fingerprint_mask();
            let yields = count >= hint.count || count / ADMISSION % TENURE == TENURE - 1;
            if yields || hint.fingerprint == fingerprint {
                let digit = table.first_bit(slot) << ROOM_BITS | room.min(ROOM);
                *hint = Hint { fingerprint, count, digit };
            }
        }
    }

    /// Call when the entry of `hash` has been written afresh.
    #[inline(always)]
    pub fn rewritten(&mut self, table: &Table<'_>, hash: u64, count: u64) {
        if let Some(index) = self.find(table, hash) {
            (self.hints[index].count, self.hints[index].digit) = (count, 0);
        }
    }

    /// Call when runs with their homes in `first..=last` may have moved.
    #[inline(always)]
    pub fn shifted(&mut self, first: usize, last: usize) {
        if self.hints.is_empty() {
            return;
        }
        let blocks = last / BLOCK_SLOTS - first / BLOCK_SLOTS + 1;
        for block in 0..blocks.min(self.hints.len()) {
            let index = self.index(first + block * BLOCK_SLOTS);
            self.hints[index].digit = 0;
        }
    }

    /// Call when the table is emptied.
    pub fn forget(&mut self) {
        self.hints = Vec::new();
    }

    pub fn memory_bytes(&self) -> usize {
        size_of::<Hint>() * self.hints.capacity()
    }

    /// Whether every hint agrees with `locate`, which gives a fingerprint's count and last digit.
    pub fn agrees(
        &self,
        table: &Table<'_>,
        locate: impl Fn(u64) -> (u64, Option<(usize, u64)>),
    ) -> bool {
        self.hints.iter().filter(|hint| hint.count > 0).all(|hint| {
            let ((count, digit), room) = (locate(hint.fingerprint), hint.digit & ROOM);
            let placed =
                |(slot, most)| table.first_bit(slot) == hint.digit >> ROOM_BITS && room <= most;
            count == hint.count && (room == 0 || digit.is_some_and(placed))
        })
    }
}
