//! Many keys at once.
//!
//! | Module | Job |
//! |---|---|
//! | `source` | From any container to its rows, or to Python's objects |
//! | `rows` | What those are, and columns that are made of others: chunks, dictionaries and tables |
//! | `numpy`, `numpy_strings`, `arrow` | Reading each library's memory |

mod arrow;
mod numpy;
mod numpy_strings;
mod rows;
mod source;

use crate::errors::{push, reserve};
use crate::exit;
use crate::keys::{self, Value};
use crate::kinds::Kinds;
use crate::signals::Signals;
use ::numpy::PyArray1;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use rows::Rows;
use rsqf::KeyHash;
use source::Source;

/// How many hashes are made before they are used. They stay in cache meanwhile.
pub const PIECE: usize = 1 << 14;
/// How many keys of an iterable make one change. It bounds the memory that an endless one takes.
const BATCH: usize = 1 << 24;

#[cold]
fn unsupported(library: &str, name: impl std::fmt::Display) -> PyErr {
    PyTypeError::new_err(format!(
        "a column of the {library} type {name} cannot hold keys; convert it to numbers, strings, \
         bytes or times"
    ))
}

/// Keys whose hashes can be had without the GIL.
pub struct Column {
    rows: Box<dyn Rows>,
    seed: u64,
    pub kinds: Kinds,
}

impl Column {
    pub fn new(keys: &Bound<'_, PyAny>, seed: u64) -> PyResult<Column> {
        Column::of(keys.py(), source::rows(keys, seed)?, seed)
    }

    fn of(py: Python<'_>, rows: Box<dyn Rows>, seed: u64) -> PyResult<Column> {
        // Letting go of the GIL would be most of the time for a few keys.
        let kinds = if rows.len() <= PIECE { rows.kinds() } else { py.detach(|| rows.kinds()) }?;
        Ok(Column { rows, seed, kinds })
    }

    /// Passes `keys` to `change`: a column whole, and an iterable in batches.
    pub fn in_batches(
        keys: &Bound<'_, PyAny>,
        seed: u64,
        mut change: impl FnMut(&Column) -> PyResult<()>,
    ) -> PyResult<()> {
        match Source::open(keys, Some(seed))? {
            Source::Rows(rows) => change(&Column::of(keys.py(), rows, seed)?),
            Source::Objects(mut objects) => loop {
                let batch = Column::of(keys.py(), objects.hash(seed, BATCH)?, seed)?;
                change(&batch)?;
                if batch.len() < BATCH {
                    return Ok(());
                }
            },
        }
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// Passes `visit` the hashes in order, with the row of the first. Call it without the GIL.
    pub fn in_pieces(
        &self,
        mut visit: impl FnMut(usize, &[KeyHash]) -> PyResult<()>,
    ) -> PyResult<()> {
        let (mut buffer, mut signals) = (vec![0; self.len().min(PIECE)], Signals::new());
        for start in (0..self.len()).step_by(PIECE) {
            let hashes = &mut buffer[..PIECE.min(self.len() - start)];
            self.rows.hash(start, self.seed, hashes)?;
            visit(start, KeyHash::assume_uniform_slice(hashes))?;
            signals.check()?;
        }
        Ok(())
    }

    /// Call it without the GIL.
    pub fn hashes(&self) -> PyResult<Vec<u64>> {
        let mut all = Vec::new();
        reserve(&mut all, self.len())?;
        self.in_pieces(|_, hashes| {
            all.extend(hashes.iter().map(|hash| hash.to_bits()));
            Ok(())
        })?;
        Ok(all)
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
                    Value::Bytes(..) | Value::Time(..) => PyTypeError::new_err(message),
                    _ => PyValueError::new_err(message),
                })
            }
        })?;
        same_length(("keys", self.len()), (name, all.len())).map(|()| all)
    }
}

/// An empty vector with room for an answer to each of `len` keys.
pub fn answers<T>(len: usize) -> PyResult<Vec<T>> {
    let mut answers = Vec::new();
    reserve(&mut answers, len).map(|()| answers)
}

/// The part of `answers` for `len` more keys.
pub fn next_answers<T: Copy + Default>(answers: &mut Vec<T>, len: usize) -> &mut [T] {
    let start = answers.len();
    answers.resize(start + len, T::default());
    &mut answers[start..]
}

/// If `keys` is a Polars expression, another that calls the `method` of `filter` on its values.
pub fn lazily<'py>(
    filter: &Bound<'py, PyAny>,
    method: &str,
    keys: &Bound<'py, PyAny>,
) -> PyResult<Option<Bound<'py, PyAny>>> {
    static LAZILY: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    let lazily = LAZILY.import(keys.py(), "rsqf._columns", "lazily")?;
    let lazy = exit::call(lazily, (filter, method, keys))?;
    Ok((!lazy.is_none()).then_some(lazy))
}

pub fn same_length(left: (&str, usize), right: (&str, usize)) -> PyResult<()> {
    let ((a, len_a), (b, len_b)) = (left, right);
    if len_a == len_b {
        return Ok(());
    }
    Err(PyValueError::new_err(format!("{a} and {b} differ in length: {len_a} and {len_b}")))
}

/// Passes `visit` each value in turn, for callers that need more than its hash.
pub fn each_value(
    values: &Bound<'_, PyAny>,
    visit: &mut (dyn FnMut(Value<'_>) -> PyResult<()> + Send),
) -> PyResult<()> {
    match Source::open(values, None)? {
        Source::Objects(mut objects) => {
            objects.each(usize::MAX, |value| keys::with_value(value, &mut *visit))
        }
        Source::Rows(rows) => values.py().detach(|| {
            let (mut scratch, mut signals) = (Vec::new(), Signals::new());
            for row in 0..rows.len() {
                match rows.value(row, &mut scratch) {
                    Value::Hash(_) => Err(keys::no_tuples()),
                    value => {
                        rows::check_floats(rows::is_inexact(value)).and_then(|()| visit(value))
                    }
                }?;
                if row % PIECE == 0 {
                    signals.check()?;
                }
            }
            Ok(())
        }),
    }
}

/// The hash of each key, for the tests.
#[pyfunction(name = "_hashes")]
pub fn hashes<'py>(keys: &Bound<'py, PyAny>, seed: u64) -> PyResult<Bound<'py, PyArray1<u64>>> {
    let column = Column::new(keys, seed)?;
    Ok(PyArray1::from_vec(keys.py(), keys.py().detach(|| column.hashes())?))
}
