//! What a key is, whatever carries it, and how one Python object becomes one.

use pyo3::exceptions::{PyOverflowError, PyRecursionError, PyValueError};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyBytes, PyFloat, PyInt, PyString, PyTuple};
use rsqf::{Key, KeyHash, Sequence};

/// How deep tuples may nest. Each level takes a frame of the stack.
const MAX_DEPTH: usize = 32;

/// What a number of nanoseconds measures. Each is the first of its key's bytes in docs/format.md.
#[derive(Clone, Copy)]
#[repr(u8)]
pub enum Clock {
    Instant = 0xfe,
    Duration = 0xfd,
    TimeOfDay = 0xfc,
}

#[derive(Clone, Copy)]
pub enum Value<'a> {
    Null,
    Int(i128),
    /// An integer above `i128::MAX`.
    Huge(u128),
    Float(f64),
    Bytes(&'a [u8]),
    Time(Clock, i128),
    /// A key that is already hashed.
    Hash(u64),
}

impl Key for Value<'_> {
    // A column's loop then has only the arm for its own type.
    #[inline(always)]
    fn hash_key(&self, seed: u64) -> u64 {
        match *self {
            Value::Int(int) => int.hash_key(seed),
            Value::Huge(int) => int.hash_key(seed),
            Value::Float(float) if !float.is_nan() => float.hash_key(seed),
            Value::Float(_) | Value::Null => None::<u8>.hash_key(seed),
            Value::Bytes(bytes) => bytes.hash_key(seed),
            Value::Time(clock, nanoseconds) => {
                let mut bytes = [clock as u8; 17];
                bytes[1..].copy_from_slice(&nanoseconds.to_le_bytes());
                bytes.hash_key(seed)
            }
            Value::Hash(hash) => hash,
        }
    }
}

impl Value<'_> {
    /// NaN is null, and a whole float is an integer.
    pub fn normalised(self) -> Self {
        match self {
            Value::Float(float) if float.is_nan() => Value::Null,
            Value::Float(float) if float.fract() == 0.0 => Value::Int(float as i128),
            other => other,
        }
    }

    /// For messages.
    pub fn describe(self) -> String {
        match self {
            Value::Null => "None".into(),
            Value::Int(int) => int.to_string(),
            Value::Huge(int) => int.to_string(),
            Value::Float(float) => format!("the float {float}"),
            Value::Bytes(_) => "a string".into(),
            Value::Time(_, nanoseconds) => format!("a time of {nanoseconds} ns"),
            Value::Hash(_) => "a hash".into(),
        }
    }
}

#[inline]
pub fn hash(key: &Bound<'_, PyAny>, seed: u64) -> PyResult<KeyHash> {
    hash_bits(key, seed).map(KeyHash::assume_uniform)
}

#[inline]
pub fn hash_bits(key: &Bound<'_, PyAny>, seed: u64) -> PyResult<u64> {
    if let Ok(text) = key.cast_exact::<PyString>()
        && let Ok(text) = text.to_str()
    {
        return Ok(text.hash_key(seed));
    } else if key.is_exact_instance_of::<PyInt>()
        && let Ok(int) = key.extract::<i64>()
    {
        return Ok(int.hash_key(seed));
    }
    hash_any(key, seed, 0)
}

fn hash_any(key: &Bound<'_, PyAny>, seed: u64, depth: usize) -> PyResult<u64> {
    let Ok(tuple) = key.cast::<PyTuple>() else {
        return with_value(key, |value| Ok(value.hash_key(seed)));
    };
    if depth == MAX_DEPTH {
        let message = format!("a key's tuples may nest only {MAX_DEPTH} deep; flatten them");
        return Err(PyRecursionError::new_err(message));
    }
    let fields = tuple.iter().map(|field| hash_any(&field, seed, depth + 1).map(Value::Hash));
    Ok(Sequence(&fields.collect::<PyResult<Vec<_>>>()?).hash_key(seed))
}

/// Lends `visit` the value of `key`. A tuple has none.
pub fn with_value<R>(
    key: &Bound<'_, PyAny>,
    visit: impl FnOnce(Value<'_>) -> PyResult<R>,
) -> PyResult<R> {
    static PLAIN: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    if let Some(value) = builtin(key)? {
        return visit(value);
    }
    let plain = PLAIN.import(key.py(), "rsqf._keys", "plain")?.call1((key,))?;
    if let Some(value) = builtin(&plain)? {
        return visit(value);
    }
    let (name, nanoseconds): (Bound<'_, PyString>, i128) = plain.extract()?;
    let clock = match name.to_str()? {
        "instant" => Clock::Instant,
        "duration" => Clock::Duration,
        "time of day" => Clock::TimeOfDay,
        other => return Err(PyValueError::new_err(format!("no clock is called {other}"))),
    };
    visit(Value::Time(clock, nanoseconds))
}

/// The value of `key`, unless it is of a kind that is left to `rsqf._keys`.
fn builtin<'a>(key: &'a Bound<'_, PyAny>) -> PyResult<Option<Value<'a>>> {
    Ok(if let Ok(bytes) = key.cast::<PyBytes>() {
        Some(Value::Bytes(bytes.as_bytes()))
    } else if let Ok(text) = key.cast::<PyString>() {
        text.to_str().ok().map(|text| Value::Bytes(text.as_bytes()))
    } else if key.is_instance_of::<PyInt>() {
        let int = key.extract().map(Value::Int).or_else(|_| key.extract().map(Value::Huge));
        Some(int.map_err(|_| {
            PyOverflowError::new_err(
                "an integer key must be from -2**127 to 2**128 - 1; pass a larger one as bytes",
            )
        })?)
    } else if let Ok(float) = key.cast::<PyFloat>() {
        Some(Value::Float(float.value()))
    } else {
        key.is_none().then_some(Value::Null)
    })
}
