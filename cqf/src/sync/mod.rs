//! The counting filters that many threads share, and what they do alike on their shards.

mod approximate;
mod exact;

pub use approximate::SyncCqf;
pub use exact::SyncExactCqf;

use crate::Error;
use crate::counters::{Change, Counters};
use rsqf_core::file::Kind;
use rsqf_core::shards::{Part, Shard, Shards, Whole};
use rsqf_core::{Core, sizing};
use rsqf_kernel::{Chunked, Source};

type Counting = Shards<Counters<'static>>;

impl Part for Counters<'static> {
    fn core(&self) -> &Core<'static> {
        &self.core
    }
}

/// Empty shards for a filter that would be `whole`.
fn empty(whole: Whole, kind: Kind) -> Result<Counting, Error> {
    let geometry = sizing::geometry_for(0, whole.geometry.fingerprint_bits())?;
    let core = Core::empty(geometry, whole.seed, whole.capacity, whole.max_capacity)?;
    split(whole, &Counters::new(core, kind, 0, 0))
}

/// Shards that hold the contents of `plain`.
fn split(whole: Whole, plain: &Counters<'_>) -> Result<Counting, Error> {
    let split = whole.split();
    let bits = whole.geometry.fingerprint_bits() - split.0;
    let lens = split.census(plain.entries().items());
    let mut entries = plain.entries().items();
    Shards::new(whole, split, |number| {
        let room = split.share(sizing::load_limit(whole.geometry.slots()));
        let (start, len) = (entries.clone(), lens[number]);
        entries.by_ref().take(len).for_each(drop);
        let source = || Ok(Chunked(start.clone().take(len).map(|entry| split.local(entry))));
        let mut part = plain.size(sizing::geometry_for(room.max(len), bits)?).write(source)?;
        (part.foreseen, part.hot.forbidden) = (split.share(plain.foreseen), true);
        Ok(part)
    })
}

/// One table with the contents of all the shards at one moment.
fn join(shards: &Counting) -> Result<Counters<'static>, Error> {
    let (whole, split) = (shards.whole, shards.split);
    shards.snapshot(|guards| {
        let parts = || guards.iter().flatten().map(|shard| &shard.part);
        let mut size = parts().next().expect("there is a shard").size(whole.geometry);
        let weight = parts().map(Counters::weight).sum();
        if weight > sizing::load_limit(whole.geometry.slots()) {
            size.geometry = sizing::geometry_for(weight, whole.geometry.fingerprint_bits())?;
        }
        let mut joined = size.write(|| {
            let entries = parts().enumerate().flat_map(|(n, part)| {
                part.entries().items().map(move |entry| split.global(n, entry))
            });
            Ok(Chunked(entries))
        })?;
        joined.set_capacities(whole.capacity, whole.max_capacity);
        Ok(joined)
    })
}

/// The shard's counters, allowed as many keys as its quota.
#[inline]
fn limited<'s>(shard: &'s mut Shard<Counters<'static>>) -> &'s mut Counters<'static> {
    if shard.part.core.max_capacity != shard.quota {
        shard.part.set_max_capacity(shard.quota);
    }
    &mut shard.part
}

fn add(shards: &Counting, hash: u64, n: u64) -> Result<u64, Error> {
    shards.write(hash, |shard, hash| limited(shard).add(hash, n))
}

fn set(shards: &Counting, hash: u64, n: u64) -> Result<(), Error> {
    shards.write(hash, |shard, hash| limited(shard).change(hash, Change::Set(n)).map(drop))
}

fn remove_each(part: &mut Counters<'static>, hashes: &[u64]) {
    part.remove_all(hashes, |&hash| hash);
}

fn add_batch<K>(
    shards: &Counting,
    keys: &[K],
    hash: impl Fn(&K) -> u64 + Copy,
) -> Result<(), Error> {
    let prepare = |keys: &[K], pairs: &mut [(u64, u64)]| sum_repeats(keys.iter().map(hash), pairs);
    let share = shards.split.share(keys.len());
    shards.write_batch(keys, hash, prepare, |shard, rest| {
        let part = limited(shard);
        part.foreseeing(part.core.len + share, |part| part.add_until_error(rest))
    })
}

/// Writes `hashes` as `(hash, count)` pairs, and says how many. Those that repeat soon are summed
/// before any lock is taken, so a hot key holds its shard no longer than a cold one.
#[inline]
fn sum_repeats(hashes: impl ExactSizeIterator<Item = u64>, pairs: &mut [(u64, u64)]) -> usize {
    const RECENT_BITS: u32 = 11;
    // Where each recent hash's pair is. A stale entry does no harm, since the hash is compared.
    let mut recent = [0u16; 1 << RECENT_BITS];
    let mut len = 0;
    debug_assert!(hashes.len() <= 1 << u16::BITS);
    for hash in hashes {
        let recent = &mut recent[(hash >> (64 - RECENT_BITS)) as usize];
        pairs[len] = (hash, 0);
        let at = core::hint::select_unpredictable(
            pairs[usize::from(*recent)].0 == hash,
            usize::from(*recent),
            len,
        );
        pairs[at].1 += 1;
        (*recent, len) = (at as u16, len + usize::from(at == len));
    }
    len
}

/// The calls that are the same for approximate and exact counts.
macro_rules! counting_calls {
    () => {
        /// The number of fingerprints with a count above 0, at one moment. It takes every lock.
        pub fn distinct(&self) -> usize {
            self.shards.len()
        }

        /// The sum of all counts, at one moment. It takes every lock.
        pub fn total(&self) -> u128 {
            self.shards.sum(|part| part.total)
        }

        /// How many distinct keys the filter is sized for. It takes every lock.
        pub fn capacity(&self) -> usize {
            self.shards.whole.capacity.max(self.distinct())
        }

        rsqf_core::__sync_calls!();
    };
}

use counting_calls;
