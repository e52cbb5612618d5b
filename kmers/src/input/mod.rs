//! Reading FASTA and FASTQ files: decompressed, tidied, parsed, and cut into chunks.

mod chunks;
mod decompress;
mod tidy;

pub use chunks::Chunks;

use crate::output::{self, name_of, printable};
use anyhow::{Context, Result, bail};
use fastx::{FastxReader, Format, ParseError, Sequence};
use indicatif::ProgressBar;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

/// How to read sequence files.
#[derive(Clone, Copy)]
pub struct Reader<'a> {
    pub files: &'a [PathBuf],
    /// Whether a bar may be drawn, if standard error is a terminal.
    pub progress: bool,
}

impl<'a> Reader<'a> {
    /// For a command that prints as it reads, and so must not draw over its own output.
    pub fn beside_output(files: &'a [PathBuf]) -> Self {
        Reader { files, progress: !output::is_terminal() }
    }

    /// Passes on chunks that together hold each k-mer of the files once.
    pub fn chunks(self, k: u32, mut take: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        let mut chunks = Chunks::new(k);
        self.records(|_, sequence| chunks.add(sequence, &mut take))?;
        chunks.flush(take)
    }

    /// Passes on each record's name and sequence.
    pub fn records(self, mut take: impl FnMut(&str, &[u8]) -> Result<()>) -> Result<()> {
        // A mistyped last name should not cost the time to read the files before it.
        for path in self.files.iter().filter(|path| !is_stdin(path)) {
            path.metadata().with_context(|| name_of(path))?;
        }
        self.files.iter().try_for_each(|path| self.read_file(path, &mut take))
    }

    fn read_file(self, path: &Path, take: &mut dyn FnMut(&str, &[u8]) -> Result<()>) -> Result<()> {
        let name = || if is_stdin(path) { "standard input".into() } else { name_of(path) };
        let (file, len) = open(path).with_context(name)?;
        let bar = match self.progress {
            true => output::progress(name(), len, "{bytes}"),
            false => ProgressBar::hidden(),
        };
        let text = decompress::decompress(bar.wrap_read(file)).with_context(name)?;
        let mut parser = FastxReader::new(tidy::Tidy::new(text));
        let (mut record, mut any) = (Sequence::default(), false);
        while next_record(&mut parser, &mut record).with_context(name)? {
            any = true;
            take(&record.id, &record.seq)?;
        }
        bar.finish_and_clear();
        if !any {
            output::warn(format_args!("{} is empty", name()));
        }
        Ok(())
    }
}

fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

/// The file, and its length if that is known.
fn open(path: &Path) -> io::Result<(Box<dyn Read>, Option<u64>)> {
    if is_stdin(path) {
        return Ok((Box::new(io::stdin()), None));
    }
    let file = File::open(path)?;
    let metadata = file.metadata()?;
    Ok((Box::new(file), metadata.is_file().then_some(metadata.len())))
}

/// Reads a record, with only letters and marks in its sequence. Says whether there was one.
fn next_record(parser: &mut FastxReader<impl Read>, record: &mut Sequence) -> Result<bool> {
    match parser.read_into(record) {
        Ok(true) => {}
        Ok(false) => return Ok(false),
        // A last line of `>`: a record with neither a name nor a sequence.
        Err(fastx::Error::Parse { kind: ParseError::EmptyId, .. })
            if parser.format() == Some(Format::Fasta) =>
        {
            return Ok(true);
        }
        Err(fastx::Error::Io(error)) if error.kind() == io::ErrorKind::UnexpectedEof => {
            return Err(error).context("cut short");
        }
        Err(fastx::Error::Io(error)) => return Err(error.into()),
        Err(error) => bail!("cut short, or not FASTA or FASTQ: {}", printable(&error.to_string())),
    }
    // A fold, unlike a search, is compiled to vector instructions.
    if record.seq.iter().fold(false, |any, &byte| any | is_foreign(byte)) {
        record.seq.retain(|byte| !byte.is_ascii_whitespace());
        if let Some(byte) = record.seq.iter().find(|&&byte| is_foreign(byte)) {
            let (name, line, byte) =
                (printable(&record.id), parser.line_number(), byte.escape_ascii());
            bail!(
                "record {name}, which ends on line {line}: '{byte}' cannot be part of a sequence"
            );
        }
    }
    Ok(true)
}

/// Neither a letter nor a mark for a gap or stop. The parser takes any line for a sequence, so this
/// is what catches damage, or a header glued to the end of one.
fn is_foreign(byte: u8) -> bool {
    !(byte.is_ascii_alphabetic() | (byte == b'-') | (byte == b'.') | (byte == b'*'))
}
