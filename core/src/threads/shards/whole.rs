//! A filter in shards as a whole: made from a plain one, joined again, and changed at one moment.

use super::{Shards, Whole};
use crate::batch::CACHED_KEYS;
use crate::contents::{Encode, Entries};
use crate::file::Sink;
use crate::store::{Growth, Input, Pass, Planned, Readable, grown_to_hold, write};
use crate::threads::locks::{Locks, Snapshot, lock};
use crate::threads::room::Room;
use crate::threads::split::{Split, cores, purses};
use crate::threads::tables::{divide, sum};
use crate::threads::{Rewrite, Sharing};
use crate::{Config, Contents, Fingerprinted, Parts, Result, Store, error};
use alloc::vec::Vec;
use core::sync::atomic::Ordering::Relaxed;
use rsqf_kernel::arch::Token;
use rsqf_kernel::{BLOCK_SLOTS, Source, with_room};

impl<C: Contents<'static>> Shards<C> {
    /// A filter that would be `whole`, with the entries of `table`, for a machine with so many `cores`.
    fn of_entries(whole: Whole, table: &dyn Readable<C::Item>, cores: usize) -> Result<Self> {
        // Asking for it all first refuses an impossible size before any shard has touched its pages.
        let (config, slots) = whole;
        let bytes = (slots / BLOCK_SLOTS) as u64 * config.geometry(slots).block_bytes();
        drop(core::hint::black_box(with_room::<u8>(bytes.try_into().unwrap_or(usize::MAX))?));

        let split = Split::of(&config, cores);
        Self::of_tables(whole, split, divide(whole, split, table)?)
    }

    fn of_tables(whole: Whole, split: Split, tables: Vec<Store<C>>) -> Result<Self> {
        let Config { seed, fingerprint_bits, max_capacity, .. } = whole.0;
        let len: usize = tables.iter().map(Store::len).sum();
        Ok(Shards {
            seed,
            split,
            // Grouping must give each shard some keys, and more where it has no cache misses to overlap.
            least_batch: split.shards() * if max_capacity <= CACHED_KEYS { 32 } else { 4 },
            tables: Locks::new(tables)?,
            room: Room::new(max_capacity - len, purses(split))?,
            whole: whole.into(),
            fingerprint_bits: fingerprint_bits.into(),
        })
    }

    /// The plain filter that would have grown to hold `snapshot`.
    fn grown(&self, snapshot: &Snapshot<'_, Store<C>>) -> Result<Whole> {
        grown_to_hold::<C>(self.whole(), snapshot.sum(C::len), snapshot.sum(C::weight))
    }

    fn join(&self, snapshot: &Snapshot<'_, Store<C>>) -> Result<Store<C>> {
        let ((config, slots), mut entries) = (self.grown(snapshot)?, snapshot.entries());
        Ok(Store { contents: write(&config, slots, &mut |chunk| Ok(entries.fill(chunk)))?, config })
    }

    /// Takes the settings that `change` makes of its own and its length. No table moves.
    pub fn reconfigure(&self, change: &dyn Fn(Config, usize) -> Result<Config>) -> Result<()> {
        let held = self.tables.hold();
        let (config, slots) = self.grown(&held)?;
        self.adopt(&held, (change(config, held.sum(C::len))?, slots), Vec::new());
        Ok(())
    }

    /// Becomes `whole`, with the `fresh` tables if there are any.
    fn adopt(&self, held: &Snapshot<'_, Store<C>>, whole: Whole, mut fresh: Vec<Store<C>>) {
        let (Config { max_capacity, fingerprint_bits, .. }, mut all) =
            (whole.0, held.swap(&mut fresh));
        for shard in all.iter_mut().flatten() {
            shard.config.max_capacity = self.split.share(max_capacity).max(shard.capacity());
        }
        self.room.reset(max_capacity - sum(&all, C::len));
        *lock(&self.whole) = whole;
        self.fingerprint_bits.store(fingerprint_bits, Relaxed);
    }

    /// The sum of `measure` over the shards, at one moment.
    pub fn sum<N: core::iter::Sum>(&self, measure: impl Fn(&C) -> N) -> N {
        sum(&self.tables.read_all(), measure)
    }

    /// The entries, ascending. Each shard is freed once it has been read.
    pub fn into_entries(self) -> impl Iterator<Item = C::Item> {
        let split = self.split;
        self.tables.into_tables().enumerate().flat_map(move |(n, shard)| {
            Entries::new(shard.contents).items().map(move |entry| split.global(n, entry))
        })
    }
}

impl<C: Encode<'static>> Sharing for Shards<C> {
    type Contents = C;

    fn empty(config: Config) -> Result<Self> {
        Self::of_entries((config, Store::<C>::first_size(&config)?), &Vec::new(), cores())
    }

    fn new(config: Config, input: Input<'_, C::Item>, cores: usize) -> Result<Self> {
        Self::of_entries((config, input.slots), input.table, cores)
    }

    fn config(&self) -> Config {
        self.whole().0
    }

    #[inline]
    fn seed(&self) -> u64 {
        self.seed
    }

    #[inline]
    fn fingerprint_bits(&self) -> u32 {
        self.fingerprint_bits.load(Relaxed)
    }

    fn len(&self) -> usize {
        self.sum(C::len)
    }

    fn capacity(&self) -> usize {
        let all = self.tables.read_all();
        let (len, weight) = (sum(&all, C::len), sum(&all, C::weight));
        grown_to_hold::<C>(self.whole(), len, weight).map_or(0, |grown| grown.0.capacity).max(len)
    }

    fn memory_bytes(&self) -> usize {
        self.sum(C::memory_bytes) + self.tables.memory_bytes() + self.room.memory_bytes()
    }

    fn validate(&self) -> Result<()> {
        self.tables.snapshot().validate()
    }

    fn empty_like(&self) -> Result<Self> {
        Self::empty(Config { capacity: 0, ..self.config() })
    }

    fn try_clone(&self) -> Result<Self> {
        let snapshot = self.tables.snapshot();
        Self::of_tables(self.whole(), self.split, snapshot.copies()?)
    }

    fn to_plain(&self) -> Result<Store<C>> {
        self.join(&self.tables.snapshot())
    }

    fn write_file(&self, sink: &mut dyn Sink) -> Result<()> {
        let snapshot = self.tables.snapshot();
        let replay = |take: Pass<'_, C::Item>| {
            let mut entries = snapshot.entries();
            take(&mut |chunk| Ok(entries.fill(chunk)))
        };
        let (config, slots) = self.grown(&snapshot)?;
        Planned::<C, _>::new(&config, slots, &replay)?.write_file(&config, sink)
    }

    fn rewrite(&self, change: Rewrite<'_, C>) -> Result<()> {
        let held = self.tables.hold();
        let mut plain = self.join(&held)?;
        change(&mut plain)?;
        // Only a merge with a file from elsewhere can bring fingerprints this short.
        let (whole, least) = ((plain.config, plain.size()), self.split.0 + 1);
        if whole.0.fingerprint_bits < least {
            return Err(error::invalid(
                "the resulting fingerprint_bits",
                whole.0.fingerprint_bits,
                format_args!("at least {least} in a filter of {} shards", self.tables.len()),
            ));
        }
        self.adopt(&held, whole, divide(whole, self.split, &plain)?);
        Ok(())
    }

    fn set_rate(&self, rate: f64) -> Result<()> {
        self.reconfigure(&|config, _| config.with_rate("rate", rate)?.checked())
    }

    /// It rewrites the tables only if the plain filter would.
    fn reserve(&self, additional: usize) -> Result<()> {
        let held = self.tables.hold();
        let [keys, weight] =
            [held.sum(C::len), held.sum(C::weight)].map(|now| now.saturating_add(additional));
        let (config, slots) = self.whole();
        if keys > config.max_capacity {
            return Err(config.full());
        } else if weight <= C::Growth::room(&config, slots) {
            lock(&self.whole).0 = config.holding(keys);
            return Ok(());
        }
        drop(held);
        self.rewrite(&mut |plain| plain.reserve(additional))
    }

    fn clear(&self) {
        let held = self.tables.hold();
        let mut all = held.write_all();
        all.iter_mut().flatten().for_each(|shard| shard.contents.clear());
        self.room.reset(self.config().max_capacity);
    }

    fn set_token(&self, token: Token) -> Result<()> {
        let held = self.tables.hold();
        lock(&self.whole).0.token = token;
        held.write_all().iter_mut().flatten().try_for_each(|shard| shard.set_token(token))
    }
}
