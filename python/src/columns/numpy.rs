//! NumPy arrays of any stride, alignment and byte order, read in place.

use super::rows::{Rows, check_floats, is_inexact};
use super::{numpy_strings, unsupported};
use crate::exit;
use crate::keys::{Clock, Value};
use half::f16;
use numpy::{PyArrayDescrMethods, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use rsqf::Key;

/// The memory of an array of one dimension.
///
/// Another thread may write to it while we read, as with NumPy's own loops. So its bytes are only
/// ever copied out, and no reference to them is made.
pub struct Strided {
    start: *const u8,
    stride: isize,
    pub len: usize,
    pub width: usize,
    pub swapped: bool,
    /// NumPy neither frees nor resizes an array that has another reference.
    _array: Py<PyUntypedArray>,
}

// SAFETY: the pointer is only read through, and `_array` keeps it valid on any thread.
unsafe impl Send for Strided {}
// SAFETY: as above.
unsafe impl Sync for Strided {}

impl Strided {
    fn new(array: &Bound<'_, PyUntypedArray>) -> PyResult<Strided> {
        let (&[len], &[stride]) = (array.shape(), array.strides()) else {
            return Err(PyValueError::new_err("an array of keys must have one dimension"));
        };
        Ok(Strided {
            // SAFETY: `array` is a live NumPy array.
            start: unsafe { (*array.as_array_ptr()).fields.data.cast() },
            stride,
            len,
            width: array.dtype().itemsize(),
            swapped: array.dtype().is_native_byteorder() == Some(false),
            _array: array.clone().unbind(),
        })
    }

    /// Where the `width` bytes of a row are.
    #[inline(always)]
    pub fn address(&self, row: usize) -> *const u8 {
        assert!(row < self.len);
        self.start.wrapping_offset(row as isize * self.stride)
    }
}

/// Rows of `N` bytes, which `read` is given in this machine's order.
struct Scalars<const N: usize, F> {
    memory: Strided,
    read: F,
}

impl<const N: usize, F: Fn([u8; N]) -> Value<'static> + Send + Sync> Rows for Scalars<N, F> {
    fn len(&self) -> usize {
        self.memory.len
    }

    #[inline(always)]
    fn value<'a>(&'a self, row: usize, _: &'a mut Vec<u8>) -> Value<'a> {
        // SAFETY: `scalars` has checked that a row has `N` bytes, and bytes need no alignment.
        let mut bytes = unsafe { self.memory.address(row).cast::<[u8; N]>().read() };
        if self.memory.swapped {
            bytes.reverse();
        }
        (self.read)(bytes)
    }

    /// The same, with the checks taken out of the loop.
    fn hash(&self, start: usize, seed: u64, hashes: &mut [u64]) -> PyResult<()> {
        let Strided { stride, len, swapped, .. } = self.memory;
        assert!(hashes.len() <= len - start);
        let mut address = self.memory.address(start);
        let mut next = || {
            // SAFETY: as in `value`, and it is called once for each of these rows.
            let bytes = unsafe { address.cast::<[u8; N]>().read() };
            address = address.wrapping_offset(stride);
            bytes
        };
        let mut inexact = false;
        let mut hash_of = |bytes| {
            let value = (self.read)(bytes);
            inexact |= is_inexact(value);
            value.hash_key(seed)
        };
        if swapped {
            for hash in hashes {
                let mut bytes = next();
                bytes.reverse();
                *hash = hash_of(bytes);
            }
        } else {
            hashes.iter_mut().for_each(|hash| *hash = hash_of(next()));
        }
        check_floats(inexact)
    }
}

fn scalars<const N: usize>(
    memory: Strided,
    read: impl Fn([u8; N]) -> Value<'static> + Send + Sync + 'static,
) -> Box<dyn Rows> {
    assert_eq!(memory.width, N);
    Box::new(Scalars { memory, read })
}

pub fn values(array: &Bound<'_, PyUntypedArray>) -> PyResult<Box<dyn Rows>> {
    let (memory, dtype) = (Strided::new(array)?, array.dtype());
    macro_rules! numbers {
        ($type:ty, $variant:ident) => {
            scalars(memory, |bytes| Value::$variant(<$type>::from_ne_bytes(bytes).into()))
        };
    }
    Ok(match (dtype.kind(), memory.width) {
        (b'b', 1) => scalars(memory, |[byte]| Value::Int((byte != 0).into())),
        (b'i', 1) => numbers!(i8, Int),
        (b'i', 2) => numbers!(i16, Int),
        (b'i', 4) => numbers!(i32, Int),
        (b'i', 8) => numbers!(i64, Int),
        (b'u', 1) => numbers!(u8, Int),
        (b'u', 2) => numbers!(u16, Int),
        (b'u', 4) => numbers!(u32, Int),
        (b'u', 8) => numbers!(u64, Int),
        (b'f', 2) => numbers!(f16, Float),
        (b'f', 4) => numbers!(f32, Float),
        (b'f', 8) => numbers!(f64, Float),
        (kind @ (b'M' | b'm'), 8) => {
            let clock = if kind == b'M' { Clock::Instant } else { Clock::Duration };
            let tick = exit::call(&array.py().import("rsqf._keys")?.getattr("tick")?, (&dtype,))?;
            let (nanoseconds, per): (i128, i128) = tick.extract()?;
            scalars(memory, move |bytes| match i64::from_ne_bytes(bytes) {
                i64::MIN => Value::Null,
                ticks => {
                    let product = nanoseconds.saturating_mul(ticks.into());
                    Value::Time(clock, if per == 1 { product } else { product.div_euclid(per) })
                }
            })
        }
        (b'V', _) if !dtype.has_fields() => Box::new(numpy_strings::Raw(memory)),
        (b'S', _) => Box::new(numpy_strings::Padded::new(array.py(), memory)?),
        (b'U', _) => Box::new(numpy_strings::Wide(memory)),
        (b'T', _) => Box::new(numpy_strings::Packed::new(memory, dtype)?),
        _ => return Err(unsupported("NumPy", dtype)),
    })
}
