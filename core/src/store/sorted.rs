//! The file of an exact filter, from a caller's entries. Nothing about those is taken on trust.

use super::{Pass, Planned};
use crate::contents::Counting;
use crate::file::Sink;
use crate::{Config, Format, KeyHash, Mixer, Result, error, sizing};
use core::num::Wrapping;
use rsqf_kernel::CHUNK;
use rsqf_kernel::arch::Token;

/// What the first pass learns of the entries.
#[derive(Default)]
struct Survey {
    last: Option<u64>,
    /// The entries whose count is above 0.
    len: usize,
    /// The slots that they take if remainders are wide, so that no counter needs over three.
    least_used: usize,
}

impl Survey {
    fn add(&mut self, entries: &[(u64, u64)], mask: u64) -> Result<()> {
        let Some(&(first, _)) = entries.first() else { return Ok(()) };
        let Survey { last, mut len, mut least_used } = *self;
        let (mut before, mut descents, mut bits) = (last.unwrap_or(first), 0, 0);
        for &(hash, count) in entries {
            (before, descents, bits) = (hash, descents + usize::from(hash <= before), bits | hash);
            (len, least_used) = (len + usize::from(count > 0), least_used + count.min(3) as usize);
        }
        if descents > usize::from(last.is_none()) || bits & !mask != 0 {
            let expected = "hashes from `order`, ascending and with no repeats";
            return Err(error::invalid("pieces", "out of order", expected));
        }
        *self = Survey { last: Some(before), len, least_used };
        Ok(())
    }
}

/// One pass over the pieces.
struct Reading<I: Iterator> {
    pieces: I,
    /// The latest, and how much of it has been read.
    piece: Option<(I::Item, usize)>,
    /// Fletcher's checksum of the hashes and of the counts, which tells a pass that gave other entries.
    digest: [Wrapping<u64>; 4],
}

impl<I: Iterator<Item: AsRef<[(KeyHash, u64)]>>> Reading<I> {
    fn fill(&mut self, chunk: &mut [(u64, u64); CHUNK]) -> usize {
        let (mut len, [mut hashes, mut counts, mut of_hashes, mut of_counts]) = (0, self.digest);
        while len < CHUNK
            && let Some((piece, read)) =
                self.piece.take().or_else(|| Some((self.pieces.next()?, 0)))
        {
            let rest = &piece.as_ref()[read..];
            let taken = rest.len().min(CHUNK - len);
            for (entry, &(hash, count)) in chunk[len..].iter_mut().zip(rest) {
                *entry = (hash.to_bits(), count);
                (hashes, counts) = (hashes + Wrapping(entry.0), counts + Wrapping(count));
                (of_hashes, of_counts) = (of_hashes + hashes, of_counts + counts);
            }
            len += taken;
            self.piece = (taken < rest.len()).then_some((piece, read + taken));
        }
        self.digest = [hashes, counts, of_hashes, of_counts];
        len
    }
}

/// Sends to `sink` the file of what each call of `pieces` gives.
pub(crate) fn write_sorted<C: Counting<'static>, I: Iterator<Item: AsRef<[(KeyHash, u64)]>>>(
    Mixer { bits, seed }: Mixer,
    pieces: impl Fn() -> I,
    sink: &mut dyn Sink,
) -> Result<()> {
    let config = Config { seed, ..Config::new(Format::EXACT, bits, Token::fastest()) };
    let pass = |take: Pass<'_, (u64, u64)>| {
        let mut reading = Reading { pieces: pieces(), piece: None, digest: Default::default() };
        take(&mut |chunk| Ok(reading.fill(chunk))).map(|()| reading.digest)
    };
    let mut first = Survey::default();
    let digest = pass(&mut |feed| {
        let mut chunk = [(0, 0); CHUNK];
        while let len @ 1.. = feed(&mut chunk)? {
            first.add(&chunk[..len], config.mask())?;
        }
        Ok(())
    })?;
    let again = |take: Pass<'_, (u64, u64)>| match pass(take)? == digest {
        true => Ok(()),
        false => Err(error::invalid("pieces", "different in a later call", "the same in each")),
    };
    sizing::check_capacity("the number of pairs", first.len, 0, "")?;
    let config = config.fitted(first.len);
    let slots = C::slots_for(C::summary(first.len, first.least_used, 0).0, &config)?;
    Planned::<C, _>::new(&config, slots, &again)?.write_file(&config, sink)
}
