//! The two ways to keep a multiset of fingerprints, with a slot for each copy.

mod blocked;
pub(crate) mod blocked_file;
mod compact;

pub use blocked::Blocked;
#[cfg(feature = "std")]
pub(crate) use blocked::sizes_for;
pub use compact::{Compact, load_table};

use crate::store::ByKeys;
use crate::{Contents, Pause, Takes};
use rsqf_kernel::{Changes, Lookups, Obstacle};

/// A multiset of fingerprints.
pub trait Layout<'a>: Contents<'a, Item = u64, Growth = ByKeys> + Lookups + Changes {
    /// The memory of an empty filter for `keys`, unless that cannot be made.
    fn memory_for(keys: usize, fingerprint_bits: u32) -> Option<u64>;

    /// Adds one copy, if there are fewer than `limit`.
    #[inline(always)]
    fn add(&mut self, hash: u64, limit: usize) -> Result<(), Pause> {
        if self.len() < limit { Ok(self.insert(hash)?) } else { Err(Pause::Limit) }
    }

    /// [`Takes::add_each`] for the hashes that are not there yet. It says how many those were, and
    /// writes them to `added` as far as that has room.
    fn add_absent(
        &mut self,
        rest: &mut &[u64],
        limit: usize,
        added: &mut [u64],
    ) -> (usize, Result<(), Pause>) {
        let before = self.len();
        let outcome = match self.insert_each_absent(rest, limit, added) {
            Ok(()) if !rest.is_empty() => Err(Pause::Limit),
            outcome => outcome.map_err(Pause::from),
        };
        (self.len() - before, outcome)
    }
}

impl<'a, L: Layout<'a>> Takes<u64> for L {
    fn add_each(&mut self, rest: &mut &[u64], limit: usize) -> Result<(), Pause> {
        add_each(self, rest, limit, L::insert_each)
    }

    fn take_each(&mut self, hashes: &[u64]) {
        self.remove_each(hashes);
    }
}

/// [`Takes::add_each`] through `insert_each`, which stops at its first obstacle.
#[inline]
pub(crate) fn add_each<'a, L: Layout<'a>>(
    copies: &mut L,
    rest: &mut &[u64],
    limit: usize,
    insert_each: impl FnOnce(&mut L, &[u64]) -> Result<(), Obstacle>,
) -> Result<(), Pause> {
    let before = copies.len();
    let outcome = insert_each(copies, &rest[..rest.len().min(limit.saturating_sub(before))]);
    *rest = &rest[copies.len() - before..];
    outcome?;
    if rest.is_empty() { Ok(()) } else { Err(Pause::Limit) }
}
