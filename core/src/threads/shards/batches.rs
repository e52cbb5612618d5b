//! Batches on a sharded filter: group the keys by shard, then take each lock once.
//!
//! The locks that are free are taken first. A counting add sums its repeats before it takes any, so a hot key
//! holds its shard no longer than a cold one.

use super::Shards;
use crate::batch::{self, Batch};
use crate::membership::mark;
use crate::store::Undo;
use crate::threads::locks::MAX_SHARDS;
use crate::threads::partial::ROUND;
use crate::threads::split::Split;
use crate::vectors::filled;
use crate::{Contents, Error, Layout, Pause, Result, Takes};
use alloc::vec::Vec;
use core::ops::Range;
use rsqf_kernel::arch::try_box;
use rsqf_kernel::{Item, with_room};

/// Works through a shard's items as [`Takes::add_each`] does. It may also answer each, from the start of
/// the last slice on.
type Apply<'f, C, I> =
    &'f mut dyn FnMut(&mut C, &mut &[I], usize, &mut [bool]) -> Result<(), Pause>;

/// Where each shard's items that are still to be done lie.
struct Groups {
    starts: [usize; MAX_SHARDS],
    ends: [usize; MAX_SHARDS],
}

impl Groups {
    fn of(&self, shard: usize) -> Range<usize> {
        self.starts[shard]..self.ends[shard]
    }
}

impl Split {
    /// Copies `items` into `grouped` in shard order, as the shards know them.
    #[inline]
    fn group<I: Item>(self, items: &[I], grouped: &mut [I]) -> Groups {
        let mut next = self.census(items.iter().copied());
        next.iter_mut().fold(0, |start, count| start + core::mem::replace(count, start));
        let starts = next;
        for &item in items {
            let at = &mut next[self.shard(item.hash())];
            grouped[*at] = self.local(item);
            *at += 1;
        }
        Groups { starts, ends: next }
    }

    /// Puts the `replies` to groups that start at `next` back in the order of their `items`.
    #[inline]
    fn ungroup<A: Copy>(
        self,
        items: &[impl Item],
        mut next: [usize; MAX_SHARDS],
        replies: &[A],
        answers: &mut [A],
    ) {
        for (answer, item) in answers.iter_mut().zip(items) {
            let at = &mut next[self.shard(item.hash())];
            (*answer, *at) = (replies[*at], *at + 1);
        }
    }
}

impl<C: Contents<'static>> Shards<C> {
    /// Whether a batch of `len` keys is faster key by key.
    #[inline]
    pub fn is_few(&self, len: usize) -> bool {
        len < self.least_batch
    }

    /// The shards in the order that a batch visits them: twice, first without waiting. Threads
    /// start at different ones.
    fn visits(&self, hash: u64) -> impl Iterator<Item = (usize, bool)> {
        let (first, count) = (self.split.shard(hash), self.tables.len());
        (0..2 * count).map(move |i| ((first + i) % count, i >= count))
    }

    /// Answers `batch` through `ask`, taking each lock once a round.
    #[track_caller]
    pub fn read_batch<A: Copy + Default>(
        &self,
        batch: &dyn Batch<u64>,
        answers: &mut [A],
        ask: fn(&C, &[u64], &mut [A]),
    ) {
        batch::check_lengths(batch.len(), answers.len());
        let round = batch.len().min(ROUND);
        let (Ok(mut hashes), Ok(mut grouped), Ok(mut replies)) =
            (filled(0, round), filled(0, round), filled(A::default(), round))
        else {
            // Out of memory, and there is no error to return.
            return batch::for_each(batch, |start, hashes| {
                for (&hash, answer) in hashes.iter().zip(answers[start..].chunks_mut(1)) {
                    self.read(hash, |contents, hash| ask(contents, &[hash], answer));
                }
            });
        };
        for (start, answers) in (0..).step_by(ROUND).zip(answers.chunks_mut(ROUND)) {
            let hashes = &mut hashes[..answers.len()];
            batch.fill(start, hashes);
            let mut groups = self.split.group(hashes, &mut grouped);
            let starts = groups.starts;
            for (number, wait) in self.visits(hashes[0]) {
                let (tables, range) = (&self.tables, groups.of(number));
                if !range.is_empty()
                    && let Some(shard) =
                        if wait { Some(tables.read(number)) } else { tables.try_read(number) }
                {
                    groups.starts[number] = range.end;
                    ask(&shard.contents, &grouped[range.clone()], &mut replies[range]);
                }
            }
            self.split.ungroup(hashes, starts, &replies, answers);
        }
    }

    /// Adds the items of `batch`.
    pub fn add_batch<I: Item>(&self, batch: &dyn Batch<I>) -> Result<()>
    where
        C: Takes<I>,
    {
        self.write_batch(batch, None, &mut [], &mut |contents, rest, limit, _| {
            contents.add_each(rest, limit)
        })
    }

    /// Adds counts of 1. Their repeats are summed before any lock is taken.
    pub fn add_ones(&self, batch: &dyn Batch<(u64, u64)>) -> Result<()>
    where
        C: Takes<(u64, u64)>,
    {
        self.write_batch(batch, Some(sum_repeats), &mut [], &mut |contents, rest, limit, _| {
            contents.add_each(rest, limit)
        })
    }

    /// Adds the hashes that are not there yet, and says how many. `new` is told which, unless it is
    /// empty. It must start all `false`.
    pub fn add_absent(&self, batch: &dyn Batch<u64>, new: &mut [bool]) -> Result<usize>
    where
        C: Layout<'static>,
    {
        let (mut added, mut count) = (filled(0, new.len().min(ROUND))?, 0);
        self.write_batch(batch, None, new, &mut |copies, rest, limit, new| {
            let (all, (more, outcome)) = (*rest, copies.add_absent(rest, limit, &mut added));
            mark(&all[..all.len() - rest.len()], added.get(..more).unwrap_or_default(), new);
            count += more;
            outcome
        })?;
        Ok(count)
    }

    /// Takes out each item of `batch`. Says by how many the entries fell.
    pub fn take_batch<I: Item>(&self, batch: &dyn Batch<I>) -> usize
    where
        C: Takes<I>,
    {
        let mut removed = 0;
        let mut remove = |contents: &mut C, items: &[I]| {
            let before = contents.len();
            contents.take_each(items);
            removed += before - contents.len();
        };
        let outcome = self.write_batch(batch, None, &mut [], &mut |contents, rest, _, _| {
            remove(contents, core::mem::take(rest));
            Ok(())
        });
        if outcome.is_err() {
            // Out of memory before anything was done, and there is no error to return.
            batch::for_each(batch, |_, items| {
                for item in items {
                    self.shrink(item.hash(), |contents, hash| {
                        remove(contents, &[item.with_hash(hash)])
                    });
                }
            });
        }
        removed
    }

    /// Applies `batch`, taking each lock once a round. `answers` is empty unless `apply` gives some.
    /// First `fold` may join some of a round's items: it moves what is left to the front, and says how many.
    fn write_batch<I: Item>(
        &self,
        batch: &dyn Batch<I>,
        fold: Option<fn(&mut [I]) -> usize>,
        answers: &mut [bool],
        apply: Apply<'_, C, I>,
    ) -> Result<()> {
        let round = batch.len().min(ROUND);
        let (mut items, mut grouped) = (filled(I::default(), round)?, filled(I::default(), round)?);
        let mut replies = filled(false, round.min(answers.len()))?;
        // These are reserved now, so that running out of memory can itself be reported.
        let (mut applied, owed, mut cause) =
            (with_room(batch.len())?, with_room(round)?, try_box(Error::NotAFilter)?);
        for start in (0..batch.len()).step_by(ROUND) {
            let items = &mut items[..ROUND.min(batch.len() - start)];
            batch.fill(start, items);
            let len = fold.map_or(items.len(), |fold| fold(items));
            let mut groups = self.split.group(&items[..len], &mut grouped);
            let starts = groups.starts;
            replies.fill(false);
            let outcome =
                self.write_groups(items[0].hash(), &mut groups, (&grouped, &mut replies), apply);
            self.split.ungroup(
                items,
                starts,
                &replies,
                answers.get_mut(start..).unwrap_or_default(),
            );
            if let Err(error) = outcome {
                let left = (0..self.tables.len()).flat_map(|n| {
                    grouped[groups.of(n)].iter().map(move |&item| self.split.global(n, item))
                });
                let left = items.iter_mut().zip(left).map(|(slot, item)| *slot = item).count();
                let all = &mut grouped[..items.len()];
                batch.fill(start, all);
                applied.resize(start, true);
                mark_applied(all, &mut items[..left], owed, &mut applied);
                *cause = error;
                return Err(Error::PartialBatch { applied, cause });
            }
        }
        Ok(())
    }

    fn write_groups<I>(
        &self,
        first_hash: u64,
        groups: &mut Groups,
        (grouped, replies): (&[I], &mut [bool]),
        apply: Apply<'_, C, I>,
    ) -> Result<()> {
        for (number, wait) in self.visits(first_hash) {
            let (tables, mut rest, end) =
                (&self.tables, &grouped[groups.of(number)], groups.ends[number]);
            if !rest.is_empty()
                && let Some(mut shard) =
                    if wait { Some(tables.write(number)) } else { tables.try_write(number) }
            {
                // Other threads may have seen what is done, so none of it is ever rolled back.
                let outcome = self.persist(&mut shard, rest.len(), &mut |shard, quota| {
                    Undo::new(shard, None).run(shard, quota, &mut |contents, limit| {
                        let replies = replies.get_mut(end - rest.len()..).unwrap_or_default();
                        (0, apply(contents, &mut rest, limit, replies))
                    })
                });
                groups.starts[number] = end - rest.len();
                outcome?;
            }
        }
        Ok(())
    }
}

/// Sums the counts of 1 whose hashes repeat soon, so that a hot key holds its shard no longer than a
/// cold one. It moves the sums to the front, and says how many they are.
///
/// Unlike a plain filter's tally it has no branch and little memory, so it costs little where none repeat.
#[inline]
fn sum_repeats(pairs: &mut [(u64, u64)]) -> usize {
    const RECENT_BITS: u32 = 11;
    const { assert!(ROUND <= 1 << u16::BITS) };
    // Where each recent hash's sum is. A stale place does no harm, since the hash is compared.
    let (mut recent, mut len) = ([0u16; 1 << RECENT_BITS], 0);
    for i in 0..pairs.len() {
        let hash = pairs[i].0;
        let recent = &mut recent[(hash >> (64 - RECENT_BITS)) as usize];
        pairs[len] = (hash, 0);
        let at = core::hint::select_unpredictable(
            pairs[usize::from(*recent)].0 == hash,
            usize::from(*recent),
            len,
        );
        pairs[at].1 += 1;
        (*recent, len) = (at as u16, len + usize::from(at == len));
    }
    len
}

/// Appends whether each of `all` was applied, given the items that were not. A shard takes its items
/// in order, so of those with one hash the last are left. `owed` is empty, with room for them.
fn mark_applied<I: Item>(
    all: &[I],
    left: &mut [I],
    mut owed: Vec<(u64, u128)>,
    applied: &mut Vec<bool>,
) {
    left.sort_unstable_by_key(|item| item.hash());
    let count = |item: &I| u128::from(item.count());
    let equals = left.chunk_by(|a, b| a.hash() == b.hash());
    owed.extend(equals.map(|equal| (equal[0].hash(), equal.iter().map(count).sum())));
    let start = applied.len();
    applied.extend(all.iter().rev().map(|item| {
        match owed.binary_search_by_key(&item.hash(), |owed| owed.0) {
            Ok(i) if owed[i].1 > 0 => {
                owed[i].1 = owed[i].1.saturating_sub(count(item));
                false
            }
            _ => true,
        }
    }));
    applied[start..].reverse();
}
