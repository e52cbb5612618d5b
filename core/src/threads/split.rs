//! Which shard a hash belongs to, and how large the shards are.

use super::locks::MAX_SHARDS;
use crate::Config;
use rsqf_kernel::Item;
use std::sync::LazyLock;

/// The fewest shards, and the fewest keys that repay a further one's overhead.
const MIN_SHARDS: usize = 16;
const SHARD_KEYS: usize = 1 << 15;

/// The cores of this machine. Asking reads files, and allocates in a way that cannot fail softly.
pub fn cores() -> usize {
    static CORES: LazyLock<usize> =
        LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));
    *CORES
}

/// How many purses of room give each thread its own, as far as a filter of this size repays them.
pub fn purses(split: Split) -> usize {
    (4 * cores()).min(2 * split.shards())
}

/// How many top bits of a hash pick the shard.
#[derive(Clone, Copy)]
pub struct Split(pub u32);

impl Split {
    /// Enough shards that threads seldom meet, and few enough that each is worth its overhead.
    pub(super) fn of(whole: &Config, cores: usize) -> Split {
        // With no limit, a large capacity is the best guess of the keys. A small one says nothing.
        let sized = whole.is_unlimited() && whole.capacity >= 2 * SHARD_KEYS;
        let keys = if sized { whole.capacity } else { whole.max_capacity };
        const { assert!(MAX_SHARDS < 1 << crate::sizing::MIN_BITS) };
        let shards = (8 * cores).min(keys / SHARD_KEYS).clamp(MIN_SHARDS, MAX_SHARDS);
        Split(shards.ilog2().min(whole.fingerprint_bits - 1))
    }

    #[inline]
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
