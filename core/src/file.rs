//! The envelope that every kind of filter is stored in: a header, a body and a checksum.
//!
//! docs/format.md is its specification.

use crate::Error;
use alloc::vec::Vec;
use rsqf_kernel::try_reserve;
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64};

const MAGIC: [u8; 4] = *b"RSQF";
const VERSION: u16 = 1;
/// The part of the header that all kinds share.
pub const COMMON_LEN: usize = 28;
pub const CHECKSUM_LEN: usize = 8;
const MAX_FIELDS: usize = 100;

/// Which filter a file holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Membership = 1,
    Counting = 2,
    Exact = 3,
    Range = 4,
    BytesRange = 5,
    Prefix = 6,
}

/// How keys were mapped, as stored in the header.
#[derive(Clone, Copy)]
enum Hash {
    Xxh3 = 1,
    Mixer = 2,
    /// No hash: the file holds a map that keeps the keys' order.
    Ordered = 3,
}

impl Kind {
    const ALL: [Kind; 6] = [
        Kind::Membership,
        Kind::Counting,
        Kind::Exact,
        Kind::Range,
        Kind::BytesRange,
        Kind::Prefix,
    ];

    /// The type that opens it, its hash, and the length of its own header fields.
    fn facts(self) -> (&'static str, Hash, usize) {
        match self {
            Kind::Membership => ("Rsqf", Hash::Xxh3, 28),
            Kind::Counting => ("Cqf", Hash::Xxh3, 52),
            Kind::Exact => ("ExactCqf", Hash::Mixer, 52),
            Kind::Range => ("RangeFilter", Hash::Ordered, 28),
            Kind::BytesRange => ("BytesRangeFilter", Hash::Ordered, 28),
            Kind::Prefix => ("PrefixFilter", Hash::Xxh3, 16),
        }
    }

    pub fn header_len(self) -> usize {
        COMMON_LEN + self.facts().2
    }
}

/// A header of a known version and kind. The meaning of its fields is not yet checked.
pub struct Header {
    pub kind: Kind,
    pub seed: u64,
    pub body_len: u64,
    pub(super) fields: [u8; MAX_FIELDS],
}

impl Header {
    /// Reads the common part from the start of a file. The kind's own fields stay zero.
    pub(super) fn common(bytes: &[u8], kind: Kind) -> Result<Header, Error> {
        if !bytes.iter().zip(MAGIC).all(|(&found, expected)| found == expected) {
            return Err(Error::NotAFilter);
        }
        let expected = (kind.header_len() + CHECKSUM_LEN) as u64;
        let bytes = bytes
            .get(..COMMON_LEN)
            .ok_or(Error::WrongLength { expected, found: bytes.len() as u64 })?;
        let number = |at: usize, len: usize| {
            bytes[at..at + len].iter().rfold(0, |n, &byte| n << 8 | u64::from(byte))
        };
        let require = |name, value: u64, known: u64| {
            if value == known { Ok(()) } else { Err(Error::UnsupportedFormat { name, value }) }
        };
        require("format version", number(4, 2), VERSION.into())?;
        let found = Kind::ALL.into_iter().find(|&kind| kind as u8 == bytes[24]);
        if let Some(found) = found.filter(|&found| found != kind) {
            return Err(Error::WrongKind { expected: kind.facts().0, found: found.facts().0 });
        }
        require("kind of filter", number(24, 1), kind as u64)?;
        require("hash", number(25, 1), kind.facts().1 as u64)?;
        require("flags", number(26, 2), 0)?;
        require("header length", number(6, 2), kind.header_len() as u64)?;
        Ok(Header { kind, body_len: number(8, 8), seed: number(16, 8), fields: [0; MAX_FIELDS] })
    }

    /// The kind's own fields.
    pub fn fields(&self) -> &[u8] {
        &self.fields[..self.kind.facts().2]
    }

    pub(super) fn file_len(&self) -> u64 {
        self.body_len.saturating_add((self.kind.header_len() + CHECKSUM_LEN) as u64)
    }
}

/// The header and body of a whole file, in constant time. The checksum is not checked.
pub fn open(bytes: &[u8], kind: Kind) -> Result<(Header, &[u8]), Error> {
    let mut header = Header::common(bytes, kind)?;
    if header.file_len() != bytes.len() as u64 {
        return Err(Error::WrongLength { expected: header.file_len(), found: bytes.len() as u64 });
    }
    let (fields, body) = bytes[COMMON_LEN..bytes.len() - CHECKSUM_LEN].split_at(kind.facts().2);
    header.fields[..fields.len()].copy_from_slice(fields);
    Ok((header, body))
}

/// [`open`], and then the checksum.
pub fn open_checked(bytes: &[u8], kind: Kind) -> Result<(Header, &[u8]), Error> {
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
    pub kind: Kind,
    pub seed: u64,
    pub fields: &'a [&'a [u8]],
    pub body: &'a [&'a [u8]],
}

impl File<'_> {
    fn body_len(&self) -> usize {
        self.body.iter().map(|piece| piece.len()).sum()
    }

    pub fn store<S: Sink>(&self, sink: S) -> Result<S::Output, S::Error> {
        sink.take(self.kind.header_len() + self.body_len() + CHECKSUM_LEN, |put| self.emit(put))
    }

    fn emit<E>(&self, mut put: impl FnMut(&[u8]) -> Result<(), E>) -> Result<(), E> {
        let mut common = [0; COMMON_LEN];
        common[..4].copy_from_slice(&MAGIC);
        common[4..6].copy_from_slice(&VERSION.to_le_bytes());
        common[6..8].copy_from_slice(&(self.kind.header_len() as u16).to_le_bytes());
        common[8..16].copy_from_slice(&(self.body_len() as u64).to_le_bytes());
        common[16..24].copy_from_slice(&self.seed.to_le_bytes());
        (common[24], common[25]) = (self.kind as u8, self.kind.facts().1 as u8);
        let mut checksum = Xxh3Default::new();
        for piece in [&common[..]].iter().chain(self.fields).chain(self.body) {
            checksum.update(piece);
            put(piece)?;
        }
        put(&checksum.digest().to_le_bytes())
    }
}

/// Passes a file, piece by piece, to the function that it is given.
pub trait Emit<E>: FnOnce(&mut dyn FnMut(&[u8]) -> Result<(), E>) -> Result<(), E> {}

impl<E, F: FnOnce(&mut dyn FnMut(&[u8]) -> Result<(), E>) -> Result<(), E>> Emit<E> for F {}

/// Where a file goes.
pub trait Sink {
    type Output;
    type Error;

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

/// Nowhere: only its length is wanted.
pub struct Measure;

impl Sink for Measure {
    type Output = usize;
    type Error = core::convert::Infallible;

    fn take(self, len: usize, _: impl Emit<Self::Error>) -> Result<usize, Self::Error> {
        Ok(len)
    }
}
