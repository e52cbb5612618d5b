//! Vectors and planes whose failure to allocate is an error.

use crate::Error;
use alloc::vec::Vec;
use rsqf_kernel::OutOfMemory;
use rsqf_kernel::arch::Plane;

fn refused<T>(len: usize) -> Error {
    OutOfMemory { bytes: (len as u64).saturating_mul(size_of::<T>() as u64) }.into()
}

/// An empty vector with room for exactly `len` items.
pub fn with_room<T>(len: usize) -> Result<Vec<T>, Error> {
    let mut items = Vec::new();
    items.try_reserve_exact(len).map_err(|_| refused::<T>(len))?;
    Ok(items)
}

pub fn filled<T: Clone>(item: T, len: usize) -> Result<Vec<T>, Error> {
    let mut items = with_room(len)?;
    items.resize(len, item);
    Ok(items)
}

pub fn copied<T: Clone>(items: &[T]) -> Result<Vec<T>, Error> {
    let mut copy = with_room(items.len())?;
    copy.extend_from_slice(items);
    Ok(copy)
}

#[inline(always)]
pub fn extend<T: Clone>(items: &mut Vec<T>, more: &[T]) -> Result<(), Error> {
    items.try_reserve(more.len()).map_err(|_| refused::<T>(2 * items.len() + more.len()))?;
    items.extend_from_slice(more);
    Ok(())
}

#[inline(always)]
pub fn push<T>(items: &mut Vec<T>, item: T) -> Result<(), Error> {
    items.try_reserve(1).map_err(|_| refused::<T>(2 * items.len() + 1))?;
    items.push(item);
    Ok(())
}

/// A copy of `bytes` that takes no more than they do.
pub fn owned(bytes: &[u8]) -> Result<Plane<'static>, Error> {
    Ok(Plane::new(bytes, bytes.len() as u64)?)
}
