//! One file's records, in turn.

use super::pump::pump;
use super::tidy::{GOES_ON, Tidy};
use super::{Stream, decompress, foreign, peek};
use crate::memory::{self, reserve};
use crate::output::{self, name_of, printable};
use crate::paths::is_dash;
use crate::threads::lock;
use anyhow::{Context, Result, anyhow};
use fastx::{FastxReader, Format, Sequence};
use indicatif::ProgressBar;
use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, BufRead, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

/// What a caller wants of each record.
#[derive(Clone, Copy, PartialEq)]
pub enum Sequences {
    /// A long one comes as several, so that a chromosome is never all in memory.
    InPieces,
    Whole,
    /// Whole, and with its lines, once they are tidied.
    WithText,
}

pub struct Records {
    /// The file's name, for messages.
    pub file: String,
    parser: FastxReader<Stream>,
    record: Sequence,
    /// The name of the record that the latest is a piece of.
    name: Option<String>,
    bar: ProgressBar,
    /// What the parser has been given, after so many `lines_taken`.
    text: Arc<Mutex<VecDeque<u8>>>,
    lines_taken: u64,
}

/// Keeps a copy of what is read.
struct Tap<R>(R, Arc<Mutex<VecDeque<u8>>>);

impl<R: Read> Read for Tap<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let (len, mut copy) = (self.0.read(buffer)?, lock(&self.1));
        copy.try_reserve(len).map_err(|_| io::Error::other(memory::refused()))?;
        copy.extend(&buffer[..len]);
        Ok(len)
    }
}

/// A file's bytes, and their number if that is known.
type Source = (Stream, Option<u64>);

fn file_name(path: &Path) -> String {
    if is_dash(path) { "standard input".into() } else { name_of(path) }
}

fn open(path: &Path) -> io::Result<Source> {
    if is_dash(path) {
        return Ok((Box::new(io::stdin()), None));
    }
    let file = File::open(path)?;
    let metadata = file.metadata()?;
    Ok((Box::new(file), metadata.is_file().then_some(metadata.len())))
}

fn explain(error: io::Error) -> anyhow::Error {
    match error.kind() {
        io::ErrorKind::UnexpectedEof => anyhow!(error).context("cut short"),
        _ => error.into(),
    }
}

impl Records {
    pub fn open(path: &Path, wanted: Sequences, progress: bool) -> Result<Records> {
        let source = open(path).with_context(|| file_name(path))?;
        Records::of(file_name(path), source, wanted, progress)
    }

    /// Opens files that are to be read in step. Only the first may show its progress.
    pub fn open_together(
        paths: &[PathBuf],
        wanted: Sequences,
        progress: bool,
    ) -> Result<Vec<Records>> {
        let source = |path: &PathBuf| match !is_dash(path) && path.is_file() || paths.len() == 1 {
            true => open(path).with_context(|| file_name(path)),
            false => {
                let path = path.clone();
                Ok((pump(move || open(&path).map(|source| source.0))?, None))
            }
        };
        let sources = paths.iter().map(source).collect::<Result<Vec<_>>>()?;
        let records = |(number, (path, source)): (usize, (&PathBuf, _))| {
            Records::of(file_name(path), source, wanted, progress && number == 0)
        };
        paths.iter().zip(sources).enumerate().map(records).collect()
    }

    fn of(
        file: String,
        (bytes, len): Source,
        wanted: Sequences,
        progress: bool,
    ) -> Result<Records> {
        let bar = match progress {
            true => output::progress(file.clone(), len, "{bytes}"),
            false => ProgressBar::hidden(),
        };
        let checked = || {
            let (start, text) =
                peek(decompress::decompress(Box::new(bar.wrap_read(bytes)))?).map_err(explain)?;
            foreign::check_start(&start).map(|()| text)
        };
        let tidy =
            Tidy::new(checked().with_context(|| file.clone())?, wanted == Sequences::InPieces);
        let text = Arc::default();
        let parser = FastxReader::<Stream>::new(match wanted {
            Sequences::WithText => Box::new(Tap(tidy, Arc::clone(&text))),
            _ => Box::new(tidy),
        });
        Ok(Records {
            file,
            parser,
            record: Sequence::default(),
            name: None,
            bar,
            text,
            lines_taken: 0,
        })
    }

    /// Moves on to the next record, and says whether there was one.
    pub fn advance(&mut self) -> Result<bool> {
        let found = match self.parser.read_into(&mut self.record) {
            Ok(found) => Ok(found),
            Err(fastx::Error::Io(error)) => Err(explain(error)),
            Err(error) => {
                Err(anyhow!("cut short, or not FASTA or FASTQ: {}", printable(&error.to_string())))
            }
        };
        if !found.with_context(|| self.file.clone())? {
            self.bar.finish_and_clear();
            if self.name.is_none() {
                output::warn(format_args!("{} is empty", self.file));
            }
            return Ok(false);
        }
        if !self.goes_on() {
            self.name.get_or_insert_default().clone_from(&self.record.id);
        }
        let cleaned = foreign::clean(&mut self.record.seq);
        cleaned
            .map(|()| true)
            .with_context(|| format!("{}: record {}", self.file, printable(self.name())))
    }

    /// The first word of the header.
    pub fn name(&self) -> &str {
        self.name.as_deref().unwrap_or_default()
    }

    /// It has only letters, and marks for a gap or a stop.
    pub fn sequence(&self) -> &[u8] {
        &self.record.seq
    }

    pub fn is_fastq(&self) -> bool {
        self.parser.format() == Some(Format::Fastq)
    }

    /// Whether this is more of the sequence before it.
    pub fn goes_on(&self) -> bool {
        self.record.id == GOES_ON
    }

    /// Appends the record's lines, less any blank ones. It must be called for every record.
    pub fn take_text(&mut self, out: &mut Vec<u8>) -> Result<()> {
        let mut text = lock(&self.text);
        reserve(out, text.len() + 3)?;
        // An empty read still has its four lines.
        let is_empty = self.sequence().is_empty() && self.is_fastq();
        for _ in self.lines_taken..self.parser.line_number() {
            let start = out.len();
            text.read_until(b'\n', out)?;
            out.truncate(start + out[start..].trim_ascii_end().len());
            if out.len() > start {
                out.extend_from_slice(if is_empty { b"\n\n" } else { b"\n" });
            }
        }
        self.lines_taken = self.parser.line_number();
        Ok(())
    }
}
