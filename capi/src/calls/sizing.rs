//! Changing a filter's size and rate.

/// The calls of a filter with a capacity.
macro_rules! sizing_calls {
    ($prefix:literal, $handle:ident) => {
        export! { $prefix;
            /// An empty filter with this one's seed, fingerprints and maximum. It starts small and grows
            /// by itself, and merges with this one at no cost in rate.
            fn empty_like(filter: Option<&$handle>, out: Option<&mut MaybeUninit<*mut $handle>>) -> Status {
                create(held(&filter), out, || Ok($handle::Owned($handle::view(filter)?.empty_like()?)))
            }

            /// Removes every key, and keeps the memory.
            fn clear(filter: Option<&mut $handle>) -> Status {
                guard(|| $handle::owned(filter).map(|filter| filter.clear()))
            }

            /// Changes the capacity, in linear time. The rate when full changes in step with it.
            ///
            /// Fails if that would pass 25%, or the keys would not fit.
            fn resize(filter: Option<&mut $handle>, capacity: usize) -> Status {
                guard(|| Ok($handle::owned(filter)?.resize(capacity)?))
            }

            /// Makes room for `additional` new keys now. Fails if they would pass the maximum.
            fn reserve(filter: Option<&mut $handle>, additional: usize) -> Status {
                guard(|| Ok($handle::owned(filter)?.reserve(additional)?))
            }

            /// Lets the filter grow by itself to this many keys and no further. It fails as `resize` does.
            fn set_max_capacity(filter: Option<&mut $handle>, max_capacity: usize) -> Status {
                guard(|| Ok($handle::owned(filter)?.set_max_capacity(max_capacity)?))
            }

            /// Takes the least memory that holds the keys, in linear time. An approximate filter is then
            /// full, and an exact one has no maximum.
            fn shrink_to_fit(filter: Option<&mut $handle>) -> Status {
                guard(|| Ok($handle::owned(filter)?.shrink_to_fit()?))
            }
        }
    };
}

/// The calls of an approximate filter that bear on its rate.
macro_rules! rate_calls {
    ($prefix:literal, $handle:ident) => {
        export! { $prefix;
            /// Takes the least memory that has at most this rate for the present keys, by cutting
            /// fingerprints short too. It leaves the filter full. Fails if its rate is already higher.
            fn shrink_to_rate(filter: Option<&mut $handle>, false_positive_rate: f64) -> Status {
                guard(|| Ok($handle::owned(filter)?.shrink_to_rate(false_positive_rate)?))
            }

            /// A merge that is refused unless the result keeps this filter's capacity and maximum, and
            /// has a rate of at most `max_rate` when full.
            fn merge_within(filter: *mut $handle, other: *const $handle, max_rate: f64) -> Status {
                // SAFETY: the header's rule on handles.
                unsafe { $handle::combine(filter, &other, 1, |filter, one| filter.merge_within(&one[0], max_rate)) }
            }
        }
    };
}

pub(crate) use {rate_calls, sizing_calls};
