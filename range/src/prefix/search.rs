//! Which prefixes a range is asked as, and the structures that answer.

use super::bloom::Blooms;
use cqf::Counters;
use rsqf_core::contents::Counting;
use rsqf_core::ranges::{Answer, Ends, RangeSearch, answer};
use rsqf_core::{Fingerprinted, Key, Store};
use rsqf_kernel::arch::{Token, low_bits};

/// How many ranges of a batch start loading their first prefixes before the first is looked at.
const STAGE: usize = 8;
/// How many of each range's shortest prefixes those are.
const PREFETCHED: usize = 4;

/// The parts of a [`PrefixFilter`](crate::PrefixFilter), over bytes that live for `'a`.
pub struct Layers<'a> {
    pub(super) shape: Shape,
    pub(super) prefixes: Prefixes<'a>,
    pub(super) token: Token,
}

/// Which prefixes are stored, and how many may be asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    /// Bit `length - 1` is set for each length.
    pub lengths: u64,
    pub key_bits: u32,
    pub probe_limit: u32,
    pub seed: u64,
}

#[allow(
    clippy::large_enum_variant,
    reason = "a box would be an allocation that cannot fail softly"
)]
pub enum Prefixes<'a> {
    Bloom(Blooms<'a>),
    /// Each prefix of every length, with the number of keys that have it.
    Counted(Store<Counters<'a>>),
}

impl Prefixes<'_> {
    #[inline(always)]
    fn prefetch(&self, hash: u64) {
        match self {
            Prefixes::Bloom(blooms) => blooms.prefetch(0, hash),
            Prefixes::Counted(counts) => counts.prefetch(hash),
        }
    }
}

impl Layers<'_> {
    pub(super) fn search(&self, ends: Option<Ends>) -> Answer {
        let (shape, mut probes) = (self.shape, 0);
        let may_contain =
            ends.and_then(|ends| shape.clip(ends)).is_some_and(|ends| match &self.prefixes {
                Prefixes::Bloom(blooms) => {
                    let has = |layer, hash| blooms.contains(layer, hash);
                    shape.descend(&has, shape.lengths, ends, &mut probes)
                }
                Prefixes::Counted(counts) => {
                    let has = |_, hash| counts.contents.count(hash) > 0;
                    shape.descend(&has, shape.lengths, ends, &mut probes)
                }
            });
        answer(may_contain, probes)
    }
}

impl RangeSearch for Layers<'_> {
    #[inline]
    fn may_hold(&self, ends: Ends) -> bool {
        self.search(Some(ends)).may_contain
    }

    fn may_hold_each(&self, ranges: &[Ends], found: &mut [bool]) {
        let (shape, length) = (self.shape, self.shape.lengths.trailing_zeros() + 1);
        let shift = shape.key_bits - length;
        for (ranges, found) in ranges.chunks(STAGE).zip(found.chunks_mut(STAGE)) {
            for (first, last) in ranges.iter().filter_map(|&ends| shape.clip(ends)) {
                for prefix in (first >> shift..=last >> shift).take(PREFETCHED) {
                    self.prefixes.prefetch(shape.hash(length, prefix));
                }
            }
            for (found, &ends) in found.iter_mut().zip(ranges) {
                *found = self.may_hold(ends);
            }
        }
    }
}

impl Shape {
    pub fn lengths(self) -> impl Iterator<Item = u32> + Clone {
        (1..=64).filter(move |length| self.lengths >> (length - 1) & 1 != 0)
    }

    #[inline(always)]
    pub fn hash(self, length: u32, prefix: u64) -> u64 {
        prefix.hash_key(self.seed.wrapping_add(length.into()))
    }

    /// The part of a range in which keys may lie.
    #[inline(always)]
    fn clip(self, (first, last): Ends) -> Option<Ends> {
        let last = last.min(low_bits(self.key_bits));
        (first <= last).then_some((first, last))
    }

    /// The hash of each distinct prefix of ascending `keys`, and how many keys have it.
    pub fn prefixes(self, keys: &[u64], length: u32) -> impl Iterator<Item = (u64, u64)> {
        let shift = self.key_bits - length;
        let groups = keys.chunk_by(move |a, b| a >> shift == b >> shift);
        groups.map(move |keys| (self.hash(length, keys[0] >> shift), keys.len() as u64))
    }

    /// Asks for the prefixes of `first..=last` at the shortest of the `left` lengths, and goes on
    /// below each yes. Depth first needs no queue, and stops sooner than breadth first would; a no
    /// takes the same probes in either order.
    fn descend(
        self,
        has: &impl Fn(usize, u64) -> bool,
        left: u64,
        (first, last): Ends,
        probes: &mut u32,
    ) -> bool {
        let (length, layer) = (left.trailing_zeros() + 1, (self.lengths ^ left).count_ones());
        let (shift, longer) = (self.key_bits - length, left & (left - 1));
        let (from, to) = (first >> shift, last >> shift);
        (from..=to).any(|prefix| {
            if to - prefix >= u64::from(self.probe_limit - *probes) {
                return true;
            }
            *probes += 1;
            let below = (first.max(prefix << shift), last.min(prefix << shift | low_bits(shift)));
            has(layer as usize, self.hash(length, prefix))
                && (longer == 0 || self.descend(has, longer, below, probes))
        })
    }
}
