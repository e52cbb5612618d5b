//! One pass over many tables at once.

use super::Tables;
use crate::file::Kind;
use crate::mapping::{FOLIO, Mapping};
use crate::memory::{self, HEADROOM};
use crate::output;
use crate::threads::ahead;
use anyhow::{Context, Result, bail};
use cqf::ExactCqfView;
use std::{iter, thread};

/// The entries that are read at a time.
const PIECE: usize = 1 << 9;

/// A file that has a k-mer, by its number, and the k-mer's count there.
pub type Holder = (usize, u64);

impl Tables {
    /// Passes on each hash that any file has, ascending, with its holders in any order. A table is among them
    /// once at most. An index may be there twice, if its keys have been cut.
    pub fn walk(&self, mut visit: impl FnMut(u64, &[Holder]) -> Result<()>) -> Result<()> {
        let (mut numbers, mut views) = (Vec::new(), Vec::new());
        for (number, file) in self.whole() {
            numbers.push(number);
            views.push(file.filter()?);
            file.bytes.release();
        }
        for (number, part) in &self.shortened {
            numbers.push(*number);
            views.push(ExactCqfView::new_unverified(part)?);
        }
        let total: u64 = views.iter().map(|view| view.distinct() as u64).sum();
        let bar = output::progress("reading".into(), Some(total), "{percent}%");
        // Hashes are spread evenly, so no file moves on by more than half a folio in so many entries.
        let largest = self.mappings().map(|bytes| bytes.len()).max().unwrap_or(0);
        let stride = total / (1 + 2 * largest / FOLIO) as u64;
        let mut entries = ExactCqfView::join(&views).map_err(|_| memory::refused())?;
        memory::require(HEADROOM)?;
        let mut unreleased = 0;
        let pieces = iter::from_fn(|| {
            let (mut piece, mut len) = (vec![Default::default(); PIECE], 0);
            for (slot, (hash, view, count)) in piece.iter_mut().zip(&mut entries) {
                (*slot, len) = ((hash.to_bits(), (numbers[view], count)), len + 1);
            }
            piece.truncate(len);
            unreleased += piece.len() as u64;
            if unreleased >= stride {
                self.mappings().for_each(Mapping::release);
                bar.inc(std::mem::take(&mut unreleased));
            }
            (!piece.is_empty()).then_some(piece)
        });
        thread::scope(|scope| {
            let (mut hashes, mut holders) = (Vec::new(), Vec::new());
            let mut pieces = ahead(scope, self.threads, pieces);
            loop {
                let piece = pieces.next();
                let entries = piece.as_deref().unwrap_or_default();
                hashes.extend(entries.iter().map(|entry: &(u64, Holder)| entry.0));
                holders.extend(entries.iter().map(|entry| entry.1));
                if !hashes.is_sorted() {
                    return self.blame();
                }
                // The last hash may go on in the next piece.
                let last = piece.and(hashes.last());
                let done = hashes.partition_point(|hash| Some(hash) != last);
                let mut rest = &mut holders[..done];
                for equal in hashes[..done].chunk_by(u64::eq) {
                    let group = rest.split_off_mut(..equal.len()).expect("they are as many");
                    let len = if self.shortened.is_empty() {
                        group.len()
                    } else {
                        self.sum_parts(group)?
                    };
                    visit(equal[0], &group[..len])?;
                }
                if last.is_none() {
                    return Ok(());
                }
                drop((hashes.drain(..done), holders.drain(..done)));
            }
        })
    }

    /// Adds up a table's counts for the k-mers that cutting their keys has made one. It says how many
    /// holders that leaves.
    fn sum_parts(&self, holders: &mut [Holder]) -> Result<usize> {
        holders.sort_unstable();
        let mut last = 0;
        for next in 1..holders.len() {
            let ((kept, sum), (number, count)) = (holders[last], holders[next]);
            if number == kept && self.files[number].kind == Kind::Table {
                holders[last].1 = sum.checked_add(count).context("a count would pass 2^64 - 1")?;
            } else {
                last += 1;
                holders[last] = holders[next];
            }
        }
        Ok(last + 1)
    }

    /// The error for hashes that are out of order. Only a file whose checksum was forged has them.
    #[cold]
    fn blame(&self) -> Result<()> {
        for file in &self.files {
            file.filter()?.validate().with_context(|| file.damaged())?;
        }
        bail!("a table changed while it was being read")
    }
}
