//! The file of a filter that is never in memory, from its entries in order.

use crate::contents::Spelled;
use crate::file::{File, Sink};
use crate::{Error, Outline, sizing};
use core::marker::PhantomData;
use rsqf_kernel::{CHUNK, Geometry, Place, Places, Unwritten};

/// The places of some entries in one table.
struct Spelling<'e, C, F> {
    entries: &'e F,
    geometry: Geometry,
    contents: PhantomData<C>,
}

impl<C: Spelled, F: Fn() -> I, I: Iterator<Item = C::Item>> Places for Spelling<'_, C, F> {
    fn visit<E>(&self, mut each: impl FnMut(Place) -> Result<(), E>) -> Result<(), E> {
        // Places are gathered first, so that each of the two loops is small and tight.
        let (mut entries, mut places) = ((self.entries)(), [Place::default(); 2 * CHUNK]);
        loop {
            let mut len = 0;
            while len < CHUNK
                && let Some(entry) = entries.next()
            {
                C::spell(&self.geometry, entry, |place| {
                    places[len] = place;
                    len += 1;
                });
            }
            for &place in &places[..len] {
                each(place)?;
            }
            if len < CHUNK {
                return Ok(());
            }
        }
    }
}

impl Outline {
    /// Sends to `sink` the file of `len` ascending entries whose counts come to `total`, in a larger
    /// table if they overload this one. Each call of `entries` gives the same ones.
    pub fn store_entries<C: Spelled, I: Iterator<Item = C::Item>, S: Sink<Error: From<Error>>>(
        mut self,
        len: usize,
        total: u128,
        entries: impl Fn() -> I,
        sink: S,
    ) -> Result<S::Output, S::Error> {
        // The same sizes as `contents::write` tries.
        loop {
            let geometry = self.blank.geometry(self.slots);
            let places = Spelling { entries: &entries, geometry, contents: PhantomData::<C> };
            let table = Unwritten::new(geometry, places);
            let (weight, own) = C::summary(len, table.used(), total);
            if weight <= sizing::load_limit(self.slots) {
                let (terms, fields) = (self.terms, &[&self.fields(len), own.as_ref()]);
                let file = File { kind: terms.kind, seed: terms.seed, fields, body: &[] };
                return file.store_with(sink, table.stored_len(), |put| {
                    table.emit(put, |error| Error::from(error).into())
                });
            }
            self.slots = C::slots_for(sizing::padded(weight), geometry.fingerprint_bits())?;
        }
    }
}
