//! The calls that mean the same on every filter and view, written and documented once.

/// Calls on sizes, back ends and bytes. The type needs `core`, `core_mut`, `other_bytes` and `store`.
#[doc(hidden)]
#[macro_export]
macro_rules! __common_calls {
    () => {
        /// Whether the filter holds nothing.
        pub fn is_empty(&self) -> bool {
            self.core().len == 0
        }

        /// How many keys the filter is sized for: distinct ones, if it counts them.
        ///
        /// A membership filter raises it as it grows by itself, up to [`Self::max_capacity`]. A
        /// counting filter gives the larger of what it was made for and what it holds.
        pub fn capacity(&self) -> usize {
            self.core().capacity.max(self.core().len)
        }

        /// The capacity past which adding a key is an error.
        pub fn max_capacity(&self) -> usize {
            self.core().max_capacity
        }

        /// The seed that keys are hashed with. Only filters with equal seeds can be combined.
        pub fn seed(&self) -> u64 {
            self.core().seed
        }

        /// How many bits of each hash are kept. Resizing never changes it.
        pub fn fingerprint_bits(&self) -> u32 {
            self.core().fingerprint_bits()
        }

        /// The number of home slots in the table.
        pub fn slots(&self) -> usize {
            self.core().table.geometry().slots()
        }

        /// The width of a slot. Each takes 2.125 more bits of metadata.
        pub fn remainder_bits(&self) -> u32 {
            self.core().table.geometry().remainder_bits()
        }

        /// All the heap memory that this value allocated: 0 for a view.
        pub fn memory_bytes(&self) -> usize {
            self.core().table.memory_bytes() + self.other_bytes()
        }

        /// The instructions in use: at first, the fastest that this CPU has.
        pub fn backend(&self) -> $crate::Backend {
            self.core().backend()
        }

        /// Changes the instructions in use. Fails if this CPU lacks them.
        pub fn set_backend(&mut self, backend: $crate::Backend) -> Result<(), $crate::Error> {
            self.core_mut().set_backend(backend)
        }

        /// The length of [`Self::to_bytes`], without making them.
        pub fn stored_len(&self) -> usize {
            let Ok(len) = self.store($crate::file::Measure);
            len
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
            self.store($crate::file::ToVec)
        }

        /// Writes [`Self::to_bytes`] in a few large pieces, without a copy. It does not flush.
        #[cfg(feature = "std")]
        pub fn write_to(&self, writer: impl ::std::io::Write) -> ::std::io::Result<()> {
            self.store($crate::stream::ToWriter(writer))
        }
    };
}

/// `Debug`, `Eq`, `PartialEq` and serde for a filter and its view, and the conversions between them.
///
/// Both need `as_view` and `try_clone`, the view `equals`, and the filter `from_bytes`.
#[doc(hidden)]
#[macro_export]
macro_rules! __common_traits {
    ($owned:ident, $view:ident) => {
        $crate::__common_traits!(@each $owned, $owned, $owned, $view);
        $crate::__common_traits!(@each $view<'_>, $view, $owned, $view);

        impl<'a> From<&'a $owned> for $view<'a> {
            fn from(filter: &'a $owned) -> Self {
                filter.as_view()
            }
        }

        impl<'a> From<&'a $view<'_>> for $view<'a> {
            fn from(view: &'a $view<'_>) -> Self {
                view.as_view()
            }
        }

        #[cfg(feature = "serde")]
        impl<'de> ::serde::Deserialize<'de> for $owned {
            fn deserialize<D: ::serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
                let bytes: ::alloc::borrow::Cow<'de, [u8]> = ::serde_bytes::deserialize(input)?;
                Self::from_bytes(&bytes).map_err(::serde::de::Error::custom)
            }
        }
    };
    (@each $type:ty, $name:ident, $owned:ident, $view:ident) => {
        /// Panics if memory runs out, which cannot happen to a view.
        impl Clone for $type {
            fn clone(&self) -> Self {
                self.try_clone().unwrap_or_else(|error| panic!("{error}"))
            }
        }

        impl ::core::fmt::Debug for $type {
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                // The seed is left out, since it may be a secret.
                f.debug_struct(stringify!($name))
                    .field("keys", &self.core().len)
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
                self.as_view().equals(&other.as_view())
            }
        }

        /// Compares the seed, the fingerprint length and the contents, and not the sizes.
        impl PartialEq<$view<'_>> for $type {
            fn eq(&self, other: &$view<'_>) -> bool {
                self.as_view().equals(other)
            }
        }

        impl Eq for $type {}

        #[cfg(feature = "serde")]
        impl ::serde::Serialize for $type {
            fn serialize<S: ::serde::Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
                output.serialize_bytes(&self.try_to_bytes().map_err(::serde::ser::Error::custom)?)
            }
        }
    };
}

/// The calls that mean the same on every filter shared between threads. The type needs `shards`.
#[doc(hidden)]
#[macro_export]
macro_rules! __sync_calls {
    () => {
        /// Whether the filter holds nothing. It takes every lock.
        pub fn is_empty(&self) -> bool {
            self.shards.len() == 0
        }

        /// The capacity past which adding a key is an error.
        pub fn max_capacity(&self) -> usize {
            self.shards.whole.max_capacity
        }

        /// The seed that keys are hashed with.
        pub fn seed(&self) -> u64 {
            self.shards.whole.seed
        }

        /// How many bits of each hash are kept.
        pub fn fingerprint_bits(&self) -> u32 {
            self.shards.whole.geometry.fingerprint_bits()
        }

        /// All the heap memory that the filter holds. It takes every lock.
        pub fn memory_bytes(&self) -> usize {
            self.shards.memory_bytes()
        }

        /// The instructions in use: at first, the fastest that this CPU has.
        pub fn backend(&self) -> $crate::Backend {
            self.shards.read(0, |part, _| $crate::shards::Part::core(part).backend())
        }

        /// Changes the instructions in use. Fails if this CPU lacks them.
        pub fn set_backend(&self, backend: $crate::Backend) -> Result<(), $crate::Error> {
            let mut result = Ok(());
            self.shards.change_all(|part| result = part.set_backend(backend));
            result
        }

        /// Checks every invariant, in linear time. Writers wait meanwhile.
        pub fn validate(&self) -> Result<(), $crate::Error> {
            self.shards.snapshot(|guards| {
                guards.iter().flatten().try_for_each(|shard| shard.part.validate())
            })
        }

        /// Removes every key at one moment, and keeps the memory.
        pub fn clear(&self) {
            self.shards.change_all(|part| part.clear());
        }
    };
}

/// `Debug` for a filter shared between threads.
#[doc(hidden)]
#[macro_export]
macro_rules! __sync_traits {
    ($type:ident) => {
        impl ::core::fmt::Debug for $type {
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                f.debug_struct(stringify!($type))
                    .field("keys", &self.shards.len())
                    .field("max_capacity", &self.max_capacity())
                    .field("fingerprint_bits", &self.fingerprint_bits())
                    .finish_non_exhaustive()
            }
        }
    };
}
