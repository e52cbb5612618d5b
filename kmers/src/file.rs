//! What tables and indexes share: a header, a part of their own, and an `ExactCqf`.
//!
//! docs/kmers.md is the specification.

use crate::Shape;
use crate::memory::{self, HEADROOM};
use crate::output::name_of;
use anyhow::{Context, Result, bail, ensure};
use cqf::ExactCqfView;
use filebuffer::FileBuffer;
use rsqf_core::file::{CHECKSUM_LEN, check_sum, number};
use std::io::{self, Write};
use std::ops::Range;
use std::path::Path;
use xxhash_rust::xxh3::Xxh3Default;

const MAGIC: [u8; 4] = *b"KMRS";
const VERSION: u16 = 1;
const HEADER_LEN: usize = 24;
const DAMAGED: &str = "damaged or cut short";

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Table = 1,
    Index = 2,
}

impl Kind {
    fn name(self) -> &'static str {
        match self {
            Kind::Table => "a table from `kmers count`",
            Kind::Index => "an index from `kmers index`",
        }
    }
}

/// How much of a file to check on opening it.
#[derive(clap::Args, Clone, Copy, Default)]
pub struct Checks {
    /// Skip the checksums, and read only the pages that are needed. Damage may give wrong answers
    #[arg(long)]
    unverified: bool,
}

/// Writes all that comes before the filter.
pub fn write_start(out: &mut dyn Write, kind: Kind, shape: Shape, own: &[u8]) -> io::Result<()> {
    let mut header = [0; HEADER_LEN];
    header[..4].copy_from_slice(&MAGIC);
    header[4..6].copy_from_slice(&VERSION.to_le_bytes());
    (header[6], header[7]) = (kind as u8, shape.canonical.into());
    header[8..12].copy_from_slice(&shape.k.to_le_bytes());
    header[12..16].copy_from_slice(&shape.key_bits.to_le_bytes());
    header[16..].copy_from_slice(&(own.len() as u64).to_le_bytes());
    let mut checksum = Xxh3Default::new();
    for piece in [&header, own] {
        checksum.update(piece);
        out.write_all(piece)?;
    }
    out.write_all(&checksum.digest().to_le_bytes())
}

/// A mapped table or index.
pub struct Mapped {
    pub name: String,
    pub shape: Shape,
    bytes: FileBuffer,
    own: Range<usize>,
}

impl Mapped {
    pub fn open(path: &Path, kind: Kind, checks: Checks) -> Result<Mapped> {
        let name = name_of(path);
        let open = || {
            ensure!(path.metadata()?.is_file(), "not a regular file, so it cannot be mapped");
            let bytes = FileBuffer::open(path)?;
            memory::require(HEADROOM)?;
            let (shape, own) = read_header(&bytes, kind)?;
            check(&bytes, shape, own.end + CHECKSUM_LEN, checks).context(DAMAGED)?;
            Ok(Mapped { name: name.clone(), shape, bytes, own })
        };
        open().context(name.clone())
    }

    /// The part between the header and the filter.
    pub fn own(&self) -> &[u8] {
        &self.bytes[self.own.clone()]
    }

    pub fn filter(&self) -> Result<ExactCqfView<'_>> {
        let bytes = &self.bytes[self.own.end + CHECKSUM_LEN..];
        ExactCqfView::new_unverified(bytes).with_context(|| self.damaged())
    }

    pub fn damaged(&self) -> String {
        format!("{}: {DAMAGED}", self.name)
    }
}

/// The shape, and where the file's own part is.
fn read_header(bytes: &[u8], kind: Kind) -> Result<(Shape, Range<usize>)> {
    ensure!(bytes.starts_with(&MAGIC), "not {}", kind.name());
    let header = bytes.get(..HEADER_LEN).context(DAMAGED)?;
    let version = number(&header[4..6]);
    ensure!(version == VERSION.into(), "damaged, or from a later kmers: its version is {version}");
    match [Kind::Table, Kind::Index].into_iter().find(|&known| known as u8 == header[6]) {
        Some(found) => ensure!(found == kind, "{}, and not {}", found.name(), kind.name()),
        None => bail!("damaged, or from a later kmers: its kind is {}", header[6]),
    }
    let [k, key_bits] = [8, 12].map(|at| number(&header[at..at + 4]) as u32);
    let (shape, own_len) =
        (Shape { k, canonical: header[7] == 1, key_bits }, number(&header[16..]));
    let fits = own_len.saturating_add((HEADER_LEN + CHECKSUM_LEN) as u64) <= bytes.len() as u64;
    ensure!(fits && header[7] <= 1 && shape.is_possible(), DAMAGED);
    Ok((shape, HEADER_LEN..HEADER_LEN + own_len as usize))
}

fn check(bytes: &[u8], shape: Shape, filter_start: usize, checks: Checks) -> Result<()> {
    let (start, filter) = bytes.split_at(filter_start);
    let (view, mixer) = (ExactCqfView::new_unverified(filter)?, shape.mixer());
    ensure!((view.key_bits(), view.seed()) == (mixer.bits, mixer.seed), "its headers disagree");
    if !checks.unverified {
        check_sum(start)?;
        check_sum(filter)?;
    }
    Ok(())
}
