//! A filter as SlateDB holds it, and what stands in for one that cannot be had.

use crate::Error;
use slatedb::bytes::BufMut;
use slatedb::{Filter, FilterQuery, FilterTarget};
use std::sync::Arc;

/// What a policy keeps of one file's keys.
pub(crate) trait Summary: Send + Sync + 'static {
    /// `true` too for a kind of target that it knows nothing about.
    fn may_match(&self, target: &FilterTarget) -> bool;
    fn bytes(&self) -> Result<Vec<u8>, Error>;
    fn memory_bytes(&self) -> usize;
}

/// `None` answers "maybe" to everything. It is stored as no bytes, which decode to `None` again.
struct Stored<S>(Option<Arc<S>>);

/// The filter for a summary. A failure to `verb` it is logged under the policy's `name`.
pub(crate) fn filter<S: Summary>(
    name: &str,
    verb: &str,
    summary: Result<S, Error>,
) -> Arc<dyn Filter> {
    let summary = summary.inspect_err(|error| {
        log::warn!("cannot {verb} a filter of policy {name}, so it will skip no read: {error}");
    });
    Arc::new(Stored(summary.ok().map(Arc::new)))
}

/// About how many bytes a filter of `keys` takes in a file.
pub(crate) fn estimate(keys: usize, bits_per_key: f64) -> usize {
    const HEADER_AND_FIRST_BLOCK: f64 = 256.0;
    (keys as f64 * bits_per_key / 8.0 + HEADER_AND_FIRST_BLOCK) as usize
}

impl<S: Summary> Filter for Stored<S> {
    fn might_match(&self, query: &FilterQuery) -> bool {
        self.0.as_ref().is_none_or(|summary| summary.may_match(&query.target))
    }

    fn encode(&self, writer: &mut dyn BufMut) {
        match self.0.as_deref().map(S::bytes) {
            Some(Ok(bytes)) => writer.put_slice(&bytes),
            Some(Err(error)) => log::warn!("cannot store a filter, so it is left out: {error}"),
            None => {}
        }
    }

    fn size(&self) -> usize {
        self.0.as_deref().map_or(0, S::memory_bytes)
    }

    /// A summary borrows from no larger buffer, so there is nothing to give back.
    fn clamp_allocated_size(&self) -> Arc<dyn Filter> {
        Arc::new(Stored(self.0.clone()))
    }
}
