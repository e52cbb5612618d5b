//! Merges and set operations.

/// The calls that combine filters of one kind, any of which but the changed one may be a view.
macro_rules! combining_calls {
    ($prefix:literal, $handle:ident) => {
        export! { $prefix;
            /// CUTS THIS FILTER'S FINGERPRINTS to those of `other` if they are shorter, and adds every copy
            /// or count in it, in linear time, growing as needed. To keep a rate, make every part with
            /// `empty_like`, or use `merge_within`. Exact filters lose nothing.
            ///
            /// Fails if the rate would pass 25%, the seeds or key lengths differ, a count would pass
            /// `UINT64_MAX`, or `other` is `filter` itself.
            fn merge(filter: *mut $handle, other: *const $handle) -> Status {
                // SAFETY: the header's rule on handles.
                unsafe { merge_all(filter, &other, 1) }
            }

            /// `merge` for `len` others, in one pass.
            fn merge_all(filter: *mut $handle, others: *const *const $handle, len: usize) -> Status {
                // SAFETY: the header's rules on arrays and handles.
                unsafe { $handle::combine(filter, others, len, |filter, views| filter.merge_all(views)) }
            }

            /// Gives each fingerprint of this filter or of `len` others one copy, or its largest count, in
            /// one pass. It keeps its fingerprints and its room, and is not for callers that remove.
            ///
            /// Fails if one of the others has shorter fingerprints, and otherwise as `merge` does.
            fn union_with(filter: *mut $handle, others: *const *const $handle, len: usize) -> Status {
                // SAFETY: the header's rules on arrays and handles.
                unsafe { $handle::combine(filter, others, len, |filter, views| filter.union_with(views)) }
            }

            /// A new, full filter of what both have, with the longer fingerprints, in linear time.
            fn intersection(filter: Option<&$handle>, other: Option<&$handle>, out: Option<&mut MaybeUninit<*mut $handle>>) -> Status {
                create(held(&filter).into_iter().chain(held(&other)), out, || {
                    let (own, other) = ($handle::view(filter)?, required(other, "other")?.as_view());
                    Ok($handle::Owned(own.intersection(other)?))
                })
            }

            /// A new, full filter with the copies or counts of `other` taken off. It cuts fingerprints as
            /// `merge` does. If `other` has keys that `filter` lacks, it can lose keys that share their fingerprints.
            fn difference(filter: Option<&$handle>, other: Option<&$handle>, out: Option<&mut MaybeUninit<*mut $handle>>) -> Status {
                create(held(&filter).into_iter().chain(held(&other)), out, || {
                    let (own, other) = ($handle::view(filter)?, required(other, "other")?.as_view());
                    Ok($handle::Owned(own.difference(other)?))
                })
            }

            /// A new, full filter without any key that `other` has, or at its rate seems to have.
            fn without(filter: Option<&$handle>, other: Option<&$handle>, out: Option<&mut MaybeUninit<*mut $handle>>) -> Status {
                create(held(&filter).into_iter().chain(held(&other)), out, || {
                    let (own, other) = ($handle::view(filter)?, required(other, "other")?.as_view());
                    Ok($handle::Owned(own.without(other)?))
                })
            }
        }
    };
}

pub(crate) use combining_calls;
