//! What the calls on ranges need of a filter's parts. But for the short range filter's, the `rsqf-range`
//! crate has the implementations.

use crate::Result;
use core::ops::{Bound, RangeBounds};

/// A range's first and last key. It is empty if they are the wrong way round.
pub type Ends = (u64, u64);

/// The ends of an empty range.
pub const EMPTY: Ends = (1, 0);

/// The first and last key of `range`, or `None` if it is empty or reversed.
#[inline(always)]
pub fn ends(range: &impl RangeBounds<u64>) -> Option<Ends> {
    let first = match range.start_bound() {
        Bound::Included(&key) => key,
        Bound::Excluded(&key) => key.checked_add(1)?,
        Bound::Unbounded => 0,
    };
    let last = match range.end_bound() {
        Bound::Included(&key) => key,
        Bound::Excluded(&key) => key.checked_sub(1)?,
        Bound::Unbounded => u64::MAX,
    };
    (first <= last).then_some((first, last))
}

/// Numbers that can be asked for by range.
pub trait RangeSearch {
    /// Whether a range that is not empty may hold one.
    fn may_hold(&self, ends: Ends) -> bool;

    /// The same for any ranges, into the slice of equal length.
    fn may_hold_each(&self, ranges: &[Ends], found: &mut [bool]);
}

/// Numbers under a model that keeps their order.
pub trait OrderedSearch: RangeSearch + Sized {
    fn from_keys(keys: &[u64], bits_per_key: f64) -> Result<Self>;

    fn len(&self) -> usize;
}

/// Byte strings, which it gives codes in their order.
pub trait BytesSearch: Sized {
    fn from_keys(keys: &mut dyn ExactSizeIterator<Item = &[u8]>, bits_per_key: f64)
    -> Result<Self>;

    fn len(&self) -> usize;

    fn codes(&self) -> &impl RangeSearch;

    /// The codes to ask for, unless the answer is known to be no.
    fn range_codes(&self, start: Bound<&[u8]>, end: Bound<&[u8]>) -> Option<Ends>;

    /// The same for the strings that start with `prefix`.
    fn prefix_codes(&self, prefix: &[u8]) -> Option<Ends>;

    /// Whether some key is known to start with `prefix`, whatever the codes say.
    fn extends(&self, prefix: &[u8]) -> bool;
}

/// The leading bits of numbers, at several lengths.
pub trait PrefixSearch: RangeSearch + Sized {
    type Builder;

    fn builder(bits_per_key: f64) -> Self::Builder;

    fn from_keys(keys: &[u64], lengths: &[u32], bits_per_key: f64) -> Result<Self>;

    fn ask(&self, ends: Option<Ends>) -> Answer;

    fn remove(&mut self, key: u64) -> Result<bool>;

    /// A word with bit `length - 1` set for each length.
    fn lengths(&self) -> u64;

    fn membership(&self) -> Membership;
}

/// The result of a query on a prefix filter, and what it cost.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Answer {
    /// What `may_contain` returns.
    pub may_contain: bool,
    /// How many prefixes were looked up.
    pub probes: u32,
}

/// Other crates cannot write an [`Answer`], which is non-exhaustive.
#[inline]
pub fn answer(may_contain: bool, probes: u32) -> Answer {
    Answer { may_contain, probes }
}

/// The structure that holds a prefix filter's prefixes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Membership {
    /// A Bloom filter for each length. It works in any budget, and cannot remove.
    #[default]
    Bloom,
    /// One counting quotient filter, which can remove keys. It needs 5 bits or more for a prefix of
    /// one key, and about three times as much for a prefix that several share.
    Quotient,
}
