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
            let rate = rsqf_core::error::rounded_up(rate);
            PyValueError::new_err(format!(
                "the result would need a false-positive rate of {rate}, past the {limit} that was \
                 asked for. To keep that, make one filter for all the keys, and each part with its \
                 empty_like(). To accept up to 0.25, pass rate= to union or merged"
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

/// An argument that may not be negative. PyO3 would refuse it without its name.
pub fn whole<T: TryFrom<i128>>(name: &str, value: i128) -> PyResult<T> {
    T::try_from(value).map_err(|_| {
        let bits = 8 * size_of::<T>();
        PyValueError::new_err(format!("{name} is {value}, but must be from 0 to 2**{bits} - 1"))
    })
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
    reserve(items, 1).map(|()| items.push(item))
}
