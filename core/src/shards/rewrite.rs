//! Changing a shared filter as a whole, at one moment.

use super::whole::{divide, sum};
use super::{MAX_SHARDS, Shard, Shards, Whole, unpoisoned};
use crate::store::Growth;
use crate::{Config, Contents, Fingerprinted, Parts, Result, Store, error};
use core::panic::AssertUnwindSafe;
use core::sync::atomic::Ordering;
use rsqf_kernel::arch::Token;
use std::panic::{catch_unwind, resume_unwind};
use std::sync::RwLockWriteGuard;

type Guards<'s, C> = [Option<RwLockWriteGuard<'s, Shard<Store<C>>>>; MAX_SHARDS];

fn tables<'g, C>(guards: &'g Guards<'_, C>) -> [Option<&'g Store<C>>; MAX_SHARDS] {
    guards.each_ref().map(|guard| guard.as_ref().map(|shard| &shard.part))
}

impl<C: Contents<'static>> Shards<Store<C>> {
    /// Joins the shards, runs `change` on the plain filter, and divides the result among them.
    pub fn rewrite(&self, change: &mut dyn FnMut(&mut Store<C>) -> Result<()>) -> Result<()> {
        let mut guards = self.lock_all();
        let mut plain = self.join(&tables(&guards))?;
        // It may run the caller's code, whose panic must not poison the locks. No shard has changed.
        match catch_unwind(AssertUnwindSafe(|| change(&mut plain))) {
            Ok(outcome) => outcome?,
            Err(panic) => {
                drop(guards);
                resume_unwind(panic);
            }
        }
        // Only a merge with a file from elsewhere can bring fingerprints this short.
        let (whole, least) = ((plain.config, plain.size()), self.split.0 + 1);
        if whole.0.fingerprint_bits < least {
            let expected =
                format_args!("at least {least} in a filter of {} shards", self.shards.len());
            return Err(error::invalid(
                "the resulting fingerprint_bits",
                whole.0.fingerprint_bits,
                expected,
            ));
        }
        let fresh = divide(whole, self.split, &plain)?;
        guards.iter_mut().flatten().zip(fresh).for_each(|(shard, part)| shard.part = part);
        self.adopt(whole, &mut guards);
        Ok(())
    }

    /// Takes the settings that `change` makes of its own and its length. No table moves.
    pub fn reconfigure(&self, change: &dyn Fn(Config, usize) -> Result<Config>) -> Result<()> {
        let mut guards = self.lock_all();
        let (config, slots) = self.grown(&tables(&guards))?;
        self.adopt((change(config, sum(&tables(&guards), C::len))?, slots), &mut guards);
        Ok(())
    }

    /// Becomes `whole`, and returns every unused quota to a pool of that size.
    fn adopt(&self, whole: Whole, guards: &mut Guards<'_, C>) {
        let Config { max_capacity, fingerprint_bits, .. } = whole.0;
        let mut pool = max_capacity;
        for shard in guards.iter_mut().flatten() {
            shard.part.config.max_capacity =
                self.split.share(max_capacity).max(shard.part.capacity());
            shard.quota = shard.part.len();
            pool -= shard.quota;
        }
        *unpoisoned(self.pool.0.lock()) = pool;
        *unpoisoned(self.whole.lock()) = whole;
        self.fingerprint_bits.store(fingerprint_bits, Ordering::Relaxed);
    }

    /// It rewrites the tables only if the plain filter would.
    pub fn reserve(&self, additional: usize) -> Result<()> {
        let has_room = self.snapshot(|tables| {
            let [keys, weight] = [sum(tables, C::len), sum(tables, C::weight)]
                .map(|now| now.saturating_add(additional));
            let (config, slots) = &mut *unpoisoned(self.whole.lock());
            if keys > config.max_capacity {
                return Err(config.full());
            }
            let has_room = weight <= C::Growth::room(config, *slots);
            *config = config.holding(if has_room { keys } else { 0 });
            Ok(has_room)
        })?;
        if has_room { Ok(()) } else { self.rewrite(&mut |plain| plain.reserve(additional)) }
    }

    pub fn clear(&self) {
        self.lock_all().iter_mut().flatten().for_each(|shard| shard.part.contents.clear());
    }

    pub fn set_token(&self, token: Token) -> Result<()> {
        let mut guards = self.lock_all();
        unpoisoned(self.whole.lock()).0.token = token;
        guards.iter_mut().flatten().try_for_each(|shard| shard.part.set_token(token))
    }
}
