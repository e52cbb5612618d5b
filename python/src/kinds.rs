//! The kinds of keys that a filter has been given.
//!
//! Libraries turn UUIDs and dates into text unasked, and a filter then finds none of them. So a
//! filter refuses a column that has no kind of key in common with it. docs/format.md has the bits.

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use std::ops::{BitOr, BitOrAssign};

/// A set of kinds. Nulls have none.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Kinds(u64);

const NAMES: [&str; 8] =
    ["numbers", "text", "bytes", "UUIDs", "addresses", "instants", "durations", "times of day"];
const SCALARS: u64 = 0xff << 1;
/// The bit of empty tuples. Longer ones follow, and the last stands for all that are longer still.
const FIRST_TUPLE: u32 = 9;
const LONGEST: usize = 14;
/// From this bit on, each of a tuple's first fields has a byte for its kinds.
const FIRST_FIELD: u32 = 24;
const FIELDS: usize = 5;
const OUTER: u64 = (1 << FIRST_FIELD) - 2;

impl Kinds {
    pub const NONE: Kinds = Kinds(0);
    /// Any at all, as in a filter from Rust or from an old file. A file has this bit inverted.
    pub const UNKNOWN: Kinds = Kinds(1);
    pub const NUMBERS: Kinds = Kinds(1 << 1);
    pub const TEXT: Kinds = Kinds(1 << 2);
    pub const BYTES: Kinds = Kinds(1 << 3);
    pub const UUIDS: Kinds = Kinds(1 << 4);
    pub const ADDRESSES: Kinds = Kinds(1 << 5);
    pub const INSTANTS: Kinds = Kinds(1 << 6);
    pub const DURATIONS: Kinds = Kinds(1 << 7);
    pub const TIMES_OF_DAY: Kinds = Kinds(1 << 8);

    /// The kinds of tuples whose fields have these.
    pub fn of_tuples(fields: impl ExactSizeIterator<Item = Kinds>) -> Kinds {
        let length = 1 << (FIRST_TUPLE as usize + fields.len().min(LONGEST));
        Kinds(fields.take(FIELDS).zip(0..).fold(length, |bits, (field, number)| {
            // A tuple within one may be anything.
            let scalars = if field.0 & !SCALARS == 0 { field.0 } else { SCALARS };
            bits | scalars >> 1 << (FIRST_FIELD + 8 * number)
        }))
    }

    pub fn from_stored(bits: u64) -> Kinds {
        if bits & 1 == 0 { Kinds::UNKNOWN } else { Kinds(bits & !1) }
    }

    pub fn to_stored(self) -> u64 {
        if self.0 & 1 == 0 { self.0 | 1 } else { 0 }
    }

    fn field(self, number: usize) -> Kinds {
        Kinds(self.0 >> (FIRST_FIELD as usize + 8 * number) << 1 & SCALARS)
    }

    /// The kinds of `other` that may be one key with any of these. Bytes may be text, a UUID or an address.
    fn shared_with(self, other: Kinds) -> u64 {
        let as_bytes = (Kinds::TEXT | Kinds::UUIDS | Kinds::ADDRESSES).0;
        let if_any = |of: u64, then: u64| if self.0 & of == 0 { 0 } else { then };
        let widened = self.0 | if_any(Kinds::BYTES.0, as_bytes) | if_any(as_bytes, Kinds::BYTES.0);
        widened & other.0 & OUTER
    }

    fn excludes(self, other: Kinds) -> bool {
        self != Kinds::NONE && other != Kinds::NONE && self.shared_with(other) == 0
    }

    /// Fails if a filter of these kinds can have none of the keys that it is `asked` about.
    pub fn check(self, asked: Kinds) -> PyResult<()> {
        if (self | asked).0 & Kinds::UNKNOWN.0 != 0 {
            return Ok(());
        } else if self.excludes(asked) {
            let advice = "convert one side to the other's type";
            return Err(mismatch("the filter's keys are", [self, asked], advice));
        }
        let common = self.shared_with(asked);
        if !common.is_power_of_two() || common & SCALARS != 0 {
            return Ok(());
        }
        // Only tuples of one length can match.
        let mut fields = 0..FIELDS.min((common.ilog2() - FIRST_TUPLE) as usize);
        fields.find(|&i| self.field(i).excludes(asked.field(i))).map_or(Ok(()), |i| {
            let subject = format!("in column {} of its tuples, the filter has", i + 1);
            let advice = "put the columns in one order, or convert one side to the other's type";
            Err(mismatch(&subject, [self.field(i), asked.field(i)], advice))
        })
    }

    fn describe(self) -> String {
        let name = |bit: usize| match bit.checked_sub(FIRST_TUPLE as usize) {
            None => NAMES[bit - 1].to_owned(),
            Some(1) => "tuples of one".to_owned(),
            Some(LONGEST) => format!("tuples of {LONGEST} or more"),
            Some(len) => format!("tuples of {len}"),
        };
        let bits = (1..FIRST_FIELD as usize).filter(|bit| self.0 >> bit & 1 != 0);
        bits.map(name).collect::<Vec<_>>().join(" and ")
    }
}

#[cold]
fn mismatch(subject: &str, [own, asked]: [Kinds; 2], advice: &str) -> PyErr {
    let has = |bits: u64| (own | asked).0 & bits != 0;
    let mut advice = String::from(advice);
    if has(2 << FIRST_TUPLE) {
        advice +=
            ". The rows of a table or a cursor are tuples, even with one column: pick that out";
    } else if own.0 & OUTER & !SCALARS != 0 {
        advice += ". For one tuple, use `in`";
    }
    if has(Kinds::TEXT.0) {
        advice += ". DuckDB turns UUIDs into text unasked, and Dask any column of objects, unless \
                   its setting dataframe.convert-string is off";
    }
    let (own, asked) = (own.describe(), asked.describe());
    PyTypeError::new_err(format!(
        "{subject} {own}, but it was asked about {asked}, and could find none; {advice}"
    ))
}

impl BitOr for Kinds {
    type Output = Kinds;

    #[inline]
    fn bitor(self, other: Kinds) -> Kinds {
        Kinds(self.0 | other.0)
    }
}

impl BitOrAssign for Kinds {
    #[inline]
    fn bitor_assign(&mut self, other: Kinds) {
        self.0 |= other.0;
    }
}
