//! Daemon threads that are still running when Python exits.
//!
//! Before 3.14, Python ends such a thread with `pthread_exit` when it next wants the GIL. If that
//! unwinds as far as PyO3's catch for panics, the process aborts. PyO3 guards its own waits for the
//! GIL, but not those of the Python code that we call, such as a generator of keys.

use pyo3::prelude::*;
use pyo3::types::{PyIterator, PyTuple};
use std::hint::black_box;
use std::{mem, thread};

struct Halt;

impl Drop for Halt {
    fn drop(&mut self) {
        // Python 3.14 also leaves the thread waiting until the process ends.
        while !thread::panicking() {
            thread::park();
        }
    }
}

/// Calls a function that may run Python code.
pub fn call<'py>(
    function: &Bound<'py, PyAny>,
    arguments: impl IntoPyObject<'py, Output = Bound<'py, PyTuple>, Error = PyErr>,
) -> PyResult<Bound<'py, PyAny>> {
    let arguments = arguments.into_pyobject(function.py())?;
    guarded(|| function.call1(&arguments))
}

/// The next item of an iterator that may run Python code.
pub fn next<'py>(items: &mut Bound<'py, PyIterator>) -> Option<PyResult<Bound<'py, PyAny>>> {
    guarded(|| items.next())
}

/// Halts the thread if Python tries to end it within `call`. That must own nothing: a frame with
/// values to drop has a table of the calls that may unwind, and any other call aborts.
fn guarded<R>(call: impl FnOnce() -> R) -> R {
    fn run<R>(call: impl FnOnce() -> R) -> R {
        call()
    }
    let halt = Halt;
    // The compiler takes it that C never unwinds, and would leave the guard out if it saw the call.
    let result = black_box(run as fn(_) -> R)(call);
    mem::forget(halt);
    result
}
