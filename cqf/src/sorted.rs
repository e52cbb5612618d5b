//! The file of an [`ExactCqf`], straight from its entries in order. **Internal:** public only for
//! the `kmers` crate, which needs this very version.

use crate::ExactCqf;
use crate::counters::Counters;
pub use crate::mixer::Mixer;
use rsqf_core::stream::ToWriter;
use rsqf_core::{Outline, Owned, Spelled};
use std::io::{Result, Write};

/// Writes the map whose entries are each `(hash, count)` under `mixer`, without making it.
///
/// Each call of `entries` must give the same ones: hashes that strictly ascend, and counts above 0.
pub fn write<I: Iterator<Item = (u64, u64)>>(
    mixer: Mixer,
    entries: impl Fn() -> I,
    writer: impl Write,
) -> Result<()> {
    // With wide remainders nearly every counter takes just three slots, so the first size fits.
    let (len, least_used, total) = entries().fold((0, 0, 0), |(len, used, total), (_, count)| {
        (len + 1, used + count.min(3) as usize, total + u128::from(count))
    });
    let outline = ExactCqf::builder(mixer.bits, len).seed(mixer.seed).0.outline::<Counters>()?;
    let slots = Counters::slots_for(Counters::summary(len, least_used, total).0, mixer.bits)?;
    Outline { slots, ..outline }.store_entries::<Counters, _, _>(
        len,
        total,
        entries,
        ToWriter(writer),
    )
}
