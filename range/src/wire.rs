//! Reading the parts of a stored filter, in place or from a stream. docs/range-format.md specifies them.

use crate::Error;
use rsqf_core::error::corrupt;
use rsqf_core::file::{self, CHECKSUM_LEN, Header};
use rsqf_core::{Kind, Plane};

/// Fails with `what` unless the invariant holds.
pub fn require(holds: bool, what: &'static str) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(corrupt(what)) }
}

/// The header fields that are still to be read.
pub struct Fields<'a>(pub &'a [u8]);

impl Fields<'_> {
    /// A little-endian number of up to 8 bytes.
    pub fn number(&mut self, len: usize) -> u64 {
        self.0.split_off(..len).map_or(0, file::number)
    }
}

/// The bytes on each side of [`Body::padded`].
pub const PADDING: usize = 8;

/// The part of a file's body that is still to be read.
pub trait Body<'a> {
    type Error: From<Error>;

    /// How many bytes are left.
    fn left(&self) -> u64;

    /// The next `len` bytes, which are at most those left. If they are copied, it is into a plane
    /// of `room` bytes.
    fn take(&mut self, len: u64, room: u64) -> Result<Plane<'a>, Self::Error>;

    /// [`Self::plane`], between [`PADDING`] bytes of any value.
    fn padded(&mut self, len: u64) -> Result<Plane<'a>, Self::Error>;

    fn plane(&mut self, len: u64) -> Result<Plane<'a>, Self::Error> {
        require(len <= self.left(), TOO_LONG)?;
        self.take(len, len)
    }

    /// A little-endian number of up to 8 bytes.
    fn number(&mut self, len: u64) -> Result<u64, Self::Error> {
        Ok(file::number(self.plane(len)?.bytes()))
    }

    /// Bytes that follow their length, which takes 4.
    fn part(&mut self) -> Result<Plane<'a>, Self::Error> {
        let len = self.number(4)?;
        self.plane(len)
    }

    fn finish(&self) -> Result<(), Error> {
        require(self.left() == 0, "the body is longer than its parts")
    }
}

const TOO_LONG: &str = "a part claims more bytes than the body has";

/// A body whose parts stay in their file.
pub struct InPlace<'f, 'a> {
    file: &'f Plane<'a>,
    at: usize,
}

impl<'f, 'a> InPlace<'f, 'a> {
    /// Checks the envelope of a read-only `file`, but not its checksum.
    pub fn open(file: &'f Plane<'a>, kind: &'static Kind) -> Result<(Header, Self), Error> {
        let (header, body) = file::open(file.bytes(), kind)?;
        Ok((header, InPlace { file, at: file.bytes().len() - CHECKSUM_LEN - body.len() }))
    }
}

impl<'a> Body<'a> for InPlace<'_, 'a> {
    type Error = Error;

    fn left(&self) -> u64 {
        (self.file.bytes().len() - CHECKSUM_LEN - self.at) as u64
    }

    fn take(&mut self, len: u64, _: u64) -> Result<Plane<'a>, Error> {
        self.at += len as usize;
        self.file.part(self.at - len as usize..self.at).ok_or(corrupt(TOO_LONG))
    }

    fn padded(&mut self, len: u64) -> Result<Plane<'a>, Error> {
        // The header and the checksum serve, if nothing else does.
        let start = self.at - PADDING;
        self.plane(len)?;
        self.file.part(start..self.at + PADDING).ok_or(corrupt(TOO_LONG))
    }
}

/// A body whose parts are read straight into memory of their own.
#[cfg(feature = "std")]
pub struct Streamed<'r> {
    pub input: rsqf_core::stream::Input<'r>,
    pub left: u64,
}

#[cfg(feature = "std")]
impl Body<'static> for Streamed<'_> {
    type Error = std::io::Error;

    fn left(&self) -> u64 {
        self.left
    }

    fn take(&mut self, len: u64, room: u64) -> std::io::Result<Plane<'static>> {
        self.left -= len;
        self.input.read_plane(len, room)
    }

    fn padded(&mut self, len: u64) -> std::io::Result<Plane<'static>> {
        let bare = self.plane(len)?;
        let mut padded = Plane::new(&[], len + 2 * PADDING as u64).map_err(Error::from)?;
        padded.bytes_mut()[PADDING..][..len as usize].copy_from_slice(bare.bytes());
        Ok(padded)
    }
}
