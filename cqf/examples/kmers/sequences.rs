//! Sequence files into chunks of letters that can be counted apart.

use anyhow::{Context, Result, bail};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use needletail::parser::{Format, SequenceRecord};
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

/// Letters in a chunk: enough to make a good batch, and few enough that its k-mers stay in cache.
const CHUNK: usize = 1 << 14;

const MALFORMED: &str = "cut short, or not FASTA or four-line FASTQ with LF or CRLF line ends";

/// Calls `count` on chunks that together hold each k-mer of the files once.
pub fn read(files: &[PathBuf], k: u32, count: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
    let name = |path: &Path| path.display().to_string();
    // A mistyped last name should not cost the time to count the files before it.
    for path in files {
        path.metadata().with_context(|| name(path))?;
    }
    let mut chunks = Chunks { letters: Vec::with_capacity(CHUNK), overlap: k as usize - 1, count };
    for path in files {
        chunks.add_file(path).with_context(|| name(path))?;
    }
    (chunks.count)(&chunks.letters)
}

struct Chunks<F> {
    letters: Vec<u8>,
    /// A chunk starts with this much of the one before, for the k-mers across the cut.
    overlap: usize,
    count: F,
}

impl<F: FnMut(&[u8]) -> Result<()>> Chunks<F> {
    fn add_file(&mut self, path: &Path) -> Result<()> {
        let file = File::open(path)?;
        // It draws on standard error, and only if that is a terminal.
        let progress = ProgressBar::new(file.metadata()?.len())
            .with_style(ProgressStyle::with_template("{msg} {wide_bar} {bytes}/{total_bytes}")?)
            .with_message(path.display().to_string())
            .with_finish(ProgressFinish::AndClear);
        let mut reader = BufReader::new(progress.wrap_read(file));
        // The parser would report any failure of the first read as an empty file.
        reader.fill_buf()?;
        let mut records = needletail::parse_fastx_reader(reader).context(MALFORMED)?;
        while let Some(record) = records.next() {
            self.add_record(&record.context(MALFORMED)?)?;
        }
        Ok(())
    }

    fn add_record(&mut self, record: &SequenceRecord<'_>) -> Result<()> {
        let first = record.start_line_number() + 1;
        match record.format() {
            Format::Fastq => self.add_line(record.raw_seq(), first)?,
            Format::Fasta => (record.raw_seq().split(|&byte| byte == b'\n').zip(first..))
                .try_for_each(|(line, number)| self.add_line(line, number))?,
        }
        // No k-mer spans two records.
        self.add(b"N")
    }

    fn add_line(&mut self, line: &[u8], number: u64) -> Result<()> {
        let line = line.trim_ascii();
        // A fold, unlike a search, is compiled to vector instructions.
        if line.iter().fold(false, |any, &byte| any | is_foreign(byte)) {
            let byte = line.iter().find(|&&byte| is_foreign(byte)).expect("the fold saw one");
            bail!("line {number}: '{}' cannot be part of a sequence", byte.escape_ascii());
        }
        self.add(line)
    }

    fn add(&mut self, mut letters: &[u8]) -> Result<()> {
        while let Some((head, rest)) = letters.split_at_checked(CHUNK - self.letters.len()) {
            self.letters.extend_from_slice(head);
            (self.count)(&self.letters)?;
            self.letters.drain(..CHUNK - self.overlap);
            letters = rest;
        }
        self.letters.extend_from_slice(letters);
        Ok(())
    }
}

/// Neither a letter nor a mark for a gap or stop. The parser takes any line for a sequence, so this
/// is what catches damage, or a header glued to the end of one.
fn is_foreign(byte: u8) -> bool {
    !(byte.is_ascii_alphabetic() | (byte == b'-') | (byte == b'.') | (byte == b'*'))
}
