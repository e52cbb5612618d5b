//! What a scalable filter has, beside the calls of every membership filter.

use super::{Access, Filter, Members, Mode, Once, Operand, Owned, View, Viewed, filter_of};
use crate::builder::{Builder, Precision};
use crate::scalable::Inputs;
use crate::vectors::{collect_each, try_collect};
use crate::{Compact, Fingerprinted, Result, Scalable, Store, file};
use core::marker::PhantomData;
use core::ops::Deref;
use rsqf_kernel::arch::Plane;

/// What a scalable filter's merge takes: another, or a view of one, by value or by reference. It may be
/// a set if the result is one.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a scalable filter",
    note = "for a filter of one table, use `merge_rsqf` or `merge_all_rsqf`"
)]
pub trait ScalableOperand {
    /// Its tables. An unverified view is validated first.
    #[doc(hidden)]
    fn inputs(&self) -> Result<Inputs<'_>>;
}

impl<A: Access> ScalableOperand for Filter<Members, Scalable<'_>, A> {
    fn inputs(&self) -> Result<Inputs<'_>> {
        self.verified()?.inputs()
    }
}

impl<T: Deref<Target: ScalableOperand>> ScalableOperand for T {
    fn inputs(&self) -> Result<Inputs<'_>> {
        (**self).inputs()
    }
}

/// Making one, and merging.
impl<M: Mode> Filter<Members, Scalable<'static>, Owned<M>> {
    /// An empty filter whose false-positive rate stays below the one given, however many keys come. It
    /// allocates nothing yet.
    ///
    /// It takes 2^40 keys, or at rates below 3 in 10^7 as many as 64-bit hashes allow: see
    /// [`Self::max_capacity`]. Fails if the rate is not between 2^-64 and 1. One above 25% gives 25%.
    pub fn new(false_positive_rate: f64) -> Result<Self> {
        Self::builder(false_positive_rate).build()
    }

    /// [`Self::new`], with a choice of seed.
    pub fn builder(false_positive_rate: f64) -> Builder<Members, Scalable<'static>, M> {
        Builder::new(0, Precision::Rate(false_positive_rate))
    }

    /// Adds every copy in `other`; a set becomes the union. Its time is linear in the keys of `other`,
    /// on average over many merges.
    ///
    /// Merging a part, from [`Self::empty_like`], is as good as inserting its keys, however many parts
    /// come. Any other filter brings its own rate. It is taken while the promised rate has room for that,
    /// and else the merge fails with [`RateTooHigh`](crate::Error::RateTooHigh) and changes nothing.
    ///
    /// It also fails if the seeds differ, or a key would have over 1,024 copies in one table.
    ///
    /// ```
    /// let mut all = rsqf::ScalableRsqfSet::new(0.01)?;
    /// for worker in 0..20 {
    ///     let mut part = all.empty_like()?;
    ///     part.try_extend((0..10_000).map(|row| (worker, row)))?;
    ///     all.merge(&part)?;
    /// }
    /// assert!(all.contains((19, 9_999)) && all.false_positive_rate() < 0.01);
    /// # Ok::<(), rsqf::Error>(())
    /// ```
    #[doc(alias = "union_with")]
    pub fn merge(&mut self, other: impl ScalableOperand) -> Result<()> {
        self.merge_all([other])
    }

    /// [`Self::merge`] for any number of filters, all or none.
    pub fn merge_all(&mut self, others: impl IntoIterator<Item: ScalableOperand>) -> Result<()> {
        let others = try_collect(others)?;
        self.parts
            .merge(&collect_each(others.iter().map(ScalableOperand::inputs))?, self.promised_rate())
    }

    /// [`Self::set_rate`] and [`Self::merge`], both or neither.
    pub fn merge_within(&mut self, other: impl ScalableOperand, rate: f64) -> Result<()> {
        self.parts.merge(&[other.inputs()?], self.parts.config().with_rate("rate", rate)?.rate)
    }

    /// [`Self::merge`] for a filter of one table, in either layout. Each fingerprint length that is new
    /// here is one more table for lookups to ask.
    #[doc(alias = "union_with_rsqf")]
    pub fn merge_rsqf(&mut self, other: impl Operand<Members>) -> Result<()> {
        self.merge_all_rsqf([other])
    }

    /// [`Self::merge_all`] for filters of one table.
    pub fn merge_all_rsqf(
        &mut self,
        others: impl IntoIterator<Item: Operand<Members>>,
    ) -> Result<()> {
        super::with_inputs(others, |tables| {
            self.parts.merge(
                &collect_each(tables.iter().copied().map(Inputs::plain))?,
                self.promised_rate(),
            )
        })
    }

    /// Makes room for `additional` new keys now, so that adding them moves no table.
    ///
    /// Fails if they would pass [`Self::max_capacity`], or memory runs out.
    pub fn reserve(&mut self, additional: usize) -> Result<()> {
        self.parts.reserve(additional)
    }

    /// Frees empty tables and the room in the others, in linear time. Fails if memory runs out.
    ///
    /// A table keeps its room if its keys would crowd a smaller one, as sorted hashes do.
    pub fn shrink_to_fit(&mut self) -> Result<()> {
        self.parts.shrink_to_fit()
    }

    /// Removes every key, and frees the tables.
    pub fn clear(&mut self) {
        self.parts.clear();
    }
}

/// A scalable filter that owns its tables.
type Another<M> = Filter<Members, Scalable<'static>, Owned<M>>;

/// Its size and settings, and new filters from it.
impl<'a, A: Access> Filter<Members, Scalable<'a>, A> {
    /// Whether the filter holds nothing.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// How many keys it can hold at the promised rate, with those that it has.
    pub fn max_capacity(&self) -> usize {
        self.parts.max_capacity()
    }

    /// The seed that keys are hashed with. Only filters with equal seeds can be combined.
    #[inline]
    pub fn seed(&self) -> u64 {
        self.parts.config().seed
    }

    /// Its tables, with the longest fingerprints first. It finds a key if any of them does.
    pub fn tables(&self) -> impl ExactSizeIterator<Item = View<'_, Members, Store<Compact<'_>>>> {
        // Each table of an unverified view needs its own file, to be validated by its checksum.
        let unverified = self.access.file().filter(|_| !self.access.is_verified());
        let mut files = unverified.into_iter().flat_map(file::inner_files).map(Plane::borrowed);
        self.parts.plain_tables().map(move |parts| {
            let access = Viewed { file: files.next(), is_verified: unverified.is_none() };
            Filter { parts, access, kind: PhantomData }
        })
    }

    /// An empty *part*: a filter with this one's seed and rate, for keys that will be merged into it.
    ///
    /// A part keeps fingerprints long enough for a filter of any size, at about 45 bits a key. Parts
    /// merge with each other without loss, and stay parts through a file.
    pub fn empty_like(&self) -> Result<Another<A::Mode>> {
        self.parts.part(A::Mode::IS_SET).map(filter_of)
    }

    /// A new filter of what both have. It promises the higher of their rates.
    ///
    /// It finds every key that is in both, and a key in only one at the other's rate. It takes linear
    /// time, and fails if the seeds differ. Only a set takes a set.
    ///
    /// A key has at least the lesser number of copies, and more where they lay in several tables. Over
    /// 1,024 in one table are refused.
    pub fn intersection(&self, other: impl ScalableOperand) -> Result<Another<A::Mode>> {
        self.verified()?.intersection(&other.inputs()?, A::Mode::IS_SET).map(filter_of)
    }
}

/// Owned copies. Each fails if an unverified view is damaged, or memory runs out.
impl<'a> View<'a, Members, Scalable<'a>> {
    /// An owned copy, unless it is a view of a set.
    #[inline]
    pub fn to_scalable(&self) -> Result<Filter<Members, Scalable<'static>>> {
        self.owned()
    }

    /// The set of its keys.
    #[inline]
    pub fn to_set(&self) -> Result<Another<Once>> {
        self.owned()
    }
}
