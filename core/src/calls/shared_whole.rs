//! Resizing, combining and storing the filters that threads share.

/// The calls that a shared filter has from its plain twin, each at one moment for all threads.
///
/// `$rate` is given for approximate filters.
#[macro_export]
macro_rules! shared_whole_calls {
    ($shared:ident, $plain:ident, $view:ident, $from:ident $(, $rate:ident)?) => {
        /// Calls that rewrite the table hold every lock, and up to three copies of it meanwhile.
        impl $shared {
            /// An empty shared filter with this one's seed, fingerprints, maximum and back end.
            pub fn empty_like(&self) -> Result<Self, $crate::Error> {
                Ok(Self { shards: self.shards.empty_like()? })
            }

            /// A separate copy as of one moment. Writers wait meanwhile. Fails if memory runs out.
            pub fn try_clone(&self) -> Result<Self, $crate::Error> {
                Ok(Self { shards: self.shards.try_clone()? })
            }

            #[doc = concat!("As [`", stringify!($plain), "::reserve`].")]
            pub fn reserve(&self, additional: usize) -> Result<(), $crate::Error> {
                self.shards.reserve(additional)
            }

            #[doc = concat!("As [`", stringify!($plain), "::set_max_capacity`].")]
            pub fn set_max_capacity(&self, max_capacity: usize) -> Result<(), $crate::Error> {
                self.shards.set_max_capacity(max_capacity)
            }

            #[doc = concat!("As [`", stringify!($plain), "::resize`].")]
            pub fn resize(&self, capacity: usize) -> Result<(), $crate::Error> {
                self.shards.rewrite(|plain| plain.resize(capacity))
            }

            #[doc = concat!("As [`", stringify!($plain), "::shrink_to_fit`].")]
            pub fn shrink_to_fit(&self) -> Result<(), $crate::Error> {
                self.shards.rewrite(|plain| plain.shrink_to_fit())
            }

            #[doc = concat!("As [`", stringify!($plain), "::merge`], which can cut fingerprints short,")]
            /// with a plain filter or a view. For another shared filter, pass its plain copy.
            pub fn merge<'a>(&self, other: impl Into<$view<'a>>) -> Result<(), $crate::Error> {
                self.merge_all([other])
            }

            #[doc = concat!("As [`", stringify!($plain), "::merge_all`].")]
            pub fn merge_all<'a>(
                &self,
                others: impl IntoIterator<Item: Into<$view<'a>>>,
            ) -> Result<(), $crate::Error> {
                let others = $crate::batch::try_collect(others.into_iter().map(|other| other.into().store))?;
                self.shards.rewrite(|plain| plain.merge_all(others.into_iter()))
            }

            #[doc = concat!("As [`", stringify!($plain), "::union_with`].")]
            pub fn union_with<'a>(
                &self,
                others: impl IntoIterator<Item: Into<$view<'a>>>,
            ) -> Result<(), $crate::Error> {
                let others = $crate::batch::try_collect(others.into_iter().map(|other| other.into().store))?;
                self.shards.rewrite(|plain| plain.union_with(others.into_iter()))
            }

            $(
            #[doc = concat!("As [`", stringify!($plain), "::merge_within`].")]
            pub fn merge_within<'a>(&self, other: impl Into<$view<'a>>, max_rate: f64) -> Result<(), $crate::Error> {
                let other = other.into().store;
                self.shards.rewrite(|plain| plain.merge_within(other, max_rate))
            }

            #[doc = concat!("As [`", stringify!($plain), "::shrink_to_rate`].")]
            pub fn shrink_to_rate(&self, $rate: f64) -> Result<(), $crate::Error> {
                self.shards.rewrite(|plain| plain.shrink_to_rate($rate))
            }
            )?

            /// Writes the file of its plain copy as of one moment, without making that copy.
            ///
            /// It reads the table three times, and writers wait meanwhile: so `writer` must not use
            /// this filter. It does not flush.
            pub fn write_to(&self, writer: impl ::std::io::Write) -> ::std::io::Result<()> {
                self.shards.store($crate::stream::ToWriter(writer))
            }

            /// What [`Self::write_to`] writes.
            ///
            /// # Panics
            ///
            /// If memory runs out. [`Self::try_to_bytes`] returns an error instead.
            pub fn to_bytes(&self) -> ::alloc::vec::Vec<u8> {
                self.try_to_bytes().unwrap_or_else(|error| panic!("{error}"))
            }

            /// [`Self::to_bytes`], with a failed allocation as an error.
            pub fn try_to_bytes(&self) -> Result<::alloc::vec::Vec<u8>, $crate::Error> {
                self.shards.store($crate::file::ToVec)
            }

            #[doc = concat!("As [`", stringify!($plain), "::from_bytes`].")]
            pub fn from_bytes(bytes: &[u8]) -> Result<Self, $crate::Error> {
                Ok(Self { shards: $crate::shards::Shards::of(&$view::new(bytes)?.store)? })
            }

            #[doc = concat!("As [`", stringify!($plain), "::read_from`], with a plain copy in memory meanwhile.")]
            pub fn read_from(reader: impl ::std::io::Read) -> ::std::io::Result<Self> {
                Ok(Self::$from(&$plain::read_from(reader)?)?)
            }
        }

        #[cfg(feature = "serde")]
        impl ::serde::Serialize for $shared {
            fn serialize<S: ::serde::Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
                output.serialize_bytes(&self.try_to_bytes().map_err(::serde::ser::Error::custom)?)
            }
        }

        #[cfg(feature = "serde")]
        impl<'de> ::serde::Deserialize<'de> for $shared {
            fn deserialize<D: ::serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
                let bytes = ::serde_bytes::ByteBuf::deserialize(input)?;
                Self::from_bytes(&bytes).map_err(::serde::de::Error::custom)
            }
        }
    };
}
