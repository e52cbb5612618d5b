//! `|` and `&`. Neither cuts a fingerprint, so neither can ruin a filter's rate.

use super::{Filter, Table};
use crate::errors::raise;
use crate::shared::Shared;
use crate::sizing;
use crate::stored::{Either, Held, held};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use rsqf::{Error, Rsqf, RsqfView, ScalableRsqf, ScalableRsqfView};

/// Those with a capacity, and those without.
fn views<'a>(tables: &[&'a Table]) -> (Vec<RsqfView<'a>>, Vec<ScalableRsqfView<'a>>) {
    let (mut fixed, mut growing) = (Vec::new(), Vec::new());
    for table in tables {
        match table {
            Either::Left(side) => fixed.push(held!(side, filter => filter.as_view())),
            Either::Right(side) => growing.push(held!(side, filter => filter.as_view())),
        }
    }
    (fixed, growing)
}

fn union(tables: &[&Table], keep_copies: bool) -> PyResult<Table> {
    let (fixed, growing) = views(tables);
    let size = |filter: &RsqfView<'_>| (filter.max_capacity(), filter.fingerprint_bits());
    let united = if growing.is_empty() && fixed.iter().all(|one| size(one) == size(&fixed[0])) {
        union_of_like(&fixed, keep_copies).map(Held::Owned).map(Either::Left)
    } else {
        union_of_unlike(&fixed, &growing, keep_copies).map(Held::Owned).map(Either::Right)
    };
    united.map_err(raise)
}

fn union_of_like(all: &[RsqfView<'_>], keep_copies: bool) -> Result<Rsqf, Error> {
    let mut united = all[0].empty_like()?;
    if keep_copies { united.merge_all(all) } else { united.union_with(all) }?;
    let capacities: Vec<_> = all.iter().map(RsqfView::max_capacity).collect();
    let capacity = sizing::after_merge(united.len(), &capacities, united.fingerprint_bits());
    united.set_max_capacity(capacity).map(|()| united)
}

fn union_of_unlike(
    fixed: &[RsqfView<'_>],
    growing: &[ScalableRsqfView<'_>],
    keep_copies: bool,
) -> Result<ScalableRsqf, Error> {
    use rsqf_core::sizing::{MAX_RATE, share};
    let mut united = match growing.first() {
        Some(first) => first.empty_like()?,
        None => {
            let when_full =
                |one: &RsqfView<'_>| share(one.max_capacity().max(1), one.fingerprint_bits());
            let rate = fixed.iter().map(when_full).fold(MAX_RATE, f64::min);
            ScalableRsqf::builder(rate).seed(fixed[0].seed()).build()?
        }
    };
    if keep_copies {
        united.merge_all(growing)?;
        united.merge_all_rsqf(fixed)?;
    } else {
        united.union_with_rsqf(
            fixed.iter().cloned().chain(growing.iter().flat_map(|one| one.tables())),
        )?;
        // An empty one has no table whose seed would have been compared.
        if growing.iter().any(|one| one.seed() != united.seed()) {
            return Err(rsqf_core::error::different_seeds());
        }
    }
    Ok(united)
}

fn intersection(both: &[&Table]) -> PyResult<Table> {
    let [left, right] = &views(both).0[..] else {
        return Err(PyValueError::new_err(
            "& needs two filters with capacities, and one of these has none; ask both, as in \
             f.contains(keys) & g.contains(keys)",
        ));
    };
    let mut common = left.intersection(right).map_err(raise)?;
    let kept =
        [left, right].into_iter().filter(|one| one.fingerprint_bits() == common.fingerprint_bits());
    let capacity = kept.map(RsqfView::max_capacity).fold(common.len(), usize::max);
    common.set_max_capacity(capacity).map_err(raise)?;
    Ok(Either::Left(Held::Owned(common)))
}

impl Filter {
    /// A new filter, which is removable if they all are.
    fn combined(
        py: Python<'_>,
        all: &[&Filter],
        combine: fn(&[&Table], bool) -> PyResult<Table>,
    ) -> PyResult<Filter> {
        let removable = all.iter().all(|one| one.removable);
        let shared: Vec<_> = all.iter().map(|one| &one.shared).collect();
        let table = py.detach(|| Shared::read_all(&shared, |tables| combine(tables, removable)))?;
        Ok(Filter::of(table, removable))
    }

    fn combine_in_place(
        &self,
        py: Python<'_>,
        other: &Filter,
        combine: fn(&[&Table], bool) -> PyResult<Table>,
    ) -> PyResult<()> {
        if self.removable && !other.removable {
            return Err(PyValueError::new_err(
                "a removable filter cannot take in one that is not, since removing could then \
                 lose keys; f | g and f & g give a new filter that is not removable",
            ));
        }
        self.shared.replace(py, |own| {
            Shared::read_all(&[&other.shared], |other| combine(&[own, other[0]], self.removable))
        })
    }
}

#[pymethods]
impl Filter {
    /// Return a filter with the keys of this one and of all `others`, in one pass. `|` takes two.
    ///
    /// Its rate is at most the sum of theirs. If they were made alike it has their capacity, or
    /// the sum of their capacities if the keys need that. Otherwise it has no capacity. It is
    /// removable if they all are, and then has every copy in each. One with a capacity raises
    /// `ValueError` past a rate of 25%.
    #[pyo3(signature = (*others))]
    fn union(&self, py: Python<'_>, others: Vec<Bound<'_, Filter>>) -> PyResult<Filter> {
        let all: Vec<_> = [self].into_iter().chain(others.iter().map(Bound::get)).collect();
        Filter::combined(py, &all, union)
    }

    fn __or__(&self, py: Python<'_>, other: &Filter) -> PyResult<Filter> {
        Filter::combined(py, &[self, other], union)
    }

    fn __ior__(&self, py: Python<'_>, other: &Filter) -> PyResult<()> {
        self.combine_in_place(py, other, union)
    }

    fn __and__(&self, py: Python<'_>, other: &Filter) -> PyResult<Filter> {
        Filter::combined(py, &[self, other], |both, _| intersection(both))
    }

    fn __iand__(&self, py: Python<'_>, other: &Filter) -> PyResult<()> {
        self.combine_in_place(py, other, |both, _| intersection(both))
    }
}
