//! The file of a filter that is never in memory, from its entries in order.

use super::files::Heading;
use crate::contents::Encode;
use crate::file::Sink;
use crate::{Config, Error, Result, sizing};
use core::marker::PhantomData;
use rsqf_kernel::{CHUNK, Geometry, Place, Places, Unwritten};

/// The places of some entries in one table.
struct Encoded<'e, C, F> {
    entries: &'e F,
    geometry: Geometry,
    contents: PhantomData<C>,
}

impl<'a, C: Encode<'a>, F: Fn() -> I, I: Iterator<Item = C::Item>> Places for Encoded<'_, C, F> {
    fn visit<E>(&self, mut each: impl FnMut(Place) -> Result<(), E>) -> Result<(), E> {
        // Places are gathered first, so that each of the two loops is small and tight.
        let (mut entries, mut places) = ((self.entries)(), [Place::default(); 2 * CHUNK]);
        loop {
            let mut len = 0;
            while len < CHUNK
                && let Some(entry) = entries.next()
            {
                C::encode(&self.geometry, entry, |place| {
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

/// Sends to `sink` the file of `len` ascending entries whose counts come to `total`: in `slots`, or in a
/// larger table if they overload that. Each call of `entries` gives the same ones.
pub fn write_entries<'a, C: Encode<'a>, I: Iterator<Item = C::Item>>(
    (config, mut slots): (Config, usize),
    (len, total): (usize, u128),
    entries: impl Fn() -> I,
    sink: &mut dyn Sink,
) -> Result<()> {
    // The same sizes as `write` tries.
    loop {
        let geometry = config.geometry(slots);
        let places = Encoded { entries: &entries, geometry, contents: PhantomData::<C> };
        let table = Unwritten::new(geometry, places);
        let (weight, fields) = C::summary(len, table.used(), total);
        if weight <= sizing::load_limit(slots) {
            let heading = Heading { config: &config, slots, len, fields: fields.as_ref() };
            return heading.write(sink, Some(config.rate), table.stored_len(), &|sink| {
                table.emit(&mut |piece| sink.put(piece), Error::from)
            });
        }
        slots = C::slots_for(sizing::padded(weight), &config)?;
    }
}
