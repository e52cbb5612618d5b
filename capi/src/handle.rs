//! What the three handles share. Each is an enum of a filter and a view, with the same methods.
//!
//! cbindgen does not see inside macros, so the exported functions are written out, and forward here.

/// Evaluates the body with the filter or the view in a handle, whose calls have the same names.
macro_rules! either {
    ($handle:ident, $pointer:expr, |$inner:ident| $body:expr) => {
        match $crate::pointers::required($pointer, "filter")? {
            $handle::Owned($inner) => $body,
            $handle::View($inner, _) => $body,
        }
    };
}

/// The [`Info`](crate::info::Info) of a filter or a view.
macro_rules! info {
    ($filter:ident, $len:expr, $total:expr, $rate:expr) => {{
        let total: u128 = $total;
        $crate::info::Info {
            len: $len as u64,
            capacity: $filter.capacity() as u64,
            max_capacity: $filter.max_capacity() as u64,
            total_low: total as u64,
            total_high: (total >> 64) as u64,
            memory_bytes: $filter.memory_bytes() as u64,
            stored_len: $filter.stored_len() as u64,
            seed: $filter.seed(),
            fingerprint_bits: $filter.fingerprint_bits().into(),
            false_positive_rate: $rate,
        }
    }};
}

macro_rules! handle_methods {
    ($handle:ident, $owned:ident, $view:ident, $to_owned:ident) => {
        const _: () = {
            use std::ffi::c_void;
            use std::mem::MaybeUninit;
            use $crate::overlap::{Handle, Span, held};
            use $crate::pointers::{Buffer, create, input, out_of_memory, output, required};
            use $crate::status::{Result, Status, guard};

            impl Handle for $handle {
                #[inline]
                fn borrowed(&self) -> Span {
                    match self {
                        Self::Owned(_) => Span::default(),
                        Self::View(_, bytes) => *bytes,
                    }
                }
            }

            impl $handle {
                /// The filter in a handle, to change it.
                #[inline]
                fn owned(this: Option<&mut Self>) -> Result<&mut $owned> {
                    match required(this, "filter")? {
                        Self::Owned(filter) => Ok(filter),
                        Self::View(..) => Err(Status::READ_ONLY
                            .because("a view cannot be changed; change a clone of it")),
                    }
                }

                fn as_view(this: Option<&Self>) -> Result<$view<'_>> {
                    Ok(either!($handle, this, |filter| filter.as_view()))
                }

                fn clone(this: Option<&Self>, out: Option<&mut MaybeUninit<*mut Self>>) -> Status {
                    create(held(&this), out, || Ok(Self::Owned(Self::as_view(this)?.$to_owned()?)))
                }

                /// Safety: the header's rule on arrays.
                unsafe fn from_bytes(
                    bytes: *const c_void,
                    len: usize,
                    out: Option<&mut MaybeUninit<*mut Self>>,
                ) -> Status {
                    create([Span::array(bytes.cast::<u8>(), len)], out, || {
                        // SAFETY: the caller's promise.
                        let bytes = unsafe { input(bytes.cast(), len, "bytes")? };
                        Ok(Self::Owned($owned::from_bytes(bytes)?))
                    })
                }

                /// Safety: the header's rules on arrays and views.
                unsafe fn view(
                    bytes: *const c_void,
                    len: usize,
                    open: fn(&'static [u8]) -> std::result::Result<$view<'static>, rsqf::Error>,
                    out: Option<&mut MaybeUninit<*mut Self>>,
                ) -> Status {
                    create([Span::array(bytes.cast::<u8>(), len)], out, || {
                        // SAFETY: the caller keeps the bytes for as long as the view.
                        let bytes = unsafe { input(bytes.cast(), len, "bytes")? };
                        Ok(Self::View(open(bytes)?, Span::of(bytes)))
                    })
                }

                /// Safety: the header's rule on arrays.
                unsafe fn store(this: Option<&Self>, buffer: *mut c_void, len: usize) -> Status {
                    guard(|| {
                        let view = Self::as_view(this)?;
                        let needed = view.stored_len();
                        let used = len.min(needed);
                        // SAFETY: the caller's promise.
                        let buffer = unsafe { output(held(&this), buffer.cast(), used, "buffer")? };
                        if len < needed {
                            return Err(Status::BUFFER_TOO_SMALL.because(format_args!(
                                "the buffer has {len} bytes, but the filter's stored_len is {needed}"
                            )));
                        }
                        let written = view.write_to(Buffer(buffer));
                        written.map_err(|error| Status::INTERNAL_ERROR.because(error))
                    })
                }

                /// Safety: the header's rules on arrays and handles.
                unsafe fn merge(this: *mut Self, others: *const *const Self, len: usize) -> Status {
                    guard(|| {
                        // SAFETY: the caller's promise.
                        let others = unsafe { input(others, len, "others")? };
                        if !this.is_null() && others.contains(&this.cast_const()) {
                            return Err(Status::INVALID_ARGUMENT
                                .because("a filter cannot merge with itself; merge a clone of it"));
                        }
                        // SAFETY: a live handle or null, and none of the others.
                        let filter = Self::owned(unsafe { this.as_mut() })?;
                        let mut views = Vec::new();
                        let bytes = len.saturating_mul(size_of::<$view<'_>>());
                        views.try_reserve_exact(len).map_err(|_| out_of_memory(bytes))?;
                        for other in others {
                            // SAFETY: a live handle or null.
                            let other = required(unsafe { other.as_ref() }, "a filter to merge")?;
                            views.push(Self::as_view(Some(other))?);
                        }
                        Ok(filter.merge_all(views)?)
                    })
                }
            }
        };
    };
}

pub(crate) use {either, handle_methods, info};
