//! Making room in a vector, with an error where the standard calls would abort.

use crate::OutOfMemory;
use alloc::vec::Vec;

/// [`Vec::try_reserve`], with the size in its error.
#[inline]
pub fn try_reserve<T>(items: &mut Vec<T>, more: usize) -> Result<(), OutOfMemory> {
    let wanted = (items.len() as u64).saturating_add(more as u64);
    let bytes = wanted.saturating_mul(size_of::<T>() as u64);
    items.try_reserve(more).map_err(|_| OutOfMemory { bytes })
}

/// An empty vector that is about to be filled with `len` items. Small pages would take longer to
/// fault in than the items to sort.
pub fn with_room<T>(len: usize) -> Result<Vec<T>, OutOfMemory> {
    let mut items = Vec::new();
    try_reserve(&mut items, len)?;
    crate::arch::advise_spare(&mut items);
    Ok(items)
}
