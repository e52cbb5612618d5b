//! The runs of one shard that have gone to disk, and merging them.

use crate::memory::{self, HEADROOM};
use crate::tape::{Entry, Recorder, Spill, Tape};
use anyhow::Result;
use rsqf_kernel::{CHUNK, Folded, Merged, Source};

/// The most tapes that one merge reads.
const FAN_IN: usize = 16;

/// A tape as one input of a merge.
struct Reading<I> {
    pieces: I,
    piece: Vec<Entry>,
    read: usize,
}

impl<I: Iterator<Item = Vec<Entry>>> Source for Reading<I> {
    type Item = Entry;

    fn fill(&mut self, chunk: &mut [Entry; CHUNK]) -> usize {
        if self.read == self.piece.len() {
            (self.piece, self.read) = (self.pieces.next().unwrap_or_default(), 0);
        }
        let len = CHUNK.min(self.piece.len() - self.read);
        chunk[..len].copy_from_slice(&self.piece[self.read..][..len]);
        self.read += len;
        len
    }
}

/// Tapes, each with the number of merges that its entries have been through. Those numbers descend.
///
/// Whenever [`FAN_IN`] tapes have the same number, they become one. So the disk space follows the distinct
/// k-mers and not the reads, and an entry is rewritten only a few times.
#[derive(Default)]
pub struct Spilled(Vec<(u32, Tape)>);

impl Spilled {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn add(
        &mut self,
        mut pieces: impl Iterator<Item = Vec<Entry>>,
        spill: &Spill,
    ) -> Result<()> {
        let mut recorder = Recorder::new(spill, 0)?;
        pieces.try_for_each(|piece| recorder.extend(&piece))?;
        self.0.push((0, recorder.finish()?));
        while self.0.last_chunk::<FAN_IN>().is_some_and(|last| last[0].0 == last[FAN_IN - 1].0) {
            self.merge_last(1, spill)?;
        }
        Ok(())
    }

    /// Leaves one tape, with the counts from `min_count` up. It says how many there were in all.
    pub fn merge_all(&mut self, min_count: u64, spill: &Spill) -> Result<u64> {
        while self.0.len() > FAN_IN {
            self.merge_last(1, spill)?;
        }
        self.merge_last(min_count, spill)
    }

    fn merge_last(&mut self, min_count: u64, spill: &Spill) -> Result<u64> {
        memory::require(HEADROOM)?;
        let tapes = self.0.split_off(self.0.len().saturating_sub(FAN_IN));
        let sources = tapes.iter().map(|(_, tape)| Reading {
            pieces: tape.pieces(spill),
            piece: Vec::new(),
            read: 0,
        });
        let merged = Merged::new(sources).map_err(|_| memory::refused())?;
        let mut sums = Folded::new(merged, 64, u64::saturating_add);
        let (mut recorder, mut chunk, mut distinct) =
            (Recorder::new(spill, 0)?, [(0, 0); CHUNK], 0);
        while let len @ 1.. = sums.fill(&mut chunk) {
            let mut kept = 0;
            for i in 0..len {
                chunk[kept] = chunk[i];
                kept += usize::from(chunk[i].1 >= min_count);
            }
            recorder.extend(&chunk[..kept])?;
            distinct += len as u64;
        }
        drop(sums);
        spill.check()?;
        self.0.push((tapes[0].0 + 1, recorder.finish()?));
        tapes.into_iter().for_each(|(_, tape)| spill.reuse(tape));
        Ok(distinct)
    }

    /// The entries of each tape in turn.
    pub fn pieces<'t>(&'t self, spill: &'t Spill) -> impl Iterator<Item = Vec<Entry>> {
        self.0.iter().flat_map(|(_, tape)| tape.pieces(spill))
    }
}
