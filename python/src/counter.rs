//! The class `Counter`.

use crate::columns::{Column, answers, next_answers};
use crate::errors::{Whole, collect, raise};
use crate::keys;
use crate::refusals::{NO_DIFFERENCE, NO_KEYS, refuse};
use crate::shared::{Noted, Shared};
use crate::stored::{Counts, Held, held, stored_methods, sum};
use cqf::Cqf;
use numpy::PyArray1;
use pyo3::prelude::*;
use pyo3::types::PyMapping;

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

refuse! { Counter:
    NO_KEYS => most_common elements keys values items;
    NO_DIFFERENCE => [__sub__ "-"];
    "counts may be shared, so only their sum is safe; use +" => [__or__ "|" __and__ "&"];
    "remove takes from one key's count, and is safe only for what was added" => subtract pop;
}

impl Counter {
    pub fn of(noted: Noted<Counts>) -> Self {
        Counter { seed: held!(&noted.table, counter => counter.seed()), shared: Shared::new(noted) }
    }

    fn empty(counter: Result<Cqf, cqf::Error>) -> PyResult<Self> {
        Ok(Counter::of(Noted::empty(Held::Owned(counter.map_err(raise)?))))
    }

    fn add_counts(&self, keys: &Bound<'_, PyAny>, counts: &Bound<'_, PyAny>) -> PyResult<()> {
        let column = Column::new(keys, self.seed)?;
        let counts = column.beside("counts", counts)?;
        self.shared.update(keys.py(), (&column, column.kinds), |table, row, hashes| {
            let pairs = hashes.iter().copied().zip(counts[row..].iter().copied());
            table.owned()?.add_counts(&collect(pairs)?).map_err(raise)
        })
    }
}

#[pymethods]
impl Counter {
    #[new]
    #[pyo3(signature = (capacity, rate=0.01, *, seed=Whole::of(0)), text_signature = "(capacity, rate=0.01, *, seed=0)")]
    fn new(py: Python<'_>, capacity: Whole, rate: f64, seed: Whole) -> PyResult<Self> {
        let builder = Cqf::builder(capacity.named("capacity")?, rate).seed(seed.named("seed")?);
        Counter::empty(py.detach(|| builder.build()))
    }

    /// For `rsqf.dask`: a counter that starts small, with fingerprints for the whole `capacity`.
    #[staticmethod]
    fn _part(capacity: usize, rate: f64, seed: Whole) -> PyResult<Self> {
        let builder = Cqf::builder(0, rate).grow_to(capacity).seed(seed.named("seed")?);
        Counter::empty(builder.build())
    }

    /// Add `n` to a key's count, and return the new count.
    #[pyo3(signature = (key, /, n=Whole::of(1)), text_signature = "($self, key, /, n=1)")]
    fn add(&self, key: &Bound<'_, PyAny>, n: Whole) -> PyResult<u64> {
        let ((hash, kind), n) = (keys::hash(key, self.seed)?, n.named("n")?);
        self.shared.write(key.py(), |noted| {
            noted.add(kind, |table| table.owned()?.add(hash, n).map_err(raise))
        })
    }

    /// `add` each key once, all or none. Return a NumPy array of uint64: the counts that `add` would.
    fn add_many<'py>(&self, keys: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyArray1<u64>>> {
        let column = Column::new(keys, self.seed)?;
        self.shared.check_kinds(keys.py(), &column)?;
        let mut counts = answers(column.len())?;
        self.shared.update(keys.py(), (&column, column.kinds), |table, _, hashes| {
            let counter = table.owned()?;
            for (done, count) in next_answers(&mut counts, hashes.len()).iter_mut().enumerate() {
                hashes.get(done + 16).inspect(|ahead| counter.prefetch(ahead));
                let added = counter.add(hashes[done], 1);
                *count =
                    added.inspect_err(|_| counter.remove_many(&hashes[..done])).map_err(raise)?;
            }
            Ok(())
        })?;
        Ok(PyArray1::from_vec(keys.py(), counts))
    }

    /// Count the keys of an iterable or a column: each once, or as often as `counts` says.
    ///
    /// A mapping or another Counter gives its keys and their counts, as for `collections.Counter`.
    /// It adds all or none, as `Filter.update` does.
    #[pyo3(signature = (keys, counts=None))]
    fn update(&self, keys: &Bound<'_, PyAny>, counts: Option<&Bound<'_, PyAny>>) -> PyResult<()> {
        if let (None, Ok(other)) = (counts, keys.cast::<Counter>()) {
            return self.__iadd__(keys.py(), other.get());
        }
        match (counts, keys.cast::<PyMapping>()) {
            (Some(counts), _) => self.add_counts(keys, counts),
            (None, Ok(mapping)) => self.add_counts(&*mapping.keys()?, &*mapping.values()?),
            (None, Err(_)) => Column::in_batches(keys, self.seed, |column| {
                self.shared.update(keys.py(), (column, column.kinds), |table, _, hashes| {
                    table.owned()?.add_many(hashes).map_err(raise)
                })
            }),
        }
    }

    /// Take `n` from a key's count, stopping at 0, and return what is left.
    ///
    /// Remove only what you added. Any more may be taken from another key's count.
    #[pyo3(signature = (key, /, n=Whole::of(1)), text_signature = "($self, key, /, n=1)")]
    fn remove(&self, key: &Bound<'_, PyAny>, n: Whole) -> PyResult<u64> {
        let ((hash, _), n) = (keys::hash(key, self.seed)?, n.named("n")?);
        self.shared.write(key.py(), |noted| Ok(noted.table.owned()?.remove(hash, n)))
    }

    /// Return a key's count, or `default` if that is 0.
    #[pyo3(signature = (key, default=None, /))]
    fn get<'py>(
        &self,
        key: &Bound<'py, PyAny>,
        default: Option<Bound<'py, PyAny>>,
    ) -> PyResult<Option<Bound<'py, PyAny>>> {
        match self.__getitem__(key)? {
            0 => Ok(default),
            count => Ok(Some(count.into_pyobject(key.py())?.into_any())),
        }
    }

    fn __delitem__(&self, _key: &Bound<'_, PyAny>) -> PyResult<()> {
        let reason =
            "keys may share a count, so clearing it could lose another's; use remove(key, n)";
        Err(crate::refusals::lacks("Counter", "del", reason))
    }

    fn __setitem__(&self, _key: &Bound<'_, PyAny>, _count: &Bound<'_, PyAny>) -> PyResult<()> {
        let reason = "keys may share a count, so setting it could lose another's; use add(key, n)";
        Err(crate::refusals::lacks("Counter", "assignment", reason))
    }

    fn __getitem__(&self, key: &Bound<'_, PyAny>) -> PyResult<u64> {
        let (hash, _) = keys::hash(key, self.seed)?;
        self.shared.get(key.py(), |table| held!(table, counter => counter.count(hash)))
    }

    fn __contains__(&self, key: &Bound<'_, PyAny>) -> PyResult<bool> {
        Ok(self.__getitem__(key)? > 0)
    }

    /// Return a NumPy array of uint64: the count of each key. Otherwise as `Filter.contains`.
    fn counts<'py>(
        this: &Bound<'py, Self>,
        keys: &Bound<'py, PyAny>,
    ) -> PyResult<Bound<'py, PyAny>> {
        this.get().shared.ask(
            (this, "counts"),
            (keys, this.get().seed),
            |table, hashes, counts| held!(table, counter => counter.count_many(hashes, counts)),
        )
    }

    /// Return a NumPy array of bool: whether each key's count may be above 0. Otherwise as
    /// `Filter.contains`.
    fn contains<'py>(
        this: &Bound<'py, Self>,
        keys: &Bound<'py, PyAny>,
    ) -> PyResult<Bound<'py, PyAny>> {
        this.get().shared.ask(
            (this, "contains"),
            (keys, this.get().seed),
            |table, hashes, found| held!(table, counter => counter.contains_many(hashes, found)),
        )
    }

    /// Return the sum of all counts.
    fn total(&self, py: Python<'_>) -> PyResult<u128> {
        self.shared.get(py, |table| held!(table, counter => counter.total()))
    }

    /// Remove every key.
    fn clear(&self, py: Python<'_>) -> PyResult<()> {
        self.shared.clear(py, |table| table.owned().map(Cqf::clear))
    }

    /// Return an empty counter that adds to this one, and to others made so, at no cost in rate.
    ///
    /// It starts small, and grows to this one's capacity.
    fn empty_like(&self, py: Python<'_>) -> PyResult<Counter> {
        Counter::empty(self.shared.get(py, |table| held!(table, counter => counter.empty_like()))?)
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
        Shared::combine(py, &shared, |all| sum!(all, rate)).map(Counter::of)
    }

    fn __add__(&self, other: Bound<'_, Counter>) -> PyResult<Counter> {
        self.merged(other.py(), vec![other], None)
    }

    /// `sum` starts from 0.
    fn __radd__<'py>(&self, other: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        let py = other.py();
        match other.extract::<u8>() {
            Ok(0) => Ok(Bound::new(py, self.copy(py)?)?.into_any()),
            _ => Ok(py.NotImplemented().into_bound(py)),
        }
    }

    fn __iadd__(&self, py: Python<'_>, other: &Counter) -> PyResult<()> {
        self.shared.change_by(py, &other.shared, |own, other| {
            held!(other, other => own.owned()?.merge(other)).map_err(raise)
        })
    }

    fn __len__(&self, py: Python<'_>) -> PyResult<usize> {
        self.shared.get(py, |table| held!(table, counter => counter.distinct()))
    }

    /// The most different keys that it takes.
    #[getter]
    fn capacity(&self, py: Python<'_>) -> PyResult<usize> {
        self.shared.get(py, |table| held!(table, counter => counter.max_capacity()))
    }

    /// The rate that it was asked for, which it keeps whatever is added or merged.
    #[getter]
    fn rate(&self, py: Python<'_>) -> PyResult<f64> {
        self.shared.get(py, |table| held!(table, counter => counter.promised_rate()))
    }

    /// The chance that a count is too high, with the keys that it has now.
    #[getter]
    fn false_positive_rate(&self, py: Python<'_>) -> PyResult<f64> {
        self.shared.get(py, |table| held!(table, counter => counter.false_positive_rate()))
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        let (len, total, capacity) = (self.__len__(py)?, self.total(py)?, self.capacity(py)?);
        Ok(format!("<rsqf.Counter len={len} total={total} capacity={capacity}>"))
    }
}
