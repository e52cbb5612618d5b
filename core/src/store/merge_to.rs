//! A merge that goes straight to a file.

use super::merge::{Rule, config_of_sum, in_order};
use super::unwritten::Replay;
use super::write::{Written, feed_new};
use super::{Input, Pass, Planned, Store};
use crate::contents::Encode;
use crate::file::Sink;
use crate::{Config, Contents, Format, Result};
use rsqf_kernel::MAX_COPIES;

/// Contents whose file can be written with no table in memory, as all can.
pub trait Plans<'a>: Contents<'a> {
    type Plan<'r>: Plan<'r, Self::Item>;
}

/// A fresh table that is known only by its sizes and its entries.
pub trait Plan<'r, I>: Written {
    /// What [`write`](super::write()) would make of the same entries.
    fn new(config: &Config, slots: usize, entries: Replay<'r, I>) -> Result<Self>;

    fn write_file(&self, config: &Config, sink: &mut dyn Sink) -> Result<()>;
}

impl<'a, C: Encode<'a>> Plans<'a> for C {
    type Plan<'r> = Planned<'r, C, C::Item>;
}

impl<'r, 'a, C: Encode<'a>> Plan<'r, C::Item> for Planned<'r, C, C::Item> {
    fn new(config: &Config, slots: usize, entries: Replay<'r, C::Item>) -> Result<Self> {
        Planned::new(config, slots, entries)
    }

    fn write_file(&self, config: &Config, sink: &mut dyn Sink) -> Result<()> {
        Planned::write_file(self, config, sink)
    }
}

impl<'a, C: Plans<'a>> Store<C> {
    /// Sends the file of [`Self::merged`] to `sink`, without making the table.
    pub(crate) fn write_merged(
        all: &[Input<'_, C::Item>],
        (format, is_set): (&'static Format, bool),
        sink: &mut dyn Sink,
    ) -> Result<()> {
        let config = config_of_sum(all, format, is_set)?;
        let entries =
            |take: Pass<'_, C::Item>| feed_new(&config, MAX_COPIES, &mut in_order(all)?, take);
        let plan = |slots| C::Plan::new(&config, slots, &entries);
        let (planned, config) = Self::sized(config, config.capacity, all, Rule::Sum, plan)?;
        planned.write_file(&config, sink)
    }
}
