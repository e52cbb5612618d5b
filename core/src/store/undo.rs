//! Undoing a change that fails part of the way. Every filter does it through an [`Undo`].
//!
//! A change that fails must leave the memory as it was too, and undoing it must not allocate. So the
//! first table that it replaces is kept until it ends. To undo it, that table comes back, and gives up
//! what had gone into it by then. Later tables are just dropped.
//!
//! What had gone in is known in one of three ways:
//!
//! - A batch still has its slice.
//! - A filter that was empty is cleared.
//! - Otherwise the hashes are noted in a *journal*, but only until there is an old table to go back to.
//!   When the journal has grown to half the table's size, the table itself is kept instead.

use super::{Growth, Store};
use crate::{Config, Contents, Fingerprinted, Layout, Pause, Result, Takes};
use alloc::vec::Vec;
use rsqf_kernel::try_reserve;

/// [`Takes::add_each`], or another way to add a batch.
pub type AddEach<'f, C, I> = &'f dyn Fn(&mut C, &mut &[I], usize) -> Result<(), Pause>;

/// Goes on with a change, while there are fewer entries than the limit that it is given. It says how
/// many items went in, and why it stopped.
type Step<'f, C> = &'f mut dyn FnMut(&mut C, usize) -> (usize, Result<(), Pause>);

/// How to bring a store back to what it was. Every call must be given that same store.
pub struct Undo<C> {
    config: Config,
    memory_bytes: usize,
    was_empty: bool,
    /// Why the contents have already refused the first item, if they have.
    pause: Option<Pause>,
    /// How many items have gone in.
    done: usize,
    /// The first contents to be replaced, and how many items they had taken.
    old: Option<(C, usize)>,
    journal: Vec<u64>,
}

impl<'a, C: Contents<'a>> Undo<C> {
    pub(crate) fn new(store: &Store<C>, pause: Option<Pause>) -> Self {
        let (memory_bytes, was_empty) = (store.contents.memory_bytes(), store.len() == 0);
        let (config, journal) = (store.config, Vec::new());
        Undo { config, memory_bytes, was_empty, pause, done: 0, old: None, journal }
    }

    fn keep(&mut self, replaced: Option<C>) {
        if self.old.is_none() {
            self.old = replaced.map(|old| (old, self.done));
        }
    }

    /// Runs `step`, and again after helping it whenever it pauses. Says whether it came to its end: it
    /// does not if it needs more than `quota` entries.
    pub(crate) fn run(
        &mut self,
        store: &mut Store<C>,
        quota: usize,
        step: Step<'_, C>,
    ) -> Result<bool> {
        loop {
            let (done, outcome) = match self.pause.take() {
                Some(pause) => (0, Err(pause)),
                None => step(&mut store.contents, C::Growth::limit_within(&store.config, quota)),
            };
            self.done += done;
            match outcome {
                Ok(()) => return Ok(true),
                Err(Pause::Limit) if store.len() >= quota => return Ok(false),
                Err(pause) => self.keep(store.help(pause, quota)?),
            }
        }
    }

    /// Adds items from `rest`, until it is empty or there are `quota` entries.
    pub(crate) fn add<I>(
        &mut self,
        store: &mut Store<C>,
        quota: usize,
        rest: &mut &[I],
        add_each: AddEach<'_, C, I>,
    ) -> Result<()> {
        let step = &mut |contents: &mut C, limit| {
            let before = rest.len();
            let outcome = add_each(contents, rest, limit);
            (before - rest.len(), outcome)
        };
        self.run(store, quota, step).map(drop)
    }

    /// Grows at once for `more` entries that are sure to come, as far as `quota` allows.
    pub(crate) fn foresee(
        &mut self,
        store: &mut Store<C>,
        quota: usize,
        more: usize,
    ) -> Result<()> {
        let needed = store.len().saturating_add(more).min(quota);
        store.grow_for(needed, quota).map(|replaced| self.keep(replaced))
    }

    /// Puts `new` in the place of the store.
    pub(crate) fn replace(&mut self, store: &mut Store<C>, new: Store<C>) {
        self.keep(Some(core::mem::replace(store, new).contents));
    }

    /// Undoes it all. `take_back` removes so many of the first items.
    pub(crate) fn roll_back(self, store: &mut Store<C>, take_back: impl FnOnce(&mut C, usize)) {
        let mut done = self.done;
        if let Some(old) = self.old {
            (store.contents, done) = old;
        }
        take_back(&mut store.contents, done);
        if store.contents.memory_bytes() > self.memory_bytes {
            store.contents.trim();
        }
        store.config = self.config;
    }
}

/// The calls that keep a journal.
impl<'a, C: Contents<'a> + Takes<u64>> Undo<C> {
    /// Makes room in the journal for `more` hashes, unless it is not needed. Says whether it is.
    fn start_noting(&mut self, store: &mut Store<C>, more: usize) -> Result<bool> {
        let is_long = size_of_val(&self.journal[..]) > store.contents.memory_bytes() / 2;
        if is_long && self.old.is_none() {
            let copy = store.contents.try_clone()?;
            self.keep(Some(core::mem::replace(&mut store.contents, copy)));
        }
        let is_needed = !self.was_empty && self.old.is_none();
        try_reserve(&mut self.journal, if is_needed { more } else { 0 })?;
        Ok(is_needed)
    }

    /// [`Self::add`] for hashes that the caller will not have again.
    pub(crate) fn add_noted(
        &mut self,
        store: &mut Store<C>,
        quota: usize,
        rest: &mut &[u64],
        add_each: AddEach<'_, C, u64>,
    ) -> Result<()> {
        let (all, is_noting) = (*rest, self.start_noting(store, rest.len())?);
        let outcome = self.add(store, quota, rest, add_each);
        self.journal.extend_from_slice(&all[..if is_noting { all.len() - rest.len() } else { 0 }]);
        outcome
    }

    /// [`Self::add_noted`] for the hashes that are not there yet. It writes those to `added`, which has
    /// room for all of `rest`, and says how many they are.
    pub(crate) fn add_absent(
        &mut self,
        store: &mut Store<C>,
        quota: usize,
        rest: &mut &[u64],
        added: &mut [u64],
    ) -> Result<usize>
    where
        C: Layout<'a>,
    {
        let (is_noting, mut len) = (self.start_noting(store, rest.len())?, 0);
        let outcome = self.run(store, quota, &mut |copies, limit| {
            let (more, outcome) = copies.add_absent(rest, limit, &mut added[len..]);
            len += more;
            (more, outcome)
        });
        self.journal.extend_from_slice(&added[..if is_noting { len } else { 0 }]);
        outcome.map(|_| len)
    }

    /// [`Self::roll_back`] from the journal.
    pub(crate) fn roll_back_noted(mut self, store: &mut Store<C>) {
        let (journal, was_empty) = (core::mem::take(&mut self.journal), self.was_empty);
        self.roll_back(store, |contents, done| match was_empty {
            true => contents.clear(),
            false => contents.take_each(&journal[..done]),
        });
    }
}
