//! Files through `Write` and `Read`, with no second copy in memory.
//!
//! Loaders and writers know only our own [`Error`]. So a failure of the stream is kept here, while a
//! stand-in unwinds them, and then takes its place.

use super::read::Input;
use super::{
    Body, CHECKSUM_LEN, COMMON_LEN, Header, Load, MAX_REST, PADDING, Sink, Write, compare_sums,
};
use crate::{Error, Format, Result};
use rsqf_kernel::arch::Plane;
use std::io;
use xxhash_rust::xxh3::Xxh3Default;

/// The failure of a stream, if it has had one.
#[derive(Default)]
struct Failure(Option<io::Error>);

impl Failure {
    fn keep(&mut self, error: io::Error) -> Error {
        self.0 = Some(error);
        Error::NotAFilter
    }

    fn instead_of(self, error: Error) -> io::Error {
        self.0.unwrap_or_else(|| error.into())
    }
}

impl Sink for (&mut dyn io::Write, Failure) {
    fn put(&mut self, piece: &[u8]) -> Result<()> {
        self.0.write_all(piece).map_err(|error| self.1.keep(error))
    }
}

/// Sends `file` to `writer`. It does not flush.
pub fn to_writer(writer: &mut dyn io::Write, file: Write<'_>) -> io::Result<()> {
    let mut sink = (writer, Failure::default());
    file(&mut sink).map_err(|error| sink.1.instead_of(error))
}

/// One file being read. No byte after it is touched.
struct Stream<'r> {
    reader: &'r mut dyn io::Read,
    failure: Failure,
    checksum: Xxh3Default,
    /// That of the file inside it which is being read, if any is.
    inner_checksum: Option<Xxh3Default>,
    consumed: u64,
    expected: u64,
}

impl Stream<'_> {
    /// Fills `buffer` unless the input ends first, and says how far it got.
    fn read_some(&mut self, buffer: &mut [u8]) -> Result<usize> {
        let mut filled = 0;
        while filled < buffer.len() {
            match self.reader.read(&mut buffer[filled..]) {
                Ok(0) => break,
                Ok(count) => filled += count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(self.failure.keep(error)),
            }
        }
        self.checksum.update(&buffer[..filled]);
        self.inner_checksum.iter_mut().for_each(|checksum| checksum.update(&buffer[..filled]));
        self.consumed += filled as u64;
        Ok(filled)
    }

    /// Reads a header. The bytes after its common part go into `rest`, which it borrows.
    fn header<'h>(&mut self, format: &'static Format, rest: &'h mut [u8]) -> Result<Header<'h>> {
        let mut common = [0; COMMON_LEN];
        let len = self.read_some(&mut common)?;
        let header = Header::common(&common[..len], format)?;
        self.expected = header.file_len();
        let rest = &mut rest[..header.rest_len()];
        self.read(rest)?;
        Ok(Header { rest, ..header })
    }
}

impl Input<'static> for Stream<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> Result<()> {
        if self.read_some(buffer)? < buffer.len() {
            return Err(Error::WrongLength { expected: self.expected, found: self.consumed });
        }
        Ok(())
    }

    /// A header may lie, so memory is taken only as bytes arrive: at most 32 times as much as has
    /// been read. That lets the remainders, which come second, go straight to their place.
    fn plane(&mut self, len: u64, room: u64) -> Result<Plane<'static>> {
        const GROWTH: u64 = 32;
        let mut plane = Plane::borrowed(&[]);
        loop {
            let (filled, mut size) = (plane.bytes().len(), len);
            while size > GROWTH * self.consumed.max(4096) {
                size = size.div_ceil(GROWTH / 2);
            }
            let last = size == len;
            plane = Plane::new(plane.bytes(), if last { room } else { size })?;
            self.read(&mut plane.bytes_mut()[filled..size as usize])?;
            if last {
                return Ok(plane);
            }
        }
    }

    fn padded(&mut self, len: u64) -> Result<Plane<'static>> {
        let bare = self.plane(len, len)?;
        let mut padded = Plane::new(&[], len + 2 * PADDING as u64)?;
        padded.bytes_mut()[PADDING..][..len as usize].copy_from_slice(bare.bytes());
        Ok(padded)
    }

    fn start_file(&mut self) {
        self.inner_checksum = Some(Xxh3Default::new());
    }

    /// With no file started inside it, this ends the stream's own.
    fn end_file(&mut self, _: bool) -> Result<()> {
        let computed = self.inner_checksum.take().as_ref().unwrap_or(&self.checksum).digest();
        let mut stored = [0; CHECKSUM_LEN];
        self.read(&mut stored).and_then(|()| compare_sums(stored, computed))
    }
}

/// Loads one file from `reader`, and checks its checksums.
pub(crate) fn read<T>(
    reader: &mut dyn io::Read,
    format: &'static Format,
    load: Load<'static, T>,
) -> io::Result<T> {
    let (failure, checksum) = Default::default();
    let mut stream =
        Stream { reader, failure, checksum, inner_checksum: None, consumed: 0, expected: 0 };
    let loaded = stream
        .header(format, &mut [0; MAX_REST])
        .and_then(|header| Body::load(&mut stream, &header, true, load));
    let checked = loaded.and_then(|loaded| stream.end_file(true).map(|()| loaded));
    checked.map_err(|error| stream.failure.instead_of(error))
}
