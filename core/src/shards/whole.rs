//! A shared filter as a whole: made from a plain one, seen at one moment, and joined again.

use super::{Alone, MAX_SHARDS, Shard, Shards, Split, Whole, unpoisoned};
use crate::batch::CACHED_KEYS;
use crate::contents::{Encode, Entries};
use crate::file::Sink;
use crate::store::{Growth, NO_LIMIT, Readable, grown_to_hold, write, write_entries, write_new};
use crate::vectors::collect_each;
use crate::{Config, Contents, Fingerprinted, Parts, Result, Store};
use alloc::vec::Vec;
use core::iter;
use rsqf_kernel::{BLOCK_SLOTS, Chunked, Source, with_room};
use std::sync::{Mutex, RwLock};

/// The shards' tables, while their locks are held.
pub(super) type Tables<'t, C> = &'t [Option<&'t Store<C>>];

/// The sum of `measure` over the tables.
pub(super) fn sum<C, N: iter::Sum>(tables: Tables<'_, C>, measure: impl Fn(&C) -> N) -> N {
    tables.iter().flatten().map(|table| measure(&table.contents)).sum()
}

/// The tables for the shards of a filter that would be `whole`, with the entries of `table`.
pub(super) fn divide<C: Contents<'static>>(
    (whole, slots): Whole,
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

impl<C: Contents<'static>> Shards<Store<C>> {
    /// A filter that would be `whole`, with the entries of `table`, for a machine with so many `cores`.
    pub fn new(whole: Whole, table: &dyn Readable<C::Item>, cores: usize) -> Result<Self> {
        // Asking for it all first refuses an impossible size before any shard has touched its pages.
        let (config, slots) = whole;
        let bytes = (slots / BLOCK_SLOTS) as u64 * config.geometry(slots).block_bytes();
        drop(core::hint::black_box(with_room::<u8>(bytes.try_into().unwrap_or(usize::MAX))?));

        let split = Split::of(&config, cores);
        Self::of_tables(whole, split, divide(whole, split, table)?)
    }

    fn of_tables(whole: Whole, split: Split, tables: Vec<Store<C>>) -> Result<Self> {
        let Config { seed, fingerprint_bits, max_capacity, .. } = whole.0;
        let pool = Alone(Mutex::new(max_capacity - tables.iter().map(Store::len).sum::<usize>()));
        let shard = |part: Store<C>| Ok(Alone(RwLock::new(Shard { quota: part.len(), part })));
        let (shards, whole) = (collect_each(tables.into_iter().map(shard))?, Mutex::new(whole));
        // Grouping must give each shard some keys, and more where it has no cache misses to overlap.
        let least_batch = split.shards() * if max_capacity <= CACHED_KEYS { 32 } else { 4 };
        Ok(Shards {
            seed,
            split,
            least_batch,
            shards,
            pool,
            whole,
            fingerprint_bits: fingerprint_bits.into(),
        })
    }

    pub fn try_clone(&self) -> Result<Self> {
        self.snapshot(|tables| {
            let mut copies = with_room(self.shards.len())?;
            for Store { contents, config } in tables.iter().flatten() {
                copies.push(Store { contents: contents.try_clone()?, config: *config });
            }
            Self::of_tables(self.whole(), self.split, copies)
        })
    }

    /// Looks at the shards as they all are at one moment.
    pub(super) fn snapshot<R>(&self, look: impl FnOnce(Tables<'_, C>) -> R) -> R {
        let guards: [_; MAX_SHARDS] =
            core::array::from_fn(|i| self.shards.get(i).map(|shard| unpoisoned(shard.0.read())));
        look(&guards.each_ref().map(|guard| guard.as_ref().map(|shard| &shard.part)))
    }

    /// The plain filter that would have grown to hold `tables`.
    pub(super) fn grown(&self, tables: Tables<'_, C>) -> Result<Whole> {
        grown_to_hold::<C>(self.whole(), sum(tables, C::len), sum(tables, C::weight))
    }

    /// The entries of `tables`, ascending, as the whole knows them.
    fn entries_of<'t>(&self, tables: Tables<'t, C>) -> impl Iterator<Item = C::Item> + use<'t, C> {
        let split = self.split;
        let global = move |(n, table): (usize, &&'t Store<C>)| {
            table.entries().items().map(move |entry| split.global(n, entry))
        };
        tables.iter().flatten().enumerate().flat_map(global)
    }

    pub(super) fn join(&self, tables: Tables<'_, C>) -> Result<Store<C>> {
        let ((config, slots), mut entries) =
            (self.grown(tables)?, Chunked(self.entries_of(tables)));
        Ok(Store { contents: write(&config, slots, &mut |chunk| Ok(entries.fill(chunk)))?, config })
    }

    pub fn to_plain(&self) -> Result<Store<C>> {
        self.snapshot(|tables| self.join(tables))
    }

    /// Sends the file of the plain filter to `sink`, without making that filter.
    pub fn write_file(&self, sink: &mut dyn Sink) -> Result<()>
    where
        C: Encode<'static>,
    {
        self.snapshot(|tables| {
            let sums = (sum(tables, C::len), sum(tables, C::total));
            write_entries::<C, _>(self.grown(tables)?, sums, || self.entries_of(tables), sink)
        })
    }

    /// The entries, ascending. Each shard is freed once it has been read.
    pub fn into_entries(self) -> impl Iterator<Item = C::Item> {
        let split = self.split;
        self.shards.into_iter().enumerate().flat_map(move |(n, shard)| {
            let entries = Entries::new(unpoisoned(shard.0.into_inner()).part.contents);
            entries.items().map(move |entry| split.global(n, entry))
        })
    }

    /// The sum of `measure` over the shards, at one moment.
    pub fn sum<N: iter::Sum>(&self, measure: impl Fn(&C) -> N) -> N {
        self.snapshot(|tables| sum(tables, measure))
    }

    pub fn capacity(&self) -> usize {
        self.snapshot(|tables| {
            self.grown(tables).map_or(0, |(config, _)| config.capacity).max(sum(tables, C::len))
        })
    }

    pub fn memory_bytes(&self) -> usize {
        self.sum(C::memory_bytes) + size_of_val(&self.shards[..])
    }

    pub fn validate(&self) -> Result<()> {
        self.snapshot(|tables| tables.iter().flatten().try_for_each(|table| table.validate()))
    }
}
