//! Settings, back ends, bytes and the usual traits, which a scalable filter and its view both have.

use super::files::copy_each;
use super::{List, ScalableRsqf, ScalableRsqfView, Table};
use crate::{Backend, Error};
use alloc::vec::Vec;
use core::fmt;
use rsqf_core::{Contents, Plane, Store, file};

impl ScalableRsqf {
    #[inline]
    pub(super) fn list(&self) -> &[Table<'_>] {
        &self.tables
    }

    /// A view of this filter, in constant time.
    pub fn as_view(&self) -> ScalableRsqfView<'_> {
        ScalableRsqfView {
            settings: self.settings,
            tables: List::Lent(self.list()),
            unverified: None,
        }
    }

    /// `clone`, with a failed allocation as an error.
    pub fn try_clone(&self) -> Result<Self, Error> {
        Ok(Self::of(self.settings, copy_each(&self.tables, Store::try_clone)?))
    }

    /// Changes the instructions in use. Fails if this CPU lacks them.
    pub fn set_backend(&mut self, backend: Backend) -> Result<(), Error> {
        self.settings.token = rsqf_core::token_for(backend)?;
        self.tables.iter_mut().for_each(|table| table.contents.set_token(self.settings.token));
        Ok(())
    }
}

impl<'a> ScalableRsqfView<'a> {
    #[inline]
    pub(super) fn list(&self) -> &[Table<'a>] {
        match &self.tables {
            List::Lent(tables) => tables,
            List::Own(tables) => tables,
        }
    }

    /// A view of this filter, in constant time.
    pub fn as_view(&self) -> ScalableRsqfView<'_> {
        let unverified = self.unverified.as_ref().map(|whole| Plane::borrowed(whole.bytes()));
        ScalableRsqfView { settings: self.settings, tables: List::Lent(self.list()), unverified }
    }

    /// `clone`, with a failed allocation as an error. It copies only the list of the tables.
    pub fn try_clone(&self) -> Result<Self, Error> {
        let tables = match &self.tables {
            List::Lent(tables) => List::Lent(tables),
            List::Own(tables) => List::Own(copy_each(tables, Store::try_clone)?),
        };
        let unverified = self.unverified.as_ref().and_then(Plane::share);
        Ok(ScalableRsqfView { settings: self.settings, tables, unverified })
    }

    /// Changes the instructions in use. Fails if this CPU lacks them, or memory runs out.
    pub fn set_backend(&mut self, backend: Backend) -> Result<(), Error> {
        let token = rsqf_core::token_for(backend)?;
        if let List::Lent(tables) = self.tables {
            self.tables = List::Own(copy_each(tables, |table| Ok(table.as_borrowed()))?);
        }
        if let List::Own(tables) = &mut self.tables {
            tables.iter_mut().for_each(|table| table.contents.set_token(token));
        }
        self.settings.token = token;
        Ok(())
    }

    fn equals(&self, other: &ScalableRsqfView<'_>) -> bool {
        let [mine, theirs] =
            [self.list(), other.list()].map(|all| all.iter().filter(|t| t.len() > 0));
        (self.seed(), mine.clone().count()) == (other.seed(), theirs.clone().count())
            && mine.zip(theirs).all(|(mine, theirs)| mine.equals(theirs))
    }
}

macro_rules! whole_calls {
    ($($type:ty as $name:literal),*) => {$(
        impl $type {
            /// The seed that keys are hashed with. Only filters with equal seeds can be combined.
            #[inline]
            pub fn seed(&self) -> u64 {
                self.settings.seed
            }

            /// The rate that it was made with. Only merges can take it past that.
            pub fn promised_rate(&self) -> f64 {
                self.settings.ladder.rate
            }

            /// How many keys can be inserted at the promised rate.
            pub fn max_capacity(&self) -> usize {
                self.settings.ladder.capacity()
            }

            /// The instructions in use: at first, the fastest that this CPU has.
            pub fn backend(&self) -> Backend {
                rsqf_core::backend_of(self.settings.token)
            }

            /// An empty filter with this one's seed, promised rate and back end.
            pub fn empty_like(&self) -> Result<ScalableRsqf, Error> {
                Ok(ScalableRsqf::of(self.settings, Vec::new()))
            }

            /// Checks every invariant, in linear time, and the checksums of an unverified view.
            pub fn validate(&self) -> Result<(), Error> {
                if let Some(whole) = self.as_view().unverified {
                    file::check_sum(whole.bytes())?;
                }
                self.list().iter().try_for_each(Store::validate)
            }

            /// The length of [`Self::to_bytes`], without making them.
            pub fn stored_len(&self) -> usize {
                self.as_view().store(file::Measure).unwrap_or_default()
            }

            /// The filter in the file format, which every later release and every platform reads.
            ///
            /// # Panics
            ///
            /// If memory runs out. [`Self::try_to_bytes`] returns an error instead.
            pub fn to_bytes(&self) -> Vec<u8> {
                self.try_to_bytes().unwrap_or_else(|error| panic!("{error}"))
            }

            /// [`Self::to_bytes`], with a failed allocation as an error.
            pub fn try_to_bytes(&self) -> Result<Vec<u8>, Error> {
                self.as_view().store(file::ToVec)
            }

            /// Writes [`Self::to_bytes`] in a few large pieces, without a copy. It does not flush.
            #[cfg(feature = "std")]
            pub fn write_to(&self, writer: impl std::io::Write) -> std::io::Result<()> {
                self.as_view().store(rsqf_core::stream::ToWriter(writer))
            }
        }

        /// Panics if memory runs out.
        impl Clone for $type {
            fn clone(&self) -> Self {
                self.try_clone().unwrap_or_else(|error| panic!("{error}"))
            }
        }

        impl fmt::Debug for $type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                // The seed is left out, since it may be a secret.
                f.debug_struct($name)
                    .field("keys", &self.len())
                    .field("tables", &self.list().len())
                    .field("promised_rate", &self.promised_rate())
                    .field("backend", &self.backend())
                    .finish_non_exhaustive()
            }
        }

        /// Compares the seed and the fingerprints. Which table has a key depends on when it came, so
        /// the same keys in another order may not be equal.
        impl PartialEq<ScalableRsqf> for $type {
            fn eq(&self, other: &ScalableRsqf) -> bool {
                self.as_view().equals(&other.as_view())
            }
        }

        /// Compares the seed and the fingerprints.
        impl PartialEq<ScalableRsqfView<'_>> for $type {
            fn eq(&self, other: &ScalableRsqfView<'_>) -> bool {
                self.as_view().equals(other)
            }
        }

        impl Eq for $type {}

        impl<'a> From<&'a $type> for ScalableRsqfView<'a> {
            fn from(filter: &'a $type) -> Self {
                filter.as_view()
            }
        }

        #[cfg(feature = "serde")]
        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
                output.serialize_bytes(&self.try_to_bytes().map_err(serde::ser::Error::custom)?)
            }
        }
    )*};
}

whole_calls!(ScalableRsqf as "ScalableRsqf", ScalableRsqfView<'_> as "ScalableRsqfView");

impl ScalableRsqf {
    /// The heap memory that the filter's tables take.
    pub fn memory_bytes(&self) -> usize {
        self.tables.iter().map(|table| table.contents.memory_bytes()).sum()
    }
}

impl ScalableRsqfView<'_> {
    /// The heap memory that the filter's tables take: 0 for a view.
    pub fn memory_bytes(&self) -> usize {
        0
    }
}
