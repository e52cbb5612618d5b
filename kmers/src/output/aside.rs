//! The file that an output is written to before it takes its name. It is removed on any exit that can be
//! caught.

use crate::threads::lock;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use tempfile::NamedTempFile;

/// The files to remove if a signal ends the process.
static PENDING: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

pub struct Aside(NamedTempFile);

impl Aside {
    /// A new file in the folder of `path`, with the permissions of any file that is there.
    pub fn beside(path: &Path) -> io::Result<Aside> {
        #[cfg(unix)]
        signals::watch()?;
        let (folder, mut pending) = (path.parent().unwrap_or(path), lock(&PENDING));
        // It is made as any other file is, and not for its owner's eyes alone.
        let file = tempfile::Builder::new()
            .prefix(".kmers-")
            .make_in(folder, |path| File::create_new(path))?;
        pending.push(file.path().into());
        if let Ok(old) = path.metadata() {
            file.as_file().set_permissions(old.permissions())?;
        }
        Ok(Aside(file))
    }

    pub fn file(&self) -> &File {
        self.0.as_file()
    }

    pub fn rename(self, path: &Path) -> io::Result<()> {
        self.0.persist(path).map(drop).map_err(|failure| failure.error)
    }
}

#[cfg(unix)]
mod signals {
    use super::{PENDING, lock};
    use crate::memory;
    use signal_hook::consts::signal::*;
    use signal_hook::{iterator::Signals, low_level::emulate_default_handler};
    use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
    use std::{fs, io, thread};

    /// Those by which users and job schedulers end a process.
    const ENDINGS: [i32; 8] =
        [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM, SIGXCPU];

    pub fn watch() -> io::Result<()> {
        static STARTED: AtomicBool = AtomicBool::new(false);
        if STARTED.swap(true, Relaxed) {
            return Ok(());
        }
        let ignored = ignored();
        let wanted = ENDINGS.into_iter().filter(|signal| ignored >> (signal - 1) & 1 == 0);
        let mut signals = Signals::new(wanted)?;
        memory::require(memory::THREAD).map_err(io::Error::other)?;
        let watcher = thread::Builder::new().stack_size(1 << 16).spawn(move || {
            for signal in signals.forever() {
                let pending = lock(&PENDING);
                pending.iter().for_each(|path| _ = fs::remove_file(path));
                _ = emulate_default_handler(signal);
            }
        });
        watcher.map(drop)
    }

    /// A bit for each signal that is ignored, as under `nohup`, and must stay so. Where the system does
    /// not say, it is taken to be SIGHUP.
    fn ignored() -> u64 {
        let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
        let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
        mask.and_then(|mask| u64::from_str_radix(mask.trim(), 16).ok()).unwrap_or(1 << (SIGHUP - 1))
    }
}
