//! The public calls that mean the same on each range filter, and on its view.
//!
//! Such a type has its `parts`, and the whole file in `unverified` until that has been checked. The
//! parts have `load`, `validate`, `verified`, `keep`, `store`, `same`, `describe` and
//! `memory_bytes`.

/// The ways from bytes to a view or a filter.
macro_rules! opening_calls {
    ($owned:ident, $view:ident, $parts:ident, $to_owned:ident, $kind:expr) => {
        impl<'a> $view<'a> {
            /// Opens exactly the bytes of one filter, at any alignment. Checks the checksum and
            /// every invariant, in linear time.
            pub fn new(bytes: &'a [u8]) -> Result<Self, $crate::Error> {
                Self::open(::rsqf_core::Plane::borrowed(bytes), true)
            }

            /// Checks only the sizes, and reads no table. Use it for bytes that were checked before.
            ///
            /// If the rest is damaged, answers may be wrong, but every call ends and none panics.
            pub fn new_unverified(bytes: &'a [u8]) -> Result<Self, $crate::Error> {
                Self::open(::rsqf_core::Plane::borrowed(bytes), false)
            }

            fn open(file: ::rsqf_core::Plane<'a>, verify: bool) -> Result<Self, $crate::Error> {
                let (header, mut body) = $crate::wire::InPlace::open(&file, $kind)?;
                if verify {
                    ::rsqf_core::file::check_sum(file.bytes())?;
                }
                let mut parts = $parts::load(&header, &mut body)?;
                if verify {
                    parts = parts.verified()?;
                }
                Ok(Self { parts, unverified: (!verify).then_some(file) })
            }

            /// An owned copy. Fails if an unverified view is damaged, or memory runs out.
            pub fn $to_owned(&self) -> Result<$owned, $crate::Error> {
                self.verify()?;
                self.parts.keep($crate::keep::Own).map($owned::of)
            }

            /// [`Self::validate`], unless the bytes are known to be valid.
            fn verify(&self) -> Result<(), $crate::Error> {
                if self.unverified.is_some() { self.validate() } else { Ok(()) }
            }
        }

        #[cfg(target_has_atomic = "ptr")]
        impl $view<'static> {
            /// [`Self::new`] for a view that keeps its bytes alive, so that a struct can hold it: a
            /// `Vec`, an `Arc<[u8]>`, a `Bytes` or a mapped file. They are not copied, and clones
            /// share them. It also fails if memory runs out.
            pub fn from_owner(
                bytes: impl AsRef<[u8]> + Send + Sync + 'static,
            ) -> Result<Self, $crate::Error> {
                Self::open(::rsqf_core::Plane::shared(bytes)?, true)
            }

            /// [`Self::from_owner`], with only the checks of [`Self::new_unverified`].
            pub fn from_owner_unverified(
                bytes: impl AsRef<[u8]> + Send + Sync + 'static,
            ) -> Result<Self, $crate::Error> {
                Self::open(::rsqf_core::Plane::shared(bytes)?, false)
            }
        }

        impl $owned {
            fn of(parts: $parts<'static>) -> Self {
                Self { parts, unverified: None }
            }

            /// Copies a filter out of [`Self::to_bytes`], checking the checksum and every invariant
            /// in linear time.
            pub fn from_bytes(bytes: &[u8]) -> Result<Self, $crate::Error> {
                $view::new(bytes)?.$to_owned()
            }

            /// Reads one filter, and no byte after it, with every check.
            ///
            /// Memory is taken only as bytes arrive, whatever the header claims. If the bytes are
            /// at fault, the error wraps an [`Error`](crate::Error).
            #[cfg(feature = "std")]
            pub fn read_from(mut reader: impl ::std::io::Read) -> ::std::io::Result<Self> {
                let (header, input) = ::rsqf_core::stream::Input::open(&mut reader, $kind)?;
                let mut body = $crate::wire::Streamed { input, left: header.body_len };
                let parts = $parts::load(&header, &mut body)?;
                body.input.finish()?;
                Ok(Self::of(parts.verified()?))
            }

            /// `clone`, with a failed allocation as an error.
            pub fn try_clone(&self) -> Result<Self, $crate::Error> {
                self.parts.keep($crate::keep::Own).map(Self::of)
            }
        }

        #[cfg(feature = "serde")]
        impl<'de> ::serde::Deserialize<'de> for $owned {
            fn deserialize<D: ::serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
                let bytes = ::serde_bytes::ByteBuf::deserialize(input)?;
                Self::from_bytes(&bytes).map_err(::serde::de::Error::custom)
            }
        }
    };
}

/// Sizes, bytes and the usual traits, for a filter and its view alike.
macro_rules! reading_calls {
    ($owned:ident, $view:ident, for $($type:ty as $name:literal),*) => {$(
        impl $type {
            /// All that the filter allocated. The bytes that a view reads do not count.
            pub fn memory_bytes(&self) -> usize {
                self.parts.memory_bytes()
            }

            /// Checks every invariant, in linear time, and the checksum of an unverified view.
            pub fn validate(&self) -> Result<(), $crate::Error> {
                if let Some(file) = &self.unverified {
                    ::rsqf_core::file::check_sum(file.bytes())?;
                }
                self.parts.validate()
            }

            /// A view of this filter, in constant time.
            pub fn as_view(&self) -> $view<'_> {
                let file = self.unverified.as_ref();
                $view {
                    parts: self.parts.keep($crate::keep::Lend).expect("lending never fails"),
                    unverified: file.map(|file| ::rsqf_core::Plane::borrowed(file.bytes())),
                }
            }

            fn store<S: ::rsqf_core::file::Sink>(&self, sink: S) -> Result<S::Output, S::Error> {
                match &self.unverified {
                    // A fresh checksum would hide any damage.
                    Some(file) => sink.take(file.bytes().len(), |put| put(file.bytes())),
                    None => self.parts.store(sink),
                }
            }

            /// The length of [`Self::to_bytes`], without making them.
            pub fn stored_len(&self) -> usize {
                self.store(::rsqf_core::file::Measure).expect("measuring never fails")
            }

            /// The filter in the project's file format, which every later release opens.
            ///
            /// # Panics
            ///
            /// If memory runs out; [`Self::try_to_bytes`] returns that as an error.
            pub fn to_bytes(&self) -> ::alloc::vec::Vec<u8> {
                self.try_to_bytes().unwrap_or_else(|error| panic!("{error}"))
            }

            /// [`Self::to_bytes`], with a failed allocation as an error.
            pub fn try_to_bytes(&self) -> Result<::alloc::vec::Vec<u8>, $crate::Error> {
                self.store(::rsqf_core::file::ToVec)
            }

            /// Writes [`Self::to_bytes`] in a few pieces. It does not flush.
            #[cfg(feature = "std")]
            pub fn write_to(&self, writer: impl ::std::io::Write) -> ::std::io::Result<()> {
                self.store(::rsqf_core::stream::ToWriter(writer))
            }
        }

        /// Panics if memory runs out.
        impl Clone for $type {
            fn clone(&self) -> Self {
                let parts = self.parts.keep($crate::keep::Share);
                Self {
                    parts: parts.unwrap_or_else(|error| panic!("{error}")),
                    unverified: self.unverified.as_ref().and_then(::rsqf_core::Plane::share),
                }
            }
        }

        impl ::core::fmt::Debug for $type {
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                let mut fields = f.debug_struct($name);
                self.parts.describe(&mut fields);
                fields.finish_non_exhaustive()
            }
        }

        /// Filters are equal when they store the same.
        impl PartialEq for $type {
            fn eq(&self, other: &Self) -> bool {
                self.parts.same(&other.parts)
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
    )*

        // A released filter has no second `PartialEq`, which would break callers' type inference.
        impl PartialEq<$owned> for $view<'_> {
            fn eq(&self, other: &$owned) -> bool {
                self.parts.same(&other.parts)
            }
        }
    };
}

pub(crate) use {opening_calls, reading_calls};
