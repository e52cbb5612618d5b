//! `Rsqf` and `BlockedRsqf` as [`Filter`]s.

use super::blocked::ViaRsqf;
use super::whole::shared;
use super::{Facts, Filter, Kind, Reading, as_keys, common_reading, rate_for};
use crate::program::{Form, Shape, Via};
use rsqf::{BlockedRsqf, BlockedRsqfView, Error, Rsqf, RsqfView, SyncRsqf};

macro_rules! reading {
    ($($type:ty),*) => {$(
        impl Reading for $type {
            common_reading!(|f| f.len(), f.len() as u128, f.false_positive_rate());

            fn count_one(&self, hash: u64) -> u64 {
                self.contains_hash(hash).into()
            }

            fn count_batch(&self, hashes: &[u64], via: Via) -> Vec<u64> {
                // Stale answers of both kinds, which the call must overwrite.
                let mut found: Vec<bool> = (0..hashes.len()).map(|i| i % 2 == 0).collect();
                match via {
                    Via::Hashes => self.contains_hashes(hashes, &mut found),
                    Via::Keys => self.contains_many(&as_keys(hashes), &mut found),
                }
                found.into_iter().map(u64::from).collect()
            }

            fn entries(&self) -> Vec<(u64, u64)> {
                let hashes: Vec<u64> = self.hashes().collect();
                assert!(hashes.len() <= self.hashes().len() && self.hashes().len() == self.len());
                hashes.chunk_by(u64::eq).map(|copies| (copies[0], copies.len() as u64)).collect()
            }
        }
    )*};
}

reading!(Rsqf, RsqfView<'_>, BlockedRsqf, BlockedRsqfView<'_>);

macro_rules! filter {
    ($type:ident, $shared:ident, $from:ident, $to:ident, $blocked:literal, $convert:expr) => {
        impl Filter for $type {
            const KIND: Kind = Kind::Membership;
            const BLOCKED: bool = $blocked;

            fn start(shape: Shape) -> Self {
                let growing = Self::builder(0, rate_for(shape.capacity(), shape.bits()));
                match shape.grows {
                    true => growing.grow_to(shape.capacity()).build().unwrap(),
                    false => $convert(Rsqf::with_slots(shape.slots, shape.width).unwrap()),
                }
            }

            fn rebuilt(&self, entries: &[(u64, u64)]) -> Option<Self> {
                let rate =
                    Some(rate_for(self.len(), self.fingerprint_bits())).filter(|&r| r <= 0.25)?;
                let mut builder = Self::builder(0, rate).seed(self.seed()).bulk();
                for &(hash, copies) in entries.iter().rev() {
                    (0..copies).for_each(|_| builder.push_hash(hash).unwrap());
                }
                Some(builder.build().unwrap())
            }

            fn add_one(&mut self, hash: u64, _: u64) -> Result<u64, Error> {
                self.insert_hash(hash).map(|()| 1)
            }

            fn set_one(&mut self, hash: u64, _: u64) -> Result<(), Error> {
                let before = self.len();
                let new = self.insert_hash_if_absent(hash)?;
                assert_eq!(self.len(), before + usize::from(new));
                Ok(())
            }

            fn remove_one(&mut self, hash: u64, _: u64) -> u64 {
                self.remove_hash(hash).into()
            }

            fn insert_batch(&mut self, hashes: &[u64], via: Via) -> Result<(), Error> {
                match via {
                    Via::Hashes => self.insert_hashes(hashes),
                    Via::Keys => self.insert_many(&as_keys(hashes)),
                }
            }

            fn add_batch(&mut self, entries: &[(u64, u64)]) -> Result<(), Error> {
                self.insert_hashes(&entries.iter().map(|entry| entry.0).collect::<Vec<_>>())
            }

            fn remove_batch(&mut self, hashes: &[u64], via: Via) {
                let before = self.len();
                let removed = match via {
                    Via::Hashes => self.remove_hashes(hashes),
                    Via::Keys => self.remove_many(&as_keys(hashes)),
                };
                assert_eq!(removed, before - self.len());
            }

            fn insert_shared(&mut self, hashes: &[u64]) -> Result<(), Error> {
                shared!(self as $shared, $from, $to, |twin| twin.insert_hashes(hashes))
            }

            fn insert_absent(
                &mut self,
                hashes: &[u64],
                via: Via,
                form: Form,
            ) -> Option<Result<usize, Error>> {
                Some(match (form, via) {
                    (Form::Plain, Via::Hashes) => self.insert_hashes_if_absent(hashes),
                    (Form::Plain, Via::Keys) => self.insert_many_if_absent(&as_keys(hashes)),
                    (Form::Shared, _) => shared!(self as $shared, $from, $to, |twin| {
                        twin.insert_many_if_absent(&as_keys(hashes))
                    }),
                })
            }

            fn extend_with(&mut self, hashes: &[u64]) -> Result<(), Error> {
                self.try_extend(hashes.iter().copied().map(super::Hashed))
            }

            fn product(&self, _: &Self) -> Option<Result<u128, Error>> {
                None
            }
        }
    };
}

filter!(Rsqf, SyncRsqf, from_rsqf, to_rsqf, false, Rsqf::from);
filter!(BlockedRsqf, ViaRsqf, from_blocked, to_blocked_rsqf, true, |f| BlockedRsqf::from_rsqf(&f)
    .unwrap());
