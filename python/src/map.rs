//! The class `Map`.

use crate::columns::Column;
use crate::errors::{push, raise, whole};
use crate::keys;
use crate::shared::Shared;
use crate::stored::{Held, Pairs, held, stored_methods};
use numpy::PyArray1;
use pyo3::exceptions::PyKeyError;
use pyo3::prelude::*;
use rsqf::RsqfMap;
use rsqf_core::vectors::try_collect;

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

type Array<'py, T> = Bound<'py, PyArray1<T>>;

impl Map {
    pub fn of(pairs: Pairs) -> Self {
        Map { seed: held!(&pairs, map => map.seed()), shared: Shared::new(pairs) }
    }

    fn is_removable(&self) -> bool {
        false
    }
}

#[pymethods]
impl Map {
    #[new]
    #[pyo3(signature = (capacity, rate=0.01, value_bits=16, *, seed=0))]
    fn new(
        py: Python<'_>,
        capacity: i128,
        rate: f64,
        value_bits: i128,
        seed: i128,
    ) -> PyResult<Self> {
        let builder =
            RsqfMap::builder(whole("capacity", capacity)?, rate, whole("value_bits", value_bits)?);
        let builder = builder.seed(whole("seed", seed)?);
        Ok(Map::of(Held::Owned(py.detach(|| builder.build()).map_err(raise)?)))
    }

    /// Add a copy of the pair. It never overwrites, since the old value might be another key's.
    fn add(&self, key: &Bound<'_, PyAny>, value: i128) -> PyResult<()> {
        let (hash, value) = (keys::hash(key, self.seed)?, whole("value", value)?);
        self.shared.write(key.py(), |table| table.owned()?.insert(hash, value).map_err(raise))
    }

    /// Add each key with its value, from two iterables or columns of one length: all or none.
    fn update(&self, keys: &Bound<'_, PyAny>, values: &Bound<'_, PyAny>) -> PyResult<()> {
        let column = Column::new(keys, self.seed)?;
        let values = column.beside("values", values)?;
        self.shared.update(keys.py(), &column, |table, row, hashes| {
            let pairs = hashes.iter().copied().zip(values[row..].iter().copied());
            table.owned()?.insert_many(&try_collect(pairs).map_err(raise)?).map_err(raise)
        })
    }

    /// Return a list of a key's values, ascending, with each copy. It is empty if there are none.
    #[pyo3(signature = (key, /))]
    fn get(&self, key: &Bound<'_, PyAny>) -> PyResult<Vec<u64>> {
        let hash = keys::hash(key, self.seed)?;
        let values = |table: &Pairs| try_collect(held!(table, map => map.get(hash)));
        self.shared.read(key.py(), values).map_err(raise)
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
    fn remove(&self, key: &Bound<'_, PyAny>, value: i128) -> PyResult<()> {
        let (hash, value) = (keys::hash(key, self.seed)?, whole("value", value)?);
        if self.shared.write(key.py(), |table| Ok(table.owned()?.remove(hash, value)))? {
            return Ok(());
        }
        Err(PyKeyError::new_err(((key.clone().unbind(), value),)))
    }

    fn __contains__(&self, key: &Bound<'_, PyAny>) -> PyResult<bool> {
        let hash = keys::hash(key, self.seed)?;
        Ok(self.shared.read(key.py(), |table| held!(table, map => map.contains(hash))))
    }

    /// Return a NumPy array of bool: whether each key may have any value.
    fn contains<'py>(&self, keys: &Bound<'py, PyAny>) -> PyResult<Array<'py, bool>> {
        self.shared.ask(
            keys.py(),
            &Column::new(keys, self.seed)?,
            |table, hashes, found| held!(table, map => map.contains_many(hashes, found)),
        )
    }

    /// Remove every pair.
    fn clear(&self, py: Python<'_>) -> PyResult<()> {
        self.shared.write_long(py, |table| table.owned().map(RsqfMap::clear))
    }

    fn __len__(&self, py: Python<'_>) -> usize {
        self.shared.read(py, |table| held!(table, map => map.len()))
    }

    /// The most pairs that it takes.
    #[getter]
    fn capacity(&self, py: Python<'_>) -> usize {
        self.shared.read(py, |table| held!(table, map => map.max_capacity()))
    }

    /// The width of a value.
    #[getter]
    fn value_bits(&self, py: Python<'_>) -> u32 {
        self.shared.read(py, |table| held!(table, map => map.value_bits()))
    }

    /// The rate that it was asked for, which it keeps whatever is added.
    #[getter]
    fn rate(&self, py: Python<'_>) -> f64 {
        self.shared.read(py, |table| held!(table, map => map.promised_rate()))
    }

    /// The chance that a key gets another's values, with the pairs that it has now.
    #[getter]
    fn false_positive_rate(&self, py: Python<'_>) -> f64 {
        self.shared.read(py, |table| held!(table, map => map.false_positive_rate()))
    }

    fn __repr__(&self, py: Python<'_>) -> String {
        let (len, capacity, bits) = (self.__len__(py), self.capacity(py), self.value_bits(py));
        format!("<rsqf.Map len={len} capacity={capacity} value_bits={bits}>")
    }
}
