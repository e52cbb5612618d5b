//! A [`PrefixFilter`] as header fields and a body.

use super::bloom::Blooms;
use super::{MAX_PROBE_LIMIT, PrefixFilter, Prefixes, Shape};
use crate::Error;
use crate::wire::{Reader, require};
use alloc::vec::Vec;
use cqf::Cqf;
use rsqf_core::Kind;
use rsqf_core::error;
use rsqf_core::file::{self, File, ToVec};
use rsqf_kernel::arch::low_bits;

const BLOOM: u8 = 1;
const COUNTED: u8 = 2;

impl PrefixFilter {
    /// [`Self::to_bytes`], with a failed allocation as an error.
    pub fn try_to_bytes(&self) -> Result<Vec<u8>, Error> {
        let Shape { lengths, key_bits, probe_limit, seed } = self.shape;
        let (structure, head, bits) = match &self.prefixes {
            Prefixes::Bloom(blooms) => (BLOOM, blooms.directory()?, &blooms.bits[..]),
            Prefixes::Counted(counts) => (COUNTED, counts.try_to_bytes()?, &[][..]),
        };
        let small = [key_bits as u8, structure, 0, 0];
        let fields = [&small[..], &probe_limit.to_le_bytes(), &lengths.to_le_bytes()];
        File { kind: Kind::PREFIX, seed, fields: &fields, body: &[&head, bits] }.store(ToVec)
    }

    /// Copies a filter out of [`Self::to_bytes`], checking the checksum and every invariant in
    /// linear time.
    pub fn from_bytes(bytes: &[u8]) -> Result<PrefixFilter, Error> {
        let (header, body) = file::open_checked(bytes, Kind::PREFIX)?;
        let mut fields = Reader(header.fields());
        let (key_bits, structure) = (fields.number(1)? as u32, fields.number(1)? as u8);
        require(fields.number(2)? == 0, "reserved header bytes are not zero")?;
        let (probe_limit, lengths) = (fields.number(4)? as u32, fields.number(8)?);
        let possible = key_bits <= 64 && (1..=low_bits(key_bits)).contains(&lengths);
        require(possible, "the prefix lengths do not fit the keys")?;
        require((1..=MAX_PROBE_LIMIT).contains(&probe_limit), "the probe limit is impossible")?;
        let prefixes = match structure {
            BLOOM => Prefixes::Bloom(Blooms::read(Reader(body), lengths.count_ones() as usize)?),
            COUNTED => Prefixes::Counted(Cqf::from_bytes(body)?),
            _ => return Err(error::unsupported("prefix structure", structure.into())),
        };
        Ok(PrefixFilter {
            shape: Shape { lengths, key_bits, probe_limit, seed: header.seed },
            prefixes,
        })
    }
}
