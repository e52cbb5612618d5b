//! Keys and ranges as callers give them, put in one form.

use crate::{Error, vectors};
use alloc::borrow::Cow;
use core::ops::{Bound, RangeBounds};
use rsqf_core::batch;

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

/// A range's first and last key. It is empty if they are the wrong way round.
pub type Ends = (u64, u64);

/// Answers `queries` a chunk at a time through `ask`, which takes their ends.
#[track_caller]
#[inline]
pub fn answer<Q>(
    queries: &[Q],
    ends: impl Fn(&Q) -> Option<Ends>,
    found: &mut [bool],
    ask: impl Fn(&[Ends], &mut [bool]),
) {
    batch::check_lengths(queries.len(), found.len());
    let ends = |query: &Q| ends(query).unwrap_or((1, 0));
    let Ok(()) = batch::in_chunks(queries, ends, |start, chunk| {
        ask(chunk, &mut found[start..start + chunk.len()]);
        Ok::<_, core::convert::Infallible>(())
    });
}

/// The keys in order, repeats included. They are copied only if they are not so already.
pub fn sorted(keys: &[u64]) -> Result<Cow<'_, [u64]>, Error> {
    if keys.is_sorted() {
        return Ok(Cow::Borrowed(keys));
    }
    let mut keys = vectors::copied(keys)?;
    keys.sort_unstable();
    Ok(Cow::Owned(keys))
}

/// [`sorted`], without repeats.
pub fn distinct(keys: &[u64]) -> Result<Cow<'_, [u64]>, Error> {
    if keys.is_sorted_by(|a, b| a < b) {
        return Ok(Cow::Borrowed(keys));
    }
    let mut keys = match sorted(keys)? {
        Cow::Owned(keys) => keys,
        Cow::Borrowed(keys) => vectors::copied(keys)?,
    };
    keys.dedup();
    Ok(Cow::Owned(keys))
}
