//! Changes that are done whole or not at all, though their items come only once.
//!
//! A batch is undone from its slice. Here, what went in is noted in a journal, but only until the
//! change has an old table to go back to. When the journal has grown to half the table's size, the
//! table itself is kept instead. A filter that was empty needs neither.

use super::Filter;
use super::changes::Change;
use crate::Error;
use crate::batch::CHUNK;
use crate::contents::{Pause, Takes};
use alloc::vec::Vec;
use rsqf_kernel::try_reserve;

impl<C: Takes<u64>> Filter<C> {
    /// Adds each hash that `next` writes to a buffer, until it writes none.
    pub fn add_stream(
        &mut self,
        next: impl FnMut(&mut [u64; CHUNK]) -> Result<usize, Error>,
    ) -> Result<(), Error> {
        let step = |contents: &mut C, rest: &mut &[u64], limit, added: &mut [u64]| {
            let (all, outcome) = (*rest, contents.add_each(rest, limit));
            let taken = all.len() - rest.len();
            added[..taken].copy_from_slice(&all[..taken]);
            (taken, outcome)
        };
        self.add_some(next, step).map(drop)
    }

    /// [`Self::add_stream`] through `step`, which may pass some over. It writes those that it adds
    /// to its last argument, and says how many. Returns their number in all.
    pub fn add_some(
        &mut self,
        mut next: impl FnMut(&mut [u64; CHUNK]) -> Result<usize, Error>,
        step: impl Fn(&mut C, &mut &[u64], usize, &mut [u64]) -> (usize, Result<(), Pause>),
    ) -> Result<usize, Error> {
        let (was_empty, mut change, mut journal) = (self.len() == 0, Change::new(self), Vec::new());
        let (mut hashes, mut added) = ([0; CHUNK], [0; CHUNK]);
        let mut run = || {
            while let len @ 1.. = next(&mut hashes)? {
                let noting = !was_empty && change.needs_journal(size_of_val(&journal[..]))?;
                try_reserve(&mut journal, if noting { len } else { 0 })?;
                let (mut rest, mut noted) = (&hashes[..len], 0);
                let outcome = change.run(|contents, limit| {
                    let (more, outcome) = step(contents, &mut rest, limit, &mut added[noted..]);
                    noted += more;
                    (more, outcome)
                });
                journal.extend_from_slice(&added[..if noting { noted } else { 0 }]);
                outcome?;
            }
            Ok(change.done)
        };
        run().inspect_err(|_| {
            change.undo(|contents, done| match was_empty {
                true => contents.clear(),
                false => contents.remove_each(&journal[..done]),
            });
        })
    }
}

impl<C: Takes<u64>> Change<'_, C> {
    /// Whether a journal that has so many bytes must go on.
    fn needs_journal(&mut self, bytes: usize) -> Result<bool, Error> {
        if self.old.is_none() && bytes > self.store.contents.memory_bytes() / 2 {
            let copy = self.store.contents.to_owned()?;
            self.old = Some((core::mem::replace(&mut self.store.contents, copy), self.done));
        }
        Ok(self.old.is_none())
    }
}
