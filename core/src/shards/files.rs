//! The file of a shared filter: that of its plain copy, which is never made.

use super::Shards;
use super::whole::grown_to_hold;
use crate::Filter;
use crate::contents::Spelled;
use crate::file::Sink;

impl<C: Spelled> Shards<Filter<C>> {
    /// Sends the file of one moment to `sink`.
    pub fn store<S: Sink>(&self, sink: S) -> Result<S::Output, S::Error> {
        self.snapshot(|parts| {
            let whole = grown_to_hold(self.whole(), parts)?;
            let contents = || parts.iter().flatten().map(|part| &part.contents);
            let (len, total) = (contents().map(C::len).sum(), contents().map(C::total).sum());
            whole.store_entries::<C, _, _>(len, total, || self.entries_of(parts), sink)
        })
    }
}
