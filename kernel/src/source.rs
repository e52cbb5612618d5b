//! Streams of items in ascending order: what reading a table gives, and what merges and the writer
//! take. They move a chunk at a time, so that the choice of back end is paid for once a chunk.

use core::ops::DerefMut;

/// How many items to move at a time: enough to hide a dispatch, and little of the L1 cache.
pub const CHUNK: usize = 256;

/// Items in ascending order, a chunk at a time.
pub trait Source {
    /// A hash, alone or with a count.
    type Item: Copy + Default;

    /// Writes the next items to the start of `chunk` and says how many. 0 means the end.
    fn fill(&mut self, chunk: &mut [Self::Item; CHUNK]) -> usize;

    /// How many items are still to come, if that is known.
    fn left(&self) -> Option<usize> {
        None
    }

    /// The items one at a time.
    fn items(self) -> Items<Self>
    where
        Self: Sized,
    {
        Items { source: self, chunk: [Self::Item::default(); CHUNK], next: 0, len: 0 }
    }
}

/// So that whoever takes a `Box<dyn Source>` or a `&mut dyn Source` is compiled only once.
impl<P: DerefMut<Target: Source>> Source for P {
    type Item = <P::Target as Source>::Item;

    fn fill(&mut self, chunk: &mut [Self::Item; CHUNK]) -> usize {
        (**self).fill(chunk)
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

impl<S: Source> Items<S> {
    /// The source, which has been read up to a chunk ahead.
    pub fn source_mut(&mut self) -> &mut S {
        &mut self.source
    }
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

    fn size_hint(&self) -> (usize, Option<usize>) {
        let left = self.source.left().map(|left| left + self.len - self.next);
        (left.unwrap_or(0), left)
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
