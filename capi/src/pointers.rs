//! Checked ways from C's pointers to references, slices and boxes.

use crate::overlap::Span;
use crate::status::{Failure, Result, Status, guard};
use std::alloc::{Layout, alloc};
use std::mem::MaybeUninit;
use std::ptr::NonNull;
use std::{io, ptr, slice};

#[cold]
fn null(name: &str) -> Failure {
    Status::NULL_POINTER.because(format_args!("{name} is a null pointer"))
}

/// The argument called `name`, unless it is null.
#[inline]
pub fn required<T>(pointer: Option<T>, name: &str) -> Result<T> {
    pointer.ok_or_else(|| null(name))
}

/// A call with one result, whose place is checked before anything changes: it must be apart from
/// `taken`.
#[inline]
pub fn answer<T>(
    taken: impl IntoIterator<Item = Span>,
    out: Option<&mut MaybeUninit<T>>,
    body: impl FnOnce() -> Result<T>,
) -> Status {
    // SAFETY: the pointer is null, or comes from a reference.
    unsafe { answer_last(taken, out.map_or(ptr::null_mut(), MaybeUninit::as_mut_ptr), body) }
}

/// [`answer`] for a call that reads keys. They may lie under `out`, which is written only after them
/// and so cannot be a reference.
///
/// # Safety
///
/// Unless `out` is null, it points to room for a `T`.
#[inline]
pub unsafe fn answer_last<T>(
    taken: impl IntoIterator<Item = Span>,
    out: *mut T,
    body: impl FnOnce() -> Result<T>,
) -> Status {
    guard(|| {
        let place = required(NonNull::new(out), "out")?;
        Span::array(out, 1).apart_from(taken, "out")?;
        let result = body()?;
        // SAFETY: the caller's promise.
        unsafe { place.write(result) };
        Ok(())
    })
}

/// A call that makes a handle. After a failure the handle is null, so it is always safe to free,
/// unless its place overlaps `taken`, which is never written.
pub fn create<T>(
    taken: impl IntoIterator<Item = Span>,
    out: Option<&mut MaybeUninit<*mut T>>,
    body: impl FnOnce() -> Result<T>,
) -> Status {
    guard(|| {
        let out = required(out, "out")?;
        Span::of(out).apart_from(taken, "out")?;
        let out = out.write(ptr::null_mut());
        *out = Box::into_raw(try_box(body()?)?);
        Ok(())
    })
}

/// Frees a handle.
///
/// # Safety
///
/// It is null, or came from [`create`] and is not used again.
pub unsafe fn destroy<T>(handle: *mut T) {
    if !handle.is_null() {
        // SAFETY: `create` made it from a box.
        drop(unsafe { Box::from_raw(handle) });
    }
}

/// `Box::new`, which would abort if memory ran out.
pub fn try_box<T>(value: T) -> Result<Box<T>> {
    const { assert!(size_of::<T>() > 0) };
    // SAFETY: the size is not zero.
    let place = unsafe { alloc(Layout::new::<T>()) }.cast::<T>();
    if place.is_null() {
        return Err(out_of_memory(size_of::<T>()));
    }
    // SAFETY: the global allocator gave this place for a `T`, as `Box` requires.
    unsafe {
        place.write(value);
        Ok(Box::from_raw(place))
    }
}

#[cold]
pub fn out_of_memory(bytes: usize) -> Failure {
    Status::OUT_OF_MEMORY.because(format_args!("cannot allocate {bytes} bytes; free memory"))
}

/// Where an array starts, if it can be one. An empty array may start anywhere, even at null.
#[inline]
fn checked<T>(start: *const T, len: usize, name: &str) -> Result<*mut T> {
    if len == 0 {
        Ok(ptr::dangling_mut())
    } else if start.is_null() {
        Err(null(name))
    } else if !start.is_aligned() {
        let align = align_of::<T>();
        Err(Status::INVALID_ARGUMENT
            .because(format_args!("{name} must be aligned to {align} bytes")))
    } else if Layout::array::<T>(len).is_err() {
        Err(Status::INVALID_ARGUMENT
            .because(format_args!("{name} has a length of {len}, which no array can have")))
    } else {
        Ok(start.cast_mut())
    }
}

/// An array to read.
///
/// # Safety
///
/// Unless `start` is null, it points to `len` values that do not change during `'a`.
#[inline]
pub unsafe fn input<'a, T>(start: *const T, len: usize, name: &str) -> Result<&'a [T]> {
    // SAFETY: what `checked` cannot see is the caller's promise.
    Ok(unsafe { slice::from_raw_parts(checked(start, len, name)?, len) })
}

/// An array to write, which may be uninitialised, and must be apart from `taken`.
///
/// # Safety
///
/// Unless `start` is null, it points to room for `len` values that nothing but `taken` uses during
/// `'a`.
pub unsafe fn output<'a, T>(
    taken: impl IntoIterator<Item = Span>,
    start: *mut T,
    len: usize,
    name: &str,
) -> Result<&'a mut [MaybeUninit<T>]> {
    let start = checked(start, len, name)?;
    Span::array(start, len).apart_from(taken, name)?;
    // SAFETY: what those checks cannot see is the caller's promise.
    Ok(unsafe { slice::from_raw_parts_mut(start.cast(), len) })
}

/// An array with one place for each of `keys`, apart from them and from `taken`.
///
/// # Safety
///
/// As for [`output`].
pub unsafe fn answers<'a, T: Copy + Default, K>(
    taken: impl IntoIterator<Item = Span>,
    out: *mut T,
    keys: &[K],
) -> Result<&'a mut [T]> {
    let taken = taken.into_iter().chain([Span::of(keys)]);
    // SAFETY: the caller's promise.
    let places = unsafe { output(taken, out, keys.len(), "out")? };
    places.fill(MaybeUninit::new(T::default()));
    // SAFETY: every place has just been written.
    Ok(unsafe { slice::from_raw_parts_mut(places.as_mut_ptr().cast(), places.len()) })
}

/// Writes into a buffer that may be uninitialised.
pub struct Buffer<'a>(pub &'a mut [MaybeUninit<u8>]);

impl io::Write for Buffer<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let places = self.0.split_off_mut(..bytes.len()).ok_or(io::ErrorKind::WriteZero)?;
        for (place, &byte) in places.iter_mut().zip(bytes) {
            place.write(byte);
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
