//! Rewriting one filter when its owner asks. The entries move to a fresh table in one pass.

use super::{Filter, Terms};
use crate::Error;
use crate::contents::{self, Owned};
use crate::sizing::{self, MAX_RATE};
use rsqf_kernel::Recounted;

impl<C: Owned> Filter<C> {
    pub fn resize(&mut self, capacity: usize) -> Result<(), Error> {
        self.check_room("capacity", capacity)?;
        // A filter that was allowed to grow still is.
        let Terms { capacity: before, max_capacity: max, .. } = self.terms;
        let max_capacity = if max > before { max.max(capacity) } else { capacity };
        self.fit(self.fingerprint_bits(), Terms { capacity, max_capacity, ..self.terms })
    }

    pub fn shrink_to_fit(&mut self) -> Result<(), Error> {
        self.fit(self.fingerprint_bits(), self.terms.fitted(self.len()))
    }

    /// [`Self::shrink_to_fit`], with the shortest fingerprints that have this rate.
    pub fn shrink_to_rate(&mut self, rate: f64) -> Result<(), Error> {
        let bits = sizing::bits_for(self.len(), rate)?.min(self.fingerprint_bits());
        self.check_rate(self.len(), rate)?;
        // Counts whose fingerprints become one are one entry, so their number shows only afterwards.
        self.fit(bits, self.terms.fitted(if C::COPIES { self.len() } else { 0 }))?;
        self.terms = self.terms.fitted(self.len());
        Ok(())
    }

    pub fn set_max_capacity(&mut self, max_capacity: usize) -> Result<(), Error> {
        self.check_room("max_capacity", max_capacity)?;
        self.terms = self.terms.with_max(max_capacity);
        Ok(())
    }

    /// Gives each entry the count that `new` makes of it, and drops it for 0. The room stays.
    pub fn recount(&mut self, new: impl FnMut(C::Item) -> u64) -> Result<(), Error> {
        let source = Recounted(self.entries(), new);
        self.contents = contents::write(self.contents.blank(), self.slots(), source)?;
        Ok(())
    }

    /// Checks that the argument called `name` may be the number of keys that there is room for.
    fn check_room(&self, name: &'static str, keys: usize) -> Result<(), Error> {
        sizing::check_capacity(name, keys, self.len(), "which the filter holds")?;
        if keys > self.terms.max_capacity { self.check_rate(keys, MAX_RATE) } else { Ok(()) }
    }

    /// Takes these terms, in a table that depends only on them, the entries and `bits`, unless that
    /// would be crowded.
    fn fit(&mut self, bits: u32, terms: Terms) -> Result<(), Error> {
        let blank = self.contents.blank().with_bits(bits);
        let slots = C::slots_to_fit(terms.capacity, blank.table_bits(), || self.entries())?;
        if (slots, bits) != (self.slots(), self.fingerprint_bits()) || self.contents.has_excess() {
            let fitted = C::write(blank, slots, self.entries())?;
            self.contents = contents::spread(fitted, self.slots())?;
        }
        self.contents.trim();
        self.terms = terms;
        Ok(())
    }
}
