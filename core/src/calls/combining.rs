//! Merges and set operations.

/// The calls that combine filters of one kind, owned or viewed.
#[macro_export]
macro_rules! combining_calls {
    ($owned:ident, $view:ident, for $($type:ty),*) => {
        impl $owned {
            /// **Cuts this filter's fingerprints to those of `other`, if they are shorter,** and adds
            /// every copy or count in it. So a merge with a small filter can leave a large one with a
            /// high rate and little room, for good. `merge_within` refuses to do that.
            ///
            /// To keep a rate, make every part with [`Self::empty_like`], from a filter that is sized
            /// for the whole. An empty filter has no say in the length, and exact filters lose
            /// nothing. It takes one linear pass, and grows as needed.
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

            /// Gives each fingerprint of this filter or of `others` one copy, or its largest count,
            /// in one linear pass. Keys that many of them have take room only once.
            ///
            /// The filter keeps its fingerprints, and its room unless it needs more. Keys that share a
            /// fingerprint then share that copy or count, so it is not for callers that remove.
            ///
            /// Fails if one of `others` has shorter fingerprints, and otherwise as a merge does. But
            /// a count that would pass `u64::MAX` stops there.
            pub fn union_with<'a>(
                &mut self,
                others: impl IntoIterator<Item: Into<$view<'a>>>,
            ) -> Result<(), $crate::Error> {
                self.store.union_with(others.into_iter().map(|other| other.into().store))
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
            /// It keeps the longer fingerprints, each with the lesser of its own count and the sum of
            /// those that begin alike in the other filter. So it can hold more than the smaller filter.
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

            /// A new filter without any key that `other` has, whatever its copies or count. The rest
            /// keep theirs, and their fingerprints. It is sized to its contents, and takes linear time.
            ///
            /// A key that `other` only seems to have is lost too, at the higher of the two filters'
            /// rates. It fails as a merge does.
            pub fn without<'b>(&self, other: impl Into<$view<'b>>) -> Result<$owned, $crate::Error> {
                Ok($owned { store: $crate::Store::without([self.store.as_borrowed(), other.into().store])? })
            }
        })*
    };
}
