//! One filter for many threads.
//!
//! Two rules keep it free of deadlocks. Nobody waits for the lock while holding the GIL. And
//! nobody takes the GIL while holding the lock, but for a long change that looks for Ctrl-C: it
//! holds the lock in a mode that still lets readers in.

use crate::columns::{Column, PIECE};
use crate::stored::Stored;
use numpy::{Element, PyArray1};
use parking_lot::{Mutex, RwLock, RwLockUpgradableReadGuard as Upgradable};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use rsqf::KeyHash;
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

/// How often a long call looks for Ctrl-C. Each look may wait 5 ms for the GIL.
const PATIENCE: Duration = Duration::from_millis(50);

/// Runs Python's signal handlers now and then, for a call that does not hold the GIL.
pub struct Signals(Instant);

impl Signals {
    pub fn new() -> Self {
        Signals(Instant::now())
    }

    pub fn check(&mut self) -> PyResult<()> {
        if self.0.elapsed() >= PATIENCE {
            Python::attach(|py| py.check_signals())?;
            self.0 = Instant::now();
        }
        Ok(())
    }
}

pub struct Shared<T> {
    lock: RwLock<T>,
    /// The thread that is preparing a change. Its signal handlers would wait for it for ever.
    preparing: Mutex<Option<ThreadId>>,
}

impl<T: Stored> Shared<T> {
    pub fn new(contents: T) -> Self {
        Shared { lock: RwLock::new(contents), preparing: Mutex::new(None) }
    }

    /// A short read, which keeps the GIL unless it must wait.
    #[inline]
    pub fn read<R: Send>(&self, py: Python<'_>, read: impl FnOnce(&T) -> R + Send) -> R {
        match self.lock.try_read() {
            Some(contents) => read(&contents),
            None => self.read_long(py, read),
        }
    }

    #[inline(never)]
    pub fn read_long<R: Send>(&self, py: Python<'_>, read: impl FnOnce(&T) -> R + Send) -> R {
        py.detach(|| read(&self.lock.read()))
    }

    /// Reads several at once, which need not be different. Call it without the GIL.
    pub fn read_all<R>(all: &[&Self], read: impl FnOnce(&[&T]) -> R) -> R {
        // Queueing behind a writer, with another lock in hand, could close a cycle.
        let guards: Vec<_> = all.iter().map(|one| one.lock.read_recursive()).collect();
        read(&guards.iter().map(|guard| &**guard).collect::<Vec<_>>())
    }

    /// An array with the answer of `ask` for each of `column`.
    pub fn ask<'py, A: Element + Copy + Default>(
        &self,
        py: Python<'py>,
        column: &Column,
        ask: impl Fn(&T, &[KeyHash], &mut [A]) + Sync,
    ) -> PyResult<Bound<'py, PyArray1<A>>> {
        let piece = |hashes: &[KeyHash], answers: &mut [A]| ask(&self.lock.read(), hashes, answers);
        Ok(PyArray1::from_vec(py, py.detach(|| column.answers(piece))?))
    }

    /// Passes `visit` each piece of `column`, with the row of its first hash.
    pub fn scan(
        &self,
        py: Python<'_>,
        column: &Column,
        mut visit: impl FnMut(&T, usize, &[KeyHash]) -> PyResult<()> + Send,
    ) -> PyResult<()> {
        py.detach(|| column.in_pieces(|row, hashes| visit(&self.lock.read(), row, hashes)))
    }

    /// A short change, which keeps the GIL unless it must wait.
    #[inline]
    pub fn write<R: Send>(
        &self,
        py: Python<'_>,
        change: impl FnOnce(&mut T) -> PyResult<R> + Send,
    ) -> PyResult<R> {
        match self.lock.try_write() {
            Some(mut contents) => change(&mut contents),
            None => self.write_long(py, change),
        }
    }

    #[inline(never)]
    pub fn write_long<R: Send>(
        &self,
        py: Python<'_>,
        change: impl FnOnce(&mut T) -> PyResult<R> + Send,
    ) -> PyResult<R> {
        py.detach(|| change(&mut *self.wait(|| self.lock.try_write_for(PATIENCE))?))
    }

    /// Makes the change for each piece of `column`, or for none.
    ///
    /// `change` must do all or nothing. A column that is too long to be one piece is applied to a
    /// copy, which costs little beside its keys, and can be dropped at Ctrl-C.
    pub fn update(
        &self,
        py: Python<'_>,
        column: &Column,
        mut change: impl FnMut(&mut T, usize, &[KeyHash]) -> PyResult<()> + Send,
    ) -> PyResult<()> {
        /// A key takes about as long as copying this many bytes, at most.
        const BYTES_A_KEY: usize = 64;
        if column.len() <= PIECE.max(self.read(py, T::memory_bytes) / BYTES_A_KEY) {
            let hashes = py.detach(|| column.hashes())?;
            let hashes = KeyHash::assume_uniform_slice(&hashes);
            return self.write_long(py, |contents| change(contents, 0, hashes));
        }
        self.replace(py, |contents| {
            let mut copy = contents.try_copy()?;
            column.in_pieces(|row, hashes| change(&mut copy, row, hashes)).map(|()| copy)
        })
    }

    /// Changes the contents by those of `other`, which may be the same.
    ///
    /// It works from a copy of those. Holding both locks could close a cycle.
    pub fn change_by(
        &self,
        py: Python<'_>,
        other: &Self,
        change: impl FnOnce(&mut T, &T) -> PyResult<()> + Send,
    ) -> PyResult<()> {
        self.read(py, T::check_writable)?;
        let other = other.read_long(py, T::try_copy)?;
        self.write_long(py, |own| change(own, &other))
    }

    /// Swaps in what `make` makes of the contents. Meanwhile readers go on, and writers wait.
    fn replace(&self, py: Python<'_>, make: impl FnOnce(&T) -> PyResult<T> + Send) -> PyResult<()> {
        py.detach(|| {
            let contents = self.wait(|| self.lock.try_upgradable_read_for(PATIENCE))?;
            contents.check_writable()?;
            *self.preparing.lock() = Some(thread::current().id());
            let made = make(&contents);
            *self.preparing.lock() = None;
            made.map(|made| *Upgradable::upgrade(contents) = made)
        })
    }

    /// Tries for the lock until it comes, or Ctrl-C does.
    fn wait<G>(&self, try_lock: impl Fn() -> Option<G>) -> PyResult<G> {
        loop {
            if let Some(guard) = try_lock() {
                return Ok(guard);
            } else if *self.preparing.lock() == Some(thread::current().id()) {
                return Err(PyRuntimeError::new_err(
                    "a signal handler cannot change the filter whose update it interrupted",
                ));
            }
            Python::attach(|py| py.check_signals())?;
        }
    }
}
