//! The policy that keeps a range filter.

use crate::Error;
use crate::stored::{self, Summary};
use rsqf_range::BytesRangeFilter;
use slatedb::bytes::Bytes;
use slatedb::{Filter, FilterBuilder, FilterPolicy, FilterTarget, RowEntry};
use std::sync::Arc;

const NAME: &str = "rsqf.range";

/// Lets range scans, prefix scans and gets skip files, with a [`BytesRangeFilter`] of each file's
/// keys. Its name in files is `rsqf.range`.
///
/// It promises no rate: a bound that lies very near a key of a file does not skip that file. For
/// gets of such keys, add a [`PointPolicy`](crate::PointPolicy).
///
/// Building a filter keeps a copy of the file's distinct keys.
#[derive(Clone, Debug)]
pub struct RangePolicy {
    bits_per_key: f64,
}

impl RangePolicy {
    /// A policy whose filters take at most `bits_per_key` for each distinct key, plus 256 bytes, in
    /// memory. Files written with any budget can be read.
    ///
    /// Fails as [`BytesRangeFilter::from_keys`] does: for under 5 bits, say.
    pub fn new(bits_per_key: f64) -> Result<Self, Error> {
        // Now is the only time that a bad budget can be refused.
        BytesRangeFilter::from_keys::<&[u8]>(&[], bits_per_key)?;
        Ok(RangePolicy { bits_per_key })
    }
}

impl FilterPolicy for RangePolicy {
    fn name(&self) -> &str {
        NAME
    }

    fn builder(&self) -> Box<dyn FilterBuilder> {
        Box::new(Builder { bits_per_key: self.bits_per_key, keys: Vec::new() })
    }

    fn decode(&self, data: &[u8]) -> Arc<dyn Filter> {
        stored::filter(NAME, "decode", BytesRangeFilter::from_bytes(data))
    }

    fn estimate_size(&self, num_keys: usize) -> usize {
        stored::estimate(num_keys, self.bits_per_key)
    }

    fn supports_range_queries(&self) -> bool {
        true
    }

    /// `false`, although its filters answer them: SlateDB then passes a prefix scan as a range,
    /// which keeps the scan's bounds within the prefix.
    fn supports_prefix_queries(&self) -> bool {
        false
    }
}

impl Summary for BytesRangeFilter {
    fn may_match(&self, target: &FilterTarget) -> bool {
        match target {
            FilterTarget::Point(key) => self.may_contain::<Bytes>(key..=key),
            FilterTarget::Prefix(prefix) => self.may_contain_prefix(prefix),
            FilterTarget::Range { lower, upper } => {
                self.may_contain::<Bytes>((lower.as_ref(), upper.as_ref()))
            }
        }
    }

    fn bytes(&self) -> Result<Vec<u8>, Error> {
        self.try_to_bytes()
    }

    fn memory_bytes(&self) -> usize {
        BytesRangeFilter::memory_bytes(self)
    }
}

struct Builder {
    bits_per_key: f64,
    /// Copies, since an entry's key may hold on to a whole block or write batch.
    keys: Vec<Box<[u8]>>,
}

impl FilterBuilder for Builder {
    fn add_entry(&mut self, entry: &RowEntry) {
        // Entries come in key order, so the versions of a key are together.
        if self.keys.last().is_none_or(|last| **last != *entry.key) {
            self.keys.push(entry.key[..].into());
        }
    }

    fn build(&mut self) -> Arc<dyn Filter> {
        let keys = std::mem::take(&mut self.keys);
        stored::filter(NAME, "build", BytesRangeFilter::from_keys(&keys, self.bits_per_key))
    }
}
