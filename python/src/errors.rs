//! The crates' errors as Python's, with the ways out that Python has.

use pyo3::exceptions::{PyMemoryError, PyOverflowError, PyValueError};
use pyo3::prelude::*;
use rsqf::Error;

#[cold]
pub fn raise(error: Error) -> PyErr {
    match error {
        Error::Full { capacity, .. } => PyOverflowError::new_err(format!(
            "no room: the filter is full at its capacity of {capacity} keys; make one with a \
             larger capacity. A Filter with no capacity grows without limit"
        )),
        Error::TooManyCopies { limit, .. } => PyOverflowError::new_err(format!(
            "one key would have over {limit} copies, or in a Map values; for keys that repeat, use \
             a Counter, or a Filter that is not removable"
        )),
        Error::CountOverflow { .. } => PyOverflowError::new_err(error.to_string()),
        Error::OutOfMemory { .. } => PyMemoryError::new_err(error.to_string()),
        Error::RateTooHigh { rate, limit, .. } => {
            // Rounded up to three digits, it can be passed as it stands.
            let rate: f64 = format!("{:.2e}", rate * 1.005).parse().unwrap_or(rate);
            PyValueError::new_err(format!(
                "the result would need a false-positive rate of {rate} when full, past the {limit} \
                 that was asked for. To keep that, make one filter with a capacity for all the keys, \
                 and each part with its empty_like(). To accept up to 0.25, pass rate= to union or merged"
            ))
        }
        Error::InvalidParameter { name, value, expected, .. } => {
            let name = match name {
                "false_positive_rate" => "rate",
                "distinct_keys" | "grow_to" => "capacity",
                same => same,
            };
            PyValueError::new_err(format!("{name} is {value}, but must be {expected}"))
        }
        other => PyValueError::new_err(other.to_string()),
    }
}

/// A whole number as an argument. It may be written as a float, such as `1e6`.
pub struct Whole(Result<i128, f64>);

impl FromPyObject<'_, '_> for Whole {
    type Error = PyErr;

    #[inline]
    fn extract(value: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        value
            .extract()
            .map(Ok)
            .or_else(|error: PyErr| match value.extract::<f64>() {
                Ok(float) if float.fract() == 0.0 && float.abs() < 1e38 => Ok(Ok(float as i128)),
                Ok(float) => Ok(Err(float)),
                Err(_) => Err(error),
            })
            .map(Whole)
    }
}

impl Whole {
    pub const fn of(number: i128) -> Whole {
        Whole(Ok(number))
    }

    /// The number, which may not be negative. PyO3 would refuse it without its `name`.
    #[inline]
    pub fn named<T: TryFrom<i128>>(self, name: &str) -> PyResult<T> {
        self.0.ok().and_then(|number| T::try_from(number).ok()).ok_or_else(|| {
            let (value, bits) = (
                self.0.map_or_else(|float| float.to_string(), |int| int.to_string()),
                8 * size_of::<T>(),
            );
            PyValueError::new_err(format!(
                "{name} is {value}, but must be a whole number from 0 to 2**{bits} - 1"
            ))
        })
    }
}

/// `collect`, with a failed allocation as a `MemoryError`.
pub fn collect<T>(items: impl Iterator<Item = T>) -> PyResult<Vec<T>> {
    let mut all = Vec::new();
    reserve(&mut all, items.size_hint().0)?;
    items.into_iter().try_for_each(|item| push(&mut all, item)).map(|()| all)
}

/// `Vec::reserve`, with a failed allocation as a `MemoryError`.
pub fn reserve<T>(items: &mut Vec<T>, more: usize) -> PyResult<()> {
    items.try_reserve(more).map_err(|_| {
        let bytes = (items.len() as u128 + more as u128) * size_of::<T>() as u128;
        PyMemoryError::new_err(format!("cannot allocate {bytes} bytes; pass fewer keys at a time"))
    })
}

/// `Vec::push`, with a failed allocation as a `MemoryError`.
#[inline]
pub fn push<T>(items: &mut Vec<T>, item: T) -> PyResult<()> {
    if items.len() == items.capacity() {
        reserve(items, 1)?;
    }
    items.push(item);
    Ok(())
}
