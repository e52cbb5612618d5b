//! Batches on a sharded filter: group the keys by shard, then take each lock once.

use super::{MAX_SHARDS, Shard, Shards, Split, unpoisoned};
use crate::contents::{Owned, Pause, Takes};
use crate::{Error, Filter, batch};
use alloc::vec::Vec;
use core::iter;
use core::ops::Range;
use rsqf_kernel::arch::try_box;
use rsqf_kernel::{Item, try_reserve};

/// The keys of a batch that are grouped at a time. More would hold locks longer, and spill the cache.
const ROUND: usize = 1 << 15;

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
}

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

impl<C: Owned> Shards<Filter<C>> {
    /// The shards in the order that a batch visits them: twice, first without waiting. Threads
    /// start at different ones.
    fn visits(&self, hash: u64) -> impl Iterator<Item = (usize, bool)> {
        let (first, count) = (self.split.shard(hash), self.shards.len());
        (0..2 * count).map(move |i| ((first + i) % count, i >= count))
    }

    /// Answers `keys` through `ask`, taking each lock once a round.
    #[track_caller]
    pub fn read_batch<K, A: Copy + Default>(
        &self,
        keys: &[K],
        hash: impl Fn(&K) -> u64,
        answers: &mut [A],
        ask: impl Fn(&C, &[u64], &mut [A]),
    ) {
        batch::check_lengths(keys.len(), answers.len());
        let round = keys.len().min(ROUND);
        let (Ok(mut hashes), Ok(mut grouped), Ok(mut replies)) =
            (scratch(round), scratch(round), scratch(round))
        else {
            // Out of memory, and there is no error to return.
            for (key, answer) in keys.iter().zip(answers.chunks_mut(1)) {
                self.read(hash(key), |part, hash| ask(part, &[hash], answer));
            }
            return;
        };
        for (keys, answers) in keys.chunks(ROUND).zip(answers.chunks_mut(ROUND)) {
            hashes.iter_mut().zip(keys).for_each(|(slot, key)| *slot = hash(key));
            let mut groups = self.split.group(&hashes[..keys.len()], &mut grouped);
            let mut next = groups.starts;
            for (number, wait) in self.visits(hashes[0]) {
                let (lock, range) = (&self.shards[number].0, groups.of(number));
                if !range.is_empty()
                    && let Some(shard) =
                        if wait { Some(unpoisoned(lock.read())) } else { lock.try_read().ok() }
                {
                    groups.starts[number] = range.end;
                    ask(&shard.part.contents, &grouped[range.clone()], &mut replies[range]);
                }
            }
            for (answer, &hash) in answers.iter_mut().zip(&hashes) {
                let at = &mut next[self.split.shard(hash)];
                (*answer, *at) = (replies[*at], *at + 1);
            }
        }
    }

    /// Applies `keys`, taking each lock once a round.
    ///
    /// `prepare` turns a round of keys into at most as many items, and says how many. `apply` works
    /// through a shard's items as [`Takes::add_each`] does.
    pub fn write_batch<K, I: Item>(
        &self,
        keys: &[K],
        item: impl Fn(&K) -> I,
        prepare: impl Fn(&[K], &mut [I]) -> usize,
        mut apply: impl FnMut(&mut C, &mut &[I], usize) -> Result<(), Pause>,
    ) -> Result<(), Error> {
        let round = keys.len().min(ROUND);
        let (mut items, mut grouped) = (scratch(round)?, scratch(round)?);
        // Reserved now, so that running out of memory can itself be reported.
        let (mut applied, mut owed) = (Vec::new(), Vec::new());
        try_reserve(&mut applied, keys.len())?;
        try_reserve(&mut owed, round)?;
        let mut cause = try_box(Error::NotAFilter)?;
        for (done, keys) in (0..).step_by(ROUND).zip(keys.chunks(ROUND)) {
            let len = prepare(keys, &mut items);
            let mut groups = self.split.group(&items[..len], &mut grouped);
            if let Err(error) =
                self.write_groups(items[0].hash(), &mut groups, &grouped, &mut apply)
            {
                let left = (0..self.shards.len()).flat_map(|n| {
                    grouped[groups.of(n)].iter().map(move |&item| self.split.global(n, item))
                });
                let len = items.iter_mut().zip(left).map(|(slot, item)| *slot = item).count();
                applied.resize(done, true);
                mark_applied(keys.iter().map(item), &mut items[..len], owed, &mut applied);
                *cause = error;
                return Err(Error::PartialBatch { applied, cause });
            }
        }
        Ok(())
    }

    /// Takes out the item of each key, taking each lock once a round. Says by how many the entries fell.
    pub fn remove_batch<K, I: Item>(&self, keys: &[K], item: impl Fn(&K) -> I) -> usize
    where
        C: Takes<I>,
    {
        let mut removed = 0;
        let mut remove = |contents: &mut C, items: &[I]| {
            let before = contents.len();
            contents.remove_each(items);
            removed += before - contents.len();
        };
        let result = self.write_batch(keys, &item, batch::each(&item), |contents, rest, _| {
            remove(contents, core::mem::take(rest));
            Ok(())
        });
        if result.is_err() {
            // Out of memory before anything was done, and there is no error to return.
            for item in keys.iter().map(item) {
                self.shrink(item.hash(), |contents, hash| {
                    remove(contents, &[item.with_hash(hash)])
                });
            }
        }
        removed
    }

    fn write_groups<I>(
        &self,
        first_hash: u64,
        groups: &mut Groups,
        grouped: &[I],
        mut apply: impl FnMut(&mut C, &mut &[I], usize) -> Result<(), Pause>,
    ) -> Result<(), Error> {
        for (number, wait) in self.visits(first_hash) {
            let (lock, mut rest) = (&self.shards[number].0, &grouped[groups.of(number)]);
            if !rest.is_empty()
                && let Some(guard) =
                    if wait { Some(unpoisoned(lock.write())) } else { lock.try_write().ok() }
            {
                let outcome = self.with_quota(number, guard, |Shard { part, quota }| {
                    part.persist(*quota, |contents, limit| apply(contents, &mut rest, limit), drop)
                });
                groups.starts[number] = groups.ends[number] - rest.len();
                outcome.unwrap_or_else(|| Err(self.whole().full()))?;
            }
        }
        Ok(())
    }
}

/// Passes the hashes of `keys` to `write` a round at a time. If it stops part of the way, or `hash`
/// refuses a key, the error tells of every key so far.
pub fn write_stream<K>(
    keys: impl IntoIterator<Item = K>,
    hash: impl Fn(K) -> Result<u64, Error>,
    write: impl Fn(&[u64]) -> Result<(), Error>,
) -> Result<(), Error> {
    let (mut keys, mut hashes) = (keys.into_iter(), Vec::new());
    // Reserved as it goes, so that running out of memory can itself be reported.
    let (mut applied, mut cause) = (Vec::new(), try_box(Error::NotAFilter)?);
    let mut round = |done: usize, applied: &mut Vec<bool>| {
        hashes.clear();
        for key in keys.by_ref().take(ROUND) {
            try_reserve(&mut hashes, 1)?;
            hashes.push(hash(key)?);
        }
        try_reserve(applied, done + hashes.len())?;
        write(&hashes).map(|()| hashes.len())
    };
    for done in (0..).step_by(ROUND) {
        let Err(error) = (match round(done, &mut applied) {
            Ok(ROUND) => continue,
            outcome => outcome,
        }) else {
            break;
        };
        applied.resize(done, true);
        *cause = match error {
            Error::PartialBatch { applied: lately, cause } => {
                applied.extend(lately);
                *cause
            }
            error if done == 0 => return Err(error),
            error => error,
        };
        return Err(Error::PartialBatch { applied, cause });
    }
    Ok(())
}

fn scratch<T: Copy + Default>(len: usize) -> Result<Vec<T>, Error> {
    batch::try_collect(iter::repeat_n(T::default(), len))
}

/// Appends whether each of `all` was applied, given the items that were not. A shard takes its items
/// in order, so of those with one hash the last are left. `owed` is empty, with room for them.
fn mark_applied<I: Item>(
    all: impl DoubleEndedIterator<Item = I>,
    left: &mut [I],
    mut owed: Vec<(u64, u128)>,
    applied: &mut Vec<bool>,
) {
    left.sort_unstable_by_key(|item| item.hash());
    let count = |item: &I| u128::from(item.count());
    let equals = left.chunk_by(|a, b| a.hash() == b.hash());
    owed.extend(equals.map(|equal| (equal[0].hash(), equal.iter().map(count).sum())));
    let start = applied.len();
    applied.extend(all.rev().map(
        |item| match owed.binary_search_by_key(&item.hash(), |owed| owed.0) {
            Ok(i) if owed[i].1 > 0 => {
                owed[i].1 = owed[i].1.saturating_sub(count(&item));
                false
            }
            _ => true,
        },
    ));
    applied[start..].reverse();
}
