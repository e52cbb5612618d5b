//! Refusing an output that lies over something that its call reads.

use crate::status::{Failure, Result, Status};
use std::ops::Deref;

/// The addresses of some bytes.
#[derive(Clone, Copy, Default)]
pub struct Span {
    start: usize,
    end: usize,
}

impl Span {
    /// That of an array, which need not have been checked.
    #[inline]
    pub fn array<T>(start: *const T, len: usize) -> Span {
        let start = start.addr();
        Span { start, end: start.saturating_add(len.saturating_mul(size_of::<T>())) }
    }

    #[inline]
    pub fn of<T: ?Sized>(value: &T) -> Span {
        Span::array((&raw const *value).cast::<u8>(), size_of_val(value))
    }

    /// Fails if this, the output called `name`, shares a byte with any of `taken`.
    #[inline]
    pub fn apart_from(self, taken: impl IntoIterator<Item = Span>, name: &str) -> Result {
        let meets = |other: Span| self.start.max(other.start) < self.end.min(other.end);
        if taken.into_iter().any(meets) { Err(overlap(name)) } else { Ok(()) }
    }
}

#[cold]
fn overlap(name: &str) -> Failure {
    Status::INVALID_ARGUMENT.because(format_args!(
        "{name} overlaps another argument, a key's bytes or a view's; give it memory of its own"
    ))
}

/// A filter or a view.
pub trait Spanned {
    /// The caller's bytes that a view reads. A filter has none.
    fn borrowed(&self) -> Span;
}

/// The memory behind a handle that the caller can point to.
#[inline]
pub fn held(handle: &Option<impl Deref<Target: Spanned>>) -> [Span; 2] {
    handle.as_deref().map(|handle| [Span::of(handle), handle.borrowed()]).unwrap_or_default()
}
