//! Sharing a filter between threads: the top bits of a hash pick one of several plain filters, each
//! behind its own lock and keyed by the remaining bits.
//!
//! | Module | Job |
//! |---|---|
//! | `split` | Which shard a hash belongs to |
//! | `quota` | How the shards share one capacity |
//! | `batches` | Many keys, with each lock taken once |
//! | `whole`, `rewrite` | Reading and changing all the shards at one moment |

mod batches;
mod quota;
mod rewrite;
mod split;
mod whole;

pub use batches::{write_singly, write_stream};
pub use split::cores;

use crate::store::Growth;
use crate::{Config, Contents, Fingerprinted, Pause, Result, Store};
use alloc::vec::Vec;
use core::sync::atomic::{AtomicU32, Ordering};
use split::Split;
use std::sync::{LockResult, Mutex, RwLock, RwLockWriteGuard};

/// Even the shortest fingerprints that a rate calls for have a bit left after they have picked a shard.
const MAX_SHARDS: usize = 1 << (crate::sizing::MIN_BITS - 1);

/// What the quotas need to know of a shard.
pub trait Part {
    /// The keys that it holds.
    fn keys(&self) -> usize;
}

impl<C: Contents<'static>> Part for Store<C> {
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

/// Changes a shard within a quota, and says whether it is done.
type Change<'f, C> = &'f mut dyn FnMut(&mut Store<C>, usize) -> Result<bool>;

/// The settings of a plain filter, and the size of its table.
pub type Whole = (Config, usize);

pub struct Shards<T> {
    pub seed: u64,
    split: Split,
    /// A shorter batch is faster key by key.
    least_batch: usize,
    shards: Vec<Alone<RwLock<Shard<T>>>>,
    /// The capacity that is in no quota. Locked last, and only by a holder of a shard's lock.
    pool: Alone<Mutex<usize>>,
    /// What the plain filter would be. Only a holder of every shard's lock changes it. Locked last.
    whole: Mutex<Whole>,
    /// A copy of that in `whole`, for calls on one key.
    fingerprint_bits: AtomicU32,
}

/// A panic in the caller's code never unwinds past a lock, so only a fault in rsqf can poison one.
fn unpoisoned<G>(guard: LockResult<G>) -> G {
    guard.unwrap_or_else(|_| {
        panic!("an earlier panic inside rsqf may have lost keys of this filter")
    })
}

impl<C: Contents<'static>> Shards<Store<C>> {
    fn whole(&self) -> Whole {
        *unpoisoned(self.whole.lock())
    }

    pub fn config(&self) -> Config {
        self.whole().0
    }

    #[inline]
    pub fn fingerprint_bits(&self) -> u32 {
        self.fingerprint_bits.load(Ordering::Relaxed)
    }

    /// Runs a lookup, with the hash as its shard knows it.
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

    /// Runs any change to one key, as [`Store::change`] does.
    #[inline]
    pub fn change<R: Default>(
        &self,
        hash: u64,
        step: impl Fn(&mut C, u64, usize) -> Result<R, Pause>,
    ) -> Result<R> {
        let (number, local) = (self.split.shard(hash), self.split.local(hash));
        let step = move |contents: &mut C, limit| step(contents, local, limit);
        let mut guard = unpoisoned(self.shards[number].0.write());
        let limit = C::Growth::limit_within(&guard.part.config, guard.quota);
        step(&mut guard.part.contents, limit)
            .or_else(|pause| self.finish(number, guard, pause, step))
    }

    #[cold]
    #[inline(never)]
    fn finish<'s, R: Default>(
        &'s self,
        number: usize,
        guard: RwLockWriteGuard<'s, Shard<Store<C>>>,
        pause: Pause,
        step: impl Fn(&mut C, usize) -> Result<R, Pause>,
    ) -> Result<R> {
        let (mut pause, mut result) = (Some(pause), R::default());
        let step = &mut |contents: &mut C, limit| step(contents, limit).map(|done| result = done);
        self.persist(number, guard, &mut |part, quota| part.resume(pause.take(), quota, step))?;
        Ok(result)
    }

    /// Runs `change` on a locked shard with its quota, and with more whenever it says that it is not done.
    fn persist<'s>(
        &'s self,
        number: usize,
        guard: RwLockWriteGuard<'s, Shard<Store<C>>>,
        change: Change<'_, C>,
    ) -> Result<()> {
        let change = |Shard { part, quota }: &mut _| {
            change(part, *quota).map(|done| done.then_some(())).transpose()
        };
        self.with_quota(number, guard, change).unwrap_or_else(|| Err(self.config().full()))
    }
}
