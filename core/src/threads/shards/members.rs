//! The calls on keys of a membership filter in shards.

use super::Shards;
use crate::batch::Batch;
use crate::contents::Encode;
use crate::threads::SharedMembers;
use crate::{Layout, Result};

impl<L: Layout<'static> + Encode<'static>> SharedMembers for Shards<L> {
    #[inline]
    fn contains(&self, hash: u64) -> bool {
        self.read(hash, L::contains)
    }

    fn count(&self, hash: u64) -> usize {
        self.read(hash, L::count)
    }

    #[inline]
    fn insert(&self, hash: u64) -> Result<()> {
        self.change(hash, L::add)
    }

    #[inline]
    fn insert_new(&self, hash: u64) -> Result<bool> {
        self.change(hash, |set, hash, limit| match set.contains(hash) {
            true => Ok(false),
            false => set.add(hash, limit).map(|()| true),
        })
    }

    #[inline]
    fn remove(&self, hash: u64) -> bool {
        self.shrink(hash, L::remove)
    }

    #[inline]
    fn is_few(&self, len: usize) -> bool {
        self.is_few(len)
    }

    fn contains_batch(&self, batch: &dyn Batch<u64>, found: &mut [bool]) {
        self.read_batch(batch, found, L::contains_each);
    }

    fn insert_batch(&self, batch: &dyn Batch<u64>) -> Result<()> {
        self.add_batch(batch)
    }

    fn insert_new_batch(&self, batch: &dyn Batch<u64>, new: &mut [bool]) -> Result<usize> {
        self.add_absent(batch, new)
    }

    fn remove_batch(&self, batch: &dyn Batch<u64>) -> usize {
        self.take_batch(batch)
    }
}
