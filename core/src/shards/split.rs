//! Which shard a hash belongs to, and how large the shards are.

use super::MAX_SHARDS;
use crate::Outline;
use rsqf_kernel::Item;

/// How many top bits of a hash pick the shard.
#[derive(Clone, Copy)]
pub struct Split(pub u32);

impl Split {
    /// Enough shards that threads seldom meet, and few enough that each is worth its overhead.
    pub(super) fn of(whole: &Outline) -> Split {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let shards = (8 * cores).min(whole.terms.max_capacity >> 15).clamp(16, MAX_SHARDS);
        Split(shards.ilog2().min(whole.blank.fingerprint_bits - 1))
    }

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
