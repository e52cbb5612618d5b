//! Merging any number of ascending sources, through a binary tree of two-way merges.
//!
//! Each item passes one branch-free comparison for each level, where a heap would mispredict.
//!
//! Nodes are numbered as in a binary heap, and the last ones are the sources. With three:
//!
//! ```text
//! 1 ─┬─ 2 ─┬─ 4, the second source
//!    │     └─ 5, the third
//!    └─ 3, the first
//! ```

use crate::{CHUNK, Item, OutOfMemory, Source, try_reserve};
use alloc::vec::Vec;
use core::hint::select_unpredictable;

/// The items of several sources, ascending. Equal ones all stay.
pub struct Merged<S: Source> {
    sources: Vec<S>,
    /// Node `n` merges nodes `2n` and `2n + 1`; node 1 is the root, and the last are the sources.
    /// The items that node `n` has ready are at `n - 2`.
    ready: Vec<Ready<S::Item>>,
}

/// The items `next..len` of a node, which its parent has yet to take.
struct Ready<T> {
    chunk: [T; CHUNK],
    next: usize,
    len: usize,
}

impl<S: Source<Item: Item>> Merged<S> {
    /// Merges `sources`.
    pub fn new(sources: impl ExactSizeIterator<Item = S>) -> Result<Self, OutOfMemory> {
        let mut merged = Merged { sources: Vec::new(), ready: Vec::new() };
        let nodes = 2 * sources.len().saturating_sub(1);
        try_reserve(&mut merged.sources, sources.len())?;
        try_reserve(&mut merged.ready, nodes)?;
        merged.sources.extend(sources);
        merged.ready.resize_with(nodes, || Ready {
            chunk: [S::Item::default(); CHUNK],
            next: 0,
            len: 0,
        });
        Ok(merged)
    }

    /// The sources, which have been read a few chunks ahead.
    pub fn sources_mut(&mut self) -> &mut [S] {
        &mut self.sources
    }
}

/// Fills `chunk` from `node`. `ready` holds the chunks of the nodes from number `first` on.
fn fill_from<S: Source<Item: Item>>(
    sources: &mut [S],
    ready: &mut [Ready<S::Item>],
    first: usize,
    node: usize,
    chunk: &mut [S::Item; CHUNK],
) -> usize {
    if node >= sources.len() {
        return sources.get_mut(node - sources.len()).map_or(0, |source| source.fill(chunk));
    }
    let (children, deeper) = ready[2 * node - first..].split_at_mut(2);
    let mut filled = 0;
    while filled < CHUNK {
        for (number, child) in (2 * node..).zip(children.iter_mut()) {
            if child.next == child.len {
                child.len = fill_from(sources, deeper, 2 * node + 2, number, &mut child.chunk);
                child.next = 0;
            }
        }
        let [a, b] = [0, 1].map(|i| &children[i].chunk[children[i].next..children[i].len]);
        let (from_a, from_b) = merge_some(a, b, &mut chunk[filled..]);
        if from_a + from_b == 0 {
            break;
        }
        children[0].next += from_a;
        children[1].next += from_b;
        filled += from_a + from_b;
    }
    filled
}

/// Merges until a slice runs out, and says how much it took of each. An empty input has ended.
#[inline]
fn merge_some<T: Item>(a: &[T], b: &[T], out: &mut [T]) -> (usize, usize) {
    if a.is_empty() || b.is_empty() {
        let rest = if a.is_empty() { b } else { a };
        let len = rest.len().min(out.len());
        out[..len].copy_from_slice(&rest[..len]);
        return (len.min(a.len()), len.min(b.len()));
    }
    let (mut i, mut j) = (0, 0);
    for item in out {
        let (Some(&x), Some(&y)) = (a.get(i), b.get(j)) else { break };
        let from_b = y.hash() < x.hash();
        *item = select_unpredictable(from_b, y, x);
        (i, j) = (i + usize::from(!from_b), j + usize::from(from_b));
    }
    (i, j)
}

impl<S: Source<Item: Item>> Source for Merged<S> {
    type Item = S::Item;

    fn fill(&mut self, chunk: &mut [S::Item; CHUNK]) -> usize {
        fill_from(&mut self.sources, &mut self.ready, 2, 1, chunk)
    }
}
