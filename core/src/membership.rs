//! What the membership calls need of a filter's parts, be they one table or a scalable filter's list.

use crate::batch::{self, Batch, PIECE, Recent, Stream};
use crate::store::Undo;
use crate::{Fingerprinted, Layout, Pause, Result, Store, Takes};

/// A multiset of fingerprints.
pub trait Membership: Fingerprinted + Sized {
    /// What it takes to undo a change.
    type Undo;

    fn contains(&self, hash: u64) -> bool;

    /// [`Self::contains`] for each hash, into the slice of equal length.
    fn contains_each(&self, hashes: &[u64], found: &mut [bool]);

    fn count(&self, hash: u64) -> usize;

    fn insert(&mut self, hash: u64) -> Result<()>;

    /// Adds a copy unless that takes a new table. Calls in a row add to the same one.
    fn insert_unaided(&mut self, hash: u64) -> Result<(), Pause>;

    /// Undoes one of those calls.
    fn take_back(&mut self, hash: u64);

    /// Adds a copy of each hash, or of none. Here and below, `crowd` is one that such a call has met.
    fn insert_batch(&mut self, batch: &dyn Batch<u64>, crowd: Option<Pause>) -> Result<()>;

    /// Adds a copy of each hash that `next` gives, or of none.
    fn insert_stream(&mut self, next: Stream<'_>) -> Result<()>;

    fn remove(&mut self, hash: u64) -> bool;

    fn remove_each(&mut self, hashes: &[u64]);

    /// Runs `change`, and undoes it if it fails.
    fn all_or_none<T>(
        &mut self,
        crowd: Option<Pause>,
        change: impl FnOnce(&mut Self, &mut Self::Undo) -> Result<T>,
    ) -> Result<T>;

    /// Adds each of at most [`PIECE`] hashes that is not there by its turn. It writes those to `added`,
    /// which is as long, and says how many they are. It may overwrite `hashes`.
    fn add_absent(
        &mut self,
        undo: &mut Self::Undo,
        hashes: &mut [u64],
        added: &mut [u64],
    ) -> Result<usize>;
}

/// Adds to a set all the new hashes of `batch` or none, and says how many. `new` is told which they
/// were, unless it is empty.
pub fn insert_new(
    set: &mut impl Membership,
    batch: &dyn Batch<u64>,
    crowd: Option<Pause>,
    new: &mut [bool],
) -> Result<usize> {
    let (before, mut recent) = (set.len(), None);
    if batch.len() >= Recent::LEN {
        recent = Some(Recent::new());
    }
    let outcome = batch::with_buffer(batch.len(), |added| {
        batch::with_buffer(batch.len(), |fresh| {
            set.all_or_none(crowd, |set, undo| {
                batch::try_for_each(batch, &mut |start, all| {
                    for (start, hashes) in (start..).step_by(PIECE).zip(all.chunks(PIECE)) {
                        let fresh = &mut fresh[..hashes.len()];
                        let fresh = match &mut recent {
                            Some(recent) => recent.drop_from(hashes, fresh),
                            None => {
                                fresh.copy_from_slice(hashes);
                                fresh
                            }
                        };
                        let len = set.add_absent(undo, fresh, added)?;
                        mark(hashes, &added[..len], new.get_mut(start..).unwrap_or_default());
                    }
                    Ok(())
                })
            })
        })
    });
    outcome.map(|()| set.len() - before).inspect_err(|_| new.fill(false))
}

/// Marks those of `hashes` that were `added`. Both are in one order, and of equal hashes only the first
/// can have been new.
#[inline]
pub(crate) fn mark(hashes: &[u64], added: &[u64], new: &mut [bool]) {
    let mut next = 0;
    for (hash, new) in hashes.iter().zip(new) {
        *new = added.get(next) == Some(hash);
        next += usize::from(*new);
    }
}

/// [`insert_new`] for the hashes that `next` gives.
pub fn insert_new_stream(set: &mut impl Membership, next: Stream<'_>) -> Result<usize> {
    let (mut hashes, mut added, mut new) = ([0; PIECE], [0; PIECE], 0);
    set.all_or_none(None, |set, undo| {
        while let len @ 1.. = next(&mut hashes)? {
            new += set.add_absent(undo, &mut hashes[..len], &mut added)?;
        }
        Ok(new)
    })
}

impl<'a, L: Layout<'a>> Membership for Store<L> {
    type Undo = Undo<L>;

    #[inline]
    fn contains(&self, hash: u64) -> bool {
        self.contents.contains(hash)
    }

    fn contains_each(&self, hashes: &[u64], found: &mut [bool]) {
        self.contents.contains_each(hashes, found);
    }

    fn count(&self, hash: u64) -> usize {
        self.contents.count(hash)
    }

    #[inline]
    fn insert(&mut self, hash: u64) -> Result<()> {
        self.change(
            #[inline(always)]
            move |copies, limit| copies.add(hash, limit),
        )
    }

    #[inline]
    fn insert_unaided(&mut self, hash: u64) -> Result<(), Pause> {
        self.contents.add(hash, self.config.capacity)
    }

    fn take_back(&mut self, hash: u64) {
        self.contents.remove(hash);
    }

    fn insert_batch(&mut self, batch: &dyn Batch<u64>, crowd: Option<Pause>) -> Result<()> {
        self.add_pieces(
            batch.len(),
            crowd,
            &mut |apply| batch::try_for_each(batch, apply),
            &L::add_each,
        )
    }

    fn insert_stream(&mut self, next: Stream<'_>) -> Result<()> {
        self.add_stream(next, &L::add_each)
    }

    #[inline]
    fn remove(&mut self, hash: u64) -> bool {
        self.contents.remove(hash)
    }

    fn remove_each(&mut self, hashes: &[u64]) {
        self.contents.remove_each(hashes);
    }

    fn all_or_none<T>(
        &mut self,
        crowd: Option<Pause>,
        change: impl FnOnce(&mut Self, &mut Undo<L>) -> Result<T>,
    ) -> Result<T> {
        let mut undo = Undo::new(self, crowd);
        change(self, &mut undo).inspect_err(|_| undo.roll_back_noted(self))
    }

    fn add_absent(
        &mut self,
        undo: &mut Undo<L>,
        hashes: &mut [u64],
        added: &mut [u64],
    ) -> Result<usize> {
        let rest = &mut &hashes[..];
        let len = undo.add_absent(self, self.config.max_capacity, rest, added)?;
        self.check_done(rest).map(|()| len)
    }
}
