//! Listing the contents of a filter of any kind.

use crate::overlap::Span;
use crate::pointers::{answer, destroy, output, required, try_box};
use crate::status::{Result, Status};
use std::mem::MaybeUninit;

/// What a filter keeps of a key: the top bits of its hash. It is neither a key nor a hash, since the rest
/// is gone. To move keys between filters, merge them.
#[repr(C)]
pub struct Fingerprint {
    /// Its bits, at the top of the word. The others are 0.
    pub bits: u64,
    /// How many it has.
    pub bit_len: u32,
}

impl From<rsqf::Fingerprint> for Fingerprint {
    fn from(fingerprint: rsqf::Fingerprint) -> Self {
        Fingerprint { bits: fingerprint.to_bits(), bit_len: fingerprint.bit_len() }
    }
}

/// An entry of any filter but an `rsqf_exact`.
#[repr(C)]
pub struct Listed {
    /// Its fingerprint.
    pub fingerprint: Fingerprint,
    /// Its count, a map's value, or 1 for each copy in a membership filter.
    pub value: u64,
}

/// A key of an `rsqf_exact`, with its count.
#[repr(C)]
pub struct Entry {
    /// The key.
    pub key: u64,
    /// Its count.
    pub count: u64,
}

/// The entries that are still to come, and the memory behind their filter's handle.
struct Rest<'a, T>(Box<dyn Iterator<Item = T> + Send + 'a>, [Span; 2]);

/// Writes up to `len` more of `rest`, and their number to `out`.
///
/// # Safety
///
/// The header's rule on arrays.
unsafe fn next<T>(
    rest: Option<&mut Rest<'_, T>>,
    entries: *mut T,
    len: usize,
    out: Option<&mut MaybeUninit<usize>>,
) -> Status {
    let taken =
        rest.as_deref().map(|rest| [Span::of(rest), rest.1[0], rest.1[1]]).unwrap_or_default();
    answer(taken.into_iter().chain([Span::array(entries, len)]), out, || {
        let Rest(source, _) = required(rest, "iter")?;
        // SAFETY: the caller's promise.
        let places = unsafe { output(taken, entries, len, "entries")? };
        Ok(places.iter_mut().zip(source).map(|(place, entry)| place.write(entry)).count())
    })
}

/// A place among the fingerprints of a filter, which must not be changed or freed while this is used.
pub struct Fingerprints<'a>(Rest<'a, Listed>);

impl<'a> Fingerprints<'a> {
    pub fn new(
        filter: [Span; 2],
        entries: impl Iterator<Item = (rsqf::Fingerprint, u64)> + Send + 'a,
    ) -> Result<Self> {
        let listed =
            entries.map(|(fingerprint, value)| Listed { fingerprint: fingerprint.into(), value });
        Ok(Fingerprints(Rest(try_box(listed.fuse())?, filter)))
    }
}

/// Writes up to `len` more entries, and their number to `out`. Fewer than `len` means the end.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rsqf_fingerprints_next(
    iter: Option<&mut Fingerprints<'_>>,
    entries: *mut Listed,
    len: usize,
    out: Option<&mut MaybeUninit<usize>>,
) -> Status {
    // SAFETY: the header's rule on arrays.
    unsafe { next(iter.map(|iter| &mut iter.0), entries, len, out) }
}

/// Frees an iterator. Like `free`, it ignores null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rsqf_fingerprints_free(iter: *mut Fingerprints<'_>) {
    // SAFETY: the header's rule on handles.
    unsafe { destroy(iter) }
}

/// A place among the keys of an `rsqf_exact`, which must not be changed or freed while this is used.
pub struct Iter<'a>(Rest<'a, Entry>);

impl<'a> Iter<'a> {
    pub fn new(
        filter: [Span; 2],
        entries: impl Iterator<Item = (u64, u64)> + Send + 'a,
    ) -> Result<Self> {
        Ok(Iter(Rest(try_box(entries.map(|(key, count)| Entry { key, count }).fuse())?, filter)))
    }
}

/// As `rsqf_fingerprints_next`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rsqf_iter_next(
    iter: Option<&mut Iter<'_>>,
    entries: *mut Entry,
    len: usize,
    out: Option<&mut MaybeUninit<usize>>,
) -> Status {
    // SAFETY: the header's rule on arrays.
    unsafe { next(iter.map(|iter| &mut iter.0), entries, len, out) }
}

/// Frees an iterator. Like `free`, it ignores null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rsqf_iter_free(iter: *mut Iter<'_>) {
    // SAFETY: the header's rule on handles.
    unsafe { destroy(iter) }
}
