//! A handle: a filter or a view of one, behind one C type.

use crate::overlap::{Span, Spanned};
use crate::pointers::{input, out_of_memory, required};
use crate::status::{Result, Status, guard};
use std::ffi::c_void;

/// What the calls that handles share need of each.
pub trait Handle: Spanned + Sized {
    type Owned;
    type View<'a>
    where
        Self: 'a;

    fn as_owned(&mut self) -> Option<&mut Self::Owned>;

    fn as_view(&self) -> Self::View<'_>;

    /// The filter in a handle, to change it.
    #[inline]
    fn owned(this: Option<&mut Self>) -> Result<&mut Self::Owned> {
        let refuse = || Status::READ_ONLY.because("a view cannot be changed; change a clone of it");
        required(this, "filter")?.as_owned().ok_or_else(refuse)
    }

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
        combine: impl FnOnce(&mut Self::Owned, Vec<Self::View<'a>>) -> Result<(), rsqf::Error>,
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
            let filter = Self::owned(unsafe { this.as_mut() })?;
            let (mut views, bytes) = (Vec::new(), len.saturating_mul(size_of::<Self::View<'_>>()));
            views.try_reserve_exact(len).map_err(|_| out_of_memory(bytes))?;
            for other in others {
                // SAFETY: a live handle or null.
                views.push(required(unsafe { other.as_ref() }, "a filter to merge")?.as_view());
            }
            Ok(combine(filter, views)?)
        })
    }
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

/// Implements [`Handle`] for an enum of `Owned($owned)` and `View($view<'static>, Lent)`.
macro_rules! handle {
    ($handle:ident, $owned:ident, $view:ident) => {
        impl $crate::overlap::Spanned for $handle {
            #[inline]
            fn borrowed(&self) -> $crate::overlap::Span {
                match self {
                    Self::Owned(_) => Default::default(),
                    Self::View(_, lent) => lent.bytes,
                }
            }
        }

        impl $crate::handle::Handle for $handle {
            type Owned = $owned;
            type View<'a> = $view<'a>;

            #[inline]
            fn as_owned(&mut self) -> Option<&mut $owned> {
                if let Self::Owned(filter) = self { Some(filter) } else { None }
            }

            fn as_view(&self) -> $view<'_> {
                match self {
                    Self::Owned(filter) => filter.as_view(),
                    Self::View(view, _) => view.as_view(),
                }
            }
        }
    };
}

/// Evaluates the body with the filter or the view in a handle, whose calls have the same names.
macro_rules! either {
    ($handle:ident, $pointer:expr, |$inner:ident| $body:expr) => {
        match $crate::pointers::required($pointer, "filter")? {
            $handle::Owned($inner) => $body,
            $handle::View($inner, _) => $body,
        }
    };
}

pub(crate) use {either, handle};
