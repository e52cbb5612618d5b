//! Changes that are done whole or not at all.

use super::Filter;
use crate::contents::{Owned, Pause, Takes};
use crate::{Error, batch};

impl<C: Owned> Filter<C> {
    /// Runs a change to its end. `step` is given the [limit](Self::limit) on entries.
    #[inline]
    pub fn change<T>(
        &mut self,
        step: impl FnMut(&mut C, usize) -> Result<T, Pause>,
    ) -> Result<T, Error> {
        self.persist(self.terms.max_capacity, step).unwrap_or_else(|| Err(self.outline().full()))
    }

    /// If each of `items` is sure to be a new entry, refuses them or grows for them all at once.
    fn foresee(&mut self, items: usize) -> Result<(), Error> {
        match self.len().saturating_add(items) {
            needed if !C::COPIES || needed <= self.terms.capacity => Ok(()),
            needed if needed > self.terms.max_capacity => Err(self.outline().full()),
            needed => self.grow_for(needed),
        }
    }

    /// Adds all of `items` or none.
    pub fn add_items<I>(&mut self, items: &[I]) -> Result<(), Error>
    where
        C: Takes<I>,
    {
        self.foresee(items.len())?;
        let mut rest = items;
        self.change(|contents, limit| contents.add_each(&mut rest, limit))
            .inspect_err(|_| self.contents.remove_each(&items[..items.len() - rest.len()]))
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
        self.foresee(keys.len())?;
        batch::in_chunks(keys, &item, |done, items| {
            self.add_items(items).inspect_err(|_| _ = self.remove_keys(&keys[..done], &item))
        })
    }

    /// Takes out the item of each key. Says by how many the entries fell.
    pub fn remove_keys<K, I: Copy + Default>(&mut self, keys: &[K], item: impl Fn(&K) -> I) -> usize
    where
        C: Takes<I>,
    {
        let before = self.len();
        let Ok(()) = batch::in_chunks(keys, item, |_, items| {
            self.contents.remove_each(items);
            Ok::<_, core::convert::Infallible>(())
        });
        before - self.len()
    }
}
