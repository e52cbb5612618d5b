//! Files that are to be written. An old one stays until the new one is whole.

use super::aside::Aside;
use super::{BUFFER, name_of, progress};
use crate::memory;
use crate::paths::{identity, is_dash};
use anyhow::{Context, Result, ensure};
use indicatif::ProgressBar;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

#[derive(PartialEq)]
enum Target {
    StandardOutput,
    /// A device, a pipe, or a file that the process was given open. It must not be replaced.
    Stream(PathBuf),
    /// A file that may not exist yet, with links followed so that they stay links.
    File(PathBuf),
}

impl Target {
    fn of(path: &Path) -> io::Result<Target> {
        if is_dash(path) {
            return Ok(Target::StandardOutput);
        }
        let mut path = std::path::absolute(path)?;
        for _ in 0..MOST_LINKS {
            let folder = path.parent().unwrap_or(&path).canonicalize()?;
            path = folder.join(path.file_name().unwrap_or_default());
            // These name a file that is open, which may have been opened to be appended to.
            if folder.starts_with("/proc") || folder == Path::new("/dev/fd") {
                let is_ours = identity(&path).is_some_and(|it| Some(it) == output_identity());
                return Ok(if is_ours { Target::StandardOutput } else { Target::Stream(path) });
            }
            match path.read_link() {
                Ok(next) => path = folder.join(next),
                Err(_) if path.exists() && !path.is_file() => return Ok(Target::Stream(path)),
                Err(_) => return Ok(Target::File(path)),
            }
        }
        Err(io::Error::other("too many links"))
    }

    fn path(&self) -> &Path {
        match self {
            Target::StandardOutput => Path::new("/dev/stdout"),
            Target::Stream(path) | Target::File(path) => path,
        }
    }
}

fn output_identity() -> Option<file_id::FileId> {
    identity(Target::StandardOutput.path())
}

pub struct Destination {
    pub name: String,
    target: Target,
}

/// A file that is whole, and has yet to take its name.
#[must_use]
pub struct Written(Option<(Aside, PathBuf)>, String);

impl Destination {
    /// Fails now, and not after the work, if `path` cannot be written or is one of the inputs to `keep`.
    pub fn new(path: &Path, keep: &[PathBuf]) -> Result<Self> {
        let name = if is_dash(path) { "standard output".into() } else { name_of(path) };
        ensure!(
            is_dash(path) || !path.is_dir() && !name.ends_with('/'),
            "{name}: the output is a folder"
        );
        let failure = || format!("cannot write {name}");
        let target = Target::of(path).with_context(failure)?;
        let own = identity(target.path()).filter(|_| target.path().is_file());
        let is_input = own.is_some() && keep.iter().any(|input| identity(input) == own);
        ensure!(!is_input, "{name}: the output is also an input");
        if let Target::File(path) = &target {
            Aside::beside(path).with_context(failure)?;
        }
        Ok(Destination { name, target })
    }

    /// The file that it would replace, unless there is none or that is empty.
    pub fn replaces(&self) -> Option<&Path> {
        let Target::File(path) = &self.target else { return None };
        path.metadata().is_ok_and(|old| old.len() > 0).then_some(path)
    }

    pub fn folder(&self) -> Option<&Path> {
        if let Target::File(path) = &self.target { path.parent() } else { None }
    }

    pub fn is_terminal(&self) -> bool {
        self.target == Target::StandardOutput && super::is_terminal()
    }

    pub fn is_same_as(&self, other: &Destination) -> bool {
        self.target == other.target && self.target.path() != Path::new("/dev/null")
    }

    /// Passes a writer to `write`, whose errors name the file. With `shows`, it draws its progress.
    pub fn write<T>(
        &self,
        shows: bool,
        write: impl FnOnce(&mut (dyn Write + Send)) -> Result<T>,
    ) -> Result<(Written, T)> {
        let failure = format!("cannot write {}", self.name);
        let fill = |file: &mut (dyn Write + Send)| {
            let bar = match shows {
                true => progress(format!("writing {}", self.name), None, "{bytes}"),
                false => ProgressBar::hidden(),
            };
            let named = Named(bar.wrap_write(file), &failure);
            let mut writer = BufWriter::with_capacity(16 * BUFFER, named);
            let result = write(&mut writer)?;
            anyhow::Ok(writer.flush().map(|()| result)?)
        };
        let (aside, result) = match &self.target {
            Target::StandardOutput => (None, fill(&mut io::stdout())?),
            Target::Stream(path) => (
                None,
                fill(&mut File::options().append(true).open(path).context(failure.clone())?)?,
            ),
            Target::File(path) => {
                let aside = Aside::beside(path).context(failure.clone())?;
                let (result, synced) = while_syncing(aside.file(), || fill(&mut aside.file()));
                let result = result?;
                synced.context(failure.clone())?;
                (Some((aside, path.clone())), result)
            }
        };
        Ok((Written(aside, failure), result))
    }
}

impl Written {
    pub fn commit(self) -> Result<()> {
        self.0.map_or(Ok(()), |(aside, path)| aside.rename(&path)).context(self.1)
    }
}

/// A writer, and what to say before its errors.
struct Named<'n, W>(W, &'n str);

impl<W> Named<'_, W> {
    fn explain(&self, error: io::Error) -> io::Error {
        io::Error::new(error.kind(), format!("{}: {error}", self.1))
    }
}

impl<W: Write> Write for Named<'_, W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes).map_err(|error| self.explain(error))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush().map_err(|error| self.explain(error))
    }
}

/// Has the disk take the file while `fill` is still making it, and not only afterwards.
fn while_syncing<T>(file: &File, fill: impl FnOnce() -> T) -> (T, io::Result<()>) {
    let (filling, filled) = mpsc::channel::<()>();
    let sync = move || {
        while filled.recv_timeout(Duration::from_millis(20)) == Err(RecvTimeoutError::Timeout) {
            file.sync_data()?;
        }
        Ok(())
    };
    thread::scope(|scope| {
        // With no thread to be had, it is only slower.
        let start = |()| thread::Builder::new().stack_size(BUFFER).spawn_scoped(scope, sync).ok();
        let syncer = memory::require(memory::THREAD).ok().and_then(start);
        let result = fill();
        drop(filling);
        let synced = syncer.map_or(Ok(()), |syncer| syncer.join().expect("syncing does not panic"));
        (result, synced.and_then(|()| file.sync_all()))
    })
}
