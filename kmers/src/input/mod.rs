//! Reading FASTA and FASTQ files: decompressed, tidied, parsed, and cut into chunks.

mod chunks;
mod decompress;
mod foreign;
mod pump;
mod records;
mod tidy;

pub use chunks::Chunks;
pub use records::{Records, Sequences};

use crate::output::{self, name_of};
use crate::paths::is_dash;
use anyhow::{Context, Result};
use std::io::{self, Cursor, Read};
use std::path::PathBuf;

type Stream = Box<dyn Read + Send>;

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
        self.records(Sequences::InPieces, |record| {
            if !record.goes_on() {
                // No k-mer spans two sequences.
                chunks.add(b"N", &mut take)?;
            }
            chunks.add(record.sequence(), &mut take)
        })?;
        chunks.flush(take)
    }

    /// Passes on each file, as it comes to each of its records.
    pub fn records(
        self,
        wanted: Sequences,
        mut take: impl FnMut(&Records) -> Result<()>,
    ) -> Result<()> {
        // A mistyped last name should not cost the time to read the files before it.
        for path in self.files.iter().filter(|path| !is_dash(path)) {
            path.metadata().with_context(|| name_of(path))?;
        }
        for path in self.files {
            let mut records = Records::open(path, wanted, self.progress)?;
            while records.advance()? {
                take(&records)?;
            }
        }
        Ok(())
    }
}

/// The start of a stream, and the whole of it again.
fn peek(mut stream: Stream) -> io::Result<(Vec<u8>, Stream)> {
    let mut start = Vec::new();
    stream.by_ref().take(1 << 16).read_to_end(&mut start)?;
    Ok((start.clone(), Box::new(Cursor::new(start).chain(stream))))
}
