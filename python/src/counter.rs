//! The class `Counter`.

use crate::columns::Column;
use crate::errors::{raise, whole};
use crate::keys;
use crate::shared::Shared;
use crate::sizing;
use crate::stored::{Counts, Held, held, stored_methods};
use cqf::Cqf;
use numpy::PyArray1;
use pyo3::prelude::*;
use pyo3::types::PyMapping;
use rsqf_core::vectors::try_collect;

/// A count for each key, which is never too low, and too high with a chance of at most `rate`.
///
/// It holds `capacity` different keys, whatever their counts, and then raises OverflowError.
/// Keys and `seed` are as for a Filter. Threads may share a counter.
///
/// >>> words = rsqf.Counter(1000, rate=0.001)
/// >>> words.update("to be or not to be".split())
/// >>> words["to"], words.counts(["or", "see"]).tolist()
/// (2, [1, 0])
#[pyclass(module = "rsqf", frozen, mapping, weakref)]
pub struct Counter {
    shared: Shared<Counts>,
    /// The seed that keys are hashed with.
    #[pyo3(get)]
    seed: u64,
}

stored_methods!(Counter);

impl Counter {
    pub fn of(counts: Counts) -> Self {
        Counter { seed: held!(&counts, counter => counter.seed()), shared: Shared::new(counts) }
    }

    fn is_removable(&self) -> bool {
        false
    }

    fn add_counts(&self, keys: &Bound<'_, PyAny>, counts: &Bound<'_, PyAny>) -> PyResult<()> {
        let column = Column::new(keys, self.seed)?;
        let counts = column.beside("counts", counts)?;
        self.shared.update(keys.py(), &column, |table, row, hashes| {
            let pairs = hashes.iter().copied().zip(counts[row..].iter().copied());
            table.owned()?.add_counts(&try_collect(pairs).map_err(raise)?).map_err(raise)
        })
    }
}

/// The sum of `all`. It promises `rate`, or else the highest of theirs.
fn sum(all: &[&Counts], rate: Option<f64>) -> PyResult<Counts> {
    let views: Vec<_> = all.iter().map(|one| held!(one, counter => counter.as_view())).collect();
    let largest = views.iter().max_by_key(|one| one.max_capacity()).unwrap_or(&views[0]);
    let highest = views.iter().map(|one| one.promised_rate()).fold(0.0, f64::max);
    let mut sum = largest.empty_like().map_err(raise)?;
    if rate.is_some() || highest > sum.promised_rate() {
        sum.set_rate(rate.unwrap_or(highest)).map_err(raise)?;
    }
    sizing::merge!(&mut sum, &views).map(|()| Held::Owned(sum))
}

#[pymethods]
impl Counter {
    #[new]
    #[pyo3(signature = (capacity, rate=0.01, *, seed=0))]
    fn new(py: Python<'_>, capacity: i128, rate: f64, seed: i128) -> PyResult<Self> {
        let builder = Cqf::builder(whole("capacity", capacity)?, rate).seed(whole("seed", seed)?);
        Ok(Counter::of(Held::Owned(py.detach(|| builder.build()).map_err(raise)?)))
    }

    /// For `rsqf.dask`: a counter that starts small, with fingerprints for the whole `capacity`.
    #[staticmethod]
    fn _part(capacity: usize, rate: f64, seed: i128) -> PyResult<Self> {
        let builder = Cqf::builder(0, rate).grow_to(capacity).seed(whole("seed", seed)?);
        Ok(Counter::of(Held::Owned(builder.build().map_err(raise)?)))
    }

    /// For `rsqf.dask`: take the least memory that has this rate.
    fn _shrink(&self, py: Python<'_>, rate: f64) -> PyResult<()> {
        self.shared.write_long(py, |table| sizing::shrink!(table.owned()?, rate))
    }

    /// Add `n` to a key's count, and return the new count.
    #[pyo3(signature = (key, /, n=1))]
    fn add(&self, key: &Bound<'_, PyAny>, n: i128) -> PyResult<u64> {
        let (hash, n) = (keys::hash(key, self.seed)?, whole("n", n)?);
        self.shared.write(key.py(), |table| table.owned()?.add(hash, n).map_err(raise))
    }

    /// Count the keys of an iterable or a column: each once, or as often as `counts` says.
    ///
    /// A mapping gives its keys and their counts, as for `collections.Counter`. It adds all or
    /// none, as `Filter.update` does.
    #[pyo3(signature = (keys, counts=None))]
    fn update(&self, keys: &Bound<'_, PyAny>, counts: Option<&Bound<'_, PyAny>>) -> PyResult<()> {
        match (counts, keys.cast::<PyMapping>()) {
            (Some(counts), _) => self.add_counts(keys, counts),
            (None, Ok(mapping)) => self.add_counts(&*mapping.keys()?, &*mapping.values()?),
            (None, Err(_)) => Column::in_batches(keys, self.seed, |column| {
                self.shared.update(keys.py(), column, |table, _, hashes| {
                    table.owned()?.add_many(hashes).map_err(raise)
                })
            }),
        }
    }

    /// Take `n` from a key's count, stopping at 0, and return what is left.
    ///
    /// Remove only what you added. Any more may be taken from another key's count.
    #[pyo3(signature = (key, /, n=1))]
    fn remove(&self, key: &Bound<'_, PyAny>, n: i128) -> PyResult<u64> {
        let (hash, n) = (keys::hash(key, self.seed)?, whole("n", n)?);
        self.shared.write(key.py(), |table| Ok(table.owned()?.remove(hash, n)))
    }

    fn __getitem__(&self, key: &Bound<'_, PyAny>) -> PyResult<u64> {
        let hash = keys::hash(key, self.seed)?;
        Ok(self.shared.read(key.py(), |table| held!(table, counter => counter.count(hash))))
    }

    fn __contains__(&self, key: &Bound<'_, PyAny>) -> PyResult<bool> {
        Ok(self.__getitem__(key)? > 0)
    }

    /// Return a NumPy array of uint64: the count of each key of an iterable or a column.
    fn counts<'py>(&self, keys: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyArray1<u64>>> {
        self.shared.ask(
            keys.py(),
            &Column::new(keys, self.seed)?,
            |table, hashes, counts| held!(table, counter => counter.count_many(hashes, counts)),
        )
    }

    /// Return a NumPy array of bool: whether each key's count may be above 0.
    fn contains<'py>(&self, keys: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyArray1<bool>>> {
        self.shared.ask(
            keys.py(),
            &Column::new(keys, self.seed)?,
            |table, hashes, found| held!(table, counter => counter.contains_many(hashes, found)),
        )
    }

    /// Return the sum of all counts.
    fn total(&self, py: Python<'_>) -> u128 {
        self.shared.read(py, |table| held!(table, counter => counter.total()))
    }

    /// Remove every key.
    fn clear(&self, py: Python<'_>) -> PyResult<()> {
        self.shared.write_long(py, |table| table.owned().map(Cqf::clear))
    }

    /// Return an empty counter that adds to this one, and to others made so, at no cost in rate.
    ///
    /// It starts small, and grows to this one's capacity.
    fn empty_like(&self, py: Python<'_>) -> PyResult<Counter> {
        let empty = self.shared.read(py, |table| held!(table, counter => counter.empty_like()));
        Ok(Counter::of(Held::Owned(empty.map_err(raise)?)))
    }

    /// Return a counter with the counts of this one and of all `others` added. `+` takes two.
    ///
    /// It has the largest of their capacities, or more if the keys need that, and the highest of
    /// their rates. It raises ValueError if it cannot keep that: make the parts with `empty_like`,
    /// or accept another `rate`.
    #[pyo3(signature = (*others, rate=None))]
    fn merged(
        &self,
        py: Python<'_>,
        others: Vec<Bound<'_, Counter>>,
        rate: Option<f64>,
    ) -> PyResult<Counter> {
        let all = [self].into_iter().chain(others.iter().map(Bound::get));
        let shared: Vec<_> = all.map(|one| &one.shared).collect();
        py.detach(|| Shared::read_all(&shared, |all| sum(all, rate))).map(Counter::of)
    }

    fn __add__(&self, other: Bound<'_, Counter>) -> PyResult<Counter> {
        self.merged(other.py(), vec![other], None)
    }

    fn __iadd__(&self, py: Python<'_>, other: &Counter) -> PyResult<()> {
        self.shared.change_by(py, &other.shared, |own, other| {
            sizing::merge!(own.owned()?, &[held!(other, counter => counter.as_view())])
        })
    }

    fn __len__(&self, py: Python<'_>) -> usize {
        self.shared.read(py, |table| held!(table, counter => counter.distinct()))
    }

    /// The most different keys that it takes.
    #[getter]
    fn capacity(&self, py: Python<'_>) -> usize {
        self.shared.read(py, |table| held!(table, counter => counter.max_capacity()))
    }

    /// The rate that it was asked for, which it keeps whatever is added or merged.
    #[getter]
    fn rate(&self, py: Python<'_>) -> f64 {
        self.shared.read(py, |table| held!(table, counter => counter.promised_rate()))
    }

    /// The chance that a count is too high, with the keys that it has now.
    #[getter]
    fn false_positive_rate(&self, py: Python<'_>) -> f64 {
        self.shared.read(py, |table| held!(table, counter => counter.false_positive_rate()))
    }

    fn __repr__(&self, py: Python<'_>) -> String {
        let (len, total, capacity) = (self.__len__(py), self.total(py), self.capacity(py));
        format!("<rsqf.Counter len={len} total={total} capacity={capacity}>")
    }
}
