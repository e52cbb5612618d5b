//! Looks keys up in a memory-mapped file, through a view that copies nothing.
//!
//! ```text
//! cargo run --release --example mapped
//! cargo run --release --example mapped -- FILE KEY...
//! ```
//!
//! A mapped file must not change while it is open, and no library can enforce that. Write a new
//! file and rename it over the old one.

use anyhow::{Context, Result};
use clap::Parser;
use filebuffer::FileBuffer;
use rsqf::{Rsqf, RsqfView};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use tempfile::NamedTempFile;

/// Looks keys up in a stored membership filter, without loading it.
#[derive(Parser)]
struct Args {
    /// A file from `Rsqf::write_to` [default: a temporary one, of key-0 to key-999999]
    file: Option<PathBuf>,
    /// The strings to look up
    #[arg(default_values = ["key-0", "key-999999", "key-1000000"])]
    keys: Vec<String>,
    /// First write the filter of key-0 to key-999999 to FILE, which must not exist
    #[arg(long, requires = "file")]
    create: bool,
    /// Check only the header, so that a lookup reads two pages and not the whole file
    #[arg(long)]
    unverified: bool,
}

fn main() -> ExitCode {
    if let Err(error) = run(&Args::parse()) {
        eprintln!("mapped: {error:#}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn run(args: &Args) -> Result<()> {
    let report = if let Some(path) = &args.file {
        let name = || path.display().to_string();
        if args.create {
            write_sample(std::fs::File::create_new(path).with_context(name)?).with_context(name)?;
        }
        look_up(path, args).with_context(name)?
    } else {
        let file = NamedTempFile::new()?;
        write_sample(&file)?;
        look_up(file.path(), args)?
    };
    match io::stdout().write_all(report.as_bytes()) {
        // The reader, such as `head`, has all that it wants.
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write the output"),
    }
}

fn write_sample(file: impl Write) -> Result<()> {
    let keys = (0..1_000_000).map(|number| format!("key-{number}"));
    Ok(Rsqf::from_keys(keys, 0.001)?.write_to(file)?)
}

fn look_up(path: &Path, args: &Args) -> Result<String> {
    let map = FileBuffer::open(path)?;
    let view = if args.unverified { RsqfView::new_unverified(&map) } else { RsqfView::new(&map) }?;

    let (keys, mapped, allocated) = (view.len(), map.len(), view.memory_bytes());
    let mut report = format!("{keys} keys in {mapped} mapped bytes, {allocated} allocated\n");
    for key in &args.keys {
        report += &format!("{key:?} {}\n", if view.contains(key) { "maybe" } else { "no" });
    }
    Ok(report)
}
