//! From lines to their hashes in order, and back. A line's spilled fingerprints follow its own.

use super::line::Bits;
use super::shape::Spot;
use super::{LINE_LEN, Layout, Lines, Sizes};
use crate::arch::{Line, Plane, Token};
use crate::{
    AnyWidth, CHUNK, HashReader, Multiset, OutOfMemory, Width, Writer, try_reserve, tuned_pass,
};
use alloc::vec::Vec;

/// A position among the fingerprints of some lines.
pub struct LineReader {
    /// The next line to decode.
    line: usize,
    spill: HashReader,
    /// The spill's hashes `next..len` have been read, and wait for their lines.
    spilled: [u64; CHUNK],
    next: usize,
    len: usize,
}

impl Layout {
    /// Writes the hashes of line `number`, and says how many. A damaged line gives any.
    #[inline(always)]
    pub(super) fn decode(
        &self,
        width: impl Width,
        number: usize,
        line: &Line,
        hashes: &mut [u64; 64],
    ) -> usize {
        let shape = self.shape(width);
        let bits @ Bits { mut runends, mut occupieds } = shape.bits(line);
        for slot in 0..bits.len() {
            let (home, remainder) =
                (occupieds & occupieds.wrapping_neg(), shape.remainder(width, line, slot));
            hashes[slot as usize % 64] = self.hash(Spot { line: number, home, remainder });
            // At a run end this clears the lowest occupied bit, and elsewhere it subtracts nothing.
            (occupieds, runends) = (occupieds & occupieds.wrapping_sub(runends & 1), runends >> 1);
        }
        bits.len() as usize
    }
}

impl LineReader {
    /// The start of `lines`.
    pub fn new(lines: &Lines<'_>) -> Self {
        let spill = HashReader::new(lines.spill.table());
        LineReader { line: 0, spill, spilled: [0; CHUNK], next: 0, len: 0 }
    }

    /// Writes the next fingerprints, each in the top bits of a hash, and says how many.
    #[cfg_attr(not(debug_assertions), inline)]
    pub fn fill(&mut self, lines: &Lines<'_>, chunk: &mut [u64; CHUNK]) -> usize {
        tuned_pass!(lines, |on| {
            let (layout, mut len) = (lines.sizes.layout, 0);
            loop {
                while len < CHUNK
                    && let Some(hash) =
                        self.peek(lines).filter(|&hash| layout.line(hash) < self.line)
                {
                    (chunk[len], len, self.next) = (hash, len + 1, self.next + 1);
                }
                let (Some(line), Some(room)) =
                    (lines.lines().get(self.line), chunk[len..].first_chunk_mut())
                else {
                    return len;
                };
                len += layout.decode(on, self.line, line, room);
                self.line += 1;
            }
        })
    }

    #[inline(always)]
    fn peek(&mut self, lines: &Lines<'_>) -> Option<u64> {
        if self.next == self.len && (self.len > 0 || self.line == 0) {
            (self.next, self.len) = (0, self.spill.fill(lines.spill.table(), &mut self.spilled));
        }
        self.spilled[..self.len].get(self.next).copied()
    }
}

/// Fills empty lines from hashes that do not descend.
pub struct LineWriter {
    plane: Plane<'static>,
    sizes: Sizes,
    token: Token,
    /// The line being filled, and its bits, which are stored when the writer leaves it.
    line: usize,
    bits: Bits,
    len: usize,
    /// The spill's size depends on how many these come to.
    spilled: Vec<u64>,
}

impl LineWriter {
    /// Starts the lines of `sizes`.
    pub fn new(sizes: Sizes, token: Token) -> Result<Self, OutOfMemory> {
        let plane = Plane::new(&[], sizes.layout.lines() as u64 * LINE_LEN as u64)?;
        Ok(LineWriter {
            plane,
            sizes,
            token,
            line: 0,
            bits: Bits::default(),
            len: 0,
            spilled: Vec::new(),
        })
    }

    fn geometry(&self) -> &crate::Geometry {
        &self.sizes.layout.geometry
    }

    fn token(&self) -> Token {
        self.token
    }

    /// Appends one copy of each hash's fingerprint.
    #[cfg_attr(not(debug_assertions), inline)]
    pub fn push_hashes(&mut self, hashes: &[u64]) -> Result<(), OutOfMemory> {
        self.len += hashes.len();
        tuned_pass!(self, |on| {
            let (layout, shape) = (self.sizes.layout, self.sizes.layout.shape(on));
            let lines: &mut [Line] = self.plane.bytes_mut().as_chunks_mut().0;
            let (mut line, mut bits) = (self.line, self.bits);
            for &hash in hashes {
                let spot = layout.spot(on, hash);
                if spot.line != line {
                    shape.set_bits(on, &mut lines[line], bits);
                    (line, bits) = (spot.line, Bits::default());
                }
                if shape.is_full(bits) {
                    try_reserve(&mut self.spilled, 1)?;
                    self.spilled.push(hash);
                } else {
                    bits = shape.append(on, &mut lines[line], bits, spot);
                }
            }
            (self.line, self.bits) = (line, bits);
            Ok(())
        })
    }

    /// The finished lines.
    #[cfg_attr(not(debug_assertions), inline)]
    pub fn finish(mut self) -> Result<Lines<'static>, OutOfMemory> {
        let last = &mut self.plane.bytes_mut().as_chunks_mut().0[self.line];
        self.sizes.layout.shape(AnyWidth).set_bits(AnyWidth, last, self.bits);
        let too_many = OutOfMemory { bytes: size_of_val(&self.spilled[..]) as u64 };
        let mut writer =
            Writer::new(self.sizes.spill_for(self.spilled.len()).ok_or(too_many)?, self.token)?;
        writer.push_hashes(&self.spilled)?;
        let spill = Multiset::new(writer.finish()?, self.spilled.len());
        Ok(Lines::new(self.plane, self.sizes, spill, self.len))
    }
}
