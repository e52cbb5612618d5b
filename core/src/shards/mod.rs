//! Sharing a filter between threads: the top bits of a hash pick one of several plain filters, each
//! behind its own lock and keyed by the remaining bits.

mod batches;
mod files;
mod quota;
mod rewrite;
mod split;
mod whole;

pub use batches::write_stream;
pub use split::{Split, with_cores};

use crate::contents::{Owned, Pause};
use crate::{Error, Filter, Outline};
use alloc::vec::Vec;
use core::sync::atomic::{AtomicU32, Ordering};
use std::sync::{LockResult, Mutex, RwLock, RwLockWriteGuard};

const MAX_SHARDS: usize = 256;

/// What the quotas need to know of a shard.
pub trait Part {
    /// The keys that it holds.
    fn keys(&self) -> usize;
}

impl<C: Owned> Part for Filter<C> {
    fn keys(&self) -> usize {
        self.len()
    }
}

struct Shard<T> {
    part: T,
    /// The most keys that `part` may hold for now.
    quota: usize,
}

/// Two cache lines, because CPUs fetch them in pairs.
#[repr(align(128))]
struct Alone<T>(T);

pub struct Shards<T> {
    pub seed: u64,
    split: Split,
    shards: Vec<Alone<RwLock<Shard<T>>>>,
    /// The capacity that is in no quota. Locked last, and only by a holder of a shard's lock.
    pool: Alone<Mutex<usize>>,
    /// What the plain filter would be. Only a holder of every shard's lock changes it. Locked last.
    whole: Mutex<Outline>,
    /// A copy of that in `whole`, for calls on one key.
    fingerprint_bits: AtomicU32,
}

/// A panic in the caller's code never unwinds past a lock, so only a fault in rsqf can poison one.
fn unpoisoned<G>(guard: LockResult<G>) -> G {
    guard.unwrap_or_else(|_| {
        panic!("an earlier panic inside rsqf may have lost keys of this filter")
    })
}

impl<C: Owned> Shards<Filter<C>> {
    pub fn whole(&self) -> Outline {
        *unpoisoned(self.whole.lock())
    }

    #[inline]
    pub fn fingerprint_bits(&self) -> u32 {
        self.fingerprint_bits.load(Ordering::Relaxed)
    }

    #[inline]
    pub fn read<R>(&self, hash: u64, look: impl FnOnce(&C, u64) -> R) -> R {
        let shard = unpoisoned(self.shards[self.split.shard(hash)].0.read());
        look(&shard.part.contents, self.split.local(hash))
    }

    /// Runs a change that adds no key.
    #[inline]
    pub fn shrink<R>(&self, hash: u64, change: impl FnOnce(&mut C, u64) -> R) -> R {
        let mut shard = unpoisoned(self.shards[self.split.shard(hash)].0.write());
        change(&mut shard.part.contents, self.split.local(hash))
    }

    /// As [`Filter::change`], with the hash as its shard knows it.
    #[inline]
    pub fn change<R>(
        &self,
        hash: u64,
        step: impl Fn(&mut C, u64, usize) -> Result<R, Pause>,
    ) -> Result<R, Error> {
        let (number, local) = (self.split.shard(hash), self.split.local(hash));
        let step = move |contents: &mut C, limit| step(contents, local, limit);
        let mut guard = unpoisoned(self.shards[number].0.write());
        let limit = guard.part.limit(guard.quota);
        match step(&mut guard.part.contents, limit) {
            Ok(result) => Ok(result),
            Err(pause) => self.finish(number, guard, pause, step),
        }
    }

    #[cold]
    #[inline(never)]
    fn finish<'s, R>(
        &'s self,
        number: usize,
        guard: RwLockWriteGuard<'s, Shard<Filter<C>>>,
        pause: Pause,
        step: impl Fn(&mut C, usize) -> Result<R, Pause>,
    ) -> Result<R, Error> {
        let mut first = Some(pause);
        let resume =
            |Shard { part, quota }: &mut _| Filter::resume(part, first.take(), *quota, &step);
        self.with_quota(number, guard, resume).unwrap_or_else(|| Err(self.whole().full()))
    }
}
