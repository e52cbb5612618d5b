//! Ctrl-C, for calls that do not hold the GIL.

use pyo3::prelude::*;
use std::time::{Duration, Instant};

/// How often a long call looks for Ctrl-C. Each look may wait 5 ms for the GIL.
pub const PATIENCE: Duration = Duration::from_millis(50);

/// Runs Python's signal handlers now and then.
pub struct Signals(Instant);

impl Signals {
    pub fn new() -> Self {
        Signals(Instant::now())
    }

    pub fn check(&mut self) -> PyResult<()> {
        if self.0.elapsed() >= PATIENCE {
            // A daemon thread may still be here while Python exits, and there is then nothing to ask.
            Python::try_attach(|py| py.check_signals()).transpose()?;
            self.0 = Instant::now();
        }
        Ok(())
    }
}
