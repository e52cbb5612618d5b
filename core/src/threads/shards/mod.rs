//! A shared filter of several plain ones. The top bits of a hash pick a *shard*, which has its own
//! lock, is keyed by the remaining bits, and grows by itself.
//!
//! | Module | Job |
//! |---|---|
//! | `batches` | Many keys, with each lock taken once |
//! | `members` | The calls of a membership filter |
//! | `whole` | Reading and changing all the shards at one moment |

mod batches;
mod members;
mod whole;

use super::Mutex;
use super::locks::lock;
use super::room::Room;
use super::split::Split;
use super::tables::Tables;
use crate::store::Growth;
use crate::{Config, Contents, Fingerprinted, Pause, Result, Store, Takes};
use core::sync::atomic::AtomicU32;
use rsqf_kernel::Item;

/// Goes on with a change to a shard that may have so many entries, and says whether it is done.
type Change<'f, C> = &'f mut dyn FnMut(&mut Store<C>, usize) -> Result<bool>;

/// The settings of a plain filter, and the size of its table.
type Whole = (Config, usize);

pub struct Shards<C> {
    seed: u64,
    split: Split,
    /// A shorter batch is faster key by key.
    least_batch: usize,
    tables: Tables<C>,
    /// The capacity belongs to the whole, since the keys may all fall in one shard.
    room: Room,
    /// What the plain filter would be. Only one who [holds](Tables::hold) the tables changes it.
    whole: Mutex<Whole>,
    /// A copy of that in `whole`, for calls on one key.
    fingerprint_bits: AtomicU32,
}

impl<C: Contents<'static>> Shards<C> {
    fn whole(&self) -> Whole {
        *lock(&self.whole)
    }

    /// Runs a lookup, with the hash as its shard knows it.
    #[inline]
    pub fn read<R>(&self, hash: u64, look: impl FnOnce(&C, u64) -> R) -> R {
        look(&self.tables.read(self.split.shard(hash)).contents, self.split.local(hash))
    }

    /// Runs a change that adds no key.
    #[inline]
    pub fn shrink<R>(&self, hash: u64, change: impl FnOnce(&mut C, u64) -> R) -> R {
        let mut shard = self.tables.write(self.split.shard(hash));
        let (before, result) = (shard.len(), change(&mut shard.contents, self.split.local(hash)));
        self.give_back(before, &shard);
        result
    }

    /// Frees the room of the entries that a locked shard has lost since it had so many.
    #[inline]
    fn give_back(&self, before: usize, shard: &Store<C>) {
        if shard.len() < before {
            self.room.give(before - shard.len());
        }
    }

    /// Runs any change to one key, as `Store::change` does.
    #[inline]
    pub fn change<R: Default>(
        &self,
        hash: u64,
        step: impl Fn(&mut C, u64, usize) -> Result<R, Pause>,
    ) -> Result<R>
    where
        C: Takes<C::Item>,
    {
        let (shard, local) =
            (&mut *self.tables.write(self.split.shard(hash)), self.split.local(hash));
        let step = move |contents: &mut C, limit| step(contents, local, limit);
        let (before, limit) = (shard.len(), C::Growth::limit_within(&shard.config, usize::MAX));
        // Only the change tells whether its key is new. Room that was taken for it and then not used
        // might have had another thread's key refused meanwhile.
        match step(&mut shard.contents, limit) {
            Ok(_) if shard.len() > before && !self.room.take() => Err(self.refuse(shard, local)),
            Ok(result) => {
                self.give_back(before, shard);
                Ok(result)
            }
            Err(pause) => self.finish(shard, pause, step),
        }
    }

    /// Takes out the entry that has just gone in.
    #[cold]
    fn refuse(&self, shard: &mut Store<C>, local: u64) -> crate::Error
    where
        C: Takes<C::Item>,
    {
        shard.contents.take_each(&[C::Item::default().with_hash(local).with_count(u64::MAX)]);
        self.whole().0.full()
    }

    #[cold]
    #[inline(never)]
    fn finish<R: Default>(
        &self,
        shard: &mut Store<C>,
        pause: Pause,
        step: impl Fn(&mut C, usize) -> Result<R, Pause>,
    ) -> Result<R> {
        // Any other pause comes again once the key has room, so a full filter does not grow for it.
        let (mut pause, mut result) = (pause.if_crowd(), R::default());
        let step = &mut |contents: &mut C, limit| step(contents, limit).map(|done| result = done);
        self.persist(shard, 1, &mut |shard, quota| shard.resume(pause.take(), quota, step))?;
        Ok(result)
    }

    /// Runs `change` on a locked shard, and again with room for up to `wanted` more entries whenever
    /// it says that it is not done.
    fn persist(&self, shard: &mut Store<C>, wanted: usize, change: Change<'_, C>) -> Result<()> {
        let before = shard.len();
        let mut outcome = change(shard, before);
        self.give_back(before, shard);
        while !outcome? {
            let mut loan = self.room.lend(wanted).ok_or_else(|| self.whole().0.full())?;
            let quota = shard.len() + loan.left;
            outcome = change(shard, quota);
            loan.left = quota - shard.len();
        }
        Ok(())
    }
}
