//! The class `Map`.

use crate::columns::Column;
use crate::errors::{Whole, collect, push, raise};
use crate::keys;
use crate::refusals::{NO_KEYS, refuse};
use crate::shared::{Noted, Shared};
use crate::stored::{Held, Pairs, held, stored_methods, sum};
use numpy::PyArray1;
use pyo3::exceptions::{PyKeyError, PyTypeError};
use pyo3::prelude::*;
use pyo3::types::PyMapping;
use rsqf::RsqfMap;

/// Small integers on keys: it says where a key may be, and not only whether.
///
/// `get` gives every value that was added with a key, and with a chance of at most `rate` those of
/// another key too. It holds `capacity` pairs, and then raises OverflowError. A value has
/// `value_bits`, from 1 to 32. Keys and `seed` are as for a Filter. Threads may share a map.
///
/// >>> shards = rsqf.Map(1000, rate=0.001)
/// >>> shards.update(["ada", "grace", "ada"], [7, 2, 3])
/// >>> shards.get("ada"), shards.get("edsger")
/// ([3, 7], [])
#[pyclass(module = "rsqf", frozen, weakref)]
pub struct Map {
    shared: Shared<Pairs>,
    /// The seed that keys are hashed with.
    #[pyo3(get)]
    seed: u64,
}

stored_methods!(Map);

refuse! { Map:
    NO_KEYS => keys values items;
}

type Array<'py, T> = Bound<'py, PyArray1<T>>;

impl Map {
    pub fn of(noted: Noted<Pairs>) -> Self {
        Map { seed: held!(&noted.table, map => map.seed()), shared: Shared::new(noted) }
    }

    fn empty(map: Result<RsqfMap, rsqf::Error>) -> PyResult<Self> {
        Ok(Map::of(Noted::empty(Held::Owned(map.map_err(raise)?))))
    }

    fn add_pairs(&self, keys: &Bound<'_, PyAny>, values: &Bound<'_, PyAny>) -> PyResult<()> {
        let column = Column::new(keys, self.seed)?;
        let values = column.beside("values", values)?;
        self.shared.update(keys.py(), (&column, column.kinds), |table, row, hashes| {
            let pairs = hashes.iter().copied().zip(values[row..].iter().copied());
            table.owned()?.insert_many(&collect(pairs)?).map_err(raise)
        })
    }
}

#[pymethods]
impl Map {
    #[new]
    #[pyo3(signature = (capacity, rate=0.01, value_bits=Whole::of(16), *, seed=Whole::of(0)), text_signature = "(capacity, rate=0.01, value_bits=16, *, seed=0)")]
    fn new(
        py: Python<'_>,
        capacity: Whole,
        rate: f64,
        value_bits: Whole,
        seed: Whole,
    ) -> PyResult<Self> {
        let builder =
            RsqfMap::builder(capacity.named("capacity")?, rate, value_bits.named("value_bits")?);
        let builder = builder.seed(seed.named("seed")?);
        Map::empty(py.detach(|| builder.build()))
    }

    /// Add a copy of the pair. It never overwrites, since the old value might be another key's.
    fn add(&self, key: &Bound<'_, PyAny>, value: Whole) -> PyResult<()> {
        let ((hash, kind), value) = (keys::hash(key, self.seed)?, value.named("value")?);
        self.shared.write(key.py(), |noted| {
            noted.add(kind, |table| table.owned()?.insert(hash, value).map_err(raise))
        })
    }

    /// Add each key with its value, from two iterables or columns of one length: all or none. The
    /// keys may be a table's rows. A mapping or another Map gives both.
    #[pyo3(signature = (keys, values=None))]
    fn update(&self, keys: &Bound<'_, PyAny>, values: Option<&Bound<'_, PyAny>>) -> PyResult<()> {
        match (values, keys.cast::<Map>(), keys.cast::<PyMapping>()) {
            (Some(values), ..) => self.add_pairs(keys, values),
            (None, Ok(other), _) => self.__ior__(keys.py(), other.get()),
            (None, _, Ok(mapping)) => self.add_pairs(&*mapping.keys()?, &*mapping.values()?),
            _ => Err(PyTypeError::new_err(
                "update needs values too, unless it is given a mapping or a Map",
            )),
        }
    }

    /// Return an empty map that merges into this one, and with others made so, at no cost in rate.
    ///
    /// It starts small, and grows to this one's capacity.
    fn empty_like(&self, py: Python<'_>) -> PyResult<Map> {
        Map::empty(self.shared.get(py, |table| held!(table, map => map.empty_like()))?)
    }

    /// Return a map with every pair of this one and of all `others`. `|` takes two. Its capacity and
    /// its rate are as for `Counter.merged`.
    #[pyo3(signature = (*others, rate=None))]
    fn union(
        &self,
        py: Python<'_>,
        others: Vec<Bound<'_, Map>>,
        rate: Option<f64>,
    ) -> PyResult<Map> {
        let all = [self].into_iter().chain(others.iter().map(Bound::get));
        let shared: Vec<_> = all.map(|one| &one.shared).collect();
        Shared::combine(py, &shared, |all| sum!(all, rate)).map(Map::of)
    }

    fn __or__(&self, other: Bound<'_, Map>) -> PyResult<Map> {
        self.union(other.py(), vec![other], None)
    }

    fn __ior__(&self, py: Python<'_>, other: &Map) -> PyResult<()> {
        self.shared.change_by(py, &other.shared, |own, other| {
            held!(other, other => own.owned()?.merge(other)).map_err(raise)
        })
    }

    /// Return a list of a key's values, ascending, with each copy. It is empty if there are none.
    #[pyo3(signature = (key, /))]
    fn get(&self, key: &Bound<'_, PyAny>) -> PyResult<Vec<u64>> {
        let (hash, _) = keys::hash(key, self.seed)?;
        let values = |table: &Pairs| collect(held!(table, map => map.get(hash)));
        self.shared.get(key.py(), values)?
    }

    /// `get` for an iterable or a column. Return two NumPy arrays, `rows` and `values`.
    ///
    /// They have an entry for each value found: `values[i]` is one of the key at `rows[i]`.
    fn get_many<'py>(
        &self,
        keys: &Bound<'py, PyAny>,
    ) -> PyResult<(Array<'py, i64>, Array<'py, u32>)> {
        let (py, mut rows, mut values) = (keys.py(), Vec::new(), Vec::new());
        self.shared.scan(py, &Column::new(keys, self.seed)?, |table, start, hashes| {
            let mut outcome = Ok(());
            let note = |index: usize, mut found: rsqf::Values<'_>| {
                if outcome.is_ok() {
                    outcome = found.try_for_each(|value| {
                        push(&mut rows, (start + index) as i64)?;
                        push(&mut values, value as u32)
                    });
                }
            };
            held!(table, map => map.get_many(hashes, note));
            outcome
        })?;
        Ok((PyArray1::from_vec(py, rows), PyArray1::from_vec(py, values)))
    }

    /// Remove one copy of the pair. Raise KeyError if there is none.
    ///
    /// Remove only what you added. Any other pair, even one that `get` gave, may be another key's.
    fn remove(&self, key: &Bound<'_, PyAny>, value: Whole) -> PyResult<()> {
        let ((hash, _), value) = (keys::hash(key, self.seed)?, value.named("value")?);
        if self.shared.write(key.py(), |noted| Ok(noted.table.owned()?.remove(hash, value)))? {
            return Ok(());
        }
        Err(PyKeyError::new_err(((key.clone().unbind(), value),)))
    }

    fn __contains__(&self, key: &Bound<'_, PyAny>) -> PyResult<bool> {
        let (hash, _) = keys::hash(key, self.seed)?;
        self.shared.get(key.py(), |table| held!(table, map => map.contains(hash)))
    }

    /// Return a NumPy array of bool: whether each key may have any value. Otherwise as `Filter.contains`.
    fn contains<'py>(
        this: &Bound<'py, Self>,
        keys: &Bound<'py, PyAny>,
    ) -> PyResult<Bound<'py, PyAny>> {
        this.get().shared.ask(
            (this, "contains"),
            (keys, this.get().seed),
            |table, hashes, found| held!(table, map => map.contains_many(hashes, found)),
        )
    }

    /// Remove every pair.
    fn clear(&self, py: Python<'_>) -> PyResult<()> {
        self.shared.clear(py, |table| table.owned().map(RsqfMap::clear))
    }

    fn __len__(&self, py: Python<'_>) -> PyResult<usize> {
        self.shared.get(py, |table| held!(table, map => map.len()))
    }

    /// The most pairs that it takes.
    #[getter]
    fn capacity(&self, py: Python<'_>) -> PyResult<usize> {
        self.shared.get(py, |table| held!(table, map => map.max_capacity()))
    }

    /// The width of a value.
    #[getter]
    fn value_bits(&self, py: Python<'_>) -> PyResult<u32> {
        self.shared.get(py, |table| held!(table, map => map.value_bits()))
    }

    /// The rate that it was asked for, which it keeps whatever is added.
    #[getter]
    fn rate(&self, py: Python<'_>) -> PyResult<f64> {
        self.shared.get(py, |table| held!(table, map => map.promised_rate()))
    }

    /// The chance that a key gets another's values, with the pairs that it has now.
    #[getter]
    fn false_positive_rate(&self, py: Python<'_>) -> PyResult<f64> {
        self.shared.get(py, |table| held!(table, map => map.false_positive_rate()))
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        let (len, capacity, bits) = (self.__len__(py)?, self.capacity(py)?, self.value_bits(py)?);
        Ok(format!("<rsqf.Map len={len} capacity={capacity} value_bits={bits}>"))
    }
}
