//! What every filter has: bytes, views, checks and back ends.

use super::{Access, Filter, Kind, Mode, Owned, View, Viewed, filter_of, format_of};
use crate::file::{self, Sink};
use crate::{Backend, Error, Parts, Result};
use alloc::vec::Vec;
use core::marker::PhantomData;
use rsqf_kernel::arch::Plane;

/// Bytes, views and checks.
impl<'a, K: Kind, P: Parts<'a>, A: Access> Filter<K, P, A> {
    /// The filter in the file format, which every later release and every platform reads.
    ///
    /// # Panics
    ///
    /// If memory runs out. [`Self::try_to_bytes`] returns an error instead.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.try_to_bytes().unwrap_or_else(|error| panic!("{error}"))
    }

    /// [`Self::to_bytes`], with a failed allocation as an error.
    pub fn try_to_bytes(&self) -> Result<Vec<u8>> {
        file::to_vec(&|sink| self.write(sink))
    }

    /// Writes [`Self::to_bytes`] in a few large pieces, without a copy. It does not flush.
    #[cfg(feature = "std")]
    pub fn write_to(&self, mut writer: impl std::io::Write) -> std::io::Result<()> {
        file::to_writer(&mut writer, &|sink| self.write(sink))
    }

    /// The length of [`Self::to_bytes`], without making them.
    pub fn stored_len(&self) -> usize {
        file::measure(&|sink| self.write(sink))
    }

    /// A view of this filter, in constant time.
    #[inline]
    pub fn as_view(&self) -> View<'_, K, P::At<'_>> {
        let (file, is_verified) =
            (self.access.file().map(Plane::borrowed), self.access.is_verified());
        Filter { parts: self.parts.lend(), access: Viewed { file, is_verified }, kind: PhantomData }
    }

    /// `clone`, with a failed allocation as an error. A view's clone shares its bytes.
    pub fn try_clone(&self) -> Result<Self>
    where
        P: Parts<'a, At<'a> = P>,
    {
        Ok(Filter {
            parts: self.parts.copy(Plane::share)?,
            access: self.access.share(),
            kind: PhantomData,
        })
    }

    /// The heap memory that the filter takes. The bytes that a view reads do not count.
    pub fn memory_bytes(&self) -> usize {
        self.parts.memory_bytes()
    }

    /// Checks every invariant, in linear time, and the checksum of an unverified view.
    pub fn validate(&self) -> Result<()> {
        if let Some(file) = self.access.file().filter(|_| !self.access.is_verified()) {
            file::open(&Plane::borrowed(file), format_of::<K, P>(), true, P::At::load)?;
        }
        self.parts.validate()
    }

    /// The instructions in use: at first, the fastest that this CPU has.
    pub fn backend(&self) -> Backend {
        Backend::of(self.parts.token())
    }

    /// Changes the instructions in use. No answer depends on them. Fails if this CPU lacks them.
    pub fn set_backend(&mut self, backend: Backend) -> Result<()> {
        self.parts.set_token(backend.token()?)
    }

    /// A view gives its own file back: a fresh checksum would hide any damage, and a file of version 1
    /// does not say whether it is a set.
    fn write(&self, sink: &mut dyn Sink) -> Result<()> {
        match self.access.file() {
            Some(file) if sink.start(file.len())? => sink.put(file),
            Some(_) => Ok(()),
            None => self.parts.write(sink),
        }
    }

    /// The parts, which are validated first unless they are known to be valid.
    pub(crate) fn verified(&self) -> Result<&P> {
        if A::IS_VIEW && !self.access.is_verified() {
            self.validate()?;
        }
        Ok(&self.parts)
    }

    /// A copy that owns its parts.
    pub(crate) fn owned<M: Mode>(&self) -> Result<Filter<K, P::At<'static>, Owned<M>>> {
        Filter::adopt(self.verified()?.copy(Plane::withhold)?)
    }
}

/// Opening stored bytes in place.
impl<'a, K: Kind, P: Parts<'a>> View<'a, K, P> {
    /// Opens exactly the bytes of one filter, at any alignment. It checks the checksum and every
    /// invariant, in linear time, and copies nothing.
    pub fn new(bytes: &'a [u8]) -> Result<Self> {
        Self::open(Plane::borrowed(bytes), true)
    }

    /// [`Self::new`] for bytes that were checked before. It checks only the sizes, and reads no table.
    ///
    /// If the rest is damaged, answers may be wrong, but every call ends and none panics. Calls that
    /// make a new filter from the view validate it first.
    #[inline]
    pub fn new_unverified(bytes: &'a [u8]) -> Result<Self> {
        Self::open(Plane::borrowed(bytes), false)
    }

    #[inline(always)]
    fn open(file: Plane<'a>, is_verified: bool) -> Result<Self> {
        let parts = file::open(&file, format_of::<K, P>(), is_verified, P::load)?;
        if is_verified {
            parts.validate()?;
        }
        Ok(Filter { parts, access: Viewed { file: Some(file), is_verified }, kind: PhantomData })
    }
}

/// Views that keep their bytes alive.
#[cfg(target_has_atomic = "ptr")]
impl<K: Kind, P: Parts<'static>> View<'static, K, P> {
    /// [`Self::new`] for a view that a struct can hold, over a `Vec`, an `Arc<[u8]>`, a `Bytes` or a
    /// mapped file. They are not copied, and clones share them. It also fails if memory runs out.
    pub fn from_owner(bytes: impl AsRef<[u8]> + Send + Sync + 'static) -> Result<Self> {
        Self::open(Plane::shared(bytes)?, true)
    }

    /// [`Self::from_owner`], with only the checks of [`Self::new_unverified`].
    pub fn from_owner_unverified(bytes: impl AsRef<[u8]> + Send + Sync + 'static) -> Result<Self> {
        Self::open(Plane::shared(bytes)?, false)
    }
}

/// Loading stored bytes.
impl<K: Kind, P: Parts<'static>, M: Mode> Filter<K, P, Owned<M>> {
    /// Copies a filter out of [`Self::to_bytes`], checking the checksum and every invariant.
    ///
    /// A set also opens the file of its twin that keeps copies. That twin refuses a set's file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let parts = file::copy(bytes, format_of::<K, P>(), P::load)?;
        parts.validate().and_then(|()| Self::adopt(parts))
    }

    /// [`Self::from_bytes`] straight from a reader, of which it takes no byte after the filter.
    ///
    /// Memory is taken only as bytes arrive, whatever the header claims. If the bytes are at fault, the
    /// error wraps an [`Error`].
    #[cfg(feature = "std")]
    pub fn read_from(mut reader: impl std::io::Read) -> std::io::Result<Self> {
        let parts = file::read(&mut reader, format_of::<K, P>(), P::load)?;
        Ok(parts.validate().and_then(|()| Self::adopt(parts))?)
    }

    /// The filter of valid `parts`. Copies can become a set, but a set has lost its copies for good.
    pub(crate) fn adopt(mut parts: P) -> Result<Self> {
        if M::IS_SET && !parts.is_set() {
            parts.make_set()?;
        } else if !M::IS_SET && parts.is_set() {
            return Err(Error::WrongKind {
                expected: P::FORMAT.name,
                found: P::FORMAT.type_name(true),
            });
        }
        Ok(filter_of(parts))
    }
}
