//! Sharing a filter between threads: the top bits of a hash pick one of several plain filters, each
//! behind its own lock and keyed by the remaining bits.

mod batches;
mod quota;
mod split;

pub use split::{Split, Whole};

use super::Core;
use crate::Error;
use alloc::vec::Vec;
use core::iter;
use std::sync::{LockResult, Mutex, RwLock, RwLockReadGuard, RwLockWriteGuard};

const MAX_SHARDS: usize = 256;

/// A plain filter that can be a shard.
pub trait Part {
    fn core(&self) -> &Core<'static>;
}

pub struct Shard<T> {
    pub part: T,
    /// The most keys that `part` may hold for now.
    pub quota: usize,
}

/// Two cache lines, because CPUs fetch them in pairs.
#[repr(align(128))]
struct Alone<T>(T);

pub struct Shards<T> {
    pub whole: Whole,
    pub split: Split,
    shards: Vec<Alone<RwLock<Shard<T>>>>,
    /// The capacity that is in no quota. Locked last, and only by a holder of a shard's lock.
    pool: Alone<Mutex<usize>>,
}

/// No code of the caller's runs under a lock, so only a fault in rsqf can poison one.
fn unpoisoned<G>(guard: LockResult<G>) -> G {
    guard.unwrap_or_else(|_| {
        panic!("an earlier panic inside rsqf may have lost keys of this filter")
    })
}

#[allow(clippy::len_without_is_empty)]
impl<T: Part> Shards<T> {
    pub fn new(
        whole: Whole,
        split: Split,
        mut part: impl FnMut(usize) -> Result<T, Error>,
    ) -> Result<Self, Error> {
        // Asking for it all first refuses an impossible size before any shard has touched its pages.
        let bytes = (whole.geometry.slots() / 64) as u64 * whole.geometry.block_bytes();
        rsqf_kernel::try_reserve(&mut Vec::<u8>::new(), bytes.try_into().unwrap_or(usize::MAX))?;
        let (mut shards, mut pool) = (Vec::new(), whole.max_capacity);
        rsqf_kernel::try_reserve(&mut shards, split.shards())?;
        for number in 0..split.shards() {
            let part = part(number)?;
            let quota = part.core().len;
            pool -= quota;
            shards.push(Alone(RwLock::new(Shard { part, quota })));
        }
        Ok(Shards { whole, split, shards, pool: Alone(Mutex::new(pool)) })
    }

    /// Looks at the shards as they all are at one moment.
    pub fn snapshot<R>(
        &self,
        look: impl FnOnce(&[Option<RwLockReadGuard<'_, Shard<T>>>]) -> R,
    ) -> R {
        let guards: [_; MAX_SHARDS] =
            core::array::from_fn(|i| self.shards.get(i).map(|shard| unpoisoned(shard.0.read())));
        look(&guards[..self.shards.len()])
    }

    pub fn into_parts(self) -> impl Iterator<Item = T> {
        self.shards.into_iter().map(|shard| unpoisoned(shard.0.into_inner()).part)
    }

    /// The sum of `measure` over the shards, at one moment.
    pub fn sum<N: iter::Sum>(&self, measure: impl Fn(&T) -> N) -> N {
        self.snapshot(|guards| guards.iter().flatten().map(|shard| measure(&shard.part)).sum())
    }

    pub fn len(&self) -> usize {
        self.sum(|part| part.core().len)
    }

    pub fn memory_bytes(&self) -> usize {
        self.sum(|part| part.core().table.memory_bytes()) + size_of_val(&self.shards[..])
    }

    /// Changes every shard at one moment. `change` must not add keys.
    pub fn change_all(&self, mut change: impl FnMut(&mut T)) {
        let mut guards = self.lock_all();
        guards.iter_mut().flatten().for_each(|shard| change(&mut shard.part));
    }

    #[inline]
    pub fn read<R>(&self, hash: u64, look: impl FnOnce(&T, u64) -> R) -> R {
        look(&unpoisoned(self.shards[self.split.shard(hash)].0.read()).part, self.split.local(hash))
    }

    /// Runs a change that adds no key.
    #[inline]
    pub fn shrink<R>(&self, hash: u64, change: impl FnOnce(&mut T, u64) -> R) -> R {
        change(
            &mut unpoisoned(self.shards[self.split.shard(hash)].0.write()).part,
            self.split.local(hash),
        )
    }

    /// Runs `change`, and again with more quota whenever it gives [`Error::Full`].
    #[inline]
    pub fn write<R>(
        &self,
        hash: u64,
        mut change: impl FnMut(&mut Shard<T>, u64) -> Result<R, Error>,
    ) -> Result<R, Error> {
        let number = self.split.shard(hash);
        let guard = unpoisoned(self.shards[number].0.write());
        self.with_quota(number, guard, |shard| change(shard, self.split.local(hash)))
    }
}
