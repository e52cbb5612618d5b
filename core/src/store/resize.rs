//! Rewriting one filter when its owner asks. The entries move to a fresh table in one pass.

use super::{Filter, Terms};
use crate::Error;
use crate::contents::Owned;
use crate::sizing::{self, MAX_RATE};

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

    /// Checks that the argument called `name` may be the number of keys that there is room for.
    fn check_room(&self, name: &'static str, keys: usize) -> Result<(), Error> {
        sizing::check_capacity(name, keys, self.len(), "which the filter holds")?;
        if keys > self.terms.max_capacity { self.check_rate(keys, MAX_RATE) } else { Ok(()) }
    }

    /// Takes these terms, in a table that depends only on them, the entries and `bits`.
    fn fit(&mut self, bits: u32, terms: Terms) -> Result<(), Error> {
        let slots = C::slots_to_fit(terms.capacity, bits, || self.entries())?;
        if (slots, bits) != (self.slots(), self.fingerprint_bits()) {
            self.contents = C::write(self.contents.blank().with_bits(bits), slots, self.entries())?;
        } else if self.contents.table().has_excess_tail() {
            self.contents = self.contents.to_owned()?;
        }
        self.contents.trim();
        self.terms = terms;
        Ok(())
    }
}
