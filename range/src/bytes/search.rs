//! From bounds or a prefix to the codes that their keys would have.

use super::coder::{Coder, Codes};
use super::groups::Groups;
use super::hashed::Hashed;
use super::shared_len;
use crate::budget::Budget;
use crate::ordered::Ordered;
use crate::{Result, vectors};
use core::cmp::Ordering;
use core::ops::Bound::{self, Excluded, Included, Unbounded};
use rsqf_core::ranges::{BytesSearch, Ends, RangeSearch};
use rsqf_kernel::arch::Plane;

/// The parts of a [`BytesRangeFilter`](crate::BytesRangeFilter), over bytes that live for `'a`.
pub struct Strings<'a> {
    /// As much of the stem as the budget had room for.
    pub(super) stem: Plane<'a>,
    pub(super) stem_len: u64,
    pub(super) hashed: Option<Hashed<'a>>,
    pub(super) coded: Coded<'a>,
    pub(super) len: usize,
}

/// The map from what follows the stem to a code, and the filter of the keys' codes.
pub struct Coded<'a> {
    pub coder: Coder<'a>,
    pub groups: Groups<'a>,
    pub codes: Ordered<'a>,
}

impl BytesSearch for Strings<'_> {
    fn from_keys(
        keys: &mut dyn ExactSizeIterator<Item = &[u8]>,
        bits_per_key: f64,
    ) -> Result<Self> {
        let (budget, mut sorted) =
            (Budget::ordered(bits_per_key)?, vectors::with_room(keys.len())?);
        sorted.extend(keys);
        sorted.sort_unstable();
        sorted.dedup();
        super::build::build(sorted, budget)
    }

    fn len(&self) -> usize {
        self.len
    }

    #[inline]
    fn codes(&self) -> &impl RangeSearch {
        &self.coded.codes
    }

    /// The codes of keys that start with `prefix`, apart from those that [`Self::extends`] finds.
    /// `None` if there is no such key.
    fn prefix_codes(&self, prefix: &[u8]) -> Option<Ends> {
        let stem = self.stem.bytes();
        if shared_len(prefix, stem) < prefix.len().min(stem.len()) || self.denies(prefix) {
            return None;
        }
        Some(self.after_stem(prefix).map_or((0, u64::MAX), |rest| {
            let Codes { low, high, .. } = self.encode(rest);
            self.shifted(low, high)
        }))
    }

    /// Whether a later group than that of `prefix` starts with it.
    fn extends(&self, prefix: &[u8]) -> bool {
        let rest = self.after_stem(prefix).filter(|_| self.len > 0);
        prefix.starts_with(self.stem.bytes())
            && rest.is_some_and(|rest| self.coded.groups.extends(rest))
    }

    /// The codes of the keys in a range. `None` if there is no such key.
    fn range_codes(&self, start: Bound<&[u8]>, end: Bound<&[u8]>) -> Option<Ends> {
        let (low, high) = match (start, end) {
            (Included(low), Included(high)) if low == high => (low, Some(high)),
            (Included(low) | Excluded(low), Included(high) | Excluded(high)) if low >= high => {
                return None;
            }
            (Included(low) | Excluded(low), Included(high) | Excluded(high)) => (low, Some(high)),
            (Included(low) | Excluded(low), Unbounded) => (low, None),
            (Unbounded, Included(high) | Excluded(high)) => (&[][..], Some(high)),
            (Unbounded, Unbounded) => (&[][..], None),
        };
        let (stem, excluded) = (self.stem.bytes(), matches!(end, Excluded(_)));
        let side = |bound: &[u8]| bound[..bound.len().min(stem.len())].cmp(stem);
        let (low_side, high_side) = (side(low), high.map_or(Ordering::Greater, side));
        let agreed = high.map_or(0, |high| shared_len(low, high));
        let common = high.filter(|_| excluded).map_or(agreed, |high| below(low, high, agreed));
        if low_side.is_gt() || high_side.is_lt() || self.denies(&low[..common]) {
            return None;
        }
        // Bounds that agree on the unstored part of the stem either have it right or hold no key.
        let placed = stem.len() as u64 == self.stem_len || agreed as u64 >= self.stem_len;
        let codes = |bound, side: Ordering| {
            self.after_stem(bound).filter(|_| placed && side.is_eq()).map(|rest| self.encode(rest))
        };
        let first = codes(low, low_side).map_or(0, |codes| codes.own);
        let last = high.and_then(|high| codes(high, high_side));
        let last = last.map_or(u64::MAX, |codes| if excluded { codes.low } else { codes.own });
        (first <= last).then(|| self.shifted(first, last))
    }
}

impl Strings<'_> {
    /// Whether the hashed prefixes show that no key starts with `text`.
    fn denies(&self, text: &[u8]) -> bool {
        self.hashed.as_ref().zip(self.after_stem(text)).is_some_and(|(all, rest)| all.denies(rest))
    }

    fn encode(&self, rest: &[u8]) -> Codes {
        self.coded.groups.encode(&self.coded.coder, rest)
    }

    fn shifted(&self, first: u64, last: u64) -> Ends {
        let shift = self.hashed.as_ref().map_or(0, |hashed| hashed.shift);
        (first >> shift, last >> shift)
    }

    fn after_stem<'t>(&self, text: &'t [u8]) -> Option<&'t [u8]> {
        text.get(usize::try_from(self.stem_len).ok()?..)
    }
}

/// How much of `low` every string from it to just below `high` starts with, if the two share
/// `agreed` bytes. It is more for a prefix scan that comes as a range: `"ab".."ac"` is all of `"ab"`.
fn below(low: &[u8], high: &[u8], agreed: usize) -> usize {
    match (&low[agreed..], &high[agreed..]) {
        ([byte, rest @ ..], &[next]) if byte.checked_add(1) == Some(next) => {
            agreed + 1 + rest.iter().take_while(|&&byte| byte == u8::MAX).count()
        }
        _ => agreed,
    }
}
