//! Opening stored filters.

/// The ways from bytes to a view or a filter of this kind.
#[macro_export]
macro_rules! storage_calls {
    ($owned:ident, $view:ident, $to_owned:ident, $kind:expr) => {
        impl<'a> $view<'a> {
            /// Opens exactly the bytes of one filter, at any alignment. Checks the checksum and
            /// every invariant, in linear time and with no allocation.
            pub fn new(bytes: &'a [u8]) -> Result<Self, $crate::Error> {
                Ok(Self { store: Self::new_unverified(bytes)?.store.verified()? })
            }

            /// Checks only the header, in constant time. Use it for bytes that were checked before.
            ///
            /// If the rest is damaged, answers may be wrong, but every call ends and none panics.
            /// Calls that make a new filter from the view validate it first.
            pub fn new_unverified(bytes: &'a [u8]) -> Result<Self, $crate::Error> {
                Ok(Self { store: $crate::Store::open($crate::Plane::borrowed(bytes), $kind)? })
            }

            /// An owned copy. Fails if an unverified view is damaged, or memory runs out.
            pub fn $to_owned(&self) -> Result<$owned, $crate::Error> {
                Ok($owned { store: self.store.to_owned()? })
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
                Ok(Self { store: Self::from_owner_unverified(bytes)?.store.verified()? })
            }

            /// [`Self::from_owner`], with only the checks of [`Self::new_unverified`].
            pub fn from_owner_unverified(
                bytes: impl AsRef<[u8]> + Send + Sync + 'static,
            ) -> Result<Self, $crate::Error> {
                Ok(Self { store: $crate::Store::open($crate::Plane::shared(bytes)?, $kind)? })
            }
        }

        impl $owned {
            /// Copies a filter out of [`Self::to_bytes`], checking the checksum and every invariant.
            pub fn from_bytes(bytes: &[u8]) -> Result<Self, $crate::Error> {
                $view::new_unverified(bytes)?.$to_owned()
            }

            /// Reads one filter straight into its table, and no byte after it, with every check.
            ///
            /// Memory is taken only as bytes arrive, whatever the header claims. If the bytes are
            /// at fault, the error wraps an [`Error`](crate::Error).
            #[cfg(feature = "std")]
            pub fn read_from(mut reader: impl ::std::io::Read) -> ::std::io::Result<Self> {
                Ok(Self { store: $crate::Store::read(&mut reader, $kind)? })
            }
        }

        #[cfg(feature = "serde")]
        impl<'de> ::serde::Deserialize<'de> for $owned {
            fn deserialize<D: ::serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
                // Some formats lend only as many bytes as their buffer holds, so it asks to own them.
                let bytes = ::serde_bytes::ByteBuf::deserialize(input)?;
                Self::from_bytes(&bytes).map_err(::serde::de::Error::custom)
            }
        }
    };
}
