//! The file of an exact filter, from a caller's entries. Nothing about those is taken on trust.

use super::{Pass, Planned};
use crate::contents::Counting;
use crate::file::Sink;
use crate::{Config, Format, Mixer, Result, error, sizing};
use rsqf_kernel::arch::Token;
use rsqf_kernel::{CHUNK, Source};

/// What one pass over the entries has seen so far.
#[derive(Default, PartialEq)]
struct Seen {
    last: Option<u64>,
    /// The entries whose count is above 0.
    len: usize,
    /// The slots that they take if remainders are wide, so that no counter needs over three.
    least_used: usize,
    /// Tells a pass that gave other entries.
    digest: u64,
}

impl Seen {
    fn add(&mut self, entries: &[(u64, u64)], mask: u64) -> Result<()> {
        let Some(&(first, _)) = entries.first() else { return Ok(()) };
        let Seen { last, mut len, mut least_used, mut digest } = *self;
        let (mut before, mut descents, mut bits) = (last.unwrap_or(first), 0, 0);
        for &(hash, count) in entries {
            (before, descents, bits) = (hash, descents + usize::from(hash <= before), bits | hash);
            (len, least_used) = (len + usize::from(count > 0), least_used + count.min(3) as usize);
            digest = digest.rotate_left(7).wrapping_add(hash ^ count);
        }
        if descents > usize::from(last.is_none()) || bits & !mask != 0 {
            let expected = "hashes from `order`, ascending and with no repeats";
            return Err(error::invalid("pairs", "out of order", expected));
        }
        *self = Seen { last: Some(before), len, least_used, digest };
        Ok(())
    }
}

/// Sends to `sink` the file of what each call of `entries` gives.
pub(crate) fn write_sorted<C: Counting<'static>, S: Source<Item = (u64, u64)>>(
    Mixer { bits, seed }: Mixer,
    entries: impl Fn() -> S,
    sink: &mut dyn Sink,
) -> Result<()> {
    let config = Config { seed, ..Config::new(Format::EXACT, bits, Token::fastest()) };
    let pass = |take: Pass<'_, (u64, u64)>| {
        let (mut source, mut seen) = (entries(), Seen::default());
        take(&mut |chunk| {
            let len = source.fill(chunk);
            seen.add(&chunk[..len], config.mask()).map(|()| len)
        })
        .map(|()| seen)
    };
    let first = pass(&mut |feed| {
        let mut chunk = [(0, 0); CHUNK];
        while feed(&mut chunk)? > 0 {}
        Ok(())
    })?;
    let again = |take: Pass<'_, (u64, u64)>| match pass(take)? {
        seen if seen == first => Ok(()),
        _ => Err(error::invalid("pairs", "different in a later call", "the same in each")),
    };
    sizing::check_capacity("the number of pairs", first.len, 0, "")?;
    let config = config.fitted(first.len);
    let slots = C::slots_for(C::summary(first.len, first.least_used, 0).0, &config)?;
    Planned::<C, _>::new(&config, slots, &again)?.write_file(&config, sink)
}
