//! Changing a filter's size. The fingerprints stay, and move to a fresh table in one pass.

use crate::{Error, Rsqf};
use rsqf_core::sizing;
use rsqf_kernel::arch::Token;
use rsqf_kernel::{Geometry, Source, Table, Writer};

/// A table of all that `source` has.
pub(crate) fn write(
    geometry: Geometry,
    token: Token,
    source: impl Source<Item = u64>,
) -> Result<Table<'static>, Error> {
    let mut writer = Writer::new(geometry, token)?;
    writer.push_source(source)?;
    Ok(writer.finish()?)
}

impl Rsqf {
    /// Changes the capacity, in linear time, with both tables in memory meanwhile.
    ///
    /// The fingerprints keep their length, so the rate when full changes in step with the capacity.
    /// Fails if it would pass 25%, or the keys would not fit. To grow at a promised rate, use
    /// [`Builder::grow_to`](crate::Builder::grow_to); a filter that may still grow keeps that right.
    pub fn resize(&mut self, capacity: usize) -> Result<(), Error> {
        self.core.check_resize(capacity, sizing::rate(capacity, self.fingerprint_bits()))?;
        let max_capacity = self.core.max_after_resize(capacity);
        self.rebuild(capacity)?;
        self.core.max_capacity = max_capacity;
        Ok(())
    }

    /// Takes the least memory that holds the keys, in linear time.
    ///
    /// The result, bytes included, depends on the contents alone. So the filter is then full, and
    /// no longer grows by itself: [`Rsqf::resize`] makes room again. Fails if memory runs out.
    pub fn shrink_to_fit(&mut self) -> Result<(), Error> {
        self.rebuild(self.core.len)?;
        self.core.max_capacity = self.core.len;
        Ok(())
    }

    /// Grows if that is needed and allowed, so that `more` keys fit.
    #[cold]
    pub(crate) fn make_room(&mut self, more: usize) -> Result<(), Error> {
        match self.core.len.saturating_add(more) {
            needed if needed <= self.core.capacity => Ok(()),
            needed if needed <= self.core.max_capacity => self.grow(needed),
            _ => Err(rsqf_core::error::full(self.core.max_capacity)),
        }
    }

    pub(crate) fn grow(&mut self, needed: usize) -> Result<(), Error> {
        self.rebuild(grown(self.core.capacity, needed, self.core.max_capacity))
    }

    fn rebuild(&mut self, capacity: usize) -> Result<(), Error> {
        let table = &self.core.table;
        let geometry = sizing::geometry_for(capacity, self.fingerprint_bits())?;
        if geometry != *table.geometry() {
            self.core.table = write(geometry, table.token(), table.hashes())?;
        } else if table.has_excess_tail() {
            self.core.table = table.to_owned()?;
        }
        self.core.capacity = capacity;
        Ok(())
    }
}

/// `capacity` doubled until `needed` keys fit, so that it does not depend on how they were batched.
pub(crate) fn grown(mut capacity: usize, needed: usize, max_capacity: usize) -> usize {
    while capacity < needed {
        capacity = (2 * capacity).max(sizing::load_limit(64));
    }
    capacity.min(max_capacity)
}
