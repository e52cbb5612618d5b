//! Counted fingerprints: the contents of every filter and view in this crate. It sees hashes, never
//! keys.

mod hot;
mod lookup;
mod rebuild;
mod scan;
mod update;

use crate::Error;
use hot::Hot;
use rsqf_core::{Blank, Contents, Plane, Store, Stored, error, file, sizing};
use rsqf_kernel::arch::Token;
use rsqf_kernel::{BLOCK_SLOTS, CHUNK, Crowding, Cursor, OutOfMemory, Table};

/// A counting filter, whose bytes live for `'a`.
pub(crate) type Counting<'a> = Store<'a, Counters<'a>>;

pub(crate) struct Counters<'a> {
    table: Table<'a>,
    /// The number of distinct fingerprints.
    len: usize,
    /// The slots in use beyond one for each fingerprint.
    extra: usize,
    pub total: u128,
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
    type Item = (u64, u64);
    type Reader = Cursor;
    type Owned = Counters<'static>;

    fn load<E: From<Error>>(
        stored: &Stored<'_>,
        next_plane: impl FnMut(u64, u64) -> Result<Plane<'a>, E>,
    ) -> Result<Self, E> {
        let table = stored.table(next_plane)?;
        let [used, low, high] = [0, 8, 16].map(|at| file::number(&stored.fields[at..at + 8]));
        if !(stored.len as u64..=(table.blocks() * BLOCK_SLOTS) as u64).contains(&used) {
            return Err(error::corrupt("the number of used slots is impossible").into());
        }
        let total = u128::from(high) << 64 | u128::from(low);
        Ok(Counters::new(table, stored.len, used as usize - stored.len, total))
    }

    fn fields(&self) -> impl AsRef<[u8]> {
        fields(self.len + self.extra, self.total)
    }

    fn validate(&self) -> Result<(), Error> {
        scan::validate(self)
    }

    #[inline]
    fn table(&self) -> &Table<'a> {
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

    fn blank(&self) -> Blank {
        let (fingerprint_bits, token) =
            (self.table.geometry().fingerprint_bits(), self.table.token());
        Blank { shard: self.hot.forbidden, ..Blank::new(fingerprint_bits, token) }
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

    fn as_borrowed(&self) -> Counters<'_> {
        self.with_table(self.table.as_borrowed())
    }

    fn to_owned(&self) -> Result<Counters<'static>, OutOfMemory> {
        Ok(self.with_table(self.table.to_owned()?))
    }

    fn try_clone(&self) -> Result<Self, OutOfMemory> {
        Ok(self.with_table(self.table.try_clone()?))
    }
}
