//! A store as a file. Opening goes one way: the envelope, the fields here, and then the contents.

use super::{Filter, Store, Terms};
use crate::contents::{Contents, Owned};
use crate::error::corrupt;
use crate::file::{self, CHECKSUM_LEN, File, Header, Sink};
use crate::sizing::{self, MAX_CAPACITY};
use crate::{Error, Kind, Outline};
use rsqf_kernel::arch::{Plane, Token};
use rsqf_kernel::{BLOCK_BYTES, BLOCK_SLOTS, Geometry, MAX_SLOTS, Table};

/// The length of the header fields that every store has.
const FIELDS: usize = 28;

/// The largest maximum capacity, whatever the platform's own is.
const NO_LIMIT: u64 = 1 << 46;

/// What a header says of the contents, with the sizes known to agree with each other.
pub struct Stored<'h> {
    pub geometry: Geometry,
    pub len: usize,
    pub body_len: u64,
    /// The contents' own fields.
    pub fields: &'h [u8],
}

impl Stored<'_> {
    /// The table that is the whole body.
    pub fn table<'a, E: From<Error>>(
        &self,
        mut next_plane: impl FnMut(u64, u64) -> Result<Plane<'a>, E>,
    ) -> Result<Table<'a>, E> {
        let (geometry, block_bytes) = (self.geometry, self.geometry.block_bytes());
        let blocks = self.body_len / block_bytes;
        let allowed =
            (geometry.slots() / BLOCK_SLOTS) as u64..=(2 * MAX_SLOTS / BLOCK_SLOTS) as u64;
        if !self.body_len.is_multiple_of(block_bytes) || !allowed.contains(&blocks) {
            return Err(corrupt("the header claims a table of another size than the body").into());
        }
        let (rooms, metadata) =
            (Table::owned_lens(geometry, blocks as usize), blocks * BLOCK_BYTES as u64);
        let planes =
            [next_plane(metadata, rooms[0])?, next_plane(self.body_len - metadata, rooms[1])?];
        Ok(Table::from_planes(geometry, Token::fastest(), planes))
    }
}

impl Outline {
    /// The header fields of a store with `len` entries.
    pub fn fields(&self, len: usize) -> [u8; FIELDS] {
        let Terms { capacity, max_capacity, .. } = self.terms;
        let max = if self.terms.is_unlimited() { NO_LIMIT } else { max_capacity as u64 };
        let sizes = [self.slots as u64, len as u64, capacity.max(len) as u64, max];
        let mut fields = [0; FIELDS];
        fields[0] = self.blank.fingerprint_bits as u8;
        for (field, size) in fields[4..].chunks_exact_mut(6).zip(sizes) {
            field.copy_from_slice(&size.to_le_bytes()[..6]);
        }
        fields
    }
}

impl<'a, C: Contents<'a>> Store<'a, C> {
    /// Sends the file to `sink`.
    pub fn store<S: Sink>(&self, sink: S) -> Result<S::Output, S::Error> {
        if let Some(file) = &self.unverified {
            // A fresh checksum would hide any damage.
            return sink.take(file.bytes().len(), |put| put(file.bytes()));
        }
        let (common, own) = (self.outline().fields(self.len()), self.contents.fields());
        let Terms { kind, seed, .. } = self.terms;
        let file = File { kind, seed, fields: &[&common, own.as_ref()], body: &[] };
        file.store_with(sink, self.contents.body_len(), |put| self.contents.emit_body(put))
    }

    /// The filter in a read-only `file`, with only its header checked.
    pub fn open(file: Plane<'a>, kind: &'static Kind) -> Result<Self, Error> {
        let (header, body) = file::open(file.bytes(), kind)?;
        let mut at = file.bytes().len() - CHECKSUM_LEN - body.len();
        let store = Self::load(&header, |len, _| {
            at += len as usize;
            file.part(at - len as usize..at).ok_or(corrupt("a part is longer than the body"))
        })?;
        Ok(Store { unverified: Some(file), ..store })
    }

    /// The store in the body that `next_plane` gives. Only the header is checked.
    pub fn load<E: From<Error>>(
        header: &Header,
        next_plane: impl FnMut(u64, u64) -> Result<Plane<'a>, E>,
    ) -> Result<Self, E> {
        let (common, fields) = header.fields().split_at(FIELDS);
        let [slots, len, capacity, max] =
            [0, 1, 2, 3].map(|i| file::number(&common[4 + 6 * i..][..6]));
        let geometry = usize::try_from(slots)
            .ok()
            .and_then(|slots| Geometry::new(slots, common[0].into()))
            .ok_or(corrupt("the slot count or fingerprint length is impossible"))?;
        if common[1..4] != [0; 3] {
            return Err(corrupt("reserved header bytes are not zero").into());
        }
        let room = sizing::load_limit(geometry.slots()) as u64;
        let fits = if C::Owned::COPIES { capacity } else { len } <= room;
        if !(fits && len <= capacity && capacity <= max && max <= NO_LIMIT) {
            return Err(corrupt("the length, capacity and slot count disagree").into());
        }
        // A limit on growth that this platform can never reach is as good as its own.
        let [len, capacity, max_capacity] =
            [len, capacity, max].map(|size| size.min(MAX_CAPACITY as u64) as usize);
        let contents =
            C::load(&Stored { geometry, len, body_len: header.body_len, fields }, next_plane)?;
        Ok(Store::new(
            contents,
            Terms { kind: header.kind, seed: header.seed, capacity, max_capacity },
        ))
    }

    /// Checks every invariant, and the checksum of an unverified view.
    pub fn validate(&self) -> Result<(), Error> {
        if let Some(file) = &self.unverified {
            let (header, _) = file::open_checked(file.bytes(), self.terms.kind)?;
            self.check_trimmed(&header)?;
        }
        self.contents.validate()
    }

    pub fn check_trimmed(&self, header: &Header) -> Result<(), Error> {
        if self.contents.body_len() as u64 == header.body_len {
            Ok(())
        } else {
            Err(corrupt("an empty tail block is stored"))
        }
    }

    /// [`Self::validate`], unless the contents are known to be valid.
    pub fn verify(&self) -> Result<(), Error> {
        if self.unverified.is_some() { self.validate() } else { Ok(()) }
    }

    pub fn verified(self) -> Result<Self, Error> {
        self.verify().map(|()| Store::new(self.contents, self.terms))
    }

    /// [`Self::verified`] in place, for a store that has just passed [`Self::verify`].
    pub fn trust(&mut self) {
        self.unverified = None;
    }

    pub fn to_owned(&self) -> Result<Filter<C::Owned>, Error> {
        self.verify()?;
        Ok(Store::new(self.contents.to_owned()?, self.terms))
    }
}

#[cfg(feature = "std")]
impl<C: Owned> Filter<C> {
    /// Reads one file straight into its table, with every check.
    pub fn read(reader: &mut dyn std::io::Read, kind: &'static Kind) -> std::io::Result<Self> {
        let (header, mut input) = crate::stream::Input::open(reader, kind)?;
        let store = Self::load(&header, |len, room| input.read_plane(len, room))?;
        input.finish()?;
        store.check_trimmed(&header)?;
        store.contents.validate()?;
        Ok(store)
    }
}
