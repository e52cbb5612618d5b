//! Counts in the order of their hashes, written once and read from the start: in memory as far as there is
//! room, and then in a temporary file.
//!
//! A tape is blocks of *pieces*. A piece has each entry's count and the step from the hash before it. Each
//! of the two takes as many bytes as the piece's largest needs.

use crate::memory::{self, HEADROOM, reserve, vec_for};
use crate::output::{Destination, name_of};
use crate::threads::lock;
use anyhow::{Context, Result};
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::PathBuf;
use std::sync::Mutex;

/// The most bytes in a block. No piece lies across two.
const BLOCK: usize = 1 << 16;
/// The most entries in a piece: few enough to stay in the first cache.
const PIECE: usize = 1 << 9;
/// Numbers are moved as whole words, so each piece ends with room for two.
const PADDING: usize = 16;

/// A hash, and its count.
pub type Entry = (u64, u64);

#[derive(clap::Args)]
pub struct TempDir {
    /// The folder for what does not fit in memory [default: that of the output file, or the system's]
    #[arg(long, value_name = "FOLDER")]
    temp_dir: Option<PathBuf>,
}

/// The one temporary file that all tapes share. It has no name, so it goes however the process ends.
pub struct Spill {
    folder: PathBuf,
    disk: Mutex<Disk>,
}

#[derive(Default)]
struct Disk {
    /// It is made when it is first needed.
    file: Option<File>,
    blocks: u32,
    free: Vec<u32>,
    /// A failed read ends its tape early, and is kept here.
    failure: Option<io::Error>,
}

/// Where a block is in the file, and its length.
#[derive(Clone, Copy)]
struct Spilled {
    number: u32,
    len: u32,
}

impl Spilled {
    fn start(self) -> SeekFrom {
        SeekFrom::Start(u64::from(self.number) * BLOCK as u64)
    }
}

impl Spill {
    /// Fails now, and not after the work, if the user has named a folder that cannot be written.
    pub fn new(TempDir { temp_dir }: &TempDir, output: Option<&Destination>) -> Result<Spill> {
        let folder = temp_dir.as_deref().or(output.and_then(Destination::folder));
        let spill = Spill::in_folder(folder.map_or_else(std::env::temp_dir, PathBuf::from));
        if temp_dir.is_some() {
            spill.another_file()?;
        }
        Ok(spill)
    }

    pub fn in_folder(folder: PathBuf) -> Spill {
        Spill { folder, disk: Mutex::default() }
    }

    pub fn failure(&self) -> String {
        format!("cannot use a temporary file in {} (see --temp-dir)", name_of(&self.folder))
    }

    pub fn another_file(&self) -> Result<File> {
        tempfile::tempfile_in(&self.folder).with_context(|| self.failure())
    }

    /// Fails if any tape has been cut short.
    pub fn check(&self) -> Result<()> {
        lock(&self.disk).failure.take().map_or(Ok(()), Err).with_context(|| self.failure())
    }

    fn write(&self, bytes: &[u8]) -> Result<Spilled> {
        let disk = &mut *lock(&self.disk);
        let number = disk.free.pop().unwrap_or(disk.blocks);
        disk.blocks = disk.blocks.max(number.checked_add(1).with_context(|| self.failure())?);
        let block = Spilled { number, len: bytes.len() as u32 };
        let file = match &mut disk.file {
            Some(file) => file,
            none => none.insert(self.another_file()?),
        };
        let written = file.seek(block.start()).and_then(|_| file.write_all(bytes));
        written.map(|()| block).with_context(|| self.failure())
    }

    fn read(&self, block: Spilled, bytes: &mut Vec<u8>) -> Option<()> {
        bytes.resize(block.len as usize, 0);
        let disk = &mut *lock(&self.disk);
        let file = disk.file.as_mut().expect("the block was written");
        let read = file.seek(block.start()).and_then(|_| file.read_exact(bytes));
        read.inspect_err(|_| bytes.clear()).map_err(|error| disk.failure = Some(error)).ok()
    }

    /// Lets other tapes have the blocks of this one.
    pub fn reuse(&self, tape: Tape) {
        lock(&self.disk).free.extend(tape.spilled.iter().rev().map(|block| block.number));
    }
}

#[derive(Default)]
pub struct Tape {
    kept: Vec<Vec<u8>>,
    spilled: Vec<Spilled>,
    len: u64,
}

impl Tape {
    pub fn len(&self) -> u64 {
        self.len
    }

    /// Its entries, some at a time. They are all there only if [`Spill::check`] passes afterwards.
    pub fn pieces<'t>(&'t self, spill: &'t Spill) -> impl Iterator<Item = Vec<Entry>> + 't {
        let (mut kept, mut spilled) = (self.kept.iter(), self.spilled.iter());
        let (mut block, mut at) = (Vec::new(), 0);
        std::iter::from_fn(move || {
            if at >= block.len() {
                match kept.next() {
                    Some(bytes) => block.clone_from(bytes),
                    None => spill.read(*spilled.next()?, &mut block)?,
                }
                at = 0;
            }
            let (piece, head) = (&block[at..], Head::from_bytes(&block[at..]));
            at += head.piece_bytes();
            Some(head.decode(piece))
        })
    }
}

/// What a piece starts with.
#[derive(Clone, Copy)]
struct Head {
    first: u64,
    len: usize,
    /// The low bits that are 0 in every hash, and are left out of the steps.
    shift: u32,
    step_bytes: usize,
    count_bytes: usize,
}

impl Head {
    const BYTES: usize = 13;

    fn of(entries: &[Entry]) -> Head {
        let first = entries[0].0;
        let (_, steps, counts) =
            entries.iter().fold((first, 0, 0), |(last, steps, counts), entry| {
                (entry.0, steps | (entry.0 - last), counts | entry.1)
            });
        let bytes = |bits: u64| (bits | 1).ilog2() as usize / 8 + 1;
        let shift = steps.trailing_zeros() % u64::BITS;
        let (step_bytes, count_bytes) = (bytes(steps >> shift), bytes(counts));
        Head { first, len: entries.len(), shift, step_bytes, count_bytes }
    }

    fn from_bytes(bytes: &[u8]) -> Head {
        let len = u16::from_le_bytes([bytes[8], bytes[9]]).into();
        let (step_bytes, count_bytes) = (bytes[11].into(), bytes[12].into());
        Head { first: word(bytes, 0), len, shift: bytes[10].into(), step_bytes, count_bytes }
    }

    fn piece_bytes(self) -> usize {
        Head::BYTES + self.len * (self.step_bytes + self.count_bytes) + PADDING
    }

    /// Appends the piece of `entries`.
    fn encode(self, entries: &[Entry], out: &mut Vec<u8>) {
        let (start, mut last) = (out.len(), self.first);
        out.extend(self.first.to_le_bytes().into_iter().chain((self.len as u16).to_le_bytes()));
        out.extend([self.shift as u8, self.step_bytes as u8, self.count_bytes as u8]);
        out.resize(start + self.piece_bytes(), 0);
        let (body, width) = (&mut out[start + Head::BYTES..], self.count_bytes + self.step_bytes);
        for (i, &(hash, count)) in entries.iter().enumerate() {
            let step = (hash - std::mem::replace(&mut last, hash)) >> self.shift;
            let words = &mut body[i * width..][..PADDING];
            words[..8].copy_from_slice(&count.to_le_bytes());
            words[self.count_bytes.min(8)..][..8].copy_from_slice(&step.to_le_bytes());
        }
    }

    fn decode(self, piece: &[u8]) -> Vec<Entry> {
        let Head { first: mut hash, len, shift, step_bytes, count_bytes } = self;
        let [step_mask, count_mask] =
            [step_bytes, count_bytes].map(|bytes| u64::MAX >> (64 - 8 * bytes));
        let mut rest = &piece[Head::BYTES..];
        let entry = move |_| {
            let words = &rest[..PADDING];
            // Each `min` changes nothing, and spares a check of the bounds.
            rest = &rest[(count_bytes + step_bytes).min(PADDING)..];
            hash += (word(words, count_bytes.min(8)) & step_mask) << shift;
            (hash, word(words, 0) & count_mask)
        };
        (0..len).map(entry).collect()
    }
}

#[inline(always)]
fn word(bytes: &[u8], at: usize) -> u64 {
    u64::from_le_bytes(bytes[at..at + 8].try_into().expect("it is eight bytes"))
}

/// Writes a tape.
pub struct Recorder<'s> {
    spill: &'s Spill,
    tape: Tape,
    block: Vec<u8>,
    /// The entries that are not in the block yet.
    piece: Vec<Entry>,
    /// How many blocks may stay in memory.
    room: usize,
}

impl<'s> Recorder<'s> {
    /// One that keeps up to `room` bytes in memory.
    pub fn new(spill: &'s Spill, room: usize) -> Result<Self> {
        let (block, piece) = (vec_for(BLOCK)?, vec_for(PIECE)?);
        Ok(Recorder { spill, tape: Tape::default(), block, piece, room: room / BLOCK })
    }

    /// Adds a hash above all the others.
    #[inline(always)]
    pub fn push(&mut self, hash: u64, count: u64) -> Result<()> {
        self.piece.push((hash, count));
        if self.piece.len() == PIECE { self.extend(&[]) } else { Ok(()) }
    }

    /// Adds ascending hashes above all the others.
    pub fn extend(&mut self, entries: &[Entry]) -> Result<()> {
        let mut pushed = std::mem::take(&mut self.piece);
        for entries in pushed.chunks(PIECE).chain(entries.chunks(PIECE)) {
            let head = Head::of(entries);
            if self.block.len() + head.piece_bytes() > BLOCK {
                self.end_block()?;
            }
            head.encode(entries, &mut self.block);
            self.tape.len += entries.len() as u64;
        }
        pushed.clear();
        self.piece = pushed;
        Ok(())
    }

    fn end_block(&mut self) -> Result<()> {
        let Tape { kept, spilled, .. } = &mut self.tape;
        if kept.len() < self.room {
            memory::require(HEADROOM)?;
            reserve(kept, 1)?;
            kept.push(std::mem::replace(&mut self.block, vec_for(BLOCK)?));
        } else {
            reserve(spilled, 1)?;
            spilled.push(self.spill.write(&self.block)?);
            self.block.clear();
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<Tape> {
        self.extend(&[])?;
        if !self.block.is_empty() {
            self.end_block()?;
        }
        Ok(self.tape)
    }
}

#[test]
fn a_tape_gives_back_any_entries_wherever_it_keeps_them() {
    let (spill, mut random) = (Spill::in_folder(std::env::temp_dir()), fastrand::Rng::with_seed(1));
    for (len, room) in [(0, 0), (1, 0), (PIECE + 1, 0), (30_000, 0), (30_000, 2), (200_000, 99)] {
        let mut entries = vec![(0, 1), (u64::MAX, u64::MAX)];
        entries.extend(
            (0..len).map(|_| (random.u64(..), 1 + (random.u64(..1 << 20) >> random.u8(..20)))),
        );
        entries.sort();
        entries.truncate(len);
        let mut recorder = Recorder::new(&spill, room * BLOCK).unwrap();
        entries.iter().for_each(|&(hash, count)| recorder.push(hash, count).unwrap());
        let tape = recorder.finish().unwrap();
        assert!(tape.pieces(&spill).flatten().eq(entries) && tape.kept.len() <= room);
        spill.check().unwrap();
        spill.reuse(tape);
    }
    let disk = lock(&spill.disk);
    assert!(disk.blocks > 0 && disk.free.len() == disk.blocks as usize);
}
