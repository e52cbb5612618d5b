//! The capacity belongs to the whole, since keys may all fall in one shard. Each shard draws a quota
//! from a pool a share at a time, so threads seldom touch anything in common. Only when the pool is
//! dry does a writer take every lock, to gather what others have not used.
//!
//! Whoever holds two locks took them in ascending order, so there is no deadlock.
//!
//! The tests compile this file again over shuttle's locks, so it takes every name from its parent.

use super::{MAX_SHARDS, Part, RwLockWriteGuard, Shard, Shards, unpoisoned};

impl<T: Part> Shards<T> {
    pub(super) fn lock_all(&self) -> [Option<RwLockWriteGuard<'_, Shard<T>>>; MAX_SHARDS] {
        core::array::from_fn(|i| self.shards.get(i).map(|shard| unpoisoned(shard.0.write())))
    }

    /// Runs `change` on a locked shard, and again with more quota whenever it gives `None`. Gives
    /// `None` itself only if the whole filter is full.
    #[inline]
    pub(super) fn with_quota<'s, R>(
        &'s self,
        number: usize,
        mut guard: RwLockWriteGuard<'s, Shard<T>>,
        mut change: impl FnMut(&mut Shard<T>) -> Option<R>,
    ) -> Option<R> {
        let mut none_left = false;
        loop {
            let outcome = change(&mut guard);
            if outcome.is_some() || none_left {
                return outcome;
            } else if !self.draw(&mut guard) {
                drop(guard);
                (guard, none_left) = self.gather(number);
            }
        }
    }

    /// Moves a share of the pool into the shard's quota, unless the pool is dry.
    #[cold]
    fn draw(&self, shard: &mut Shard<T>) -> bool {
        let mut pool = unpoisoned(self.pool.0.lock());
        let share = pool.div_ceil(2 * self.shards.len());
        (*pool, shard.quota) = (*pool - share, shard.quota + share);
        share > 0
    }

    /// Returns every unused quota to the pool and draws for one shard, which stays locked. Says
    /// whether the filter was full at that moment.
    #[cold]
    fn gather(&self, number: usize) -> (RwLockWriteGuard<'_, Shard<T>>, bool) {
        let mut guards = self.lock_all();
        for shard in guards.iter_mut().flatten() {
            let len = shard.part.keys();
            *unpoisoned(self.pool.0.lock()) += core::mem::replace(&mut shard.quota, len) - len;
        }
        let mut guard = guards[number].take().expect("every shard is locked");
        let drew = self.draw(&mut guard);
        (guard, !drew)
    }
}
