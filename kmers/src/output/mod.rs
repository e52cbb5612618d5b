//! Where results go: files that appear whole, standard output, and messages.

mod aside;
mod destination;

pub use destination::Destination;

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};
use std::borrow::Cow;
use std::fmt::Display;
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::path::Path;
use std::process::ExitCode;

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
