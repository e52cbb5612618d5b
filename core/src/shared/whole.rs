//! What every shared filter has: its size, merging and files.

use super::{Plain, Shared};
use crate::contents::Encoding;
use crate::filter::{Kind, Mode, Operand, View, with_inputs};
use crate::threads::Sharing;
use crate::{Backend, Result, Store, file};
use alloc::vec::Vec;
use core::fmt;
use std::io;

/// Its size and settings.
impl<K: Kind, S: Sharing<Contents: Encoding<Item = K::Entry>>, M: Mode> Shared<K, S, M> {
    /// Whether the filter holds nothing.
    pub fn is_empty(&self) -> bool {
        self.data.len() == 0
    }

    /// The capacity that a plain filter would have, with the keys held now.
    pub fn capacity(&self) -> usize {
        self.data.capacity()
    }

    /// The capacity past which adding a key is an error.
    pub fn max_capacity(&self) -> usize {
        self.data.config().max_capacity
    }

    /// The seed that keys are hashed with.
    #[inline]
    pub fn seed(&self) -> u64 {
        self.data.seed()
    }

    /// How many bits of each hash are kept.
    #[inline]
    pub fn fingerprint_bits(&self) -> u32 {
        self.data.fingerprint_bits()
    }

    /// All the heap memory that the filter holds.
    pub fn memory_bytes(&self) -> usize {
        self.data.memory_bytes()
    }

    /// The instructions in use: at first, the fastest that this CPU has.
    pub fn backend(&self) -> Backend {
        Backend::of(self.data.config().token)
    }

    /// Changes the instructions in use. Fails if this CPU lacks them.
    pub fn set_backend(&self, backend: Backend) -> Result<()> {
        self.data.set_token(backend.token()?)
    }

    /// Checks every invariant, in linear time and with at most one copy of the table.
    pub fn validate(&self) -> Result<()> {
        self.data.validate()
    }

    /// Removes every key at one moment, and keeps the memory.
    pub fn clear(&self) {
        self.data.clear();
    }

    /// An empty shared filter with this one's seed, fingerprints, rate and maximum.
    pub fn empty_like(&self) -> Result<Self> {
        self.data.empty_like().map(Self::of)
    }

    /// A separate copy as of one moment. Fails if memory runs out.
    pub fn try_clone(&self) -> Result<Self> {
        self.data.try_clone().map(Self::of)
    }
}

/// Calls that rewrite the table, with up to three copies of it meanwhile.
impl<K: Kind, S: Sharing<Contents: Encoding<Item = K::Entry>>, M: Mode> Shared<K, S, M> {
    /// Makes room for `additional` new keys now. Fails if they would pass [`Self::max_capacity`].
    pub fn reserve(&self, additional: usize) -> Result<()> {
        self.data.reserve(additional)
    }

    /// Adds all that a plain filter or a view has. It keeps its promised rate and its room, or fails and
    /// stays as it was. For another shared filter, pass its plain copy.
    ///
    /// The table of a `SyncBlockedRsqf` is fixed, so it also refuses keys past its capacity, and shorter
    /// fingerprints.
    pub fn merge(&self, other: impl Operand<K>) -> Result<()> {
        self.merge_all([other])
    }

    /// [`Self::merge`] for any number of filters, in one pass.
    pub fn merge_all(&self, others: impl IntoIterator<Item: Operand<K>>) -> Result<()> {
        with_inputs(others, |others| {
            self.data.rewrite(&mut |plain| plain.merge(others, plain.config.rate))
        })
    }
}

/// Its file, which is that of the plain filter.
impl<K: Kind, S: Sharing<Contents: Encoding<Item = K::Entry>>, M: Mode> Shared<K, S, M> {
    /// Writes the file as of one moment. No call on keys waits for `output`. That may itself look keys
    /// up here and ask sizes, but any other call on this filter would wait for ever. It does not flush.
    ///
    /// A part of the table is copied only if another thread is about to change it, so it takes at most a
    /// second table's memory. Of the blocked layout, the keys that their lines had no room for are always
    /// copied: about one in a hundred, unless keys have many copies.
    pub fn write_to(&self, mut output: impl io::Write) -> io::Result<()> {
        file::to_writer(&mut output, &|sink| self.data.write_file(sink))
    }

    /// What [`Self::write_to`] writes.
    ///
    /// # Panics
    ///
    /// If memory runs out. [`Self::try_to_bytes`] returns an error instead.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.try_to_bytes().unwrap_or_else(|error| panic!("{error}"))
    }

    /// [`Self::to_bytes`], with a failed allocation as an error.
    pub fn try_to_bytes(&self) -> Result<Vec<u8>> {
        file::to_vec(&|sink| self.data.write_file(sink))
    }

    /// Copies a filter out of [`Self::to_bytes`], checking the checksum and every invariant.
    ///
    /// A `SyncBlockedRsqf` takes the room that its `from_blocked_rsqf` does.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::from_plain(View::<K, Store<<S::Contents as Encoding>::At<'_>>>::new(bytes)?)
    }

    /// [`Self::from_bytes`] from a reader, with a plain copy in memory meanwhile.
    pub fn read_from(reader: impl io::Read) -> io::Result<Self> {
        Ok(Self::from_plain(Plain::<K, S::Contents, M>::read_from(reader)?)?)
    }
}

impl<K: Kind, S: Sharing<Contents: Encoding<Item = K::Entry>>, M: Mode> fmt::Debug
    for Shared<K, S, M>
{
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let config = self.data.config();
        f.write_str("Sync")?;
        f.debug_struct(config.format.type_name(M::IS_SET))
            .field("keys", &self.data.len())
            .field("max_capacity", &config.max_capacity)
            .field("fingerprint_bits", &config.fingerprint_bits)
            .finish_non_exhaustive()
    }
}

#[cfg(feature = "serde")]
mod with_serde {
    use super::*;
    use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

    impl<K: Kind, S: Sharing<Contents: Encoding<Item = K::Entry>>, M: Mode> Serialize
        for Shared<K, S, M>
    {
        fn serialize<W: Serializer>(&self, output: W) -> Result<W::Ok, W::Error> {
            output.serialize_bytes(&self.try_to_bytes().map_err(ser::Error::custom)?)
        }
    }

    impl<'de, K: Kind, S: Sharing<Contents: Encoding<Item = K::Entry>>, M: Mode> Deserialize<'de>
        for Shared<K, S, M>
    {
        fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
            Self::from_bytes(&serde_bytes::ByteBuf::deserialize(input)?).map_err(de::Error::custom)
        }
    }
}
