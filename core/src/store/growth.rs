//! When and how far a table grows by itself. Nothing else decides that.

use super::Filter;
use crate::contents::{self, Owned, Pause};
use crate::{Error, Kind, sizing};

/// Crowds make a table at most this many times as large as its entries need. It bounds the memory
/// that chosen hashes can take. A feed of `n` sorted keys is quadratic in its first `n / this`.
const CROWD_MULTIPLE: usize = 256;

impl Kind {
    /// `room` after as many steps of growth as `needed` takes, so that batching makes no difference.
    pub(crate) fn grown(&self, mut room: usize, needed: usize) -> usize {
        while room < needed {
            room = room.saturating_add(room / self.growth).max(sizing::load_limit(64));
        }
        room
    }
}

impl<C: Owned> Filter<C> {
    /// How many entries the contents may have before they pause, if `quota` are allowed in all.
    #[inline]
    pub fn limit(&self, quota: usize) -> usize {
        if C::COPIES { self.terms.capacity.min(quota) } else { quota }
    }

    /// Runs `step`, and again after helping it whenever it pauses. `None` if it needs more than
    /// `quota` entries. Contents that are replaced on the way go to `retire`.
    pub(crate) fn persist<T>(
        &mut self,
        quota: usize,
        mut step: impl FnMut(&mut C, usize) -> Result<T, Pause>,
        mut retire: impl FnMut(C),
    ) -> Option<Result<T, Error>> {
        loop {
            let limit = self.limit(quota);
            let replaced = match step(&mut self.contents, limit) {
                Ok(done) => return Some(Ok(done)),
                Err(Pause::Limit) if self.len() >= quota => return None,
                Err(pause) => self.help(pause),
            };
            match replaced {
                Ok(old) => old.into_iter().for_each(&mut retire),
                Err(error) => return Some(Err(error)),
            }
        }
    }

    /// Clears the way for a change. Returns the old contents, if it replaced them.
    #[cold]
    pub(super) fn help(&mut self, pause: Pause) -> Result<Option<C>, Error> {
        match pause {
            Pause::Limit => self.grow_for(self.len() + 1),
            Pause::Weight(weight) => self.grow_for(weight),
            Pause::Tail => {
                let longer = self.contents.with_longer_tail()?;
                Ok(Some(core::mem::replace(&mut self.contents, longer)))
            }
            Pause::Crowd(_) if self.terms.kind.lumpy => Ok(None),
            // This is only for speed, so its failure is not the caller's.
            Pause::Crowd(weight_each) => Ok(self.spread(weight_each).unwrap_or(None)),
            Pause::Failed(error) => Err(error),
        }
    }

    /// Grows to take a weight of `needed`, which is more than there is room for.
    pub(super) fn grow_for(&mut self, needed: usize) -> Result<Option<C>, Error> {
        if !C::COPIES {
            return self.move_to(self.terms.kind.grown(needed, needed.saturating_add(1)));
        }
        // Only a shard passes its maximum, which is just its likely share of the keys.
        let max = self.terms.max_capacity;
        let max = if needed <= max { max } else { needed + needed / 4 };
        self.move_to(self.terms.kind.grown(self.terms.capacity, needed).min(max))
    }

    /// Makes room for `additional` new entries, with a step of growth at least if it needs any.
    pub fn reserve(&mut self, additional: usize) -> Result<(), Error> {
        let (keys, room) = (self.len().saturating_add(additional), self.outline().room::<C>());
        if keys > self.terms.max_capacity {
            return Err(self.outline().full());
        }
        let possible =
            if C::COPIES { keys } else { sizing::possible(keys, self.fingerprint_bits()) };
        let needed = self.contents.weight() + possible.saturating_sub(self.len());
        if needed > room {
            let room = self.terms.kind.grown(room, room + 1).max(needed);
            self.move_to(if C::COPIES { room.min(self.terms.max_capacity) } else { room })?;
        }
        self.terms.capacity = self.terms.capacity.max(keys);
        Ok(())
    }

    /// Doubles a crowded table, unless no keys that may come could fill the table.
    fn spread(&mut self, weight_each: usize) -> Result<Option<C>, Error> {
        let (room, weight) = (self.outline().room::<C>(), self.contents.weight());
        let mut when_full = self.terms.max_capacity;
        if !C::COPIES {
            let keys = sizing::possible(when_full, self.fingerprint_bits()).max(self.len()) as u128;
            let as_now = keys * weight as u128 / self.len().max(1) as u128;
            when_full = as_now.max(keys * weight_each as u128).try_into().unwrap_or(usize::MAX);
        }
        let next = room.saturating_mul(2);
        if room >= when_full || next / CROWD_MULTIPLE > weight {
            return Ok(None);
        }
        let slack = if C::COPIES { 0 } else { when_full / 8 };
        self.move_to(next.min(when_full.saturating_add(slack)))
    }

    /// Makes room for this weight.
    pub(super) fn move_to(&mut self, room: usize) -> Result<Option<C>, Error> {
        let (slots, mut old) = (C::slots_for(room, self.contents.blank().table_bits())?, None);
        if slots > self.slots() || (C::COPIES && slots < self.slots()) {
            let moved = contents::write(self.contents.blank(), slots, self.entries())?;
            old = Some(core::mem::replace(&mut self.contents, moved));
        }
        if C::COPIES {
            (self.terms.capacity, self.terms.max_capacity) =
                (room, self.terms.max_capacity.max(room));
        }
        Ok(old)
    }
}
