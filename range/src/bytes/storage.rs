//! The parts of a `BytesRangeFilter` as header fields and a body.

use super::coder::Coder;
use super::groups::Groups;
use super::hashed::Hashed;
use super::search::{Coded, Strings};
use crate::Error;
use crate::keep::Keep;
use crate::ordered::Ordered;
use crate::wire::{Body, require};
use core::fmt::DebugStruct;
use rsqf_core::Kind;
use rsqf_core::file::{File, Header, Sink};

impl<'a> Strings<'a> {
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
        let kind = if hashed.is_some() { Kind::HASHED_BYTES_RANGE } else { Kind::BYTES_RANGE };
        then(File { kind, seed: 0, fields: &[&codes.fields()], body: &body })
    }

    pub fn store<S: Sink>(&self, sink: S) -> Result<S::Output, S::Error> {
        self.with_file(|file| file.store(sink))
    }

    /// It checks only sizes.
    pub fn load<B: Body<'a>>(header: &Header, body: &mut B) -> Result<Self, B::Error> {
        let is_hashed = header.kind.number == Kind::HASHED_BYTES_RANGE.number;
        let hashed = is_hashed.then(|| Hashed::load(body)).transpose()?;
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

    pub fn validate(&self) -> Result<(), Error> {
        let Coded { coder, groups, codes } = &self.coded;
        coder.validate()?;
        groups.validate(coder)?;
        codes.validate()
    }

    pub fn verified(self) -> Result<Self, Error> {
        self.validate().map(|()| self)
    }

    pub fn keep<'s, 'b>(&'s self, how: impl Keep<'s, 'a, 'b>) -> Result<Strings<'b>, Error> {
        let Coded { coder, groups, codes } = &self.coded;
        let coded =
            Coded { coder: coder.keep(how)?, groups: groups.keep(how)?, codes: codes.keep(how)? };
        let hashed = self.hashed.as_ref().map(|hashed| hashed.keep(how)).transpose()?;
        let stem = how.plane(&self.stem)?;
        Ok(Strings { stem, stem_len: self.stem_len, hashed, coded, len: self.len })
    }

    pub fn same(&self, other: &Strings<'_>) -> bool {
        self.with_file(|a| other.with_file(|b| (a.fields, a.body) == (b.fields, b.body)))
    }

    pub fn memory_bytes(&self) -> usize {
        let Coded { coder, groups, codes } = &self.coded;
        let hashed = self.hashed.as_ref().map_or(0, |hashed| hashed.bloom.memory_bytes());
        let learnt = self.stem.allocated() + coder.memory_bytes() + groups.memory_bytes();
        learnt + hashed + codes.memory_bytes()
    }

    pub fn describe(&self, fields: &mut DebugStruct<'_, '_>) {
        let hashed = self.hashed.as_ref().map(|all| self.stem_len.saturating_add(all.len.into()));
        fields
            .field("len", &self.len)
            .field("coder_bytes", &self.coded.coder.stored_len())
            .field("group_bytes", &self.coded.groups.entries.bytes().len())
            .field("hashed_len", &hashed)
            .field("codes", &self.coded.codes.len);
    }
}
