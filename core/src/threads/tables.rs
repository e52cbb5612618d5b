//! One table's entries, divided among several by the top bits of their hashes, and joined again.

use super::locks::{All, Locks, Saved, Snapshot};
use super::split::Split;
use crate::store::{Growth, NO_LIMIT, Readable, write_new};
use crate::vectors::collect_each;
use crate::{Config, Contents, Parts, Result, Store};
use alloc::vec::Vec;
use core::iter::Sum;
use core::ops::Deref;
use rsqf_kernel::{CHUNK, Chunked, OutOfMemory, Source};

pub type Tables<C> = Locks<Store<C>>;

impl<C: Contents<'static>> Saved for Store<C> {
    fn save(&self) -> Result<Self, OutOfMemory> {
        Ok(Store { contents: self.contents.try_clone()?, config: self.config })
    }
}

/// The tables that stand for one of these settings and `slots`, with the entries of `table`.
pub fn divide<C: Contents<'static>>(
    (whole, slots): (Config, usize),
    split: Split,
    table: &dyn Readable<C::Item>,
) -> Result<Vec<Store<C>>> {
    let (lens, mut entries) = (split.census(table.read()?.items()), table.read()?.items());
    let (room, fingerprint_bits) =
        (C::Growth::room(&whole, slots), whole.fingerprint_bits - split.0);
    collect_each(lens.into_iter().take(split.shards()).map(|len| {
        let [capacity, max_capacity] =
            [room, whole.max_capacity].map(|keys| split.share(keys).max(len));
        let config = Config { capacity, max_capacity, fingerprint_bits, is_shard: true, ..whole };
        let own = &mut Chunked(entries.by_ref().take(len).map(|entry| split.local(entry)));
        Ok(Store {
            contents: write_new(&config, C::slots_for(capacity, &config)?, NO_LIMIT, own)?,
            config,
        })
    }))
}

/// The sum of `measure` over tables that are locked.
pub fn sum<C, N: Sum>(all: &All<impl Deref<Target = Store<C>>>, measure: impl Fn(&C) -> N) -> N {
    all.iter().flatten().map(|table| measure(&table.contents)).sum()
}

impl<C: Contents<'static>> Snapshot<'_, Store<C>> {
    pub fn sum<N: Sum>(&self, measure: impl Fn(&C) -> N) -> N {
        (0..self.len()).map(|number| self.look(number, |table| measure(&table.contents))).sum()
    }

    pub fn validate(&self) -> Result<()> {
        (0..self.len()).try_for_each(|number| self.look(number, Store::validate))
    }

    pub fn copies(&self) -> Result<Vec<Store<C>>> {
        collect_each((0..self.len()).map(|number| Ok(self.look(number, Store::save)?)))
    }

    /// The entries, ascending, as the whole knows them. No lock is held between two chunks.
    pub fn entries(&self) -> impl Source<Item = C::Item> {
        Joined { snapshot: self, number: 0, reader: None }
    }
}

struct Joined<'s, 'l, C: Contents<'static>> {
    snapshot: &'s Snapshot<'l, Store<C>>,
    number: usize,
    /// A position is the same in a table and in its copy, which may take its place at any time.
    reader: Option<C::Reader>,
}

impl<C: Contents<'static>> Source for Joined<'_, '_, C> {
    type Item = C::Item;

    fn fill(&mut self, chunk: &mut [C::Item; CHUNK]) -> usize {
        let split = Split(self.snapshot.len().ilog2());
        while self.number < split.shards() {
            let len = self.snapshot.look(self.number, |Store { contents, .. }| {
                contents.read(self.reader.get_or_insert_with(|| contents.reader()), chunk)
            });
            if len > 0 {
                chunk[..len]
                    .iter_mut()
                    .for_each(|entry| *entry = split.global(self.number, *entry));
                return len;
            }
            (self.number, self.reader) = (self.number + 1, None);
        }
        0
    }
}
