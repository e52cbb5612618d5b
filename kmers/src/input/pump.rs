//! Reading a pipe on a thread of its own.
//!
//! One program may write the two pipes of a pair in step. If we waited for one while the other was full, both
//! sides would wait for ever.

use super::Stream;
use crate::memory;
use anyhow::{Context, Result};
use std::io::{self, Cursor, Read};
use std::sync::mpsc::{self, Receiver};
use std::thread;

const CHUNK: u64 = 1 << 14;
/// Together, more than any decompressor reads before it gives a byte.
const CHUNKS: usize = 512;

struct Pumped {
    chunks: Receiver<io::Result<Vec<u8>>>,
    chunk: Cursor<Vec<u8>>,
}

/// The bytes of what `open` gives. Opening a pipe waits too, so the thread does that.
pub fn pump(open: impl FnOnce() -> io::Result<Stream> + Send + 'static) -> Result<Stream> {
    let (sender, chunks) = mpsc::sync_channel(CHUNKS);
    let work = move || {
        let copy = || {
            let (mut pipe, mut chunk) = (open()?, Vec::new());
            while pipe.by_ref().take(CHUNK).read_to_end(&mut chunk)? > 0
                && sender.send(Ok(std::mem::take(&mut chunk))).is_ok()
            {}
            Ok(())
        };
        _ = copy().map_err(|error| sender.send(Err(error)));
    };
    memory::require(memory::THREAD)?;
    thread::Builder::new().spawn(work).context("cannot start a thread")?;
    Ok(Box::new(Pumped { chunks, chunk: Cursor::default() }))
}

impl Read for Pumped {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.chunk.position() == self.chunk.get_ref().len() as u64 {
            self.chunk = Cursor::new(self.chunks.recv().unwrap_or(Ok(Vec::new()))?);
        }
        self.chunk.read(buffer)
    }
}
