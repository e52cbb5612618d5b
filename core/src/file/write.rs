//! Writing a file in pieces, which are not copied together first.

use super::{CHECKSUM_LEN, COMMON_LEN, ENDING_LEN, MAGIC, PART, SET, header_len};
use crate::{Format, Result};
use alloc::vec::Vec;
use rsqf_kernel::try_reserve;
use xxhash_rust::xxh3::Xxh3Default;

/// Where a file goes.
pub trait Sink {
    /// Learns the length of the file, and says whether its bytes are wanted too.
    fn start(&mut self, _len: usize) -> Result<bool> {
        Ok(true)
    }

    fn put(&mut self, piece: &[u8]) -> Result<()>;
}

/// Sends something to the sink that it is given.
pub type Write<'w> = &'w dyn Fn(&mut dyn Sink) -> Result<()>;

/// A file to be written.
pub struct File<'a> {
    pub format: &'static Format,
    pub seed: u64,
    /// The promised rate. A file inside another has none, and is of version 1.
    pub rate: Option<f64>,
    pub is_set: bool,
    pub is_part: bool,
    pub fields: &'a [&'a [u8]],
    pub body: &'a [&'a [u8]],
}

impl<'a> File<'a> {
    /// The file of a filter that promises no rate.
    pub fn new(
        format: &'static Format,
        seed: u64,
        fields: &'a [&'a [u8]],
        body: &'a [&'a [u8]],
    ) -> Self {
        File { format, seed, rate: Some(0.0), is_set: false, is_part: false, fields, body }
    }

    pub fn write(&self, sink: &mut dyn Sink) -> Result<()> {
        self.write_with(sink, 0, &|_| Ok(()))
    }

    /// The same, for a body that goes on with the `more_len` bytes of `more`.
    pub fn write_with(&self, sink: &mut dyn Sink, more_len: usize, more: Write<'_>) -> Result<()> {
        let header_len = header_len(self.format, self.rate.is_some());
        let body_len = self.body.iter().map(|piece| piece.len()).sum::<usize>() + more_len;
        if !sink.start(header_len + body_len + CHECKSUM_LEN)? {
            return Ok(());
        }
        let (mut common, mut ending) = ([0; COMMON_LEN], [0; ENDING_LEN]);
        common[..4].copy_from_slice(&MAGIC);
        common[4] = 1;
        common[6..8].copy_from_slice(&(header_len as u16).to_le_bytes());
        common[8..16].copy_from_slice(&(body_len as u64).to_le_bytes());
        common[16..24].copy_from_slice(&self.seed.to_le_bytes());
        (common[24], common[25]) = (self.format.number, self.format.hash as u8);
        if let Some(rate) = self.rate {
            common[4] = 2;
            common[26] = (SET * u16::from(self.is_set) + PART * u16::from(self.is_part)) as u8;
            ending[..8].copy_from_slice(&rate.to_le_bytes());
        }
        let ending = &ending[..header_len - COMMON_LEN - self.format.fields];

        let mut summing = Summing { sink, checksum: Xxh3Default::new() };
        for piece in [&[&common[..]], self.fields, &[ending], self.body].into_iter().flatten() {
            summing.put(piece)?;
        }
        more(&mut summing)?;
        summing.sink.put(&summing.checksum.digest().to_le_bytes())
    }
}

struct Summing<'s> {
    sink: &'s mut dyn Sink,
    checksum: Xxh3Default,
}

impl Sink for Summing<'_> {
    fn put(&mut self, piece: &[u8]) -> Result<()> {
        self.checksum.update(piece);
        self.sink.put(piece)
    }
}

impl Sink for Vec<u8> {
    fn start(&mut self, len: usize) -> Result<bool> {
        Ok(try_reserve(self, len).map(|()| true)?)
    }

    fn put(&mut self, piece: &[u8]) -> Result<()> {
        self.extend_from_slice(piece);
        Ok(())
    }
}

pub(crate) fn to_vec(file: Write<'_>) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file(&mut bytes).map(|()| bytes)
}

/// The length of all the files that `files` writes, without their bytes being made.
pub fn measure(files: Write<'_>) -> usize {
    struct Length(usize);

    impl Sink for Length {
        fn start(&mut self, len: usize) -> Result<bool> {
            self.0 += len;
            Ok(false)
        }

        fn put(&mut self, _: &[u8]) -> Result<()> {
            Ok(())
        }
    }

    let mut length = Length(0);
    // Nothing can fail before a file has told its length.
    files(&mut length).map_or(0, |()| length.0)
}
