//! The spill of lines that threads share. One change in five needs it, so it is several tables, each
//! behind a lock. Those are taken after a stripe's, and one at a time.

use super::Refusal;
use crate::contents::Encoding;
use crate::threads::locks::{Locks, Snapshot};
use crate::threads::split::Split;
use crate::threads::tables::{Tables, divide, sum};
use crate::{Compact, Config, Contents, Error, Format, Pause, Result, Store, sizing};
use alloc::vec::Vec;
use rsqf_kernel::arch::Cpu;
use rsqf_kernel::lines::{Sizes, Spill};
use rsqf_kernel::{Changes, Lookups, Source};

type Shard = Store<Compact<'static>>;

pub struct SharedSpill {
    pub tables: Tables<Compact<'static>>,
    pub split: Split,
}

/// The tables for a `spill` of a filter with these settings and sizes.
#[inline]
pub fn divided(
    (config, sizes): (&Config, &Sizes),
    split: Split,
    spill: Compact<'_>,
) -> Result<Vec<Shard>> {
    // Fingerprints spill in lumps, so a table's share of them varies more than a share of keys does.
    let room = sizing::load_limit(sizes.spill_slots);
    let capacity = room + 4 * room.saturating_mul(split.shards()).isqrt();
    let max_capacity = config.max_capacity.max(capacity);
    let config = Config { format: Format::COMPACT, capacity, max_capacity, ..*config };
    divide((config, sizes.spill_slots), split, &Store { contents: spill, config })
}

/// The way back: the spill that a file has.
#[inline]
pub fn joined(
    (config, sizes): (&Config, &Sizes),
    snapshot: Snapshot<'_, Shard>,
) -> Result<Compact<'static>> {
    let (len, mut entries) = (snapshot.sum(Compact::len), snapshot.entries());
    let geometry = sizes.spill_for(len).ok_or(Error::OutOfMemory { bytes: 8 * len as u64 })?;
    Compact::write(config, geometry.slots(), &mut |chunk| Ok(entries.fill(chunk)))
}

impl SharedSpill {
    #[inline]
    pub fn new(split: Split, tables: Vec<Shard>) -> Result<Self> {
        Ok(SharedSpill { tables: Locks::new(tables)?, split })
    }

    #[inline]
    pub fn contains(&self, hash: u64) -> bool {
        self.tables.read(self.split.shard(hash)).contents.contains(self.split.local(hash))
    }

    #[inline]
    pub fn count(&self, hash: u64) -> usize {
        self.tables.read(self.split.shard(hash)).contents.count(self.split.local(hash))
    }

    #[inline]
    pub fn memory_bytes(&self) -> usize {
        sum(&self.tables.read_all(), Compact::memory_bytes) + self.tables.memory_bytes()
    }
}

impl Spill for &SharedSpill {
    type Error = Refusal;

    #[inline(never)]
    fn add(&mut self, cpu: impl Cpu, hash: u64, copies: usize) -> Result<(), Refusal> {
        let (mut shard, hash) = (self.tables.write(self.split.shard(hash)), self.split.local(hash));
        let step = &mut |spill: &mut Compact<'static>, limit| match spill.len() < limit {
            true => Ok(spill.insert_within(cpu, hash, copies)?),
            false => Err(Pause::Limit),
        };
        let limit = shard.config.capacity;
        step(&mut shard.contents, limit).or_else(|pause| {
            match shard.resume(Some(pause), usize::MAX, step) {
                Ok(_) => Ok(()),
                Err(Error::OutOfMemory { bytes }) => Err(Refusal::OutOfMemory { bytes }),
                Err(_) => Err(Refusal::Copies),
            }
        })
    }

    #[inline]
    fn remove(&mut self, hash: u64) -> bool {
        self.tables.write(self.split.shard(hash)).contents.remove(self.split.local(hash))
    }

    #[inline]
    fn take_first(&mut self, first: u64, last: u64) -> Option<u64> {
        // A line's range may go on in the next table, or in a very small filter cover several.
        let (split, end) = (self.split, self.split.shard(last));
        let (mut number, mut first) = (split.shard(first), split.local(first));
        loop {
            let last = if number == end { split.local(last) } else { u64::MAX };
            let taken = self.tables.write(number).contents.take_first(first, last);
            if taken.is_some() || number >= end {
                return taken.map(|taken| split.global(number, taken));
            }
            (number, first) = (number + 1, 0);
        }
    }
}
