//! Reading a file part by part. Each kind has one loader, whether the parts stay in place, are copied
//! out of a slice or come from a stream.

use super::{CHECKSUM_LEN, COMMON_LEN, Header, MAX_REST, check_sum, number};
use crate::error::{corrupt, require};
use crate::{Error, Format, Result};
use rsqf_kernel::arch::{Plane, Token};

/// The bytes on each side of [`Body::padded`].
pub const PADDING: usize = 8;

/// Makes a `T` of a file's header and all its body. It checks only sizes, in constant time.
pub type Load<'a, T> = fn(&Header, &mut Body<'_, 'a>) -> Result<T>;

/// Where a body's bytes come from. [`Body`] asks for no more than there are.
pub(super) trait Input<'a> {
    fn read(&mut self, buffer: &mut [u8]) -> Result<()>;

    fn plane(&mut self, len: u64, room: u64) -> Result<Plane<'a>>;

    fn padded(&mut self, len: u64) -> Result<Plane<'a>>;

    /// Notes that a file inside the body starts here.
    fn start_file(&mut self);

    /// Reads the checksum that ends that file, and compares it if it is `wanted`.
    fn end_file(&mut self, wanted: bool) -> Result<()>;
}

/// The part of a file's body that is still to be read.
pub struct Body<'i, 'a> {
    input: &'i mut dyn Input<'a>,
    left: u64,
    /// Whether the file is being verified, so that a check may take more than constant time.
    pub(crate) verifies: bool,
    /// The back end for what is loaded.
    pub(crate) token: Token,
}

impl<'a> Body<'_, 'a> {
    /// Runs `load` on the body of `header`, which comes next in `input`.
    #[inline(always)]
    pub(super) fn load<T>(
        input: &mut dyn Input<'a>,
        header: &Header,
        verifies: bool,
        load: Load<'a, T>,
    ) -> Result<T> {
        let mut body = Body { input, left: header.body_len, verifies, token: Token::fastest() };
        let loaded = load(header, &mut body)?;
        require(body.left == 0, "the body is longer than its parts")?;
        Ok(loaded)
    }

    /// How many bytes are left.
    #[inline(always)]
    pub fn left(&self) -> u64 {
        self.left
    }

    #[inline(always)]
    fn claim(&mut self, len: u64) -> Result<()> {
        let left = self.left.checked_sub(len);
        self.left = left.ok_or_else(|| corrupt("a part claims more bytes than the body has"))?;
        Ok(())
    }

    /// The next `len` bytes. If they are copied, it is into a plane of `room` bytes.
    #[inline(always)]
    pub fn plane_with_room(&mut self, len: u64, room: u64) -> Result<Plane<'a>> {
        self.claim(len)?;
        self.input.plane(len, room)
    }

    /// The next `len` bytes.
    #[inline(always)]
    pub fn plane(&mut self, len: u64) -> Result<Plane<'a>> {
        self.plane_with_room(len, len)
    }

    /// [`Self::plane`], between [`PADDING`] bytes of any value.
    pub fn padded(&mut self, len: u64) -> Result<Plane<'a>> {
        self.claim(len)?;
        self.input.padded(len)
    }

    fn read(&mut self, buffer: &mut [u8]) -> Result<()> {
        self.claim(buffer.len() as u64)?;
        self.input.read(buffer)
    }

    /// A little-endian number of up to 8 bytes.
    pub fn number(&mut self, len: usize) -> Result<u64> {
        let mut bytes = [0; 8];
        self.read(&mut bytes[..len]).map(|()| number(&bytes))
    }

    /// Bytes that follow their length, which takes 4.
    pub fn part(&mut self) -> Result<Plane<'a>> {
        let len = self.number(4)?;
        self.plane(len)
    }

    /// A whole file of version 1 and this `format`.
    pub fn file<T>(&mut self, format: &'static Format, load: Load<'a, T>) -> Result<T> {
        self.input.start_file();
        let mut common = [0; COMMON_LEN];
        self.read(&mut common)?;
        // The usual errors would give advice about the outer file.
        let header = Header::common(&common, format).ok().filter(|header| !header.has_ending);
        let header = header.ok_or(corrupt("a table inside it is not a file of the right kind"))?;
        let rest = &mut [0; MAX_REST][..header.rest_len()];
        self.read(rest)?;
        let header = Header { rest, ..header };
        self.claim(header.body_len.saturating_add(CHECKSUM_LEN as u64))?;
        let loaded = Body::load(self.input, &header, self.verifies, load)?;
        self.input.end_file(self.verifies).map(|()| loaded)
    }
}

/// A file that is all in memory.
struct Slice<'f, 'a> {
    bytes: &'f [u8],
    /// The same bytes, if parts are to stay in them and not be copied.
    in_place: Option<&'f Plane<'a>>,
    at: usize,
    file_start: usize,
}

impl<'f, 'a> Slice<'f, 'a> {
    /// Checks the envelope, and the checksum if it `verifies`.
    #[inline(always)]
    fn open(
        bytes: &'f [u8],
        in_place: Option<&'f Plane<'a>>,
        format: &'static Format,
        verifies: bool,
    ) -> Result<(Header<'f>, Self)> {
        let header = Header::common(bytes, format)?;
        if header.file_len() != bytes.len() as u64 {
            return Err(Error::WrongLength {
                expected: header.file_len(),
                found: bytes.len() as u64,
            });
        } else if verifies {
            check_sum(bytes)?;
        }
        let at = COMMON_LEN + header.rest_len();
        Ok((
            Header { rest: &bytes[COMMON_LEN..at], ..header },
            Slice { bytes, in_place, at, file_start: 0 },
        ))
    }

    /// The next `len` bytes, with `margin` more on each side.
    #[inline(always)]
    fn next(&mut self, len: u64, margin: usize, room: u64) -> Result<Plane<'a>> {
        let range = self.at - margin..self.at + len as usize + margin;
        self.at += len as usize;
        match self.in_place {
            Some(file) => Ok(file.part(range).expect("the body lies in a read-only file")),
            None => Ok(Plane::new(&self.bytes[range], room)?),
        }
    }
}

impl<'a> Input<'a> for Slice<'_, 'a> {
    fn read(&mut self, buffer: &mut [u8]) -> Result<()> {
        buffer.copy_from_slice(&self.bytes[self.at..][..buffer.len()]);
        self.at += buffer.len();
        Ok(())
    }

    #[inline(always)]
    fn plane(&mut self, len: u64, room: u64) -> Result<Plane<'a>> {
        self.next(len, 0, room)
    }

    fn padded(&mut self, len: u64) -> Result<Plane<'a>> {
        // The header and the checksum serve, if nothing else does.
        self.next(len, PADDING, len + 2 * PADDING as u64)
    }

    fn start_file(&mut self) {
        self.file_start = self.at;
    }

    fn end_file(&mut self, wanted: bool) -> Result<()> {
        self.at += CHECKSUM_LEN;
        if wanted { check_sum(&self.bytes[self.file_start..self.at]) } else { Ok(()) }
    }
}

/// Loads a read-only `file` in place. If it `verifies`, that includes every checksum.
#[inline(always)]
pub(crate) fn open<'a, T>(
    file: &Plane<'a>,
    format: &'static Format,
    verifies: bool,
    load: Load<'a, T>,
) -> Result<T> {
    let (header, mut slice) = Slice::open(file.bytes(), Some(file), format, verifies)?;
    Body::load(&mut slice, &header, verifies, load)
}

/// Loads a copy of `bytes`, once their checksum is known to be right.
pub(crate) fn copy<T>(bytes: &[u8], format: &'static Format, load: Load<'static, T>) -> Result<T> {
    let (header, mut slice) = Slice::open(bytes, None, format, true)?;
    Body::load(&mut slice, &header, true, load)
}
