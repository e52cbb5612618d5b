//! Sources that change the items of another, a chunk at a time and with no branch on them.

use crate::{CHUNK, Item, Source};
use core::hint::select_unpredictable;

/// The items of a source with the counts that a function gives them. A count of 0 drops one.
pub struct Recounted<S, F>(pub S, pub F);

impl<S: Source<Item: Item>, F: FnMut(S::Item) -> u64> Source for Recounted<S, F> {
    type Item = S::Item;

    #[inline]
    fn fill(&mut self, chunk: &mut [S::Item; CHUNK]) -> usize {
        while let len @ 1.. = self.0.fill(chunk) {
            let mut kept = 0;
            for i in 0..len.min(CHUNK) {
                let (item, count) = (chunk[i], self.1(chunk[i]));
                chunk[kept % CHUNK] = item.with_count(count);
                kept += usize::from(count > 0);
            }
            if kept > 0 {
                return kept;
            }
        }
        0
    }
}

/// One item for each fingerprint of a source, with the count that a rule makes of all it had.
pub struct Folded<S: Source, F> {
    source: S,
    mask: u64,
    rule: F,
    /// The last item so far, whose fingerprint may go on in the next chunk.
    held: Option<S::Item>,
}

impl<S: Source, F> Folded<S, F> {
    /// Cuts the hashes of `source` to `fingerprint_bits`.
    pub fn new(source: S, fingerprint_bits: u32, rule: F) -> Self {
        Folded { source, mask: u64::MAX << (64 - fingerprint_bits), rule, held: None }
    }
}

impl<S: Source<Item: Item>, F: Fn(u64, u64) -> u64> Source for Folded<S, F> {
    type Item = S::Item;

    #[inline]
    fn fill(&mut self, chunk: &mut [S::Item; CHUNK]) -> usize {
        let mask = self.mask;
        let cut = |item: S::Item| item.with_hash(item.hash() & mask);
        while let len @ 1.. = self.source.fill(chunk) {
            let (mut held, mut done) = (self.held.unwrap_or(cut(chunk[0])), 0);
            for i in usize::from(self.held.is_none())..len.min(CHUNK) {
                let item = cut(chunk[i]);
                let goes_on = item.hash() == held.hash();
                chunk[done % CHUNK] = held;
                done += usize::from(!goes_on);
                let together = (self.rule)(held.count(), item.count());
                held = item.with_count(select_unpredictable(goes_on, together, item.count()));
            }
            self.held = Some(held);
            if done > 0 {
                return done;
            }
        }
        self.held.take().map(|last| chunk[0] = last).map_or(0, |()| 1)
    }
}
