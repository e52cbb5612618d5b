//! What a filter keeps in its table. [`Store`](crate::Store) does the rest, for any contents.

use crate::store::Stored;
use crate::{Error, sizing};
use rsqf_kernel::arch::{Plane, Token};
use rsqf_kernel::{AnyWidth, CHUNK, Geometry, Item, OutOfMemory, Place, Source, Table};

/// The same contents as `C`, over bytes that live for `'b`.
pub type Borrowed<'b, C> = <C as Owned>::View<'b>;

/// Reading contents whose bytes live for `'a`. Until they pass [`Self::validate`] they may hold
/// anything, and no call may panic or hang.
#[allow(clippy::len_without_is_empty)]
pub trait Contents<'a>: Sized {
    /// An entry: a hash, alone or with a count.
    type Item: Item;
    /// A position among the entries.
    type Reader;
    /// The same contents in memory of their own.
    type Owned: Owned<Item = Self::Item>;

    /// The contents of a file. `next_plane(len, room)` gives the next `len` bytes of its body; if
    /// they are copied, it is into a plane of `room` bytes.
    fn load<E: From<Error>>(
        stored: &Stored<'_>,
        next_plane: impl FnMut(u64, u64) -> Result<Plane<'a>, E>,
    ) -> Result<Self, E>;

    /// The header fields that follow those of every store.
    fn fields(&self) -> impl AsRef<[u8]>;

    /// Checks every invariant.
    fn validate(&self) -> Result<(), Error>;

    /// The table. If it is not all of the contents, it still has their fingerprint length and back end.
    fn table(&self) -> &Table<'a>;

    /// The size that they were written with: see [`Owned::slots_for`].
    fn size(&self) -> usize {
        self.table().geometry().slots()
    }

    /// The slots that users are told of, and their width.
    fn shape(&self) -> (usize, u32) {
        (self.size(), self.table().geometry().remainder_bits())
    }

    /// The length of a file's body.
    fn body_len(&self) -> usize {
        self.table().stored_planes().iter().map(|plane| plane.len()).sum()
    }

    /// Passes that body to `put`, in pieces.
    fn emit_body<E: From<Error>>(
        &self,
        put: &mut dyn FnMut(&[u8]) -> Result<(), E>,
    ) -> Result<(), E> {
        self.table().stored_planes().into_iter().try_for_each(put)
    }

    /// The number of entries, which is what a capacity limits.
    fn len(&self) -> usize;

    /// The load that they put on the table, in slots.
    fn weight(&self) -> usize {
        self.len()
    }

    fn memory_bytes(&self) -> usize {
        self.table().memory_bytes()
    }

    /// How many bits the table keeps after each fingerprint.
    #[inline]
    fn value_bits(&self) -> u32 {
        0
    }

    /// What an empty table of the same sort is made from.
    fn blank(&self) -> Blank {
        let (table, value_bits) = (self.table(), self.value_bits());
        let fingerprint_bits = table.geometry().fingerprint_bits() - value_bits;
        Blank { value_bits, ..Blank::new(fingerprint_bits, table.token()) }
    }

    fn set_token(&mut self, token: Token);

    /// Starts loading what a lookup of `hash` will read.
    #[inline]
    fn prefetch(&self, hash: u64) {
        let table = self.table();
        table.prefetch_lookup(AnyWidth, table.geometry().place(AnyWidth, hash).quotient);
    }

    /// The position of the first entry.
    fn reader(&self) -> Self::Reader;

    /// Writes the next entries, ascending, and says how many. 0 means the end.
    fn read(&self, reader: &mut Self::Reader, chunk: &mut [Self::Item; CHUNK]) -> usize;

    fn as_borrowed(&self) -> Borrowed<'_, Self::Owned>;

    fn to_owned(&self) -> Result<Self::Owned, OutOfMemory>;

    /// A copy that owns its bytes if these contents do, and else shares them.
    fn try_clone(&self) -> Result<Self, OutOfMemory>;
}

/// Sizing and writing contents that own their memory. They are always valid.
pub trait Owned: Contents<'static, Owned = Self> + 'static {
    type View<'b>: Contents<'b, Owned = Self, Item = Self::Item>;

    /// Whether an entry is one copy of a key in one slot. Then the capacity is the table's room,
    /// and equal entries repeat. Otherwise each has a count, and the table follows their weight.
    const COPIES: bool;

    /// Whether the table is all of the contents.
    const ONE_TABLE: bool = true;

    /// The false-positive rate with `len` entries.
    fn rate(len: usize, fingerprint_bits: u32) -> f64;

    /// The entries that stand for `count` of one fingerprint.
    fn entries_for(hash: u64, count: u64) -> impl ExactSizeIterator<Item = Self::Item>;

    /// The size of the smallest table for this weight.
    fn slots_for(weight: usize, fingerprint_bits: u32) -> Result<usize, Error> {
        Ok(sizing::geometry_for(weight, fingerprint_bits)?.slots())
    }

    /// The size for the entries of `source` and new ones up to `capacity`. It depends on nothing else.
    fn slots_to_fit<S: Source<Item = Self::Item>>(
        capacity: usize,
        fingerprint_bits: u32,
        _source: impl FnMut() -> S,
    ) -> Result<usize, Error> {
        Self::slots_for(capacity, fingerprint_bits)
    }

    /// A table of `slots` with all that `source` gives, even if that overloads it.
    fn write(
        blank: Blank,
        slots: usize,
        source: impl Source<Item = Self::Item>,
    ) -> Result<Self, Error>;

    /// The answer to [`Pause::Tail`].
    fn with_longer_tail(&self) -> Result<Self, OutOfMemory>;

    /// Whether writing the entries again, at the same size, would take less memory.
    fn has_excess(&self) -> bool {
        self.table().has_excess_tail()
    }

    /// Frees whatever is kept beside the table only for speed.
    fn trim(&mut self) {}

    /// Removes every entry, and keeps the table.
    fn clear(&mut self);
}

/// Contents whose file can be told from their entries, with no table in memory.
pub trait Spelled: Owned {
    /// Passes on the place of each slot that `entry` takes: at most [`CHUNK`].
    fn spell(geometry: &Geometry, entry: Self::Item, put: impl FnMut(Place));

    /// The [weight](Contents::weight) and the [fields](Contents::fields) of `len` entries in `used`
    /// slots, whose counts come to `total`.
    fn summary(len: usize, used: usize, total: u128) -> (usize, impl AsRef<[u8]>);

    /// The sum of the counts.
    fn total(&self) -> u128;
}

/// Changing owned contents by batches of `I`.
pub trait Takes<I>: Owned {
    /// Adds the items in order while there are fewer than `limit` entries, and moves the slice past
    /// those that it has done.
    fn add_each(&mut self, rest: &mut &[I], limit: usize) -> Result<(), Pause>;

    /// Takes each item out, if it is there. It cannot fail, so it can undo a batch.
    fn remove_each(&mut self, items: &[I]);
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

/// What a fresh table is to be, apart from its size and entries.
#[derive(Clone, Copy)]
pub struct Blank {
    pub fingerprint_bits: u32,
    /// The bits of a map's value, which its table takes for the end of the fingerprint.
    pub value_bits: u32,
    pub token: Token,
    /// Whether it is one of many, and so must keep nothing beside its table.
    pub shard: bool,
}

impl Blank {
    pub fn new(fingerprint_bits: u32, token: Token) -> Blank {
        Blank { fingerprint_bits, value_bits: 0, token, shard: false }
    }

    pub fn with_bits(self, fingerprint_bits: u32) -> Blank {
        Blank { fingerprint_bits, ..self }
    }

    /// The length of a fingerprint as the table sees it, and so what [`Owned::slots_for`] takes.
    pub fn table_bits(self) -> u32 {
        self.fingerprint_bits + self.value_bits
    }

    /// The geometry of a table with `slots`, which came from [`Owned::slots_for`] or another table.
    pub fn geometry(self, slots: usize) -> Geometry {
        Geometry::new(slots, self.table_bits()).expect("the size of a table")
    }
}

/// The entries of some contents, ascending.
pub struct Entries<'a, C: Contents<'a>> {
    contents: C,
    reader: C::Reader,
    left: usize,
}

impl<'a, C: Contents<'a>> Entries<'a, C> {
    pub fn new(contents: C) -> Self {
        Entries { reader: contents.reader(), left: contents.len(), contents }
    }
}

impl<'a, C: Contents<'a>> Source for Entries<'a, C> {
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

/// Contents with all that `source` gives: in `slots`, or in a larger table if they overload that.
///
/// A counter's length depends on the table's size, so the size needed shows only afterwards.
pub fn write<C: Owned>(
    blank: Blank,
    slots: usize,
    source: impl Source<Item = C::Item>,
) -> Result<C, Error> {
    let mut contents = C::write(blank, slots, source)?;
    while contents.weight() > sizing::load_limit(contents.size()) {
        let slots = C::slots_for(sizing::padded(contents.weight()), blank.table_bits())?;
        contents = C::write(blank, slots, Entries::new(contents.as_borrowed()))?;
    }
    Ok(contents)
}

/// The same contents, doubled until they are not crowded or have the `most` slots allowed.
///
/// Fingerprints from a part of the range need the slots that the whole range had.
pub fn spread<C: Owned>(mut contents: C, most: usize) -> Result<C, Error> {
    while contents.size() < most && contents.table().is_crowded() {
        let slots = contents.size().saturating_mul(2).min(most);
        contents = write(contents.blank(), slots, Entries::new(contents.as_borrowed()))?;
    }
    Ok(contents)
}
