//! Many keys at once. `rsqf._columns` says how each container is to be read.

mod arrow;
mod numpy;
mod numpy_strings;

use crate::errors::{push, reserve};
use crate::keys::{self, Value};
use crate::shared::Signals;
use ::numpy::PyArray1;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyIterator, PyString};
use rsqf::{Key, KeyHash};

/// How many hashes are made before they are used. They stay in cache meanwhile.
pub const PIECE: usize = 1 << 14;
/// How many keys of an iterable make one change. It bounds the memory that an endless one takes.
const BATCH: usize = 1 << 24;
/// How many objects are read before other threads get a turn with the GIL.
const TURN: usize = 1 << 20;

/// Values that can be read without the GIL.
trait Rows: Send + Sync {
    fn len(&self) -> usize;

    /// `scratch` is for a value that is not stored as its key's bytes.
    fn value<'a>(&'a self, row: usize, scratch: &'a mut Vec<u8>) -> Value<'a>;

    fn hash(&self, start: usize, seed: u64, hashes: &mut [u64]) {
        let mut scratch = Vec::new();
        for (hash, row) in hashes.iter_mut().zip(start..) {
            *hash = self.value(row, &mut scratch).hash_key(seed);
        }
    }
}

/// Keys that are already hashed.
impl Rows for Vec<u64> {
    fn len(&self) -> usize {
        self.len()
    }

    fn value<'a>(&'a self, row: usize, _: &'a mut Vec<u8>) -> Value<'a> {
        Value::Hash(self[row])
    }
}

enum Source<'py> {
    Chunks(Vec<Box<dyn Rows>>),
    Objects(Bound<'py, PyIterator>),
}

impl<'py> Source<'py> {
    /// With a seed, it may hold hashes in the place of values.
    fn open(keys: &Bound<'py, PyAny>, seed: Option<u64>) -> PyResult<Self> {
        static SOURCE: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
        let source = SOURCE.import(keys.py(), "rsqf._columns", "source")?;
        let (form, data): (Bound<'_, PyString>, Bound<'_, PyAny>) =
            source.call1((keys, seed))?.extract()?;
        Ok(match form.to_str()? {
            "numpy" => Source::Chunks(vec![numpy::values(data.cast()?)?]),
            "hashes" => Source::Chunks(vec![numpy::hashes(data.cast()?)?]),
            "arrow" => Source::Chunks(arrow::chunks(&data)?),
            _ => Source::Objects(data.try_iter()?),
        })
    }
}

#[cold]
fn unsupported(library: &str, name: impl std::fmt::Display) -> PyErr {
    PyTypeError::new_err(format!(
        "a column of the {library} type {name} cannot hold keys; convert it to numbers, strings, \
         bytes or times"
    ))
}

/// Keys whose hashes can be had without the GIL.
pub struct Column {
    chunks: Vec<Box<dyn Rows>>,
    seed: u64,
}

impl Column {
    pub fn new(keys: &Bound<'_, PyAny>, seed: u64) -> PyResult<Column> {
        match Source::open(keys, Some(seed))? {
            Source::Chunks(chunks) => Ok(Column { chunks, seed }),
            Source::Objects(mut objects) => Column::of_objects(&mut objects, seed, usize::MAX),
        }
    }

    /// Passes `keys` to `change`: a column whole, and an iterable in batches.
    pub fn in_batches(
        keys: &Bound<'_, PyAny>,
        seed: u64,
        mut change: impl FnMut(&Column) -> PyResult<()>,
    ) -> PyResult<()> {
        match Source::open(keys, Some(seed))? {
            Source::Chunks(chunks) => change(&Column { chunks, seed }),
            Source::Objects(mut objects) => loop {
                let batch = Column::of_objects(&mut objects, seed, BATCH)?;
                change(&batch)?;
                if batch.len() < BATCH {
                    return Ok(());
                }
            },
        }
    }

    fn of_objects(objects: &mut Bound<'_, PyIterator>, seed: u64, limit: usize) -> PyResult<Self> {
        let mut hashes = Vec::new();
        each_object(objects, limit, |key| push(&mut hashes, keys::hash_bits(key, seed)?))?;
        Ok(Column { chunks: vec![Box::new(hashes)], seed })
    }

    pub fn len(&self) -> usize {
        self.chunks.iter().map(|chunk| chunk.len()).sum()
    }

    /// Passes `visit` the hashes in order, with the row of the first. Call it without the GIL.
    pub fn in_pieces(
        &self,
        mut visit: impl FnMut(usize, &[KeyHash]) -> PyResult<()>,
    ) -> PyResult<()> {
        let (mut buffer, mut signals, mut row) =
            (vec![0; self.len().min(PIECE)], Signals::new(), 0);
        for chunk in &self.chunks {
            for start in (0..chunk.len()).step_by(PIECE) {
                let hashes = &mut buffer[..PIECE.min(chunk.len() - start)];
                chunk.hash(start, self.seed, hashes);
                visit(row, KeyHash::assume_uniform_slice(hashes))?;
                row += hashes.len();
                signals.check()?;
            }
        }
        Ok(())
    }

    /// An answer for each key, from `ask`. Call it without the GIL.
    pub fn answers<T: Copy + Default>(
        &self,
        ask: impl Fn(&[KeyHash], &mut [T]),
    ) -> PyResult<Vec<T>> {
        let mut answers = Vec::new();
        reserve(&mut answers, self.len())?;
        self.in_pieces(|row, hashes| {
            answers.resize(row + hashes.len(), T::default());
            ask(hashes, &mut answers[row..]);
            Ok(())
        })?;
        Ok(answers)
    }

    /// Call it without the GIL.
    pub fn hashes(&self) -> PyResult<Vec<u64>> {
        self.answers(|hashes, all| {
            all.iter_mut().zip(hashes).for_each(|(bits, hash)| *bits = hash.to_bits());
        })
    }

    /// The integers from 0 to 2^64 - 1 in `numbers`, which must have one for each key.
    pub fn beside(&self, name: &str, numbers: &Bound<'_, PyAny>) -> PyResult<Vec<u64>> {
        let mut all = Vec::new();
        each_value(numbers, &mut |value| match value.normalised() {
            Value::Int(int) if u64::try_from(int).is_ok() => push(&mut all, int as u64),
            other => {
                let found = other.describe();
                let message = format!("{name} has {found}, but takes integers from 0 to 2**64 - 1");
                Err(match other {
                    Value::Bytes(_) | Value::Time(..) => PyTypeError::new_err(message),
                    _ => PyValueError::new_err(message),
                })
            }
        })?;
        same_length(("keys", self.len()), (name, all.len())).map(|()| all)
    }
}

pub fn same_length(left: (&str, usize), right: (&str, usize)) -> PyResult<()> {
    let ((a, len_a), (b, len_b)) = (left, right);
    if len_a == len_b {
        return Ok(());
    }
    Err(PyValueError::new_err(format!("{a} and {b} differ in length: {len_a} and {len_b}")))
}

#[inline]
fn each_object(
    objects: &mut Bound<'_, PyIterator>,
    limit: usize,
    mut visit: impl FnMut(&Bound<'_, PyAny>) -> PyResult<()>,
) -> PyResult<()> {
    for (number, object) in (1..=limit).zip(objects) {
        let object = object?;
        visit(&object)?;
        if number % PIECE == 0 {
            if number % TURN == 0 {
                object.py().detach(|| ());
            }
            object.py().check_signals()?;
        }
    }
    Ok(())
}

/// Passes `visit` each value in turn, for callers that need more than its hash.
pub fn each_value(
    values: &Bound<'_, PyAny>,
    visit: &mut (dyn FnMut(Value<'_>) -> PyResult<()> + Send),
) -> PyResult<()> {
    match Source::open(values, None)? {
        Source::Objects(mut objects) => {
            each_object(&mut objects, usize::MAX, |value| keys::with_value(value, &mut *visit))
        }
        Source::Chunks(chunks) => values.py().detach(|| {
            let (mut scratch, mut signals) = (Vec::new(), Signals::new());
            for chunk in &chunks {
                for row in 0..chunk.len() {
                    visit(chunk.value(row, &mut scratch))?;
                    if row % PIECE == 0 {
                        signals.check()?;
                    }
                }
            }
            Ok(())
        }),
    }
}

/// The hash of each key, for `rsqf._columns`.
#[pyfunction(name = "_hashes")]
pub fn hashes<'py>(keys: &Bound<'py, PyAny>, seed: u64) -> PyResult<Bound<'py, PyArray1<u64>>> {
    let column = Column::new(keys, seed)?;
    Ok(PyArray1::from_vec(keys.py(), keys.py().detach(|| column.hashes())?))
}
