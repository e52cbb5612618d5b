//! What tables and indexes share: a header, a part of their own, and an `ExactCqf`.
//!
//! docs/kmers-format.md is the specification.

use crate::mapping::{FOLIO, Mapping};
use crate::memory::{self, HEADROOM};
use crate::output::{Destination, name_of};
use crate::paths::is_dash;
use crate::shape::{SEED, Shape};
use crate::tape::{Entry, Spill};
use anyhow::{Context, Result, bail, ensure};
use cqf::{ExactCqf, ExactCqfView, KeyHash};
use std::fs::File;
use std::io::{self, Read, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use xxhash_rust::xxh3::Xxh3Default;

const MAGIC: [u8; 4] = *b"KMRS";
const VERSION: u16 = 1;
const HEADER_LEN: usize = 24;
const CHECKSUM_LEN: usize = 8;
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

/// The place for a file of this kind. A forgotten name must not cost a file of reads, so only one of the
/// same kind may be replaced, and none of those to `keep`.
pub fn destination(path: &Path, kind: Kind, keep: &[PathBuf]) -> Result<Destination> {
    let destination = Destination::new(path, keep)?;
    ensure!(!destination.is_terminal(), "the output is not text, so send it to a file or a pipe");
    if let Some(old) = destination.replaces() {
        let (name, mut start) = (&destination.name, Vec::new());
        File::open(old)
            .and_then(|old| old.take(7).read_to_end(&mut start))
            .context(name.clone())?;
        ensure!(
            start.starts_with(&MAGIC) && start.get(6) == Some(&(kind as u8)),
            "{name} is not {}, so it will not be replaced; is the name after -o missing?",
            kind.name()
        );
    }
    Ok(destination)
}

/// Saves a file with this kind, shape and part of its own. Each call of `pieces` gives its entries, of
/// which some may be in `spill`.
pub fn save<I: Iterator<Item = Vec<Entry>>>(
    destination: Destination,
    (kind, shape, own): (Kind, Shape, &[u8]),
    spill: &Spill,
    pieces: impl Fn() -> I,
) -> Result<()> {
    memory::require(HEADROOM)?;
    // This reuses each piece's memory, and compiles to nothing.
    let typed = |piece: Vec<Entry>| {
        Vec::from_iter(
            piece.into_iter().map(|(hash, count)| (KeyHash::assume_uniform(hash), count)),
        )
    };
    let (written, ()) = destination.write(true, |out| {
        write_start(out, kind, shape, own)?;
        let outcome = ExactCqf::write_sorted(out, shape.order(), || pieces().map(typed));
        spill.check().and_then(|()| Ok(outcome?))
    })?;
    written.commit()
}

/// Writes all that comes before the filter.
fn write_start(out: &mut dyn Write, kind: Kind, shape: Shape, own: &[u8]) -> io::Result<()> {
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
    pub kind: Kind,
    pub shape: Shape,
    /// How many k-mers it has.
    pub distinct: u64,
    pub bytes: Mapping,
    own: Range<usize>,
}

impl Mapped {
    /// Opens a file of the `wanted` kind, or of either.
    pub fn open(path: &Path, wanted: Option<Kind>, checks: Checks) -> Result<Mapped> {
        let name = name_of(path);
        let open = || {
            ensure!(
                !is_dash(path) && path.metadata()?.is_file(),
                "not a regular file, so it cannot be mapped"
            );
            let bytes = Mapping::new(&File::open(path)?)?;
            memory::require(HEADROOM)?;
            let (kind, shape, own) = read_header(&bytes, wanted)?;
            let distinct = check(&bytes, shape, own.end + CHECKSUM_LEN, checks).context(DAMAGED)?;
            Ok(Mapped { name: name.clone(), kind, shape, distinct, bytes, own })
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

/// A little-endian number.
fn number(bytes: &[u8]) -> u64 {
    bytes.iter().rfold(0, |number, &byte| number << 8 | u64::from(byte))
}

/// The kind, the shape, and where the file's own part is.
fn read_header(bytes: &[u8], wanted: Option<Kind>) -> Result<(Kind, Shape, Range<usize>)> {
    ensure!(bytes.starts_with(&MAGIC), "not {}", wanted.map_or("a table or an index", Kind::name));
    let header = bytes.get(..HEADER_LEN).context(DAMAGED)?;
    let version = number(&header[4..6]);
    ensure!(version == VERSION.into(), "damaged, or from a later kmers: its version is {version}");
    let Some(kind) = [Kind::Table, Kind::Index].into_iter().find(|&it| it as u8 == header[6])
    else {
        bail!("damaged, or from a later kmers: its kind is {}", header[6])
    };
    if let Some(wanted) = wanted {
        ensure!(kind == wanted, "{}, and not {}", kind.name(), wanted.name());
    }
    let [k, key_bits] = [8, 12].map(|at| number(&header[at..at + 4]) as u32);
    let (shape, own_len) =
        (Shape { k, canonical: header[7] == 1, key_bits }, number(&header[16..]));
    let fits = own_len.saturating_add((HEADER_LEN + CHECKSUM_LEN) as u64) <= bytes.len() as u64;
    ensure!(fits && header[7] <= 1 && shape.is_possible(), DAMAGED);
    Ok((kind, shape, HEADER_LEN..HEADER_LEN + own_len as usize))
}

/// Also says how many k-mers it has.
fn check(bytes: &Mapping, shape: Shape, filter_start: usize, checks: Checks) -> Result<u64> {
    let (start, filter) = bytes.split_at(filter_start);
    let view = ExactCqfView::new_unverified(filter)?;
    ensure!((view.key_bits(), view.seed()) == (shape.key_bits, SEED), "its headers disagree");
    for part in [start, filter].into_iter().filter(|_| !checks.unverified) {
        let (covered, stored) = part.split_at(part.len() - CHECKSUM_LEN);
        let mut checksum = Xxh3Default::new();
        // The library's own check would bring the whole file into memory.
        for piece in covered.chunks(FOLIO) {
            checksum.update(piece);
            bytes.release();
        }
        ensure!(checksum.digest() == number(stored), "its checksum is wrong");
    }
    bytes.release();
    Ok(view.distinct() as u64)
}
