//! Values that can be read without the GIL, and the ways in which columns are made of other columns.

use super::PIECE;
use crate::errors::push;
use crate::keys::Value;
use crate::kinds::Kinds;
use crate::signals::Signals;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use rsqf::{Key, KeyHash, Sequence};

pub trait Rows: Send + Sync {
    fn len(&self) -> usize;

    /// `scratch` is for a value that is not stored as its key's bytes. A row of a table gives any hash.
    fn value<'a>(&'a self, row: usize, scratch: &'a mut Vec<u8>) -> Value<'a>;

    /// Fills `hashes` with those of the rows from `start` on.
    fn hash(&self, start: usize, seed: u64, hashes: &mut [u64]) -> PyResult<()> {
        let (mut scratch, mut inexact) = (Vec::new(), false);
        for (hash, row) in hashes.iter_mut().zip(start..) {
            let value = self.value(row, &mut scratch);
            (*hash, inexact) = (value.hash_key(seed), inexact | is_inexact(value));
        }
        check_floats(inexact)
    }

    /// All values of a plain column have one kind, so that of the first which is not null tells it.
    fn kinds(&self) -> PyResult<Kinds> {
        let (mut scratch, mut signals) = (Vec::new(), Signals::new());
        for row in 0..self.len() {
            match self.value(row, &mut scratch).kind() {
                Kinds::NONE if row % PIECE == 0 => signals.check()?,
                Kinds::NONE => {}
                kind => return Ok(kind),
            }
        }
        Ok(Kinds::NONE)
    }
}

/// Whether it is a float that may have been a 64-bit integer, and has been rounded.
#[inline(always)]
pub fn is_inexact(value: Value<'_>) -> bool {
    matches!(value, Value::Float(float) if ((1u64 << 53) as f64..=u64::MAX as f64).contains(&float.abs()))
}

#[inline]
pub fn check_floats(has_inexact: bool) -> PyResult<()> {
    if !has_inexact {
        return Ok(());
    }
    Err(PyValueError::new_err(
        "a column of floats has values from 2**53 to 2**64, which are most likely ids that pandas \
         has rounded because of a null; read it as Int64, or with dtype_backend=\"pyarrow\". If \
         they really are floats, pass them in a list",
    ))
}

/// Keys that were Python's objects, and are already hashed.
pub struct Hashed(pub Vec<u64>, pub Kinds);

impl Rows for Hashed {
    fn len(&self) -> usize {
        self.0.len()
    }

    fn value<'a>(&'a self, row: usize, _: &'a mut Vec<u8>) -> Value<'a> {
        Value::Hash(self.0[row])
    }

    fn hash(&self, start: usize, _: u64, hashes: &mut [u64]) -> PyResult<()> {
        hashes.copy_from_slice(&self.0[start..][..hashes.len()]);
        Ok(())
    }

    fn kinds(&self) -> PyResult<Kinds> {
        Ok(self.1)
    }
}

/// Chunks, one after another.
pub struct Joined {
    /// Each with the number of its first row. None is empty.
    chunks: Vec<(usize, Box<dyn Rows>)>,
    len: usize,
}

impl Joined {
    pub fn of(all: impl Iterator<Item = PyResult<Box<dyn Rows>>>) -> PyResult<Box<dyn Rows>> {
        let (mut chunks, mut len) = (Vec::new(), 0);
        for chunk in all {
            let (chunk, start) = (chunk?, len);
            len += chunk.len();
            if len > start {
                push(&mut chunks, (start, chunk))?;
            }
        }
        Ok(Box::new(Joined { chunks, len }))
    }

    /// The chunk of `row`, and the row's number there.
    fn find(&self, row: usize) -> (&dyn Rows, usize) {
        let (start, chunk) = &self.chunks[self.chunks.partition_point(|chunk| chunk.0 <= row) - 1];
        (&**chunk, row - start)
    }
}

impl Rows for Joined {
    fn len(&self) -> usize {
        self.len
    }

    fn value<'a>(&'a self, row: usize, scratch: &'a mut Vec<u8>) -> Value<'a> {
        let (chunk, row) = self.find(row);
        chunk.value(row, scratch)
    }

    fn hash(&self, start: usize, seed: u64, hashes: &mut [u64]) -> PyResult<()> {
        let mut done = 0;
        while done < hashes.len() {
            let (chunk, row) = self.find(start + done);
            let len = (chunk.len() - row).min(hashes.len() - done);
            chunk.hash(row, seed, &mut hashes[done..][..len])?;
            done += len;
        }
        Ok(())
    }

    fn kinds(&self) -> PyResult<Kinds> {
        self.chunks.iter().try_fold(Kinds::NONE, |all, chunk| Ok(all | chunk.1.kinds()?))
    }
}

/// A dictionary: each row has the number of its value, or a negative one for a null.
pub struct Coded {
    pub codes: Box<dyn Rows>,
    pub values: Box<dyn Rows>,
}

impl Coded {
    fn code(&self, row: usize) -> Option<usize> {
        let Value::Int(code) = self.codes.value(row, &mut Vec::new()) else { return None };
        usize::try_from(code).ok().filter(|&code| code < self.values.len())
    }
}

impl Rows for Coded {
    fn len(&self) -> usize {
        self.codes.len()
    }

    fn value<'a>(&'a self, row: usize, scratch: &'a mut Vec<u8>) -> Value<'a> {
        self.code(row).map_or(Value::Null, |code| self.values.value(code, scratch))
    }

    /// The values may be a table's rows, which only their own `hash` can read.
    fn hash(&self, start: usize, seed: u64, hashes: &mut [u64]) -> PyResult<()> {
        for (hash, row) in hashes.iter_mut().zip(start..) {
            match self.code(row) {
                Some(code) => self.values.hash(code, seed, std::slice::from_mut(hash))?,
                None => *hash = Value::Null.hash_key(seed),
            }
        }
        Ok(())
    }

    fn kinds(&self) -> PyResult<Kinds> {
        let is_used = (0..self.len()).any(|row| self.code(row).is_some());
        if is_used { self.values.kinds() } else { Ok(Kinds::NONE) }
    }
}

/// Values, and a column that is true where they are null.
pub struct Masked {
    pub values: Box<dyn Rows>,
    pub nulls: Box<dyn Rows>,
}

impl Masked {
    fn is_null(&self, row: usize) -> bool {
        matches!(self.nulls.value(row, &mut Vec::new()), Value::Int(1))
    }
}

impl Rows for Masked {
    fn len(&self) -> usize {
        self.values.len()
    }

    fn value<'a>(&'a self, row: usize, scratch: &'a mut Vec<u8>) -> Value<'a> {
        if self.is_null(row) { Value::Null } else { self.values.value(row, scratch) }
    }

    /// What lies under a null is not read, since it may be anything.
    fn hash(&self, start: usize, seed: u64, hashes: &mut [u64]) -> PyResult<()> {
        let mut first = 0;
        for end in (0..hashes.len()).filter(|i| self.is_null(start + i)).chain([hashes.len()]) {
            if first < end {
                self.values.hash(start + first, seed, &mut hashes[first..end])?;
            }
            hashes.get_mut(end).into_iter().for_each(|hash| *hash = Value::Null.hash_key(seed));
            first = end + 1;
        }
        Ok(())
    }

    fn kinds(&self) -> PyResult<Kinds> {
        let is_used = (0..self.len()).any(|row| !self.is_null(row));
        if is_used { self.values.kinds() } else { Ok(Kinds::NONE) }
    }
}

/// The columns of a table, whose rows are tuples.
pub struct Zipped(Vec<Box<dyn Rows>>);

impl Zipped {
    pub fn of(columns: impl Iterator<Item = PyResult<Box<dyn Rows>>>) -> PyResult<Box<dyn Rows>> {
        let columns = columns.collect::<PyResult<Vec<_>>>()?;
        if columns.is_empty() || columns.iter().any(|column| column.len() != columns[0].len()) {
            return Err(PyValueError::new_err("a table of keys needs columns, all of one length"));
        }
        Ok(Box::new(Zipped(columns)))
    }
}

impl Rows for Zipped {
    fn len(&self) -> usize {
        self.0[0].len()
    }

    fn value<'a>(&'a self, _: usize, _: &'a mut Vec<u8>) -> Value<'a> {
        Value::Hash(0)
    }

    fn hash(&self, start: usize, seed: u64, hashes: &mut [u64]) -> PyResult<()> {
        // So many rows' fields stay in the first cache.
        const STEP: usize = 512;
        let step = STEP.min(hashes.len()).max(1);
        let mut fields = vec![0; step * self.0.len()];
        for (start, hashes) in (start..).step_by(step).zip(hashes.chunks_mut(step)) {
            for (column, fields) in self.0.iter().zip(fields.chunks_mut(step)) {
                column.hash(start, seed, &mut fields[..hashes.len()])?;
            }
            let fields = KeyHash::assume_uniform_slice(&fields);
            for (i, hash) in hashes.iter_mut().enumerate() {
                // A tuple of a known length is hashed with no loop.
                *hash = match self.0.len() {
                    2 => (fields[i], fields[step + i]).hash_key(seed),
                    3 => (fields[i], fields[step + i], fields[2 * step + i]).hash_key(seed),
                    _ => Sequence(fields[i..].iter().step_by(step)).hash_key(seed),
                };
            }
        }
        Ok(())
    }

    fn kinds(&self) -> PyResult<Kinds> {
        let fields = self.0.iter().map(|column| column.kinds()).collect::<PyResult<Vec<_>>>()?;
        Ok(if self.len() == 0 { Kinds::NONE } else { Kinds::of_tuples(fields.into_iter()) })
    }
}
