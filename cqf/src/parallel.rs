//! The calls that use rayon's thread pool.

use crate::builder::from_sorted;
use crate::{Builder, Cqf, CqfView, Error, ExactBuilder, ExactCqf, ExactCqfView, Key};
use rsqf_core::{batch, parallel};

impl Builder {
    /// A filter that counts `keys`, sized as by [`Builder::bulk`]. They are hashed and sorted on
    /// rayon's threads, and the table is written on this one.
    pub fn par_build_from_keys<K: Key + Sync>(self, keys: &[K]) -> Result<Cqf, Error> {
        let hashes = parallel::sorted_hashes(keys, batch::hasher(self.0.seed))?;
        Ok(Cqf { store: from_sorted(self.0, &hashes)? })
    }
}

impl ExactBuilder {
    /// A map that counts `keys`, sized as by [`ExactBuilder::build_from_counts`]. They are mixed
    /// and sorted on rayon's threads, and the table is written on this one.
    pub fn par_build_from_keys(self, keys: &[u64]) -> Result<ExactCqf, Error> {
        let mixer = self.mixer()?;
        mixer.check(keys.iter().copied())?;
        let hashes = parallel::sorted_hashes(keys, |&key| mixer.hash(key))?;
        Ok(ExactCqf { store: from_sorted(self.0, &hashes)? })
    }
}

macro_rules! parallel_lookups {
    ($($approximate:ty, $exact:ty;)*) => {$(
        impl $approximate {
            /// [`Self::count_many`] on rayon's threads.
            #[track_caller]
            pub fn par_count_many<K: Key + Sync>(&self, keys: &[K], counts: &mut [u64]) {
                parallel::answer(keys, counts, |keys, counts| self.count_many(keys, counts));
            }

            /// [`Self::count_hashes`] on rayon's threads.
            #[track_caller]
            pub fn par_count_hashes(&self, hashes: &[u64], counts: &mut [u64]) {
                parallel::answer(hashes, counts, |hashes, counts| self.count_hashes(hashes, counts));
            }
        }

        impl $exact {
            /// [`Self::count_many`] on rayon's threads.
            #[track_caller]
            pub fn par_count_many(&self, keys: &[u64], counts: &mut [u64]) {
                parallel::answer(keys, counts, |keys, counts| self.count_many(keys, counts));
            }
        }
    )*};
}

parallel_lookups! {
    Cqf, ExactCqf;
    CqfView<'_>, ExactCqfView<'_>;
}

impl Cqf {
    /// [`Cqf::from_keys`] on rayon's threads. The result is the same.
    pub fn par_from_keys<K: Key + Sync>(
        keys: &[K],
        false_positive_rate: f64,
    ) -> Result<Cqf, Error> {
        Cqf::builder(0, false_positive_rate).par_build_from_keys(keys)
    }
}

impl ExactCqf {
    /// [`ExactCqf::from_keys`] on rayon's threads. The result is the same.
    pub fn par_from_keys(key_bits: u32, keys: &[u64]) -> Result<ExactCqf, Error> {
        ExactCqf::builder(key_bits, 0).par_build_from_keys(keys)
    }
}
