//! Keys as callers give them, put in order.

use crate::{Result, vectors};
use alloc::borrow::Cow;

/// The keys in order, repeats included. They are copied only if they are not so already.
pub fn sorted(keys: &[u64]) -> Result<Cow<'_, [u64]>> {
    if keys.is_sorted() {
        return Ok(Cow::Borrowed(keys));
    }
    let mut keys = vectors::try_collect(keys.iter().copied())?;
    keys.sort_unstable();
    Ok(Cow::Owned(keys))
}

/// [`sorted`], without repeats.
pub fn distinct(keys: &[u64]) -> Result<Cow<'_, [u64]>> {
    if keys.is_sorted_by(|a, b| a < b) {
        return Ok(Cow::Borrowed(keys));
    }
    let mut keys = vectors::try_collect(keys.iter().copied())?;
    keys.sort_unstable();
    keys.dedup();
    Ok(Cow::Owned(keys))
}
