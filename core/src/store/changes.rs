//! Changes to one key, to a batch and to a stream of them. Each is done whole or not at all.

use super::undo::AddEach;
use super::{Growth, Store, Undo};
use crate::batch::{self, Apply, Batch, PIECE, Stream};
use crate::tally::Tally;
use crate::{Contents, Fingerprinted, Pause, Result, Takes};

impl<'a, C: Contents<'a>> Store<C> {
    /// Runs a change to one key. `step` is given the [limit](Growth::limit) on entries.
    ///
    /// It nearly always succeeds at once. Only if it pauses is there anything to undo.
    #[inline(always)]
    pub(crate) fn change<T: Default>(
        &mut self,
        step: impl Fn(&mut C, usize) -> Result<T, Pause>,
    ) -> Result<T> {
        let limit = C::Growth::limit(&self.config);
        step(&mut self.contents, limit).or_else(|pause| self.finish(pause, step))
    }

    #[cold]
    #[inline(never)]
    fn finish<T: Default>(
        &mut self,
        pause: Pause,
        step: impl Fn(&mut C, usize) -> Result<T, Pause>,
    ) -> Result<T> {
        let mut result = T::default();
        let step = &mut |contents: &mut C, limit| step(contents, limit).map(|done| result = done);
        match self.resume(Some(pause), self.config.max_capacity, step)? {
            true => Ok(result),
            false => Err(self.config.full()),
        }
    }

    /// Goes on with a change to one key, which may have met a `pause`. Says whether it is done: it is
    /// not if it needs more than `quota` entries.
    pub(crate) fn resume(
        &mut self,
        pause: Option<Pause>,
        quota: usize,
        step: &mut dyn FnMut(&mut C, usize) -> Result<(), Pause>,
    ) -> Result<bool> {
        let mut undo = Undo::new(self, pause);
        let outcome = undo.run(self, quota, &mut |contents, limit| (0, step(contents, limit)));
        outcome.inspect_err(|_| undo.roll_back(self, |_, _| ()))
    }

    /// Fails unless a change that was allowed the maximum has left nothing in `rest`.
    pub(crate) fn check_done<I>(&self, rest: &[I]) -> Result<()> {
        if rest.is_empty() { Ok(()) } else { Err(self.config.full()) }
    }

    /// Adds all of `batch` or none.
    pub(crate) fn add_batch<I: Copy + Default>(
        &mut self,
        batch: &dyn Batch<I>,
        add_each: AddEach<'_, C, I>,
    ) -> Result<()>
    where
        C: Takes<I>,
    {
        self.add_pieces(batch.len(), None, &mut |apply| batch::try_for_each(batch, apply), add_each)
    }

    /// [`Self::add_batch`] for counts of 1, which are summed first if many repeat.
    pub(crate) fn add_ones(&mut self, batch: &dyn Batch<u64>) -> Result<()>
    where
        C: Takes<u64> + Takes<(u64, u64)>,
    {
        match Tally::new(batch) {
            Some(mut tally) => self.add_pieces(
                batch.len(),
                None,
                &mut |apply| tally.try_for_each(apply),
                &C::add_each,
            ),
            None => self.add_batch(batch, &C::add_each),
        }
    }

    /// Adds all that `pieces` gives for so many `keys`, or none. `pause` is as in [`Undo`].
    pub(crate) fn add_pieces<I>(
        &mut self,
        keys: usize,
        pause: Option<Pause>,
        pieces: &mut dyn FnMut(Apply<'_, I>) -> Result<()>,
        add_each: AddEach<'_, C, I>,
    ) -> Result<()>
    where
        C: Takes<I>,
    {
        let (max, new) = (self.config.max_capacity, C::Growth::least_entries(keys));
        if new > max - self.len() {
            return Err(self.config.full());
        }
        let mut undo = Undo::new(self, pause);
        undo.foresee(self, max, new)?;
        let outcome = pieces(&mut |_, mut rest| {
            undo.add(self, max, &mut rest, add_each).and_then(|()| self.check_done(rest))
        });
        outcome.inspect_err(|_| {
            // An error is the only way to stop `pieces` after the last item that was added.
            let enough = self.config.full();
            undo.roll_back(self, |contents, done| {
                _ = pieces(&mut |start, items| {
                    contents.take_each(&items[..items.len().min(done - start)]);
                    if start + items.len() < done { Ok(()) } else { Err(enough.clone()) }
                });
            })
        })
    }

    /// Adds all the hashes that `next` gives, or none.
    pub(crate) fn add_stream(
        &mut self,
        next: Stream<'_>,
        add_each: AddEach<'_, C, u64>,
    ) -> Result<()>
    where
        C: Takes<u64>,
    {
        let (mut undo, mut hashes) = (Undo::new(self, None), [0; PIECE]);
        let mut run = || {
            while let len @ 1.. = next(&mut hashes)? {
                let rest = &mut &hashes[..len];
                undo.add_noted(self, self.config.max_capacity, rest, add_each)?;
                self.check_done(rest)?;
            }
            Ok(())
        };
        run().inspect_err(|_| undo.roll_back_noted(self))
    }

    /// Takes out each item of `batch`. Says by how many the entries fell.
    pub(crate) fn remove_batch<I: Copy + Default>(&mut self, batch: &dyn Batch<I>) -> usize
    where
        C: Takes<I>,
    {
        let before = self.len();
        batch::for_each(batch, |_, items| self.contents.take_each(items));
        before - self.len()
    }

    /// [`Self::remove_batch`] in the same way.
    pub(crate) fn remove_ones(&mut self, batch: &dyn Batch<u64>)
    where
        C: Takes<u64> + Takes<(u64, u64)>,
    {
        let Some(mut tally) = Tally::new(batch) else {
            self.remove_batch(batch);
            return;
        };
        _ = tally.try_for_each(&mut |_, sums| {
            self.contents.take_each(sums);
            Ok(())
        });
    }
}
