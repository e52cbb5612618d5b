//! `|` and `&`. A new filter promises the highest rate of its inputs, and one that is changed in place
//! keeps its own.

use super::Filter;
use super::table::{Table, add_all, by_size, changing, empty, empty_like, made, reading};
use crate::columns::Column;
use crate::errors::{push, raise};
use crate::shared::Shared;
use crate::stored::{Either, either, held};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use rsqf::generic::Members;
use rsqf::{Operand, ScalableRsqfView};

/// Those with a capacity, and those without.
fn operands<'a>(
    tables: &[&'a Table],
) -> (Vec<&'a dyn Operand<Members>>, Vec<ScalableRsqfView<'a>>) {
    let (mut fixed, mut growing) = (Vec::<&dyn Operand<Members>>::new(), Vec::new());
    for table in tables {
        by_size!(table,
            side => held!(side, filter => fixed.push(filter)),
            side => growing.push(held!(side, filter => filter.as_view())),
        );
    }
    (fixed, growing)
}

/// Its capacity and the length of its fingerprints, unless it has no capacity.
fn size_of(table: &Table) -> Option<(usize, u32)> {
    by_size!(table, side => Some(held!(side, f => (f.max_capacity(), f.fingerprint_bits()))), _ => None)
}

fn rate_of(table: &Table) -> f64 {
    reading!(table, filter => filter.promised_rate())
}

fn set_rate(table: &mut Table, rate: f64) -> PyResult<()> {
    // A file of version 1 may promise 100%, which nobody can ask for.
    if rate == rate_of(table) {
        return Ok(());
    }
    either!(table, sizes => changing!(sizes, filter => filter.set_rate(rate)))?.map_err(raise)
}

/// Adds the keys of `others` to `table`, within its promise.
fn merge(table: &mut Table, others: &[&Table]) -> PyResult<()> {
    let (fixed, growing) = operands(others);
    let rungs: Vec<_> = growing.iter().flat_map(|one| one.tables()).collect();
    let all = fixed.iter().copied().chain(rungs.iter().map(|rung| rung as _));
    let merged = by_size!(table,
        side => side.owned()?.merge_all(all),
        side => side.owned().map(|own| own.merge_all(&growing).and_then(|()| own.merge_all_rsqf(&fixed)))?,
    );
    merged.map_err(raise)
}

fn union(all: &[&Table], removable: bool, rate: Option<f64>) -> PyResult<Table> {
    let highest =
        all.iter().rev().max_by(|a, b| rate_of(a).total_cmp(&rate_of(b))).unwrap_or(&all[0]);
    let (rate, mut others) = (rate.unwrap_or(rate_of(highest)), all.to_vec());
    let mut united = if let Some(first) = all.iter().position(|one| size_of(one).is_none()) {
        // It starts as a copy, so that parts together are still a part.
        let first = &operands(&[others.remove(first)]).1[0];
        if removable { made(first.to_scalable()) } else { made(first.to_set()) }
    } else if all.iter().all(|one| size_of(one) == size_of(all[0])) {
        empty_like(highest, removable)
    } else {
        // Each keeps its own fingerprints, so a small one does not cut those of a large one.
        empty(None, rate, [removable, true], reading!(all[0], filter => filter.seed()))
    }?;
    set_rate(&mut united, rate)?;
    merge(&mut united, &others).map(|()| united)
}

/// What both have, at `rate`. If they have capacities it has the larger, as far as that rate allows.
fn intersection([own, other]: [&Table; 2], removable: bool, rate: f64) -> PyResult<Table> {
    let (fixed, growing) = operands(&[other]);
    macro_rules! common {
        ($side:ident, $others:ident) => {
            match (held!($side, filter => filter.as_view()), $others.first()) {
                (own, Some(other)) if removable => made(own.intersection(other)),
                (own, Some(other)) => made(own.to_set().and_then(|own| own.intersection(other))),
                (_, None) => Err(PyValueError::new_err(
                    "& needs two filters with capacities, or two without; ask both, as in \
                     f.contains(keys) & g.contains(keys)",
                )),
            }
        };
    }
    let mut common = by_size!(own, side => common!(side, fixed), side => common!(side, growing))?;
    set_rate(&mut common, rate)?;
    if let (Some((capacity, _)), Some((_, bits))) =
        (size_of(own).max(size_of(other)), size_of(&common))
    {
        let capacity = capacity.min((rate * 2f64.powi(bits as i32)) as usize);
        by_size!(&mut common, side => side.owned()?.set_max_capacity(capacity).map_err(raise)?, _ => {});
    }
    Ok(common)
}

impl Filter {
    /// A new filter, which is removable if they all are.
    fn combined(
        py: Python<'_>,
        all: &[&Filter],
        combine: impl FnOnce(&[&Table], bool) -> PyResult<Table> + Send,
    ) -> PyResult<Filter> {
        all.iter().try_for_each(|other| all[0].check_seed(other))?;
        let removable = all.iter().all(|one| one.removable);
        let shared: Vec<_> = all.iter().map(|one| &one.shared).collect();
        Shared::combine(py, &shared, |tables| combine(tables, removable)).map(Filter::of)
    }

    fn combine_in_place(
        &self,
        py: Python<'_>,
        other: &Filter,
        combine: fn(&mut Table, &Table) -> PyResult<()>,
    ) -> PyResult<()> {
        if self.removable && !other.removable {
            return Err(PyValueError::new_err(
                "a removable filter cannot take in one that is not, since removing could then \
                 lose keys; f | g and f & g give a new filter that is not removable",
            ));
        }
        self.check_seed(other)?;
        self.shared.change_by(py, &other.shared, combine)
    }

    pub(super) fn take_in(&self, py: Python<'_>, other: &Filter) -> PyResult<()> {
        self.combine_in_place(py, other, |own, other| merge(own, &[other]))
    }

    /// `other` if it is a filter, and otherwise a part of this one with those keys. For an intersection,
    /// that takes only the keys which this one `may_have`.
    pub(super) fn operand<'py>(
        &self,
        other: &Bound<'py, PyAny>,
        may_have: bool,
    ) -> PyResult<Bound<'py, Filter>> {
        if let Ok(filter) = other.cast() {
            return Ok(filter.clone());
        }
        let (py, part) = (other.py(), self.empty_like(other.py())?);
        if !may_have {
            return part.add_keys(other).and_then(|()| Bound::new(py, part));
        }
        let (column, mut kept) = (Column::new(other, self.seed)?, Vec::new());
        self.shared.scan(py, &column, |table, _, hashes| {
            let mut found =
                hashes.iter().filter(|&&hash| reading!(table, filter => filter.contains(hash)));
            found.try_for_each(|&hash| push(&mut kept, hash))
        })?;
        part.shared.write(py, |noted| noted.add(column.kinds, |table| add_all(table, &kept)))?;
        Bound::new(py, part)
    }

    fn common_with(&self, py: Python<'_>, other: &Filter) -> PyResult<Filter> {
        Filter::combined(py, &[self, other], |both, removable| {
            intersection([both[0], both[1]], removable, rate_of(both[0]).max(rate_of(both[1])))
        })
    }

    fn keep_common(&self, py: Python<'_>, other: &Filter) -> PyResult<()> {
        self.combine_in_place(py, other, |own, other| {
            let removable = matches!(own, Either::Right(_));
            intersection([own, other], removable, rate_of(own)).map(|common| *own = common)
        })
    }

    /// An empty filter with no capacity has no table whose seed a merge would compare.
    pub(super) fn check_seed(&self, other: &Filter) -> PyResult<()> {
        if self.seed == other.seed {
            return Ok(());
        }
        Err(PyValueError::new_err("the filters differ in seed; make both with the same"))
    }
}

#[pymethods]
impl Filter {
    /// Return a filter with the keys of this one and of all `others`, which are filters or keys.
    /// `|` takes two filters.
    ///
    /// It has the highest of their rates, and raises ValueError if it cannot keep that: make the
    /// parts with `empty_like`, or accept another `rate`. If they were made alike it has their
    /// capacity, or more if the keys need that. Otherwise it has no capacity. It is removable if
    /// they all are, and then has every copy in each.
    #[pyo3(signature = (*others, rate=None))]
    fn union(
        &self,
        py: Python<'_>,
        others: Vec<Bound<'_, PyAny>>,
        rate: Option<f64>,
    ) -> PyResult<Filter> {
        let others =
            others.iter().map(|other| self.operand(other, false)).collect::<PyResult<Vec<_>>>()?;
        let all: Vec<_> = [self].into_iter().chain(others.iter().map(Bound::get)).collect();
        Filter::combined(py, &all, |tables, removable| union(tables, removable, rate))
    }

    /// Return a filter of what this one and all `others` have, which are filters or keys. `&` takes
    /// two filters.
    ///
    /// It has the highest of their rates. All of the filters must have a capacity, or none.
    #[pyo3(signature = (*others))]
    fn intersection(&self, py: Python<'_>, others: Vec<Bound<'_, PyAny>>) -> PyResult<Filter> {
        let mut others = others.iter().map(|other| self.operand(other, true));
        let Some(first) = others.next() else { return self.copy(py) };
        others.try_fold(self.common_with(py, first?.get())?, |common, other| {
            common.common_with(py, other?.get())
        })
    }

    /// `intersection` in place, with each of `others` in turn. It keeps this one's rate.
    #[pyo3(signature = (*others))]
    fn intersection_update(&self, py: Python<'_>, others: Vec<Bound<'_, PyAny>>) -> PyResult<()> {
        others.iter().try_for_each(|other| self.keep_common(py, self.operand(other, true)?.get()))
    }

    fn __or__(&self, other: Bound<'_, Filter>) -> PyResult<Filter> {
        self.union(other.py(), vec![other.into_any()], None)
    }

    fn __ior__(&self, py: Python<'_>, other: &Filter) -> PyResult<()> {
        self.take_in(py, other)
    }

    fn __and__(&self, py: Python<'_>, other: &Filter) -> PyResult<Filter> {
        self.common_with(py, other)
    }

    fn __iand__(&self, py: Python<'_>, other: &Filter) -> PyResult<()> {
        self.keep_common(py, other)
    }
}
