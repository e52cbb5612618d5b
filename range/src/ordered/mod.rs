//! The order-preserving filter: a model gives each key a position, and the table stores those.

mod build;
mod fit;
mod model;
mod storage;

pub(crate) use build::build;

use crate::budget::Budget;
use crate::{Backend, Error, keys};
use core::fmt;
use core::ops::RangeBounds;
use model::Model;
use rsqf_kernel::arch::Plane;
use rsqf_kernel::{Geometry, Place, Table, tuned};

/// With at most 2^32 slots, a position then fits a word.
const MAX_REMAINDER_BITS: u32 = 31;

/// A static filter over `u64` keys that answers for a range of any width in one lookup.
///
/// It fits a piecewise-linear model to the keys, and stores each key's position under that model in
/// a quotient table. At `b` bits a key it resolves about `2^(b - 3)` positions between neighbouring
/// keys. An empty range is answered wrongly only if an end of it shares a position with a key, so
/// **ranges that begin just after a key, or end just before one, defeat it**.
///
/// ```
/// use rsqf_range::RangeFilter;
///
/// let filter = RangeFilter::from_keys(&[7, 1_000, 5_000_000], 12.0)?;
/// assert!(filter.may_contain(900..=1_000));
/// assert!(!filter.may_contain(2_000_000..3_000_000));
/// assert_eq!(RangeFilter::from_bytes(&filter.to_bytes())?, filter);
/// # Ok::<(), rsqf_range::Error>(())
/// ```
pub struct RangeFilter {
    table: Table<'static>,
    model: Model,
    smallest: u64,
    largest: u64,
    len: usize,
}

impl RangeFilter {
    /// A filter of `keys`, in any order and with any repeats. Sorted keys take linear time.
    ///
    /// It takes at most `bits_per_key` for each distinct key, plus 256 bytes. Fails if that is under
    /// 5 or not finite, the distinct keys pass 2^30 (2^26 on 32-bit targets), or memory runs out.
    pub fn from_keys(keys: &[u64], bits_per_key: f64) -> Result<RangeFilter, Error> {
        let budget = Budget::ordered(bits_per_key)?;
        let keys = keys::distinct(keys)?;
        build(&keys, budget.bytes(keys.len())?)
    }

    /// Whether `range` may hold a key. `false` is always right, and is the answer for an empty or
    /// reversed range. It takes one search of the model and one lookup, whatever the width.
    #[inline]
    pub fn may_contain(&self, range: impl RangeBounds<u64>) -> bool {
        keys::ends(&range).is_some_and(|(first, last)| self.may_hold(first, last))
    }

    fn may_hold(&self, first: u64, last: u64) -> bool {
        if first > self.largest || last < self.smallest || self.len == 0 {
            return false;
        }
        let (first, last) = (first.saturating_sub(self.smallest), last - self.smallest);
        tuned!(self.table, |on| {
            let bits = self.table.lanes(on).bits;
            let segment = self.model.find(first);
            let (from, in_gap) = segment.position(first, bits);
            let (to, _) = segment.position(last, bits);
            let found = self.table.any_between(on, place(from, bits), place(to, bits));
            // Every record's offset is a key's, so a range that leaves its segment holds one.
            (last >= segment.1.offset) | (found & !in_gap)
        })
    }

    /// The number of distinct keys.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no keys.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// All that the filter allocated, its model included.
    pub fn memory_bytes(&self) -> usize {
        self.table.memory_bytes() + self.model.memory_bytes()
    }

    /// The CPU instructions that queries use.
    pub fn backend(&self) -> Backend {
        rsqf_core::backend_of(self.table.token())
    }

    /// Changes the back end. No answer depends on it. Fails if this CPU cannot run it.
    pub fn set_backend(&mut self, backend: Backend) -> Result<(), Error> {
        rsqf_core::token_for(backend).map(|token| self.table.set_token(token))
    }

    /// `clone`, with a failed allocation as an error.
    pub fn try_clone(&self) -> Result<RangeFilter, Error> {
        let mut table = table_from(*self.table.geometry(), self.table.stored_planes())?;
        table.set_token(self.table.token());
        Ok(RangeFilter { table, model: self.model.try_clone()?, ..*self })
    }
}

#[inline(always)]
fn place(position: u64, remainder_bits: u32) -> Place {
    let remainder = position & ((1 << remainder_bits) - 1);
    Place { quotient: (position >> remainder_bits) as usize, remainder }
}

/// A table that owns a copy of the planes. It never changes, so it needs no spare tail.
fn table_from(geometry: Geometry, planes: [&[u8]; 2]) -> Result<Table<'static>, Error> {
    let [metadata, remainders] = planes.map(|plane| Plane::new(plane, plane.len() as u64));
    let token = rsqf_kernel::arch::Token::fastest();
    Ok(Table::from_planes(geometry, token, [metadata?, remainders?]))
}

crate::wire::infallible_twins!(RangeFilter);

/// Filters are equal when their bytes are.
impl PartialEq for RangeFilter {
    fn eq(&self, other: &Self) -> bool {
        (self.fields(), self.body()) == (other.fields(), other.body())
    }
}

impl Eq for RangeFilter {}

impl fmt::Debug for RangeFilter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RangeFilter")
            .field("len", &self.len)
            .field("segments", &self.model.segments)
            .field("slots", &self.table.geometry().slots())
            .field("remainder_bits", &self.table.geometry().remainder_bits())
            .finish_non_exhaustive()
    }
}
