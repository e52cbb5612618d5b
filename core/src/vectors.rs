//! Vectors whose failure to allocate is an error.

use crate::Result;
use alloc::vec::Vec;
pub use rsqf_kernel::{try_reserve, with_room};

/// Collects into a vector, with a failed allocation as an error.
#[inline]
pub fn try_collect<T>(items: impl IntoIterator<Item = T>) -> Result<Vec<T>> {
    let mut items = items.into_iter();
    let mut collected = with_room(items.size_hint().0)?;
    loop {
        collected.extend(items.by_ref().take(collected.capacity() - collected.len()));
        // Room left over means that the iterator has ended, and must not be asked again.
        let full = collected.len() == collected.capacity();
        let Some(item) = full.then(|| items.next()).flatten() else { return Ok(collected) };
        try_reserve(&mut collected, 1)?;
        collected.push(item);
    }
}

/// [`try_collect`] for items that may fail themselves.
pub fn collect_each<T>(items: impl ExactSizeIterator<Item = Result<T>>) -> Result<Vec<T>> {
    let mut collected = with_room(items.len())?;
    for item in items {
        collected.push(item?);
    }
    Ok(collected)
}

pub fn filled<T: Clone>(item: T, len: usize) -> Result<Vec<T>> {
    try_collect(core::iter::repeat_n(item, len))
}

#[inline(always)]
pub fn extend<T: Clone>(items: &mut Vec<T>, more: &[T]) -> Result<()> {
    Ok(try_reserve(items, more.len()).map(|()| items.extend_from_slice(more))?)
}

#[inline(always)]
pub fn push<T>(items: &mut Vec<T>, item: T) -> Result<()> {
    Ok(try_reserve(items, 1).map(|()| items.push(item))?)
}
