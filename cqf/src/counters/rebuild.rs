//! Writing counted fingerprints to a fresh table: for growth, resizing, merging and bulk builds.
//!
//! A counter's length depends on the remainder's width and value, and so on the table's size. The
//! size that a rebuild needs is therefore known only afterwards, and now and then it goes round again.

use super::{Counters, weight};
use crate::Error;
use crate::encoding::{MAX_LEN, encode, encoded_len};
use rsqf_core::file::Kind;
use rsqf_core::sizing::{self, MAX_CAPACITY};
use rsqf_core::{Core, error};
use rsqf_kernel::arch::Token;
use rsqf_kernel::{AnyWidth, CHUNK, Geometry, Place, Source, Writer};

/// What a fresh table is to be, apart from its contents.
#[derive(Clone, Copy)]
pub(crate) struct Size {
    pub kind: Kind,
    pub seed: u64,
    pub token: Token,
    /// The geometry to try first.
    pub geometry: Geometry,
}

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

/// A little more than `weight`, so that the next try seldom falls short again.
fn geometry_above(weight: usize, bits: u32) -> Result<Geometry, Error> {
    sizing::geometry_for(weight + weight / 64, bits)
}

impl Size {
    /// Counters with all that `source` gives, in a larger table if they overload the first. The
    /// capacity and the maximum are the number of fingerprints.
    pub fn write<S: Source<Item = (u64, u64)>>(
        mut self,
        mut source: impl FnMut() -> Result<S, Error>,
    ) -> Result<Counters<'static>, Error> {
        loop {
            let counters = self.write_once(source()?)?;
            if counters.weight() <= counters.load_limit() {
                return Ok(counters);
            }
            self.geometry = geometry_above(counters.weight(), self.geometry.fingerprint_bits())?;
        }
    }

    /// [`Self::write`], at a size that depends only on the contents and `room` for more keys.
    pub fn write_fitted<S: Source<Item = (u64, u64)>>(
        mut self,
        room: impl Fn(usize) -> usize,
        mut source: impl FnMut() -> Result<S, Error>,
    ) -> Result<Counters<'static>, Error> {
        let bits = self.geometry.fingerprint_bits();
        self.geometry = sizing::geometry_for(0, bits)?;
        for round in 0.. {
            let (mut len, mut used, width) = (0, 0, self.geometry.remainder_bits());
            for_each_sum(source()?, self.geometry, |place, count| {
                (len, used) = (len + 1, used + encoded_len(place.remainder, count, width));
                Ok(())
            })?;
            let needed = weight(len, used - len) + room(len);
            if needed <= sizing::load_limit(self.geometry.slots()) {
                break;
            }
            self.geometry = if round == 0 {
                sizing::geometry_for(needed, bits)
            } else {
                geometry_above(needed, bits)
            }?;
        }
        self.write_once(source()?)
    }

    pub fn write_once(
        self,
        source: impl Source<Item = (u64, u64)>,
    ) -> Result<Counters<'static>, Error> {
        let Size { kind, seed, token, geometry } = self;
        let mut writer = Writer::new(geometry, token)?;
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
        let core = Core {
            table: writer.finish()?,
            seed,
            len,
            capacity: len,
            max_capacity: len,
            unverified: None,
        };
        Ok(Counters::new(core, kind, used + staged - len, total))
    }
}

impl Counters<'_> {
    /// A fresh table of this kind, seed and back end.
    pub fn size(&self, geometry: Geometry) -> Size {
        Size { kind: self.kind, seed: self.core.seed, token: self.core.table.token(), geometry }
    }

    /// The maximum of a filter that has just been fitted to `len` keys.
    pub fn fitted_max(&self) -> usize {
        if self.kind == Kind::Exact { MAX_CAPACITY } else { self.core.len }
    }

    /// How many more fingerprints there can be, below `capacity`.
    pub fn room_below(capacity: usize, len: usize, bits: u32) -> usize {
        ((capacity as u128).min(1 << bits) as usize).saturating_sub(len)
    }
}

impl Counters<'static> {
    /// Makes room for `weight`, and a third more: memory follows the data, and each entry is
    /// still moved only about three times.
    #[cold]
    pub(super) fn grow(&mut self, weight: usize) -> Result<(), Error> {
        self.move_to(weight.saturating_add(weight / 3))
    }

    /// Doubles a crowded table, unless it is already large enough for the keys that may come.
    #[cold]
    pub(super) fn spread(&mut self) {
        let full = self.weight() as u128 * self.foreseen as u128 / self.core.len as u128;
        let limit = self.load_limit() as u128;
        if full > limit {
            // The change is made. This is only for speed, so its failure is not the caller's.
            let _ = self.move_to((2 * limit).min(full + full / 8) as usize);
        }
    }

    fn move_to(&mut self, weight: usize) -> Result<(), Error> {
        let geometry = sizing::geometry_for(weight, self.core.fingerprint_bits())?;
        let moved = self.size(geometry).write(|| Ok(self.entries()))?;
        (self.core.table, self.extra) = (moved.core.table, moved.extra);
        self.hot.forget();
        self.recheck();
        Ok(())
    }

    pub fn resize(&mut self, capacity: usize) -> Result<(), Error> {
        let bits = self.core.fingerprint_bits();
        self.core.check_resize(
            capacity,
            if self.kind == Kind::Exact { 0.0 } else { sizing::share(capacity, bits) },
        )?;
        let max_capacity = self.core.max_after_resize(capacity);
        self.fit(capacity)?;
        self.set_capacities(capacity, max_capacity);
        Ok(())
    }

    pub fn shrink_to_fit(&mut self) -> Result<(), Error> {
        self.fit(self.core.len)?;
        self.set_capacities(self.core.len, self.fitted_max());
        Ok(())
    }

    fn fit(&mut self, capacity: usize) -> Result<(), Error> {
        let (size, bits) = (self.size(*self.core.table.geometry()), self.core.fingerprint_bits());
        *self =
            size.write_fitted(|len| Self::room_below(capacity, len, bits), || Ok(self.entries()))?;
        Ok(())
    }
}
