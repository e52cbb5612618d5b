//! What each class holds: a table with the kinds of its keys, behind a lock. Columns reach it from here.

use crate::columns::{Column, PIECE, answers, lazily, next_answers};
use crate::kinds::Kinds;
use crate::lock::Lock;
use crate::stored::Stored;
use numpy::{Element, PyArray1};
use pyo3::prelude::*;
use rsqf::KeyHash;

pub struct Noted<T> {
    pub table: T,
    pub kinds: Kinds,
}

pub type Shared<T> = Lock<Noted<T>>;

impl<T: Stored> Noted<T> {
    pub fn empty(table: T) -> Self {
        Noted { table, kinds: Kinds::NONE }
    }

    /// Those that it may still have.
    pub fn kinds(&self) -> Kinds {
        if self.table.is_empty() { Kinds::NONE } else { self.kinds }
    }

    /// The copy is in memory, even if this is not.
    pub fn try_copy(&self) -> PyResult<Self> {
        Ok(Noted { table: self.table.try_copy()?, kinds: self.kinds })
    }

    /// Runs a change that adds keys of these `kinds`, and notes them unless it fails.
    #[inline(always)]
    pub fn add<R>(&mut self, kinds: Kinds, add: impl FnOnce(&mut T) -> PyResult<R>) -> PyResult<R> {
        add(&mut self.table).inspect(|_| self.kinds |= kinds)
    }

    /// What `combine` makes of the tables of `all`.
    pub fn combined(all: &[&Self], combine: impl FnOnce(&[&T]) -> PyResult<T>) -> PyResult<Self> {
        let kinds = all.iter().fold(Kinds::NONE, |kinds, one| kinds | one.kinds());
        Ok(Noted { table: combine(&Vec::from_iter(all.iter().map(|one| &one.table)))?, kinds })
    }
}

impl<T: Stored> Shared<T> {
    /// A short look at the table.
    #[inline(always)]
    pub fn get<R: Send>(&self, py: Python<'_>, get: impl FnOnce(&T) -> R + Send) -> PyResult<R> {
        self.read(py, move |noted| get(&noted.table))
    }

    /// Fails if the table can have no key of `column`, whatever it holds.
    pub fn check_kinds(&self, py: Python<'_>, column: &Column) -> PyResult<()> {
        self.read(py, Noted::kinds)?.check(column.kinds)
    }

    /// An array with the answer of `ask` for each of `keys`. For a Polars expression it is another,
    /// which calls this `method` of `owner`.
    pub fn ask<'py, A: Element + Copy + Default>(
        &self,
        (owner, method): (&Bound<'py, PyAny>, &str),
        (keys, seed): (&Bound<'py, PyAny>, u64),
        ask: impl Fn(&T, &[KeyHash], &mut [A]) + Sync,
    ) -> PyResult<Bound<'py, PyAny>> {
        if let Some(expression) = lazily(owner, method, keys)? {
            return Ok(expression);
        }
        let column = Column::new(keys, seed)?;
        let mut found = answers(column.len())?;
        self.scan(keys.py(), &column, |table, _, hashes| {
            ask(table, hashes, next_answers(&mut found, hashes.len()));
            Ok(())
        })?;
        Ok(PyArray1::from_vec(keys.py(), found).into_any())
    }

    /// Passes `visit` each piece of `column`, with the row of its first hash.
    pub fn scan(
        &self,
        py: Python<'_>,
        column: &Column,
        mut visit: impl FnMut(&T, usize, &[KeyHash]) -> PyResult<()> + Send,
    ) -> PyResult<()> {
        self.check_kinds(py, column)?;
        self.long(py, |call| {
            column.in_pieces(|row, hashes| call.read(|noted| visit(&noted.table, row, hashes))?)
        })
    }

    /// Makes the change for each piece of `column`, or for none. It adds keys of these `kinds`.
    ///
    /// `change` must do all or nothing. A column that is too long to be one piece is applied to a
    /// copy, which costs little beside its keys, and can be dropped at Ctrl-C.
    pub fn update(
        &self,
        py: Python<'_>,
        (column, kinds): (&Column, Kinds),
        mut change: impl FnMut(&mut T, usize, &[KeyHash]) -> PyResult<()> + Send,
    ) -> PyResult<()> {
        /// A key takes about as long as copying this many bytes, at most.
        const BYTES_A_KEY: usize = 64;
        let bytes =
            self.get(py, |table| table.check_writable().map(|()| table.memory_bytes()))??;
        self.long(py, |call| {
            if column.len() <= PIECE.max(bytes / BYTES_A_KEY) {
                let hashes = column.hashes()?;
                let hashes = KeyHash::assume_uniform_slice(&hashes);
                return call.write(|noted| noted.add(kinds, |table| change(table, 0, hashes)));
            }
            call.replace(|noted| {
                let mut copy = noted.try_copy()?;
                copy.add(kinds, |table| {
                    column.in_pieces(|row, hashes| change(table, row, hashes))
                })?;
                Ok(copy)
            })
        })
    }

    /// Changes the table by that of `other`, which may be the same.
    ///
    /// It works from a copy of that. Holding both locks could close a cycle.
    pub fn change_by(
        &self,
        py: Python<'_>,
        other: &Self,
        change: impl FnOnce(&mut T, &T) -> PyResult<()> + Send,
    ) -> PyResult<()> {
        self.get(py, T::check_writable)??;
        let other = other.long(py, |call| call.read(Noted::try_copy)?)?;
        self.long(py, |call| {
            call.write(|own| own.add(other.kinds(), |own| change(own, &other.table)))
        })
    }

    /// A new table, from those of `all`.
    pub fn combine(
        py: Python<'_>,
        all: &[&Self],
        combine: impl FnOnce(&[&T]) -> PyResult<T> + Send,
    ) -> PyResult<Noted<T>> {
        Lock::read_all(py, all, |all| Noted::combined(all, combine))
    }

    /// Empties the table through `clear`, and forgets the kinds.
    pub fn clear(&self, py: Python<'_>, clear: fn(&mut T) -> PyResult<()>) -> PyResult<()> {
        self.long(py, |call| {
            call.write(|noted| clear(&mut noted.table).map(|()| noted.kinds = Kinds::NONE))
        })
    }
}
