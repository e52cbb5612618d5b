//! Packs of chunks, each with its own list, and the index that says which list to open.
//!
//! The index takes a few bytes a chunk, and so fits in memory where the lists would not. It is now
//! and then wrong, so only a list may say that a chunk is stored.

use anyhow::{Context, Result, bail, ensure};
use rsqf::RsqfMap;
use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;

const INDEX: &str = "index.rsqf";
const PACK_BITS: u32 = 16;
const MAX_CHUNKS: usize = 1 << 24;
/// How many packs' lists stay in memory.
const CACHED: usize = 64;

/// A chunk's BLAKE3 hash.
pub type Id = [u8; 32];
/// The offset and length of each chunk in a pack. In a file, each has its id and then 4 bytes of length.
type List = HashMap<Id, (u64, u32)>;

pub struct Store {
    pub root: PathBuf,
    index: RsqfMap,
    lists: HashMap<u64, List>,
    /// The pack being filled: its bytes, its list as it will be stored, and the same to look in.
    filling: (Vec<u8>, Vec<u8>, List),
    /// No lower number is free for a pack.
    next_pack: u64,
    opened: u64,
    wrong: u64,
    /// Keeps other runs out.
    _lock: File,
}

fn name(path: &Path) -> impl FnOnce() -> String {
    || path.display().to_string()
}

impl Store {
    pub fn open_or_create(root: &Path, rate: f64) -> Result<Store> {
        let index = RsqfMap::builder(0, rate, PACK_BITS).grow_to(MAX_CHUNKS).build()?;
        fs::create_dir_all(root).with_context(name(root))?;
        if root.read_dir()?.next().is_none() {
            index.write_to(File::create_new(root.join(INDEX))?)?;
        }
        Store::open(root)
    }

    pub fn open(root: &Path) -> Result<Store> {
        let path = root.join(INDEX);
        ensure!(path.is_file(), "{}: not a store, since it has no {INDEX}", root.display());
        let lock = File::create(root.join("lock"))?;
        lock.lock()?;
        Ok(Store {
            root: root.canonicalize()?,
            index: File::open(&path).and_then(RsqfMap::read_from).with_context(name(&path))?,
            lists: HashMap::new(),
            filling: Default::default(),
            next_pack: 0,
            opened: 0,
            wrong: 0,
            _lock: lock,
        })
    }

    pub fn snapshot(&self, number: u64) -> PathBuf {
        self.root.join(format!("{number}.snapshot"))
    }

    fn path(&self, pack: u64, extension: &str) -> PathBuf {
        self.root.join(format!("{pack}.{extension}"))
    }

    fn list(&mut self, pack: u64) -> Result<&List> {
        if !self.lists.contains_key(&pack) {
            if self.lists.len() == CACHED {
                self.lists.clear();
            }
            let path = self.path(pack, "list");
            let bytes = fs::read(&path).with_context(name(&path))?;
            let (entries, rest) = bytes.as_chunks::<36>();
            ensure!(rest.is_empty(), "{}: cut short; delete pack {pack}", path.display());
            let (mut list, mut offset) = (List::new(), 0);
            for entry in entries {
                let len = u32::from_le_bytes(entry[32..].try_into()?);
                list.insert(entry[..32].try_into()?, (offset, len));
                offset += u64::from(len);
            }
            self.opened += 1;
            self.lists.insert(pack, list);
        }
        Ok(&self.lists[&pack])
    }

    /// The pack, offset and length of a chunk. For most new chunks it opens no list at all.
    fn find(&mut self, id: &Id) -> Result<Option<(u64, u64, u32)>> {
        for pack in self.index.get(id).collect::<Vec<_>>() {
            match self.list(pack)?.get(id) {
                Some(&(offset, len)) => return Ok(Some((pack, offset, len))),
                None => self.wrong += 1,
            }
        }
        Ok(None)
    }

    pub fn has(&mut self, id: &Id) -> Result<bool> {
        Ok(self.filling.2.contains_key(id) || self.find(id)?.is_some())
    }

    pub fn read(&mut self, id: &Id) -> Result<Vec<u8>> {
        let Some((pack, offset, len)) = self.find(id)? else {
            bail!("one of its chunks was in a deleted pack; add a folder that has the file");
        };
        let (path, mut data) = (self.path(pack, "pack"), Vec::new());
        let mut file = File::open(&path).with_context(name(&path))?;
        file.seek(SeekFrom::Start(offset))?;
        file.take(len.into()).read_to_end(&mut data)?;
        ensure!(blake3::hash(&data) == *id, "{}: damaged; delete pack {pack}", path.display());
        Ok(data)
    }

    pub fn put(&mut self, id: Id, data: &[u8], pack_bytes: usize) -> Result<()> {
        let ((bytes, entries, list), len) = (&mut self.filling, u32::try_from(data.len())?);
        list.insert(id, (bytes.len() as u64, len));
        entries.extend(id.into_iter().chain(len.to_le_bytes()));
        bytes.extend_from_slice(data);
        if bytes.len() >= pack_bytes { self.close_pack() } else { Ok(()) }
    }

    fn close_pack(&mut self) -> Result<()> {
        let (bytes, entries, list) = std::mem::take(&mut self.filling);
        let is_free = |&pack: &u64| !self.path(pack, "list").exists();
        let pack =
            (self.next_pack..1 << PACK_BITS).find(is_free).context("the store has 65,536 packs")?;
        self.next_pack = pack + 1;
        self.write(&self.path(pack, "pack"), |file| file.write_all(&bytes))?;
        self.write(&self.path(pack, "list"), |file| file.write_all(&entries))?;
        Ok(self.index.try_extend(list.keys().map(|id| (id, pack)))?)
    }

    /// Replaces a file whole, or not at all.
    fn write(
        &self,
        path: &Path,
        fill: impl FnOnce(&mut File) -> std::io::Result<()>,
    ) -> Result<()> {
        let mut draft = NamedTempFile::new_in(&self.root)?;
        fill(draft.as_file_mut())
            .and_then(|()| draft.as_file().sync_all())
            .with_context(name(path))?;
        draft.persist(path).map(drop).with_context(name(path))
    }

    /// The index goes last, so that it never names a pack that is not there.
    pub fn save(&mut self) -> Result<()> {
        if !self.filling.2.is_empty() {
            self.close_pack()?;
        }
        self.write(&self.root.join(INDEX), |file| self.index.write_to(file))
    }

    /// Deletes a pack, and says how many chunks it had.
    pub fn delete(&mut self, pack: u64) -> Result<usize> {
        let (before, files) =
            (self.index.len(), ["pack", "list"].map(|part| self.path(pack, part)));
        // This needs no chunk's id, and cannot take another pack's chunk for one of these.
        self.index.map_values(|value| (value != pack).then_some(value))?;
        let deleted = before - self.index.len();
        let files: Vec<_> = files.iter().filter(|path| path.exists()).collect();
        ensure!(deleted + files.len() > 0, "{}: there is no pack {pack}", self.root.display());
        self.save()?;
        files.into_iter().try_for_each(|path| fs::remove_file(path).with_context(name(path)))?;
        Ok(deleted)
    }

    pub fn summary(&self) -> String {
        format!(
            "packs opened {}\nwrong candidates {}\nindex {} chunks in {} bytes\n",
            self.opened,
            self.wrong,
            self.index.len(),
            self.index.memory_bytes()
        )
    }
}
