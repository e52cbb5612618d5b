//! The contents of a membership filter: a slot for each copy of a fingerprint.

use crate::contents::{Blank, Contents, Owned, Pause, Spelled, Takes};
use crate::store::Stored;
use crate::{Error, error, sizing};
use rsqf_kernel::arch::{Plane, Token};
use rsqf_kernel::{AnyWidth, Geometry, Place, Source, Table, Writer};
use rsqf_kernel::{CHUNK, HashReader, MAX_COPIES, Multiset, Obstacle, OutOfMemory};

impl<'a> Contents<'a> for Multiset<'a> {
    type Item = u64;
    type Reader = HashReader;
    type Owned = Multiset<'static>;

    fn load<E: From<Error>>(
        stored: &Stored<'_>,
        next_plane: impl FnMut(u64, u64) -> Result<Plane<'a>, E>,
    ) -> Result<Self, E> {
        Ok(Multiset::new(stored.table(next_plane)?, stored.len))
    }

    fn fields(&self) -> impl AsRef<[u8]> {
        []
    }

    fn validate(&self) -> Result<(), Error> {
        if self.table().validate_multiset()? != self.len() {
            return Err(error::corrupt("the length is not the number of keys in the table"));
        }
        Ok(())
    }

    #[inline]
    fn table(&self) -> &Table<'a> {
        self.table()
    }

    #[inline]
    fn len(&self) -> usize {
        self.len()
    }

    fn set_token(&mut self, token: Token) {
        self.set_token(token);
    }

    fn reader(&self) -> HashReader {
        HashReader::new(self.table())
    }

    #[inline]
    fn read(&self, reader: &mut HashReader, chunk: &mut [u64; CHUNK]) -> usize {
        reader.fill(self.table(), chunk)
    }

    fn as_borrowed(&self) -> Multiset<'_> {
        self.with_table(self.table().as_borrowed())
    }

    fn to_owned(&self) -> Result<Multiset<'static>, OutOfMemory> {
        Ok(self.with_table(self.table().to_owned()?))
    }

    fn try_clone(&self) -> Result<Self, OutOfMemory> {
        Ok(self.with_table(self.table().try_clone()?))
    }
}

impl Owned for Multiset<'static> {
    type View<'b> = Multiset<'b>;
    const COPIES: bool = true;

    fn rate(len: usize, fingerprint_bits: u32) -> f64 {
        sizing::rate(len, fingerprint_bits)
    }

    fn entries_for(hash: u64, count: u64) -> impl ExactSizeIterator<Item = u64> {
        core::iter::repeat_n(hash, count as usize)
    }

    fn write(blank: Blank, slots: usize, source: impl Source<Item = u64>) -> Result<Self, Error> {
        let mut writer = Self::writer(blank, slots)?;
        let len = writer.push_source(source)?;
        Self::finish(writer, len)
    }

    fn with_longer_tail(&self) -> Result<Self, OutOfMemory> {
        Ok(self.with_table(self.table().with_longer_tail()?))
    }

    fn clear(&mut self) {
        self.clear();
    }
}

impl Spelled for Multiset<'static> {
    #[inline]
    fn spell(geometry: &Geometry, hash: u64, mut put: impl FnMut(Place)) {
        put(geometry.place(AnyWidth, hash));
    }

    fn summary(len: usize, _: usize, _: u128) -> (usize, impl AsRef<[u8]>) {
        (len, [])
    }

    fn total(&self) -> u128 {
        self.len() as u128
    }
}

/// Contents that hold a multiset of fingerprints, in either layout. The inserts are [`Multiset`]'s.
pub trait Copies: Owned<Item = u64> {
    /// What takes their hashes in order.
    type Writer;

    fn writer(blank: Blank, slots: usize) -> Result<Self::Writer, Error>;

    /// The contents, once `writer` has taken `len` hashes.
    fn finish(writer: Self::Writer, len: usize) -> Result<Self, Error>;

    fn insert(&mut self, hash: u64) -> Result<(), Obstacle>;

    fn insert_each(&mut self, hashes: &[u64]) -> Result<(), Obstacle>;

    fn insert_each_absent(
        &mut self,
        rest: &mut &[u64],
        limit: usize,
        added: &mut [u64],
    ) -> Result<(), Obstacle>;
}

impl Copies for Multiset<'static> {
    type Writer = Writer;

    fn writer(blank: Blank, slots: usize) -> Result<Writer, Error> {
        Ok(Writer::new(blank.geometry(slots), blank.token)?)
    }

    fn finish(writer: Writer, len: usize) -> Result<Self, Error> {
        Ok(Multiset::new(writer.finish()?, len))
    }

    #[inline]
    fn insert(&mut self, hash: u64) -> Result<(), Obstacle> {
        self.insert(hash)
    }

    fn insert_each(&mut self, hashes: &[u64]) -> Result<(), Obstacle> {
        self.insert_each(hashes)
    }

    fn insert_each_absent(
        &mut self,
        rest: &mut &[u64],
        limit: usize,
        added: &mut [u64],
    ) -> Result<(), Obstacle> {
        self.insert_each_absent(rest, limit, added)
    }
}

impl Takes<u64> for Multiset<'static> {
    fn add_each(&mut self, rest: &mut &[u64], limit: usize) -> Result<(), Pause> {
        add_each(self, rest, limit)
    }

    fn remove_each(&mut self, hashes: &[u64]) {
        self.remove_each(hashes);
    }
}

/// [`Takes::add_each`].
pub fn add_each(copies: &mut impl Copies, rest: &mut &[u64], limit: usize) -> Result<(), Pause> {
    let before = copies.len();
    let outcome = copies.insert_each(&rest[..rest.len().min(limit - before)]);
    *rest = &rest[copies.len() - before..];
    outcome?;
    if rest.is_empty() { Ok(()) } else { Err(Pause::Limit) }
}

/// Adds one copy, if there are fewer than `limit`.
#[inline]
pub fn insert(copies: &mut impl Copies, hash: u64, limit: usize) -> Result<(), Pause> {
    if copies.len() < limit { Ok(copies.insert(hash)?) } else { Err(Pause::Limit) }
}

/// [`Takes::add_each`] for the hashes that are not there yet. It says how many those were, and writes
/// them to `added` as far as that has room.
pub fn add_absent(
    copies: &mut impl Copies,
    rest: &mut &[u64],
    limit: usize,
    added: &mut [u64],
) -> (usize, Result<(), Pause>) {
    let before = copies.len();
    let outcome = match copies.insert_each_absent(rest, limit, added) {
        Ok(()) if !rest.is_empty() => Err(Pause::Limit),
        outcome => outcome.map_err(Pause::from),
    };
    (copies.len() - before, outcome)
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
