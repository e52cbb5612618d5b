//! Backs up folders and stores each chunk once, with an `RsqfMap` from chunk to pack.
//!
//! ```text
//! cargo run --release --example dedup -- STORE add FOLDER
//! cargo run --release --example dedup -- STORE restore SNAPSHOT NEW_FOLDER
//! cargo run --release --example dedup -- STORE delete PACK
//! ```
//!
//! A snapshot is a folder like the one that was added, in which each file lists its chunks. Only
//! regular files' names and contents are kept.
//!
//! Only a pack's own list of chunks may say that a chunk is stored, so a false positive costs one list opened,
//! and never a chunk. A store takes 2^24 chunks in 65,536 packs.

mod store;

use anyhow::{Context, Result, ensure};
use clap::{Parser, Subcommand};
use fastcdc::v2020::StreamCDC;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use store::{Id, Store};
use walkdir::WalkDir;

/// Backs up folders, and stores each chunk of their files only once.
#[derive(Parser)]
struct Args {
    /// The folder that holds the packs, the index and the snapshots
    store: PathBuf,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Stores the files under a folder as a new snapshot. The first time, it makes the store
    Add {
        folder: PathBuf,
        /// A pack is closed once it has this many bytes
        #[arg(long, default_value_t = 4 << 20)]
        pack_bytes: usize,
        /// How often a new store's index may point a new chunk at a pack, once it has 2^24 chunks
        #[arg(long, default_value_t = 0.01)]
        rate: f64,
    },
    /// Writes the files of a snapshot to a folder that does not exist yet
    Restore { snapshot: u64, folder: PathBuf },
    /// Deletes a pack. Snapshots lack its chunks until files that have them are added again
    Delete { pack: u64 },
}

fn main() -> ExitCode {
    if let Err(error) = run(&Args::parse()) {
        eprintln!("dedup: {error:#}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn run(Args { store, command }: &Args) -> Result<()> {
    let report = match *command {
        Command::Add { ref folder, pack_bytes, rate } => {
            ensure!(folder.is_dir(), "{}: not a folder", folder.display());
            add(Store::open_or_create(store, rate)?, folder, pack_bytes)?
        }
        Command::Restore { snapshot, ref folder } => {
            restore(Store::open(store)?, snapshot, folder)?
        }
        Command::Delete { pack } => {
            format!("chunks deleted {}\n", Store::open(store)?.delete(pack)?)
        }
    };
    match io::stdout().write_all(report.as_bytes()) {
        // The reader, such as `head`, has all that it wants.
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write the output"),
    }
}

/// Makes the folders under `from` again under `to`, and lets `convert` make each regular file. It
/// leaves out the folder `skipped`, and says how many files there were.
fn mirror(
    (from, to): (&Path, &Path),
    skipped: &Path,
    mut convert: impl FnMut(&Path, File) -> Result<()>,
) -> Result<usize> {
    let (from, mut files) = (from.canonicalize()?, 0);
    let entries = WalkDir::new(&from).min_depth(1).sort_by_file_name().into_iter();
    for entry in entries.filter_entry(|entry| entry.path() != skipped) {
        let entry = entry?;
        let (source, target) = (entry.path(), to.join(entry.path().strip_prefix(&from)?));
        if entry.file_type().is_dir() {
            fs::create_dir(target)?;
        } else if entry.file_type().is_file() {
            convert(source, File::create_new(target)?)
                .with_context(|| source.display().to_string())?;
            files += 1;
        } else {
            eprintln!("dedup: {}: left out, since it is not a regular file", source.display());
        }
    }
    Ok(files)
}

fn add(mut store: Store, folder: &Path, pack_bytes: usize) -> Result<String> {
    let root = store.root.clone();
    ensure!(!folder.canonicalize()?.starts_with(&root), "{}: is in the store", folder.display());
    let (draft, mut read, mut stored) = (tempfile::tempdir_in(&root)?, 0, 0);
    let files = mirror((folder, draft.path()), &root, |source, mut recipe| {
        // Chunks end where their content says, so an edit changes only those around it.
        for chunk in StreamCDC::new(File::open(source)?, 2 << 10, 8 << 10, 64 << 10) {
            let data = chunk?.data;
            let id = blake3::hash(&data).into();
            read += data.len() as u64;
            if !store.has(&id)? {
                stored += data.len() as u64;
                store.put(id, &data, pack_bytes)?;
            }
            recipe.write_all(&id)?;
        }
        Ok(())
    })?;
    store.save()?;
    let snapshot = (0..).find(|&number| !store.snapshot(number).exists()).expect("a free number");
    fs::rename(draft.keep(), store.snapshot(snapshot))?;
    Ok(format!(
        "snapshot {snapshot}\nfiles {files}\nbytes read {read}\nbytes stored {stored}\n\
         bytes saved {}\n{}",
        read - stored,
        store.summary()
    ))
}

fn restore(mut store: Store, snapshot: u64, folder: &Path) -> Result<String> {
    let recipes = store.snapshot(snapshot);
    ensure!(recipes.is_dir(), "{}: there is no such snapshot", recipes.display());
    fs::create_dir(folder).with_context(|| folder.display().to_string())?;
    let files = mirror((&recipes, folder), &folder.canonicalize()?, |recipe, mut file| {
        let recipe = fs::read(recipe)?;
        let (ids, rest): (&[Id], _) = recipe.as_chunks();
        ensure!(rest.is_empty(), "the list of its chunks is cut short");
        ids.iter().try_for_each(|id| Ok(file.write_all(&store.read(id)?)?))
    })?;
    Ok(format!("files {files}\n{}", store.summary()))
}
