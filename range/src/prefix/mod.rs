//! The filter of hashed prefixes, asked from coarse to fine.

pub(crate) mod bloom;
mod builder;
mod search;
mod storage;
mod tuner;

pub use builder::PrefixBuilder;
pub use search::Layers;

use crate::{Membership, Result};
use rsqf_core::contents::Counting;
use rsqf_core::error::invalid;
use rsqf_core::filter::parts_of;
use rsqf_core::ranges::{Answer, Ends, PrefixSearch};
use rsqf_kernel::arch::low_bits;
use search::{Prefixes, Shape};

/// The most probes that a query may be allowed.
const MAX_PROBE_LIMIT: u32 = 1 << 16;

impl PrefixSearch for Layers<'_> {
    type Builder = PrefixBuilder;

    fn builder(bits_per_key: f64) -> PrefixBuilder {
        PrefixBuilder::new(bits_per_key)
    }

    fn from_keys(keys: &[u64], lengths: &[u32], bits_per_key: f64) -> Result<Self> {
        PrefixBuilder::new(bits_per_key).lengths(lengths).build(keys).map(parts_of)
    }

    fn ask(&self, ends: Option<Ends>) -> Answer {
        self.search(ends)
    }

    fn remove(&mut self, key: u64) -> Result<bool> {
        let (shape, Prefixes::Counted(counts)) = (self.shape, &mut self.prefixes) else {
            return Err(invalid("membership", Membership::Bloom, "Quotient to remove keys"));
        };
        let hashes =
            || shape.lengths().map(|length| shape.hash(length, key >> (shape.key_bits - length)));
        let present =
            key <= low_bits(shape.key_bits) && hashes().all(|hash| counts.contents.count(hash) > 0);
        if present {
            hashes().for_each(|hash| _ = counts.contents.remove(hash, 1));
        }
        Ok(present)
    }

    fn lengths(&self) -> u64 {
        self.shape.lengths
    }

    fn membership(&self) -> Membership {
        match self.prefixes {
            Prefixes::Bloom(_) => Membership::Bloom,
            Prefixes::Counted(_) => Membership::Quotient,
        }
    }
}
