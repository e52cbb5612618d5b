//! The file of a filter that is never in memory, from its entries in order.

use super::write::Written;
use crate::contents::{Encode, Feed};
use crate::file::Sink;
use crate::{Config, Error, Result, sizing};
use core::cell::Cell;
use core::marker::PhantomData;
use rsqf_kernel::{Extent, Geometry, Place, Put, Unwritten};

/// Goes through all that a feed gives.
pub type Pass<'p, I> = &'p mut dyn FnMut(Feed<'_, I>) -> Result<()>;

/// Passes a feed of ascending entries to the function that it is given. Each call gives the same ones.
pub type Replay<'r, I> = &'r dyn Fn(Pass<'_, I>) -> Result<()>;

/// The length of a body, which no allocation has bounded. One that this platform could never open is refused.
pub(super) fn addressable(bytes: u64) -> Result<usize> {
    isize::try_from(bytes).map(isize::unsigned_abs).or(Err(Error::OutOfMemory { bytes }))
}

/// The sizes of contents like `C`, and the way to go through their entries again.
pub struct Planned<'r, C, I> {
    entries: Replay<'r, I>,
    table: Unwritten,
    body_len: usize,
    len: usize,
    total: u128,
    contents: PhantomData<C>,
}

impl<'r, 'a, C: Encode<'a>> Planned<'r, C, C::Item> {
    /// What [`write`](super::write()) would make of the same entries. Each size that it tries is a pass.
    pub fn new(config: &Config, mut slots: usize, entries: Replay<'r, C::Item>) -> Result<Self> {
        loop {
            let planned = Self::in_table(config.geometry(slots), entries)?;
            if planned.weight() <= sizing::load_limit(slots) {
                return Ok(planned);
            }
            slots = C::slots_for(sizing::padded(planned.weight()), config)?;
        }
    }

    /// The entries in this table, even if they overload it.
    pub fn in_table(geometry: Geometry, entries: Replay<'r, C::Item>) -> Result<Self> {
        let sums = Cell::new((0, 0));
        let table = Unwritten::new(geometry, &|put| {
            entries(&mut |feed| C::measure(&geometry, feed, put).map(|found| sums.set(found)))
        })?;
        let (len, total) = sums.get();
        let body_len = addressable(table.stored_len())?;
        Ok(Planned { entries, table, body_len, len, total, contents: PhantomData })
    }

    fn extents(&self, put: Put<'_, Extent, Error>) -> Result<()> {
        (self.entries)(&mut |feed| C::measure(&self.table.geometry(), feed, put).map(drop))
    }

    fn places(&self, put: Put<'_, Place, Error>) -> Result<()> {
        (self.entries)(&mut |feed| C::encode(&self.table.geometry(), feed, put).map(drop))
    }

    pub fn body_len(&self) -> usize {
        self.body_len
    }

    /// Sends both planes to `sink`, in a pass for each.
    pub fn write_body(&self, sink: &mut dyn Sink) -> Result<()> {
        self.table
            .emit(&|put| self.extents(put), &|put| self.places(put), &mut |bytes| sink.put(bytes))
    }

    #[cfg(feature = "std")]
    pub fn write_file(&self, config: &Config, sink: &mut dyn Sink) -> Result<()> {
        let fields = C::summary(self.len, self.table.used(), self.total).1;
        let heading =
            super::Heading { config, slots: self.size(), len: self.len, fields: fields.as_ref() };
        heading.write(sink, Some(config.rate), self.body_len(), &|sink| self.write_body(sink))
    }
}

impl<'a, C: Encode<'a>> Written for Planned<'_, C, C::Item> {
    fn entry_count(&self) -> usize {
        self.len
    }

    fn weight(&self) -> usize {
        C::summary(self.len, self.table.used(), self.total).0
    }

    fn size(&self) -> usize {
        self.table.geometry().slots()
    }

    fn is_crowded(&self) -> Result<bool> {
        self.table.is_crowded(&|put| self.extents(put))
    }

    fn moved(&self, config: &Config, slots: usize) -> Result<Self> {
        Self::new(config, slots, self.entries)
    }
}
