//! The header fields that counters add to a table's, and reading and writing them.

use super::Counters;
use crate::Error;
use rsqf_core::file::{Header, Kind, Sink};
use rsqf_core::{Core, TABLE_FIELDS, error};
use rsqf_kernel::BLOCK_SLOTS;

impl<'a> Counters<'a> {
    pub fn store<S: Sink>(&self, sink: S) -> Result<S::Output, S::Error> {
        let mut fields = [0; 24];
        fields[..8].copy_from_slice(&((self.core.len + self.extra) as u64).to_le_bytes());
        fields[8..].copy_from_slice(&self.total.to_le_bytes());
        self.core.store(self.kind, &fields, sink)
    }

    fn with_header((header, core): (Header, Core<'a>)) -> Result<Self, Error> {
        let number =
            |bytes: &[u8]| bytes.iter().rfold(0, |number, &byte| number << 8 | u128::from(byte));
        let (used, total) = header.fields()[TABLE_FIELDS..].split_at(8);
        let (used, total) = (number(used), number(total));
        if !(core.len as u128..=(core.table.blocks() * BLOCK_SLOTS) as u128).contains(&used) {
            return Err(error::corrupt("the number of used slots is impossible"));
        }
        let extra = used as usize - core.len;
        Ok(Counters::new(core, header.kind, extra, total))
    }

    /// The counters in a file, with only its header checked.
    pub fn borrowing(bytes: &'a [u8], kind: Kind) -> Result<Self, Error> {
        Self::with_header(Core::borrowing(bytes, kind)?)
    }

    pub fn verified(mut self) -> Result<Self, Error> {
        if self.core.unverified.is_some() {
            self.validate()?;
            self.core.unverified = None;
        }
        Ok(self)
    }

    pub fn to_owned(&self) -> Result<Counters<'static>, Error> {
        let core = self.as_borrowed().verified()?.core;
        Ok(Counters {
            core: core.with_table(core.table.to_owned()?),
            hot: Default::default(),
            ..*self
        })
    }
}

#[cfg(feature = "std")]
impl Counters<'static> {
    pub fn read(reader: &mut dyn std::io::Read, kind: Kind) -> std::io::Result<Self> {
        let counters = Self::with_header(rsqf_core::stream::read(reader, kind)?)?;
        counters.validate()?;
        Ok(counters)
    }
}
