//! Settings for a new filter.

/// The calls of a builder that wraps a [`Plan`](crate::Plan).
#[macro_export]
macro_rules! builder_calls {
    ($builder:ident, $owned:ident, $contents:ty $(, $shared:ident)?) => {
        impl $builder {
            /// Hashes keys with `seed`, and not the fixed default. Only equal seeds merge.
            pub fn seed(self, seed: u64) -> Self {
                Self($crate::Plan { seed, ..self.0 })
            }

            /// Lets the filter grow by itself to `max_capacity` keys and no further, and have the
            /// promised rate there. Without it, only an exact filter grows, and with no limit.
            ///
            /// Each doubling still to come costs an approximate filter one more bit a key. It is
            /// also the way to size filters that will be merged: give each the keys in all of them.
            pub fn grow_to(self, max_capacity: usize) -> Self {
                Self($crate::Plan { grow_to: Some(max_capacity), ..self.0 })
            }

            /// An empty filter. Fails as its `new` does, or if the maximum is below the capacity.
            pub fn build(self) -> Result<$owned, $crate::Error> {
                Ok($owned { store: self.0.outline::<$contents>()?.empty()? })
            }

            $(/// An empty filter for many threads. Fails as [`Self::build`] does.
            #[cfg(feature = "std")]
            pub fn build_sync(self) -> Result<crate::$shared, $crate::Error> {
                let shards = $crate::shards::Shards::empty(self.0.outline::<$contents>()?)?;
                Ok(crate::$shared { shards })
            })?
        }
    };
}
