//! Changing counts. Adding has three fast paths: for a hot key, for a new key, and for a last digit
//! that does not carry. The general path writes the whole entry again.

use super::lookup::{Entry, count_of, find_plain, last_digit, seek};
use super::{Counters, weight};
use crate::Error;
use crate::encoding::{encode, encoded_len};
use rsqf_core::error;
use rsqf_kernel::{BLOCK_SLOTS, CROWD, Item, Place, Run, Tuning, enter_rarely, tuned};

/// What to do to a count.
#[derive(Clone, Copy)]
pub(crate) enum Change {
    Add(u64),
    Remove(u64),
    Set(u64),
}

/// What keeps the general path from finishing by itself.
enum Obstacle {
    /// The table must first grow to carry this weight.
    Load(usize),
    /// It is done, and this is the count, but a larger table would be much faster.
    Crowd(u64),
    Failed(Error),
}

impl Counters<'static> {
    /// Adds `n`, and returns the new count.
    #[inline]
    pub fn add(&mut self, hash: u64, n: u64) -> Result<u64, Error> {
        if let count @ 1.. = self.add_hot(hash, n) {
            return Ok(count);
        }
        match self.add_quickly(hash, n) {
            0 => self.change(hash, Change::Add(n)),
            count => Ok(count),
        }
    }

    /// The new count, or 0 if nothing was done.
    #[inline(always)]
    fn add_hot(&mut self, hash: u64, n: u64) -> u64 {
        let count = self.hot.add(&mut self.core.table, hash, n);
        if count > 0 {
            self.total += u128::from(n);
        }
        count
    }

    /// The new count, or 0 if nothing was done.
    fn add_quickly(&mut self, hash: u64, n: u64) -> u64 {
        if n == 1 {
            // With two values to capture and not three, they travel in registers.
            tuned!(self.core.table, |on| self.add_on::<true>(on, hash, 1))
        } else {
            tuned!(self.core.table, |on| self.add_on::<true>(on, hash, n))
        }
    }

    /// Adds the items in order, and moves the slice past those that it has done.
    pub fn add_until_error<I: Item>(&mut self, rest: &mut &[I]) -> Result<(), Error> {
        loop {
            let (this, items) = (&mut *self, *rest);
            let done = tuned!(this.core.table, |on| {
                this.core.table.prefetch_first(on, items);
                for (i, item) in items.iter().enumerate() {
                    this.core.table.prefetch_ahead(on, items, i);
                    let (hash, n) = (item.hash(), item.count());
                    if this.add_hot(hash, n) == 0 && this.add_on::<false>(on, hash, n) == 0 {
                        return i;
                    }
                }
                items.len()
            });
            *rest = &items[done..];
            let Some((item, after)) = rest.split_first() else { return Ok(()) };
            self.change(item.hash(), Change::Add(item.count()))?;
            *rest = after;
        }
    }

    /// Runs a batch that may bring the keys up to `most`, so that those in hash order need not crowd.
    pub fn foreseeing<R>(&mut self, most: usize, batch: impl FnOnce(&mut Self) -> R) -> R {
        let before = self.foreseen;
        self.foreseen = before.max(most);
        let result = batch(self);
        self.foreseen = before;
        result
    }

    /// Adds all of `keys` or none.
    pub fn add_all<K, I: Item>(
        &mut self,
        keys: &[K],
        item: impl Fn(&K) -> I + Copy,
    ) -> Result<(), Error> {
        let result = rsqf_core::batch::in_chunks(keys, item, |start, items| {
            let most = self.core.max_capacity.min(self.core.len + keys.len() - start);
            let mut rest = items;
            self.foreseeing(most, |this| this.add_until_error(&mut rest))
                .map_err(|error| (start + items.len() - rest.len(), error))
        });
        result.map_err(|(added, error)| {
            self.remove_all(&keys[..added], item);
            error
        })
    }

    /// Removes each item's count, stopping at 0.
    pub fn remove_all<K, I: Item>(&mut self, keys: &[K], item: impl Fn(&K) -> I) {
        let Ok(()) = rsqf_core::batch::in_chunks(keys, item, |_, items| {
            for (i, item) in items.iter().enumerate() {
                self.core.table.prefetch_ahead(rsqf_kernel::AnyWidth, items, i);
                self.remove(item.hash(), item.count());
            }
            Ok::<_, core::convert::Infallible>(())
        });
    }

    /// Removes `n`, stopping at 0, and returns what is left.
    pub fn remove(&mut self, hash: u64, n: u64) -> u64 {
        // An entry never lengthens when its count falls, so nothing can fail.
        self.change(hash, Change::Remove(n)).unwrap_or_default()
    }

    /// Returns the new count.
    #[inline(never)]
    pub fn change(&mut self, hash: u64, change: Change) -> Result<u64, Error> {
        loop {
            let this = &mut *self;
            let outcome = tuned!(this.core.table, |on| {
                let place = this.core.table.geometry().place(on, hash);
                let run = this.core.table.run(on.cpu(), place.quotient);
                let entry = seek(&this.core.table, on, run, place.remainder);
                this.rewrite(on, hash, (run, entry), change)
            });
            match outcome {
                Ok(count) => return Ok(count),
                Err(Obstacle::Load(weight)) => self.grow(weight)?,
                Err(Obstacle::Crowd(count)) => {
                    self.spread();
                    return Ok(count);
                }
                Err(Obstacle::Failed(error)) => return Err(error),
            }
        }
    }

    /// Returns the new count, or if that is not `WANTED` just something above 0. It returns 0, with
    /// nothing done, for whatever needs [`Self::change`].
    #[inline(always)]
    fn add_on<const WANTED: bool>(&mut self, on: impl Tuning, hash: u64, n: u64) -> u64 {
        let table = &mut self.core.table;
        let place = table.geometry().place(on, hash);
        if let Some(window) = table.window(on.cpu(), place.quotient)
            && (n == 1) & (self.core.len < self.unchecked_len)
            && let Some(reach) = window.through_empty(on.cpu())
            && find_plain(table, on, &window, place) == Some(false)
        {
            let distance = table.distance_in_window(on, &window, place.remainder);
            table.add_slot_in_window(on, &window, reach, distance, place.remainder);
            self.hot.shifted(place.quotient, place.quotient + BLOCK_SLOTS);
            (self.core.len, self.total) = (self.core.len + 1, self.total + 1);
            return 1;
        }
        enter_rarely!(on.cpu(), self.add_to_entry::<WANTED>(on, hash, n))
    }

    /// [`Self::add_on`] for any run.
    #[inline(always)]
    fn add_to_entry<const WANTED: bool>(&mut self, on: impl Tuning, hash: u64, n: u64) -> u64 {
        let table = &mut self.core.table;
        let Place { quotient: home, remainder } = table.geometry().place(on, hash);
        let run = table.run(on.cpu(), home);
        let entry = seek(table, on, run, remainder);
        if let Some((slot, digit, room)) = last_digit(table, on, entry, remainder)
            && n.wrapping_sub(1) < room
        {
            let noted = self.hot.wants(table, hash, digit + n, entry.len);
            let count = if WANTED || noted { count_of(table, on, entry, remainder) + n } else { 1 };
            table.raise(slot, n);
            if noted {
                self.hot.note(table, hash, count, (slot, room - n));
            }
            self.total += u128::from(n);
            return count;
        }
        if entry.start - home > CROWD {
            return 0;
        }
        if (entry.len == 0) & (n == 1) & (self.core.len < self.unchecked_len)
            && table.reserve_tail().is_ok()
        {
            self.hot.shifted(home, table.add_slot(on, home, run, entry.start, remainder));
            (self.core.len, self.total) = (self.core.len + 1, self.total + 1);
            return 1;
        }
        self.rewrite(on, hash, (run, entry), Change::Add(n)).unwrap_or(0)
    }

    #[inline(always)]
    fn rewrite(
        &mut self,
        on: impl Tuning,
        hash: u64,
        (mut run, entry): (Run, Entry),
        change: Change,
    ) -> Result<u64, Obstacle> {
        let Place { quotient: home, remainder } = self.core.table.geometry().place(on, hash);
        let bits = self.core.table.lanes(on).bits;
        let old = count_of(&self.core.table, on, entry, remainder);
        let overflow = |n| Obstacle::Failed(error::count_overflow(u128::from(old) + u128::from(n)));
        let count = match change {
            Change::Add(n) => old.checked_add(n).ok_or_else(|| overflow(n))?,
            Change::Remove(n) => old.saturating_sub(n),
            Change::Set(n) => n,
        };
        let slots = encoded_len(remainder, count, bits);
        let len = self.core.len + slots.min(1) - entry.len.min(1);
        let extra = self.extra + slots.saturating_sub(1) - entry.len.saturating_sub(1);
        if slots > entry.len {
            if len > self.core.max_capacity {
                return Err(Obstacle::Failed(error::full(self.core.max_capacity)));
            } else if weight(len, extra) > self.load_limit() {
                return Err(Obstacle::Load(weight(len, extra)));
            }
            self.core.table.reserve_tail().map_err(|error| Obstacle::Failed(error.into()))?;
        }

        let table = &mut self.core.table;
        for _ in entry.len..slots {
            self.hot.shifted(home, table.add_slot(on, home, run, entry.start, 0));
            run.len += 1;
        }
        for _ in slots..entry.len {
            self.hot.shifted(home, table.take_slot(on, home, run, entry.start));
            run.len -= 1;
        }
        if count > 0 {
            let mut slot = entry.start;
            encode(
                remainder,
                count,
                bits,
                #[inline(always)]
                |value| {
                    table.flip(on, slot, table.remainder(on, slot) ^ value);
                    slot += 1;
                },
            );
        }
        self.hot.rewritten(table, hash, count);
        (self.core.len, self.extra) = (len, extra);
        self.total = self.total - u128::from(old) + u128::from(count);
        self.recheck();

        let distance = entry.start - home;
        let crowded = distance > CROWD && slots > entry.len && distance / CROWD > extra / len;
        if crowded { Err(Obstacle::Crowd(count)) } else { Ok(count) }
    }
}
