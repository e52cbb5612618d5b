//! Changes that are done whole or not at all.
//!
//! One that fails leaves the memory as it was too, and undoing it must not allocate. So the first
//! table that it replaces is kept until it ends. To undo it, that table comes back, and gives up
//! what had gone into it by then.

use super::{Filter, Terms};
use crate::contents::{Owned, Pause, Takes};
use crate::{Error, batch};
use core::cell::Cell;

/// A change under way.
pub(super) struct Change<'s, C> {
    pub store: &'s mut Filter<C>,
    terms: Terms,
    memory_bytes: usize,
    /// How many items have gone in.
    pub done: usize,
    /// The first contents to be replaced, and how many items they had taken.
    pub old: Option<(C, usize)>,
}

impl<'s, C: Owned> Change<'s, C> {
    pub fn new(store: &'s mut Filter<C>) -> Self {
        let (terms, memory_bytes) = (store.terms, store.contents.memory_bytes());
        Change { store, terms, memory_bytes, done: 0, old: None }
    }

    /// Runs `step` to its end. It says how many items went in each time, and why it stopped.
    pub fn run(
        &mut self,
        mut step: impl FnMut(&mut C, usize) -> (usize, Result<(), Pause>),
    ) -> Result<(), Error> {
        let done = Cell::from_mut(&mut self.done);
        let counting = |contents: &mut C, limit| {
            let (more, outcome) = step(contents, limit);
            done.set(done.get() + more);
            outcome
        };
        let retire = |old| _ = self.old.get_or_insert((old, done.get()));
        let outcome = self.store.persist(self.terms.max_capacity, counting, retire);
        outcome.unwrap_or_else(|| Err(self.store.outline().full()))
    }

    fn add<I>(&mut self, mut rest: &[I]) -> Result<(), Error>
    where
        C: Takes<I>,
    {
        self.run(|contents, limit| {
            let before = rest.len();
            let outcome = contents.add_each(&mut rest, limit);
            (before - rest.len(), outcome)
        })
    }

    /// If each of `items` is sure to be a new entry, refuses them or grows for them all at once.
    fn foresee(&mut self, items: usize) -> Result<(), Error> {
        match self.store.len().saturating_add(items) {
            needed if !C::COPIES || needed <= self.terms.capacity => {}
            needed if needed > self.terms.max_capacity => return Err(self.store.outline().full()),
            needed => self.old = self.store.grow_for(needed)?.map(|old| (old, 0)),
        }
        Ok(())
    }

    /// Undoes it all. `take_back` removes so many of the first items.
    pub fn undo(self, take_back: impl FnOnce(&mut C, usize)) {
        let mut done = self.done;
        if let Some(old) = self.old {
            (self.store.contents, done) = old;
        }
        take_back(&mut self.store.contents, done);
        if self.store.contents.memory_bytes() > self.memory_bytes {
            self.store.contents.trim();
        }
        self.store.terms = self.terms;
    }
}

impl<C: Owned> Filter<C> {
    /// Runs a change to one key. `step` is given the [limit](Self::limit) on entries.
    #[inline(always)]
    pub fn change<T>(
        &mut self,
        step: impl Fn(&mut C, usize) -> Result<T, Pause>,
    ) -> Result<T, Error> {
        let limit = if C::COPIES { self.terms.capacity } else { self.terms.max_capacity };
        step(&mut self.contents, limit).or_else(|pause| self.finish(pause, step))
    }

    #[cold]
    #[inline(never)]
    fn finish<T>(
        &mut self,
        pause: Pause,
        step: impl Fn(&mut C, usize) -> Result<T, Pause>,
    ) -> Result<T, Error> {
        let outcome = self.resume(Some(pause), self.terms.max_capacity, step);
        outcome.unwrap_or_else(|| Err(self.outline().full()))
    }

    /// Runs a change to one key, which may have paused `first`. `None` if it needs more than
    /// `quota` entries.
    pub(crate) fn resume<T>(
        &mut self,
        mut first: Option<Pause>,
        quota: usize,
        step: impl Fn(&mut C, usize) -> Result<T, Pause>,
    ) -> Option<Result<T, Error>> {
        let mut change = Change::new(self);
        let step =
            |contents: &mut C, limit| first.take().map_or_else(|| step(contents, limit), Err);
        let outcome =
            change.store.persist(quota, step, |old| _ = change.old.get_or_insert((old, 0)));
        if let Some(Err(_)) = outcome {
            change.undo(|_, _| ());
        }
        outcome
    }

    /// Adds all of `items` or none.
    pub fn add_items<I>(&mut self, items: &[I]) -> Result<(), Error>
    where
        C: Takes<I>,
    {
        let mut change = Change::new(self);
        let outcome = change.foresee(items.len()).and_then(|()| change.add(items));
        outcome.inspect_err(|_| change.undo(|contents, done| contents.remove_each(&items[..done])))
    }

    /// Adds the items of all `keys` or of none.
    pub fn add_keys<K, I: Copy + Default>(
        &mut self,
        keys: &[K],
        item: impl Fn(&K) -> I,
    ) -> Result<(), Error>
    where
        C: Takes<I>,
    {
        let mut change = Change::new(self);
        change.foresee(keys.len())?;
        batch::in_chunks(keys, &item, |_, items| change.add(items)).inspect_err(|_| {
            change.undo(|contents, done| remove_keys(contents, &keys[..done], item))
        })
    }

    /// Takes out the item of each key. Says by how many the entries fell.
    pub fn remove_keys<K, I: Copy + Default>(&mut self, keys: &[K], item: impl Fn(&K) -> I) -> usize
    where
        C: Takes<I>,
    {
        let before = self.len();
        remove_keys(&mut self.contents, keys, item);
        before - self.len()
    }
}

fn remove_keys<K, I: Copy + Default>(
    contents: &mut impl Takes<I>,
    keys: &[K],
    item: impl Fn(&K) -> I,
) {
    let Ok(()) = batch::in_chunks(keys, item, |_, items| {
        contents.remove_each(items);
        Ok::<_, core::convert::Infallible>(())
    });
}
