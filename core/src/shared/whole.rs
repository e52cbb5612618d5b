//! What every shared filter has: its size, merging and files.

use super::{Plain, Shared};
use crate::contents::Encode;
use crate::filter::{Kind, Mode, Operand, View, with_inputs};
use crate::{Backend, Config, Result, Store, file};
use alloc::vec::Vec;
use core::fmt;
use std::io;

/// Its size and settings.
impl<K: Kind, C: Encode<'static, Item = K::Entry>, M: Mode> Shared<K, C, M> {
    /// Whether the filter holds nothing. It takes every lock.
    pub fn is_empty(&self) -> bool {
        self.shards.sum(C::len) == 0
    }

    /// The capacity that a plain filter would have, with the keys held now. It takes every lock.
    pub fn capacity(&self) -> usize {
        self.shards.capacity()
    }

    /// The capacity past which adding a key is an error.
    pub fn max_capacity(&self) -> usize {
        self.shards.config().max_capacity
    }

    /// Lets the filter grow by itself to `max_capacity` keys and no further. Fails past the promised
    /// rate, or if it has more keys.
    pub fn set_max_capacity(&self, max_capacity: usize) -> Result<()> {
        self.shards.reconfigure(&|config, len| config.with_max(max_capacity, len))
    }

    /// The seed that keys are hashed with.
    #[inline]
    pub fn seed(&self) -> u64 {
        self.shards.seed
    }

    /// How many bits of each hash are kept.
    #[inline]
    pub fn fingerprint_bits(&self) -> u32 {
        self.shards.fingerprint_bits()
    }

    /// All the heap memory that the filter holds. It takes every lock.
    pub fn memory_bytes(&self) -> usize {
        self.shards.memory_bytes()
    }

    /// The instructions in use: at first, the fastest that this CPU has.
    pub fn backend(&self) -> Backend {
        Backend::of(self.shards.config().token)
    }

    /// Changes the instructions in use. Fails if this CPU lacks them.
    pub fn set_backend(&self, backend: Backend) -> Result<()> {
        self.shards.set_token(backend.token()?)
    }

    /// Checks every invariant, in linear time. Writers wait meanwhile.
    pub fn validate(&self) -> Result<()> {
        self.shards.validate()
    }

    /// Removes every key at one moment, and keeps the memory.
    pub fn clear(&self) {
        self.shards.clear();
    }

    /// An empty shared filter with this one's seed, fingerprints, rate and maximum.
    pub fn empty_like(&self) -> Result<Self> {
        Self::empty(Config { capacity: 0, ..self.shards.config() })
    }

    /// A separate copy as of one moment. Writers wait meanwhile. Fails if memory runs out.
    pub fn try_clone(&self) -> Result<Self> {
        self.shards.try_clone().map(Self::of)
    }
}

/// Calls that rewrite the table. They hold every lock, and up to three copies of it meanwhile.
impl<K: Kind, C: Encode<'static, Item = K::Entry>, M: Mode> Shared<K, C, M> {
    /// Makes room for `additional` new keys now. Fails if they would pass [`Self::max_capacity`].
    pub fn reserve(&self, additional: usize) -> Result<()> {
        self.shards.reserve(additional)
    }

    /// Sizes the table for `capacity` keys in all. Fails past the promised rate, or if it has more keys.
    pub fn resize(&self, capacity: usize) -> Result<()> {
        self.shards.rewrite(&mut |plain| plain.resize(capacity))
    }

    /// Takes the least memory that holds the contents. It keeps its maximum, and so can grow again.
    pub fn shrink_to_fit(&self) -> Result<()> {
        self.shards.rewrite(&mut Store::shrink_to_fit)
    }

    /// Adds all that a plain filter or a view has. It keeps its promised rate and its room, or fails and
    /// stays as it was. For another shared filter, pass its plain copy.
    pub fn merge(&self, other: impl Operand<K>) -> Result<()> {
        self.merge_all([other])
    }

    /// [`Self::merge`] for any number of filters, in one pass.
    pub fn merge_all(&self, others: impl IntoIterator<Item: Operand<K>>) -> Result<()> {
        with_inputs(others, |others| {
            self.shards.rewrite(&mut |plain| plain.merge(others, plain.config.rate))
        })
    }
}

/// Its file, which is that of the plain filter.
impl<K: Kind, C: Encode<'static, Item = K::Entry>, M: Mode> Shared<K, C, M> {
    /// Writes the file as of one moment, without making a plain copy.
    ///
    /// It reads the table three times, and writers wait meanwhile: so `writer` must not use this
    /// filter. It does not flush.
    pub fn write_to(&self, mut writer: impl io::Write) -> io::Result<()> {
        file::to_writer(&mut writer, &|sink| self.shards.write_file(sink))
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
        file::to_vec(&|sink| self.shards.write_file(sink))
    }

    /// Copies a filter out of [`Self::to_bytes`], checking the checksum and every invariant.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::from_plain(View::<K, Store<C::At<'_>>>::new(bytes)?)
    }

    /// [`Self::from_bytes`] from a reader, with a plain copy in memory meanwhile.
    pub fn read_from(reader: impl io::Read) -> io::Result<Self> {
        Ok(Self::from_plain(Plain::<K, C, M>::read_from(reader)?)?)
    }
}

impl<K: Kind, C: Encode<'static, Item = K::Entry>, M: Mode> fmt::Debug for Shared<K, C, M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let config = self.shards.config();
        f.write_str("Sync")?;
        f.debug_struct(config.format.type_name(M::IS_SET))
            .field("keys", &self.shards.sum(C::len))
            .field("max_capacity", &config.max_capacity)
            .field("fingerprint_bits", &config.fingerprint_bits)
            .finish_non_exhaustive()
    }
}

#[cfg(feature = "serde")]
mod with_serde {
    use super::*;
    use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

    impl<K: Kind, C: Encode<'static, Item = K::Entry>, M: Mode> Serialize for Shared<K, C, M> {
        fn serialize<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
            output.serialize_bytes(&self.try_to_bytes().map_err(ser::Error::custom)?)
        }
    }

    impl<'de, K: Kind, C: Encode<'static, Item = K::Entry>, M: Mode> Deserialize<'de>
        for Shared<K, C, M>
    {
        fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
            Self::from_bytes(&serde_bytes::ByteBuf::deserialize(input)?).map_err(de::Error::custom)
        }
    }
}
