//! The few bytes of a file's header that only Python needs: which class it is for, and its kinds of keys.
//! docs/format.md specifies them. The crates check the whole file, and write the kinds as unknown.

use crate::kinds::Kinds;
use std::io::{self, Write};
use xxhash_rust::xxh3::Xxh3Default;

/// No header is longer.
pub const LONGEST: usize = 128;
const CHECKSUM_LEN: usize = 8;

/// The start of a file. Until the file has been opened, it may be short or hold anything.
pub struct Header<'h>(pub &'h [u8]);

impl Header<'_> {
    fn field<const LEN: usize>(&self, offset: usize) -> Option<[u8; LEN]> {
        self.0.get(offset..)?.first_chunk().copied()
    }

    /// The number of its kind of filter.
    pub fn kind(&self) -> Option<u8> {
        self.0.get(24).copied()
    }

    /// Its length, unless it is of version 1. That has neither flags nor kinds.
    fn len(&self) -> Option<usize> {
        let len = self.field(6).filter(|_| self.field(4) == Some([2, 0]));
        len.map(|len| u16::from_le_bytes(len).into())
    }

    pub fn is_set(&self) -> Option<bool> {
        self.len().and(self.field(26)).map(|[flags]| flags & 1 != 0)
    }

    pub fn kinds(&self) -> Kinds {
        let stored = self.len().and_then(|len| self.field(len.checked_sub(8)?));
        Kinds::from_stored(stored.map_or(0, u64::from_le_bytes))
    }
}

/// Passes on the file of `len` bytes that `write` writes, with these `kinds` and a checksum to match.
pub fn write_noted(
    output: &mut dyn Write,
    (kinds, len): (Kinds, usize),
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let (head, checksum) = (Vec::new(), Xxh3Default::new());
    let mut noting = Noting { output, kinds, head, left: len - CHECKSUM_LEN, checksum };
    write(&mut noting)?;
    noting.output.write_all(&noting.checksum.digest().to_le_bytes())
}

struct Noting<'o> {
    output: &'o mut dyn Write,
    kinds: Kinds,
    /// The first bytes, which are held back until the header is whole.
    head: Vec<u8>,
    /// The bytes still to come before the checksum.
    left: usize,
    checksum: Xxh3Default,
}

impl Write for Noting<'_> {
    fn write(&mut self, piece: &[u8]) -> io::Result<usize> {
        let mut bytes = &piece[..piece.len().min(self.left)];
        if bytes.is_empty() {
            return Ok(piece.len());
        }
        let is_head = self.head.len() < LONGEST;
        let taken = if is_head { bytes.len().min(LONGEST - self.head.len()) } else { bytes.len() };
        self.left -= taken;
        if is_head {
            self.head.extend_from_slice(&bytes[..taken]);
            if self.head.len() < LONGEST && self.left > 0 {
                return Ok(taken);
            } else if let Some(len) = Header(&self.head).len() {
                self.head[len - 8..len].copy_from_slice(&self.kinds.to_stored().to_le_bytes());
            }
            bytes = &self.head;
        }
        self.checksum.update(bytes);
        self.output.write_all(bytes).map(|()| taken)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.output.flush()
    }
}
