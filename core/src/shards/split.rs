//! Which shard a hash belongs to, and how large the shards are.

use super::MAX_SHARDS;
use crate::Core;
use crate::Error;
use crate::sizing::{self, Plan};
use rsqf_kernel::{Geometry, Item};

/// What the plain filter would be, apart from its contents.
#[derive(Clone, Copy)]
pub struct Whole {
    pub geometry: Geometry,
    pub seed: u64,
    pub capacity: usize,
    pub max_capacity: usize,
}

impl Whole {
    pub fn planned(plan: Plan, name: &'static str) -> Result<Whole, Error> {
        let max_capacity = plan.max_capacity(name)?;
        let geometry = sizing::geometry_for(plan.capacity, plan.fingerprint_bits(max_capacity)?)?;
        Ok(Whole { geometry, seed: plan.seed, capacity: plan.capacity, max_capacity })
    }

    pub fn of(core: &Core<'_>) -> Whole {
        let Core { seed, capacity, max_capacity, .. } = *core;
        Whole { geometry: *core.table.geometry(), seed, capacity, max_capacity }
    }

    /// Enough shards that threads seldom meet, and few enough that each is worth its overhead.
    pub fn split(&self) -> Split {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let shards = (8 * cores).min(self.max_capacity >> 15).clamp(16, MAX_SHARDS);
        Split(shards.ilog2().min(self.geometry.fingerprint_bits() - 1))
    }
}

/// How many top bits of a hash pick the shard.
#[derive(Clone, Copy)]
pub struct Split(pub u32);

impl Split {
    pub fn shards(self) -> usize {
        1 << self.0
    }

    /// The shard of `hash`.
    #[inline]
    pub fn shard(self, hash: u64) -> usize {
        (hash >> 1 >> (63 - self.0)) as usize % MAX_SHARDS
    }

    /// `item` as its shard knows it.
    #[inline]
    pub fn local<I: Item>(self, item: I) -> I {
        item.with_hash(item.hash() << self.0)
    }

    /// The inverse of [`Self::local`].
    #[inline]
    pub fn global<I: Item>(self, shard: usize, item: I) -> I {
        item.with_hash((item.hash() | shard as u64).rotate_right(self.0))
    }

    /// One shard's share of `keys`, and four standard deviations more.
    pub fn share(self, keys: usize) -> usize {
        let mean = keys.div_ceil(self.shards());
        mean + 4 * mean.isqrt()
    }

    /// How many of `items` fall in each shard.
    #[inline]
    pub fn census(self, items: impl Iterator<Item: Item>) -> [usize; MAX_SHARDS] {
        let mut counts = [0; MAX_SHARDS];
        items.for_each(|item| counts[self.shard(item.hash())] += 1);
        counts
    }
}
