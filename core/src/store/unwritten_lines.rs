//! The file of a blocked filter that is never in memory, from its hashes in order.

use super::Heading;
use super::merge_to::{Plan, Plans};
use super::unwritten::{Pass, Planned, Replay, addressable};
use super::write::Written;
use crate::contents::Encoding;
use crate::file::Sink;
use crate::layout::{Blocked, Compact, blocked_file, sizes_for};
use crate::{Config, Error, Result, sizing};
use rsqf_kernel::lines::{LINE_LEN, Sizes};
use rsqf_kernel::{CHUNK, OutOfMemory, Put};

/// The sizes of lines and their spill, and the way to go through their hashes again.
pub struct PlannedLines<'r> {
    hashes: Replay<'r, u64>,
    sizes: Sizes,
    len: usize,
    spilled: usize,
}

impl<'a> Plans<'a> for Blocked<'a> {
    type Plan<'r> = PlannedLines<'r>;
}

/// Passes all of `hashes` to `put`.
fn each_chunk(hashes: Replay<'_, u64>, put: Put<'_, u64, Error>) -> Result<()> {
    hashes(&mut |feed| {
        let mut chunk = [0; CHUNK];
        while let len @ 1.. = feed(&mut chunk)? {
            put(&chunk[..len])?;
        }
        Ok(())
    })
}

impl PlannedLines<'_> {
    /// Runs `work` on the spill. Each pass over that is a pass over all the hashes.
    fn with_spill<T>(
        &self,
        work: impl FnOnce(&Planned<'_, Compact<'_>, u64>) -> Result<T>,
    ) -> Result<T> {
        let spilled = |take: Pass<'_, u64>| {
            (self.hashes)(&mut |feed| {
                let mut spills = self.sizes.layout.spills();
                take(&mut |chunk| {
                    let mut kept = 0;
                    // An empty chunk would mean the end.
                    while kept == 0
                        && let len @ 1.. = feed(chunk)?
                    {
                        for i in 0..len {
                            chunk[kept] = chunk[i];
                            kept += usize::from(spills(chunk[i]));
                        }
                    }
                    Ok(kept)
                })
            })
        };
        let too_many = OutOfMemory { bytes: (self.spilled as u64).saturating_mul(8) };
        work(&Planned::in_table(self.sizes.spill_for(self.spilled).ok_or(too_many)?, &spilled)?)
    }
}

impl<'r> Plan<'r, u64> for PlannedLines<'r> {
    fn new(config: &Config, size: usize, hashes: Replay<'r, u64>) -> Result<Self> {
        let sizes = sizes_for(size, config.fingerprint_bits)?;
        let (mut spills, mut len, mut spilled) = (sizes.layout.spills(), 0, 0);
        each_chunk(hashes, &mut |chunk| {
            len += chunk.len();
            spilled += chunk.iter().filter(|&&hash| spills(hash)).count();
            Ok(())
        })?;
        let planned = PlannedLines { hashes, sizes, len, spilled };
        if len <= sizing::load_limit(planned.size()) {
            return Ok(planned);
        }
        planned.moved(config, Blocked::slots_for(sizing::padded(len), config)?)
    }

    fn write_file(&self, config: &Config, sink: &mut dyn Sink) -> Result<()> {
        let (layout, fields) = (self.sizes.layout, blocked_file::fields(&self.sizes, self.spilled));
        let heading = Heading { config, slots: self.size(), len: self.len, fields: &fields };
        self.with_spill(|spill| {
            let body_len =
                addressable(layout.lines() as u64 * LINE_LEN as u64 + spill.body_len() as u64)?;
            heading.write(sink, Some(config.rate), body_len, &|sink| {
                layout.emit(&|put| each_chunk(self.hashes, put), &mut |bytes| sink.put(bytes))?;
                spill.write_body(sink)
            })
        })
    }
}

impl Written for PlannedLines<'_> {
    fn entry_count(&self) -> usize {
        self.len
    }

    fn weight(&self) -> usize {
        self.len
    }

    fn size(&self) -> usize {
        sizing::fewest_slots(self.sizes.keys)
    }

    fn is_crowded(&self) -> Result<bool> {
        self.with_spill(|spill| spill.is_crowded())
    }

    fn moved(&self, config: &Config, size: usize) -> Result<Self> {
        Self::new(config, size, self.hashes)
    }
}
