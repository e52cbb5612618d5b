//! From a container to its rows. `rsqf._columns` says how each is to be read.

use super::rows::{Coded, Hashed, Joined, Masked, Rows, Zipped};
use super::{PIECE, arrow, numpy};
use crate::errors::{push, reserve};
use crate::exit;
use crate::keys;
use crate::kinds::Kinds;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyIterator, PyList, PyString};
use std::iter;

/// How many objects are read before other threads get a turn with the GIL.
const TURN: usize = 1 << 20;

pub enum Source<'py> {
    Rows(Box<dyn Rows>),
    Objects(Objects<'py>),
}

impl<'py> Source<'py> {
    /// With a seed, it may hold hashes in the place of values.
    pub fn open(keys: &Bound<'py, PyAny>, seed: Option<u64>) -> PyResult<Self> {
        static SOURCE: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
        if let Ok(list) = keys.cast_exact::<PyList>() {
            return Ok(Source::Objects(Objects { keys: keys.try_iter()?, known: list.len() }));
        }
        let source = SOURCE.import(keys.py(), "rsqf._columns", "source")?;
        let (form, data): (Bound<'_, PyString>, Bound<'_, PyAny>) =
            exit::call(source, (keys, seed))?.extract()?;
        // With no seed, no part is of objects.
        let part = |part: PyResult<Bound<'_, PyAny>>| rows(&part?, seed.unwrap_or_default());
        Ok(Source::Rows(match form.to_str()? {
            "numpy" => numpy::values(data.cast()?)?,
            "arrow" => arrow::open(&data)?,
            "chunks" => Joined::of(data.try_iter()?.map(part))?,
            "partitions" => {
                let mut parts = data.try_iter()?;
                Joined::of(
                    iter::from_fn(|| exit::next(&mut parts)).map(|keys| hashed(&keys?, seed)),
                )?
            }
            "table" => Zipped::of(data.try_iter()?.map(part))?,
            "coded" => {
                Box::new(Coded { codes: part(data.get_item(0))?, values: part(data.get_item(1))? })
            }
            "masked" => {
                Box::new(Masked { values: part(data.get_item(0))?, nulls: part(data.get_item(1))? })
            }
            _ => return Ok(Source::Objects(Objects { keys: data.try_iter()?, known: 0 })),
        }))
    }
}

/// All the rows of `keys`.
pub fn rows(keys: &Bound<'_, PyAny>, seed: u64) -> PyResult<Box<dyn Rows>> {
    match Source::open(keys, Some(seed))? {
        Source::Rows(rows) => Ok(rows),
        Source::Objects(mut objects) => objects.hash(seed, usize::MAX),
    }
}

/// The same as hashes, so that `keys` can be freed.
fn hashed(keys: &Bound<'_, PyAny>, seed: Option<u64>) -> PyResult<Box<dyn Rows>> {
    let column = super::Column::new(keys, seed.unwrap_or_default())?;
    Ok(Box::new(Hashed(keys.py().detach(|| column.hashes())?, column.kinds)))
}

/// Keys that are read one by one, under the GIL.
pub struct Objects<'py> {
    keys: Bound<'py, PyIterator>,
    /// How many there are sure to be.
    known: usize,
}

impl Objects<'_> {
    /// The next keys, up to `limit`.
    pub fn hash(&mut self, seed: u64, limit: usize) -> PyResult<Box<dyn Rows>> {
        let (mut hashes, mut kinds) = (Vec::new(), Kinds::NONE);
        reserve(&mut hashes, self.known.min(limit))?;
        self.each(limit, |key| {
            let (hash, kind) = keys::hash(key, seed)?;
            kinds |= kind;
            push(&mut hashes, hash.to_bits())
        })?;
        self.known = self.known.saturating_sub(limit);
        Ok(Box::new(Hashed(hashes, kinds)))
    }

    #[inline]
    pub fn each(
        &mut self,
        limit: usize,
        mut visit: impl FnMut(&Bound<'_, PyAny>) -> PyResult<()>,
    ) -> PyResult<()> {
        // Only a list has a known length, and it runs no Python code.
        let keys = iter::from_fn(|| {
            if self.known > 0 { self.keys.next() } else { exit::next(&mut self.keys) }
        });
        for (number, object) in (0..limit).zip(keys) {
            let object = object?;
            visit(&object)?;
            if number % PIECE == PIECE - 1 {
                if number % TURN == TURN - 1 {
                    object.py().detach(|| ());
                }
                object.py().check_signals()?;
            }
        }
        Ok(())
    }
}
