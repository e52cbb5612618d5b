//! Reading a table in order.
//!
//! A [`Cursor`] steps through the used slots. A [`Source`] turns them into items a chunk at a time,
//! so that the choice of back end is paid for once a chunk.

use crate::arch::Cpu;
use crate::{BLOCK_SLOTS, Table};

/// How many items to move at a time: enough to hide a dispatch, and little of the L1 cache.
pub const CHUNK: usize = 256;

/// A used slot.
#[derive(Clone, Copy, Debug)]
pub struct Slot {
    /// Where it is.
    pub index: usize,
    /// The home of its run.
    pub quotient: usize,
    /// Whether its run ends with it.
    pub last: bool,
}

/// A position in a table. The default is the start.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cursor {
    /// The used slots still to come in the block that ends before `slots_end`.
    used: u64,
    runends: u64,
    slots_end: usize,
    /// The open runs at `slots_end`.
    open: usize,
    /// The homes of unfinished runs in the block that ends before `homes_end`.
    homes: u64,
    homes_end: usize,
}

impl Cursor {
    /// The next used slot of `table`.
    #[inline(always)]
    pub fn next(&mut self, cpu: impl Cpu, table: &Table<'_>) -> Option<Slot> {
        while self.used == 0 {
            crate::rarely();
            let block = table.block(self.slots_end / BLOCK_SLOTS)?;
            (self.used, self.runends) = (!block.empty(cpu, self.open), block.runends);
            self.open = block.open_after(self.open);
            self.slots_end += BLOCK_SLOTS;
        }
        while self.homes == 0 {
            crate::rarely();
            self.homes = table.block(self.homes_end / BLOCK_SLOTS)?.occupieds;
            self.homes_end += BLOCK_SLOTS;
        }
        let index = self.used.trailing_zeros() as usize;
        let quotient = self.homes_end - BLOCK_SLOTS + self.homes.trailing_zeros() as usize;
        let last = self.runends >> index & 1;
        self.used &= self.used - 1;
        // Drops the lowest home only at the end of its run, without a branch.
        self.homes &= self.homes - last;
        Some(Slot { index: self.slots_end - BLOCK_SLOTS + index, quotient, last: last != 0 })
    }
}

/// Items in ascending order, a chunk at a time.
pub trait Source {
    /// A hash, alone or with a count.
    type Item: Copy + Default;

    /// Writes the next items to the start of `chunk` and says how many. 0 means the end.
    fn fill(&mut self, chunk: &mut [Self::Item; CHUNK]) -> usize;

    /// The items one at a time.
    fn items(self) -> Items<Self>
    where
        Self: Sized,
    {
        Items { source: self, chunk: [Self::Item::default(); CHUNK], next: 0, len: 0 }
    }
}

/// A [`Source`] over a fused iterator.
pub struct Chunked<I>(pub I);

impl<I: Iterator<Item: Copy + Default>> Source for Chunked<I> {
    type Item = I::Item;

    #[inline]
    fn fill(&mut self, chunk: &mut [I::Item; CHUNK]) -> usize {
        chunk.iter_mut().zip(&mut self.0).map(|(slot, item)| *slot = item).count()
    }
}

/// An iterator over a [`Source`].
#[derive(Clone)]
pub struct Items<S: Source> {
    source: S,
    chunk: [S::Item; CHUNK],
    next: usize,
    len: usize,
}

impl<S: Source> Iterator for Items<S> {
    type Item = S::Item;

    #[inline]
    fn next(&mut self) -> Option<S::Item> {
        if self.next == self.len {
            (self.next, self.len) = (0, self.source.fill(&mut self.chunk));
            if self.len == 0 {
                return None;
            }
        }
        self.next += 1;
        Some(self.chunk[(self.next - 1) % CHUNK])
    }

    #[inline]
    fn fold<B, F: FnMut(B, S::Item) -> B>(mut self, mut state: B, mut step: F) -> B {
        loop {
            state = self.chunk[self.next..self.len].iter().copied().fold(state, &mut step);
            (self.next, self.len) = (0, self.source.fill(&mut self.chunk));
            if self.len == 0 {
                return state;
            }
        }
    }
}
