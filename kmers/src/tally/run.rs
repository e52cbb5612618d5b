//! One shard's counts, in order, and merging a batch into them.

use super::{PAGE, Page, SHARD_BITS};
use crate::memory::{self, lengthen, reserve};
use crate::tape::Entry;
use anyhow::Result;
use rsqf_kernel::sort_hashes;
use std::collections::HashMap;
use std::hint::select_unpredictable as select;

/// The low bits of a word, which hold its count. When they are all set, the count may be larger.
const COUNT: u64 = (1 << SHARD_BITS) - 1;
/// How many old words a step of the merge looks at. It seldom needs to pass more.
const WINDOW: usize = 8;

/// Ascending words: the rest of a hash, and then a count.
#[derive(Default)]
pub struct Run {
    pages: Vec<Page>,
    /// How far counts have passed [`COUNT`], by their word.
    excess: HashMap<u64, u64>,
}

/// A thread's room to merge in.
#[derive(Default)]
pub struct Scratch {
    batch: Vec<u64>,
    ends: Vec<(u64, usize)>,
    old: Vec<u64>,
    merged: Vec<u64>,
}

/// Copies `pages` into `words`, with room for `more`.
fn gather(pages: &[Page], words: &mut Vec<u64>, more: usize) -> Result<()> {
    words.clear();
    reserve(words, pages.len() * PAGE + more)?;
    pages.iter().for_each(|page| words.extend_from_slice(page));
    Ok(())
}

impl Run {
    pub fn pages(&self) -> &[Page] {
        &self.pages
    }

    pub fn len(&self) -> usize {
        self.pages.iter().map(Vec::len).sum()
    }

    /// How many counts are too large for their words.
    pub fn large_counts(&self) -> usize {
        self.excess.len()
    }

    pub fn into_pages(self) -> Vec<Page> {
        self.pages
    }

    /// The entries of each page, in the shard of this number.
    pub fn pieces(&self, shard: usize) -> impl Iterator<Item = Vec<Entry>> {
        let top = (shard as u64) << (64 - SHARD_BITS);
        let entry = move |&word: &u64| (top | word >> SHARD_BITS, count_of(word, &self.excess));
        self.pages.iter().map(move |page| page.iter().map(entry).collect())
    }

    pub fn drop_below(&mut self, min_count: u64) {
        for page in &mut self.pages {
            page.retain(|&word| count_of(word, &self.excess) >= min_count);
        }
    }

    /// Adds 1 for each word of `batch`, which has no counts. It keeps the pages that it needs, and leaves
    /// the rest there.
    pub fn add(&mut self, batch: &mut Vec<Page>, scratch: &mut Scratch) -> Result<()> {
        if batch.is_empty() {
            return Ok(());
        }
        gather(batch, &mut scratch.batch, 0)?;
        sort_hashes(&mut scratch.batch);
        gather(&self.pages, &mut scratch.old, WINDOW)?;
        let merged = merge(scratch, &mut self.excess)?;
        let more = merged.len().div_ceil(PAGE) - self.pages.len();
        reserve(&mut self.pages, more)?;
        self.pages.extend(batch.drain(batch.len() - more..));
        for (page, words) in self.pages.iter_mut().zip(merged.chunks(PAGE)) {
            page.clear();
            page.extend_from_slice(words);
        }
        Ok(())
    }
}

#[inline]
fn count_of(word: u64, excess: &HashMap<u64, u64>) -> u64 {
    #[cold]
    fn large(word: u64, excess: &HashMap<u64, u64>) -> u64 {
        COUNT + excess.get(&word).unwrap_or(&0)
    }
    if word & COUNT == COUNT { large(word, excess) } else { word & COUNT }
}

/// Writes each distinct word of a sorted batch, with the index at which its copies end.
fn distinct<'a>(batch: &[u64], ends: &'a mut Vec<(u64, usize)>) -> Result<&'a [(u64, usize)]> {
    lengthen(ends, batch.len())?;
    let (ends, mut last, mut before) = (&mut ends[..], 0, batch[0]);
    for (end, &word) in (1..).zip(batch) {
        last += usize::from(word != before);
        (ends[last], before) = ((word, end), word);
    }
    Ok(&ends[..=last])
}

/// Merges the sorted batch into the old words, with no branch on whether a hash is new.
fn merge<'a>(
    Scratch { batch, ends, old, merged }: &'a mut Scratch,
    excess: &mut HashMap<u64, u64>,
) -> Result<&'a [u64]> {
    let (ends, old_len) = (distinct(batch, ends)?, old.len());
    old.extend([u64::MAX; WINDOW]);
    lengthen(merged, old.len() + ends.len())?;
    let (old, out) = (&old[..], &mut merged[..]);
    let (mut read, mut written, mut start) = (0, 0, 0);
    for &(word, end) in ends {
        // The old words up to this one go out. So do a few more, which will be overwritten.
        loop {
            let window: &[u64; WINDOW] = old[read..].first_chunk().expect("it is padded");
            out[written..written + WINDOW].copy_from_slice(window);
            let passed = count_up_to(window, word | COUNT).min(old_len - read);
            (read, written) = (read + passed, written + passed);
            if passed < WINDOW {
                break;
            }
        }
        // The next step does not wait for any of this.
        let last = old.get(read.wrapping_sub(1)).map_or(!word, |&last| last);
        let known = last & !COUNT == word;
        let count = select(known, last & COUNT, 0) + (end - start) as u64;
        if count > COUNT {
            add_excess(excess, word | COUNT, count - COUNT)?;
        }
        (written, start) = (written + usize::from(!known), end);
        out[written - 1] = word | count.min(COUNT);
    }
    let rest = &old[read..old_len];
    out[written..written + rest.len()].copy_from_slice(rest);
    Ok(&out[..written + rest.len()])
}

/// How many of the ascending `window` are at most `limit`. A plain sum compiles to slow vector code.
#[inline(always)]
fn count_up_to(window: &[u64; WINDOW], limit: u64) -> usize {
    (0..WINDOW).fold(0, |count, i| select(window[i] <= limit, i + 1, count))
}

#[cold]
fn add_excess(excess: &mut HashMap<u64, u64>, word: u64, more: u64) -> Result<()> {
    excess.try_reserve(1).map_err(|_| memory::refused())?;
    *excess.entry(word).or_default() += more;
    Ok(())
}
