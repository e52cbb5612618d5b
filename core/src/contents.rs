//! What a filter keeps in its table. [`Store`](crate::Store) does the rest, for any contents.

use crate::batch::{PIECE, with_buffer};
use crate::file::{Body, Fields, Sink};
use crate::store::Growth;
use crate::{Config, Error, Format, Result, sizing};
use rsqf_kernel::arch::{Reuse, Token};
use rsqf_kernel::{CHUNK, Geometry, Item, MAX_COPIES, Obstacle, OutOfMemory};
use rsqf_kernel::{Extent, Place, Put, Source, Table};

/// Fills a chunk with the next entries for a table, ascending, and says how many. 0 means the end.
pub type Feed<'f, I> = &'f mut dyn FnMut(&mut [I; CHUNK]) -> Result<usize>;

/// A way to keep entries in slots: what is known of it with no table at hand.
pub trait Encoding: Sized {
    /// The same contents, over bytes that live for `'b`.
    type At<'b>: Contents<'b, Item = Self::Item> + 'b;
    /// An entry: a hash, alone or with a count.
    type Item: Item;
    /// A position among the entries.
    type Reader;
    /// What decides the size of its table.
    type Growth: Growth;

    const FORMAT: &'static Format;

    /// The size of the smallest table for this weight.
    fn slots_for(weight: usize, config: &Config) -> Result<usize> {
        Ok(sizing::geometry_for(weight, config.table_bits())?.slots())
    }

    /// How many entries `source` would make in a table of this size, and their weight. It may leave
    /// out those that weigh one slot each.
    fn weigh(_: Geometry, _source: &mut dyn Source<Item = Self::Item>) -> Result<[usize; 2]> {
        Ok([0, 0])
    }

    /// A table of `slots` with all that `feed` gives, even if that overloads it.
    fn write(config: &Config, slots: usize, feed: Feed<'_, Self::Item>) -> Result<Self>;
}

/// Entries in a table whose bytes live for `'a`.
///
/// Until they pass [`Self::validate`] the bytes may hold anything, and no read may panic or hang.
/// Only contents that own their bytes are changed, and those are always valid.
pub trait Contents<'a>: Encoding {
    /// The `len` entries of a file, whose header has the size in `geometry` and then these `fields`.
    fn load(
        geometry: Geometry,
        len: usize,
        fields: Fields<'_>,
        body: &mut Body<'_, 'a>,
    ) -> Result<Self>;

    /// Those fields.
    fn fields(&self) -> impl AsRef<[u8]>;

    /// Checks every invariant.
    fn validate(&self) -> Result<()>;

    fn slots(&self) -> &impl Slots;

    /// The number of entries, which is what a capacity limits.
    fn len(&self) -> usize;

    /// The load that they put on the table, in slots.
    fn weight(&self) -> usize {
        self.len()
    }

    fn memory_bytes(&self) -> usize;

    fn set_token(&mut self, token: Token);

    /// The position of the first entry.
    fn reader(&self) -> Self::Reader;

    /// Writes the next entries, ascending, and says how many. 0 means the end.
    fn read(&self, reader: &mut Self::Reader, chunk: &mut [Self::Item; CHUNK]) -> usize;

    fn copy<'s, 'b>(&'s self, reuse: Reuse<'s, 'a, 'b>) -> Result<Self::At<'b>, OutOfMemory>;

    /// The same entries, over borrowed bytes.
    fn lend(&self) -> Self::At<'_>;

    fn try_clone(&self) -> Result<Self, OutOfMemory>;

    /// A copy with room for what [`Pause::Tail`] was about.
    fn with_longer_tail(&self, config: &Config) -> Result<Self>;

    /// Frees whatever is kept beside the table only for speed.
    fn trim(&mut self) {}

    /// Removes every entry, and keeps the table.
    fn clear(&mut self);
}

/// The slots that contents lie in, whatever they mean: a table of two planes, or lines.
pub trait Slots {
    /// The size that they were written with: see [`Encoding::slots_for`].
    fn size(&self) -> usize;

    /// The slots that users are told of, and their width.
    fn shape(&self) -> (usize, u32);

    /// The table, if it is all that there is.
    fn as_table(&self) -> Option<&Table<'_>>;

    /// The length of a file's body.
    fn body_len(&self) -> usize;

    fn write_body(&self, sink: &mut dyn Sink) -> Result<()>;

    /// Starts loading what a lookup of `hash` will read.
    fn prefetch(&self, hash: u64);

    /// Whether lookups are slow, because the fingerprints lie in one part of their range.
    fn is_crowded(&self) -> bool;

    /// Whether writing the entries again, at the same size, would take less memory.
    fn has_excess(&self) -> bool;
}

/// Contents whose file can be told from their entries, with no table in memory.
pub trait Encode<'a>: Contents<'a> {
    /// Passes on the places of all that `feed` gives. It says how many entries those make, and the sum
    /// of their counts.
    fn encode(
        geometry: &Geometry,
        feed: Feed<'_, Self::Item>,
        put: Put<'_, Place, Error>,
    ) -> Result<(usize, u128)>;

    /// The same for just their extents, which is quicker.
    fn measure(
        geometry: &Geometry,
        feed: Feed<'_, Self::Item>,
        put: Put<'_, Extent, Error>,
    ) -> Result<(usize, u128)>;

    /// The [weight](Contents::weight) and the [fields](Contents::fields) of `len` entries in `used`
    /// slots, whose counts come to `total`.
    fn summary(len: usize, used: usize, total: u128) -> (usize, impl AsRef<[u8]>);

    /// The sum of the counts.
    fn total(&self) -> u128;
}

/// Changing contents by batches of `I`.
pub trait Takes<I> {
    /// Adds the items in order while there are fewer than `limit` entries, and moves the slice past
    /// those that it has done.
    fn add_each(&mut self, rest: &mut &[I], limit: usize) -> Result<(), Pause>;

    /// Takes each item out, if it is there. It cannot fail, so it can undo a batch.
    fn take_each(&mut self, items: &[I]);
}

/// A count for each fingerprint. The `cqf` crate has the one implementation.
pub trait Counting<'a>: Encode<'a, Item = (u64, u64)> + Takes<u64> + Takes<(u64, u64)> {
    fn count(&self, hash: u64) -> u64;

    /// [`Self::count`] for each hash, into the slice of equal length.
    fn count_each(&self, hashes: &[u64], counts: &mut [u64]);

    /// Whether each count is above 0, into the slice of equal length.
    fn contains_each(&self, hashes: &[u64], found: &mut [bool]) {
        with_buffer(hashes.len(), |counts| {
            for (hashes, found) in hashes.chunks(PIECE).zip(found.chunks_mut(PIECE)) {
                self.count_each(hashes, &mut counts[..hashes.len()]);
                found.iter_mut().zip(&*counts).for_each(|(found, &count)| *found = count > 0);
            }
        })
    }

    /// Adds `n`, unless that takes more than `limit` fingerprints. Returns the new count.
    fn add(&mut self, hash: u64, n: u64, limit: usize) -> Result<u64, Pause>;

    /// Sets the count, unless that takes more than `limit` fingerprints.
    fn set(&mut self, hash: u64, n: u64, limit: usize) -> Result<(), Pause>;

    /// Removes `n`, stopping at 0, and returns what is left.
    fn remove(&mut self, hash: u64, n: u64) -> u64;
}

/// Why contents left a change undone. But for the last, the store helps and tries it again.
pub enum Pause {
    /// It needs one more entry than the limit allows.
    Limit,
    /// The table must first grow to carry this weight.
    Weight(usize),
    /// The tail must be longer.
    Tail,
    /// Keys crowd one spot, each with about this weight, so a larger table would be much faster.
    Crowd(usize),
    Failed(Error),
}

impl Pause {
    /// Only a crowd is told once and then forgotten. Any other pause comes again by itself.
    pub fn if_crowd(self) -> Option<Pause> {
        matches!(self, Pause::Crowd(_)).then_some(self)
    }
}

impl From<Obstacle> for Pause {
    #[inline]
    fn from(obstacle: Obstacle) -> Pause {
        match obstacle {
            Obstacle::Copies => Pause::Failed(Error::TooManyCopies { limit: MAX_COPIES }),
            Obstacle::Tail => Pause::Tail,
            Obstacle::Crowd => Pause::Crowd(1),
        }
    }
}

/// A copy through [`Plane::lend`](rsqf_kernel::arch::Plane::lend), which cannot fail.
#[inline]
pub fn lent<T, E>(copy: Result<T, E>) -> T {
    copy.unwrap_or_else(|_| unreachable!("lending allocates nothing"))
}

/// The entries of some contents, ascending.
pub struct Entries<C: Encoding> {
    contents: C,
    reader: C::Reader,
    left: usize,
}

impl<'a, C: Contents<'a>> Entries<C> {
    pub fn new(contents: C) -> Self {
        Entries { reader: contents.reader(), left: contents.len(), contents }
    }
}

impl<'a, C: Contents<'a>> Source for Entries<C> {
    type Item = C::Item;

    #[inline]
    fn fill(&mut self, chunk: &mut [C::Item; CHUNK]) -> usize {
        // A damaged view may hold more than its header says.
        let len = self.contents.read(&mut self.reader, chunk).min(self.left);
        self.left -= len;
        len
    }

    fn left(&self) -> Option<usize> {
        Some(self.left)
    }
}
