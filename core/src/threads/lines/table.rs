//! The calls on one key.
//!
//! A change works on a copy of its line, and stores that back. The line's lock also covers what the
//! spill has for it. So a fingerprint that moves between the two does so within one version, and no
//! reader that trusts its answer has seen it in neither.

use super::stripes::{Held, Stripes};
use super::{Refusal, Room, SharedSpill};
use rsqf_kernel::arch::{Line, Portable};
use rsqf_kernel::lines::Layout;
use rsqf_kernel::{AnyWidth, Tuning, enter_rarely};

/// How many keys ahead a batch prefetches.
pub const AHEAD: usize = 32;

pub struct Table {
    pub layout: Layout,
    pub stripes: Stripes,
    pub spill: SharedSpill,
    pub room: Room,
}

impl Table {
    #[inline(always)]
    pub fn contains(&self, on: impl Tuning, hash: u64) -> bool {
        let spot = self.layout.spot(on, hash);
        let probed = self.stripes.read(
            spot.line,
            #[inline(always)]
            |words| {
                self.layout.probe_words(
                    on,
                    spot,
                    |i| words.word(i),
                    #[inline(always)]
                    || words.load(on.cpu()),
                )
            },
        );
        if let Some(found) = probed {
            return found;
        }
        enter_rarely!(on.cpu(), {
            let spot = self.layout.spot(on, hash);
            self.stripes.read_surely(
                on.cpu(),
                spot.line,
                #[inline(always)]
                |line| {
                    self.layout.line_has(on, line, spot)
                        || (self.layout.may_spill(on, line, spot) && self.spill.contains(hash))
                },
            )
        })
    }

    #[inline(always)]
    pub fn contains_each(&self, on: impl Tuning, hashes: &[u64], found: &mut [bool]) {
        let prefetch = |&hash: &u64| self.stripes.prefetch(self.layout.line(hash));
        hashes.iter().take(AHEAD).for_each(prefetch);
        for (i, (&hash, found)) in hashes.iter().zip(found).enumerate() {
            hashes.get(i + AHEAD).into_iter().for_each(prefetch);
            *found = self.contains(on, hash);
        }
    }

    #[inline]
    pub fn count(&self, hash: u64) -> usize {
        let spot = self.layout.spot(AnyWidth, hash);
        self.stripes.read_surely(Portable, spot.line, |line| {
            let may_spill = self.layout.may_spill(AnyWidth, line, spot);
            self.layout.count_in(line, spot) + if may_spill { self.spill.count(hash) } else { 0 }
        })
    }

    /// Adds a copy, or if `ONCE` only the first. Says whether it did.
    #[inline(always)]
    pub fn insert<const ONCE: bool>(&self, on: impl Tuning, hash: u64) -> Result<bool, Refusal> {
        let spot = self.layout.spot(on, hash);
        let held = self.stripes.write(on.cpu(), spot.line);
        if ONCE && self.layout.line_has(on, &held.load(on.cpu()), spot) {
            return Ok(false);
        } else if self.layout.is_full(on, held.first_word()) {
            return enter_rarely!(on.cpu(), self.insert_into_full::<ONCE>(on, held, hash));
        } else if !self.room.take() {
            return Err(Refusal::Full);
        }
        let mut line = held.load(on.cpu());
        self.layout.add(on, &mut line, spot);
        held.store(on.cpu(), &line);
        Ok(true)
    }

    #[inline(always)]
    fn insert_into_full<const ONCE: bool>(
        &self,
        on: impl Tuning,
        held: Held<'_>,
        hash: u64,
    ) -> Result<bool, Refusal> {
        let (mut line, spot, spill) =
            (held.load(on.cpu()), self.layout.spot(on, hash), &mut &self.spill);
        if ONCE && self.layout.may_spill(on, &line, spot) && spill.contains(hash) {
            return Ok(false);
        } else if !self.room.has_any() {
            return Err(Refusal::Full);
        }
        // The spill may refuse, and room that had been taken for nothing might have had another thread's
        // key refused meanwhile. So the room is taken last.
        self.layout.insert_into_full(on, &mut line, spill, hash)?;
        if !self.room.take() {
            self.layout.remove_from_full(on, &mut line, spill, hash);
            return Err(Refusal::Full);
        }
        held.store(on.cpu(), &line);
        Ok(true)
    }

    #[inline(always)]
    pub fn remove(&self, on: impl Tuning, hash: u64) -> bool {
        let spot = self.layout.spot(on, hash);
        let held = self.stripes.write(on.cpu(), spot.line);
        if self.layout.is_full(on, held.first_word()) {
            return enter_rarely!(on.cpu(), {
                let mut line = held.load(on.cpu());
                self.layout.remove_from_full(on, &mut line, &mut &self.spill, hash)
                    && self.finish_remove(on, held, &line)
            });
        }
        let mut line = held.load(on.cpu());
        self.layout.take(on, &mut line, spot) && self.finish_remove(on, held, &line)
    }

    #[inline(always)]
    fn finish_remove(&self, on: impl Tuning, held: Held<'_>, line: &Line) -> bool {
        held.store(on.cpu(), line);
        self.room.give(1);
        true
    }
}
