//! The class `Filter`.

use crate::columns::Column;
use crate::errors::{raise, whole};
use crate::keys;
use crate::shared::Shared;
use crate::stored::{Either, Fixed, Growing, Held, either, held, stored_methods};
use numpy::PyArray1;
use pyo3::exceptions::{PyKeyError, PyTypeError};
use pyo3::prelude::*;
use rsqf::{Rsqf, ScalableRsqf};

type Table = Either<Fixed, Growing>;

macro_rules! reading {
    ($table:expr, $filter:ident => $call:expr) => {
        either!($table, side => held!(side, $filter => $call))
    };
}

macro_rules! changing {
    ($table:expr, $filter:ident => $call:expr) => {
        either!($table, side => side.owned().map(|$filter| $call))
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

impl Filter {
    pub fn of(table: Table, removable: bool) -> Self {
        let seed = reading!(&table, filter => filter.seed());
        Filter { shared: Shared::new(table), seed, removable }
    }

    fn like(&self, table: Table) -> Self {
        Filter::of(table, self.removable)
    }

    fn is_removable(&self) -> bool {
        self.removable
    }

    fn check_removable(&self) -> PyResult<()> {
        if self.removable {
            return Ok(());
        }
        Err(PyTypeError::new_err(
            "this filter is not removable: keys may share one entry, so removing one could lose \
             another; make it with removable=True",
        ))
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
        let seed = whole("seed", seed)?;
        let table = match capacity {
            Some(capacity) => {
                let builder = Rsqf::builder(whole("capacity", capacity)?, rate).seed(seed);
                py.detach(|| builder.build()).map(Held::Owned).map(Either::Left)
            }
            None => {
                ScalableRsqf::builder(rate).seed(seed).build().map(Held::Owned).map(Either::Right)
            }
        };
        Ok(Filter::of(table.map_err(raise)?, removable))
    }

    /// For `rsqf.dask`: a filter that starts small, with fingerprints for the whole `capacity`.
    #[staticmethod]
    fn _part(capacity: usize, rate: f64, seed: i128) -> PyResult<Self> {
        let builder = Rsqf::builder(0, rate).grow_to(capacity).seed(whole("seed", seed)?);
        Ok(Filter::of(Either::Left(Held::Owned(builder.build().map_err(raise)?)), false))
    }

    /// For `rsqf.dask`: take the least memory that has this rate.
    fn _shrink(&self, py: Python<'_>, rate: f64) -> PyResult<()> {
        self.shared.write_long(py, |table| match table {
            Either::Left(fixed) => crate::sizing::shrink!(fixed.owned()?, len, rate),
            Either::Right(growing) => growing.owned()?.shrink_to_fit().map_err(raise),
        })
    }

    /// Add a key, and return True unless it seemed to be there already.
    ///
    /// Of many threads that add one new key, exactly one gets True.
    #[pyo3(signature = (key, /))]
    fn add(&self, key: &Bound<'_, PyAny>) -> PyResult<bool> {
        let (hash, removable) = (keys::hash(key, self.seed)?, self.removable);
        self.shared.write(key.py(), move |table| {
            let added = changing!(table, filter => {
                let is_new = !filter.contains_hash(hash);
                if is_new || removable { filter.insert_hash(hash).map(|()| is_new) } else { Ok(false) }
            });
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
            if !self.removable
                && shared.read(py, |table| adding::suits_sorting(table, column.len()))
            {
                let hashes = py.detach(|| column.hashes())?;
                return shared.write_long(py, |table| adding::insert_by_sorting(table, hashes));
            }
            shared.update(py, column, |table, _, hashes| {
                adding::insert(table, hashes, self.removable)
            })
        })
    }

    fn __contains__(&self, key: &Bound<'_, PyAny>) -> PyResult<bool> {
        let hash = keys::hash(key, self.seed)?;
        Ok(self.shared.read(key.py(), move |table| reading!(table, f => f.contains_hash(hash))))
    }

    /// Return a NumPy array of bool: whether each key of an iterable or a column may be present.
    fn contains<'py>(&self, keys: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyArray1<bool>>> {
        self.shared.ask(
            keys.py(),
            &Column::new(keys, self.seed)?,
            |table, hashes, found| reading!(table, filter => filter.contains_hashes(hashes, found)),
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
        self.check_removable()?;
        let hash = keys::hash(key, self.seed)?;
        self.shared.write(key.py(), |table| changing!(table, filter => filter.remove_hash(hash)))
    }

    /// `discard` each key of an iterable or a column, and return how many copies went.
    fn discard_many(&self, keys: &Bound<'_, PyAny>) -> PyResult<usize> {
        self.check_removable()?;
        let mut removed = 0;
        Column::in_batches(keys, self.seed, |column| {
            self.shared.update(keys.py(), column, |table, _, hashes| {
                changing!(table, filter => removed += filter.remove_hashes(hashes))
            })
        })?;
        Ok(removed)
    }

    /// Remove every key.
    fn clear(&self, py: Python<'_>) -> PyResult<()> {
        self.shared.write_long(py, |table| changing!(table, filter => filter.clear()))
    }

    fn __len__(&self, py: Python<'_>) -> usize {
        self.shared.read(py, |table| reading!(table, filter => filter.len()))
    }

    /// The most keys that it takes, or None if it grows without limit.
    #[getter]
    fn capacity(&self, py: Python<'_>) -> Option<usize> {
        self.shared.read(py, |table| match table {
            Either::Left(fixed) => Some(held!(fixed, filter => filter.max_capacity())),
            Either::Right(_) => None,
        })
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
