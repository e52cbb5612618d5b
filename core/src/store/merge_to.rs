//! A merge that goes straight to a file.

use super::merge::{Rule, config_of_sum, in_order};
use super::write::feed_new;
use super::{Input, Pass, Planned, Store};
use crate::contents::Encode;
use crate::file::Sink;
use crate::{Format, Result};
use rsqf_kernel::MAX_COPIES;

impl<'a, C: Encode<'a>> Store<C> {
    /// Sends the file of [`Self::merged`] to `sink`, without making the table.
    pub(crate) fn write_merged(
        all: &[Input<'_, C::Item>],
        (format, is_set): (&'static Format, bool),
        sink: &mut dyn Sink,
    ) -> Result<()> {
        let config = config_of_sum(all, format, is_set)?;
        let entries =
            |take: Pass<'_, C::Item>| feed_new(&config, MAX_COPIES, &mut in_order(all)?, take);
        let plan = |slots| Planned::<C, _>::new(&config, slots, &entries);
        let (planned, config) = Self::sized(config, config.capacity, all, Rule::Sum, plan)?;
        planned.write_file(&config, sink)
    }
}
