//! The blocked layout, shared between threads. A reader holds no lock, so nothing could tell when an old
//! table may be freed: the lines stay in place, and the capacity is fixed.
//!
//! | Module | Job |
//! |---|---|
//! | `stripes` | The lines, their versions and their snapshots |
//! | `spill` | What they have no room for |
//! | `table` | The calls on one key, for any back end |
//! | `whole` | From a plain filter and back, and changing it all at one moment |

mod spill;
mod stripes;
mod table;
mod whole;

use super::locks::lock;
use super::partial::write_in_order;
use super::room::Room;
use super::{AtomicUsize, Mutex, MutexGuard, Shareable, SharedMembers, wait};
use crate::batch::{self, Batch};
use crate::{Blocked, Config, Error, Result};
use core::sync::atomic::{AtomicU64, Ordering::Relaxed, fence};
use rsqf_kernel::arch::{AtomicLine, AtomicLines, Bound, Cpu, Isa, Lookup, Token, with_cpu};
use rsqf_kernel::lines::Sizes;
use rsqf_kernel::{AnyWidth, ByteWidth, Copied, Geometry, MAX_COPIES, Tuned, has_byte_copy, tuned};
use spill::SharedSpill;
use table::{AHEAD, Table};

/// Few enough that their versions stay in the cache, and so many that threads seldom meet.
const MOST_STRIPES: usize = 1024;

impl Shareable for Blocked<'static> {
    type Shared = SharedLines;
}

pub struct SharedLines {
    table: Table,
    /// Each back end and its lookup, by [`Isa`]. Those that this CPU lacks are never chosen.
    backends: [(Token, Bound<Contains>); Isa::ALL.len().next_power_of_two()],
    chosen: AtomicUsize,
    sizes: Sizes,
    /// The settings that it was made with. Only the rate, the mode and the back end change.
    first: Config,
    /// Those that it has now. Only one who holds the stripes changes them.
    config: Mutex<Config>,
}

/// Why an insert failed. Unlike an [`Error`], it is returned in registers.
pub enum Refusal {
    Full,
    Copies,
    OutOfMemory { bytes: u64 },
}

enum Contains {}

impl Contains {
    fn bind(geometry: &Geometry, token: Token) -> Bound<Contains> {
        with_cpu!(token, |cpu| match has_byte_copy(cpu, geometry) {
            true => cpu.bind::<_, true>(),
            false => cpu.bind::<_, false>(),
        })
    }
}

impl Lookup for Contains {
    type Table<'a> = Table;

    #[inline(always)]
    fn answer<const BYTES: bool>(cpu: impl Cpu, table: &Table, hash: u64) -> bool {
        if BYTES {
            table.contains(Tuned(cpu, ByteWidth), hash)
        } else {
            table.contains(Tuned(cpu, AnyWidth), hash)
        }
    }
}

impl SharedLines {
    #[inline(always)]
    fn backend(&self) -> &(Token, Bound<Contains>) {
        &self.backends[self.chosen.load(Relaxed) % self.backends.len()]
    }

    /// For [`tuned!`], as is the next.
    #[inline(always)]
    fn token(&self) -> Token {
        self.backend().0
    }

    #[inline(always)]
    fn geometry(&self) -> &Geometry {
        &self.table.layout.geometry
    }

    #[inline]
    fn add<const ONCE: bool>(&self, hash: u64) -> Result<bool> {
        tuned!(self, |on| self.table.insert::<ONCE>(Copied(on), hash)).map_err(|refusal| {
            match refusal {
                Refusal::Full => Error::Full { capacity: self.first.capacity },
                Refusal::Copies => Error::TooManyCopies { limit: MAX_COPIES },
                Refusal::OutOfMemory { bytes } => Error::OutOfMemory { bytes },
            }
        })
    }

    /// Passes the number and the hash of each key to `change`, with its line and its lock prefetched.
    #[inline]
    fn in_turn(
        &self,
        batch: &dyn Batch<u64>,
        mut change: impl FnMut(usize, u64) -> Result<()>,
    ) -> Result<()> {
        let (Table { layout, stripes, .. }, token) = (&self.table, self.token());
        let prefetch =
            |&hash: &u64| with_cpu!(token, |cpu| stripes.prefetch_to_write(cpu, layout.line(hash)));
        batch::try_for_each(batch, &mut |start, hashes| {
            hashes.iter().take(AHEAD).for_each(prefetch);
            hashes.iter().enumerate().try_for_each(|(i, &hash)| {
                hashes.get(i + AHEAD).into_iter().for_each(prefetch);
                change(start + i, hash)
            })
        })
    }
}

impl SharedMembers for SharedLines {
    #[inline]
    fn contains(&self, hash: u64) -> bool {
        self.backend().1.ask(&self.table, hash)
    }

    #[cfg_attr(not(debug_assertions), inline)]
    fn count(&self, hash: u64) -> usize {
        self.table.count(hash)
    }

    #[cfg_attr(not(debug_assertions), inline)]
    fn insert(&self, hash: u64) -> Result<()> {
        self.add::<false>(hash).map(drop)
    }

    #[cfg_attr(not(debug_assertions), inline)]
    fn insert_new(&self, hash: u64) -> Result<bool> {
        if self.contains(hash) { Ok(false) } else { self.add::<true>(hash) }
    }

    #[cfg_attr(not(debug_assertions), inline)]
    fn remove(&self, hash: u64) -> bool {
        tuned!(self, |on| self.table.remove(Copied(on), hash))
    }

    #[inline]
    fn is_few(&self, len: usize) -> bool {
        len <= 1 || (len <= batch::FEW && self.first.capacity <= batch::CACHED_KEYS)
    }

    #[cfg_attr(not(debug_assertions), inline)]
    fn contains_batch(&self, batch: &dyn Batch<u64>, found: &mut [bool]) {
        batch::answer(batch, found, |hashes, found| {
            tuned!(self, |on| self.table.contains_each(on, hashes, found))
        });
    }

    #[cfg_attr(not(debug_assertions), inline)]
    fn insert_batch(&self, batch: &dyn Batch<u64>) -> Result<()> {
        write_in_order(batch.len(), |done| {
            self.in_turn(batch, |_, hash| self.insert(hash).map(|()| *done += 1))
        })
    }

    #[cfg_attr(not(debug_assertions), inline)]
    fn insert_new_batch(&self, batch: &dyn Batch<u64>, new: &mut [bool]) -> Result<usize> {
        let mut count = 0;
        write_in_order(batch.len(), |done| {
            self.in_turn(batch, |i, hash| {
                let is_new = self.insert_new(hash)?;
                new.get_mut(i).into_iter().for_each(|new| *new = is_new);
                (*done, count) = (i + 1, count + usize::from(is_new));
                Ok(())
            })
        })?;
        Ok(count)
    }

    #[cfg_attr(not(debug_assertions), inline)]
    fn remove_batch(&self, batch: &dyn Batch<u64>) -> usize {
        let mut count = 0;
        _ = self.in_turn(batch, |_, hash| {
            count += usize::from(self.remove(hash));
            Ok(())
        });
        count
    }
}
