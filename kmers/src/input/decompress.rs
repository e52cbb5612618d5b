//! A file's text, whichever way it was compressed.

use anyhow::Result;
use flate2::bufread::GzDecoder;
use niffler::Format;
use std::io::{self, BufRead, BufReader, Cursor, Read};

/// How many bytes `niffler` needs to see.
const MAGIC_LEN: usize = 5;

pub fn decompress<'a>(mut file: impl Read + 'a) -> Result<Box<dyn Read + 'a>> {
    // Read here, since `niffler` reports any failure as a short file. Blank lines change no text.
    let mut start = Vec::new();
    file.by_ref().take(MAGIC_LEN as u64).read_to_end(&mut start)?;
    start.resize(MAGIC_LEN, b'\n');
    let (file, format) = niffler::sniff(Box::new(Cursor::new(start).chain(file)))?;
    let file = BufReader::with_capacity(1 << 16, file);
    // Each of these reads on through files that were joined with `cat`.
    Ok(match format {
        Format::No => Box::new(file),
        Format::Gzip => Box::new(Members(Some(GzDecoder::new(file)))),
        Format::Bzip => Box::new(bzip2::bufread::MultiBzDecoder::new(file)),
        #[cfg(feature = "xz-zstd")]
        Format::Lzma => Box::new(liblzma::bufread::XzDecoder::new_multi_decoder(file)),
        #[cfg(feature = "xz-zstd")]
        Format::Zstd => Box::new(zstd::Decoder::with_buffer(file)?),
        #[cfg(not(feature = "xz-zstd"))]
        Format::Lzma | Format::Zstd => {
            anyhow::bail!("to read xz or zstd, install kmers with `--features xz-zstd`")
        }
    })
}

/// The members of a gzip file. Unlike flate2's own reader of those, and like `gzip`, it allows the
/// zeros that tapes and some servers pad a file with.
struct Members<R>(Option<GzDecoder<R>>);

impl<R: BufRead> Read for Members<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = &mut self.0 {
            let len = member.read(buffer)?;
            if len > 0 || buffer.is_empty() {
                return Ok(len);
            }
            let rest = member.get_mut();
            while let zeros @ 1.. = rest.fill_buf()?.iter().take_while(|&&byte| byte == 0).count() {
                rest.consume(zeros);
            }
            let more = !rest.fill_buf()?.is_empty();
            self.0 = self.0.take().filter(|_| more).map(|done| GzDecoder::new(done.into_inner()));
        }
        Ok(0)
    }
}
