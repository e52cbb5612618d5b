//! Merges and set operations.

/// The calls that combine filters of one kind, owned or viewed.
#[macro_export]
macro_rules! combining_calls {
    ($owned:ident, $view:ident, for $($type:ty),*) => {
        impl $owned {
            /// Adds every copy or count in `other`, in one linear pass, growing as needed.
            ///
            /// The result has the shorter of the two fingerprint lengths (an empty filter has no
            /// say), and so a higher rate than either. To keep a rate, build each filter with
            /// `grow_to` set to the number of keys in all of them.
            ///
            /// Fails if the rate would pass 25%, the seeds differ, a count would pass `u64::MAX`,
            /// or exact filters differ in key length.
            pub fn merge(&mut self, other: &$owned) -> Result<(), $crate::Error> {
                self.merge_all([other])
            }

            /// [`Self::merge`] for any number of filters or views, in one pass, at a cost a key that
            /// grows with the logarithm of their number. An unverified view is validated first.
            pub fn merge_all<'a>(
                &mut self,
                others: impl IntoIterator<Item: Into<$view<'a>>>,
            ) -> Result<(), $crate::Error> {
                self.store.merge_all(others.into_iter().map(|other| other.into().store))
            }

            /// A new filter with the sum of `filters`, which may be views, sized to its contents.
            ///
            /// Otherwise as [`Self::merge_all`]. Also fails if there is no filter.
            pub fn merged<'a>(
                filters: impl IntoIterator<Item: Into<$view<'a>>>,
            ) -> Result<Self, $crate::Error> {
                let stores = filters.into_iter().map(|filter| filter.into().store);
                Ok(Self { store: $crate::Store::merged(stores)? })
            }
        }

        $(impl $type {
            /// A new filter with each fingerprint of either, sized to its contents: one copy, or
            /// the larger count. It takes linear time, and cuts fingerprints and fails as a merge does.
            ///
            /// Keys that share a fingerprint then share that copy or count, so removing one can
            /// lose the other; a merge keeps both.
            pub fn union<'b>(&self, other: impl Into<$view<'b>>) -> Result<$owned, $crate::Error> {
                Ok($owned { store: $crate::Store::union([self.store.as_borrowed(), other.into().store])? })
            }

            /// A new filter with the copies or counts that both have, sized to its contents.
            ///
            /// It finds every key that is in both. A key in only one is found at the other's rate.
            /// It takes linear time, and fails as a merge does.
            pub fn intersection<'b>(&self, other: impl Into<$view<'b>>) -> Result<$owned, $crate::Error> {
                Ok($owned { store: $crate::Store::intersection([self.store.as_borrowed(), other.into().store])? })
            }

            /// A new filter with the copies or counts of `other` taken off, stopping at 0, sized to
            /// its contents. It takes linear time, and cuts fingerprints and fails as a merge does.
            ///
            /// If `other` has keys that this one lacks, it can lose keys that share their fingerprints.
            pub fn difference<'b>(&self, other: impl Into<$view<'b>>) -> Result<$owned, $crate::Error> {
                Ok($owned { store: $crate::Store::difference([self.store.as_borrowed(), other.into().store])? })
            }
        })*
    };
}
