//! A handle: a filter or a view of one, behind one C type. That of a membership filter may hold a set.

use crate::overlap::{Span, Spanned};
use crate::pointers::{input, out_of_memory, required};
use crate::status::{Failure, Result, Status, guard};
use std::ffi::c_void;

/// What the calls that handles share need of each.
pub trait Handle: Spanned + Sized {
    type Owned;
    type View<'a>
    where
        Self: 'a;

    /// The filter in a handle, to change it. It is not a set.
    fn owned(this: Option<&mut Self>) -> Result<&mut Self::Owned>;

    fn as_view(&self) -> Self::View<'_>;

    fn view(this: Option<&Self>) -> Result<Self::View<'_>> {
        Ok(required(this, "filter")?.as_view())
    }

    /// Runs `combine` on the filter in `this`, and views of `others`.
    ///
    /// # Safety
    ///
    /// The header's rules on arrays and handles.
    unsafe fn combine<'a>(
        this: *mut Self,
        others: *const *const Self,
        len: usize,
        combine: impl FnOnce(Option<&mut Self>, Vec<Self::View<'a>>) -> Result,
    ) -> Status
    where
        Self: 'a,
    {
        guard(|| {
            // SAFETY: the caller's promise.
            let others = unsafe { input(others, len, "others")? };
            if !this.is_null() && others.contains(&this.cast_const()) {
                return Err(Status::INVALID_ARGUMENT
                    .because("a filter cannot merge with itself; merge a clone of it"));
            }
            // SAFETY: a live handle or null, and none of the others.
            let filter = required(unsafe { this.as_mut() }, "filter")?;
            let (mut views, bytes) = (Vec::new(), len.saturating_mul(size_of::<Self::View<'_>>()));
            views.try_reserve_exact(len).map_err(|_| out_of_memory(bytes))?;
            for other in others {
                // SAFETY: a live handle or null.
                views.push(required(unsafe { other.as_ref() }, "a filter to merge")?.as_view());
            }
            combine(Some(filter), views)
        })
    }
}

#[cold]
pub fn read_only() -> Failure {
    Status::READ_ONLY.because("a view cannot be changed; change a clone of it")
}

#[cold]
pub fn is_a_set() -> Failure {
    Status::WRONG_KIND
        .because("a set cannot remove, since keys that share a fingerprint share one entry")
}

#[cold]
pub fn is_no_set() -> Failure {
    Status::WRONG_KIND.because("only a set tells new keys from old; see new_set")
}

/// Called with its `context` when a view no longer needs its bytes.
pub type Release = Option<unsafe extern "C" fn(context: *mut c_void)>;

/// The caller's bytes under a view, and how to give them back.
pub struct Lent {
    pub bytes: Span,
    pub release: Release,
    pub context: *mut c_void,
}

impl Drop for Lent {
    fn drop(&mut self) {
        if let Some(release) = self.release {
            // SAFETY: the header's rule on callbacks.
            unsafe { release(self.context) }
        }
    }
}

/// Implements [`Handle`] for an enum of `Owned($owned)`, `View($view<'static>, Lent)` and perhaps `Set`.
macro_rules! handle {
    ($handle:ident, $owned:ident, $view:ident) => {
        impl $crate::overlap::Spanned for $handle {
            #[inline]
            fn borrowed(&self) -> Span {
                if let Self::View(_, lent) = self { lent.bytes } else { Span::default() }
            }
        }

        impl Handle for $handle {
            type Owned = $owned;
            type View<'a> = $view<'a>;

            #[inline]
            fn owned(this: Option<&mut Self>) -> Result<&mut $owned> {
                variants!($handle, required(this, "filter")?, filter => Ok(filter),
                    _set => Err(is_a_set()), _view => Err(read_only()))
            }

            fn as_view(&self) -> $view<'_> {
                variants!($handle, self, filter => filter.as_view(), set => set.as_view(), view => view.as_view())
            }
        }
    };
}

/// `$yes` for the handles that may hold a set, and otherwise `$no`.
macro_rules! if_membership {
    (Filter, $yes:block, $no:block) => {
        $yes
    };
    (Blocked, $yes:block, $no:block) => {
        $yes
    };
    (Scalable, $yes:block, $no:block) => {
        $yes
    };
    ($handle:ident, $yes:block, $no:block) => {
        $no
    };
}

/// Matches a handle, with an arm for a set only if it may hold one.
macro_rules! variants {
    ($handle:ident, $this:expr, $owned:ident => $a:expr, $set:ident => $b:expr, $view:ident => $c:expr) => {
        if_membership!(
            $handle,
            {
                match $this {
                    $handle::Owned($owned) => $a,
                    $handle::Set($set) => $b,
                    $handle::View($view, _) => $c,
                }
            },
            {
                match $this {
                    $handle::Owned($owned) => $a,
                    $handle::View($view, _) => $c,
                }
            }
        )
    };
}

/// `$set` if `$view` is of a set, and otherwise `$other`.
macro_rules! with_sets {
    ($handle:ident, $view:ident, $set:expr, $other:expr) => {
        if_membership!($handle, { if $view.is_set() { $set } else { $other } }, { $other })
    };
}

/// Evaluates the body with whatever a handle holds, since their calls have the same names.
macro_rules! either {
    ($handle:ident, $pointer:expr, |$inner:ident| $body:expr) => {
        variants!($handle, required($pointer, "filter")?, $inner => $body, $inner => $body, $inner => $body)
    };
}

/// The same for a change, which a view refuses.
macro_rules! change {
    ($handle:ident, $pointer:expr, |$inner:ident| $body:expr) => {
        variants!($handle, required($pointer, "filter")?, $inner => $body, $inner => $body, _view => return Err(read_only()))
    };
}

pub(crate) use {change, either, handle, if_membership, variants, with_sets};
