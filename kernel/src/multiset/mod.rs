//! A multiset of fingerprints: each copy takes a slot, and remainders ascend within a run.

mod valued;

use crate::arch::{Bound, Cpu, Lookup, Token, dispatch, enter, with_cpu};
use crate::tuning::in_family;
use crate::{AnyWidth, ByteWidth, CROWD, Changes, Crowding, Lookups, Place, Table, Tuned, Tuning};
use crate::{Run, Window, enter_rarely, has_byte_copy, tuned};

/// The most copies of a fingerprint that inserts accept. Each copy slows its neighbours.
pub const MAX_COPIES: usize = 1024;

/// Stands for no limit on copies.
pub(crate) const ANY_COPIES: usize = 0;

/// Why an insert did nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// There are [`MAX_COPIES`] already.
    Copies,
    /// The tail must be longer.
    Tail,
    /// Growth is due, by [`Crowding`]. The same insert will work if it is tried again.
    Crowd,
}

/// A table of sorted copies. Its caller keeps the load within bounds.
pub struct Multiset<'a> {
    /// The lookup for the table's back end and width. One is so short that choosing those each time
    /// would be a large part of it.
    contains: Bound<Contains>,
    table: Table<'a>,
    len: usize,
    crowding: Crowding,
}

/// What the general path must know of an insert.
#[derive(Clone, Copy)]
struct Limits {
    /// The most copies that the fingerprint may have.
    copies: u32,
    /// How many of its last bits are a map's value.
    value_bits: u32,
}

enum Contains {}

impl Contains {
    #[inline]
    fn bind(table: &Table<'_>) -> Bound<Contains> {
        with_cpu!(table.token(), |cpu| match has_byte_copy(cpu, &table.geometry) {
            true => cpu.bind::<_, true>(),
            false => cpu.bind::<_, false>(),
        })
    }
}

impl Lookup for Contains {
    type Table<'a> = Table<'a>;

    #[inline(always)]
    fn answer<const BYTES: bool>(cpu: impl Cpu, table: &Table<'_>, hash: u64) -> bool {
        if BYTES {
            table.contains_on(Tuned(cpu, ByteWidth), hash)
        } else {
            table.contains_on(Tuned(cpu, AnyWidth), hash)
        }
    }
}

impl<'a> Multiset<'a> {
    /// The `len` copies in `table`.
    #[inline]
    pub fn new(table: Table<'a>, len: usize) -> Self {
        Multiset { contains: Contains::bind(&table), table, len, crowding: Crowding::default() }
    }

    /// The same copies, in a copy or a borrow of the table.
    pub fn with_table<'b>(&self, table: Table<'b>) -> Multiset<'b> {
        Multiset { table, contains: self.contains, len: self.len, crowding: self.crowding }
    }

    /// The table.
    #[inline(always)]
    pub fn table(&self) -> &Table<'a> {
        &self.table
    }

    /// The number of copies.
    #[inline(always)]
    #[allow(clippy::len_without_is_empty)]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Changes the back end.
    pub fn set_token(&mut self, token: Token) {
        self.table.set_token(token);
        self.contains = Contains::bind(&self.table);
    }

    /// Removes every copy.
    pub fn clear(&mut self) {
        self.table.clear();
        (self.len, self.crowding) = (0, Crowding::default());
    }
}

impl Lookups for Multiset<'_> {
    #[inline]
    fn contains(&self, hash: u64) -> bool {
        self.contains.ask(&self.table, hash)
    }

    #[cfg_attr(not(debug_assertions), inline)]
    fn contains_each(&self, hashes: &[u64], found: &mut [bool]) {
        let table = &self.table;
        tuned!(table, |on| {
            let lanes = table.lanes(on);
            table.answer_each(
                on,
                (hashes, found),
                #[inline(always)]
                |run| (lanes.first_equal(run.word, run.wanted) & run.lanes != 0, true),
                #[inline(always)]
                |hash| table.contains_on(on, hash),
                |hash| self.contains(hash),
            );
        })
    }

    #[inline]
    fn count(&self, hash: u64) -> usize {
        self.table.span(hash, hash).count()
    }
}

impl Changes for Multiset<'_> {
    fn insert(&mut self, hash: u64) -> Result<(), Obstacle> {
        tuned!(self.table, |on| self.insert_on::<false>(on, hash))
    }

    #[cfg_attr(not(debug_assertions), inline)]
    fn insert_each(&mut self, hashes: &[u64]) -> Result<(), Obstacle> {
        tuned!(self.table, |on| {
            self.table.prefetch_first(on, hashes);
            for i in 0..hashes.len() {
                self.table.prefetch_ahead(on, hashes, i);
                if self.insert_in_window::<false>(on, hashes[i]).is_none() {
                    let limits = Limits { copies: MAX_COPIES as u32, value_bits: 0 };
                    // A full table often comes here, so a batch has its own back end's copy.
                    self.insert_rarely(on, hashes[i], limits)?;
                }
            }
            Ok(())
        })
    }

    #[cfg_attr(not(debug_assertions), inline)]
    fn insert_each_absent(
        &mut self,
        rest: &mut &[u64],
        limit: usize,
        added: &mut [u64],
    ) -> Result<(), Obstacle> {
        let (hashes, before) = (*rest, self.len);
        let (done, outcome) = tuned!(self.table, |on| {
            self.table.prefetch_first(on, hashes);
            for i in 0..hashes.len() {
                self.table.prefetch_ahead(on, hashes, i);
                // An insert finds a stored one too, but a lookup first is faster where many are.
                let (is_full, repeats) = (self.len >= limit, i - (self.len - before));
                if (is_full | (4 * repeats > i)) && self.table.contains_on(on, hashes[i]) {
                    continue;
                } else if is_full {
                    return (i, Ok(()));
                }
                match self.insert_on::<true>(on, hashes[i]) {
                    Ok(()) => {
                        if let Some(slot) = added.get_mut(self.len - 1 - before) {
                            *slot = hashes[i];
                        }
                    }
                    Err(Obstacle::Copies) => {}
                    Err(obstacle) => return (i, Err(obstacle)),
                }
            }
            (hashes.len(), Ok(()))
        });
        *rest = &hashes[done..];
        outcome
    }

    fn remove(&mut self, hash: u64) -> bool {
        tuned!(self.table, |on| self.remove_on(on, hash))
    }

    #[cfg_attr(not(debug_assertions), inline)]
    fn remove_each(&mut self, hashes: &[u64]) {
        tuned!(self.table, |on| {
            self.table.prefetch_first(on, hashes);
            for (i, &hash) in hashes.iter().enumerate() {
                self.table.prefetch_ahead(on, hashes, i);
                self.remove_on(on, hash);
            }
        })
    }
}

impl Multiset<'_> {
    /// [`Self::insert`] with another limit on copies, which is more than a window holds.
    #[inline(always)]
    pub fn insert_within(
        &mut self,
        cpu: impl Cpu,
        hash: u64,
        copies: usize,
    ) -> Result<(), Obstacle> {
        let limits = Limits { copies: copies as u32, value_bits: 0 };
        let on = Tuned(cpu, AnyWidth);
        enter!(cpu, {
            match self.insert_in_window::<false>(on, hash) {
                Some(outcome) => outcome,
                None => self.insert_rarely(on, hash, limits),
            }
        })
    }

    /// Removes the least fingerprint from that of `first` to that of `last`, and gives its hash.
    #[cfg_attr(not(debug_assertions), inline)]
    pub fn take_first(&mut self, first: u64, last: u64) -> Option<u64> {
        dispatch!(self.table.token(), |cpu| {
            let (on, geometry) = (Tuned(cpu, AnyWidth), &self.table.geometry);
            let last = geometry.place(on, last);
            let (next, slot) = self.table.successor(on, geometry.place(on, first), last.quotient);
            if !next.is_at_most(last) {
                return None;
            }
            let (hash, home) = (geometry.hash(next), next.quotient);
            let (window, run) = (self.table.window(cpu, home), self.table.run(cpu, home));
            self.take(on, (home, window), run, slot);
            Some(hash)
        })
    }

    /// If `ABSENT`, a fingerprint that is stored already is refused with [`Obstacle::Copies`].
    #[inline(always)]
    fn insert_on<const ABSENT: bool>(
        &mut self,
        on: impl Tuning,
        hash: u64,
    ) -> Result<(), Obstacle> {
        let limits = Limits { copies: if ABSENT { 1 } else { MAX_COPIES as u32 }, value_bits: 0 };
        match self.insert_in_window::<ABSENT>(on, hash) {
            Some(outcome) => outcome,
            None => in_family!(on, self.insert_rarely(on, hash, limits)),
        }
    }

    /// The outcome of an insert, if the window settles it.
    #[inline(always)]
    fn insert_in_window<const ABSENT: bool>(
        &mut self,
        on: impl Tuning,
        hash: u64,
    ) -> Option<Result<(), Obstacle>> {
        let table = &mut self.table;
        let place = table.geometry.place(on, hash);
        if let Some(window) = table.window(on.cpu(), place.quotient)
            && let Some(reach) = window.through_empty(on.cpu())
        {
            let distance = table.distance_in_window(on, &window, place.remainder);
            if ABSENT {
                let in_run = window.occupied() & (window.run_bits() >> (distance % 64) & 1 != 0);
                let slot = place.quotient + distance as usize;
                if in_run & (table.remainder(on, slot) == place.remainder) {
                    return Some(Err(Obstacle::Copies));
                }
            }
            table.add_slot_in_window(on, &window, reach, distance, place.remainder);
            self.len += 1;
            return Some(Ok(()));
        }
        None
    }

    #[inline(always)]
    fn insert_rarely(
        &mut self,
        on: impl Tuning,
        hash: u64,
        limits: Limits,
    ) -> Result<(), Obstacle> {
        enter_rarely!(on.cpu(), self.insert_anywhere(on, hash, limits))
    }

    #[inline(always)]
    fn insert_anywhere(
        &mut self,
        on: impl Tuning,
        hash: u64,
        limits: Limits,
    ) -> Result<(), Obstacle> {
        let table = &mut self.table;
        let Place { quotient: home, remainder } = table.geometry.place(on, hash);
        let run = table.run(on.cpu(), home);
        let slot = table.lower_bound(on, run, remainder);
        let last_allowed = (slot + limits.copies as usize).wrapping_sub(1);
        if (slot..run.end()).contains(&last_allowed)
            && table.remainder(on, last_allowed) == remainder
        {
            return Err(Obstacle::Copies);
        } else if self.crowding.take_due() {
            return Err(Obstacle::Crowd);
        } else if !table.has_spare_tail() {
            return Err(Obstacle::Tail);
        }
        let end = table.add_slot(on, home, run, slot, remainder);
        self.len += 1;
        if end - home > CROWD {
            self.note_crowd(home, end, limits.value_bits);
        }
        Ok(())
    }

    /// Call when an insert has walked far, from `home` to `end`.
    #[cold]
    #[inline(never)]
    fn note_crowd(&mut self, home: usize, end: usize, value_bits: u32) {
        // One key's values are no crowd. They cover fewer than twice as many places as they can be.
        let apart = if value_bits == 0 { 1 } else { 2 << value_bits };
        let value = |slot| self.table.remainder(AnyWidth, slot);
        let differs = |&slot: &usize| value(slot).abs_diff(value(slot + 1)) >= apart;
        let different = || {
            let different = (home..end).filter(differs).count();
            // The cluster of a few keys with hundreds of copies takes in many others, above all in the
            // spill of some lines. So each repeat excuses one of those, up to what such keys explain.
            different.saturating_sub((end - home - different).min(4 * MAX_COPIES))
        };
        self.crowding.charge(end - home, self.len, self.table.geometry.slots(), different);
    }

    #[inline(always)]
    fn remove_on(&mut self, on: impl Tuning, hash: u64) -> bool {
        let table = &mut self.table;
        let Place { quotient: home, remainder } = table.geometry.place(on, hash);
        table.prefetch_remainders(on, home);
        let window = table.window(on.cpu(), home);
        let run = table.run(on.cpu(), home);
        let Some(slot) = table.find(on, run, remainder) else { return false };
        self.take(on, (home, window), run, slot);
        true
    }

    /// Takes `slot` out of the run of `home`.
    #[inline(always)]
    fn take(
        &mut self,
        on: impl Tuning,
        (home, window): (usize, Option<Window>),
        run: Run,
        slot: usize,
    ) {
        let table = &mut self.table;
        let taken = match window {
            Some(window) => table.take_slot_in_window(on, &window, run, slot),
            None => false,
        };
        if !taken {
            in_family!(on, table.take_slot_rarely(on, home, run, slot));
        }
        self.len -= 1;
    }
}
