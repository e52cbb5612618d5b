//! Tables that each have a lock, and snapshots that show them all as they were at one moment.
//!
//! A snapshot cannot hold the locks while it lasts: writers would queue for them, and readers behind
//! the writers. So it only marks each table as *owed*. The first writer to want an owed table saves a
//! copy for the snapshot, with no lock that a reader needs. A table that nobody changes is never copied.
//!
//! A snapshot that took each table at another moment would be simpler. But it could hold more keys than the
//! capacity, and so break the promised rate.

use super::{
    Alone, AtomicBool, Mutex, MutexGuard, RwLock, RwLockReadGuard, RwLockWriteGuard, wait,
};
use alloc::vec::Vec;
use core::sync::atomic::Ordering::Relaxed;
use rsqf_kernel::{OutOfMemory, try_reserve, with_room};
use std::sync::{LockResult, PoisonError};

/// The most tables. Even the shortest fingerprints have a bit left after they have picked one.
pub const MAX_SHARDS: usize = 128;

/// What a snapshot needs of a table.
pub trait Saved: Sized {
    fn save(&self) -> Result<Self, OutOfMemory>;
}

struct Shard<T> {
    table: RwLock<T>,
    /// It is set under the lock, which so orders it before any change.
    is_owed: AtomicBool,
}

pub struct Locks<T> {
    shards: Vec<Alone<Shard<T>>>,
    /// Held by the one snapshot that there is.
    turn: Mutex<()>,
    /// The copies for it, each with its number. Locked before any table.
    saved: Mutex<Vec<(usize, T)>>,
}

/// The caller's code never runs under a table's lock, so only a fault in rsqf can poison one.
fn unpoisoned<G>(guard: LockResult<G>) -> G {
    guard.unwrap_or_else(|_| {
        panic!("an earlier panic inside rsqf may have lost keys of this filter")
    })
}

/// Locks what a panic cannot leave half changed.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A guard for each table.
pub type All<G> = [Option<G>; MAX_SHARDS];

impl<T: Saved> Locks<T> {
    pub fn new(tables: Vec<T>) -> Result<Self, OutOfMemory> {
        let mut shards = with_room(tables.len())?;
        let shard = |table| Alone(Shard { table: RwLock::new(table), is_owed: false.into() });
        shards.extend(tables.into_iter().map(shard));
        Ok(Locks { shards, turn: Mutex::new(()), saved: Mutex::new(Vec::new()) })
    }

    pub fn into_tables(self) -> impl Iterator<Item = T> {
        self.shards.into_iter().map(|shard| unpoisoned(shard.0.table.into_inner()))
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.shards.len()
    }

    /// Its own, without what the tables point to.
    pub fn memory_bytes(&self) -> usize {
        size_of::<Alone<Shard<T>>>() * self.shards.capacity()
    }

    #[inline]
    pub fn read(&self, number: usize) -> RwLockReadGuard<'_, T> {
        unpoisoned(self.shards[number].0.table.read())
    }

    pub fn try_read(&self, number: usize) -> Option<RwLockReadGuard<'_, T>> {
        self.shards[number].0.table.try_read().ok()
    }

    /// Whoever holds two locks took them in ascending order, so there is no deadlock.
    pub fn read_all(&self) -> All<RwLockReadGuard<'_, T>> {
        core::array::from_fn(|number| (number < self.len()).then(|| self.read(number)))
    }

    #[inline(always)]
    pub fn write(&self, number: usize) -> RwLockWriteGuard<'_, T> {
        self.try_write(number).unwrap_or_else(|| self.write_later(number))
    }

    #[inline(always)]
    pub fn try_write(&self, number: usize) -> Option<RwLockWriteGuard<'_, T>> {
        let Shard { table, is_owed } = &self.shards[number].0;
        table.try_write().ok().filter(|_| !is_owed.load(Relaxed))
    }

    #[cold]
    #[inline(never)]
    fn write_later(&self, number: usize) -> RwLockWriteGuard<'_, T> {
        let (Shard { table, is_owed }, mut tries) = (&self.shards[number].0, 0);
        loop {
            if !is_owed.load(Relaxed) {
                let guard = unpoisoned(table.write());
                if !is_owed.load(Relaxed) {
                    return guard;
                }
            } else if self.save(number).is_err() {
                // A remove has no error to give, so with no memory it waits for the snapshot to end.
                wait(&mut tries);
            }
        }
    }

    fn save(&self, number: usize) -> Result<(), OutOfMemory> {
        let (mut saved, is_owed) = (lock(&self.saved), &self.shards[number].0.is_owed);
        if is_owed.load(Relaxed) {
            try_reserve(&mut saved, 1)?;
            saved.push((number, self.read(number).save()?));
            is_owed.store(false, Relaxed);
        }
        Ok(())
    }

    /// The tables as they are now. It first waits for any other snapshot to end.
    pub fn snapshot(&self) -> Snapshot<'_, T> {
        self.start(false)
    }

    /// A snapshot that writers wait for, so that it stays true and its holder may change the tables.
    pub fn hold(&self) -> Snapshot<'_, T> {
        self.start(true)
    }

    fn start(&self, holds: bool) -> Snapshot<'_, T> {
        let (turn, held) = (lock(&self.turn), holds.then(|| lock(&self.saved)));
        let _moment = self.read_all();
        self.shards.iter().for_each(|shard| shard.0.is_owed.store(true, Relaxed));
        Snapshot { locks: self, held, _turn: turn }
    }
}

pub struct Snapshot<'l, T> {
    locks: &'l Locks<T>,
    held: Option<MutexGuard<'l, Vec<(usize, T)>>>,
    _turn: MutexGuard<'l, ()>,
}

impl<'l, T: Saved> Snapshot<'l, T> {
    pub fn len(&self) -> usize {
        self.locks.len()
    }

    /// Looks at a table as it was. A writer that needs a copy waits meanwhile.
    pub fn look<R>(&self, number: usize, look: impl FnOnce(&T) -> R) -> R {
        let saved = self.held.is_none().then(|| lock(&self.locks.saved));
        match saved.iter().flat_map(|saved| saved.iter()).find(|copy| copy.0 == number) {
            Some((_, copy)) => look(copy),
            None => look(&self.locks.read(number)),
        }
    }

    /// Locks every table for a change. It must come from [`Locks::hold`].
    pub fn write_all(&self) -> All<RwLockWriteGuard<'l, T>> {
        assert!(self.held.is_some());
        let shards = &self.locks.shards;
        core::array::from_fn(|number| {
            shards.get(number).map(|shard| unpoisoned(shard.0.table.write()))
        })
    }

    /// [`Self::write_all`], with each table exchanged for one of `others`, if there are any. The caller
    /// can then free the old ones with no lock held.
    pub fn swap(&self, others: &mut [T]) -> All<RwLockWriteGuard<'l, T>> {
        let mut all = self.write_all();
        all.iter_mut()
            .flatten()
            .zip(others)
            .for_each(|(old, new)| core::mem::swap(&mut **old, new));
        all
    }
}

impl<T> Drop for Snapshot<'_, T> {
    fn drop(&mut self) {
        let mut saved = self.held.take().unwrap_or_else(|| lock(&self.locks.saved));
        self.locks.shards.iter().for_each(|shard| shard.0.is_owed.store(false, Relaxed));
        let copies = core::mem::take(&mut *saved);
        // Freeing them takes a while, and writers may be waiting.
        drop((saved, copies));
    }
}
