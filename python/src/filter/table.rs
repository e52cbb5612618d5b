//! The six types that a `Filter` may stand for, and the calls on keys that they have in common.

use crate::errors::raise;
use crate::stored::{self, Either, Held, Stored, either, held};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use rsqf::{
    BlockedRsqf, BlockedRsqfSet, Error, KeyHash, Rsqf, RsqfSet, ScalableRsqf, ScalableRsqfSet,
};

/// With a capacity in either layout, or with none.
pub type Layouts<B, C, S> = Either<Either<B, C>, S>;
pub type Sets = Layouts<stored::BlockedSet, stored::CompactSet, stored::GrowingSet>;
pub type Copies = Layouts<stored::Blocked, stored::Compact, stored::Growing>;
/// A set, or a filter that is removable.
pub type Table = Either<Sets, Copies>;

/// Runs one call on a [`Held`] filter with a capacity, and another on one with none.
macro_rules! by_size {
    ($table:expr, $fixed:pat => $with:expr, $growing:pat => $without:expr $(,)?) => {
        either!($table, layouts => match layouts {
            Either::Left(Either::Left($fixed)) => $with,
            Either::Left(Either::Right($fixed)) => $with,
            Either::Right($growing) => $without,
        })
    };
}

/// Runs a call on the filter or the view.
macro_rules! reading {
    ($table:expr, $filter:ident => $call:expr) => {
        by_size!($table, side => held!(side, $filter => $call), side => held!(side, $filter => $call))
    };
}

/// Changes a set, or a removable filter, of any layout. It fails if that is mapped.
macro_rules! changing {
    ($layouts:expr, $filter:ident => $call:expr) => {
        match $layouts {
            Either::Left(fixed) => either!(fixed, side => side.owned().map(|$filter| $call)),
            Either::Right(side) => side.owned().map(|$filter| $call),
        }
    };
}

pub(super) use {by_size, changing, reading};

/// A filter that can be a table.
pub trait Member {
    fn into_table(self) -> Table;
}

macro_rules! members {
    ($($type:ident: $($side:ident)*;)*) => {$(
        impl Member for $type {
            fn into_table(self) -> Table {
                let table = Held::Owned(self);
                $(let table = Either::$side(table);)*
                table
            }
        }
    )*};
}

// From the innermost choice outwards.
members! {
    BlockedRsqfSet: Left Left Left;
    RsqfSet: Right Left Left;
    ScalableRsqfSet: Right Left;
    BlockedRsqf: Left Left Right;
    Rsqf: Right Left Right;
    ScalableRsqf: Right Right;
}

pub fn made(filter: Result<impl Member, Error>) -> PyResult<Table> {
    filter.map(Member::into_table).map_err(raise)
}

/// `$copies` if it is to be removable, and otherwise the set of that.
macro_rules! in_mode {
    ($removable:expr, $copies:expr) => {
        if $removable { made($copies) } else { made($copies.and_then(|copies| copies.into_set())) }
    };
}

pub fn empty(
    capacity: Option<usize>,
    rate: f64,
    [removable, compact]: [bool; 2],
    seed: u64,
) -> PyResult<Table> {
    match (capacity, compact, removable) {
        (None, ..) => in_mode!(removable, ScalableRsqf::builder(rate).seed(seed).build()),
        (Some(n), false, false) => made(BlockedRsqfSet::builder(n, rate).seed(seed).build()),
        (Some(n), false, true) => made(BlockedRsqf::builder(n, rate).seed(seed).build()),
        (Some(n), true, false) => made(RsqfSet::builder(n, rate).seed(seed).build()),
        (Some(n), true, true) => made(Rsqf::builder(n, rate).seed(seed).build()),
    }
}

pub fn empty_like(table: &Table, removable: bool) -> PyResult<Table> {
    reading!(table, filter => in_mode!(removable, filter.as_view().empty_like()))
}

/// The side of `table` that can remove.
pub fn copies(table: &mut Table) -> PyResult<&mut Copies> {
    match table {
        Either::Left(_) => Err(not_removable()),
        Either::Right(copies) => Ok(copies),
    }
}

#[cold]
pub fn not_removable() -> PyErr {
    PyTypeError::new_err(
        "this filter is not removable: keys may share one entry, so removing one could lose \
         another; make it with removable=True",
    )
}

/// Adds a key, and says whether it seemed new.
#[inline(always)]
pub fn add(table: &mut Table, hash: KeyHash) -> PyResult<bool> {
    let added = match table {
        Either::Left(set) => changing!(set, filter => filter.insert(hash)),
        Either::Right(copies) => changing!(copies, filter => {
            let is_new = !filter.contains(hash);
            filter.insert(hash).map(|()| is_new)
        }),
    };
    added?.map_err(raise)
}

pub fn add_all(table: &mut Table, hashes: &[KeyHash]) -> PyResult<()> {
    let added = either!(table, layouts => changing!(layouts, filter => filter.insert_many(hashes).map(drop)));
    added?.map_err(raise)
}

/// [`add_all`], with what a loop of [`add`] would answer.
pub fn add_and_mark(table: &mut Table, hashes: &[KeyHash], new: &mut [bool]) -> PyResult<()> {
    if let Either::Left(set) = table {
        return changing!(set, set => set.insert_and_mark(hashes, new))?.map(drop).map_err(raise);
    }
    table.check_writable()?;
    for (done, (&hash, new)) in hashes.iter().zip(new).enumerate() {
        match add(table, hash) {
            Ok(is_new) => *new = is_new,
            Err(error) => {
                return changing!(copies(table)?, filter => filter.remove_many(&hashes[..done]))
                    .and(Err(error));
            }
        }
    }
    Ok(())
}

pub fn is_blocked(table: &Table) -> bool {
    either!(table, layouts => matches!(layouts, Either::Left(Either::Left(_))))
}
