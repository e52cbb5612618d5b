//! A scalable filter as a file, whose body is the files of its tables. docs/format.md specifies it.

use super::ladder::Ladder;
use super::{List, ScalableRsqf, ScalableRsqfView, Settings, Table};
use crate::Error;
use alloc::vec::Vec;
use rsqf_core::error::corrupt;
use rsqf_core::file::{self, CHECKSUM_LEN, File, Header, Inside, Measure, Sink};
use rsqf_core::{Kind, Plane, Store};
use rsqf_kernel::arch::Token;
use rsqf_kernel::try_reserve;

/// One for each fingerprint length.
const MAX_TABLES: u64 = 64;
const MISFIT: &str = "the tables do not fill the body exactly";

/// The settings in `header`, and as many tables as it claims, each from `next`.
fn load<'a, E: From<Error>>(
    header: &Header,
    mut next: impl FnMut() -> Result<Table<'a>, E>,
) -> Result<(Settings, Vec<Table<'a>>), E> {
    let (rate, count) = header.fields().split_at(8);
    let (rate, count) = (f64::from_bits(file::number(rate)), file::number(count));
    let ladder = Ladder::new(rate).ok().filter(|ladder| ladder.rate == rate);
    let ladder = ladder.ok_or(corrupt("the promised rate is impossible"))?;
    if count > MAX_TABLES {
        return Err(
            corrupt("it claims over 64 tables, but each has its own fingerprint length").into()
        );
    }
    let mut tables: Vec<Table<'a>> = Vec::new();
    try_reserve(&mut tables, count as usize).map_err(Error::from)?;
    for _ in 0..count {
        let table = next()?;
        if tables.last().is_some_and(|last| last.fingerprint_bits() <= table.fingerprint_bits()) {
            return Err(corrupt("the tables' fingerprint lengths do not descend").into());
        } else if table.terms.seed != header.seed {
            return Err(corrupt("a table has another seed").into());
        } else if table.terms.max_capacity != table.terms.capacity {
            return Err(corrupt("a table's maximum is not its capacity").into());
        }
        tables.push(table);
    }
    Ok((Settings { seed: header.seed, ladder, token: Token::fastest() }, tables))
}

/// A table's error, but for those whose advice would be about the whole file.
fn in_table(error: Error) -> Error {
    match error {
        Error::NotAFilter { .. } | Error::WrongKind { .. } | Error::UnsupportedFormat { .. } => {
            corrupt("a table is not the file of an Rsqf")
        }
        Error::WrongLength { .. } => corrupt(MISFIT),
        other => other,
    }
}

impl<'a> ScalableRsqfView<'a> {
    /// Opens exactly the bytes of one filter, at any alignment. Checks the checksum and every
    /// invariant, in linear time. It allocates only a list of the tables.
    pub fn new(bytes: &'a [u8]) -> Result<Self, Error> {
        Self::new_unverified(bytes)?.verified()
    }

    /// Checks only the headers, in constant time. Use it for bytes that were checked before.
    ///
    /// If the rest is damaged, answers may be wrong, but every call ends and none panics. Calls that
    /// make a new filter from the view validate it first.
    pub fn new_unverified(bytes: &'a [u8]) -> Result<Self, Error> {
        Self::open(Plane::borrowed(bytes))
    }

    /// An owned copy. Fails if an unverified view is damaged, or memory runs out.
    pub fn to_scalable(&self) -> Result<ScalableRsqf, Error> {
        self.verify()?;
        let owned = |table: &Table<'_>| {
            Ok(Store::new(rsqf_core::Contents::to_owned(&table.contents)?, table.terms))
        };
        Ok(ScalableRsqf::of(self.settings, copy_each(self.list(), owned)?))
    }

    fn open(whole: Plane<'a>) -> Result<Self, Error> {
        let (header, body) = file::open(whole.bytes(), Kind::SCALABLE)?;
        let end = whole.bytes().len() - CHECKSUM_LEN;
        let mut at = end - body.len();
        let (settings, tables) = load(&header, || {
            let len = file::claimed_len(&whole.bytes()[at..end], Kind::MEMBERSHIP);
            let len = len.map_err(in_table)?.min((end - at) as u64) as usize;
            at += len;
            let part = whole.part(at - len..at).ok_or(corrupt(MISFIT))?;
            Store::open(part, Kind::MEMBERSHIP).map_err(in_table)
        })?;
        if at != end {
            return Err(corrupt(MISFIT));
        }
        Ok(ScalableRsqfView { settings, tables: List::Own(tables), unverified: Some(whole) })
    }

    /// Validates it, unless it is known to be valid.
    pub(super) fn verify(&self) -> Result<(), Error> {
        if self.unverified.is_some() { self.validate() } else { Ok(()) }
    }

    fn verified(mut self) -> Result<Self, Error> {
        self.verify()?;
        if let List::Own(tables) = &mut self.tables {
            tables.iter_mut().for_each(Store::trust);
        }
        Ok(ScalableRsqfView { unverified: None, ..self })
    }

    /// Sends the file to `sink`.
    pub(super) fn store<S: Sink>(&self, sink: S) -> Result<S::Output, S::Error> {
        if let Some(whole) = &self.unverified {
            // A fresh checksum would hide any damage.
            return sink.take(whole.bytes().len(), |put| put(whole.bytes()));
        }
        let (Settings { seed, ladder, .. }, tables) = (self.settings, self.list());
        let (rate, count) = (ladder.rate.to_le_bytes(), (tables.len() as u32).to_le_bytes());
        let body_len = tables.iter().map(|table| table.store(Measure)).sum::<Result<_, _>>()?;
        let file = File { kind: Kind::SCALABLE, seed, fields: &[&rate, &count], body: &[] };
        file.store_with(sink, body_len, |put| {
            tables.iter().try_for_each(|table| table.store(Inside(&mut *put)))
        })
    }
}

/// A list of what `copy` makes of each table.
pub(super) fn copy_each<'t, 'a, 'b>(
    tables: &'t [Table<'a>],
    copy: impl Fn(&'t Table<'a>) -> Result<Table<'b>, Error>,
) -> Result<Vec<Table<'b>>, Error> {
    let mut copies = Vec::new();
    try_reserve(&mut copies, tables.len())?;
    tables.iter().try_for_each(|table| copy(table).map(|table| copies.push(table)))?;
    Ok(copies)
}

#[cfg(target_has_atomic = "ptr")]
impl ScalableRsqfView<'static> {
    /// [`Self::new`] for a view that keeps its bytes alive, so that a struct can hold it: a `Vec`, an
    /// `Arc<[u8]>`, a `Bytes` or a mapped file. They are not copied, and clones share them.
    pub fn from_owner(bytes: impl AsRef<[u8]> + Send + Sync + 'static) -> Result<Self, Error> {
        Self::from_owner_unverified(bytes)?.verified()
    }

    /// [`Self::from_owner`], with only the checks of [`Self::new_unverified`].
    pub fn from_owner_unverified(
        bytes: impl AsRef<[u8]> + Send + Sync + 'static,
    ) -> Result<Self, Error> {
        Self::open(Plane::shared(bytes)?)
    }
}

impl ScalableRsqf {
    /// Copies a filter out of [`Self::to_bytes`], checking the checksum and every invariant.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        ScalableRsqfView::new_unverified(bytes)?.to_scalable()
    }

    /// Reads one filter straight into its tables, and no byte after it, with every check.
    ///
    /// Memory is taken only as bytes arrive, whatever the headers claim. If the bytes are at fault,
    /// the error wraps an [`Error`].
    #[cfg(feature = "std")]
    pub fn read_from(mut reader: impl std::io::Read) -> std::io::Result<Self> {
        let (header, input) = rsqf_core::stream::Input::open(&mut reader, Kind::SCALABLE)?;
        let mut body = std::io::Read::take(input, header.body_len);
        let (settings, tables) = load(&header, || {
            Store::read(&mut body, Kind::MEMBERSHIP).map_err(|error| match error.downcast() {
                // The body has not ended, so it is the input that has.
                Ok(cut @ Error::WrongLength { .. }) if body.limit() > 0 => cut.into(),
                Ok(error) => in_table(error).into(),
                Err(other) => other,
            })
        })?;
        if body.limit() > 0 {
            return Err(corrupt(MISFIT).into());
        }
        body.into_inner().finish()?;
        Ok(Self::of(settings, tables))
    }
}

#[cfg(feature = "serde")]
impl<'de> serde::Deserialize<'de> for ScalableRsqf {
    fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let bytes = serde_bytes::ByteBuf::deserialize(input)?;
        Self::from_bytes(&bytes).map_err(serde::de::Error::custom)
    }
}
