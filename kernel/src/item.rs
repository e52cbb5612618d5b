//! What batches, merges and sorts work on: a hash, alone or with a count.

/// A hash, and how many times it occurs.
pub trait Item: Copy + Default + PartialEq + 'static {
    /// Whether it has a count of its own. Otherwise a hash occurs as often as it is repeated.
    const HAS_COUNT: bool;

    /// The hash, by which items are ordered.
    fn hash(self) -> u64;

    /// The count: 1 for a hash alone.
    fn count(self) -> u64;

    /// The same count, with another hash.
    fn with_hash(self, hash: u64) -> Self;

    /// The same hash, with another count if it has one.
    fn with_count(self, count: u64) -> Self;
}

impl Item for u64 {
    const HAS_COUNT: bool = false;

    #[inline(always)]
    fn hash(self) -> u64 {
        self
    }

    #[inline(always)]
    fn count(self) -> u64 {
        1
    }

    #[inline(always)]
    fn with_hash(self, hash: u64) -> Self {
        hash
    }

    #[inline(always)]
    fn with_count(self, _: u64) -> Self {
        self
    }
}

impl Item for (u64, u64) {
    const HAS_COUNT: bool = true;

    #[inline(always)]
    fn hash(self) -> u64 {
        self.0
    }

    #[inline(always)]
    fn count(self) -> u64 {
        self.1
    }

    #[inline(always)]
    fn with_hash(self, hash: u64) -> Self {
        (hash, self.1)
    }

    #[inline(always)]
    fn with_count(self, count: u64) -> Self {
        (self.0, count)
    }
}
