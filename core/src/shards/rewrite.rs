//! Changing a shared filter as a whole, at one moment.

use super::whole::{divide, grown_to_hold};
use super::{MAX_SHARDS, Shard, Shards, unpoisoned};
use crate::contents::Owned;
use crate::sizing::{self, MAX_RATE};
use crate::{Error, Filter, Outline, error};
use alloc::vec::Vec;
use core::panic::AssertUnwindSafe;
use core::sync::atomic::Ordering;
use rsqf_kernel::{Source, try_reserve};
use std::panic::{catch_unwind, resume_unwind};
use std::sync::RwLockWriteGuard;

type Guards<'s, C> = [Option<RwLockWriteGuard<'s, Shard<Filter<C>>>>; MAX_SHARDS];

fn parts<'g, C>(guards: &'g Guards<'_, C>) -> [Option<&'g Filter<C>>; MAX_SHARDS] {
    guards.each_ref().map(|guard| guard.as_ref().map(|shard| &shard.part))
}

impl<C: Owned> Shards<Filter<C>> {
    /// Joins the shards, runs `change` on the plain filter, and divides the result among them.
    pub fn rewrite(
        &self,
        change: impl FnOnce(&mut Filter<C>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut guards = self.lock_all();
        let mut plain = self.join(&parts(&guards))?;
        // It may run the caller's code, whose panic must not poison the locks. No shard has changed.
        match catch_unwind(AssertUnwindSafe(|| change(&mut plain))) {
            Ok(outcome) => outcome?,
            Err(panic) => {
                drop(guards);
                resume_unwind(panic);
            }
        }
        let (bits, least) = (plain.fingerprint_bits(), self.split.0 + 1);
        if bits < least {
            let expected =
                format_args!("at least {least} in a filter of {} shards", self.shards.len());
            return Err(error::invalid("the resulting fingerprint_bits", bits, expected));
        }
        let mut fresh = Vec::new();
        try_reserve(&mut fresh, self.shards.len())?;
        for part in divide::<C, _>(plain.outline(), self.split, || plain.entries().items()) {
            fresh.push(part?);
        }
        guards.iter_mut().flatten().zip(fresh).for_each(|(shard, part)| shard.part = part);
        self.adopt(plain.outline(), &mut guards);
        Ok(())
    }

    /// Takes the outline of the whole, and returns every unused quota to a pool of its size.
    fn adopt(&self, whole: Outline, guards: &mut Guards<'_, C>) {
        let mut pool = whole.terms.max_capacity;
        for shard in guards.iter_mut().flatten() {
            let share = self.split.share(whole.terms.max_capacity);
            shard.part.terms.max_capacity = share.max(shard.part.capacity());
            shard.quota = shard.part.len();
            pool -= shard.quota;
        }
        *unpoisoned(self.pool.0.lock()) = pool;
        *unpoisoned(self.whole.lock()) = whole;
        self.fingerprint_bits.store(whole.blank.fingerprint_bits, Ordering::Relaxed);
    }

    pub fn set_max_capacity(&self, max_capacity: usize) -> Result<(), Error> {
        let mut guards = self.lock_all();
        let mut whole = grown_to_hold(self.whole(), &parts(&guards))?;
        let len = parts(&guards).iter().flatten().map(|part| part.len()).sum();
        sizing::check_capacity("max_capacity", max_capacity, len, "which the filter holds")?;
        if !whole.terms.kind.is_exact() && C::rate(max_capacity, self.fingerprint_bits()) > MAX_RATE
        {
            // Whether that is too high depends on the keys.
            drop(guards);
            return self.rewrite(|plain| plain.set_max_capacity(max_capacity));
        }
        whole.terms = whole.terms.with_max(max_capacity);
        self.adopt(whole, &mut guards);
        Ok(())
    }

    pub fn reserve(&self, additional: usize) -> Result<(), Error> {
        let has_room = self.snapshot(|parts| {
            let sum = |size: fn(&C) -> usize| {
                let sizes = parts.iter().flatten().map(|part| size(&part.contents));
                sizes.fold(additional, usize::saturating_add)
            };
            let mut whole = unpoisoned(self.whole.lock());
            if sum(C::len) > whole.terms.max_capacity {
                return Err(whole.full());
            }
            let has_room = sum(C::weight) <= whole.room::<C>();
            if has_room {
                whole.terms.capacity = whole.terms.capacity.max(sum(C::len));
            }
            Ok(has_room)
        })?;
        if has_room { Ok(()) } else { self.rewrite(|plain| plain.reserve(additional)) }
    }
}
