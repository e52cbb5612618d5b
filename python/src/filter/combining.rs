//! `|` and `&`. A new filter promises the highest rate of its inputs, and one that is changed in place
//! keeps its own.

use super::{Filter, Table, empty, empty_like, fixed, fixed_set, growing, growing_set};
use crate::errors::raise;
use crate::shared::Shared;
use crate::sizing;
use crate::stored::{Either, either, held};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use rsqf::{RsqfView, ScalableRsqfView};

/// Those with a capacity, and those without.
fn views<'a>(tables: &[&'a Table]) -> (Vec<RsqfView<'a>>, Vec<ScalableRsqfView<'a>>) {
    let (mut fixed, mut growing) = (Vec::new(), Vec::new());
    for table in tables {
        by_size!(table,
            side => fixed.push(held!(side, filter => filter.as_view())),
            side => growing.push(held!(side, filter => filter.as_view())),
        );
    }
    (fixed, growing)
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
    let (mut fixed, growing) = views(others);
    by_size!(table,
        side => {
            fixed.extend(growing.iter().flat_map(|one| one.tables()));
            sizing::merge!(side.owned()?, &fixed)
        },
        side => {
            let filter = side.owned()?;
            filter.merge_all(&growing).and_then(|()| filter.merge_all_rsqf(&fixed)).map_err(raise)
        },
    )
}

fn union(all: &[&Table], removable: bool, rate: Option<f64>) -> PyResult<Table> {
    let highest = all.iter().max_by(|a, b| rate_of(a).total_cmp(&rate_of(b))).unwrap_or(&all[0]);
    let (rate, mut others) = (rate.unwrap_or(rate_of(highest)), all.to_vec());
    let (sized, grown) = views(all);
    let first_grown = all.iter().position(|one| by_size!(one, _ => false, _ => true));
    let size = |filter: &RsqfView<'_>| (filter.max_capacity(), filter.fingerprint_bits());
    let mut united = if let Some(first) = first_grown {
        // It starts as a copy, so that parts together are still a part.
        others.remove(first);
        if removable { growing(grown[0].to_scalable()) } else { growing_set(grown[0].to_set()) }
    } else if sized.iter().all(|one| size(one) == size(&sized[0])) {
        empty_like(highest, removable)
    } else {
        // Each keeps its own fingerprints, so a small one does not cut those of a large one.
        empty(None, rate, removable, sized[0].seed())
    }?;
    set_rate(&mut united, rate)?;
    merge(&mut united, &others).map(|()| united)
}

/// What both have, at `rate`. If they have capacities it has the larger, as far as that rate allows.
fn intersection(both: &[&Table], removable: bool, rate: f64) -> PyResult<Table> {
    let (sized, others) = views(both);
    let mut common = match (&sized[..], &others[..]) {
        ([a, b], _) if removable => fixed(a.intersection(b)),
        ([a, b], _) => fixed_set(a.to_set().and_then(|a| a.intersection(b))),
        (_, [a, b]) if removable => growing(a.intersection(b)),
        (_, [a, b]) => growing_set(a.to_set().and_then(|a| a.intersection(b))),
        _ => Err(PyValueError::new_err(
            "& needs two filters with capacities, or two without; ask both, as in \
             f.contains(keys) & g.contains(keys)",
        )),
    }?;
    set_rate(&mut common, rate)?;
    let capacity = sized.iter().map(RsqfView::max_capacity).fold(0, usize::max);
    by_size!(&mut common,
        side => {
            let filter = side.owned()?;
            let room = sizing::room(rate, filter.fingerprint_bits());
            filter.set_max_capacity(capacity.min(room).max(filter.len())).map_err(raise)?;
        },
        _ => {},
    );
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
        py.detach(|| Shared::read_all(&shared, |tables| combine(tables, removable))).map(Filter::of)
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

    /// An empty filter with no capacity has no table whose seed a merge would compare.
    fn check_seed(&self, other: &Filter) -> PyResult<()> {
        if self.seed == other.seed {
            return Ok(());
        }
        Err(PyValueError::new_err("the filters differ in seed; make both with the same"))
    }
}

#[pymethods]
impl Filter {
    /// Return a filter with the keys of this one and of all `others`. `|` takes two.
    ///
    /// It has the highest of their rates, and raises ValueError if it cannot keep that: make the
    /// parts with `empty_like`, or accept another `rate`. If they were made alike it has their
    /// capacity, or more if the keys need that. Otherwise it has no capacity. It is removable if
    /// they all are, and then has every copy in each.
    #[pyo3(signature = (*others, rate=None))]
    fn union(
        &self,
        py: Python<'_>,
        others: Vec<Bound<'_, Filter>>,
        rate: Option<f64>,
    ) -> PyResult<Filter> {
        let all: Vec<_> = [self].into_iter().chain(others.iter().map(Bound::get)).collect();
        Filter::combined(py, &all, |tables, removable| union(tables, removable, rate))
    }

    fn __or__(&self, other: Bound<'_, Filter>) -> PyResult<Filter> {
        self.union(other.py(), vec![other], None)
    }

    fn __ior__(&self, py: Python<'_>, other: &Filter) -> PyResult<()> {
        self.combine_in_place(py, other, |own, other| merge(own, &[other]))
    }

    fn __and__(&self, py: Python<'_>, other: &Filter) -> PyResult<Filter> {
        Filter::combined(py, &[self, other], |both, removable| {
            intersection(both, removable, rate_of(both[0]).max(rate_of(both[1])))
        })
    }

    fn __iand__(&self, py: Python<'_>, other: &Filter) -> PyResult<()> {
        self.combine_in_place(py, other, |own, other| {
            let removable = matches!(own, Either::Right(_));
            intersection(&[own, other], removable, rate_of(own)).map(|common| *own = common)
        })
    }
}
