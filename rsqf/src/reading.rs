//! The read-only calls, which a filter and a view both have.

use crate::{Error, Key, Rsqf, RsqfView};
use rsqf_core::file::{Kind, Sink};
use rsqf_core::{Core, batch, error, sizing};
use rsqf_kernel::Source;

macro_rules! reading_calls {
    ($lifetime:lifetime) => {
        /// Whether `key` may be in the filter. `false` is always right.
        #[inline]
        pub fn contains(&self, key: impl Key) -> bool {
            self.contains_hash(self.hash(key))
        }

        /// [`Self::contains`] for each key, with their cache misses overlapped.
        ///
        /// # Panics
        ///
        /// If the slices differ in length.
        #[track_caller]
        pub fn contains_many<K: Key>(&self, keys: &[K], found: &mut [bool]) {
            let ask = |hashes: &[u64], found: &mut [bool]| self.contains_hashes(hashes, found);
            batch::answer(keys, batch::hasher(self.core.seed), found, ask);
        }

        /// The hash of `key` under this filter's seed, for the `_hash` calls.
        #[inline]
        pub fn hash(&self, key: impl Key) -> u64 {
            key.hash_key(self.core.seed)
        }

        /// [`Self::contains`] for a key that is already hashed.
        #[inline]
        pub fn contains_hash(&self, hash: u64) -> bool {
            self.core.table.contains(hash)
        }

        /// [`Self::contains_many`] for keys that are already hashed.
        ///
        /// # Panics
        ///
        /// If the slices differ in length.
        #[track_caller]
        pub fn contains_hashes(&self, hashes: &[u64], found: &mut [bool]) {
            batch::check_lengths(hashes.len(), found.len());
            self.core.table.contains_each(hashes, found);
        }

        /// The hash of each copy, ascending, with the bits below the fingerprint cleared.
        pub fn hashes(&self) -> impl Iterator<Item = u64> {
            self.core.table.hashes().items()
        }

        /// The number of keys, counting each copy.
        pub fn len(&self) -> usize {
            self.core.len
        }

        /// The chance that an absent key seems present, at the present length.
        ///
        /// It takes every copy for a different key, so repeats make the true rate lower.
        pub fn false_positive_rate(&self) -> f64 {
            sizing::rate(self.core.len, self.core.fingerprint_bits())
        }

        /// Checks every invariant, in linear time, and the checksum of an unverified view.
        pub fn validate(&self) -> Result<(), Error> {
            validate(&self.core)
        }

        /// A view of this filter, in constant time.
        pub fn as_view(&self) -> RsqfView<'_> {
            RsqfView { core: self.core.as_borrowed() }
        }

        pub(crate) fn core(&self) -> &Core<$lifetime> {
            &self.core
        }

        fn other_bytes(&self) -> usize {
            0
        }

        fn core_mut(&mut self) -> &mut Core<$lifetime> {
            &mut self.core
        }

        fn store<S: Sink>(&self, sink: S) -> Result<S::Output, S::Error> {
            self.core.store(Kind::Membership, &[], sink)
        }

        rsqf_core::__common_calls!();
    };
}

impl Rsqf {
    reading_calls!('static);

    /// `clone`, with a failed allocation as an error.
    pub fn try_clone(&self) -> Result<Rsqf, Error> {
        Ok(Rsqf { core: self.core.try_clone()? })
    }
}

impl<'a> RsqfView<'a> {
    reading_calls!('a);

    pub(crate) fn try_clone(&self) -> Result<Self, Error> {
        Ok(RsqfView { core: self.core.try_clone()? })
    }

    fn equals(&self, other: &RsqfView<'_>) -> bool {
        self.core.equals(&other.core, || self.hashes().eq(other.hashes()))
    }
}

rsqf_core::__common_traits!(Rsqf, RsqfView);

pub(crate) fn validate(core: &Core<'_>) -> Result<(), Error> {
    core.check_file()?;
    if core.table.validate_multiset()? != core.len {
        return Err(error::corrupt("the length is not the number of keys in the table"));
    }
    Ok(())
}
