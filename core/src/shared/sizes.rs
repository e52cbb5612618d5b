//! Changing the size of a filter in shards. Readers of the blocked layout hold no lock, so its table
//! can never be replaced.

use super::Shared;
use crate::contents::Encode;
use crate::filter::ByKey;
use crate::threads::{Shards, Sharing};
use crate::{Result, Store};

/// Changing its size.
impl<K, C: Encode<'static>, M> Shared<K, Shards<C>, M> {
    /// Lets the filter grow by itself to `max_capacity` keys and no further. Fails past the promised
    /// rate, or if it has more keys.
    pub fn set_max_capacity(&self, max_capacity: usize) -> Result<()> {
        self.data.reconfigure(&|config, len| config.with_max(max_capacity, len))
    }

    /// Sizes the table for `capacity` keys in all. Fails past the promised rate, or if it has more keys.
    pub fn resize(&self, capacity: usize) -> Result<()> {
        self.data.rewrite(&mut |plain| plain.resize(capacity))
    }

    /// Takes the least memory that holds the contents. It keeps its maximum, and so can grow again.
    pub fn shrink_to_fit(&self) -> Result<()> {
        self.data.rewrite(&mut Store::shrink_to_fit)
    }
}

/// Taking a higher rate.
impl<X, C: Encode<'static>, M> Shared<ByKey<X>, Shards<C>, M> {
    /// Makes this the promised rate, and takes the least memory that keeps it. That leaves the filter full.
    pub fn shrink_to_rate(&self, false_positive_rate: f64) -> Result<()> {
        self.data.rewrite(&mut |plain| plain.shrink_to_rate(false_positive_rate))
    }
}
