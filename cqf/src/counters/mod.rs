//! A table of counted fingerprints: what every filter and view in this crate wraps. It sees hashes,
//! never keys.

mod combine;
mod hot;
mod lookup;
mod rebuild;
mod scan;
mod storage;
mod update;

pub(crate) use combine::{Combination, combine, inner_product, merge, merged_rate};
pub(crate) use rebuild::Size;
pub(crate) use update::Change;

use crate::Error;
use hot::Hot;
use rsqf_core::Core;
use rsqf_core::file::Kind;
use rsqf_core::sizing::{self, MAX_CAPACITY};
use rsqf_kernel::Source;

pub(crate) struct Counters<'a> {
    /// Its `len` is the number of distinct fingerprints.
    pub core: Core<'a>,
    pub kind: Kind,
    /// The slots in use beyond one for each fingerprint.
    extra: usize,
    pub total: u128,
    /// The `len` below which a new count of 1 needs no check of the capacity or the load.
    unchecked_len: usize,
    /// The distinct keys that may be on their way: crowding grows the table no further than that.
    pub foreseen: usize,
    pub hot: Hot,
}

/// The load that `len` fingerprints and `extra` slots put on a table.
///
/// Counters arrive in lumps, which lengthen clusters more than as many single slots would, so they
/// weigh a quarter more. The few that come from fingerprints colliding do not.
fn weight(len: usize, extra: usize) -> usize {
    (len + extra).saturating_add(extra.saturating_sub(len / 4) / 4)
}

impl<'a> Counters<'a> {
    /// Counters over `core`, whose table has `extra` slots and this `total`.
    pub fn new(core: Core<'a>, kind: Kind, extra: usize, total: u128) -> Self {
        let hot = Hot::default();
        let mut counters =
            Counters { core, kind, extra, total, unchecked_len: 0, foreseen: 0, hot };
        counters.set_capacities(counters.core.capacity, counters.core.max_capacity);
        counters
    }

    pub fn set_capacities(&mut self, capacity: usize, max_capacity: usize) {
        let unlimited = self.kind == Kind::Exact && max_capacity == MAX_CAPACITY;
        self.foreseen = if unlimited { capacity } else { max_capacity };
        self.core.capacity = capacity;
        self.set_max_capacity(max_capacity);
    }

    pub fn set_max_capacity(&mut self, max_capacity: usize) {
        self.core.max_capacity = max_capacity;
        self.recheck();
    }

    /// Call after any change to the table's size, the maximum or `extra`, or a fall in `len`.
    fn recheck(&mut self) {
        let free = self.load_limit().saturating_sub(self.weight());
        self.unchecked_len = self.core.max_capacity.min(self.core.len + free);
    }

    fn load_limit(&self) -> usize {
        sizing::load_limit(self.core.table.geometry().slots())
    }

    pub fn weight(&self) -> usize {
        weight(self.core.len, self.extra)
    }

    pub fn as_borrowed(&self) -> Counters<'_> {
        Counters { core: self.core.as_borrowed(), hot: Hot::default(), ..*self }
    }

    pub fn try_clone(&self) -> Result<Self, Error> {
        Ok(Counters { core: self.core.try_clone()?, hot: Hot::default(), ..*self })
    }

    #[cfg(feature = "std")]
    pub fn set_backend(&mut self, backend: crate::Backend) -> Result<(), Error> {
        self.core.set_backend(backend)
    }

    pub fn clear(&mut self) {
        self.core.table.clear();
        self.hot.forget();
        (self.core.len, self.extra, self.total) = (0, 0, 0);
        self.recheck();
    }

    pub fn equals(&self, other: &Counters<'_>) -> bool {
        self.core.equals(&other.core, || self.entries().items().eq(other.entries().items()))
    }
}
