//! The lock that lets threads share a filter.
//!
//! Two rules keep it free of deadlocks. Nobody waits for the lock while holding the GIL. And
//! nobody takes the GIL while holding the lock, but for a long change that looks for Ctrl-C: it
//! holds the lock in a mode that still lets readers in.

use crate::signals::{PATIENCE, Signals};
use parking_lot::{Mutex, RwLock, RwLockUpgradableReadGuard as Upgradable};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::thread::{self, ThreadId};

pub struct Lock<T> {
    lock: RwLock<T>,
    /// The thread that is preparing a change. Its signal handlers would wait for it for ever.
    preparing: Mutex<Option<ThreadId>>,
    /// How many calls are at work without the GIL, and in which process. Only a holder of the GIL changes
    /// these or forks, so a child knows whether threads that it lacks may have the lock.
    busy: AtomicU32,
    process: AtomicU32,
}

/// A call that may use a lock without the GIL, until this is dropped.
pub struct Call<'l, T> {
    of: &'l Lock<T>,
    /// Whether the lock may never be freed, so that waiting for it is of no use.
    is_orphaned: bool,
}

impl<T> Drop for Call<'_, T> {
    fn drop(&mut self) {
        self.of.busy.fetch_sub(1, Relaxed);
    }
}

impl<T: Send + Sync> Lock<T> {
    pub fn new(contents: T) -> Self {
        let (busy, process) = Default::default();
        Lock { lock: RwLock::new(contents), preparing: Mutex::new(None), busy, process }
    }

    /// Starts a call, which must also end under the GIL.
    fn call(&self, _: Python<'_>) -> Call<'_, T> {
        let process = std::process::id();
        if self.busy.fetch_add(1, Relaxed) == 0 {
            self.process.store(process, Relaxed);
        }
        Call { of: self, is_orphaned: self.process.load(Relaxed) != process }
    }

    /// Runs `work` without the GIL.
    #[inline(never)]
    pub fn long<R: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&Call<'_, T>) -> PyResult<R> + Send,
    ) -> PyResult<R> {
        let call = self.call(py);
        py.detach(|| work(&call))
    }

    /// A short read, which keeps the GIL unless it must wait.
    #[inline(always)]
    pub fn read<R: Send>(&self, py: Python<'_>, read: impl FnOnce(&T) -> R + Send) -> PyResult<R> {
        match self.lock.try_read() {
            Some(contents) => Ok(read(&contents)),
            None => self.long(py, |call| call.read(read)),
        }
    }

    /// A short change, in the same way.
    #[inline(always)]
    pub fn write<R: Send>(
        &self,
        py: Python<'_>,
        change: impl FnOnce(&mut T) -> PyResult<R> + Send,
    ) -> PyResult<R> {
        match self.lock.try_write() {
            Some(mut contents) => change(&mut contents),
            None => self.long(py, |call| call.write(change)),
        }
    }

    /// Reads several at once without the GIL. They need not be different.
    pub fn read_all<R: Send>(
        py: Python<'_>,
        all: &[&Self],
        read: impl FnOnce(&[&T]) -> PyResult<R> + Send,
    ) -> PyResult<R> {
        let calls: Vec<_> = all.iter().map(|one| one.call(py)).collect();
        py.detach(|| {
            // Queueing behind a writer, with another lock in hand, could close a cycle.
            let guards = calls.iter().map(|call| match call.is_orphaned {
                true => call.of.lock.try_read_recursive().ok_or_else(forked),
                false => Ok(call.of.lock.read_recursive()),
            });
            let guards = guards.collect::<PyResult<Vec<_>>>()?;
            read(&guards.iter().map(|guard| &**guard).collect::<Vec<_>>())
        })
    }
}

impl<T> Call<'_, T> {
    pub fn read<R>(&self, read: impl FnOnce(&T) -> R) -> PyResult<R> {
        let lock = &self.of.lock;
        let contents =
            if self.is_orphaned { lock.try_read().ok_or_else(forked)? } else { lock.read() };
        Ok(read(&contents))
    }

    pub fn write<R>(&self, change: impl FnOnce(&mut T) -> PyResult<R>) -> PyResult<R> {
        let lock = &self.of.lock;
        change(&mut *self.wait(|| lock.try_write(), || lock.try_write_for(PATIENCE))?)
    }

    /// Swaps in what `make` makes of the contents. Meanwhile readers go on, and writers wait.
    pub fn replace(&self, make: impl FnOnce(&T) -> PyResult<T>) -> PyResult<()> {
        let Lock { lock, preparing, .. } = self.of;
        if self.is_orphaned {
            return self.write(|contents| make(contents).map(|made| *contents = made));
        }
        let contents = self.wait(|| None, || lock.try_upgradable_read_for(PATIENCE))?;
        *preparing.lock() = Some(thread::current().id());
        let made = make(&contents);
        *preparing.lock() = None;
        made.map(|made| *Upgradable::upgrade(contents) = made)
    }

    /// Tries for the lock until it comes, or Ctrl-C does.
    fn wait<G>(
        &self,
        at_once: impl Fn() -> Option<G>,
        soon: impl Fn() -> Option<G>,
    ) -> PyResult<G> {
        if self.is_orphaned {
            return at_once().ok_or_else(forked);
        }
        let mut signals = Signals::new();
        loop {
            if let Some(guard) = soon() {
                return Ok(guard);
            } else if *self.of.preparing.lock() == Some(thread::current().id()) {
                return Err(PyRuntimeError::new_err(
                    "a signal handler cannot change the filter whose update it interrupted",
                ));
            }
            signals.check()?;
        }
    }
}

#[cold]
fn forked() -> PyErr {
    PyRuntimeError::new_err(
        "this process was forked while another thread was using the filter, which has left it \
         locked; fork when no thread uses it, or start processes with the method \"spawn\"",
    )
}
