//! Counted fingerprints: the contents of every filter and view in this crate. It sees hashes, never
//! keys.

mod hot;
mod lookup;
mod rebuild;
mod scan;
mod update;

use crate::Result;
use hot::Hot;
use rsqf_core::contents::{Slots, lent};
use rsqf_core::file::{Body, Fields};
use rsqf_core::layout::load_table;
use rsqf_core::{Config, Contents, error, sizing};
use rsqf_kernel::arch::{Plane, Reuse, Token};
use rsqf_kernel::{BLOCK_SLOTS, CHUNK, Crowding, Cursor, Geometry, OutOfMemory, Table};

/// A count for each fingerprint. **Internal:** public only for the aliases, and for `rsqf-range`.
pub struct Counters<'a> {
    table: Table<'a>,
    /// The number of distinct fingerprints.
    len: usize,
    /// The slots in use beyond one for each fingerprint.
    extra: usize,
    total: u128,
    /// The most fingerprints that the latest change allowed.
    limit: usize,
    /// The `len` below which a new count of 1 needs no check of the limit or the load.
    unchecked_len: usize,
    crowding: Crowding,
    hot: Hot,
}

/// The load that `len` fingerprints and `extra` slots put on a table.
///
/// Counters arrive in lumps, which lengthen clusters more than as many single slots would, so they
/// weigh a quarter more. The few that come from fingerprints colliding do not.
fn weight(len: usize, extra: usize) -> usize {
    (len + extra).saturating_add(extra.saturating_sub(len / 4) / 4)
}

/// The header fields for so many `used` slots, and this sum of counts.
fn fields(used: usize, total: u128) -> [u8; 24] {
    let mut fields = [0; 24];
    fields[..8].copy_from_slice(&(used as u64).to_le_bytes());
    fields[8..].copy_from_slice(&total.to_le_bytes());
    fields
}

impl<'a> Counters<'a> {
    fn new(table: Table<'a>, len: usize, extra: usize, total: u128) -> Self {
        let (crowding, hot) = Default::default();
        Counters { table, len, extra, total, limit: 0, unchecked_len: 0, crowding, hot }
    }

    /// The same counts in a copy or a borrow of the table, without the hints.
    fn with_table<'b>(&self, table: Table<'b>) -> Counters<'b> {
        let counters = Counters::new(table, self.len, self.extra, self.total);
        Counters { crowding: self.crowding, hot: Hot::new(self.hot.forbidden), ..counters }
    }

    #[inline(always)]
    fn set_limit(&mut self, limit: usize) {
        if limit != self.limit {
            rsqf_kernel::rarely();
            self.limit = limit;
            self.recheck();
        }
    }

    /// Call after any change to the limit or `extra`, or a fall in `len`.
    fn recheck(&mut self) {
        let free = self.load_limit().saturating_sub(self.weight());
        self.unchecked_len = self.limit.min(self.len + free);
    }

    fn load_limit(&self) -> usize {
        sizing::load_limit(self.table.geometry().slots())
    }
}

impl<'a> Contents<'a> for Counters<'a> {
    fn load(
        geometry: Geometry,
        len: usize,
        mut fields: Fields<'_>,
        body: &mut Body<'_, 'a>,
    ) -> Result<Self> {
        let (table, [used, low, high]) =
            (load_table(geometry, body)?, [8; 3].map(|len| fields.number(len)));
        let is_possible = (len as u64..=(table.blocks() * BLOCK_SLOTS) as u64).contains(&used);
        error::require(is_possible, "the number of used slots is impossible")?;
        Ok(Counters::new(table, len, used as usize - len, u128::from(high) << 64 | u128::from(low)))
    }

    fn fields(&self) -> impl AsRef<[u8]> {
        fields(self.len + self.extra, self.total)
    }

    fn validate(&self) -> Result<()> {
        scan::validate(self)
    }

    #[inline]
    fn slots(&self) -> &impl Slots {
        &self.table
    }

    #[inline]
    fn len(&self) -> usize {
        self.len
    }

    fn weight(&self) -> usize {
        weight(self.len, self.extra)
    }

    fn memory_bytes(&self) -> usize {
        self.table.memory_bytes() + self.hot.memory_bytes()
    }

    fn set_token(&mut self, token: Token) {
        self.table.set_token(token);
    }

    fn reader(&self) -> Cursor {
        Cursor::default()
    }

    fn read(&self, cursor: &mut Cursor, chunk: &mut [(u64, u64); CHUNK]) -> usize {
        scan::read(&self.table, cursor, chunk)
    }

    fn copy<'s, 'b>(&'s self, reuse: Reuse<'s, 'a, 'b>) -> Result<Counters<'b>, OutOfMemory> {
        Ok(self.with_table(self.table.copy(reuse)?))
    }

    fn lend(&self) -> Counters<'_> {
        lent(self.copy(Plane::lend))
    }

    fn try_clone(&self) -> Result<Self, OutOfMemory> {
        self.copy(Plane::share)
    }

    fn with_longer_tail(&self, _: &Config) -> Result<Self> {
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
