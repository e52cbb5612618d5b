//! Listing the contents of a filter of any kind.

use crate::overlap::Span;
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
pub struct Iter<'a> {
    source: Box<dyn Iterator<Item = (u64, u64)> + Send + 'a>,
    /// The memory behind the filter's handle.
    filter: [Span; 2],
}

impl<'a> Iter<'a> {
    pub fn new(
        filter: [Span; 2],
        entries: impl Iterator<Item = (u64, u64)> + Send + 'a,
    ) -> Result<Self> {
        Ok(Iter { source: try_box(entries.fuse())?, filter })
    }

    fn held(&self) -> [Span; 3] {
        [Span::of(self), self.filter[0], self.filter[1]]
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
    let taken = iter.as_deref().map(Iter::held).unwrap_or_default();
    answer(taken.into_iter().chain([Span::array(entries, len)]), out, || {
        let Iter { source, .. } = required(iter, "iter")?;
        // SAFETY: the header's rule on arrays.
        let places = unsafe { output(taken, entries, len, "entries")? };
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
