//! Columns that come through Arrow's PyCapsule interface, read in place.

use super::{Rows, unsupported};
use crate::keys::{Clock, Value};
use arrow_array::cast::AsArray;
use arrow_array::ffi::{FFI_ArrowArray, FFI_ArrowSchema, from_ffi_and_data_type};
use arrow_array::ffi_stream::ArrayStreamReader;
use arrow_array::types::*;
use arrow_array::{Array, ArrayReader, ArrowPrimitiveType, make_array, new_empty_array};
use arrow_schema::{ArrowError, DataType, Field, TimeUnit};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

pub fn chunks(column: &Bound<'_, PyAny>) -> PyResult<Vec<Box<dyn Rows>>> {
    let unknown = |error: ArrowError| {
        PyTypeError::new_err(format!("this Arrow column cannot hold keys: {error}"))
    };
    let broken = |error| PyValueError::new_err(format!("cannot read the Arrow column: {error}"));
    if let Some(export) = column.getattr_opt("__arrow_c_array__")? {
        let (schema, array): (Bound<'_, PyCapsule>, Bound<'_, PyCapsule>) =
            export.call0()?.extract()?;
        let described = schema.pointer_checked(Some(c"arrow_schema"))?.cast::<FFI_ArrowSchema>();
        // SAFETY: a capsule of this name holds a schema, and `schema` outlives the reference.
        let field = Field::try_from(unsafe { described.as_ref() }).map_err(unknown)?;
        check(&field)?;
        let pointer = array.pointer_checked(Some(c"arrow_array"))?.cast().as_ptr();
        // SAFETY: a capsule of this name holds an array of that schema, which we may move out.
        let data = unsafe {
            from_ffi_and_data_type(FFI_ArrowArray::from_raw(pointer), field.data_type().clone())
        };
        return Ok(vec![rows(&make_array(data.map_err(broken)?))?]);
    }
    let stream = column.call_method0("__arrow_c_stream__")?.cast_into::<PyCapsule>()?;
    let pointer = stream.pointer_checked(Some(c"arrow_array_stream"))?.cast().as_ptr();
    // SAFETY: a capsule of this name holds a stream, which we may move out.
    let reader = unsafe { ArrayStreamReader::from_raw(pointer) }.map_err(unknown)?;
    check(reader.field())?;
    reader.map(|chunk| rows(&chunk.map_err(broken)?)).collect()
}

/// Refuses a type before any of its data is read, and even if there is none.
fn check(field: &Field) -> PyResult<()> {
    match field.extension_type_name() {
        None | Some("arrow.uuid") => rows(&new_empty_array(field.data_type())).map(drop),
        // What it is stored as need not be what its values are as keys.
        Some(name) => Err(unsupported("Arrow", name)),
    }
}

/// An array, and the way to read a row of it that is not null.
struct Typed<A, F> {
    array: A,
    read: F,
}

impl<A, F> Rows for Typed<A, F>
where
    A: Array,
    F: for<'a> Fn(&'a A, usize) -> Value<'a> + Send + Sync,
{
    fn len(&self) -> usize {
        self.array.len()
    }

    #[inline(always)]
    fn value<'a>(&'a self, row: usize, _: &'a mut Vec<u8>) -> Value<'a> {
        if self.array.is_null(row) { Value::Null } else { (self.read)(&self.array, row) }
    }
}

fn typed<A: Array + Clone + 'static>(
    array: &A,
    read: impl for<'a> Fn(&'a A, usize) -> Value<'a> + Send + Sync + 'static,
) -> Box<dyn Rows> {
    Box::new(Typed { array: array.clone(), read })
}

fn integers<T: ArrowPrimitiveType<Native: Into<i128>>>(array: &dyn Array) -> Box<dyn Rows> {
    typed(array.as_primitive::<T>(), |array, row| Value::Int(array.value(row).into()))
}

fn floats<T: ArrowPrimitiveType<Native: Into<f64>>>(array: &dyn Array) -> Box<dyn Rows> {
    typed(array.as_primitive::<T>(), |array, row| Value::Float(array.value(row).into()))
}

/// Times that are stored as integers of type `T`, each a number of ticks of so many nanoseconds.
fn times<T: ArrowPrimitiveType<Native: Into<i128>>>(
    array: &dyn Array,
    clock: Clock,
    tick: i64,
) -> Box<dyn Rows> {
    let data = array.to_data().into_builder().data_type(T::DATA_TYPE).build();
    let ticks = make_array(data.expect("a time has its integer's layout"));
    typed(ticks.as_primitive::<T>(), move |ticks, row| {
        Value::Time(clock, ticks.value(row).into() * i128::from(tick))
    })
}

fn nanoseconds(unit: &TimeUnit) -> i64 {
    match unit {
        TimeUnit::Second => 1_000_000_000,
        TimeUnit::Millisecond => 1_000_000,
        TimeUnit::Microsecond => 1_000,
        TimeUnit::Nanosecond => 1,
    }
}

/// A dictionary: each row has the number of its value.
struct Coded {
    codes: Box<dyn Rows>,
    values: Box<dyn Rows>,
}

impl Rows for Coded {
    fn len(&self) -> usize {
        self.codes.len()
    }

    fn value<'a>(&'a self, row: usize, scratch: &'a mut Vec<u8>) -> Value<'a> {
        match self.codes.value(row, scratch) {
            Value::Int(code) => self.values.value(code as usize, scratch),
            _ => Value::Null,
        }
    }
}

fn rows(array: &dyn Array) -> PyResult<Box<dyn Rows>> {
    const DAY: i64 = 86_400_000_000_000;
    macro_rules! strings {
        ($array:expr) => {
            typed($array, |array, row| Value::Bytes(array.value(row).as_ref()))
        };
    }
    Ok(match array.data_type() {
        DataType::Null => typed(&arrow_array::NullArray::new(array.len()), |_, _| Value::Null),
        DataType::Boolean => {
            typed(array.as_boolean(), |array, row| Value::Int(array.value(row).into()))
        }
        DataType::Int8 => integers::<Int8Type>(array),
        DataType::Int16 => integers::<Int16Type>(array),
        DataType::Int32 => integers::<Int32Type>(array),
        DataType::Int64 => integers::<Int64Type>(array),
        DataType::UInt8 => integers::<UInt8Type>(array),
        DataType::UInt16 => integers::<UInt16Type>(array),
        DataType::UInt32 => integers::<UInt32Type>(array),
        DataType::UInt64 => integers::<UInt64Type>(array),
        DataType::Float16 => floats::<Float16Type>(array),
        DataType::Float32 => floats::<Float32Type>(array),
        DataType::Float64 => floats::<Float64Type>(array),
        DataType::Utf8 => strings!(array.as_string::<i32>()),
        DataType::LargeUtf8 => strings!(array.as_string::<i64>()),
        DataType::Utf8View => strings!(array.as_string_view()),
        DataType::Binary => strings!(array.as_binary::<i32>()),
        DataType::LargeBinary => strings!(array.as_binary::<i64>()),
        DataType::BinaryView => strings!(array.as_binary_view()),
        DataType::FixedSizeBinary(_) => strings!(array.as_fixed_size_binary()),
        DataType::Date32 => times::<Int32Type>(array, Clock::Instant, DAY),
        DataType::Date64 => times::<Int64Type>(array, Clock::Instant, 1_000_000),
        DataType::Timestamp(unit, _) => {
            times::<Int64Type>(array, Clock::Instant, nanoseconds(unit))
        }
        DataType::Duration(unit) => times::<Int64Type>(array, Clock::Duration, nanoseconds(unit)),
        DataType::Time32(unit) => times::<Int32Type>(array, Clock::TimeOfDay, nanoseconds(unit)),
        DataType::Time64(unit) => times::<Int64Type>(array, Clock::TimeOfDay, nanoseconds(unit)),
        DataType::Dictionary(..) => {
            let dictionary = array.as_any_dictionary();
            Box::new(Coded { codes: rows(dictionary.keys())?, values: rows(dictionary.values())? })
        }
        other => return Err(unsupported("Arrow", other)),
    })
}
