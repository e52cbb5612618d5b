//! Cutting the keys of a file that was counted by hash, so that it can be read beside a coarser one.
//!
//! A shorter key is the top of the longer one, but the two sort differently. So the entries are sorted
//! again, as many at a time as fit in memory, and each lot becomes a temporary filter.

use crate::Shape;
use crate::file::Mapped;
use crate::mapping::Mapping;
use crate::memory::vec_for;
use crate::output;
use crate::tape::Spill;
use anyhow::{Context, Result};
use cqf::{ExactCqf, KeyHash};
use std::io::{BufWriter, Write};

const ENTRY: usize = size_of::<(KeyHash, u64)>();

/// The room for a lot with which reading all the lots of so many `entries` takes no more than that again.
pub fn least_room(entries: u64) -> usize {
    (entries as f64 * (ENTRY * super::READING) as f64).sqrt() as usize
}

/// The filters that together have each entry of `file`, with keys of `shape`. It takes `room` bytes.
pub fn shorten(file: &Mapped, shape: Shape, room: usize, spill: &Spill) -> Result<Vec<Mapping>> {
    let (view, order, cut) = (file.filter()?, shape.order(), file.shape.key_bits - shape.key_bits);
    let bar = output::progress(file.name.clone(), Some(view.distinct() as u64), "{percent}%");
    let mut entries = view.iter().enumerate().map(|(read, (key, count))| {
        if read.is_multiple_of(1 << 16) {
            file.bytes.release();
            bar.set_position(read as u64);
        }
        (order.hash(key >> cut).expect("it has been cut to fit"), count)
    });
    let most = (room / ENTRY).min(view.distinct());
    let (mut lot, mut parts) = (vec_for(most)?, Vec::new());
    loop {
        lot.extend(entries.by_ref().take(most - lot.len()));
        if lot.is_empty() {
            file.bytes.release();
            return Ok(parts);
        }
        lot.sort_unstable_by_key(|entry| entry.0.to_bits());
        let part = spill.another_file()?;
        let mut writer = BufWriter::new(&part);
        let firsts = || lot.chunk_by(|a, b| a.0 == b.0).map(|equal| &equal[..1]);
        let written =
            ExactCqf::write_sorted(&mut writer, order, firsts).and_then(|()| writer.flush());
        parts.push(written.and_then(|()| Mapping::new(&part)).with_context(|| spill.failure())?);
        // In an index the counts are sets' numbers, which cannot be added. So a key that has become
        // the same as another waits for the next lot.
        let mut last = None;
        lot.retain(|entry| last.replace(entry.0) == Some(entry.0));
    }
}
