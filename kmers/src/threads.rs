//! Running one job on several threads.

use crate::memory;
use anyhow::{Context, Result};
use std::sync::{Mutex, MutexGuard, mpsc};
use std::thread::{self, Scope, available_parallelism};

#[derive(clap::Args, Clone, Copy)]
pub struct Threads {
    /// Threads to use in all; the result is the same for any number [default: one a core, up to 8]
    #[arg(short, long, value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

impl Threads {
    pub fn get(self) -> usize {
        let cores = || available_parallelism().map_or(1, |cores| cores.get().min(8));
        self.threads.map_or_else(cores, usize::from)
    }
}

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("no thread panics")
}

/// Runs `own` on this thread and `work` on so many `others`. Their errors come first, since one may be why
/// `own` has stopped. If a thread cannot be started, `own` is dropped and does not run.
pub fn beside(
    others: usize,
    work: impl Fn() -> Result<()> + Sync,
    own: impl FnOnce() -> Result<()>,
) -> Result<()> {
    thread::scope(|scope| {
        let start = |_| {
            memory::require(memory::THREAD)?;
            let thread = thread::Builder::new().spawn_scoped(scope, &work);
            thread.context("cannot start a thread; try fewer --threads, or more memory")
        };
        let threads = (0..others).map(start).collect::<Result<Vec<_>>>()?;
        let outcome = own();
        threads.into_iter().try_for_each(|thread| thread.join().expect("no thread panics"))?;
        outcome
    })
}

/// Runs `work` on each of so many threads.
pub fn on_each(threads: usize, work: impl Fn() -> Result<()> + Sync) -> Result<()> {
    beside(threads - 1, &work, &work)
}

/// The same `pieces`. If there are `threads` for it, another makes them, and keeps a little ahead.
pub fn ahead<'s, T: Send + 's>(
    scope: &'s Scope<'s, '_>,
    threads: usize,
    pieces: impl Iterator<Item = T> + Send + 's,
) -> Box<dyn Iterator<Item = T> + 's> {
    /// The pieces that go together, since waking a thread takes as long as one.
    const BUNDLE: usize = 32;
    let (start, started) = mpsc::channel::<Box<dyn Iterator<Item = T> + Send>>();
    let (sender, bundles) = mpsc::sync_channel::<Vec<T>>(2);
    let make = move || {
        let mut pieces = started.into_iter().flatten();
        let bundle =
            || Some(Vec::from_iter(pieces.by_ref().take(BUNDLE))).filter(|it| !it.is_empty());
        _ = std::iter::from_fn(bundle).try_for_each(|bundle| sender.send(bundle));
    };
    let may_start = threads > 1 && memory::require(memory::THREAD).is_ok();
    // The pieces are handed over only to a thread that has started, and else are made here.
    if may_start && thread::Builder::new().spawn_scoped(scope, make).is_ok() {
        start.send(Box::new(pieces)).expect("the thread waits for them");
        return Box::new(bundles.into_iter().flatten());
    }
    Box::new(pieces)
}
