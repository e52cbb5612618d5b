//! One shard's counts, in order, and merging a batch into them.

use super::{PAGE, Page, SHARD_BITS};
use crate::memory::{self, HEADROOM, lengthen, vec_for};
use rsqf_kernel::{OutOfMemory, sort_hashes, try_reserve};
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
fn gather(pages: &[Page], words: &mut Vec<u64>, more: usize) -> Result<(), OutOfMemory> {
    words.clear();
    try_reserve(words, pages.len() * PAGE + more)?;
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

    #[inline]
    pub fn count_of(&self, word: u64) -> u64 {
        count_of(word, &self.excess)
    }

    pub fn drop_below(&mut self, min_count: u64) {
        for page in &mut self.pages {
            page.retain(|&word| count_of(word, &self.excess) >= min_count);
        }
    }

    /// Adds a word above all the others.
    #[inline]
    pub fn push(&mut self, word: u64, count: u64) -> Result<(), cqf::Error> {
        if self.pages.last().is_none_or(|page| page.len() == PAGE) {
            memory::require(HEADROOM)?;
            try_reserve(&mut self.pages, 1)?;
            self.pages.push(vec_for(PAGE)?);
        }
        if count > COUNT {
            add_excess(&mut self.excess, word | COUNT, count - COUNT)?;
        }
        self.pages.last_mut().expect("it has room").push(word | count.min(COUNT));
        Ok(())
    }

    /// Adds 1 for each word of `batch`, which has no counts.
    pub fn add(&mut self, batch: Vec<Page>, scratch: &mut Scratch) -> Result<(), OutOfMemory> {
        if batch.is_empty() {
            return Ok(());
        }
        gather(&batch, &mut scratch.batch, 0)?;
        sort_hashes(&mut scratch.batch);
        gather(&self.pages, &mut scratch.old, WINDOW)?;
        let merged = merge(scratch, &mut self.excess)?;
        let (needed, mut spare) = (merged.len().div_ceil(PAGE), batch.into_iter());
        let more = needed - self.pages.len();
        try_reserve(&mut self.pages, more)?;
        for _ in 0..more {
            self.pages.push(spare.next().map_or_else(|| vec_for(PAGE), Ok)?);
        }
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
fn distinct<'a>(
    batch: &[u64],
    ends: &'a mut Vec<(u64, usize)>,
) -> Result<&'a [(u64, usize)], OutOfMemory> {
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
) -> Result<&'a [u64], OutOfMemory> {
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
fn add_excess(excess: &mut HashMap<u64, u64>, word: u64, more: u64) -> Result<(), OutOfMemory> {
    excess.try_reserve(1).map_err(|_| OutOfMemory { bytes: 32 * excess.len() as u64 })?;
    *excess.entry(word).or_default() += more;
    Ok(())
}
