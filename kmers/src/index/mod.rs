//! Indexes: for each k-mer, the samples that have it.
//!
//! As in Mantis, each distinct set of samples is stored once, and a k-mer's "count" is the number of
//! its set. The commonest sets come first, since small counts take the fewest slots.

mod build;
mod list;
mod search;
mod sets;

pub use build::Index;
pub use search::search;

use crate::file::Mapped;
use anyhow::{Context, Result};
use list::List;
use std::ops::Range;

/// The part that an index has before its filter.
pub struct Lists<'f> {
    /// The samples' names.
    pub names: Vec<&'f str>,
    pub sets: List<'f>,
}

impl<'f> Lists<'f> {
    pub fn of(index: &'f Mapped) -> Result<Self> {
        let read = |mut bytes| {
            let (names, sets) = (List::take(&mut bytes)?, List::take(&mut bytes)?);
            let name = |number| str::from_utf8(names.get(number)?).ok();
            Some(Lists { names: (0..names.len()).map(name).collect::<Option<_>>()?, sets })
        };
        read(index.own()).with_context(|| index.damaged())
    }

    /// Passes on each stretch of samples of the k-mers with this count. `None` if the index is damaged.
    #[inline]
    fn visit(&self, count: u64, visit: impl FnMut(Range<usize>)) -> Option<()> {
        sets::decode(
            self.sets.get(count.checked_sub(1)?.try_into().ok()?)?,
            self.names.len(),
            visit,
        )
    }
}
