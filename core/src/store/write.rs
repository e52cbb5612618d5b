//! Writing a fresh table from entries in order. Growth, merges and bulk builds all end here.

use super::{Growth, Store};
use crate::contents::{Entries, Feed, Slots};
use crate::values::Packer;
use crate::{Config, Contents, Error, Result, sizing};
use rsqf_kernel::{Folded, Item, Source};

/// Stands for no limit on the copies of a key. A filter that is only rewritten may be from a file,
/// and those may have any number.
pub const NO_LIMIT: usize = usize::MAX;

/// Contents with all that `feed` gives: in `slots`, or in a larger table if they overload that.
///
/// A counter's length depends on the table's size, so the size needed shows only afterwards.
pub fn write<'a, C: Contents<'a>>(
    config: &Config,
    slots: usize,
    feed: Feed<'_, C::Item>,
) -> Result<C> {
    let mut contents = C::write(config, slots, feed)?;
    while contents.weight() > sizing::load_limit(contents.slots().size()) {
        let slots = C::slots_for(sizing::padded(contents.weight()), config)?;
        let mut entries = Entries::new(contents);
        contents = C::write(config, slots, &mut |chunk| Ok(entries.fill(chunk)))?;
    }
    Ok(contents)
}

/// The same entries in a table of `slots`, or more. Its callers share one copy.
#[inline(never)]
pub(super) fn moved<'a, C: Contents<'a>>(contents: &C, config: &Config, slots: usize) -> Result<C> {
    let mut entries = Entries::new(contents.lend());
    write(config, slots, &mut |chunk| Ok(entries.fill(chunk)))
}

/// A fresh table, in memory or [not](super::Planned), as those who choose its size see it.
pub trait Written: Sized {
    fn entry_count(&self) -> usize;

    fn weight(&self) -> usize;

    fn size(&self) -> usize;

    fn is_crowded(&self) -> Result<bool>;

    /// The same entries in a table of `slots`, or more.
    fn moved(&self, config: &Config, slots: usize) -> Result<Self>;

    /// Doubles it until it is not crowded, or has the `most` slots.
    ///
    /// Fingerprints from a part of their range need the slots that the whole range had.
    fn spread(mut self, config: &Config, most: usize) -> Result<Self> {
        while self.size() < most && self.is_crowded()? {
            self = self.moved(config, self.size().saturating_mul(2).min(most))?;
        }
        Ok(self)
    }
}

impl<'a, C: Contents<'a>> Written for Store<C> {
    fn entry_count(&self) -> usize {
        self.contents.len()
    }

    fn weight(&self) -> usize {
        self.contents.weight()
    }

    fn size(&self) -> usize {
        Store::size(self)
    }

    fn is_crowded(&self) -> Result<bool> {
        Ok(self.contents.slots().is_crowded())
    }

    fn moved(&self, config: &Config, slots: usize) -> Result<Self> {
        Ok(Store { contents: moved(&self.contents, config, slots)?, config: *config })
    }
}

/// [`write`] for the entries of any [`Input`](super::Input), or of a bulk build, whose fingerprints may
/// be longer than they are to be. A set keeps one copy of each, and other filters refuse over `limit`.
pub fn write_new<'a, C: Contents<'a>>(
    config: &Config,
    slots: usize,
    limit: usize,
    source: &mut dyn Source<Item = C::Item>,
) -> Result<C> {
    feed_new(config, limit, source, |feed| write(config, slots, feed))
}

/// Runs `take` on the entries that [`write_new`] writes.
pub(super) fn feed_new<I: Item, T>(
    config: &Config,
    limit: usize,
    source: &mut dyn Source<Item = I>,
    take: impl FnOnce(Feed<'_, I>) -> Result<T>,
) -> Result<T> {
    let mut folded;
    let source: &mut dyn Source<Item = I> = if !I::HAS_COUNT && config.is_set {
        folded = Folded::new(source, config.fingerprint_bits, u64::max);
        &mut folded
    } else {
        source
    };
    let (mut packer, mut copies) = (Packer::new(config), Copies::default());
    take(&mut |chunk| {
        if I::HAS_COUNT {
            return Ok(source.fill(chunk));
        }
        let len =
            if config.value_bits > 0 { packer.fill(source, chunk)? } else { source.fill(chunk) };
        match copies.count(&chunk[..len], config.mask()) {
            copies if copies > limit => Err(Error::TooManyCopies { limit }),
            _ => Ok(len),
        }
    })
}

/// The last fingerprint so far, and its copies.
#[derive(Default)]
struct Copies {
    fingerprint: u64,
    count: usize,
}

impl Copies {
    /// Takes the next `chunk`, and says how many copies that fingerprint has by now. A chunk is shorter
    /// than the limit, so only one that goes on from the chunk before can pass it.
    fn count(&mut self, chunk: &[impl Item], mask: u64) -> usize {
        let count =
            self.count + chunk.partition_point(|item| item.hash() & mask == self.fingerprint);
        if let Some(last) = chunk.last().map(|item| item.hash() & mask) {
            let at_end = chunk.len() - chunk.partition_point(|item| item.hash() & mask < last);
            self.count = if last == self.fingerprint { count } else { at_end };
            self.fingerprint = last;
        }
        count
    }
}

/// The size for the entries of `source` and new ones up to the capacity. It depends on nothing else.
///
/// A counter's length depends on the table's size, so this tries sizes from the smallest up.
pub fn slots_to_fit<'a, C: Contents<'a>, S: Source<Item = C::Item>>(
    config: &Config,
    mut source: impl FnMut() -> S,
) -> Result<usize> {
    let (mut slots, mut is_first) = (C::slots_for(0, config)?, true);
    loop {
        let [len, weight] = C::weigh(config.geometry(slots), &mut source())?;
        let needed = weight + C::Growth::most_entries(config, config.capacity).saturating_sub(len);
        if needed <= sizing::load_limit(slots) {
            return Ok(slots);
        }
        slots = C::slots_for(if is_first { needed } else { sizing::padded(needed) }, config)?;
        is_first = false;
    }
}
