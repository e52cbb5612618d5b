//! Reads or pairs of reads, a batch at a time.

use crate::input::{Records, Sequences};
use crate::memory::reserve;
use crate::output::printable;
use anyhow::{Result, bail, ensure};
use std::path::PathBuf;

/// The bytes of text in a batch, which is also what is compressed together.
const BATCH: usize = 1 << 20;

pub struct Batches {
    files: Vec<Records>,
    /// The number of the next batch, unless the files have ended or failed.
    next: Option<u64>,
}

/// The records of each read or pair in turn.
#[derive(Default)]
pub struct Batch {
    texts: Vec<u8>,
    sequences: Vec<u8>,
    /// Where each record starts in those two, and where the last ends.
    bounds: Vec<(usize, usize)>,
    mates: usize,
}

pub struct Read<'b> {
    pub text: &'b [u8],
    pub sequence: &'b [u8],
}

impl Batch {
    pub fn bytes(&self) -> usize {
        self.texts.len()
    }

    /// Each read alone, or with its mate.
    pub fn fragments(&self) -> impl Iterator<Item = impl Iterator<Item = Read<'_>> + Clone> {
        self.bounds.windows(self.mates + 1).step_by(self.mates).map(|bounds| {
            bounds.windows(2).map(|ends| Read {
                text: &self.texts[ends[0].0..ends[1].0],
                sequence: &self.sequences[ends[0].1..ends[1].1],
            })
        })
    }
}

impl Batches {
    pub fn open(paths: &[PathBuf], progress: bool) -> Result<Batches> {
        let open = |(number, path): (usize, &PathBuf)| {
            Records::open(path, Sequences::WithText, progress && number == 0)
        };
        Ok(Batches {
            files: paths.iter().enumerate().map(open).collect::<Result<_>>()?,
            next: Some(0),
        })
    }

    /// Fills `batch`, and gives its number. The last may be empty.
    pub fn fill(&mut self, batch: &mut Batch) -> Result<Option<u64>> {
        let Some(number) = self.next.take() else { return Ok(None) };
        let Batch { texts, sequences, bounds, mates } = batch;
        texts.clear();
        sequences.clear();
        bounds.clear();
        bounds.push((0, 0));
        *mates = self.files.len();
        while texts.len() < BATCH {
            if !self.advance()? {
                return Ok(Some(number));
            }
            for file in &mut self.files {
                file.take_text(texts)?;
                reserve(sequences, file.sequence().len())?;
                sequences.extend_from_slice(file.sequence());
                reserve(bounds, 1)?;
                bounds.push((texts.len(), sequences.len()));
            }
        }
        self.next = Some(number + 1);
        Ok(Some(number))
    }

    /// Moves each file on to its next record, and says whether they had one.
    fn advance(&mut self) -> Result<bool> {
        let [first, second] = &mut self.files[..] else { return self.files[0].advance() };
        match (first.advance()?, second.advance()?) {
            (false, false) => Ok(false),
            (true, false) => bail!("{} has fewer reads than {}", second.file, first.file),
            (false, true) => bail!("{} has fewer reads than {}", first.file, second.file),
            (true, true) => {
                ensure!(
                    are_mates(first.name(), second.name()),
                    "{} has '{}' where {} has '{}', so they are not mates in the same order",
                    first.file,
                    printable(first.name()),
                    second.file,
                    printable(second.name())
                );
                Ok(true)
            }
        }
    }
}

/// Mates have one name, but for a mark such as `/1` and `/2`, or `_F` and `_R`.
fn are_mates(first: &str, second: &str) -> bool {
    let is_mark = |(a, b): (u8, u8)| {
        let marks = [a.min(b), a.max(b)].map(|mark| mark.to_ascii_lowercase());
        matches!(&marks, b"12" | b"13" | b"fr" | b"ab")
    };
    let mut differences = first.bytes().zip(second.bytes()).filter(|(a, b)| a != b);
    first.len() == second.len()
        && differences.next().is_none_or(is_mark)
        && differences.next().is_none()
}
