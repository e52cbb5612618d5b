//! The envelope that every kind of filter is stored in: a header, a body and a checksum.
//!
//! docs/format.md is its specification.

use crate::{Error, Kind};
use alloc::vec::Vec;
use rsqf_kernel::try_reserve;
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64};

const MAGIC: [u8; 4] = *b"RSQF";
const VERSION: u16 = 1;
/// The part of the header that all kinds share.
pub const COMMON_LEN: usize = 28;
pub const CHECKSUM_LEN: usize = 8;
const MAX_FIELDS: usize = 100;

fn header_len(kind: &Kind) -> usize {
    COMMON_LEN + kind.fields
}

/// A little-endian number of up to 8 bytes.
pub fn number(bytes: &[u8]) -> u64 {
    bytes.iter().rfold(0, |number, &byte| number << 8 | u64::from(byte))
}

fn require(name: &'static str, value: u64, known: u64) -> Result<(), Error> {
    if value == known { Ok(()) } else { Err(Error::UnsupportedFormat { name, value }) }
}

/// The kind of filter in a file, from its first [`COMMON_LEN`] bytes.
pub fn kind_of(bytes: &[u8]) -> Result<&'static Kind, Error> {
    if !bytes.iter().zip(MAGIC).all(|(&found, expected)| found == expected) {
        return Err(Error::NotAFilter);
    } else if bytes.len() < COMMON_LEN {
        return Err(Error::WrongLength { expected: COMMON_LEN as u64, found: bytes.len() as u64 });
    }
    require("format version", number(&bytes[4..6]), VERSION.into())?;
    let known = Kind::ALL.iter().find(|kind| kind.number == bytes[24]);
    known
        .copied()
        .ok_or(Error::UnsupportedFormat { name: "kind of filter", value: bytes[24].into() })
}

/// A header of a known version and kind. The meaning of its fields is not yet checked.
pub struct Header {
    pub kind: &'static Kind,
    pub seed: u64,
    pub body_len: u64,
    pub(super) fields: [u8; MAX_FIELDS],
}

impl Header {
    /// Reads the common part from the start of a file. The kind's own fields stay zero.
    pub(super) fn common(bytes: &[u8], kind: &'static Kind) -> Result<Header, Error> {
        let found = kind_of(bytes).map_err(|error| match error {
            Error::WrongLength { found, .. } => {
                Error::WrongLength { expected: (header_len(kind) + CHECKSUM_LEN) as u64, found }
            }
            other => other,
        })?;
        // One type may open several kinds, which differ only in their bodies.
        if found.name != kind.name {
            return Err(Error::WrongKind { expected: kind.name, found: found.name });
        }
        require("hash", bytes[25].into(), kind.hash as u64)?;
        require("flags", number(&bytes[26..28]), 0)?;
        require("header length", number(&bytes[6..8]), header_len(kind) as u64)?;
        let (body_len, seed) = (number(&bytes[8..16]), number(&bytes[16..24]));
        Ok(Header { kind: found, body_len, seed, fields: [0; MAX_FIELDS] })
    }

    /// The kind's own fields.
    pub fn fields(&self) -> &[u8] {
        &self.fields[..self.kind.fields]
    }

    pub(super) fn file_len(&self) -> u64 {
        self.body_len.saturating_add((header_len(self.kind) + CHECKSUM_LEN) as u64)
    }
}

/// The header and body of a whole file, in constant time. The checksum is not checked.
pub fn open<'a>(bytes: &'a [u8], kind: &'static Kind) -> Result<(Header, &'a [u8]), Error> {
    let mut header = Header::common(bytes, kind)?;
    if header.file_len() != bytes.len() as u64 {
        return Err(Error::WrongLength { expected: header.file_len(), found: bytes.len() as u64 });
    }
    let (fields, body) = bytes[COMMON_LEN..bytes.len() - CHECKSUM_LEN].split_at(kind.fields);
    header.fields[..fields.len()].copy_from_slice(fields);
    Ok((header, body))
}

/// The length that the file at the start of `bytes` claims.
pub fn claimed_len(bytes: &[u8], kind: &'static Kind) -> Result<u64, Error> {
    Ok(Header::common(bytes, kind)?.file_len())
}

/// [`open`], and then the checksum.
pub fn open_checked<'a>(bytes: &'a [u8], kind: &'static Kind) -> Result<(Header, &'a [u8]), Error> {
    let opened = open(bytes, kind)?;
    check_sum(bytes)?;
    Ok(opened)
}

/// Checks the checksum of a file that [`open`] accepted.
pub fn check_sum(bytes: &[u8]) -> Result<(), Error> {
    let (covered, stored) = bytes.split_last_chunk().ok_or(Error::NotAFilter)?;
    compare_sums(*stored, xxh3_64(covered))
}

pub(super) fn compare_sums(stored: [u8; CHECKSUM_LEN], computed: u64) -> Result<(), Error> {
    let stored = u64::from_le_bytes(stored);
    if stored == computed { Ok(()) } else { Err(Error::ChecksumMismatch { stored, computed }) }
}

/// A file to be written, in pieces that are not copied together first.
pub struct File<'a> {
    pub kind: &'static Kind,
    pub seed: u64,
    pub fields: &'a [&'a [u8]],
    pub body: &'a [&'a [u8]],
}

impl File<'_> {
    pub fn store<S: Sink>(&self, sink: S) -> Result<S::Output, S::Error> {
        self.store_with(sink, 0, |_| Ok(()))
    }

    /// The same, for a body that goes on with the `more_len` bytes that `more` gives.
    pub fn store_with<S: Sink>(
        &self,
        sink: S,
        more_len: usize,
        more: impl Emit<S::Error>,
    ) -> Result<S::Output, S::Error> {
        let body_len = self.body.iter().map(|piece| piece.len()).sum::<usize>() + more_len;
        let mut common = [0; COMMON_LEN];
        common[..4].copy_from_slice(&MAGIC);
        common[4..6].copy_from_slice(&VERSION.to_le_bytes());
        common[6..8].copy_from_slice(&(header_len(self.kind) as u16).to_le_bytes());
        common[8..16].copy_from_slice(&(body_len as u64).to_le_bytes());
        common[16..24].copy_from_slice(&self.seed.to_le_bytes());
        (common[24], common[25]) = (self.kind.number, self.kind.hash as u8);
        sink.take(header_len(self.kind) + body_len + CHECKSUM_LEN, |put| {
            let mut checksum = Xxh3Default::new();
            let mut summing = |piece: &[u8]| {
                checksum.update(piece);
                put(piece)
            };
            let mut pieces =
                [&common[..]].into_iter().chain(self.fields.iter().chain(self.body).copied());
            pieces.try_for_each(&mut summing)?;
            more(&mut summing)?;
            put(&checksum.digest().to_le_bytes())
        })
    }
}

/// Passes a file, piece by piece, to the function that it is given.
pub trait Emit<E>: FnOnce(&mut dyn FnMut(&[u8]) -> Result<(), E>) -> Result<(), E> {}

impl<E, F: FnOnce(&mut dyn FnMut(&[u8]) -> Result<(), E>) -> Result<(), E>> Emit<E> for F {}

/// Where a file goes.
pub trait Sink {
    type Output;
    type Error: From<Error>;

    fn take(self, len: usize, emit: impl Emit<Self::Error>) -> Result<Self::Output, Self::Error>;
}

/// Into a new vector.
pub struct ToVec;

impl Sink for ToVec {
    type Output = Vec<u8>;
    type Error = Error;

    fn take(self, len: usize, emit: impl Emit<Error>) -> Result<Vec<u8>, Error> {
        let mut bytes = Vec::new();
        try_reserve(&mut bytes, len)?;
        emit(&mut |piece| {
            bytes.extend_from_slice(piece);
            Ok(())
        })?;
        Ok(bytes)
    }
}

/// Into the body of another file, through the function that its [`Emit`] was given.
pub struct Inside<'p, E>(pub &'p mut dyn FnMut(&[u8]) -> Result<(), E>);

impl<E: From<Error>> Sink for Inside<'_, E> {
    type Output = ();
    type Error = E;

    fn take(self, _: usize, emit: impl Emit<E>) -> Result<(), E> {
        emit(self.0)
    }
}

/// Nowhere: only its length is wanted. It never fails.
pub struct Measure;

impl Sink for Measure {
    type Output = usize;
    type Error = Error;

    fn take(self, len: usize, _: impl Emit<Self::Error>) -> Result<usize, Self::Error> {
        Ok(len)
    }
}
