//! Merging filters of one table.

use super::{Access, ByKey, Filter, Kind, Mode, Plain, filter_of, format_of};
use crate::store::Input;
use crate::vectors::{collect_each, try_collect};
use crate::{Contents, Result, Store};
use core::ops::Deref;

/// What a merge takes: a filter of the kind `K` or a view of one, by value or by reference. Membership
/// filters may be of either layout, and may be sets if the result is one.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be merged here",
    note = "pass a filter of the same kind, or a view of one; for a shared filter, pass its plain copy"
)]
pub trait Operand<K: Kind> {
    /// Its table. An unverified view is validated first.
    #[doc(hidden)]
    fn input(&self) -> Result<Input<'_, K::Entry>>;
}

impl<'a, K: Kind, C: Contents<'a, Item = K::Entry>, A: Access> Operand<K>
    for Filter<K, Store<C>, A>
{
    fn input(&self) -> Result<Input<'_, K::Entry>> {
        self.verified().map(Store::input)
    }
}

impl<K: Kind, T: Deref<Target: Operand<K>>> Operand<K> for T {
    fn input(&self) -> Result<Input<'_, K::Entry>> {
        (**self).input()
    }
}

/// Runs `merge` on the tables of `filters`.
pub(crate) fn with_inputs<K: Kind, T>(
    filters: impl IntoIterator<Item: Operand<K>>,
    merge: impl FnOnce(&[Input<'_, K::Entry>]) -> Result<T>,
) -> Result<T> {
    let filters = try_collect(filters)?;
    merge(&collect_each(filters.iter().map(Operand::input))?)
}

/// Merging.
impl<K: Kind, C: Contents<'static, Item = K::Entry>, M: Mode> Plain<K, C, M> {
    /// Adds every copy, count or pair in `other`, in one linear pass. A set becomes the union.
    ///
    /// The filter keeps its promised rate and at least its capacity and maximum, or fails with
    /// [`RateTooHigh`](crate::Error::RateTooHigh) and stays as it was. The result has the shorter
    /// fingerprints of the two, so a filter that was made for fewer keys is refused. Size one filter
    /// for the whole, and make every part with [`Self::empty_like`]. If the keys pass its maximum, that rises
    /// to the sum of all the maxima, as far as the rate allows.
    ///
    /// It also fails if the seeds or other settings differ, a key would have over 1,024 copies, or a
    /// count would pass `u64::MAX`.
    #[doc(alias("union", "union_with"))]
    pub fn merge(&mut self, other: impl Operand<K>) -> Result<()> {
        self.parts.merge(&[other.input()?], self.parts.config.rate)
    }

    /// [`Self::merge`] for any number of filters, in one pass, at a cost a key that grows with the
    /// logarithm of their number.
    pub fn merge_all(&mut self, others: impl IntoIterator<Item: Operand<K>>) -> Result<()> {
        with_inputs(others, |others| self.parts.merge(others, self.parts.config.rate))
    }

    /// A new filter with all that `filters` have, and no room for more. It promises the highest of
    /// their rates.
    ///
    /// It fails as [`Self::merge`] does, or if there is no filter.
    pub fn merged(filters: impl IntoIterator<Item: Operand<K>>) -> Result<Self> {
        with_inputs(filters, |all| Store::merged(all, format_of::<K, Store<C>>(), M::IS_SET))
            .map(filter_of)
    }

    /// Writes the file of [`Self::merged`], byte for byte, in memory that does not grow with the keys:
    /// under 10 KiB for each filter. With views of mapped files, the result may be larger than memory.
    /// Fingerprints that overload a part of the table take one more bit for each slot that they run past it.
    ///
    /// It reads the filters three times, or six for a blocked result, and at times a few more. It does
    /// not flush. It fails as `merged` does, before it has written anything, and then the error wraps an
    /// [`Error`](crate::Error).
    #[cfg(feature = "std")]
    pub fn merge_to(
        mut writer: impl std::io::Write,
        filters: impl IntoIterator<Item: Operand<K>>,
    ) -> std::io::Result<()>
    where
        C: crate::store::Plans<'static>,
    {
        let kind = (format_of::<K, Store<C>>(), M::IS_SET);
        let mut write = |all: &[Input<'_, K::Entry>]| {
            crate::file::to_writer(&mut writer, &|sink| Store::<C>::write_merged(all, kind, sink))
        };
        with_inputs(filters, |all| Ok(write(all)))?
    }
}

/// Taking a higher rate.
impl<X, C: Contents<'static>, M> Plain<ByKey<X>, C, M>
where
    ByKey<X>: Kind<Entry = C::Item>,
{
    /// [`Self::set_rate`] and [`Self::merge`], both or neither.
    pub fn merge_within(&mut self, other: impl Operand<ByKey<X>>, rate: f64) -> Result<()> {
        self.parts.merge(&[other.input()?], self.parts.config.with_rate("rate", rate)?.rate)
    }

    /// Makes this the promised rate, and takes the least memory that keeps it: the fingerprints are cut
    /// to what the present keys need. It takes linear time, and leaves the filter full.
    ///
    /// The slots of the blocked layout never have under 8 bits, so there a rate above 1% saves nothing
    /// more. Fails if the filter's rate is already higher, or memory runs out.
    pub fn shrink_to_rate(&mut self, false_positive_rate: f64) -> Result<()> {
        self.parts.shrink_to_rate(false_positive_rate)
    }
}
