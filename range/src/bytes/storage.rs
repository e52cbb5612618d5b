//! The parts of a `BytesRangeFilter` as header fields and a body.

use super::coder::Coder;
use super::groups::Groups;
use super::hashed::Hashed;
use super::search::{Coded, Strings};
use crate::Result;
use crate::ordered::Ordered;
use core::fmt::DebugStruct;
use rsqf_core::contents::lent;
use rsqf_core::error::require;
use rsqf_core::file::{Body, File, Header, Sink};
use rsqf_core::{Format, Parts};
use rsqf_kernel::arch::{Plane, Reuse, Token};

impl Strings<'_> {
    fn with_file<T>(&self, then: impl FnOnce(File<'_>) -> T) -> T {
        let (Coded { coder, groups, codes }, hashed) = (&self.coded, self.hashed.as_ref());
        let (head, mut body) = (hashed.map(Hashed::head), [&[][..]; 15]);
        if let Some((hashed, head)) = hashed.zip(head.as_ref()) {
            body[0] = head;
            body[1..3].copy_from_slice(&hashed.bloom.body());
        }
        let sizes = [self.len as u64, self.stem_len].map(u64::to_le_bytes);
        body[3] = sizes.as_flattened();
        let parts = [&self.stem, &coder.states, &coder.edges, &groups.entries].map(|p| p.bytes());
        let lens = parts.map(|part| (part.len() as u32).to_le_bytes());
        for (i, (len, part)) in lens.iter().zip(parts).enumerate() {
            (body[4 + 2 * i], body[5 + 2 * i]) = (len, part);
        }
        body[12..].copy_from_slice(&codes.body());
        let format =
            if hashed.is_some() { Format::HASHED_BYTES_RANGE } else { Format::BYTES_RANGE };
        then(File::new(format, 0, &[&codes.fields()], &body))
    }
}

impl<'a> Parts<'a> for Strings<'a> {
    type At<'b> = Strings<'b>;

    const FORMAT: &'static Format = Format::BYTES_RANGE;

    fn load(header: &Header, body: &mut Body<'_, 'a>) -> Result<Self> {
        let hashed = (header.format == Format::HASHED_BYTES_RANGE)
            .then(|| Hashed::load(body))
            .transpose()?;
        let (len, stem_len, stem) = (body.number(8)?, body.number(8)?, body.part()?);
        require(stem.bytes().len() as u64 <= stem_len, "more of the stem is stored than there is")?;
        let coder = Coder { states: body.part()?, edges: body.part()? };
        let groups = Groups::new(body.part()?)?;
        let codes = Ordered::load(header, body)?;
        let counted = (codes.len as u64..=u32::MAX.into()).contains(&len);
        require(
            counted && (codes.len == 0) == (len == 0),
            "the numbers of keys and codes disagree",
        )?;
        let coded = Coded { coder, groups, codes };
        Ok(Strings { stem, stem_len, hashed, coded, len: len as usize })
    }

    fn write(&self, sink: &mut dyn Sink) -> Result<()> {
        self.with_file(|file| file.write(sink))
    }

    fn validate(&self) -> Result<()> {
        let Coded { coder, groups, codes } = &self.coded;
        coder.validate()?;
        groups.validate(coder)?;
        codes.validate()
    }

    fn copy<'s, 'b>(&'s self, reuse: Reuse<'s, 'a, 'b>) -> Result<Strings<'b>> {
        let Coded { coder, groups, codes } = &self.coded;
        let coded = Coded {
            coder: coder.copy(reuse)?,
            groups: groups.copy(reuse)?,
            codes: codes.copy(reuse)?,
        };
        let hashed = self.hashed.as_ref().map(|hashed| hashed.copy(reuse)).transpose()?;
        let stem = self.stem.copy(reuse)?;
        Ok(Strings { stem, stem_len: self.stem_len, hashed, coded, len: self.len })
    }

    fn lend(&self) -> Strings<'_> {
        lent(self.copy(Plane::lend))
    }

    fn equals(&self, other: &Strings<'_>) -> bool {
        self.with_file(|a| other.with_file(|b| (a.fields, a.body) == (b.fields, b.body)))
    }

    fn memory_bytes(&self) -> usize {
        let Coded { coder, groups, codes } = &self.coded;
        let hashed = self.hashed.as_ref().map_or(0, |hashed| hashed.bloom.memory_bytes());
        let learnt = self.stem.allocated() + coder.memory_bytes() + groups.memory_bytes();
        learnt + hashed + codes.memory_bytes()
    }

    fn token(&self) -> Token {
        self.coded.codes.token()
    }

    fn set_token(&mut self, token: Token) -> Result<()> {
        self.coded.codes.set_token(token)
    }

    fn describe(&self, fields: &mut DebugStruct<'_, '_>) {
        let hashed = self.hashed.as_ref().map(|all| self.stem_len.saturating_add(all.len.into()));
        fields
            .field("len", &self.len)
            .field("coder_bytes", &self.coded.coder.stored_len())
            .field("group_bytes", &self.coded.groups.entries.bytes().len())
            .field("hashed_len", &hashed)
            .field("codes", &self.coded.codes.len);
    }
}
