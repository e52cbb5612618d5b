//! Compressing an output as its name asks. Each batch is a stream of its own, so that threads can share
//! the work. All four formats allow streams to follow one another.

use anyhow::Result;
use std::io::Read;
use std::path::Path;

pub enum Compression {
    None,
    Gzip,
    Bzip2,
    #[cfg(feature = "xz-zstd")]
    Xz,
    #[cfg(feature = "xz-zstd")]
    Zstd,
}

impl Compression {
    pub fn of(path: &Path) -> Result<Compression> {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        Ok(match extension.to_str() {
            Some("gz" | "gzip") => Compression::Gzip,
            Some("bz2") => Compression::Bzip2,
            #[cfg(feature = "xz-zstd")]
            Some("xz") => Compression::Xz,
            #[cfg(feature = "xz-zstd")]
            Some("zst" | "zstd") => Compression::Zstd,
            #[cfg(not(feature = "xz-zstd"))]
            Some("xz" | "zst" | "zstd") => {
                anyhow::bail!("to write xz or zstd, install kmers with `--features xz-zstd`")
            }
            Some(other @ ("bam" | "sam" | "cram" | "bgz" | "zip" | "lz4")) => {
                anyhow::bail!("cannot write a .{other} file; use .gz, .bz2, .xz or .zst, or a pipe")
            }
            _ => Compression::None,
        })
    }

    pub fn compress(&self, text: Vec<u8>) -> Result<Vec<u8>> {
        let (source, mut packed) = (&text[..], Vec::new());
        let mut encoder: Box<dyn Read> = match self {
            Compression::None => return Ok(text),
            Compression::Gzip => {
                Box::new(flate2::bufread::GzEncoder::new(source, Default::default()))
            }
            Compression::Bzip2 => {
                Box::new(bzip2::bufread::BzEncoder::new(source, Default::default()))
            }
            // A higher level's dictionary would be larger than a batch.
            #[cfg(feature = "xz-zstd")]
            Compression::Xz => Box::new(liblzma::bufread::XzEncoder::new(source, 1)),
            #[cfg(feature = "xz-zstd")]
            Compression::Zstd => {
                let mut encoder = zstd::stream::read::Encoder::with_buffer(source, 0)?;
                encoder.include_checksum(true)?;
                Box::new(encoder)
            }
        };
        encoder.read_to_end(&mut packed)?;
        Ok(packed)
    }
}
