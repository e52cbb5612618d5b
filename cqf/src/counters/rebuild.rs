//! Writing counted fingerprints to a fresh table: for growth, resizing, merging and bulk builds.

use super::hot::Hot;
use super::{Counters, fields, weight};
use crate::Result;
use crate::encoding::{MAX_LEN, encode, encode_short, encoded_len};
use rsqf_core::contents::{Encode, Encoding, Feed};
use rsqf_core::store::ByWeight;
use rsqf_core::{Config, Error, Format, error};
use rsqf_kernel::{AnyWidth, CHUNK, Cursor, Extent, Geometry, Place, Put, Source, Writer};

/// Passes each distinct fingerprint that `feed` gives to `visit`, with the sum of its counts.
#[inline]
fn for_each_sum(
    feed: Feed<'_, (u64, u64)>,
    geometry: Geometry,
    mut visit: impl FnMut(Place, u64) -> Result<()>,
) -> Result<()> {
    let (mut chunk, mask) = ([(0, 0); CHUNK], geometry.fingerprint_mask());
    let (mut fingerprint, mut sum) = (0, 0u64);
    loop {
        let len = feed(&mut chunk)?;
        for &(hash, count) in &chunk[..len] {
            if hash & mask != fingerprint && sum > 0 {
                visit(geometry.place(AnyWidth, fingerprint), core::mem::take(&mut sum))?;
            }
            fingerprint = hash & mask;
            let overflow = || error::count_overflow(u128::from(sum) + u128::from(count));
            sum = sum.checked_add(count).ok_or_else(overflow)?;
        }
        if len == 0 {
            return if sum > 0 {
                visit(geometry.place(AnyWidth, fingerprint), sum)
            } else {
                Ok(())
            };
        }
    }
}

impl Encoding for Counters<'_> {
    type At<'b> = Counters<'b>;
    type Item = (u64, u64);
    type Reader = Cursor;
    type Growth = ByWeight;

    const FORMAT: &'static Format = Format::COUNTING;

    fn weigh(geometry: Geometry, source: &mut dyn Source<Item = (u64, u64)>) -> Result<[usize; 2]> {
        let mut used = 0;
        let (len, _) =
            Self::measure(&geometry, &mut |chunk| Ok(source.fill(chunk)), &mut |extents| {
                used += extents.iter().map(|extent| extent.len).sum::<usize>();
                Ok(())
            })?;
        Ok([len, weight(len, used - len)])
    }

    fn write(config: &Config, slots: usize, feed: Feed<'_, (u64, u64)>) -> Result<Self> {
        let geometry = config.geometry(slots);
        let mut writer = Writer::new(geometry, config.token)?;
        let mut used = 0;
        let (len, total) = Self::encode(&geometry, feed, &mut |places| {
            used += places.len();
            Ok(writer.push_places(places)?)
        })?;
        let counters = Counters::new(writer.finish()?, len, used - len, total);
        Ok(Counters { hot: Hot::new(config.is_shard), ..counters })
    }
}

impl<'a> Encode<'a> for Counters<'a> {
    fn encode(
        geometry: &Geometry,
        feed: Feed<'_, (u64, u64)>,
        put: Put<'_, Place, Error>,
    ) -> Result<(usize, u128)> {
        let (mut places, mut staged) = ([Place::default(); CHUNK + MAX_LEN], 0);
        let (mut len, mut total) = (0, 0);
        for_each_sum(
            feed,
            *geometry,
            #[inline(always)]
            |place, count| {
                if let Some((slots, used)) = encode_short(place.remainder, count) {
                    let slots = slots.map(|remainder| Place { remainder, ..place });
                    places[staged..staged + slots.len()].copy_from_slice(&slots);
                    staged += used;
                } else {
                    encode(
                        place.remainder,
                        count,
                        geometry.remainder_bits(),
                        #[inline(always)]
                        |remainder| {
                            places[staged] = Place { remainder, ..place };
                            staged += 1;
                        },
                    );
                }
                (len, total) = (len + 1, total + u128::from(count));
                if staged >= CHUNK {
                    put(&places[..core::mem::take(&mut staged)])?;
                }
                Ok(())
            },
        )?;
        put(&places[..staged]).map(|()| (len, total))
    }

    fn measure(
        geometry: &Geometry,
        feed: Feed<'_, (u64, u64)>,
        put: Put<'_, Extent, Error>,
    ) -> Result<(usize, u128)> {
        let (mut extents, mut entries, mut total) = ([Extent::default(); CHUNK], 0usize, 0);
        for_each_sum(
            feed,
            *geometry,
            #[inline(always)]
            |Place { quotient, remainder }, count| {
                let len = match encode_short(remainder, count) {
                    Some((_, len)) => len,
                    None => encoded_len(remainder, count, geometry.remainder_bits()),
                };
                extents[entries % CHUNK] = Extent { quotient, len };
                (entries, total) = (entries + 1, total + u128::from(count));
                if entries.is_multiple_of(CHUNK) { put(&extents) } else { Ok(()) }
            },
        )?;
        put(&extents[..entries % CHUNK]).map(|()| (entries, total))
    }

    fn summary(len: usize, used: usize, total: u128) -> (usize, impl AsRef<[u8]>) {
        (weight(len, used - len), fields(used, total))
    }

    fn total(&self) -> u128 {
        self.total
    }
}
