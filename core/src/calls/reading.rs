//! Sizes, back ends, bytes and the usual traits.

/// The read-only calls that a filter and its view both have.
#[macro_export]
macro_rules! reading_calls {
    ($owned:ident, $view:ident, for $($type:ty as $name:literal),*) => {$(
        impl $type {
            /// Whether the filter holds nothing.
            pub fn is_empty(&self) -> bool {
                self.store.len() == 0
            }

            /// How many keys the filter is sized for: distinct ones, if it counts them.
            ///
            /// A membership filter raises it as it grows by itself, up to [`Self::max_capacity`]. A
            /// counting filter gives the larger of what it was made for and what it holds.
            pub fn capacity(&self) -> usize {
                self.store.capacity()
            }

            /// The capacity past which adding a key is an error.
            pub fn max_capacity(&self) -> usize {
                self.store.terms.max_capacity
            }

            /// The seed that keys are hashed with. Only filters with equal seeds can be combined.
            #[inline]
            pub fn seed(&self) -> u64 {
                self.store.terms.seed
            }

            /// How many bits of each hash are kept. Growth and resizing never change it.
            #[inline]
            pub fn fingerprint_bits(&self) -> u32 {
                self.store.fingerprint_bits()
            }

            /// The number of slots in the table, without those that only overflow reaches.
            pub fn slots(&self) -> usize {
                $crate::Contents::shape(&self.store.contents).0
            }

            /// The width of a slot. Each takes about two more bits of metadata.
            pub fn remainder_bits(&self) -> u32 {
                $crate::Contents::shape(&self.store.contents).1
            }

            /// The heap memory that the filter's table takes: 0 for a view.
            pub fn memory_bytes(&self) -> usize {
                $crate::Contents::memory_bytes(&self.store.contents)
            }

            /// The instructions in use: at first, the fastest that this CPU has.
            pub fn backend(&self) -> $crate::Backend {
                $crate::backend_of(self.store.outline().blank.token)
            }

            /// Changes the instructions in use. Fails if this CPU lacks them.
            pub fn set_backend(&mut self, backend: $crate::Backend) -> Result<(), $crate::Error> {
                $crate::token_for(backend)
                    .map(|token| $crate::Contents::set_token(&mut self.store.contents, token))
            }

            /// Checks every invariant, in linear time, and the checksum of an unverified view.
            pub fn validate(&self) -> Result<(), $crate::Error> {
                self.store.validate()
            }

            /// A view of this filter, in constant time.
            pub fn as_view(&self) -> $view<'_> {
                $view { store: self.store.as_borrowed() }
            }

            /// An empty filter with this one's seed, fingerprints, maximum and back end. It starts
            /// small and grows by itself, and merges with this one at no cost in rate.
            ///
            /// Fails if memory runs out.
            pub fn empty_like(&self) -> Result<$owned, $crate::Error> {
                Ok($owned { store: self.store.empty_like()? })
            }

            /// The length of [`Self::to_bytes`], without making them.
            pub fn stored_len(&self) -> usize {
                self.store.store($crate::file::Measure).unwrap_or_default()
            }

            /// The filter in the file format, which every later release and every platform reads.
            ///
            /// # Panics
            ///
            /// If memory runs out. [`Self::try_to_bytes`] returns an error instead.
            pub fn to_bytes(&self) -> ::alloc::vec::Vec<u8> {
                self.try_to_bytes().unwrap_or_else(|error| panic!("{error}"))
            }

            /// [`Self::to_bytes`], with a failed allocation as an error.
            pub fn try_to_bytes(&self) -> Result<::alloc::vec::Vec<u8>, $crate::Error> {
                self.store.store($crate::file::ToVec)
            }

            /// Writes [`Self::to_bytes`] in a few large pieces, without a copy. It does not flush.
            #[cfg(feature = "std")]
            pub fn write_to(&self, writer: impl ::std::io::Write) -> ::std::io::Result<()> {
                self.store.store($crate::stream::ToWriter(writer))
            }
        }

        /// Panics if memory runs out, which cannot happen to a view.
        impl Clone for $type {
            fn clone(&self) -> Self {
                Self { store: self.store.try_clone().unwrap_or_else(|error| panic!("{error}")) }
            }
        }

        impl ::core::fmt::Debug for $type {
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                // The seed is left out, since it may be a secret.
                f.debug_struct($name)
                    .field("keys", &self.store.len())
                    .field("capacity", &self.capacity())
                    .field("slots", &self.slots())
                    .field("remainder_bits", &self.remainder_bits())
                    .field("fingerprint_bits", &self.fingerprint_bits())
                    .field("backend", &self.backend())
                    .finish_non_exhaustive()
            }
        }

        /// Compares the seed, the fingerprint length and the contents, and not the sizes.
        impl PartialEq<$owned> for $type {
            fn eq(&self, other: &$owned) -> bool {
                self.store.equals(&other.store)
            }
        }

        /// Compares the seed, the fingerprint length and the contents, and not the sizes.
        impl PartialEq<$view<'_>> for $type {
            fn eq(&self, other: &$view<'_>) -> bool {
                self.store.equals(&other.store)
            }
        }

        impl Eq for $type {}

        impl<'a> From<&'a $type> for $view<'a> {
            fn from(filter: &'a $type) -> Self {
                filter.as_view()
            }
        }

        #[cfg(feature = "serde")]
        impl ::serde::Serialize for $type {
            fn serialize<S: ::serde::Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
                output.serialize_bytes(&self.try_to_bytes().map_err(::serde::ser::Error::custom)?)
            }
        }
    )*};
}
