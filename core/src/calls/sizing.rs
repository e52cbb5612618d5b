//! Changing a filter's size.

/// The calls on an owned filter as a whole.
#[macro_export]
macro_rules! sizing_calls {
    ($owned:ident) => {
        impl $owned {
            /// Removes every key, and keeps the table.
            pub fn clear(&mut self) {
                $crate::Owned::clear(&mut self.store.contents);
            }

            /// `clone`, with a failed allocation as an error.
            pub fn try_clone(&self) -> Result<Self, $crate::Error> {
                Ok(Self { store: self.store.try_clone()? })
            }

            /// Sizes the table for `capacity` keys in all, in linear time, with both tables in
            /// memory meanwhile. A filter that may still grow keeps that right.
            ///
            /// Fingerprints keep their length, so the rate when full changes in step with the
            /// capacity. Fails if it would pass 25%, or the keys would not fit. To grow at a
            /// promised rate, use the builder's `grow_to`.
            pub fn resize(&mut self, capacity: usize) -> Result<(), $crate::Error> {
                self.store.resize(capacity)
            }

            /// Makes room for `additional` new keys now, so that adding them moves no table. It takes
            /// linear time if the table must grow, and then takes at least a usual step of growth.
            ///
            /// Fails if they would pass [`Self::max_capacity`], or memory runs out.
            pub fn reserve(&mut self, additional: usize) -> Result<(), $crate::Error> {
                self.store.reserve(additional)
            }

            /// Lets the filter grow by itself to `max_capacity` keys and no further. The table stays.
            ///
            /// Fingerprints keep their length, so the rate when full changes in step. Fails if it
            /// would pass 25%, or the filter already holds more keys.
            pub fn set_max_capacity(&mut self, max_capacity: usize) -> Result<(), $crate::Error> {
                self.store.set_max_capacity(max_capacity)
            }

            /// Takes the least memory that holds the contents, in linear time.
            ///
            /// The result, bytes included, depends on the contents alone. So an approximate filter
            /// is then full, and an exact one has no maximum. Fails if memory runs out.
            ///
            /// The exception is thousands of fingerprints from one part of their range, as when a
            /// filter is split by their top bits. Those keep as much room as fast lookups need.
            pub fn shrink_to_fit(&mut self) -> Result<(), $crate::Error> {
                self.store.shrink_to_fit()
            }
        }
    };
}

/// The calls of an approximate filter that bear on its rate.
#[macro_export]
macro_rules! rate_calls {
    ($owned:ident, $view:ident) => {
        impl $owned {
            /// [`Self::shrink_to_fit`], with the shortest fingerprints that give the present number of
            /// entries at most this rate. It takes linear time, and leaves the filter full.
            ///
            /// The slots of a `BlockedRsqf` never have under 8 bits, so for it a rate above 1% saves
            /// nothing more. Convert it to a `Rsqf` for that.
            ///
            /// Fails if the rate is not between 0 and 1, the filter's is already higher, or memory
            /// runs out.
            pub fn shrink_to_rate(
                &mut self,
                false_positive_rate: f64,
            ) -> Result<(), $crate::Error> {
                self.store.shrink_to_rate(false_positive_rate)
            }

            /// [`Self::merge`] with a filter or a view, unless that would spoil this filter.
            ///
            /// It refuses unless the result keeps this filter's capacity and maximum, and has a rate
            /// of at most `max_rate` when full. They rise only if the keys of both need it.
            pub fn merge_within<'a>(
                &mut self,
                other: impl Into<$view<'a>>,
                max_rate: f64,
            ) -> Result<(), $crate::Error> {
                self.store.merge_within(other.into().store, max_rate)
            }

            /// The highest false-positive rate that merging `filters` can give, from their headers
            /// alone. Keys that they have in common make it lower.
            ///
            /// Fails if the seeds differ, or there is no filter.
            pub fn merged_rate<'a>(
                filters: impl IntoIterator<Item: Into<$view<'a>>>,
            ) -> Result<f64, $crate::Error> {
                $crate::Store::merged_rate(filters.into_iter().map(|filter| filter.into().store))
            }
        }
    };
}
