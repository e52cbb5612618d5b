//! The envelope that every kind of filter is stored in: a header, a body and a checksum.
//!
//! docs/format.md is its specification.

mod read;
#[cfg(feature = "std")]
mod stream;
mod write;

pub use read::{Body, Load, PADDING};
pub(crate) use read::{copy, open};
#[cfg(feature = "std")]
pub(crate) use stream::read;
#[cfg(feature = "std")]
pub use stream::to_writer;
pub(crate) use write::to_vec;
pub use write::{File, Sink, Write, measure};

use crate::error::{require, unsupported};
use crate::{Error, Format, Result};
use xxhash_rust::xxh3::xxh3_64;

const MAGIC: [u8; 4] = *b"RSQF";
/// The part of the header that all kinds and versions share.
pub const COMMON_LEN: usize = 28;
pub const CHECKSUM_LEN: usize = 8;
/// The end of a header of version 2: the promised rate, and 8 bytes that only Python fills.
const ENDING_LEN: usize = 16;
const MAX_REST: usize = 100;

/// The flag of a set.
const SET: u16 = 1;
/// The flag of a part of a scalable filter.
const PART: u16 = 2;

/// A little-endian number of up to 8 bytes.
#[inline(always)]
pub fn number(bytes: &[u8]) -> u64 {
    let mut word = [0; 8];
    word[..bytes.len()].copy_from_slice(bytes);
    u64::from_le_bytes(word)
}

/// The header fields that are still to be read.
pub struct Fields<'a>(pub &'a [u8]);

impl Fields<'_> {
    /// The next [`number`] of `len` bytes.
    #[inline(always)]
    pub fn number(&mut self, len: usize) -> u64 {
        let Some(bytes) = self.0.split_off(..len) else { return 0 };
        number(bytes)
    }

    /// Passes over `len` reserved bytes.
    #[inline(always)]
    pub fn reserved(&mut self, len: usize) -> Result<()> {
        let Some(bytes) = self.0.split_off(..len) else { return Ok(()) };
        require(bytes == &[0; MAX_REST][..len], "reserved header bytes are not zero")
    }
}

/// The kind of a file, from its first [`COMMON_LEN`] bytes.
#[inline(always)]
pub fn format_of(bytes: &[u8]) -> Result<&'static Format> {
    if !bytes.starts_with(&MAGIC) && !MAGIC.starts_with(bytes) {
        return Err(Error::NotAFilter);
    } else if bytes.len() < COMMON_LEN {
        return Err(Error::WrongLength { expected: COMMON_LEN as u64, found: bytes.len() as u64 });
    }
    match (number(&bytes[4..6]), Format::ALL.get(usize::from(bytes[24]).wrapping_sub(1))) {
        (1 | 2, Some(format)) => Ok(format),
        (1 | 2, None) => Err(unsupported("kind of filter", bytes[24].into())),
        (version, _) => Err(unsupported("format version", version)),
    }
}

/// Whether a file that [`format_of`] accepts holds a set. One of version 1 does not say.
pub fn holds_set(bytes: &[u8]) -> Option<bool> {
    (bytes[4] == 2).then(|| number(&bytes[26..28]) as u16 & SET != 0)
}

/// The length of a header. That of the lines has room for an ending in either version.
#[inline(always)]
fn header_len(format: &Format, has_ending: bool) -> usize {
    let ending = if has_ending || format == Format::BLOCKED { ENDING_LEN } else { 0 };
    COMMON_LEN + format.fields + ending
}

/// A header of a known version and kind. The meaning of its fields is not yet checked.
pub struct Header<'h> {
    pub format: &'static Format,
    pub seed: u64,
    pub is_set: bool,
    pub is_part: bool,
    body_len: u64,
    /// Whether it is of version 2.
    has_ending: bool,
    /// All that follows the common part.
    rest: &'h [u8],
}

impl<'h> Header<'h> {
    /// Reads the common part from the start of a file, which must be for the type of `wanted`. The
    /// caller then gives it the [rest](Self::rest_len).
    #[inline(always)]
    fn common(bytes: &[u8], wanted: &'static Format) -> Result<Self> {
        let format = format_of(bytes).map_err(|error| match error {
            Error::WrongLength { found, .. } => {
                let expected = (header_len(wanted, true) + CHECKSUM_LEN) as u64;
                Error::WrongLength { expected, found }
            }
            other => other,
        })?;
        let (has_ending, flags) = (bytes[4] == 2, number(&bytes[26..28]) as u16);
        // One type opens two kinds. For the others the compiler learns here which kind it is.
        let format = match format {
            _ if format == wanted => wanted,
            _ if wanted == Format::BYTES_RANGE && format == Format::HASHED_BYTES_RANGE => format,
            _ => {
                let found = format.type_name(holds_set(bytes) == Some(true));
                return Err(Error::WrongKind { expected: wanted.name, found });
            }
        };
        let known = match format {
            _ if !has_ending => 0,
            _ if format == Format::SCALABLE => SET | PART,
            _ => format.set_name.map_or(0, |_| SET),
        };
        let expect = |name, value: u64, expected: u64| {
            if value == expected { Ok(()) } else { Err(unsupported(name, value)) }
        };
        expect("hash", bytes[25].into(), format.hash as u64)?;
        expect("flags", flags.into(), (flags & known).into())?;
        expect("header length", number(&bytes[6..8]), header_len(format, has_ending) as u64)?;
        let (body_len, seed) = (number(&bytes[8..16]), number(&bytes[16..24]));
        let (is_set, is_part) = (flags & SET != 0, flags & PART != 0);
        Ok(Header { format, seed, is_set, is_part, body_len, has_ending, rest: &[] })
    }

    /// How many of its bytes follow the common part: at most [`MAX_REST`].
    #[inline(always)]
    fn rest_len(&self) -> usize {
        header_len(self.format, self.has_ending) - COMMON_LEN
    }

    /// The kind's own fields.
    #[inline(always)]
    pub fn fields(&self) -> Fields<'h> {
        Fields(&self.rest[..self.format.fields])
    }

    /// The promised rate, which a file of version 1 does not have.
    #[inline(always)]
    pub fn rate(&self) -> Result<Option<f64>> {
        let mut ending = Fields(&self.rest[self.format.fields..]);
        match self.has_ending {
            true => Ok(Some(f64::from_bits(ending.number(8)))),
            false => ending.reserved(ENDING_LEN).map(|()| None),
        }
    }

    /// Checks that a filter of a kind that has no rate promises none.
    pub fn check_no_rate(&self) -> Result<()> {
        require(self.rate()?.is_none_or(|rate| rate.to_bits() == 0), "this kind promises no rate")
    }

    #[inline(always)]
    fn file_len(&self) -> u64 {
        let envelope = header_len(self.format, self.has_ending) + CHECKSUM_LEN;
        self.body_len.saturating_add(envelope as u64)
    }
}

/// The files that lie end to end in the body of one that has been opened.
pub(crate) fn inner_files(file: &[u8]) -> impl Iterator<Item = &[u8]> {
    let header_len = |file: &[u8]| Some(number(file.get(6..8)?) as usize);
    let mut rest = &file[header_len(file).unwrap_or(0)..];
    core::iter::from_fn(move || {
        rest.split_off(..header_len(rest)? + number(rest.get(8..16)?) as usize + CHECKSUM_LEN)
    })
}

/// Checks that `bytes` end with the checksum of the others.
pub fn check_sum(bytes: &[u8]) -> Result<()> {
    let (covered, stored) = bytes.split_last_chunk().ok_or(Error::NotAFilter)?;
    compare_sums(*stored, xxh3_64(covered))
}

fn compare_sums(stored: [u8; CHECKSUM_LEN], computed: u64) -> Result<()> {
    let stored = u64::from_le_bytes(stored);
    if stored == computed { Ok(()) } else { Err(Error::ChecksumMismatch { stored, computed }) }
}
