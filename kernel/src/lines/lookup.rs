//! Lookups.
//!
//! Each starts by probing its line, with no branch. That settles all but a few lookups in a hundred:
//! those whose fingerprint may be in the spill, and those whose run is longer than a word. They are
//! asked again by the general path.

use super::shape::Spot;
use super::{Layout, Lines};
use crate::arch::{Bound, Cpu, Lookup, Token, with_cpu};
use crate::{AnyWidth, ByteWidth, Lookups, Tuned, Tuning, enter_rarely, has_byte_copy, tuned};

pub(super) enum Contains {}

impl Contains {
    pub fn bind(layout: &Layout, token: Token) -> Bound<Contains> {
        with_cpu!(token, |cpu| match has_byte_copy(cpu, &layout.geometry) {
            true => cpu.bind::<_, true>(),
            false => cpu.bind::<_, false>(),
        })
    }
}

impl Lookup for Contains {
    type Table<'a> = Lines<'a>;

    #[inline(always)]
    fn answer<const BYTES: bool>(cpu: impl Cpu, lines: &Lines<'_>, hash: u64) -> bool {
        if BYTES {
            lines.contains_on(Tuned(cpu, ByteWidth), hash)
        } else {
            lines.contains_on(Tuned(cpu, AnyWidth), hash)
        }
    }
}

impl Lookups for Lines<'_> {
    #[inline]
    fn contains(&self, hash: u64) -> bool {
        self.contains.ask(self, hash)
    }

    #[cfg_attr(not(debug_assertions), inline)]
    fn contains_each(&self, hashes: &[u64], found: &mut [bool]) {
        tuned!(self, |on| self.contains_each_on(on, hashes, found))
    }

    #[inline]
    fn count(&self, hash: u64) -> usize {
        let spot = self.sizes.layout.spot(AnyWidth, hash);
        self.sizes.layout.count_in(&self.lines()[spot.line], spot) + self.spill.count(hash)
    }
}

impl Lines<'_> {
    #[inline(always)]
    pub(super) fn contains_on(&self, on: impl Tuning, hash: u64) -> bool {
        self.contains_at(on, self.sizes.layout.spot(on, hash), hash)
    }

    #[inline(always)]
    pub(super) fn contains_at(&self, on: impl Tuning, spot: Spot, hash: u64) -> bool {
        let (shape, line) = (self.sizes.layout.shape(on), &self.lines()[spot.line]);
        let bits = shape.bits(line);
        match shape.probe(on, line, bits.stored_run(on.cpu(), spot.home), spot.remainder) {
            (found, true) if !shape.may_spill(bits, spot.home) => found,
            _ => enter_rarely!(on.cpu(), {
                // Asking both is quicker than a branch between them.
                self.spill.contains(hash) | self.line_has(on, self.sizes.layout.spot(on, hash))
            }),
        }
    }

    /// Whether its line has the fingerprint at `spot`, however long its run is.
    #[inline(always)]
    pub(super) fn line_has(&self, on: impl Tuning, spot: Spot) -> bool {
        self.sizes.layout.line_has(on, &self.lines()[spot.line], spot)
    }
}
