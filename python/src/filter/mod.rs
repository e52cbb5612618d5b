//! The class `Filter`.

use crate::columns::Column;
use crate::errors::{raise, whole};
use crate::keys;
use crate::shared::Shared;
use crate::stored::{
    Either, Fixed, FixedSet, Growing, GrowingSet, Held, either, held, stored_methods,
};
use numpy::PyArray1;
use pyo3::exceptions::{PyKeyError, PyTypeError};
use pyo3::prelude::*;
use rsqf::{Error, Rsqf, RsqfSet, ScalableRsqf, ScalableRsqfSet};

/// A set, or a filter that is removable. Each has a capacity, or grows.
type Table = Either<Either<FixedSet, GrowingSet>, Either<Fixed, Growing>>;

macro_rules! reading {
    ($table:expr, $filter:ident => $call:expr) => {
        either!($table, sizes => either!(sizes, side => held!(side, $filter => $call)))
    };
}

/// Changes a set, or a removable filter, of either size.
macro_rules! changing {
    ($sizes:expr, $filter:ident => $call:expr) => {
        either!($sizes, side => side.owned().map(|$filter| $call))
    };
}

/// Runs one call if the table has a capacity, and another if it has none.
macro_rules! by_size {
    ($table:expr, $fixed:pat => $with:expr, $growing:pat => $without:expr $(,)?) => {
        either!($table, sizes => match sizes {
            Either::Left($fixed) => $with,
            Either::Right($growing) => $without,
        })
    };
}

// After the macros, which they use.
mod adding;
mod combining;

/// A compact set that may say "yes" wrongly, at a rate you choose, and never says "no" wrongly.
///
/// It holds `capacity` keys, and then raises OverflowError. With no capacity it grows without
/// limit, and is somewhat larger and slower. An absent key seems present with a chance of at most
/// `rate`. A `removable` filter keeps a copy for each `add`, which `remove` takes out again.
/// Filters combine only if they have one `seed`; make it a secret if keys come from strangers.
///
/// Keys are numbers, strings, bytes, None, dates and times, UUIDs, IP addresses, and tuples of
/// those. Threads may share a filter.
///
/// >>> seen = rsqf.Filter(1000, rate=0.001)
/// >>> seen.update(["ada", "grace"])
/// >>> "ada" in seen, seen.contains(["grace", "edsger"]).tolist()
/// (True, [True, False])
#[pyclass(module = "rsqf", frozen, weakref)]
pub struct Filter {
    shared: Shared<Table>,
    /// The seed that keys are hashed with.
    #[pyo3(get)]
    seed: u64,
    /// Whether it keeps a copy for each `add`, and so allows `remove`.
    #[pyo3(get)]
    removable: bool,
}

stored_methods!(Filter);

fn fixed(filter: Result<Rsqf, Error>) -> PyResult<Table> {
    Ok(Either::Right(Either::Left(Held::Owned(filter.map_err(raise)?))))
}

fn fixed_set(filter: Result<RsqfSet, Error>) -> PyResult<Table> {
    Ok(Either::Left(Either::Left(Held::Owned(filter.map_err(raise)?))))
}

fn growing(filter: Result<ScalableRsqf, Error>) -> PyResult<Table> {
    Ok(Either::Right(Either::Right(Held::Owned(filter.map_err(raise)?))))
}

fn growing_set(filter: Result<ScalableRsqfSet, Error>) -> PyResult<Table> {
    Ok(Either::Left(Either::Right(Held::Owned(filter.map_err(raise)?))))
}

fn empty(capacity: Option<usize>, rate: f64, removable: bool, seed: u64) -> PyResult<Table> {
    match (capacity, removable) {
        (Some(capacity), true) => fixed(Rsqf::builder(capacity, rate).seed(seed).build()),
        (Some(capacity), false) => fixed_set(RsqfSet::builder(capacity, rate).seed(seed).build()),
        (None, true) => growing(ScalableRsqf::builder(rate).seed(seed).build()),
        (None, false) => growing_set(ScalableRsqfSet::builder(rate).seed(seed).build()),
    }
}

fn empty_like(table: &Table, removable: bool) -> PyResult<Table> {
    by_size!(table,
        side => match held!(side, filter => filter.as_view().empty_like()) {
            empty if removable => fixed(empty),
            empty => fixed_set(empty.and_then(Rsqf::into_set)),
        },
        side => match held!(side, filter => filter.as_view().empty_like()) {
            empty if removable => growing(empty),
            empty => growing_set(empty.and_then(ScalableRsqf::into_set)),
        },
    )
}

/// The side of `table` that can remove.
fn copies(table: &mut Table) -> PyResult<&mut Either<Fixed, Growing>> {
    match table {
        Either::Left(_) => Err(not_removable()),
        Either::Right(copies) => Ok(copies),
    }
}

#[cold]
fn not_removable() -> PyErr {
    PyTypeError::new_err(
        "this filter is not removable: keys may share one entry, so removing one could lose \
         another; make it with removable=True",
    )
}

impl Filter {
    pub fn of(table: Table) -> Self {
        let seed = reading!(&table, filter => filter.seed());
        Filter { removable: matches!(table, Either::Right(_)), shared: Shared::new(table), seed }
    }

    fn is_removable(&self) -> bool {
        self.removable
    }
}

#[pymethods]
impl Filter {
    #[new]
    #[pyo3(signature = (capacity=None, rate=0.01, *, removable=false, seed=0))]
    fn new(
        py: Python<'_>,
        capacity: Option<i128>,
        rate: f64,
        removable: bool,
        seed: i128,
    ) -> PyResult<Self> {
        let capacity = capacity.map(|capacity| whole("capacity", capacity)).transpose()?;
        let seed = whole("seed", seed)?;
        py.detach(|| empty(capacity, rate, removable, seed)).map(Filter::of)
    }

    /// For `rsqf.dask`: a filter that starts small, with fingerprints for the whole `capacity`.
    #[staticmethod]
    fn _part(capacity: usize, rate: f64, seed: i128) -> PyResult<Self> {
        let builder = RsqfSet::builder(0, rate).grow_to(capacity).seed(whole("seed", seed)?);
        fixed_set(builder.build()).map(Filter::of)
    }

    /// For `rsqf.dask`: take the least memory that has this rate.
    fn _shrink(&self, py: Python<'_>, rate: f64) -> PyResult<()> {
        self.shared.write_long(py, |table| {
            by_size!(table,
                side => crate::sizing::shrink!(side.owned()?, rate),
                side => side.owned()?.shrink_to_fit().map_err(raise),
            )
        })
    }

    /// Return an empty part: a filter that merges into this one, and with other parts, at its rate.
    ///
    /// It starts small, and grows as keys come.
    fn empty_like(&self, py: Python<'_>) -> PyResult<Filter> {
        self.shared.read(py, |table| empty_like(table, self.removable)).map(Filter::of)
    }

    /// Add a key, and return True unless it seemed to be there already.
    ///
    /// Of many threads that add one new key, exactly one gets True.
    #[pyo3(signature = (key, /))]
    fn add(&self, key: &Bound<'_, PyAny>) -> PyResult<bool> {
        let hash = keys::hash(key, self.seed)?;
        self.shared.write(key.py(), move |table| {
            let added = match table {
                Either::Left(set) => changing!(set, filter => filter.insert(hash)),
                Either::Right(copies) => changing!(copies, filter => {
                    let is_new = !filter.contains(hash);
                    filter.insert(hash).map(|()| is_new)
                }),
            };
            added?.map_err(raise)
        })
    }

    /// Add the keys of an iterable, or of a NumPy, pandas, Polars or Arrow column.
    ///
    /// If it fails or is interrupted, none is added. Only an iterable of over 2**24 keys is added
    /// in batches of that size, each whole or not at all.
    fn update(&self, keys: &Bound<'_, PyAny>) -> PyResult<()> {
        let (py, shared) = (keys.py(), &self.shared);
        Column::in_batches(keys, self.seed, |column| {
            if shared.read(py, |table| adding::suits_sorting(table, column.len())) {
                let hashes = py.detach(|| column.hashes())?;
                return shared.write_long(py, |table| adding::insert_by_sorting(table, hashes));
            }
            shared.update(py, column, |table, _, hashes| adding::insert(table, hashes))
        })
    }

    fn __contains__(&self, key: &Bound<'_, PyAny>) -> PyResult<bool> {
        let hash = keys::hash(key, self.seed)?;
        Ok(self.shared.read(key.py(), move |table| reading!(table, f => f.contains(hash))))
    }

    /// Return a NumPy array of bool: whether each key of an iterable or a column may be present.
    fn contains<'py>(&self, keys: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyArray1<bool>>> {
        self.shared.ask(
            keys.py(),
            &Column::new(keys, self.seed)?,
            |table, hashes, found| reading!(table, filter => filter.contains_many(hashes, found)),
        )
    }

    /// Remove one copy of a key from a removable filter. Raise KeyError if there is none.
    ///
    /// Remove only what you added. Any other key may take the entry of one that you did add.
    #[pyo3(signature = (key, /))]
    fn remove(&self, key: &Bound<'_, PyAny>) -> PyResult<()> {
        if self.discard(key)? { Ok(()) } else { Err(PyKeyError::new_err((key.clone().unbind(),))) }
    }

    /// As `remove`, but return whether there was a copy.
    #[pyo3(signature = (key, /))]
    fn discard(&self, key: &Bound<'_, PyAny>) -> PyResult<bool> {
        let hash = keys::hash(key, self.seed)?;
        self.shared
            .write(key.py(), |table| changing!(copies(table)?, filter => filter.remove(hash)))
    }

    /// `discard` each key of an iterable or a column, and return how many copies went.
    fn discard_many(&self, keys: &Bound<'_, PyAny>) -> PyResult<usize> {
        if !self.removable {
            return Err(not_removable());
        }
        let mut removed = 0;
        Column::in_batches(keys, self.seed, |column| {
            self.shared.update(keys.py(), column, |table, _, hashes| {
                changing!(copies(table)?, filter => removed += filter.remove_many(hashes))
            })
        })?;
        Ok(removed)
    }

    /// Remove every key.
    fn clear(&self, py: Python<'_>) -> PyResult<()> {
        self.shared
            .write_long(py, |table| either!(table, sizes => changing!(sizes, f => f.clear())))
    }

    fn __len__(&self, py: Python<'_>) -> usize {
        self.shared.read(py, |table| reading!(table, filter => filter.len()))
    }

    /// The most keys that it takes, or None if it grows without limit.
    #[getter]
    fn capacity(&self, py: Python<'_>) -> Option<usize> {
        self.shared.read(
            py,
            |table| by_size!(table, side => Some(held!(side, f => f.max_capacity())), _ => None),
        )
    }

    /// The rate that it was asked for, which it keeps whatever is added or merged.
    #[getter]
    fn rate(&self, py: Python<'_>) -> f64 {
        self.shared.read(py, |table| reading!(table, filter => filter.promised_rate()))
    }

    /// The chance that an absent key seems present, with the keys that it has now.
    #[getter]
    fn false_positive_rate(&self, py: Python<'_>) -> f64 {
        self.shared.read(py, |table| reading!(table, filter => filter.false_positive_rate()))
    }

    fn __repr__(&self, py: Python<'_>) -> String {
        let capacity = self.capacity(py).map_or("None".into(), |capacity| capacity.to_string());
        let removable = if self.removable { " removable" } else { "" };
        format!("<rsqf.Filter len={} capacity={capacity}{removable}>", self.__len__(py))
    }
}
