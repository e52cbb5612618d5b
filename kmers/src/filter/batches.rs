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
    /// 2 for pairs, which may come from one file.
    mates: usize,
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

    fn clear(&mut self, mates: usize) {
        self.texts.clear();
        self.sequences.clear();
        (self.bounds, self.mates) = (vec![(0, 0)], mates);
    }

    /// Adds the next record of `file`, and says whether it had one.
    fn add_next(&mut self, file: &mut Records) -> Result<bool> {
        if !file.advance()? {
            return Ok(false);
        }
        file.take_text(&mut self.texts)?;
        reserve(&mut self.sequences, file.sequence().len())?;
        self.sequences.extend_from_slice(file.sequence());
        reserve(&mut self.bounds, 1)?;
        self.bounds.push((self.texts.len(), self.sequences.len()));
        Ok(true)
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
    pub fn open(paths: &[PathBuf], mates: usize, progress: bool) -> Result<Batches> {
        let files = Records::open_together(paths, Sequences::WithText, progress)?;
        Ok(Batches { files, mates, next: Some(0) })
    }

    /// Fills `batch`, and gives its number. The last may be empty.
    pub fn fill(&mut self, batch: &mut Batch) -> Result<Option<u64>> {
        let Some(number) = self.next.take() else { return Ok(None) };
        batch.clear(self.mates);
        while batch.texts.len() < BATCH {
            if !self.add_fragment(batch)? {
                return Ok(Some(number));
            }
        }
        self.next = Some(number + 1);
        Ok(Some(number))
    }

    /// Adds the next read or pair to `batch`, and says whether there was one.
    fn add_fragment(&mut self, batch: &mut Batch) -> Result<bool> {
        let has_read = batch.add_next(&mut self.files[0])?;
        if self.mates == 1 || (self.files.len() == 1 && !has_read) {
            return Ok(has_read);
        }
        let (name, last) = (self.files[0].name().to_owned(), self.files.len() - 1);
        let has_mate = batch.add_next(&mut self.files[last])?;
        let (first, second) = (&self.files[0], &self.files[last]);
        let [one, other] = [&first.file, &second.file];
        match (has_read, has_mate) {
            (false, false) => return Ok(false),
            (true, false) if last == 0 => bail!("{one} has an odd number of reads"),
            (true, false) => bail!("{other} has fewer reads than {one}"),
            (false, true) => bail!("{one} has fewer reads than {other}"),
            (true, true) => {}
        }
        ensure!(first.is_fastq() == second.is_fastq(), "only one of {one} and {other} is FASTQ");
        ensure!(
            are_mates(&name, second.name()),
            "'{}' in {one} and '{}' in {other} should be mates, but their names differ",
            printable(&name),
            printable(second.name())
        );
        Ok(true)
    }
}

/// Mates have one name, but for a mark such as `/1` and `/2`, or a last word such as `_fwd` and `_rev`.
fn are_mates(first: &str, second: &str) -> bool {
    let is_mark = |(a, b): (u8, u8)| {
        let marks = [a.min(b), a.max(b)].map(|mark| mark.to_ascii_lowercase());
        matches!(&marks, b"12" | b"13" | b"fr" | b"ab")
    };
    let mut differences = first.bytes().zip(second.bytes()).filter(|(a, b)| a != b);
    let is_marked = differences.next().is_none_or(is_mark) && differences.next().is_none();
    let stems = [first, second].map(|name| name.trim_end_matches(char::is_alphabetic));
    (is_marked && first.len() == second.len())
        || (stems[0] == stems[1] && stems[0].ends_with(['/', '_', '.', '-']))
}
