//! NumPy's raw bytes and its three kinds of string, each read as the bytes of its key.

use super::PIECE;
use super::numpy::Strided;
use super::rows::Rows;
use crate::keys::Value;
use crate::kinds::Kinds;
use crate::signals::Signals;
use numpy::PyArrayDescr;
use numpy::npyffi::npy_static_string;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;
use std::ffi::{c_int, c_void};
use std::{mem, ptr, slice};

/// The kind `V`: bytes, all of which count.
pub struct Raw(pub Strided);

impl Raw {
    #[inline]
    fn bytes<'a>(&self, row: usize, scratch: &'a mut Vec<u8>) -> &'a [u8] {
        scratch.resize(self.0.width, 0);
        // SAFETY: the row and `scratch` both have `width` bytes.
        unsafe { self.0.address(row).copy_to_nonoverlapping(scratch.as_mut_ptr(), self.0.width) };
        scratch
    }
}

impl Rows for Raw {
    fn len(&self) -> usize {
        self.0.len
    }

    #[inline]
    fn value<'a>(&'a self, row: usize, scratch: &'a mut Vec<u8>) -> Value<'a> {
        Value::Bytes(Kinds::BYTES, self.bytes(row, scratch))
    }
}

/// The kind `S`: bytes, padded with zeros.
pub struct Padded(Raw);

impl Padded {
    /// Nothing tells a digest that ends in a zero from a shorter key, so binary items must fill their rows.
    pub fn new(py: Python<'_>, memory: Strided) -> PyResult<Padded> {
        let (width, padded) = (memory.width, Padded(Raw(memory)));
        let is_control = |byte: &u8| matches!(byte, 1..=8 | 14..=26 | 28..=31);
        let is_binary = |item: &[u8]| {
            item.starts_with(&[0]) || item.iter().any(is_control) || str::from_utf8(item).is_err()
        };
        let is_unclear =
            || PyResult::Ok(padded.any(|item| item.len() < width)? && padded.any(is_binary)?);
        if py.detach(is_unclear)? {
            return Err(PyValueError::new_err(format!(
                "this S{width} array is not text, and NumPy drops the zeros at the end of some of its \
                 items; for keys of {width} bytes each pass .view(\"V{width}\"). Only if their lengths \
                 differ, and none ends in a zero byte, pass .tolist()"
            )));
        }
        Ok(padded)
    }

    #[inline]
    fn item<'a>(&self, row: usize, scratch: &'a mut Vec<u8>) -> &'a [u8] {
        let bytes = self.0.bytes(row, scratch);
        &bytes[..bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)]
    }

    fn any(&self, test: impl Fn(&[u8]) -> bool) -> PyResult<bool> {
        let (mut scratch, mut signals) = (Vec::new(), Signals::new());
        for row in 0..self.len() {
            if test(self.item(row, &mut scratch)) {
                return Ok(true);
            } else if row % PIECE == 0 {
                signals.check()?;
            }
        }
        Ok(false)
    }
}

impl Rows for Padded {
    fn len(&self) -> usize {
        self.0.len()
    }

    #[inline]
    fn value<'a>(&'a self, row: usize, scratch: &'a mut Vec<u8>) -> Value<'a> {
        Value::Bytes(Kinds::BYTES, self.item(row, scratch))
    }
}

/// The kind `U`: code points of 32 bits, padded with zeros.
pub struct Wide(pub Strided);

impl Rows for Wide {
    fn len(&self) -> usize {
        self.0.len
    }

    #[inline]
    fn value<'a>(&'a self, row: usize, scratch: &'a mut Vec<u8>) -> Value<'a> {
        let start = self.0.address(row).cast::<u32>();
        let points = (0..self.0.width / 4).map(|index| {
            // SAFETY: the row has `width` bytes.
            let point = unsafe { start.add(index).read_unaligned() };
            if self.0.swapped { point.swap_bytes() } else { point }
        });
        let len = points.clone().rposition(|point| point != 0).map_or(0, |last| last + 1);
        scratch.clear();
        points.take(len).for_each(|point| encode(point, scratch));
        Value::Bytes(Kinds::TEXT, scratch)
    }
}

/// UTF-8, for lone surrogates too, as Python's "surrogatepass" has it.
#[inline]
fn encode(point: u32, text: &mut Vec<u8>) {
    let lead = |mark: u8, shift: u32| mark | (point >> shift) as u8;
    let tail = |shift: u32| 0x80 | (point >> shift) as u8 & 0x3f;
    match point {
        0..0x80 => text.push(point as u8),
        0x80..0x800 => text.extend([lead(0xc0, 6), tail(0)]),
        0x800..0x1_0000 => text.extend([lead(0xe0, 12), tail(6), tail(0)]),
        _ => text.extend([lead(0xf0, 18), tail(12), tail(6), tail(0)]),
    }
}

type Load = unsafe extern "C" fn(*mut c_void, *const u8, *mut npy_static_string) -> c_int;
type Acquire = unsafe extern "C" fn(*const c_void) -> *mut c_void;
type Release = unsafe extern "C" fn(*mut c_void);

/// `StringDType`, whose rows only NumPy can unpack. The numpy crate lacks the calls for it.
pub struct Packed {
    memory: Strided,
    dtype: Py<PyArrayDescr>,
    load: Load,
    acquire: Acquire,
    release: Release,
}

impl Packed {
    pub fn new(memory: Strided, dtype: Bound<'_, PyArrayDescr>) -> PyResult<Packed> {
        let api = dtype.py().import("numpy._core._multiarray_umath")?.getattr("_ARRAY_API")?;
        let table = api.cast::<PyCapsule>()?.pointer_checked(None)?.cast::<*const c_void>();
        // SAFETY: only NumPy 2 and later have this type. Their C interface has `NpyString_load`,
        // `NpyString_acquire_allocator` and `NpyString_release_allocator` at these places.
        unsafe {
            Ok(Packed {
                memory,
                dtype: dtype.unbind(),
                load: mem::transmute::<*const c_void, Load>(table.add(313).read()),
                acquire: mem::transmute::<*const c_void, Acquire>(table.add(316).read()),
                release: mem::transmute::<*const c_void, Release>(table.add(318).read()),
            })
        }
    }
}

impl Rows for Packed {
    fn len(&self) -> usize {
        self.memory.len
    }

    fn value<'a>(&'a self, row: usize, scratch: &'a mut Vec<u8>) -> Value<'a> {
        let (packed, mut text) =
            (self.memory.address(row), npy_static_string { size: 0, buf: ptr::null() });
        scratch.clear();
        // SAFETY: the row belongs to an array of this dtype. The calls need no GIL, and the text
        // stays as it is while we hold the allocator's lock.
        let missing = unsafe {
            let allocator = (self.acquire)(self.dtype.as_ptr().cast());
            let missing = (self.load)(allocator, packed, &mut text) != 0;
            if !missing && text.size > 0 {
                scratch.extend_from_slice(slice::from_raw_parts(text.buf.cast(), text.size));
            }
            (self.release)(allocator);
            missing
        };
        if missing { Value::Null } else { Value::Bytes(Kinds::TEXT, scratch) }
    }
}
