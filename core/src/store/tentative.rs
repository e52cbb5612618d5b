//! One store's part in a change to several, which is undone if another's part fails.
//!
//! As in `streams`, what goes in is noted in a journal until there is an old table to go back to.

use super::{Filter, Terms};
use crate::contents::{Pause, Takes};
use crate::sizing::MAX_CAPACITY;
use crate::{Error, Kind};
use alloc::vec::Vec;
use rsqf_kernel::try_reserve;

/// How to bring a store of copies back to what it was. Every call must be given that same store.
pub struct Tentative<C> {
    terms: Terms,
    old: Option<C>,
    journal: Vec<u64>,
}

/// How a store grows for a change, in place of its own terms. Its maximum follows its capacity.
#[derive(Clone, Copy)]
pub struct Allowance {
    /// The kind whose steps of growth it takes.
    pub kind: &'static Kind,
    /// The most entries that it may have. Only crowds give it room for more.
    pub quota: usize,
    /// How many it is sure to have in the end, so that it can take several steps at once.
    pub foreseen: usize,
}

impl<C: Takes<u64>> Tentative<C> {
    pub fn new(store: &Filter<C>) -> Self {
        Tentative { terms: store.terms, old: None, journal: Vec::new() }
    }

    /// Adds from `rest` until it is empty or the quota is reached. `step` is as for
    /// [`Filter::add_some`], but may be given too little room to write what it adds.
    pub fn add(
        &mut self,
        store: &mut Filter<C>,
        rest: &mut &[u64],
        allowance: Allowance,
        mut step: impl FnMut(&mut C, &mut &[u64], usize, &mut [u64]) -> (usize, Result<(), Pause>),
    ) -> Result<(), Error> {
        loop {
            let (noted, limit) = (self.journal.len(), store.limit(allowance.quota));
            let room = if self.old.is_none() { rest.len() } else { 0 };
            try_reserve(&mut self.journal, room)?;
            self.journal.resize(noted + room, 0);
            let (added, outcome) =
                step(&mut store.contents, rest, limit, &mut self.journal[noted..]);
            self.journal.truncate(noted + added.min(room));
            let replaced = match outcome {
                Ok(()) => return Ok(()),
                Err(Pause::Limit) if store.len() >= allowance.quota => return Ok(()),
                Err(Pause::Limit) => {
                    let needed = allowance.foreseen.max(store.len() + 1);
                    let room = allowance.kind.grown(store.terms.capacity, needed);
                    store.move_to(room.min(allowance.quota))
                }
                Err(pause) => {
                    store.terms.max_capacity = MAX_CAPACITY;
                    store.help(pause)
                }
            };
            store.terms.max_capacity = store.terms.capacity;
            let replaced = replaced?;
            self.old = self.old.take().or(replaced);
        }
    }

    /// Puts `new` in the place of the store.
    pub fn replace(&mut self, store: &mut Filter<C>, new: Filter<C>) {
        self.old.get_or_insert(core::mem::replace(store, new).contents);
    }

    /// Undoes it all, with no allocation. It may then be used again.
    pub fn undo(&mut self, store: &mut Filter<C>) {
        if let Some(old) = self.old.take() {
            store.contents = old;
        }
        store.contents.remove_each(&core::mem::take(&mut self.journal));
        store.terms = self.terms;
    }
}
