//! A file's text, whichever way it was compressed.

use super::{Stream, peek};
use anyhow::Result;
use flate2::bufread::GzDecoder;
use infer::archive::{is_bz2, is_gz, is_xz, is_zst};
use std::io::{self, BufRead, BufReader, Read};

pub fn decompress(file: Stream) -> Result<Stream> {
    let (start, file) = peek(file)?;
    let file = BufReader::with_capacity(1 << 16, file);
    // Each of these reads on through files that were joined with `cat`.
    Ok(match &start {
        it if is_gz(it) => Box::new(Members { member: Some(GzDecoder::new(file)), is_open: false }),
        it if is_bz2(it) => Box::new(bzip2::bufread::MultiBzDecoder::new(file)),
        #[cfg(feature = "xz-zstd")]
        it if is_xz(it) => Box::new(liblzma::bufread::XzDecoder::new_multi_decoder(file)),
        #[cfg(feature = "xz-zstd")]
        it if is_zst(it) => {
            let mut decoder = zstd::Decoder::with_buffer(file)?;
            // The most that the library allows, which `zstd --long=31` needs.
            decoder.window_log_max(if usize::BITS < 64 { 30 } else { 31 })?;
            Box::new(decoder)
        }
        #[cfg(not(feature = "xz-zstd"))]
        it if is_xz(it) || is_zst(it) => {
            anyhow::bail!("to read xz or zstd, install kmers with `--features xz-zstd`")
        }
        _ => Box::new(file),
    })
}

/// The members of a gzip file. Unlike flate2's own reader of those, it allows the zeros that tapes and
/// some servers pad a file with, as `gzip` does. And it requires the empty member that ends a BGZF file.
struct Members<R> {
    member: Option<GzDecoder<R>>,
    /// Whether the latest member that was read is a BGZF block with text in it.
    is_open: bool,
}

fn is_bgzf<R>(member: &GzDecoder<R>) -> bool {
    member.header().and_then(|header| header.extra()).is_some_and(|it| it.starts_with(b"BC\x02\0"))
}

fn no_end_marker() -> io::Error {
    let message = "this BGZF file lacks its end-of-file marker; to read it anyway, pipe it in with \
                   `gzip -dc FILE | kmers ... -`";
    io::Error::new(io::ErrorKind::UnexpectedEof, message)
}

impl<R: BufRead> Read for Members<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = &mut self.member {
            let len = member.read(buffer)?;
            if len > 0 || buffer.is_empty() {
                self.is_open |= len > 0 && is_bgzf(member);
                return Ok(len);
            }
            let rest = member.get_mut();
            while let zeros @ 1.. = rest.fill_buf()?.iter().take_while(|&&byte| byte == 0).count() {
                rest.consume(zeros);
            }
            let more = !rest.fill_buf()?.is_empty();
            let next = self.member.take().filter(|_| more);
            self.member = next.map(|done| GzDecoder::new(done.into_inner()));
            if std::mem::take(&mut self.is_open) && !self.member.as_ref().is_some_and(is_bgzf) {
                return Err(no_end_marker());
            }
        }
        Ok(0)
    }
}
