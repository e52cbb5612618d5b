//! Columns that come through Arrow's PyCapsule interface, read in place.

use super::rows::{Coded, Joined, Masked, Rows, Zipped};
use super::unsupported;
use crate::decimal;
use crate::keys::{Clock, Value};
use crate::kinds::Kinds;
use arrow_array::cast::AsArray;
use arrow_array::ffi::{FFI_ArrowArray, FFI_ArrowSchema, from_ffi_and_data_type};
use arrow_array::ffi_stream::{ArrayStreamReader, FFI_ArrowArrayStream};
use arrow_array::types::*;
use arrow_array::{
    Array, ArrowPrimitiveType, BooleanArray, PrimitiveArray, make_array, new_empty_array,
};
use arrow_schema::{ArrowError, DataType, TimeUnit};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

pub fn open(column: &Bound<'_, PyAny>) -> PyResult<Box<dyn Rows>> {
    if let Some(export) = column.getattr_opt("__arrow_c_array__")? {
        let (schema, array): (Bound<'_, PyCapsule>, Bound<'_, PyCapsule>) =
            export.call0()?.extract()?;
        let described = schema.pointer_checked(Some(c"arrow_schema"))?.cast::<FFI_ArrowSchema>();
        // SAFETY: a capsule of this name holds a schema, and `schema` outlives the reference.
        let described = unsafe { described.as_ref() };
        let data_type = checked_type(described)?;
        let pointer = array.pointer_checked(Some(c"arrow_array"))?.cast().as_ptr();
        // SAFETY: a capsule of this name holds an array of that schema, which we may move out.
        let data = unsafe { from_ffi_and_data_type(FFI_ArrowArray::from_raw(pointer), data_type) };
        return rows(&make_array(data.map_err(broken)?), described);
    }
    let capsule = column.call_method0("__arrow_c_stream__")?.cast_into::<PyCapsule>()?;
    let pointer = capsule.pointer_checked(Some(c"arrow_array_stream"))?.cast().as_ptr();
    // SAFETY: a capsule of this name holds a stream, which we may move out.
    let mut stream = unsafe { FFI_ArrowArrayStream::from_raw(pointer) };
    // The reader's own copy of the schema lacks the extension type of a dictionary's values.
    let mut schema = FFI_ArrowSchema::empty();
    let get_schema = stream.release().and(stream.get_schema());
    // SAFETY: the stream has not been released, and the call fills an empty schema or fails.
    let has_schema = get_schema.is_some_and(|get| unsafe { get(&mut stream, &mut schema) } == 0);
    let reader = ArrayStreamReader::try_new(stream).map_err(unknown)?;
    if !has_schema {
        return Err(broken(ArrowError::CDataInterface("it has no schema".into())));
    }
    checked_type(&schema)?;
    Joined::of(reader.map(|chunk| rows(&chunk.map_err(broken)?, &schema)))
}

fn unknown(error: ArrowError) -> PyErr {
    PyTypeError::new_err(format!("this Arrow column cannot hold keys: {error}"))
}

fn broken(error: ArrowError) -> PyErr {
    PyValueError::new_err(format!("cannot read the Arrow column: {error}"))
}

/// Refuses a type before any of its data is read, and even if there is none.
fn checked_type(schema: &FFI_ArrowSchema) -> PyResult<DataType> {
    let data_type = DataType::try_from(schema).map_err(unknown)?;
    rows(&new_empty_array(&data_type), schema).map(|_| data_type)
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

/// Decimals, of which `read` makes a key from the units and their exponent.
struct Decimals<T: ArrowPrimitiveType> {
    array: PrimitiveArray<T>,
    exponent: i64,
    read: for<'s> fn(T::Native, i64, &'s mut Vec<u8>) -> Value<'s>,
}

impl<T: ArrowPrimitiveType> Rows for Decimals<T> {
    fn len(&self) -> usize {
        self.array.len()
    }

    fn value<'a>(&'a self, row: usize, scratch: &'a mut Vec<u8>) -> Value<'a> {
        match self.array.is_null(row) {
            true => Value::Null,
            false => (self.read)(self.array.value(row), self.exponent, scratch),
        }
    }
}

fn decimals<T: ArrowPrimitiveType<Native: Into<i128>>>(
    array: &dyn Array,
    scale: i8,
) -> Box<dyn Rows> {
    Box::new(Decimals::<T> {
        array: array.as_primitive().clone(),
        exponent: -i64::from(scale),
        read: |units, exponent, scratch| decimal::of_units(units.into(), exponent, scratch),
    })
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

/// The rows of `array`, whose extension types only its `schema` tells.
fn rows(array: &dyn Array, schema: &FFI_ArrowSchema) -> PyResult<Box<dyn Rows>> {
    const DAY: i64 = 86_400_000_000_000;
    macro_rules! strings {
        ($array:expr, $kind:expr) => {
            typed($array, move |array, row| Value::Bytes($kind, array.value(row).as_ref()))
        };
    }
    let metadata = schema.metadata().map_err(unknown)?;
    let bytes = match metadata.get("ARROW:extension:name").map(String::as_str) {
        None => Kinds::BYTES,
        Some("arrow.uuid") => Kinds::UUIDS,
        // What it is stored as need not be what its values are as keys.
        Some(name) => return Err(unsupported("Arrow", name)),
    };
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
        DataType::Utf8 => strings!(array.as_string::<i32>(), Kinds::TEXT),
        DataType::LargeUtf8 => strings!(array.as_string::<i64>(), Kinds::TEXT),
        DataType::Utf8View => strings!(array.as_string_view(), Kinds::TEXT),
        DataType::Binary => strings!(array.as_binary::<i32>(), bytes),
        DataType::LargeBinary => strings!(array.as_binary::<i64>(), bytes),
        DataType::BinaryView => strings!(array.as_binary_view(), bytes),
        DataType::FixedSizeBinary(_) => strings!(array.as_fixed_size_binary(), bytes),
        DataType::Date32 => times::<Int32Type>(array, Clock::Instant, DAY),
        DataType::Date64 => times::<Int64Type>(array, Clock::Instant, 1_000_000),
        DataType::Timestamp(unit, _) => {
            times::<Int64Type>(array, Clock::Instant, nanoseconds(unit))
        }
        DataType::Duration(unit) => times::<Int64Type>(array, Clock::Duration, nanoseconds(unit)),
        DataType::Time32(unit) => times::<Int32Type>(array, Clock::TimeOfDay, nanoseconds(unit)),
        DataType::Time64(unit) => times::<Int64Type>(array, Clock::TimeOfDay, nanoseconds(unit)),
        DataType::Decimal32(_, scale) => decimals::<Decimal32Type>(array, *scale),
        DataType::Decimal64(_, scale) => decimals::<Decimal64Type>(array, *scale),
        DataType::Decimal128(_, scale) => decimals::<Decimal128Type>(array, *scale),
        DataType::Decimal256(_, scale) => Box::new(Decimals::<Decimal256Type> {
            array: array.as_primitive().clone(),
            exponent: -i64::from(*scale),
            read: |units, exponent, scratch| {
                decimal::of_digits(&units.to_string(), exponent, scratch)
            },
        }),
        DataType::Dictionary(..) => {
            let (dictionary, plain) = (array.as_any_dictionary(), FFI_ArrowSchema::empty());
            let values = rows(dictionary.values(), schema.dictionary().unwrap_or(&plain))?;
            Box::new(Coded { codes: rows(dictionary.keys(), &plain)?, values })
        }
        DataType::Struct(_) => {
            let fields = array.as_struct().columns().iter().zip(schema.children());
            let values = Zipped::of(fields.map(|(field, schema)| rows(field, schema)))?;
            match array.nulls() {
                None => values,
                Some(valid) => {
                    let nulls = BooleanArray::from(!valid.inner());
                    Box::new(Masked { values, nulls: rows(&nulls, &FFI_ArrowSchema::empty())? })
                }
            }
        }
        other => return Err(unsupported("Arrow", other)),
    })
}
