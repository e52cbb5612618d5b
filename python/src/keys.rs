//! What a key is, whatever carries it, and how one Python object becomes one.

use crate::decimal;
use crate::exit;
use crate::kinds::Kinds;
use pyo3::exceptions::{PyOverflowError, PyRecursionError, PyTypeError};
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
    /// A key of any kind that is hashed as these bytes.
    Bytes(Kinds, &'a [u8]),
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
            Value::Bytes(_, bytes) => bytes.hash_key(seed),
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

    /// Its kind, unless it is null or only a hash.
    #[inline]
    pub fn kind(self) -> Kinds {
        match self {
            Value::Float(float) if float.is_nan() => Kinds::NONE,
            Value::Null | Value::Hash(_) => Kinds::NONE,
            Value::Int(_) | Value::Huge(_) | Value::Float(_) => Kinds::NUMBERS,
            Value::Bytes(kind, _) => kind,
            Value::Time(Clock::Instant, _) => Kinds::INSTANTS,
            Value::Time(Clock::Duration, _) => Kinds::DURATIONS,
            Value::Time(Clock::TimeOfDay, _) => Kinds::TIMES_OF_DAY,
        }
    }

    /// For messages.
    pub fn describe(self) -> String {
        match self {
            Value::Null => "None".into(),
            Value::Int(int) => int.to_string(),
            Value::Huge(int) => int.to_string(),
            Value::Float(float) => format!("the float {float}"),
            Value::Bytes(Kinds::NUMBERS, _) => "a decimal of over 15 digits".into(),
            Value::Bytes(..) => "a string".into(),
            Value::Time(_, nanoseconds) => format!("a time of {nanoseconds} ns"),
            Value::Hash(_) => "a tuple".into(),
        }
    }
}

/// The hash of `key`, and its kind.
#[inline(always)]
pub fn hash(key: &Bound<'_, PyAny>, seed: u64) -> PyResult<(KeyHash, Kinds)> {
    hash_within(key, seed, 0).map(|(bits, kind)| (KeyHash::assume_uniform(bits), kind))
}

#[inline(always)]
fn hash_within(key: &Bound<'_, PyAny>, seed: u64, depth: usize) -> PyResult<(u64, Kinds)> {
    hash_common(key, seed).map_or_else(|| hash_any(key, seed, depth), Ok)
}

/// The same for a plain string or a small integer. With no error to carry, it stays in registers.
#[inline(always)]
fn hash_common(key: &Bound<'_, PyAny>, seed: u64) -> Option<(u64, Kinds)> {
    // A cast that fails takes longer than asking first.
    if key.is_exact_instance_of::<PyInt>() {
        Some((key.extract::<i64>().ok()?.hash_key(seed), Kinds::NUMBERS))
    } else if key.is_exact_instance_of::<PyString>() {
        Some((key.cast_exact::<PyString>().ok()?.to_str().ok()?.hash_key(seed), Kinds::TEXT))
    } else {
        None
    }
}

#[inline(never)]
fn hash_any(key: &Bound<'_, PyAny>, seed: u64, depth: usize) -> PyResult<(u64, Kinds)> {
    let hash_value = |value: Value<'_>| Ok((value.hash_key(seed), value.kind()));
    let hash_tuple = |tuple: &Bound<'_, PyTuple>| {
        if depth == MAX_DEPTH {
            let message = format!("a key's tuples may nest only {MAX_DEPTH} deep; flatten them");
            return Err(PyRecursionError::new_err(message));
        }
        let fields = tuple.iter().map(|field| hash_within(&field, seed, depth + 1));
        let fields = fields.collect::<PyResult<Vec<_>>>()?;
        let hash = Sequence(fields.iter().map(|field| Value::Hash(field.0))).hash_key(seed);
        Ok((hash, Kinds::of_tuples(fields.iter().map(|field| field.1))))
    };
    with_key(key, hash_value, hash_tuple)
}

/// Lends `visit` the value of `key`, which must be no tuple.
pub fn with_value<R>(
    key: &Bound<'_, PyAny>,
    visit: impl FnOnce(Value<'_>) -> PyResult<R>,
) -> PyResult<R> {
    with_key(key, visit, |_| Err(no_tuples()))
}

#[cold]
pub fn no_tuples() -> PyErr {
    PyTypeError::new_err("a tuple, or a table's row, can be a key only in a Filter, Counter or Map")
}

fn with_key<R>(
    key: &Bound<'_, PyAny>,
    visit: impl FnOnce(Value<'_>) -> PyResult<R>,
    visit_tuple: impl FnOnce(&Bound<'_, PyTuple>) -> PyResult<R>,
) -> PyResult<R> {
    static PLAIN: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    if let Some(value) = builtin(key)? {
        return visit(value);
    } else if let Ok(tuple) = key.cast() {
        return visit_tuple(tuple);
    }
    let (form, plain): (Bound<'_, PyString>, Bound<'_, PyAny>) =
        exit::call(PLAIN.import(key.py(), "rsqf._keys", "plain")?, (key,))?.extract()?;
    let bytes = |kind| PyResult::Ok(Value::Bytes(kind, plain.cast::<PyBytes>()?.as_bytes()));
    let (time, mut scratch) =
        (|clock| plain.extract().map(|ns| Value::Time(clock, ns)), Vec::new());
    let value = match form.to_str()? {
        "builtin" => return with_key(&plain, visit, visit_tuple),
        "text" => bytes(Kinds::TEXT)?,
        "uuid" => bytes(Kinds::UUIDS)?,
        "address" => bytes(Kinds::ADDRESSES)?,
        "instant" => time(Clock::Instant)?,
        "duration" => time(Clock::Duration)?,
        "time of day" => time(Clock::TimeOfDay)?,
        _ => {
            let (digits, exponent): (String, i64) = plain.extract()?;
            decimal::of_digits(&digits, exponent, &mut scratch)
        }
    };
    visit(value)
}

/// The value of `key`, unless it is of a kind that is left to `rsqf._keys`.
fn builtin<'a>(key: &'a Bound<'_, PyAny>) -> PyResult<Option<Value<'a>>> {
    Ok(if let Ok(bytes) = key.cast::<PyBytes>() {
        Some(Value::Bytes(Kinds::BYTES, bytes.as_bytes()))
    } else if let Ok(text) = key.cast::<PyString>() {
        text.to_str().ok().map(|text| Value::Bytes(Kinds::TEXT, text.as_bytes()))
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
