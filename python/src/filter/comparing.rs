//! `==`, `<=` and their like, for filters of any layouts.

use super::Filter;
use super::table::{Table, by_size, is_blocked, reading};
use crate::columns::Column;
use crate::lock::Lock;
use crate::stored::{Either, Stored, either, held};
use pyo3::prelude::*;
use rsqf::Fingerprint;

/// The fingerprints of one table, ascending, and their length.
type Listed<'t> = (u32, Box<dyn Iterator<Item = u64> + 't>);

fn listed(table: &Table) -> Vec<Listed<'_>> {
    by_size!(table,
        side => held!(side, f => vec![(f.fingerprint_bits(), Box::new(f.fingerprints().map(Fingerprint::to_bits)) as _)]),
        side => held!(side, f => Vec::from_iter(f.tables().map(|rung| {
            (rung.fingerprint_bits(), Box::new(rung.into_iter().map(Fingerprint::to_bits)) as _)
        }))),
    )
}

/// Whether both hold the same.
pub fn equal(left: &Table, right: &Table) -> bool {
    let settings = |table: &Table| {
        let is_growing = by_size!(table, _ => false, _ => true);
        (reading!(table, filter => filter.seed()), matches!(table, Either::Left(_)), is_growing)
    };
    if is_blocked(left) == is_blocked(right) {
        return left.equals(right);
    }
    let mut pairs = listed(left).into_iter().zip(listed(right));
    settings(left) == settings(right) && pairs.all(|(a, b)| a.0 == b.0 && a.1.eq(b.1))
}

/// Whether each fingerprint of `part` agrees with one of `whole`, as far as the shorter of the two goes.
fn is_within(part: &Table, whole: &Table) -> bool {
    listed(part).into_iter().all(|(bits, mut own)| {
        let tables = listed(whole).into_iter();
        let mut others =
            Vec::from_iter(tables.map(|(len, all)| (64 - len.min(bits), all.peekable())));
        own.all(|own| {
            others.iter_mut().any(|(cut, theirs)| {
                while theirs.next_if(|next| next >> *cut < own >> *cut).is_some() {}
                theirs.peek().is_some_and(|next| next >> *cut == own >> *cut)
            })
        })
    })
}

#[pymethods]
impl Filter {
    /// Return whether every key of this filter may be in `other`, which is a filter or keys. False is
    /// always right. `<=` takes a filter.
    #[pyo3(signature = (other, /))]
    fn issubset(&self, other: &Bound<'_, PyAny>) -> PyResult<bool> {
        self.__le__(other.py(), self.operand(other, true)?.get())
    }

    /// Return whether every key of `other`, which is a filter or keys, may be in this one. False is
    /// always right. `>=` takes a filter.
    #[pyo3(signature = (other, /))]
    fn issuperset(&self, other: &Bound<'_, PyAny>) -> PyResult<bool> {
        if let Ok(filter) = other.cast::<Filter>() {
            return self.__ge__(other.py(), filter.get());
        }
        let mut has_all = true;
        self.shared.scan(other.py(), &Column::new(other, self.seed)?, |table, _, hashes| {
            has_all = has_all
                && hashes.iter().all(|hash| reading!(table, filter => filter.contains(hash)));
            Ok(())
        })?;
        Ok(has_all)
    }

    fn __le__(&self, py: Python<'_>, other: &Filter) -> PyResult<bool> {
        self.check_seed(other)?;
        Lock::read_all(py, &[&self.shared, &other.shared], |both| {
            Ok(is_within(&both[0].table, &both[1].table))
        })
    }

    fn __ge__(&self, py: Python<'_>, other: &Filter) -> PyResult<bool> {
        other.__le__(py, self)
    }

    fn __lt__(&self, py: Python<'_>, other: &Filter) -> PyResult<bool> {
        Ok(self.__le__(py, other)? && !self.__ge__(py, other)?)
    }

    fn __gt__(&self, py: Python<'_>, other: &Filter) -> PyResult<bool> {
        other.__lt__(py, self)
    }

    fn __eq__(&self, py: Python<'_>, other: &Filter) -> PyResult<bool> {
        Lock::read_all(py, &[&self.shared, &other.shared], |both| {
            Ok(equal(&both[0].table, &both[1].table))
        })
    }
}
