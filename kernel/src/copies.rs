//! The calls of a multiset of fingerprints, which both layouts have.

use crate::Obstacle;

/// Reading a multiset of fingerprints.
pub trait Lookups {
    /// Whether the fingerprint of `hash` is stored.
    fn contains(&self, hash: u64) -> bool;

    /// [`Self::contains`] for each hash, into the slice of equal length.
    fn contains_each(&self, hashes: &[u64], found: &mut [bool]);

    /// How many copies there are of the fingerprint of `hash`.
    fn count(&self, hash: u64) -> usize;
}

/// Changing one. The caller keeps its load within bounds.
pub trait Changes {
    /// Adds a copy of the fingerprint of `hash`.
    fn insert(&mut self, hash: u64) -> Result<(), Obstacle>;

    /// Inserts the hashes in order, up to the first obstacle. The length tells how many went in.
    fn insert_each(&mut self, hashes: &[u64]) -> Result<(), Obstacle>;

    /// Inserts each hash whose fingerprint is not stored, and moves the slice past those that are
    /// done. It stops at an obstacle, or at a new hash once there are `limit` copies.
    ///
    /// The new ones are also written to `added`, as far as that has room.
    fn insert_each_absent(
        &mut self,
        rest: &mut &[u64],
        limit: usize,
        added: &mut [u64],
    ) -> Result<(), Obstacle>;

    /// Removes one copy of the fingerprint of `hash`, if there is one.
    fn remove(&mut self, hash: u64) -> bool;

    /// [`Self::remove`] for each hash.
    fn remove_each(&mut self, hashes: &[u64]);
}
