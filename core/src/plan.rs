//! What a builder has been told, and the filter that follows from it.

use crate::contents::{Blank, Owned};
use crate::error::invalid;
use crate::sizing::{self, DEFAULT_SEED, MAX_CAPACITY, MAX_RATE};
use crate::{Error, Filter, Kind, Store, Terms};
use rsqf_kernel::arch::Token;
use rsqf_kernel::{BLOCK_SLOTS, Chunked, Geometry, MAX_REMAINDER_BITS, MIN_REMAINDER_BITS};

/// What fixes the length of the fingerprints.
#[derive(Clone, Copy, Debug)]
pub enum Precision {
    /// The false-positive rate at the maximum capacity.
    Rate(f64),
    KeyBits(u32),
}

/// Settings that are not yet checked.
#[derive(Clone, Copy)]
pub struct Plan {
    pub kind: &'static Kind,
    pub capacity: usize,
    pub precision: Precision,
    pub seed: u64,
    pub grow_to: Option<usize>,
}

/// Leaves out the seed, which may be secret.
impl core::fmt::Debug for Plan {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("Plan")
            .field("capacity", &self.capacity)
            .field("precision", &self.precision)
            .field("grow_to", &self.grow_to)
            .finish_non_exhaustive()
    }
}

/// A filter but for its entries.
#[derive(Clone, Copy)]
pub struct Outline {
    pub terms: Terms,
    pub blank: Blank,
    pub slots: usize,
}

impl Plan {
    pub fn new(kind: &'static Kind, capacity: usize, precision: Precision) -> Plan {
        let grow_to = kind.is_exact().then_some(MAX_CAPACITY);
        Plan { kind, capacity, precision, seed: DEFAULT_SEED, grow_to }
    }

    /// The plan with room for at least `keys`.
    pub fn holding(self, keys: usize) -> Plan {
        let grow_to = self.grow_to.map(|max| if max < self.capacity { max } else { max.max(keys) });
        Plan { capacity: self.capacity.max(keys), grow_to, ..self }
    }

    /// Checks the settings.
    pub fn outline<C: Owned>(self) -> Result<Outline, Error> {
        let Plan { kind, capacity, seed, .. } = self;
        let max_capacity = self.grow_to.unwrap_or(capacity);
        sizing::check_capacity(kind.capacity, capacity, 0, "")?;
        sizing::check_capacity("grow_to", max_capacity, capacity, "the starting capacity")?;
        let bits = match self.precision {
            Precision::Rate(rate) => sizing::bits_for(max_capacity, rate)?,
            Precision::KeyBits(bits @ 1..=64) => bits,
            Precision::KeyBits(bits) => return Err(invalid("key_bits", bits, "from 1 to 64")),
        };
        Ok(Outline {
            terms: Terms { kind, seed, capacity, max_capacity },
            blank: Blank::new(bits, Token::fastest()),
            slots: C::slots_for(sizing::possible(capacity, bits), bits)?,
        })
    }
}

impl Outline {
    /// Exactly this shape, with `slots` rounded up to whole blocks.
    pub fn with_slots(
        kind: &'static Kind,
        slots: usize,
        remainder_bits: u32,
    ) -> Result<Self, Error> {
        if !(1..=MAX_CAPACITY).contains(&slots) {
            return Err(invalid("slots", slots, format_args!("from 1 to {MAX_CAPACITY}")));
        }
        let slots = slots.next_multiple_of(BLOCK_SLOTS);
        let geometry = Geometry::of_places(slots, remainder_bits).ok_or_else(|| {
            let widest = MAX_REMAINDER_BITS.min(64 - slots.ilog2());
            let expected = format_args!("from {MIN_REMAINDER_BITS} to {widest} with {slots} slots");
            invalid("remainder_bits", remainder_bits, expected)
        })?;
        let capacity = sizing::load_limit(slots);
        let terms = Terms { kind, seed: DEFAULT_SEED, capacity, max_capacity: capacity };
        Ok(Outline {
            terms,
            blank: Blank::new(geometry.fingerprint_bits(), Token::fastest()),
            slots,
        })
    }

    /// The filter with no entries.
    pub fn empty<C: Owned>(self) -> Result<Filter<C>, Error> {
        Ok(Store::new(C::write(self.blank, self.slots, Chunked(core::iter::empty()))?, self.terms))
    }

    /// The error for one key too many.
    #[cold]
    pub(crate) fn full(&self) -> Error {
        let (capacity, bits) = (self.terms.max_capacity, self.blank.fingerprint_bits);
        let short = !self.terms.kind.is_exact() && sizing::share(capacity, bits) >= MAX_RATE;
        Error::Full { capacity, short_fingerprints: short.then_some(bits) }
    }

    /// The same seed, fingerprints and maximum, in the smallest table.
    pub fn smallest<C: Owned>(self) -> Result<Outline, Error> {
        let slots = C::slots_for(0, self.blank.table_bits())?;
        Ok(Outline { terms: Terms { capacity: 0, ..self.terms }, slots, ..self })
    }

    /// The weight that the table takes before it grows.
    pub fn room<C: Owned>(&self) -> usize {
        if C::COPIES { self.terms.capacity } else { sizing::load_limit(self.slots) }
    }
}
