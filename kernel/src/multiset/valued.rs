//! Changing a multiset whose fingerprints end in a value, so that one key has a [span](crate::Span).

use super::{ANY_COPIES, Limits, MAX_COPIES, Multiset, Obstacle};
use crate::arch::{Cpu, dispatch, low_bits, with_cpu};
use crate::{AnyWidth, Changes, Lookups, Tuned, Tuning, enter_rarely};

impl Multiset<'_> {
    /// [`Self::insert`], if the last `value_bits` of a fingerprint are no part of its key. Then
    /// [`MAX_COPIES`] limits all of a key's values together, and they are no crowd.
    #[cfg_attr(not(debug_assertions), inline)]
    pub fn insert_valued(&mut self, hash: u64, value_bits: u32) -> Result<(), Obstacle> {
        dispatch!(self.table.token(), |cpu| {
            self.insert_valued_on(Tuned(cpu, AnyWidth), hash, value_bits)
        })
    }

    /// [`Self::insert_each`] in the same way.
    #[cfg_attr(not(debug_assertions), inline)]
    pub fn insert_each_valued(&mut self, hashes: &[u64], value_bits: u32) -> Result<(), Obstacle> {
        dispatch!(self.table.token(), |cpu| {
            let on = Tuned(cpu, AnyWidth);
            self.table.prefetch_first(on, hashes);
            for (i, &hash) in hashes.iter().enumerate() {
                self.table.prefetch_ahead(on, hashes, i);
                self.insert_valued_on(on, hash, value_bits)?;
            }
            Ok(())
        })
    }

    #[inline(always)]
    fn insert_valued_on(
        &mut self,
        on: impl Tuning,
        hash: u64,
        value_bits: u32,
    ) -> Result<(), Obstacle> {
        let geometry = &self.table.geometry;
        let rest = low_bits(64 - geometry.fingerprint_bits() + value_bits);
        let (first, last) = (hash & !rest, hash | rest);
        let home = geometry.place(on, first).quotient;
        self.table.prefetch_wide(home);
        let one_run = home == geometry.place(on, last).quotient;
        // A run that a window shows is far below the limit.
        if one_run && self.insert_in_window::<false>(on, hash).is_some() {
            return Ok(());
        }
        let table = &self.table;
        if enter_rarely!(on.cpu(), {
            let is_short = one_run && table.run(on.cpu(), home).len < MAX_COPIES;
            !is_short && table.span(first, last).count() >= MAX_COPIES
        }) {
            return Err(Obstacle::Copies);
        }
        let limits = Limits { copies: MAX_COPIES as u32, value_bits };
        self.insert_rarely(Tuned(on.cpu().family(), AnyWidth), hash, limits)
    }

    /// Turns one copy of `old` into one of `new`, however many of those there are. Says whether
    /// there was one.
    #[cfg_attr(not(debug_assertions), inline)]
    pub fn replace(&mut self, old: u64, new: u64) -> Result<bool, Obstacle> {
        if !self.table.has_spare_tail() && self.contains(old) {
            return Err(Obstacle::Tail);
        } else if !self.remove(old) {
            return Ok(false);
        }
        // The table is no fuller than before, so growth that is due can wait for the next insert.
        let crowding = core::mem::take(&mut self.crowding);
        let outcome = with_cpu!(self.table.token(), |cpu| self.insert_within(cpu, new, ANY_COPIES));
        self.crowding = crowding;
        outcome.map(|()| true)
    }
}
