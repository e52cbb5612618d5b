//! Files through `Write` and `Read`, with no second copy in memory.

use crate::file::{self, CHECKSUM_LEN, COMMON_LEN, Emit, Header, Sink};
use crate::{Error, Kind};
use rsqf_kernel::arch::Plane;
use std::io::{self, Read, Write};
use xxhash_rust::xxh3::Xxh3Default;

/// Into a writer.
pub struct ToWriter<W>(pub W);

impl<W: Write> Sink for ToWriter<W> {
    type Output = ();
    type Error = io::Error;

    fn take(mut self, _: usize, emit: impl Emit<io::Error>) -> io::Result<()> {
        emit(&mut |piece| self.0.write_all(piece))
    }
}

/// One file being read, part by part. No byte after it is touched.
pub struct Input<'a> {
    reader: &'a mut dyn Read,
    checksum: Xxh3Default,
    consumed: u64,
    expected: u64,
}

impl<'a> Input<'a> {
    /// Reads the header.
    pub fn open(reader: &'a mut dyn Read, kind: &'static Kind) -> io::Result<(Header, Self)> {
        let mut input = Input { reader, checksum: Xxh3Default::new(), consumed: 0, expected: 0 };
        let mut common = [0; COMMON_LEN];
        let got = input.read_some(&mut common)?;
        let mut header = Header::common(&common[..got], kind)?;
        input.expected = header.file_len();
        input.read_all(&mut header.fields[..kind.fields])?;
        Ok((header, input))
    }

    /// Reads the checksum, which follows the body, and checks it.
    pub fn finish(mut self) -> io::Result<()> {
        let (computed, mut stored) = (self.checksum.digest(), [0; CHECKSUM_LEN]);
        self.read_all(&mut stored)?;
        Ok(file::compare_sums(stored, computed)?)
    }

    /// Fills `buffer` unless the input ends first, and says how far it got.
    fn read_some(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut filled = 0;
        while filled < buffer.len() {
            match self.reader.read(&mut buffer[filled..]) {
                Ok(0) => break,
                Ok(count) => filled += count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        self.checksum.update(&buffer[..filled]);
        self.consumed += filled as u64;
        Ok(filled)
    }

    fn read_all(&mut self, buffer: &mut [u8]) -> io::Result<()> {
        if self.read_some(buffer)? < buffer.len() {
            return Err(Error::WrongLength { expected: self.expected, found: self.consumed }.into());
        }
        Ok(())
    }

    /// Reads `len` bytes into a plane of `room`.
    ///
    /// A header may lie, so memory is taken only as bytes arrive: at most 32 times as much as has
    /// been read. That lets the remainders, which come second, go straight to their place.
    pub fn read_plane(&mut self, len: u64, room: u64) -> io::Result<Plane<'static>> {
        const GROWTH: u64 = 32;
        let mut plane = Plane::borrowed(&[]);
        loop {
            let (filled, mut size) = (plane.bytes().len(), len);
            while size > GROWTH * self.consumed.max(4096) {
                size = size.div_ceil(GROWTH / 2);
            }
            let last = size == len;
            plane =
                Plane::new(plane.bytes(), if last { room } else { size }).map_err(Error::from)?;
            self.read_all(&mut plane.bytes_mut()[filled..size as usize])?;
            if last {
                return Ok(plane);
            }
        }
    }
}

/// For a body that is itself made of files. Its end is an error, as the checksum is still to come.
impl Read for Input<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.read_all(buffer).map(|()| buffer.len())
    }
}
