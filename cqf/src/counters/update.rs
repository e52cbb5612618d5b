//! Changing counts. Adding has three fast paths: for a hot key, for a new key, and for a last digit
//! that does not carry. The general path writes the whole entry again.

use super::lookup::{Entry, count_of, find_plain, last_digit, seek};
use super::{Counters, weight};
use crate::encoding::{encode, encoded_len};
use rsqf_core::contents::Counting;
use rsqf_core::{Pause, Takes, error};
use rsqf_kernel::{AnyWidth, BLOCK_SLOTS, CROWD, Item, Place, Run, Tuning, enter_rarely, tuned};

/// What to do to a count.
#[derive(Clone, Copy)]
enum Change {
    Add(u64),
    Remove(u64),
    Set(u64),
}

impl<I: Item> Takes<I> for Counters<'_> {
    fn add_each(&mut self, rest: &mut &[I], limit: usize) -> Result<(), Pause> {
        self.set_limit(limit);
        loop {
            let (this, items) = (&mut *self, *rest);
            let done = tuned!(this.table, |on| {
                this.table.prefetch_first(on, items);
                for (i, item) in items.iter().enumerate() {
                    this.table.prefetch_ahead(on, items, i);
                    let (hash, n) = (item.hash(), item.count());
                    if this.add_hot(hash, n) == 0 && this.add_on::<false>(on, hash, n) == 0 {
                        return i;
                    }
                }
                items.len()
            });
            *rest = &items[done..];
            let Some((item, after)) = rest.split_first() else { return Ok(()) };
            self.change_slowly(item.hash(), Change::Add(item.count()))?;
            *rest = after;
        }
    }

    fn take_each(&mut self, items: &[I]) {
        self.table.prefetch_first(AnyWidth, items);
        for (i, item) in items.iter().enumerate() {
            self.table.prefetch_ahead(AnyWidth, items, i);
            self.remove(item.hash(), item.count());
        }
    }
}

impl<'a> Counting<'a> for Counters<'a> {
    #[inline]
    fn count(&self, hash: u64) -> u64 {
        self.look_up(hash)
    }

    fn count_each(&self, hashes: &[u64], counts: &mut [u64]) {
        self.look_up_each(hashes, counts);
    }

    #[inline(always)]
    fn add(&mut self, hash: u64, n: u64, limit: usize) -> Result<u64, Pause> {
        self.set_limit(limit);
        match if n == 1 { self.add_one(hash) } else { self.add_quickly(hash, n) } {
            0 => self.change_slowly(hash, Change::Add(n)),
            count => Ok(count),
        }
    }

    fn set(&mut self, hash: u64, n: u64, limit: usize) -> Result<(), Pause> {
        self.set_limit(limit);
        self.change_slowly(hash, Change::Set(n)).map(drop)
    }

    fn remove(&mut self, hash: u64, n: u64) -> u64 {
        // An entry never lengthens when its count falls, so nothing can fail.
        self.change_slowly(hash, Change::Remove(n)).unwrap_or_default()
    }
}

impl Counters<'_> {
    /// The new count, or 0 if nothing was done.
    #[inline(always)]
    fn add_hot(&mut self, hash: u64, n: u64) -> u64 {
        let count = self.hot.add(&mut self.table, hash, n);
        if count > 0 {
            self.total += u128::from(n);
        }
        count
    }

    /// The new count, or 0 if nothing was done.
    fn add_quickly(&mut self, hash: u64, n: u64) -> u64 {
        match self.add_hot(hash, n) {
            0 => tuned!(self.table, |on| self.add_on::<true>(on, hash, n)),
            count => count,
        }
    }

    /// The same for 1. With two values to capture and not three, they travel in registers.
    fn add_one(&mut self, hash: u64) -> u64 {
        match self.add_hot(hash, 1) {
            0 => tuned!(self.table, |on| self.add_on::<true>(on, hash, 1)),
            count => count,
        }
    }

    /// Returns the new count.
    #[inline(never)]
    fn change_slowly(&mut self, hash: u64, change: Change) -> Result<u64, Pause> {
        tuned!(self.table, |on| {
            let place = self.table.geometry().place(on, hash);
            let run = self.table.run(on.cpu(), place.quotient);
            let entry = seek(&self.table, on, run, place.remainder);
            self.rewrite(on, hash, (run, entry), change)
        })
    }

    /// Returns the new count, or if that is not `WANTED` just something above 0. It returns 0, with
    /// nothing done, for whatever needs [`Self::change_slowly`].
    #[inline(always)]
    fn add_on<const WANTED: bool>(&mut self, on: impl Tuning, hash: u64, n: u64) -> u64 {
        let table = &mut self.table;
        let place = table.geometry().place(on, hash);
        if let Some(window) = table.window(on.cpu(), place.quotient)
            && (n == 1) & (self.len < self.unchecked_len)
            && let Some(reach) = window.through_empty(on.cpu())
            && find_plain(table, on, &window, place) == Some(false)
        {
            let distance = table.distance_in_window(on, &window, place.remainder);
            table.add_slot_in_window(on, &window, reach, distance, place.remainder);
            self.hot.shifted(place.quotient, place.quotient + BLOCK_SLOTS);
            (self.len, self.total) = (self.len + 1, self.total + 1);
            return 1;
        }
        enter_rarely!(on.cpu(), self.add_to_entry::<WANTED>(on, hash, n))
    }

    /// [`Self::add_on`] for any run.
    #[inline(always)]
    fn add_to_entry<const WANTED: bool>(&mut self, on: impl Tuning, hash: u64, n: u64) -> u64 {
        let table = &mut self.table;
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
        if self.crowding.is_due() {
            return 0;
        }
        if (entry.len == 0) & (n == 1) & (self.len < self.unchecked_len) && table.has_spare_tail() {
            let end = table.add_slot(on, home, run, entry.start, remainder);
            self.shifted_up(home, end, 1);
            (self.len, self.total) = (self.len + 1, self.total + 1);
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
    ) -> Result<u64, Pause> {
        let Place { quotient: home, remainder } = self.table.geometry().place(on, hash);
        let bits = self.table.lanes(on).bits;
        let old = count_of(&self.table, on, entry, remainder);
        let overflow = |n| Pause::Failed(error::count_overflow(u128::from(old) + u128::from(n)));
        let count = match change {
            Change::Add(n) => old.checked_add(n).ok_or_else(|| overflow(n))?,
            Change::Remove(n) => old.saturating_sub(n),
            Change::Set(n) => n,
        };
        let slots = encoded_len(remainder, count, bits);
        let len = self.len + slots.min(1) - entry.len.min(1);
        let extra = self.extra + slots.saturating_sub(1) - entry.len.saturating_sub(1);
        if slots > entry.len {
            if len > self.limit {
                return Err(Pause::Limit);
            } else if weight(len, extra) > self.load_limit() {
                return Err(Pause::Weight(weight(len, extra)));
            } else if self.crowding.take_due() {
                return Err(Pause::Crowd(slots + (slots - 1).div_ceil(4)));
            } else if !self.table.has_spare_tail() {
                return Err(Pause::Tail);
            }
        }

        for _ in entry.len..slots {
            let end = self.table.add_slot(on, home, run, entry.start, 0);
            self.shifted_up(home, end, slots);
            run.len += 1;
        }
        let table = &mut self.table;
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
        (self.len, self.extra) = (len, extra);
        self.total = self.total - u128::from(old) + u128::from(count);
        self.recheck();
        Ok(count)
    }

    /// Call when adding a slot to an entry of `entry_len` has changed `home..=end`.
    #[inline(always)]
    fn shifted_up(&mut self, home: usize, end: usize, entry_len: usize) {
        self.hot.shifted(home, end);
        if end - home > CROWD {
            let (len, extra, slots) = (self.len, self.extra, self.table.geometry().slots());
            let fingerprints = || (end - home) / entry_len.max(1 + extra / len.max(1));
            self.crowding.charge(end - home, weight(len, extra), slots, fingerprints);
        }
    }
}
