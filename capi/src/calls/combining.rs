//! Merges and set operations. Any filter but the changed one may be a view.

macro_rules! merging_calls {
    ($prefix:literal, $handle:ident) => {
        export! { $prefix;
            /// Adds every copy, count or pair in `other`, in linear time. A set becomes the union.
            ///
            /// The filter keeps its promised rate and its room, or the call is `RSQF_RATE_TOO_HIGH`. So
            /// make one filter for the whole, and every part with `empty_like`. It also fails if their
            /// seeds or other settings differ, only `other` is a set, a key would have over 1,024
            /// copies, a count would pass `UINT64_MAX`, or `other` is `filter` itself.
            fn merge(filter: *mut $handle, other: *const $handle) -> Status {
                // SAFETY: the header's rule on handles.
                unsafe { merge_all(filter, &other, 1) }
            }

            /// `merge` for `len` others, all or none.
            fn merge_all(filter: *mut $handle, others: *const *const $handle, len: usize) -> Status {
                // SAFETY: the header's rules on arrays and handles.
                unsafe {
                    $handle::combine(filter, others, len, |filter, views| change!($handle, filter, |filter| Ok(filter.merge_all(views)?)))
                }
            }
        }
    };
}

/// A call that gives the `$made` handle of two views.
macro_rules! comparing_call {
    ($prefix:literal, $handle:ident, $(#[$doc:meta])* $name:ident = |$own:ident, $other:ident| $made:expr) => {
        export! { $prefix;
            $(#[$doc])*
            fn $name(filter: Option<&$handle>, other: Option<&$handle>, out: Option<&mut MaybeUninit<*mut $handle>>) -> Status {
                create(held(&filter).into_iter().chain(held(&other)), out, || {
                    let ($own, $other) = ($handle::view(filter)?, required(other, "other")?.as_view());
                    Ok($made)
                })
            }
        }
    };
}

macro_rules! intersection_call {
    ($prefix:literal, $handle:ident) => {
        comparing_call! { $prefix, $handle,
            /// A new filter of what both have, in linear time. It promises the higher of their rates.
            intersection = |own, other| with_sets!($handle, own,
                $handle::Set(own.to_set()?.intersection(other)?), $handle::Owned(own.intersection(other)?))
        }
    };
}

macro_rules! difference_call {
    ($prefix:literal, $handle:ident) => {
        comparing_call! { $prefix, $handle,
            /// A new filter with the copies or counts of `other` taken off, in linear time. A set refuses.
            ///
            /// Unless they are exact, it is `RSQF_INCOMPATIBLE` if `other` has anything that `filter`
            /// lacks, or shorter fingerprints, since that would lose keys.
            difference = |own, other| $handle::Owned(own.difference(other)?)
        }
    };
}

pub(crate) use {comparing_call, difference_call, intersection_call, merging_calls};
