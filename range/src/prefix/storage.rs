//! The parts of a `PrefixFilter` as header fields and a body.

use super::bloom::Blooms;
use super::{Counts, Layers, MAX_PROBE_LIMIT, Membership, Prefixes, Shape};
use crate::Error;
use crate::keep::Keep;
use crate::wire::{Body, Fields, require};
use core::fmt::{self, DebugStruct};
use cqf::{Cqf, CqfView};
use rsqf_core::file::{File, Header, Sink};
use rsqf_core::{Kind, error};
use rsqf_kernel::arch::low_bits;

const BLOOM: u8 = 1;
const COUNTED: u8 = 2;

impl<'a> Layers<'a> {
    pub fn store<S: Sink>(&self, sink: S) -> Result<S::Output, S::Error> {
        let Shape { lengths, key_bits, probe_limit, seed } = self.shape;
        let structure = if self.membership() == Membership::Bloom { BLOOM } else { COUNTED };
        let small = [key_bits as u8, structure, 0, 0];
        let fields = [&small[..], &probe_limit.to_le_bytes(), &lengths.to_le_bytes()];
        let file = File { kind: Kind::PREFIX, seed, fields: &fields, body: &[] };
        match &self.prefixes {
            Prefixes::Bloom(blooms) => File { body: &blooms.body(), ..file }.store(sink),
            Prefixes::Counted(counts) => {
                let counts = counts.as_view();
                file.store_with(sink, counts.stored_len(), |put| put(&counts.try_to_bytes()?))
            }
        }
    }

    /// It checks all but a counting filter that is read in place.
    pub fn load<B: Body<'a>>(header: &Header, body: &mut B) -> Result<Self, B::Error> {
        let mut fields = Fields(header.fields());
        let (key_bits, structure) = (fields.number(1) as u32, fields.number(1) as u8);
        require(fields.number(2) == 0, "reserved header bytes are not zero")?;
        let (probe_limit, lengths) = (fields.number(4) as u32, fields.number(8));
        let possible = key_bits <= 64 && (1..=low_bits(key_bits)).contains(&lengths);
        require(possible, "the prefix lengths do not fit the keys")?;
        require((1..=MAX_PROBE_LIMIT).contains(&probe_limit), "the probe limit is impossible")?;
        let prefixes = match structure {
            BLOOM => Prefixes::Bloom(Blooms::load(body, lengths.count_ones())?),
            COUNTED => {
                let file = body.plane(body.left())?;
                Prefixes::Counted(match file.share() {
                    Some(file) => Counts::Viewed(CqfView::try_from(file)?),
                    None => Counts::Owned(Cqf::from_bytes(file.bytes())?),
                })
            }
            _ => return Err(error::unsupported("prefix structure", structure.into()).into()),
        };
        body.finish()?;
        Ok(Layers { shape: Shape { lengths, key_bits, probe_limit, seed: header.seed }, prefixes })
    }

    pub fn validate(&self) -> Result<(), Error> {
        match &self.prefixes {
            Prefixes::Bloom(_) => Ok(()),
            Prefixes::Counted(counts) => counts.as_view().validate(),
        }
    }

    pub fn verified(self) -> Result<Self, Error> {
        match &self.prefixes {
            Prefixes::Counted(Counts::Viewed(counts)) => counts.validate().map(|()| self),
            _ => Ok(self),
        }
    }

    pub fn keep<'s, 'b>(&'s self, how: impl Keep<'s, 'a, 'b>) -> Result<Layers<'b>, Error> {
        let prefixes = match &self.prefixes {
            Prefixes::Bloom(blooms) => Prefixes::Bloom(blooms.keep(how)?),
            Prefixes::Counted(counts) => Prefixes::Counted(how.counts(counts)?),
        };
        Ok(Layers { shape: self.shape, prefixes })
    }

    pub fn same(&self, other: &Layers<'_>) -> bool {
        self.shape == other.shape
            && match (&self.prefixes, &other.prefixes) {
                (Prefixes::Bloom(a), Prefixes::Bloom(b)) => a.body() == b.body(),
                (Prefixes::Counted(a), Prefixes::Counted(b)) => a.as_view() == b.as_view(),
                _ => false,
            }
    }

    pub fn membership(&self) -> Membership {
        match self.prefixes {
            Prefixes::Bloom(_) => Membership::Bloom,
            Prefixes::Counted(_) => Membership::Quotient,
        }
    }

    pub fn memory_bytes(&self) -> usize {
        match &self.prefixes {
            Prefixes::Bloom(blooms) => blooms.memory_bytes(),
            Prefixes::Counted(Counts::Owned(counts)) => counts.memory_bytes(),
            Prefixes::Counted(Counts::Viewed(_)) => 0,
        }
    }

    pub fn describe(&self, fields: &mut DebugStruct<'_, '_>) {
        fields
            .field("lengths", &Lengths(self.shape))
            .field("key_bits", &self.shape.key_bits)
            .field("membership", &self.membership());
    }
}

struct Lengths(Shape);

impl fmt::Debug for Lengths {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.0.lengths()).finish()
    }
}
