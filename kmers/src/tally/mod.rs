//! Counts while they are being gathered.
//!
//! Reads cover a genome many times, and changing a counter in a large table costs a cache miss and
//! a few mispredicted branches. So k-mers are held back by shard, and each shard takes them in a
//! sorted batch, by a merge that runs through memory in order. The shards end up in the order of
//! the table's hashes, which is all that is needed to write its file.
//!
//! Everything is kept in pages of one size, so that any page that is freed serves any other shard.

mod run;

use crate::memory::{self, HEADROOM, vec_for};
use cqf::Error;
use cqf::sorted::Mixer;
use rsqf_kernel::arch::prefetch;
use rsqf_kernel::try_reserve;
use run::{Run, Scratch};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard};

/// So many top bits of a hash choose its shard. In the shard, their room holds the count.
const SHARD_BITS: u32 = 9;
const SHARDS: usize = 1 << SHARD_BITS;
/// The words in a page.
const PAGE: usize = 1024;
/// A shard holds back at least this many pages, or half as many as its run has. Shards take turns,
/// so that comes to a quarter more memory.
const LEAST_BATCH: usize = 2;

type Page = Vec<u64>;

/// Counts that many threads add to.
pub struct Tally {
    shards: Vec<Shard>,
    /// How many shards have been given to a thread to settle.
    settling: AtomicUsize,
}

/// It has two locks, so that no thread waits to hand in a page while another merges.
struct Shard {
    held: Mutex<Held>,
    run: Mutex<Run>,
}

struct Held {
    /// Hashes, shifted up by [`SHARD_BITS`].
    pages: Vec<Page>,
    /// How many pages make the next batch.
    due: usize,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("no thread panics")
}

impl Tally {
    pub fn new() -> Self {
        // Shards fill at one pace, so they take turns only if they start out of step.
        let shard = |number| Shard {
            held: Mutex::new(Held { pages: Vec::new(), due: LEAST_BATCH + number % 4 }),
            run: Mutex::default(),
        };
        Tally { shards: (0..SHARDS).map(shard).collect(), settling: AtomicUsize::new(0) }
    }

    /// One thread's way in.
    pub fn feeder(&self, mixer: Mixer) -> Result<Feeder<'_>, Error> {
        memory::require(HEADROOM)?;
        let pages = Box::new([const { Page::new() }; SHARDS]);
        Ok(Feeder { tally: self, mixer, pages, scratch: Scratch::default() })
    }

    /// Merges in all that is held back. Every feeder must have finished. Threads may share the work.
    pub fn settle(&self) -> Result<(), Error> {
        let mut scratch = Scratch::default();
        while let Some(shard) = self.shards.get(self.settling.fetch_add(1, Ordering::Relaxed)) {
            let batch = std::mem::take(&mut lock(&shard.held).pages);
            lock(&shard.run).add(batch, &mut scratch)?;
        }
        Ok(())
    }

    /// The counts, once it has settled.
    pub fn into_counts(self) -> Counts {
        Counts(self.shards.iter().map(|shard| std::mem::take(&mut *lock(&shard.run))).collect())
    }

    fn hand_in(&self, number: usize, page: Page, scratch: &mut Scratch) -> Result<(), Error> {
        let shard = &self.shards[number];
        let mut held = lock(&shard.held);
        try_reserve(&mut held.pages, 1)?;
        held.pages.push(page);
        if held.pages.len() < held.due {
            return Ok(());
        }
        let batch = std::mem::take(&mut held.pages);
        drop(held);
        let mut run = lock(&shard.run);
        run.add(batch, scratch)?;
        lock(&shard.held).due = LEAST_BATCH.max(run.pages().len() / 2);
        Ok(())
    }
}

/// A page that is being filled for each shard.
pub struct Feeder<'a> {
    tally: &'a Tally,
    mixer: Mixer,
    pages: Box<[Page; SHARDS]>,
    scratch: Scratch,
}

impl Feeder<'_> {
    /// Adds 1 for each key.
    pub fn add(&mut self, keys: &[u64]) -> Result<(), Error> {
        // Pages are small, so the last of the memory would go to them, with none left to say so.
        memory::require(HEADROOM)?;
        let mixer = self.mixer;
        for &key in keys {
            let hash = mixer.hash(key);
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
    fn turn_page(&mut self, number: usize) -> Result<(), Error> {
        let full = std::mem::replace(&mut self.pages[number], vec_for(PAGE)?);
        if full.is_empty() { Ok(()) } else { self.tally.hand_in(number, full, &mut self.scratch) }
    }

    /// Hands in the pages that are partly full.
    pub fn finish(mut self) -> Result<(), Error> {
        let mut pages = self.pages.into_iter().enumerate().filter(|(_, page)| !page.is_empty());
        pages.try_for_each(|(number, page)| self.tally.hand_in(number, page, &mut self.scratch))
    }
}

/// The counts of all k-mers.
pub struct Counts(Vec<Run>);

impl Counts {
    pub(crate) fn new() -> Self {
        Counts((0..SHARDS).map(|_| Run::default()).collect())
    }

    /// Adds a hash above all the others.
    #[inline]
    pub(crate) fn push(&mut self, hash: u64, count: u64) -> Result<(), Error> {
        self.0[(hash >> (64 - SHARD_BITS)) as usize].push(hash << SHARD_BITS, count)
    }

    /// Each `(hash, count)`, ascending.
    pub fn entries(&self) -> impl Iterator<Item = (u64, u64)> {
        let pages = (0u64..).zip(&self.0).flat_map(|(number, run)| {
            run.pages().iter().map(move |page| (number << (64 - SHARD_BITS), run, page.iter()))
        });
        // Flattening once more would make `next` too large to inline.
        let (mut pages, mut current) = (pages, (0, &self.0[0], [].iter()));
        std::iter::from_fn(
            #[inline(always)]
            move || loop {
                if let (top, run, Some(&word)) = (current.0, current.1, current.2.next()) {
                    return Some((top | word >> SHARD_BITS, run.count_of(word)));
                }
                current = pages.next()?;
            },
        )
    }

    pub(crate) fn len(&self) -> usize {
        self.0.iter().map(Run::len).sum()
    }

    pub(crate) fn drop_below(&mut self, min_count: u64) {
        if min_count > 1 {
            self.0.iter_mut().for_each(|run| run.drop_below(min_count));
        }
    }
}
