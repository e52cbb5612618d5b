//! Counts while they are being gathered.
//!
//! Reads cover a genome many times, and changing a counter in a large table costs a cache miss and
//! a few mispredicted branches. So k-mers are held back by shard, and each shard takes them in a
//! sorted batch, by a merge that runs through memory in order. The shards end up in the order of
//! the table's hashes, which is all that is needed to write its file.
//!
//! Everything is kept in pages of one size, so that any page that is freed serves any other shard. When
//! no page is left, the shards go to disk in turn, one at a time. Each has then grown to nearly twice its
//! share of the memory, so it has summed more repeats than if all went together.

mod pool;
mod run;
mod spilled;
#[cfg(test)]
mod tests;

use crate::memory::{MIB, reserve};
use crate::output;
use crate::tape::{Entry, Spill};
use crate::threads::{self, lock};
use anyhow::Result;
use cqf::KeyOrder;
use pool::Pool;
use rsqf_kernel::arch::prefetch;
use run::{Run, Scratch};
use spilled::Spilled;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

/// So many top bits of a hash choose its shard. In the shard, their room holds the count.
const SHARD_BITS: u32 = 9;
const SHARDS: usize = 1 << SHARD_BITS;
/// The words in a page.
const PAGE: usize = 1024;
/// A shard holds back at least this many pages, or half as many as its run has. Shards take turns,
/// so that comes to a quarter more memory.
const LEAST_BATCH: usize = 2;

type Page = Vec<u64>;

/// How a tally divides its memory.
pub struct Sizes {
    pub threads: usize,
    pages: usize,
    /// The most counts that a run may have beside its pages.
    large_counts: usize,
}

impl Sizes {
    /// For `bytes` in all, and up to so many `threads`.
    pub fn within(bytes: usize, threads: usize) -> Sizes {
        // Each thread has a stack and the blocks of a merge. The rest is in shares: 32 for the pages,
        // one for the large counts, and one for each thread's scratch.
        let with = |threads: usize| {
            let share = bytes.saturating_sub(threads * 3 * MIB) / (33 + threads);
            Sizes {
                threads,
                pages: share / (8 * PAGE + 64) * 32,
                large_counts: share / SHARDS / 40,
            }
        };
        // Each thread also fills a page for each shard, and most pages must be left for the counts.
        let is_roomy = |sizes: &Sizes| sizes.pages >= 4 * SHARDS * sizes.threads;
        (2..=threads).rev().map(with).find(is_roomy).unwrap_or_else(|| with(1))
    }
}

/// Counts that many threads add to.
pub struct Tally<'s> {
    shards: Vec<Shard>,
    pool: Pool,
    large_counts: usize,
    spill: &'s Spill,
    /// The shard whose turn it is to go to disk.
    turn: AtomicUsize,
}

/// It has two locks, so that no thread waits to hand in a page while another merges.
struct Shard {
    held: Mutex<Held>,
    counts: Mutex<Counts>,
}

struct Held {
    /// Hashes, shifted up by [`SHARD_BITS`].
    pages: Vec<Page>,
    /// How many pages make the next batch.
    due: usize,
}

#[derive(Default)]
struct Counts {
    run: Run,
    spilled: Spilled,
}

impl<'s> Tally<'s> {
    pub fn new(sizes: &Sizes, spill: &'s Spill) -> Self {
        // Shards fill at one pace, so they take turns only if they start out of step.
        let shard = |number| Shard {
            held: Mutex::new(Held { pages: Vec::new(), due: LEAST_BATCH + number % 4 }),
            counts: Mutex::default(),
        };
        let (shards, pool) = ((0..SHARDS).map(shard).collect(), Pool::new(sizes.pages));
        Tally { shards, pool, large_counts: sizes.large_counts, spill, turn: 0.into() }
    }

    /// One thread's way in.
    pub fn feeder(&self, order: KeyOrder) -> Feeder<'_> {
        let pages = Box::new([const { Page::new() }; SHARDS]);
        Feeder { tally: self, order, pages, scratch: Scratch::default() }
    }

    fn hand_in(&self, number: usize, page: Page, scratch: &mut Scratch) -> Result<()> {
        let mut held = lock(&self.shards[number].held);
        reserve(&mut held.pages, 1)?;
        held.pages.push(page);
        if held.pages.len() < held.due {
            return Ok(());
        }
        let batch = std::mem::take(&mut held.pages);
        drop(held);
        // A run far past its share would need too large a scratch.
        self.update(number, batch, scratch, |Counts { run, .. }| {
            run.pages().len() > 2 * self.pool.limit / SHARDS
                || run.large_counts() > self.large_counts
        })
    }

    /// Merges `batch` into a shard's run, and sends that to disk if it then `goes`.
    fn update(
        &self,
        number: usize,
        mut batch: Vec<Page>,
        scratch: &mut Scratch,
        goes: impl FnOnce(&Counts) -> bool,
    ) -> Result<()> {
        let counts = &mut *lock(&self.shards[number].counts);
        counts.run.add(&mut batch, scratch)?;
        self.pool.give(batch)?;
        if !counts.run.pages().is_empty() && goes(counts) {
            counts.spilled.add(counts.run.pieces(number), self.spill)?;
            self.pool.give(std::mem::take(&mut counts.run).into_pages())?;
        }
        lock(&self.shards[number].held).due = LEAST_BATCH.max(counts.run.pages().len() / 2);
        Ok(())
    }

    fn take_held(&self, number: usize) -> Vec<Page> {
        std::mem::take(&mut lock(&self.shards[number].held).pages)
    }

    fn empty_page(&self, scratch: &mut Scratch) -> Result<Page> {
        // There are more pages than the feeders can hold, so this ends.
        loop {
            if let Some(page) = self.pool.take()? {
                return Ok(page);
            }
            let number = self.turn.fetch_add(1, Relaxed) % SHARDS;
            self.update(number, self.take_held(number), scratch, |_| true)?;
        }
    }

    /// Merges in all that is held back or spilled, and keeps the counts from `min_count` up.
    pub fn settle(self, min_count: u64, threads: usize) -> Result<Settled<'s>> {
        let (next, distinct) = (AtomicUsize::new(0), AtomicU64::new(0));
        let bar = output::progress("merging".into(), Some(SHARDS as u64), "{percent}%");
        threads::on_each(threads, || {
            let mut scratch = Scratch::default();
            while let number @ ..SHARDS = next.fetch_add(1, Relaxed) {
                let has_spilled = |counts: &Counts| !counts.spilled.is_empty();
                self.update(number, self.take_held(number), &mut scratch, has_spilled)?;
                let Counts { run, spilled } = &mut *lock(&self.shards[number].counts);
                distinct.fetch_add(run.len() as u64, Relaxed);
                if !spilled.is_empty() {
                    distinct.fetch_add(spilled.merge_all(min_count, self.spill)?, Relaxed);
                } else if min_count > 1 {
                    run.drop_below(min_count);
                }
                bar.inc(1);
            }
            Ok(())
        })?;
        let shards = self.shards.iter().map(|shard| std::mem::take(&mut *lock(&shard.counts)));
        Ok(Settled { shards: shards.collect(), spill: self.spill, distinct: distinct.into_inner() })
    }
}

/// A page that is being filled for each shard.
pub struct Feeder<'a> {
    tally: &'a Tally<'a>,
    order: KeyOrder,
    pages: Box<[Page; SHARDS]>,
    scratch: Scratch,
}

impl Feeder<'_> {
    /// Adds 1 for each key.
    pub fn add(&mut self, keys: &[u64]) -> Result<()> {
        let order = self.order;
        for &key in keys {
            let hash = order.hash(key).expect("a scanner's keys fit").to_bits();
            let number = (hash >> (64 - SHARD_BITS)) as usize;
            if self.pages[number].len() == self.pages[number].capacity() {
                self.turn_page(number)?;
            }
            let page = &mut self.pages[number];
            // A fresh page is not in cache, and the CPU cannot follow so many at once.
            prefetch::<u8>(bytemuck::cast_slice(page), size_of_val(&page[..]) + 128);
            page.push(hash << SHARD_BITS);
        }
        Ok(())
    }

    #[cold]
    fn turn_page(&mut self, number: usize) -> Result<()> {
        let full = std::mem::take(&mut self.pages[number]);
        if !full.is_empty() {
            self.tally.hand_in(number, full, &mut self.scratch)?;
        }
        self.tally.empty_page(&mut self.scratch).map(|page| self.pages[number] = page)
    }

    /// Hands in the pages that are partly full.
    pub fn finish(mut self) -> Result<()> {
        let mut pages = self.pages.into_iter().enumerate().filter(|(_, page)| !page.is_empty());
        pages.try_for_each(|(number, page)| self.tally.hand_in(number, page, &mut self.scratch))
    }
}

/// The counts of all k-mers. Each shard's are in its run, or on one tape.
pub struct Settled<'s> {
    shards: Vec<Counts>,
    spill: &'s Spill,
    /// The k-mers that were seen, kept or not.
    pub distinct: u64,
}

impl Settled<'_> {
    /// The entries, ascending, some at a time.
    pub fn pieces(&self) -> impl Iterator<Item = Vec<Entry>> {
        self.shards.iter().enumerate().flat_map(|(number, Counts { run, spilled })| {
            run.pieces(number).chain(spilled.pieces(self.spill))
        })
    }
}
