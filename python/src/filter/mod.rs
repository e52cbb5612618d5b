//! The class `Filter`.

mod combining;
mod comparing;
mod table;

pub use table::Layouts;

use crate::columns::{Column, answers, next_answers};
use crate::errors::Whole;
use crate::keys;
use crate::kinds::Kinds;
use crate::refusals::{NO_DIFFERENCE, NO_KEYS, refuse};
use crate::shared::{Noted, Shared};
use crate::stored::{Either, either, held, stored_methods};
use numpy::PyArray1;
use pyo3::exceptions::PyKeyError;
use pyo3::prelude::*;
use rsqf::RsqfSet;
use table::{Table, by_size, changing, copies, reading};

/// A compact set that may say "yes" wrongly, at a rate you choose, and never says "no" wrongly.
///
/// It holds `capacity` keys, and then raises OverflowError. With no capacity it grows without
/// limit, and is somewhat larger and slower. An absent key seems present with a chance of at most
/// `rate`. A `removable` filter keeps a copy for each `add`, which `remove` takes out again.
/// A `compact` one takes up to a fifth less memory, and is slower.
/// Filters combine only if they have one `seed`; make it a secret if keys come from strangers.
///
/// Keys are numbers, strings, bytes, None, dates and times, UUIDs, IP addresses, and tuples of
/// those, such as the rows of a table. Threads may share a filter.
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

stored_methods!(Filter, |filter| filter.removable);

refuse! { Filter:
    NO_KEYS => pop;
    NO_DIFFERENCE => difference difference_update symmetric_difference symmetric_difference_update
        [__sub__ "-" __xor__ "^"];
    "large filters share fingerprints by chance; ask about the keys, as in f.contains(keys).any()" => isdisjoint;
}

impl Filter {
    pub fn of(noted: Noted<Table>) -> Self {
        let seed = reading!(&noted.table, filter => filter.seed());
        Filter {
            removable: matches!(noted.table, Either::Right(_)),
            shared: Shared::new(noted),
            seed,
        }
    }

    fn add_keys(&self, keys: &Bound<'_, PyAny>) -> PyResult<()> {
        Column::in_batches(keys, self.seed, |column| {
            self.shared.update(keys.py(), (column, column.kinds), |table, _, hashes| {
                table::add_all(table, hashes)
            })
        })
    }
}

#[pymethods]
impl Filter {
    #[new]
    #[pyo3(
        signature = (capacity=None, rate=0.01, *, removable=false, compact=false, seed=Whole::of(0)),
        text_signature = "(capacity=None, rate=0.01, *, removable=False, compact=False, seed=0)"
    )]
    fn new(
        py: Python<'_>,
        capacity: Option<Whole>,
        rate: f64,
        removable: bool,
        compact: bool,
        seed: Whole,
    ) -> PyResult<Self> {
        let capacity = capacity.map(|capacity| capacity.named("capacity")).transpose()?;
        let seed = seed.named("seed")?;
        let table = py.detach(|| table::empty(capacity, rate, [removable, compact], seed))?;
        Ok(Filter::of(Noted::empty(table)))
    }

    /// For `rsqf.dask`: a compact filter that starts small, with fingerprints for the whole `capacity`.
    #[staticmethod]
    fn _part(capacity: usize, rate: f64, seed: Whole) -> PyResult<Self> {
        let builder = RsqfSet::builder(0, rate).grow_to(capacity).seed(seed.named("seed")?);
        table::made(builder.build()).map(Noted::empty).map(Filter::of)
    }

    /// Return an empty part: a filter that merges into this one, and with other parts, at its rate.
    ///
    /// It starts small, and grows as keys come.
    fn empty_like(&self, py: Python<'_>) -> PyResult<Filter> {
        let part = self.shared.get(py, |table| table::empty_like(table, self.removable))??;
        Ok(Filter::of(Noted::empty(part)))
    }

    /// Add a key, and return True unless it seemed to be there already.
    ///
    /// Of many threads that add one new key, exactly one gets True.
    #[pyo3(signature = (key, /))]
    fn add(&self, key: &Bound<'_, PyAny>) -> PyResult<bool> {
        let (hash, kind) = keys::hash(key, self.seed)?;
        self.shared.write(key.py(), move |noted| noted.add(kind, |table| table::add(table, hash)))
    }

    /// Add the keys of an iterable, of a NumPy, pandas, Polars or Arrow column, or of another filter.
    /// The keys of a table are its rows, as tuples.
    ///
    /// If it fails or is interrupted, none is added. Only an iterable of over 2**24 keys is added
    /// in batches of that size, each whole or not at all. Each of `more` is then added in turn.
    #[pyo3(signature = (keys, *more))]
    fn update(
        &self,
        py: Python<'_>,
        keys: Bound<'_, PyAny>,
        more: Vec<Bound<'_, PyAny>>,
    ) -> PyResult<()> {
        [&keys].into_iter().chain(&more).try_for_each(|keys| match keys.cast::<Filter>() {
            Ok(other) => self.take_in(py, other.get()),
            Err(_) => self.add_keys(keys),
        })
    }

    /// `update`, which returns a NumPy array of bool: whether each key was new, as `add` would say.
    ///
    /// So of equal keys only the first is new. It adds all or none. Like `contains`, it refuses keys
    /// that are all of other kinds than the filter's.
    fn add_many<'py>(&self, keys: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyArray1<bool>>> {
        let column = Column::new(keys, self.seed)?;
        self.shared.check_kinds(keys.py(), &column)?;
        let mut new = answers(column.len())?;
        self.shared.update(keys.py(), (&column, column.kinds), |table, _, hashes| {
            table::add_and_mark(table, hashes, next_answers(&mut new, hashes.len()))
        })?;
        Ok(PyArray1::from_vec(keys.py(), new))
    }

    fn __contains__(&self, key: &Bound<'_, PyAny>) -> PyResult<bool> {
        let (hash, _) = keys::hash(key, self.seed)?;
        self.shared.get(key.py(), move |table| reading!(table, filter => filter.contains(hash)))
    }

    /// Return a NumPy array of bool: whether each key of an iterable, a column or a table may be
    /// present. Given a Polars expression, return one, which asks the filter when it is run.
    ///
    /// Raise TypeError if none is of a kind that the filter was given, such as text for UUIDs.
    fn contains<'py>(
        this: &Bound<'py, Self>,
        keys: &Bound<'py, PyAny>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let Filter { shared, seed, .. } = this.get();
        shared.ask(
            (this, "contains"),
            (keys, *seed),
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
        let (hash, _) = keys::hash(key, self.seed)?;
        self.shared.write(
            key.py(),
            |noted| changing!(copies(&mut noted.table)?, filter => filter.remove(hash)),
        )
    }

    /// `discard` each key of an iterable, a column or a table, and return how many copies went.
    fn discard_many(&self, keys: &Bound<'_, PyAny>) -> PyResult<usize> {
        if !self.removable {
            return Err(table::not_removable());
        }
        let mut removed = 0;
        Column::in_batches(keys, self.seed, |column| {
            self.shared.check_kinds(keys.py(), column)?;
            self.shared.update(keys.py(), (column, Kinds::NONE), |table, _, hashes| {
                changing!(copies(table)?, filter => removed += filter.remove_many(hashes))
            })
        })?;
        Ok(removed)
    }

    /// Remove every key.
    fn clear(&self, py: Python<'_>) -> PyResult<()> {
        self.shared.clear(
            py,
            |table| either!(table, layouts => changing!(layouts, filter => filter.clear())),
        )
    }

    fn __len__(&self, py: Python<'_>) -> PyResult<usize> {
        self.shared.get(py, |table| reading!(table, filter => filter.len()))
    }

    /// The most keys that it takes, or None if it grows without limit.
    #[getter]
    fn capacity(&self, py: Python<'_>) -> PyResult<Option<usize>> {
        self.shared.get(
            py,
            |table| by_size!(table, side => Some(held!(side, f => f.max_capacity())), _ => None),
        )
    }

    /// Whether it has the smaller and slower layout, as every filter with no capacity does.
    #[getter]
    fn compact(&self, py: Python<'_>) -> PyResult<bool> {
        self.shared.get(py, |table| !table::is_blocked(table))
    }

    /// The rate that it was asked for, which it keeps whatever is added or merged.
    #[getter]
    fn rate(&self, py: Python<'_>) -> PyResult<f64> {
        self.shared.get(py, |table| reading!(table, filter => filter.promised_rate()))
    }

    /// The chance that an absent key seems present, with the keys that it has now.
    #[getter]
    fn false_positive_rate(&self, py: Python<'_>) -> PyResult<f64> {
        self.shared.get(py, |table| reading!(table, filter => filter.false_positive_rate()))
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        let capacity = self.capacity(py)?.map_or("None".into(), |capacity| capacity.to_string());
        let removable = if self.removable { " removable" } else { "" };
        Ok(format!("<rsqf.Filter len={} capacity={capacity}{removable}>", self.__len__(py)?))
    }
}
