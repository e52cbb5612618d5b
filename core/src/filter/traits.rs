//! The usual traits, for every filter and view.

use super::{Access, Filter, Kind, View, format_of};
use crate::Parts;
use core::fmt;

/// Panics if memory runs out. `try_clone` returns an error instead.
impl<'a, K: Kind, P: Parts<'a, At<'a> = P>, A: Access> Clone for Filter<K, P, A> {
    fn clone(&self) -> Self {
        self.try_clone().unwrap_or_else(|error| panic!("{error}"))
    }
}

impl<'a, K: Kind, P: Parts<'a>, A: Access> fmt::Debug for Filter<K, P, A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(format_of::<K, P>().type_name(self.parts.is_set() && !A::IS_VIEW))?;
        let mut fields = f.debug_struct(if A::IS_VIEW { "View" } else { "" });
        self.parts.describe(&mut fields);
        fields.finish_non_exhaustive()
    }
}

/// Filters and views are equal if they have one seed and hold the same, whatever room they have.
impl<'a, 'b, K, P: Parts<'a, At<'b> = Q>, Q: Parts<'b>, A, B> PartialEq<Filter<K, Q, B>>
    for Filter<K, P, A>
{
    fn eq(&self, other: &Filter<K, Q, B>) -> bool {
        self.parts.equals(&other.parts)
    }
}

impl<'a, K, P: Parts<'a, At<'a> = P>, A> Eq for Filter<K, P, A> {}

impl<'s, 'a, K: Kind, P: Parts<'a>, A: Access> From<&'s Filter<K, P, A>>
    for View<'s, K, P::At<'s>>
{
    fn from(filter: &'s Filter<K, P, A>) -> Self {
        filter.as_view()
    }
}

#[cfg(feature = "serde")]
mod with_serde {
    use super::*;
    use crate::filter::{Mode, Owned};
    use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};
    use serde_bytes::{ByteBuf, Bytes};

    /// As the bytes of the file format.
    impl<'a, K: Kind, P: Parts<'a>, A: Access> Serialize for Filter<K, P, A> {
        fn serialize<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
            output.serialize_bytes(&self.try_to_bytes().map_err(ser::Error::custom)?)
        }
    }

    impl<'de, K: Kind, P: Parts<'static>, M: Mode> Deserialize<'de> for Filter<K, P, Owned<M>> {
        fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
            // Some formats lend only as many bytes as their buffer holds, so it asks to own them.
            Self::from_bytes(&ByteBuf::deserialize(input)?).map_err(de::Error::custom)
        }
    }

    /// A verified view of the input itself, in formats that lend their bytes. Mark its field with
    /// `#[serde(borrow)]`.
    impl<'de: 'a, 'a, K: Kind, P: Parts<'a>> Deserialize<'de> for View<'a, K, P> {
        fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
            Self::new(<&Bytes>::deserialize(input)?).map_err(de::Error::custom)
        }
    }
}
