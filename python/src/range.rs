//! The class `RangeFilter`.

use crate::columns::{PIECE, each_value, same_length};
use crate::errors::{push, raise, reserve};
use crate::keys::{Value, with_value};
use crate::kinds::Kinds;
use crate::shared::{Noted, Shared};
use crate::stored::{Either, Held, Numbers, Strings, either, held, stored_methods};
use numpy::PyArray1;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use rsqf_range::BytesRangeFilter;
use std::ops::{Bound as End, RangeInclusive};

type Table = Either<Numbers, Strings>;
type StringRange<'a> = (End<&'a [u8]>, End<&'a [u8]>);

/// Says whether a range may hold any of `keys`, an iterable or a column. "No" is always right.
///
/// The keys are all strings and bytes, or all integers from 0 to 2**64 - 1, or all dates and times
/// from 1970 to 2553. Nulls are in no range. It takes `bits_per_key`, at least 5, for each
/// different key, and cannot be changed. A range that starts or ends very near a key gets "yes".
///
/// >>> ids = rsqf.RangeFilter([7, 1_000, 5_000_000])
/// >>> ids.may_contain(900, 1_001), ids.may_contain(2_000_000, 3_000_000)
/// (True, False)
#[pyclass(module = "rsqf", frozen, weakref)]
pub struct RangeFilter {
    shared: Shared<Table>,
}

stored_methods!(RangeFilter);

impl RangeFilter {
    pub fn of(noted: Noted<Table>) -> Self {
        RangeFilter { shared: Shared::new(noted) }
    }
}

fn owned(bytes: &[u8]) -> PyResult<Vec<u8>> {
    let mut copy = Vec::new();
    reserve(&mut copy, bytes.len())?;
    copy.extend_from_slice(bytes);
    Ok(copy)
}

/// One end of a range.
enum Limit {
    None,
    /// A number, or a time of this kind.
    Number(Kinds, i128),
    String(Vec<u8>),
}

impl Limit {
    fn new(value: Value<'_>) -> PyResult<Limit> {
        Ok(match value.normalised() {
            Value::Int(number) | Value::Time(_, number) => Limit::Number(value.kind(), number),
            // The keys are whole, so this moves the end past none of them.
            Value::Float(float) => Limit::Number(Kinds::NUMBERS, float.ceil() as i128),
            Value::Huge(_) => Limit::Number(Kinds::NUMBERS, i128::MAX),
            Value::Bytes(Kinds::NUMBERS, _) => {
                return Err(PyValueError::new_err(
                    "an end of the range is a decimal of over 15 digits; round it",
                ));
            }
            Value::Bytes(_, bytes) => Limit::String(owned(bytes)?),
            Value::Null | Value::Hash(_) => Limit::None,
        })
    }

    fn all(values: &Bound<'_, PyAny>) -> PyResult<Vec<Limit>> {
        let mut all = Vec::new();
        each_value(values, &mut |value| push(&mut all, Limit::new(value)?)).map(|()| all)
    }

    /// As a number, in a filter of these `kinds`.
    fn number(&self, kinds: Kinds, unbounded: i128) -> PyResult<i128> {
        match self {
            Limit::None => Ok(unbounded),
            Limit::Number(kind, number) => kinds.check(*kind).map(|()| *number),
            Limit::String(_) => Err(mismatch("numbers or times", "a string")),
        }
    }

    fn string(&self) -> PyResult<Option<&[u8]>> {
        match self {
            Limit::None => Ok(None),
            Limit::String(bytes) => Ok(Some(bytes)),
            Limit::Number(..) => Err(mismatch("strings", "a number or a time")),
        }
    }
}

fn mismatch(keys: &str, end: &str) -> PyErr {
    PyTypeError::new_err(format!("the filter's keys are {keys}, but an end of the range is {end}"))
}

fn numbers(kinds: Kinds, low: &Limit, high: &Limit) -> PyResult<RangeInclusive<u64>> {
    let first = u64::try_from(low.number(kinds, 0)?.max(0));
    let last = u64::try_from(high.number(kinds, i128::MAX)?.clamp(0, 1 << 64) - 1);
    Ok(first.and_then(|first| Ok(first..=last?)).unwrap_or(RangeInclusive::new(1, 0)))
}

fn strings<'a>(low: &'a Limit, high: &'a Limit) -> PyResult<StringRange<'a>> {
    let (low, high) = (low.string()?, high.string()?);
    Ok((low.map_or(End::Unbounded, End::Included), high.map_or(End::Unbounded, End::Excluded)))
}

fn answer(
    noted: &Noted<Table>,
    lows: &[Limit],
    highs: &[Limit],
    found: &mut [bool],
) -> PyResult<()> {
    let ends = lows.iter().zip(highs);
    match &noted.table {
        // With no keys, nothing says of which kind they would have been.
        Either::Left(side) if held!(side, filter => filter.is_empty()) => found.fill(false),
        Either::Left(side) => {
            let ranges = ends
                .map(|(low, high)| numbers(noted.kinds, low, high))
                .collect::<PyResult<Vec<_>>>()?;
            held!(side, filter => filter.may_contain_many(&ranges, found));
        }
        Either::Right(side) => {
            let ranges =
                ends.map(|(low, high)| strings(low, high)).collect::<PyResult<Vec<_>>>()?;
            held!(side, filter => filter.may_contain_many::<&[u8]>(&ranges, found));
        }
    }
    Ok(())
}

#[pymethods]
impl RangeFilter {
    #[new]
    #[pyo3(signature = (keys, bits_per_key=12.0))]
    fn new(keys: &Bound<'_, PyAny>, bits_per_key: f64) -> PyResult<Self> {
        // A bad budget is refused before the keys are used up.
        rsqf_range::RangeFilter::from_keys(&[], bits_per_key).map_err(raise)?;
        let (mut numbers, mut strings, mut kinds) = (Vec::new(), Vec::new(), Kinds::NONE);
        let mut keep = |key: Value<'_>| match key.normalised() {
            Value::Null => Ok(()),
            Value::Bytes(kind, bytes) if kind != Kinds::NUMBERS => {
                push(&mut strings, owned(bytes)?)
            }
            Value::Int(int) | Value::Time(_, int) if u64::try_from(int).is_ok() => {
                push(&mut numbers, int as u64)
            }
            other => Err(PyValueError::new_err(format!(
                "a key is {}, but a RangeFilter takes integers from 0 to 2**64 - 1, times from \
                 1970 on, or strings; shift or scale the keys and the ranges alike",
                other.describe()
            ))),
        };
        each_value(keys, &mut |key| keep(key).map(|()| kinds |= key.kind()))?;
        if !numbers.is_empty() && !strings.is_empty() {
            return Err(PyTypeError::new_err("the keys mix strings with numbers or times"));
        }
        let table = keys.py().detach(|| match strings.is_empty() {
            true => rsqf_range::RangeFilter::from_keys(&numbers, bits_per_key)
                .map(|filter| Either::Left(Held::Owned(filter))),
            false => BytesRangeFilter::from_keys(&strings, bits_per_key)
                .map(|filter| Either::Right(Held::Owned(filter))),
        });
        Ok(RangeFilter::of(Noted { table: table.map_err(raise)?, kinds }))
    }

    /// Return whether there may be a key with `low <= key < high`. An end of None is open.
    ///
    /// Raise TypeError if an end is of another kind than the keys, such as a time for numbers.
    fn may_contain(&self, low: &Bound<'_, PyAny>, high: &Bound<'_, PyAny>) -> PyResult<bool> {
        let (lows, highs) = ([with_value(low, Limit::new)?], [with_value(high, Limit::new)?]);
        let mut found = [false];
        self.shared.read(low.py(), |noted| answer(noted, &lows, &highs, &mut found))??;
        Ok(found[0])
    }

    /// Return a NumPy array of bool: `may_contain` for two iterables or columns of one length.
    fn may_contain_many<'py>(
        &self,
        lows: &Bound<'py, PyAny>,
        highs: &Bound<'py, PyAny>,
    ) -> PyResult<Bound<'py, PyArray1<bool>>> {
        let (py, lows, highs) = (lows.py(), Limit::all(lows)?, Limit::all(highs)?);
        same_length(("lows", lows.len()), ("highs", highs.len()))?;
        let mut found = Vec::new();
        reserve(&mut found, lows.len())?;
        found.resize(lows.len(), false);
        const STEP: usize = 16 * PIECE;
        for ((lows, highs), found) in
            lows.chunks(STEP).zip(highs.chunks(STEP)).zip(found.chunks_mut(STEP))
        {
            self.shared.long(py, |call| call.read(|noted| answer(noted, lows, highs, found))?)?;
            py.check_signals()?;
        }
        Ok(PyArray1::from_vec(py, found))
    }

    fn __len__(&self, py: Python<'_>) -> PyResult<usize> {
        self.shared.get(py, |table| either!(table, side => held!(side, filter => filter.len())))
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        Ok(format!("<rsqf.RangeFilter len={}>", self.__len__(py)?))
    }
}
