//! The parts of a `ShortRangeFilter` as header fields and a body.

use super::search::{Lumps, MAX_RANGE_LEN, Reach};
use crate::Error;
use crate::keep::Keep;
use crate::wire::{Body, Fields, require};
use core::fmt::DebugStruct;
use rsqf_core::file::{File, Header, Sink};
use rsqf_core::{Contents, Store};

/// The length of the header fields that follow those of every store.
const OWN_FIELDS: usize = 8;
/// It bounds the time of a query, whatever a file says.
const MAX_LUMPS_IN_RANGE: u64 = 1024;

impl<'a> Lumps<'a> {
    pub fn store<S: Sink>(&self, sink: S) -> Result<S::Output, S::Error> {
        let (store, Reach { max_range_len, lump_bits }) = (&self.store, self.reach);
        let own: [u8; OWN_FIELDS] = (max_range_len | u64::from(lump_bits) << 32).to_le_bytes();
        let fields = [&store.outline().fields(store.len())[..], &own];
        let body = store.contents.table().stored_planes();
        File { kind: store.terms.kind, seed: store.terms.seed, fields: &fields, body: &body }
            .store(sink)
    }

    /// It checks only sizes.
    pub fn load<B: Body<'a>>(header: &Header, body: &mut B) -> Result<Self, B::Error> {
        let mut own = Fields(&header.fields()[header.fields().len() - OWN_FIELDS..]);
        let (max_range_len, lump_bits) = (own.number(4), own.number(1) as u32);
        require(own.number(3) == 0, "reserved header bytes are not zero")?;
        let store = Store::load(header, |len, room| body.take(len, room))?;
        store.check_trimmed(header)?;
        let possible = (1..=MAX_RANGE_LEN).contains(&max_range_len)
            && lump_bits <= max_range_len.next_power_of_two().ilog2()
            && lump_bits + 2 <= store.fingerprint_bits()
            && max_range_len >> lump_bits <= MAX_LUMPS_IN_RANGE;
        require(possible, "the longest range or the size of a lump is impossible")?;
        Ok(Lumps { store, reach: Reach { max_range_len, lump_bits } })
    }

    pub fn validate(&self) -> Result<(), Error> {
        self.store.validate()
    }

    pub fn verified(self) -> Result<Self, Error> {
        self.validate().map(|()| self)
    }

    pub fn keep<'s, 'b>(&'s self, how: impl Keep<'s, 'a, 'b>) -> Result<Lumps<'b>, Error> {
        Ok(Lumps { store: how.copies(&self.store)?, reach: self.reach })
    }

    pub fn same(&self, other: &Lumps<'_>) -> bool {
        self.reach == other.reach && self.store.equals(&other.store)
    }

    pub fn memory_bytes(&self) -> usize {
        self.store.contents.memory_bytes()
    }

    /// It leaves out the seed, which may be secret.
    pub fn describe(&self, fields: &mut DebugStruct<'_, '_>) {
        fields
            .field("keys", &self.store.len())
            .field("capacity", &self.store.capacity())
            .field("max_range_len", &self.reach.max_range_len)
            .field("slots", &self.store.slots())
            .field("fingerprint_bits", &self.store.fingerprint_bits());
    }
}
