//! The parts of a `PrefixFilter` as header fields and a body.

use super::bloom::Blooms;
use super::{Layers, MAX_PROBE_LIMIT, Prefixes, Shape};
use crate::Result;
use core::fmt::{self, DebugStruct};
use rsqf_core::contents::lent;
use rsqf_core::error::{require, unsupported};
use rsqf_core::file::{Body, File, Header, Sink, measure};
use rsqf_core::ranges::PrefixSearch;
use rsqf_core::{Format, Parts, Store};
use rsqf_kernel::arch::{Plane, Reuse, Token, low_bits};

const BLOOM: u8 = 1;
const COUNTED: u8 = 2;

impl<'a> Parts<'a> for Layers<'a> {
    type At<'b> = Layers<'b>;

    const FORMAT: &'static Format = Format::PREFIX;

    fn load(header: &Header, body: &mut Body<'_, 'a>) -> Result<Self> {
        header.check_no_rate()?;
        let mut fields = header.fields();
        let (key_bits, structure) = (fields.number(1) as u32, fields.number(1) as u8);
        fields.reserved(2)?;
        let (probe_limit, lengths) = (fields.number(4) as u32, fields.number(8));
        let possible = key_bits <= 64 && (1..=low_bits(key_bits)).contains(&lengths);
        require(possible, "the prefix lengths do not fit the keys")?;
        require((1..=MAX_PROBE_LIMIT).contains(&probe_limit), "the probe limit is impossible")?;
        let prefixes = match structure {
            BLOOM => Prefixes::Bloom(Blooms::load(body, lengths.count_ones())?),
            COUNTED => Prefixes::Counted(body.file(Format::COUNTING, Store::load)?),
            _ => return Err(unsupported("prefix structure", structure.into())),
        };
        let shape = Shape { lengths, key_bits, probe_limit, seed: header.seed };
        Ok(Layers { shape, prefixes, token: Token::fastest() })
    }

    fn write(&self, sink: &mut dyn Sink) -> Result<()> {
        let Shape { lengths, key_bits, probe_limit, seed } = self.shape;
        let structure = if matches!(self.prefixes, Prefixes::Bloom(_)) { BLOOM } else { COUNTED };
        let fields = [
            &[key_bits as u8, structure, 0, 0][..],
            &probe_limit.to_le_bytes(),
            &lengths.to_le_bytes(),
        ];
        match &self.prefixes {
            Prefixes::Bloom(blooms) => {
                File::new(Format::PREFIX, seed, &fields, &blooms.body()).write(sink)
            }
            Prefixes::Counted(counts) => {
                let counts = &|sink: &mut dyn Sink| counts.write_file(sink, None);
                File::new(Format::PREFIX, seed, &fields, &[]).write_with(
                    sink,
                    measure(counts),
                    counts,
                )
            }
        }
    }

    fn validate(&self) -> Result<()> {
        if let Prefixes::Counted(counts) = &self.prefixes { counts.validate() } else { Ok(()) }
    }

    fn copy<'s, 'b>(&'s self, reuse: Reuse<'s, 'a, 'b>) -> Result<Layers<'b>> {
        let prefixes = match &self.prefixes {
            Prefixes::Bloom(blooms) => Prefixes::Bloom(blooms.copy(reuse)?),
            Prefixes::Counted(counts) => Prefixes::Counted(counts.copy(reuse)?),
        };
        Ok(Layers { shape: self.shape, prefixes, token: self.token })
    }

    fn lend(&self) -> Layers<'_> {
        lent(self.copy(Plane::lend))
    }

    fn equals(&self, other: &Layers<'_>) -> bool {
        self.shape == other.shape
            && match (&self.prefixes, &other.prefixes) {
                (Prefixes::Bloom(a), Prefixes::Bloom(b)) => a.body() == b.body(),
                (Prefixes::Counted(a), Prefixes::Counted(b)) => a.equals(b),
                _ => false,
            }
    }

    fn memory_bytes(&self) -> usize {
        match &self.prefixes {
            Prefixes::Bloom(blooms) => blooms.memory_bytes(),
            Prefixes::Counted(counts) => counts.memory_bytes(),
        }
    }

    fn token(&self) -> Token {
        self.token
    }

    fn set_token(&mut self, token: Token) -> Result<()> {
        self.token = token;
        if let Prefixes::Counted(counts) = &mut self.prefixes {
            counts.set_token(token)
        } else {
            Ok(())
        }
    }

    fn describe(&self, fields: &mut DebugStruct<'_, '_>) {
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
