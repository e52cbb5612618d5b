//! The file of a shared filter: that of its plain copy, which is never made.

use super::Shards;
use super::whole::grown_to_hold;
use crate::contents::Spelled;
use crate::file::{File, Sink};
use crate::{Error, Filter, sizing};
use rsqf_kernel::{Geometry, Place, Places, Unwritten};

/// The places of all the shards' entries in one table.
struct Joined<'s, C> {
    shards: &'s Shards<Filter<C>>,
    parts: &'s [Option<&'s Filter<C>>],
    geometry: Geometry,
}

impl<C: Spelled> Places for Joined<'_, C> {
    fn visit<E>(&self, mut each: impl FnMut(Place) -> Result<(), E>) -> Result<(), E> {
        self.shards.entries_of(self.parts).try_for_each(|entry| {
            let mut outcome = Ok(());
            C::spell(&self.geometry, entry, |place| {
                if outcome.is_ok() {
                    outcome = each(place);
                }
            });
            outcome
        })
    }
}

impl<C: Spelled> Shards<Filter<C>> {
    /// Sends the file of one moment to `sink`.
    pub fn store<S: Sink>(&self, sink: S) -> Result<S::Output, S::Error> {
        self.snapshot(|parts| {
            let mut whole = grown_to_hold(self.whole(), parts)?;
            let contents = || parts.iter().flatten().map(|part| &part.contents);
            let (len, total) = (contents().map(C::len).sum(), contents().map(C::total).sum());
            // The same sizes as `contents::write` tries.
            loop {
                let geometry = whole.blank.geometry(whole.slots);
                let table = Unwritten::new(geometry, Joined { shards: self, parts, geometry });
                let (weight, own) = C::summary(len, table.used(), total);
                if weight <= sizing::load_limit(whole.slots) {
                    let (terms, fields) = (whole.terms, &[&whole.fields(len), own.as_ref()]);
                    let file = File { kind: terms.kind, seed: terms.seed, fields, body: &[] };
                    return file.store_with(sink, table.stored_len(), |put| {
                        table.emit(put, |error| Error::from(error).into())
                    });
                }
                whole.slots = C::slots_for(sizing::padded(weight), geometry.fingerprint_bits())?;
            }
        })
    }
}
