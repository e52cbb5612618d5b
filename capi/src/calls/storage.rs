//! Freeing, copying, describing and storing a handle.

/// The calls between a handle and its stored bytes.
macro_rules! storage_calls {
    ($prefix:literal, $handle:ident, $owned:ident, $view:ident, $to_owned:ident) => {
        handle!($handle, $owned, $view);

        impl $handle {
            /// A copy that owns its table. It is a set if the view is of one.
            fn own(view: $view<'_>) -> Result<Self> {
                Ok(with_sets!($handle, view, Self::Set(view.to_set()?), Self::Owned(view.$to_owned()?)))
            }

            /// Safety: the header's rules on arrays, views and callbacks.
            unsafe fn open(
                (bytes, len): (*const c_void, usize),
                (release, context): (Release, *mut c_void),
                open: fn(&'static [u8]) -> Result<$view<'static>, rsqf::Error>,
                out: Option<&mut MaybeUninit<*mut Self>>,
            ) -> Status {
                let lent = Lent { bytes: Span::array(bytes.cast::<u8>(), len), release, context };
                create([lent.bytes], out, || {
                    // SAFETY: the caller keeps the bytes for as long as the view.
                    Ok(Self::View(open(unsafe { input(bytes.cast(), len, "bytes")? })?, lent))
                })
            }
        }

        export! { $prefix;
            /// Frees a filter or a view, but not a view's bytes. Like `free`, it ignores null.
            fn free(filter: *mut $handle) {
                // SAFETY: the header's rule on handles.
                unsafe { destroy(filter) }
            }

            /// A copy that owns its table, even of a view. An unverified view is validated first.
            fn clone(filter: Option<&$handle>, out: Option<&mut MaybeUninit<*mut $handle>>) -> Status {
                create(held(&filter), out, || $handle::own($handle::view(filter)?))
            }

            /// Checks every invariant, in linear time, and the checksum of an unverified view.
            fn validate(filter: Option<&$handle>) -> Status {
                guard(|| Ok($handle::view(filter)?.validate()?))
            }

            /// Writes the file format, which every later release and every platform reads, to the start
            /// of a buffer of `len` bytes. It needs and writes `rsqf_info.stored_len` of them.
            fn to_bytes(filter: Option<&$handle>, buffer: *mut c_void, len: usize) -> Status {
                guard(|| {
                    let view = $handle::view(filter)?;
                    let needed = view.stored_len();
                    // SAFETY: the header's rule on arrays.
                    let buffer = unsafe { output(held(&filter), buffer.cast(), len.min(needed), "buffer")? };
                    if len < needed {
                        return Err(Status::BUFFER_TOO_SMALL.because(format_args!(
                            "the buffer has {len} bytes, but the filter's stored_len is {needed}"
                        )));
                    }
                    view.write_to(Buffer(buffer)).map_err(|error| Status::INTERNAL_ERROR.because(error))
                })
            }

            /// Copies a filter out of exactly its stored bytes, checking the checksum and every invariant.
            /// It is a set if they are a set's.
            fn from_bytes(bytes: *const c_void, len: usize, out: Option<&mut MaybeUninit<*mut $handle>>) -> Status {
                create([Span::array(bytes.cast::<u8>(), len)], out, || {
                    // SAFETY: the header's rule on arrays.
                    $handle::own($view::new(unsafe { input(bytes.cast(), len, "bytes")? })?)
                })
            }

            /// Reads exactly the stored bytes of a filter in place, at any alignment, after the checks
            /// of `from_bytes`.
            fn view(bytes: *const c_void, len: usize, out: Option<&mut MaybeUninit<*mut $handle>>) -> Status {
                // SAFETY: the header's rules on arrays and views.
                unsafe { $handle::open((bytes, len), (None, std::ptr::null_mut()), $view::new, out) }
            }

            /// A view that checks only the header, in constant time.
            ///
            /// If the rest is damaged, answers may be wrong, but every call ends and stays within the bytes.
            fn view_unverified(bytes: *const c_void, len: usize, out: Option<&mut MaybeUninit<*mut $handle>>) -> Status {
                // SAFETY: the header's rules on arrays and views.
                unsafe { $handle::open((bytes, len), (None, std::ptr::null_mut()), $view::new_unverified, out) }
            }

            /// A view, checked in full if `verify` is true, that takes charge of its bytes. It calls
            /// `release(context)` once: when it is freed, or at once if this call fails. `release` may be null.
            fn from_owner(
                bytes: *const c_void,
                len: usize,
                verify: bool,
                release: Release,
                context: *mut c_void,
                out: Option<&mut MaybeUninit<*mut $handle>>,
            ) -> Status {
                let open = if verify { $view::new } else { $view::new_unverified };
                // SAFETY: the header's rules on arrays, views and callbacks.
                unsafe { $handle::open((bytes, len), (release, context), open, out) }
            }
        }
    };
}

/// The [`Info`](crate::info::Info) of a filter or a view.
macro_rules! info {
    ($filter:ident, $len:expr, $total:expr) => {
        Info { false_positive_rate: $filter.false_positive_rate(), promised_rate: $filter.promised_rate(), ..info!(exact $filter, $len, $total) }
    };
    (exact $filter:ident, $len:expr, $total:expr) => {
        Info {
            capacity: $filter.capacity() as u64,
            max_capacity: $filter.max_capacity() as u64,
            seed: $filter.seed(),
            fingerprint_bits: $filter.fingerprint_bits().into(),
            ..Info::new($len, $total, $filter.memory_bytes(), $filter.stored_len())
        }
    };
}

/// The call that gives the `$info` of a filter or a view.
macro_rules! info_calls {
    ($prefix:literal, $handle:ident, |$filter:ident| $info:expr) => {
        export! { $prefix;
            /// The sizes and settings.
            fn info(filter: Option<&$handle>, out: Option<&mut MaybeUninit<Info>>) -> Status {
                answer(held(&filter), out, || {
                    let _view = $handle::view(filter)?;
                    Ok(Info { is_set: with_sets!($handle, _view, true, false), ..either!($handle, filter, |$filter| $info) })
                })
            }
        }
    };
}

pub(crate) use {info, info_calls, storage_calls};
