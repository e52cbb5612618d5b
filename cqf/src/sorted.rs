//! The file of an [`ExactCqf`](crate::ExactCqf), straight from its entries in order. **Internal:** public only for
//! the `kmers` crate, which needs this very version.

use crate::counters::Counters;
pub use rsqf_core::Mixer;
use rsqf_core::contents::{Encode, Encoding};
use rsqf_core::{Config, Format, file, store};
use rsqf_kernel::arch::Token;
use std::io::{Result, Write};

/// Writes the map whose entries are each `(hash, count)` under `mixer`, without making it.
///
/// Each call of `entries` must give the same ones: hashes that strictly ascend, and counts above 0.
pub fn write<I: Iterator<Item = (u64, u64)>>(
    mixer: Mixer,
    entries: impl Fn() -> I,
    mut writer: impl Write,
) -> Result<()> {
    // With wide remainders nearly every counter takes just three slots, so the first size fits.
    let (len, least_used, total) = entries().fold((0, 0, 0), |(len, used, total), (_, count)| {
        (len + 1, used + count.min(3) as usize, total + u128::from(count))
    });
    let config =
        Config { seed: mixer.seed, ..Config::new(Format::EXACT, mixer.bits, Token::fastest()) }
            .fitted(len);
    let slots = Counters::slots_for(Counters::summary(len, least_used, total).0, &config)?;
    file::to_writer(&mut writer, &|sink| {
        store::write_entries::<Counters, _>((config, slots), (len, total), &entries, sink)
    })
}
