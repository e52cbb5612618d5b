//! Writing counted fingerprints to a fresh table: for growth, resizing, merging and bulk builds.

use super::hot::Hot;
use super::{Counters, fields, weight};
use crate::Error;
use crate::encoding::{MAX_LEN, encode, encoded_len};
use rsqf_core::{Blank, Owned, Spelled, error, sizing};
use rsqf_kernel::{AnyWidth, CHUNK, Geometry, OutOfMemory, Place, Source, Writer};

/// Passes each distinct fingerprint of `source` to `visit`, with the sum of its counts.
#[inline]
fn for_each_sum(
    mut source: impl Source<Item = (u64, u64)>,
    geometry: Geometry,
    mut visit: impl FnMut(Place, u64) -> Result<(), Error>,
) -> Result<(), Error> {
    let (mut chunk, mask) = ([(0, 0); CHUNK], geometry.fingerprint_mask());
    let (mut fingerprint, mut sum) = (0, 0u64);
    loop {
        let len = source.fill(&mut chunk);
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

impl Owned for Counters<'static> {
    type View<'b> = Counters<'b>;
    const COPIES: bool = false;

    fn rate(len: usize, fingerprint_bits: u32) -> f64 {
        sizing::share(len, fingerprint_bits)
    }

    fn entries_for(hash: u64, count: u64) -> impl ExactSizeIterator<Item = (u64, u64)> {
        (count > 0).then_some((hash, count)).into_iter()
    }

    /// A counter's length depends on the table's size, so it tries sizes from the smallest up.
    fn slots_to_fit<S: Source<Item = (u64, u64)>>(
        capacity: usize,
        bits: u32,
        mut source: impl FnMut() -> S,
    ) -> Result<usize, Error> {
        let mut geometry = sizing::geometry_for(0, bits)?;
        for round in 0.. {
            let (mut len, mut used, width) = (0, 0, geometry.remainder_bits());
            for_each_sum(source(), geometry, |place, count| {
                (len, used) = (len + 1, used + encoded_len(place.remainder, count, width));
                Ok(())
            })?;
            let needed =
                weight(len, used - len) + sizing::possible(capacity, bits).saturating_sub(len);
            if needed <= sizing::load_limit(geometry.slots()) {
                break;
            }
            geometry = sizing::geometry_for(
                if round == 0 { needed } else { sizing::padded(needed) },
                bits,
            )?;
        }
        Ok(geometry.slots())
    }

    fn write(
        blank: Blank,
        slots: usize,
        source: impl Source<Item = (u64, u64)>,
    ) -> Result<Self, Error> {
        let geometry = blank.geometry(slots);
        let mut writer = Writer::new(geometry, blank.token)?;
        let (mut places, mut staged) = ([Place::default(); CHUNK + MAX_LEN], 0);
        let (mut len, mut used, mut total) = (0, 0, 0);
        for_each_sum(
            source,
            geometry,
            #[inline(always)]
            |place, count| {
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
                (len, total) = (len + 1, total + u128::from(count));
                if staged >= CHUNK {
                    used += staged;
                    writer.push_places(&places[..core::mem::take(&mut staged)])?;
                }
                Ok(())
            },
        )?;
        writer.push_places(&places[..staged])?;
        let counters = Counters::new(writer.finish()?, len, used + staged - len, total);
        Ok(Counters { hot: Hot::new(blank.shard), ..counters })
    }

    fn with_longer_tail(&self) -> Result<Self, OutOfMemory> {
        Ok(self.with_table(self.table.with_longer_tail()?))
    }

    fn trim(&mut self) {
        self.hot.forget();
    }

    fn clear(&mut self) {
        self.table.clear();
        self.hot.forget();
        (self.len, self.extra, self.total, self.crowding) = Default::default();
        self.recheck();
    }
}

impl Spelled for Counters<'static> {
    #[inline(always)]
    fn spell(geometry: &Geometry, (hash, count): (u64, u64), mut put: impl FnMut(Place)) {
        let place = geometry.place(AnyWidth, hash);
        let bits = geometry.remainder_bits();
        encode(place.remainder, count, bits, |remainder| put(Place { remainder, ..place }));
    }

    fn summary(len: usize, used: usize, total: u128) -> (usize, impl AsRef<[u8]>) {
        (weight(len, used - len), fields(used, total))
    }

    fn total(&self) -> u128 {
        self.total
    }
}
