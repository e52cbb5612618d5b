//! The calls of both counting filters.

/// The calls on a batch of one sort of key: an array of `$raw`, which `$read` checks.
macro_rules! counting_batches {
    ($prefix:literal, $handle:ident, $raw:ty, $read:path, $what:literal: $add:ident $count:ident $contains:ident $remove:ident) => {
        export! { $prefix;
            #[doc = concat!(" Adds 1 for each of `len` ", $what, ", with their cache misses overlapped.")]
            /// It adds all or none.
            fn $add(filter: Option<&mut $handle>, keys: *const $raw, len: usize) -> Status {
                // SAFETY: the header's rule on arrays.
                guard(|| Ok($handle::owned(filter)?.add_many(unsafe { $read(keys, len)? })?))
            }

            #[doc = concat!(" Looks up `len` ", $what, ", and writes `len` counts.")]
            fn $count(filter: Option<&$handle>, keys: *const $raw, len: usize, out: *mut u64) -> Status {
                guard(|| {
                    // SAFETY: the header's rule on arrays.
                    let (keys, out) = unsafe { key::asked($read(keys, len)?, held(&filter), out)? };
                    either!($handle, filter, |filter| filter.count_many(keys, out));
                    Ok(())
                })
            }

            /// The same, for only whether each count is above 0.
            fn $contains(filter: Option<&$handle>, keys: *const $raw, len: usize, out: *mut bool) -> Status {
                guard(|| {
                    // SAFETY: the header's rule on arrays.
                    let (keys, out) = unsafe { key::asked($read(keys, len)?, held(&filter), out)? };
                    either!($handle, filter, |filter| filter.contains_many(keys, out));
                    Ok(())
                })
            }

            #[doc = concat!(" Removes 1 for each of `len` ", $what, ".")]
            fn $remove(filter: Option<&mut $handle>, keys: *const $raw, len: usize) -> Status {
                guard(|| {
                    // SAFETY: the header's rule on arrays.
                    $handle::owned(filter)?.remove_many(unsafe { $read(keys, len)? });
                    Ok(())
                })
            }
        }
    };
}

/// `$recount` is the type of the callback.
macro_rules! recounting_call {
    ($prefix:literal, $handle:ident, $recount:ident) => {
        export! { $prefix;
            /// Gives each entry the count that `recount` returns, and drops it for 0. It asks once for
            /// each, in the order that they are listed, and takes linear time. The filter keeps its room.
            fn map_counts(filter: Option<&mut $handle>, recount: $recount, context: *mut c_void) -> Status {
                guard(|| {
                    let (filter, recount) = ($handle::owned(filter)?, required(recount, "recount")?);
                    // SAFETY: the header's rule on callbacks.
                    Ok(filter.map_counts(|key, count| unsafe { recount(context, key.into(), count) })?)
                })
            }
        }
    };
}

pub(crate) use {counting_batches, recounting_call};
