//! Reading stored filters: in place through a view, or into an owned filter.

use crate::{Error, Rsqf};
use rsqf_core::Core;
use rsqf_core::file::Kind;

/// A filter read in place from borrowed bytes, at any alignment, as fast as an owned one.
///
/// ```
/// use rsqf::{Rsqf, RsqfView};
///
/// let bytes = Rsqf::from_keys(["a", "b"], 0.01)?.to_bytes();
/// let view = RsqfView::new(&bytes)?;
/// assert!(view.contains("a"));
/// # Ok::<(), rsqf::Error>(())
/// ```
pub struct RsqfView<'a> {
    pub(crate) core: Core<'a>,
}

impl<'a> RsqfView<'a> {
    /// Opens exactly the bytes of one filter. Checks the checksum and every invariant, in linear
    /// time and with no allocation.
    pub fn new(bytes: &'a [u8]) -> Result<Self, Error> {
        Self::new_unverified(bytes)?.verified()
    }

    /// Checks only the header, in constant time. Use it for bytes that were checked before.
    ///
    /// If the rest is damaged, answers may be wrong, but every call ends and none panics. Calls
    /// that make a new filter from the view validate it first.
    pub fn new_unverified(bytes: &'a [u8]) -> Result<Self, Error> {
        Ok(RsqfView { core: Core::borrowing(bytes, Kind::Membership)?.1 })
    }

    /// An owned copy. Fails if an unverified view is damaged, or memory runs out.
    pub fn to_rsqf(&self) -> Result<Rsqf, Error> {
        let core = self.as_view().verified()?.core;
        Ok(Rsqf { core: core.with_table(core.table.to_owned()?) })
    }

    pub(crate) fn verified(mut self) -> Result<Self, Error> {
        if self.core.unverified.is_some() {
            self.validate()?;
            self.core.unverified = None;
        }
        Ok(self)
    }
}

impl Rsqf {
    /// Copies a filter out of [`Rsqf::to_bytes`], after the checks of [`RsqfView::new`].
    pub fn from_bytes(bytes: &[u8]) -> Result<Rsqf, Error> {
        RsqfView::new_unverified(bytes)?.to_rsqf()
    }

    /// Reads one filter straight into its table, and no byte after it, with every check.
    ///
    /// Memory is taken only as bytes arrive, whatever the header claims. If the bytes are at fault,
    /// the error wraps an [`Error`].
    #[cfg(feature = "std")]
    pub fn read_from(mut reader: impl std::io::Read) -> std::io::Result<Rsqf> {
        let filter = Rsqf { core: rsqf_core::stream::read(&mut reader, Kind::Membership)?.1 };
        filter.validate()?;
        Ok(filter)
    }
}
