//! The calls that are the same for approximate and exact counts, written and documented once.

/// The read-only calls of a filter or a view.
macro_rules! reading_calls {
    ($owned:ident, $view:ident, $lifetime:lifetime) => {
        /// The number of fingerprints with a count above 0.
        pub fn distinct(&self) -> usize {
            self.counters.core.len
        }

        /// The sum of all counts.
        pub fn total(&self) -> u128 {
            self.counters.total
        }

        /// Checks every invariant, in linear time, and the checksum of an unverified view.
        pub fn validate(&self) -> Result<(), Error> {
            self.counters.validate()
        }

        /// A view of this filter, in constant time.
        pub fn as_view(&self) -> $view<'_> {
            $view { counters: self.counters.as_borrowed() }
        }

        /// A new filter with the larger of each two counts. It takes linear time, and fails as a
        /// merge does.
        ///
        /// Keys that share a fingerprint then share the larger count, so removing one can lose the
        /// other; a merge keeps both.
        pub fn union<'b>(&self, other: impl Into<$view<'b>>) -> Result<$owned, Error> {
            self.combine(other.into(), $crate::counters::Combination::Union)
        }

        /// A new filter with the smaller of each two counts. It takes linear time, and fails as a
        /// merge does.
        pub fn intersection<'b>(&self, other: impl Into<$view<'b>>) -> Result<$owned, Error> {
            self.combine(other.into(), $crate::counters::Combination::Intersection)
        }

        /// A new filter with `other`'s counts taken off, stopping at 0. It takes linear time, and
        /// fails as a merge does.
        ///
        /// If `other` has counts that this one lacks, keys that share their fingerprints lose them.
        pub fn difference<'b>(&self, other: impl Into<$view<'b>>) -> Result<$owned, Error> {
            self.combine(other.into(), $crate::counters::Combination::Difference)
        }

        /// The sum over all fingerprints of the two counts' product, or `u128::MAX` if it is larger.
        ///
        /// It is never below the true value. It takes linear time, and fails if the filters could
        /// not be merged for their seeds or key lengths.
        pub fn inner_product<'b>(&self, other: impl Into<$view<'b>>) -> Result<u128, Error> {
            $crate::counters::inner_product([self.counters.as_borrowed(), other.into().counters])
        }

        fn combine(
            &self,
            other: $view<'_>,
            combination: $crate::counters::Combination,
        ) -> Result<$owned, Error> {
            let both = [self.counters.as_borrowed(), other.counters];
            Ok($owned { counters: $crate::counters::combine(both, combination)? })
        }

        fn core(&self) -> &rsqf_core::Core<$lifetime> {
            &self.counters.core
        }

        fn other_bytes(&self) -> usize {
            self.counters.hot.memory_bytes()
        }

        fn core_mut(&mut self) -> &mut rsqf_core::Core<$lifetime> {
            &mut self.counters.core
        }

        fn store<S: rsqf_core::file::Sink>(&self, sink: S) -> Result<S::Output, S::Error> {
            self.counters.store(sink)
        }

        rsqf_core::__common_calls!();
    };
}

/// Sizing, merging, bytes and the usual traits, for a filter and its view.
macro_rules! filter_and_view {
    ($owned:ident, $view:ident, $kind:expr, $to_owned:ident) => {
        impl $owned {
            $crate::calls::reading_calls!($owned, $view, 'static);

            /// Sets every count to 0, and keeps the memory.
            pub fn clear(&mut self) {
                self.counters.clear();
            }

            /// `clone`, with a failed allocation as an error.
            pub fn try_clone(&self) -> Result<Self, Error> {
                Ok(Self { counters: self.counters.try_clone()? })
            }

            /// Sizes the table for its counters and `distinct_keys` in all, in linear time.
            ///
            /// Fails if it holds more. Fingerprints keep their length, so an approximate filter's
            /// rate changes in step with the capacity, and it also fails if that would pass 25%.
            pub fn resize(&mut self, distinct_keys: usize) -> Result<(), Error> {
                self.counters.resize(distinct_keys)
            }

            /// Takes the least memory that holds the counts, in linear time.
            ///
            /// The result, bytes included, depends on the contents alone. So an approximate filter
            /// then takes no new key until it is resized, and an exact one has no maximum.
            pub fn shrink_to_fit(&mut self) -> Result<(), Error> {
                self.counters.shrink_to_fit()
            }

            /// Adds every count in `other`, in linear time, growing as needed.
            ///
            /// Fails if the seeds differ, a count would pass `u64::MAX`, or exact filters differ
            /// in key length. An approximate result has the shorter of the two fingerprint lengths
            /// (an empty filter has no say), and it fails if the rate would pass 25%. To keep a
            /// rate, build each filter with `grow_to` set to the distinct keys in all of them.
            pub fn merge(&mut self, other: &$owned) -> Result<(), Error> {
                self.merge_all([other])
            }

            /// [`Self::merge`] for any number of filters or views at once. An unverified view is
            /// validated first.
            pub fn merge_all<'a>(&mut self, others: impl IntoIterator<Item: Into<$view<'a>>>) -> Result<(), Error> {
                let others = Self::gather(others)?;
                let all = [&self.counters].into_iter().chain(&others).map(Counters::as_borrowed);
                let merged = $crate::counters::merge(&batch::try_collect(all)?, true)?;
                if let Some(merged) = merged {
                    self.counters = merged;
                }
                Ok(())
            }

            /// A new filter with the sum of `filters`, which may be views, sized to its contents.
            ///
            /// Otherwise as [`Self::merge_all`]. Also fails if there is no filter.
            pub fn merged<'a>(filters: impl IntoIterator<Item: Into<$view<'a>>>) -> Result<Self, Error> {
                let merged = $crate::counters::merge(&Self::gather(filters)?, false)?;
                Ok(Self { counters: merged.expect("only a merge into a filter can be left undone") })
            }

            fn gather<'a>(filters: impl IntoIterator<Item: Into<$view<'a>>>) -> Result<alloc::vec::Vec<Counters<'a>>, Error> {
                batch::try_collect(filters.into_iter().map(|filter| filter.into().counters))
            }

            /// Copies a filter out of [`Self::to_bytes`], checking the checksum and every invariant.
            pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
                $view::new_unverified(bytes)?.$to_owned()
            }

            /// Reads one filter straight into its table, and no byte after it, with every check.
            ///
            /// Memory is taken only as bytes arrive, whatever the header claims. If the bytes are
            /// at fault, the error wraps an [`Error`].
            #[cfg(feature = "std")]
            pub fn read_from(mut reader: impl std::io::Read) -> std::io::Result<Self> {
                Ok(Self { counters: Counters::read(&mut reader, $kind)? })
            }
        }

        impl<'a> $view<'a> {
            /// Opens exactly the bytes of one filter, at any alignment. Checks the checksum and
            /// every invariant, in linear time and with no allocation.
            pub fn new(bytes: &'a [u8]) -> Result<Self, Error> {
                Ok(Self { counters: Counters::borrowing(bytes, $kind)?.verified()? })
            }

            /// Checks only the header, in constant time. Use it for bytes that were checked before.
            ///
            /// If the rest is damaged, answers may be wrong, but every call ends and none panics.
            /// Calls that combine it with another filter validate it first.
            pub fn new_unverified(bytes: &'a [u8]) -> Result<Self, Error> {
                Ok(Self { counters: Counters::borrowing(bytes, $kind)? })
            }

            /// An owned copy. Fails if an unverified view is damaged, or memory runs out.
            pub fn $to_owned(&self) -> Result<$owned, Error> {
                Ok($owned { counters: self.counters.to_owned()? })
            }

            $crate::calls::reading_calls!($owned, $view, 'a);

            fn try_clone(&self) -> Result<Self, Error> {
                Ok(Self { counters: self.counters.try_clone()? })
            }

            fn equals(&self, other: &$view<'_>) -> bool {
                self.counters.equals(&other.counters)
            }
        }

        rsqf_core::__common_traits!($owned, $view);
    };
}

pub(crate) use {filter_and_view, reading_calls};
