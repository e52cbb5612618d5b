//! `Cqf` and `ExactCqf` as [`Filter`]s.

use super::whole::shared;
use super::{Facts, Filter, Hashed, Kind, Reading, as_keys, common_reading, rate_for};
use crate::mixer::Mixer;
use crate::program::{Shape, Via};
use cqf::{Cqf, CqfView, Error, ExactCqf, ExactCqfView, SyncCqf, SyncExactCqf};

/// What a batch lookup must overwrite.
const STALE: u64 = 0xdead;

macro_rules! mixer {
    ($map:expr) => {
        Mixer { bits: $map.key_bits(), seed: $map.seed() }
    };
}

fn unmixed(mixer: Mixer, hashes: &[u64]) -> Vec<u64> {
    hashes.iter().map(|&hash| mixer.key(hash)).collect()
}

macro_rules! reading {
    ($($approximate:ty, $exact:ty;)*) => {$(
        impl Reading for $approximate {
            common_reading!(|f| f.distinct(), f.total(), f.false_positive_rate());

            fn count_one(&self, hash: u64) -> u64 {
                self.count_hash(hash)
            }

            fn count_batch(&self, hashes: &[u64], via: Via) -> Vec<u64> {
                let mut counts = vec![STALE; hashes.len()];
                match via {
                    Via::Hashes => self.count_hashes(hashes, &mut counts),
                    Via::Keys => self.count_many(&as_keys(hashes), &mut counts),
                }
                let mut found = vec![true; hashes.len()];
                self.contains_many(&as_keys(hashes), &mut found);
                assert!(found.into_iter().eq(counts.iter().map(|&count| count > 0)));
                counts
            }

            fn entries(&self) -> Vec<(u64, u64)> {
                self.iter().collect()
            }
        }

        impl Reading for $exact {
            common_reading!(|f| f.distinct(), f.total(), 0.0);

            fn count_one(&self, hash: u64) -> u64 {
                self.count(mixer!(self).key(hash))
            }

            fn count_batch(&self, hashes: &[u64], _: Via) -> Vec<u64> {
                let mut counts = vec![STALE; hashes.len()];
                let (keys, mut found) = (unmixed(mixer!(self), hashes), vec![true; hashes.len()]);
                self.count_many(&keys, &mut counts);
                self.contains_many(&keys, &mut found);
                assert!(found.into_iter().eq(counts.iter().map(|&count| count > 0)));
                counts
            }

            fn entries(&self) -> Vec<(u64, u64)> {
                let mixer = mixer!(self);
                self.iter().map(|(key, count)| (mixer.hash(key), count)).collect()
            }
        }
    )*};
}

reading! {
    Cqf, ExactCqf;
    CqfView<'_>, ExactCqfView<'_>;
}

impl Filter for Cqf {
    const KIND: Kind = Kind::Counting;

    fn start(shape: Shape) -> Self {
        let growing = Cqf::builder(0, rate_for(shape.capacity(), shape.bits()));
        match shape.grows {
            true => growing.grow_to(shape.capacity()).build().unwrap(),
            false => Cqf::with_slots(shape.slots, shape.width).unwrap(),
        }
    }

    fn rebuilt(&self, entries: &[(u64, u64)]) -> Option<Self> {
        let rate = Some(rate_for(entries.len(), self.fingerprint_bits())).filter(|&r| r <= 0.25)?;
        let mut builder = Cqf::builder(0, rate).seed(self.seed()).bulk();
        entries.iter().rev().for_each(|&(hash, n)| builder.add_hash(hash, n).unwrap());
        Some(builder.build().unwrap())
    }

    fn add_one(&mut self, hash: u64, n: u64) -> Result<u64, Error> {
        self.add_hash(hash, n)
    }

    fn set_one(&mut self, hash: u64, n: u64) -> Result<(), Error> {
        self.set_hash(hash, n)
    }

    fn remove_one(&mut self, hash: u64, n: u64) -> u64 {
        self.remove_hash(hash, n)
    }

    fn insert_batch(&mut self, hashes: &[u64], via: Via) -> Result<(), Error> {
        match via {
            Via::Hashes => self.add_hashes(hashes),
            Via::Keys => self.add_many(&as_keys(hashes)),
        }
    }

    fn add_batch(&mut self, entries: &[(u64, u64)]) -> Result<(), Error> {
        self.add_counts(&entries.iter().map(|&(hash, n)| (Hashed(hash), n)).collect::<Vec<_>>())
    }

    fn remove_batch(&mut self, hashes: &[u64], via: Via) {
        match via {
            Via::Hashes => self.remove_hashes(hashes),
            Via::Keys => self.remove_many(&as_keys(hashes)),
        }
    }

    fn insert_shared(&mut self, hashes: &[u64]) -> Result<(), Error> {
        shared!(self as SyncCqf, from_cqf, to_cqf, |twin| twin.add_hashes(hashes))
    }

    fn extend_with(&mut self, hashes: &[u64]) -> Result<(), Error> {
        self.try_extend(hashes.iter().copied().map(Hashed))
    }

    fn product(&self, other: &Self) -> Option<Result<u128, Error>> {
        Some(self.inner_product(other))
    }
}

impl Filter for ExactCqf {
    const KIND: Kind = Kind::Exact;

    /// One that grows has no maximum, and keys as short as the width, so that all of them occur.
    fn start(shape: Shape) -> Self {
        let builder = match shape.grows {
            true => ExactCqf::builder(shape.width - 1, 0),
            false => ExactCqf::builder(shape.bits(), shape.capacity()).grow_to(2 * shape.slots),
        };
        builder.seed(0x0123_4567_89ab_cdef).build().unwrap()
    }

    fn rebuilt(&self, entries: &[(u64, u64)]) -> Option<Self> {
        let pairs = entries.iter().rev().map(|&(hash, n)| (mixer!(self).key(hash), n));
        let builder = ExactCqf::builder(self.key_bits(), 0).seed(self.seed());
        Some(builder.build_from_counts(pairs).unwrap())
    }

    fn add_one(&mut self, hash: u64, n: u64) -> Result<u64, Error> {
        self.add(mixer!(self).key(hash), n)
    }

    fn set_one(&mut self, hash: u64, n: u64) -> Result<(), Error> {
        self.set(mixer!(self).key(hash), n)
    }

    fn remove_one(&mut self, hash: u64, n: u64) -> u64 {
        self.remove(mixer!(self).key(hash), n)
    }

    fn insert_batch(&mut self, hashes: &[u64], _: Via) -> Result<(), Error> {
        self.add_many(&unmixed(mixer!(self), hashes))
    }

    fn add_batch(&mut self, entries: &[(u64, u64)]) -> Result<(), Error> {
        let pairs: Vec<_> = entries.iter().map(|&(hash, n)| (mixer!(self).key(hash), n)).collect();
        self.add_counts(&pairs)
    }

    fn remove_batch(&mut self, hashes: &[u64], _: Via) {
        self.remove_many(&unmixed(mixer!(self), hashes));
    }

    fn insert_shared(&mut self, hashes: &[u64]) -> Result<(), Error> {
        let keys = unmixed(mixer!(self), hashes);
        shared!(self as SyncExactCqf, from_exact_cqf, to_exact_cqf, |twin| twin.add_many(&keys))
    }

    fn extend_with(&mut self, hashes: &[u64]) -> Result<(), Error> {
        let mixer = mixer!(self);
        self.try_extend(hashes.iter().map(|&hash| mixer.key(hash)))
    }

    fn product(&self, other: &Self) -> Option<Result<u128, Error>> {
        Some(self.inner_product(other))
    }
}
