//! Changing a filter's size and rate.

/// The calls of every filter that can be changed.
macro_rules! room_calls {
    ($prefix:literal, $handle:ident) => {
        export! { $prefix;
            /// An empty filter with this one's seed and rate, for a part of its keys. It starts small and
            /// grows by itself, and merges into this one at no cost in rate.
            fn empty_like(filter: Option<&$handle>, out: Option<&mut MaybeUninit<*mut $handle>>) -> Status {
                create(held(&filter), out, || {
                    let view = $handle::view(filter)?;
                    Ok(with_sets!($handle, view, $handle::Set(view.empty_like()?.into_set()?), $handle::Owned(view.empty_like()?)))
                })
            }

            /// Removes every key.
            fn clear(filter: Option<&mut $handle>) -> Status {
                guard(|| {
                    change!($handle, filter, |filter| filter.clear());
                    Ok(())
                })
            }

            /// Makes room for `additional` new keys now. Fails if they would pass the maximum.
            fn reserve(filter: Option<&mut $handle>, additional: usize) -> Status {
                guard(|| change!($handle, filter, |filter| Ok(filter.reserve(additional)?)))
            }

            /// Takes the least memory that holds the keys, in linear time. The filter can grow again.
            fn shrink_to_fit(filter: Option<&mut $handle>) -> Status {
                guard(|| change!($handle, filter, |filter| Ok(filter.shrink_to_fit()?)))
            }
        }
    };
}

/// The calls of a filter with a capacity.
macro_rules! capacity_calls {
    ($prefix:literal, $handle:ident) => {
        export! { $prefix;
            /// Changes the capacity, in linear time. The rate when full changes in step with it.
            ///
            /// Fails if that would pass the promised rate, or the keys would not fit.
            fn resize(filter: Option<&mut $handle>, capacity: usize) -> Status {
                guard(|| change!($handle, filter, |filter| Ok(filter.resize(capacity)?)))
            }

            /// Lets the filter grow by itself to this many keys and no further. It fails as `resize` does.
            fn set_max_capacity(filter: Option<&mut $handle>, max_capacity: usize) -> Status {
                guard(|| change!($handle, filter, |filter| Ok(filter.set_max_capacity(max_capacity)?)))
            }
        }
    };
}

/// The calls of a filter that promises a rate.
macro_rules! rate_calls {
    ($prefix:literal, $handle:ident) => {
        export! { $prefix;
            /// Promises another false-positive rate, of at most 25%. A higher one lets it take more keys or
            /// coarser filters. Fails if its fingerprints cannot keep that when it is full.
            fn set_rate(filter: Option<&mut $handle>, rate: f64) -> Status {
                guard(|| change!($handle, filter, |filter| Ok(filter.set_rate(rate)?)))
            }

            /// `set_rate` and `merge`, both or neither.
            fn merge_within(filter: *mut $handle, other: *const $handle, rate: f64) -> Status {
                // SAFETY: the header's rule on handles.
                unsafe {
                    $handle::combine(filter, &other, 1, |filter, one| change!($handle, filter, |filter| Ok(filter.merge_within(&one[0], rate)?)))
                }
            }
        }
    };
}

pub(crate) use {capacity_calls, rate_calls, room_calls};
