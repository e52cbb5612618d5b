//! Text as people save it, into lines that the parser takes.
//!
//! Every kind of line end becomes LF. Byte-order marks go, and so do spaces at either end of a line
//! and before a name. A record with no name gets `*`.
//!
//! The parser holds a whole record. So a long FASTA record can be cut into several, of which all but the
//! first have the name [`GOES_ON`].

use super::foreign::is_in_sequence;
use crate::memory::{self, HEADROOM};
use std::io::{self, BufRead, BufReader, Read};

const BLOCK: u64 = 1 << 16;
/// The length from which a record is cut.
const LONG: usize = 1 << 18;

pub const GOES_ON: &str = "\0";

pub struct Tidy<R> {
    source: BufReader<io::Chain<R, &'static [u8]>>,
    cuts: bool,
    raw: Vec<u8>,
    lines: Lines,
    /// How much of `lines.text` has been passed on.
    taken: usize,
}

#[derive(Default)]
struct Lines {
    text: Vec<u8>,
    /// Whether the latest line has begun and not ended.
    within: bool,
    /// Whether that line began as a header does.
    in_header: bool,
    /// What began the first header.
    first_mark: Option<u8>,
    /// Whether the latest line is only `>` or `@` in FASTQ. Its end waits for the next, which shows
    /// whether it was a header or one quality score.
    bare: bool,
    /// The bytes since a line began as a header does.
    record_len: usize,
}

impl<R: Read> Tidy<R> {
    /// One that `cuts` long records, or not.
    pub fn new(source: R, cuts: bool) -> Self {
        let source = BufReader::new(source.chain(&b"\n"[..]));
        Tidy { source, cuts, raw: Vec::new(), lines: Lines::default(), taken: 0 }
    }

    /// Takes a block, which ends with a line unless that is very long. Says whether there was one.
    fn refill(&mut self) -> io::Result<bool> {
        let Tidy { source, cuts, raw, lines, taken } = self;
        raw.clear();
        source.take(BLOCK).read_to_end(raw)?;
        source.take(BLOCK).read_until(b'\n', raw)?;
        lines.text.clear();
        *taken = 0;
        // A piece that began with another mark might be taken for a header.
        if *cuts && lines.record_len > LONG && raw.first().is_some_and(is_in_sequence) {
            lines.cut();
        }
        let (before, mut start) = (lines.record_len, 0);
        for end in memchr::memchr2_iter(b'\n', b'\r', raw) {
            if !raw[end..].starts_with(b"\r\n") {
                lines.push(raw[start..end].trim_ascii_end(), true);
                start = end + 1;
            }
        }
        lines.push(&raw[start..], false);
        // The parser's buffers double, and it would abort if it could not.
        if lines.record_len >> 20 > before >> 20 {
            memory::require(lines.record_len.saturating_mul(2).saturating_add(HEADROOM))
                .map_err(io::Error::other)?;
        }
        Ok(!raw.is_empty())
    }
}

impl Lines {
    fn is_fasta(&self) -> bool {
        self.first_mark == Some(b'>')
    }

    fn cut(&mut self) {
        if self.is_fasta() && !(self.within && self.in_header) {
            self.text.extend_from_slice(if self.within { b"\n>" } else { b">" });
            self.text.extend(GOES_ON.bytes().chain([b'\n']));
            (self.within, self.record_len) = (false, 0);
        }
    }

    #[inline]
    fn push(&mut self, mut piece: &[u8], ends: bool) {
        if !self.within {
            piece = piece.strip_prefix("\u{feff}".as_bytes()).unwrap_or(piece).trim_ascii_start();
            if self.bare {
                let Some(&first) = piece.first() else { return };
                self.text.extend_from_slice(if first == b'@' { b"\n" } else { b"*\n" });
                self.bare = false;
            }
            self.in_header = false;
            if let [mark @ (b'>' | b'@'), name @ ..] = piece {
                self.text.push(*mark);
                (piece, self.record_len) = (name.trim_ascii_start(), 0);
                self.first_mark.get_or_insert(*mark);
                if ends && piece.is_empty() && self.is_fasta() {
                    piece = b"*";
                }
                (self.bare, self.within, self.in_header) = (ends && piece.is_empty(), true, true);
            }
        }
        self.text.extend_from_slice(piece);
        self.record_len += piece.len();
        self.within = !ends && (self.within || !piece.is_empty());
        if ends && !self.bare {
            self.text.push(b'\n');
        }
    }
}

impl<R: Read> Read for Tidy<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.taken == self.lines.text.len() && self.refill()? {}
        let len = (&self.lines.text[self.taken..]).read(buffer)?;
        self.taken += len;
        Ok(len)
    }
}
