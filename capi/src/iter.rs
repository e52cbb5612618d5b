//! Listing the contents of a filter of any kind.

use crate::pointers::{answer, destroy, output, required, try_box};
use crate::status::{Result, Status};
use std::mem::MaybeUninit;

/// A key of an `rsqf_exact`, or a hash from one of the other filters, with its count.
#[repr(C)]
pub struct Entry {
    /// The key or the hash.
    pub key: u64,
    /// Its count.
    pub count: u64,
}

/// A place in the contents of a filter, which must not be changed or freed while this is used.
pub struct Iter<'a>(Box<dyn Iterator<Item = (u64, u64)> + Send + 'a>);

impl<'a> Iter<'a> {
    pub fn new(entries: impl Iterator<Item = (u64, u64)> + Send + 'a) -> Result<Self> {
        Ok(Iter(try_box(entries.fuse())?))
    }
}

/// Writes up to `len` more entries, and their number to `out`. Fewer than `len` means the end.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rsqf_iter_next(
    iter: Option<&mut Iter<'_>>,
    entries: *mut Entry,
    len: usize,
    out: Option<&mut MaybeUninit<usize>>,
) -> Status {
    answer(out, || {
        let Iter(source) = required(iter, "iter")?;
        // SAFETY: the header's rule on arrays.
        let places = unsafe { output(entries, len, "entries")? };
        let written = places.iter_mut().zip(source);
        Ok(written.map(|(place, (key, count))| place.write(Entry { key, count })).count())
    })
}

/// Frees an iterator. Like `free`, it ignores null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rsqf_iter_free(iter: *mut Iter<'_>) {
    // SAFETY: the header's rule on handles.
    unsafe { destroy(iter) }
}
