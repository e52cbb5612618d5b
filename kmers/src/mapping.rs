//! Files that are read in place. This is the command's only `unsafe` code.
#![allow(unsafe_code, reason = "no safe call maps a file, or gives its pages back")]

use memmap2::Mmap;
use std::fs::File;
use std::io;
use std::ops::Deref;

/// The most of a file that one read can bring into the process. Linux may map a whole folio at a time.
pub const FOLIO: usize = 2 << 20;

pub struct Mapping(Mmap);

impl Mapping {
    pub fn new(file: &File) -> io::Result<Mapping> {
        // SAFETY: the file must not be changed in place meanwhile. `kmers` only ever replaces a file whole,
        // and its manual asks the same of others.
        unsafe { Mmap::map(file) }.map(Mapping)
    }

    /// Takes the pages that have been read out of the process's memory. They stay in the system's cache.
    pub fn release(&self) {
        // SAFETY: the mapping is shared and read-only, so a later read finds the same bytes in the file.
        // If the advice is refused, the pages only stay.
        #[cfg(unix)]
        let _ = unsafe { self.0.unchecked_advise(memmap2::UncheckedAdvice::DontNeed) };
    }
}

impl Deref for Mapping {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
    }
}
