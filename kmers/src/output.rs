//! Where results go: files that appear whole, standard output, and messages.

use crate::memory;
use anyhow::{Context, Result, ensure};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};
use std::borrow::Cow;
use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufWriter, ErrorKind, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;
use tempfile::NamedTempFile;

const BUFFER: usize = 1 << 16;

/// Reports any error.
pub fn exit_code(outcome: Result<()>) -> ExitCode {
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    // The reader, such as `head`, has all that it wants.
    if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe)
    {
        return ExitCode::SUCCESS;
    }
    _ = writeln!(io::stderr(), "kmers: {error:#}");
    ExitCode::FAILURE
}

pub fn warn(message: impl Display) {
    _ = writeln!(io::stderr(), "kmers: warning: {message}");
}

/// `text` with its control characters escaped, so that it stays one field of one line.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(char::is_control) {
        return text.into();
    }
    let escape = |c: char| if c.is_control() { c.escape_default().to_string() } else { c.into() };
    text.chars().map(escape).collect::<String>().into()
}

pub fn name_of(path: &Path) -> String {
    printable(&path.to_string_lossy()).into()
}

/// Whether standard output is a terminal.
pub fn is_terminal() -> bool {
    io::stdout().is_terminal()
}

/// A bar on standard error, which is drawn only if that is a terminal, and cleared when dropped.
pub fn progress(message: String, len: Option<u64>, amount: &str) -> ProgressBar {
    let bar = if len.is_some() { "{wide_bar}" } else { "{spinner}" };
    let style = ProgressStyle::with_template(&format!("{{msg}} {bar} {amount}"));
    ProgressBar::with_draw_target(len, ProgressDrawTarget::stderr())
        .with_style(style.expect("a valid template"))
        .with_message(message)
        .with_finish(ProgressFinish::AndClear)
}

/// Standard output, a line at a time.
pub struct Printer {
    /// What is still to be written. Append a line's start here.
    pub text: Vec<u8>,
}

impl Printer {
    pub fn new() -> Self {
        Printer { text: Vec::with_capacity(2 * BUFFER) }
    }

    #[inline]
    pub fn number(&mut self, separator: u8, number: u64) {
        if number < 10 {
            self.text.extend_from_slice(&[separator, b'0' + number as u8]);
        } else {
            self.text.push(separator);
            self.text.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
        }
    }

    #[inline]
    pub fn end_line(&mut self) -> Result<()> {
        self.text.push(b'\n');
        if self.text.len() >= BUFFER { self.flush() } else { Ok(()) }
    }

    pub fn line(&mut self, label: impl Display, number: u128) -> Result<()> {
        write!(self.text, "{label} {number}")?;
        self.end_line()
    }

    pub fn flush(&mut self) -> Result<()> {
        let mut out = io::stdout().lock();
        out.write_all(&self.text).and_then(|()| out.flush()).context("cannot write the output")?;
        self.text.clear();
        Ok(())
    }
}

/// A file that is still to be written.
pub struct Destination {
    name: String,
    /// With links followed, so that they stay links.
    path: PathBuf,
    /// A device or a pipe, which must not be replaced.
    special: bool,
}

impl Destination {
    /// Fails now, and not after the work, if `path` cannot be written or is one of `keep`.
    pub fn new(path: &Path, keep: &[PathBuf]) -> Result<Self> {
        let name = name_of(path);
        ensure!(path != Path::new("-"), "the output must be a file, and not -");
        ensure!(!path.is_dir() && !name.ends_with('/'), "{name}: the output is a folder");
        let special = path.metadata().is_ok_and(|metadata| !metadata.is_file());
        let path = path.canonicalize().unwrap_or_else(|_| path.into());
        let destination = Destination { name, path, special };
        if !special {
            let same =
                |input: &PathBuf| input.canonicalize().is_ok_and(|it| it == destination.path);
            ensure!(!keep.iter().any(same), "{}: the output is also an input", destination.name);
            destination.aside().with_context(|| destination.failure())?;
        }
        Ok(destination)
    }

    fn failure(&self) -> String {
        format!("cannot write {}", self.name)
    }

    /// A new file in the same folder, which is removed when dropped.
    fn aside(&self) -> io::Result<NamedTempFile> {
        let folder = self.path.parent().unwrap_or(Path::new("."));
        // Made as any other file is, and not for its owner's eyes alone.
        tempfile::Builder::new().prefix(".kmers-").make_in(folder, |path| File::create_new(path))
    }

    /// Writes the file aside and then renames it, so that any old one stays until this is whole.
    pub fn save(self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        let bar = progress(format!("writing {}", self.name), None, "{bytes}");
        let fill = |file: &File| {
            let mut writer = BufWriter::with_capacity(16 * BUFFER, bar.wrap_write(file));
            write(&mut writer).and_then(|()| writer.flush())
        };
        let save = || {
            if self.special {
                return fill(&File::options().write(true).open(&self.path)?);
            }
            let aside = self.aside()?;
            if let Ok(old) = self.path.metadata() {
                aside.as_file().set_permissions(old.permissions())?;
            }
            fill_and_sync(aside.as_file(), fill)?;
            aside.persist(&self.path).map(drop).map_err(|failure| failure.error)
        };
        save().with_context(|| self.failure())
    }
}

/// Has the disk take the file while it is still being made, and not only afterwards.
fn fill_and_sync(file: &File, fill: impl FnOnce(&File) -> io::Result<()>) -> io::Result<()> {
    if memory::require(memory::THREAD).is_err() {
        return fill(file).and_then(|()| file.sync_all());
    }
    let (filling, filled) = mpsc::channel::<()>();
    thread::scope(|scope| {
        let syncer = thread::Builder::new().stack_size(BUFFER).spawn_scoped(scope, move || {
            while filled.recv_timeout(Duration::from_millis(20)) == Err(RecvTimeoutError::Timeout) {
                file.sync_data()?;
            }
            io::Result::Ok(())
        })?;
        let outcome = fill(file);
        drop(filling);
        outcome.and(syncer.join().expect("syncing does not panic"))
    })?;
    file.sync_all()
}
