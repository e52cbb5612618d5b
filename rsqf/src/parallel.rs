//! The calls that use rayon's thread pool.

use crate::{Builder, Error, Key, Rsqf, RsqfView};
use rsqf_core::{batch, parallel};

impl Builder {
    /// A filter of `keys`, sized as by [`Builder::bulk`]. They are hashed and sorted on rayon's
    /// threads, and the table is written on this one.
    pub fn par_build_from_keys<K: Key + Sync>(self, keys: &[K]) -> Result<Rsqf, Error> {
        self.build_from_sorted_hashes(&parallel::sorted_hashes(keys, batch::hasher(self.0.seed))?)
    }
}

macro_rules! parallel_lookups {
    () => {
        /// [`Self::contains_many`] on rayon's threads.
        #[track_caller]
        pub fn par_contains_many<K: Key + Sync>(&self, keys: &[K], found: &mut [bool]) {
            parallel::answer(keys, found, |keys, found| self.contains_many(keys, found));
        }

        /// [`Self::contains_hashes`] on rayon's threads.
        #[track_caller]
        pub fn par_contains_hashes(&self, hashes: &[u64], found: &mut [bool]) {
            parallel::answer(hashes, found, |hashes, found| self.contains_hashes(hashes, found));
        }
    };
}

impl Rsqf {
    /// [`Rsqf::from_keys`] on rayon's threads. The result is the same.
    pub fn par_from_keys<K: Key + Sync>(
        keys: &[K],
        false_positive_rate: f64,
    ) -> Result<Rsqf, Error> {
        Rsqf::builder(0, false_positive_rate).par_build_from_keys(keys)
    }

    parallel_lookups!();
}

impl RsqfView<'_> {
    parallel_lookups!();
}
