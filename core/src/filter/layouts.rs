//! What a membership filter of one table has: ways to make it, to combine it and to change its layout.

use super::{Access, Filter, Iter, Members, Mode, Once, Operand, Plain, View, filter_of};
use crate::builder::{Builder, Precision};
use crate::{Blocked, Compact, Config, Fingerprint, Format, Key, Layout, Result, Store};

/// Making one.
impl<L: Layout<'static>, M: Mode> Plain<Members, L, M> {
    /// A filter for `capacity` keys, whose false-positive rate is at most the one given when it is full.
    ///
    /// Fails if the rate is not between 0 and 1 or needs more than 64 bits of hash, the capacity passes
    /// 2^46 (2^29 on 32-bit targets), or memory runs out. A rate above 25% gives 25%, which costs no more.
    pub fn new(capacity: usize, false_positive_rate: f64) -> Result<Self> {
        Self::builder(capacity, false_positive_rate).build()
    }

    /// A filter for `capacity` keys in at most `bits_per_key` of memory for each, with the lowest rate
    /// that fits. [`Self::promised_rate`] tells it.
    ///
    /// If none fits, the error gives the least memory that works.
    pub fn with_bits_per_key(capacity: usize, bits_per_key: f64) -> Result<Self> {
        Builder::<Members, Store<L>, M>::new(capacity, Precision::memory::<L>(bits_per_key)).build()
    }

    /// [`Self::new`], with a choice of seed, growth and way of building.
    pub fn builder(capacity: usize, false_positive_rate: f64) -> Builder<Members, Store<L>, M> {
        Builder::new(capacity, Precision::Rate(false_positive_rate))
    }

    /// A filter of exactly these keys, in linear time. It has no room for more: for that, use
    /// `builder(..).bulk()`.
    ///
    /// It fails as [`Self::new`] does. Unless it is a set, it also refuses over 1,024 copies of one key.
    #[doc(alias = "from_hashes")]
    pub fn from_keys<K: Key>(
        keys: impl IntoIterator<Item = K>,
        false_positive_rate: f64,
    ) -> Result<Self> {
        Self::builder(0, false_positive_rate)
            .build_from(keys.into_iter().map(|key| key.hash_key(crate::sizing::DEFAULT_SEED)))
    }

    /// [`Self::from_keys`] on rayon's threads. The result is the same.
    #[cfg(feature = "rayon")]
    pub fn par_from_keys<K: Key + Sync>(keys: &[K], false_positive_rate: f64) -> Result<Self> {
        Self::builder(0, false_positive_rate).par_build_from_keys(keys)
    }

    /// Keeps the entries whose fingerprint `keep` accepts, and all its room. It asks once for each copy,
    /// in the order of [`Self::fingerprints`], and takes linear time with two tables in memory meanwhile.
    ///
    /// Dropping a fingerprint drops every key that has it. Fails if memory runs out.
    ///
    /// ```
    /// let mut filter = rsqf::Rsqf::from_keys(0..1_000, 1e-6)?;
    /// let live: std::collections::HashSet<_> = (0..10).map(|key| filter.fingerprint(key)).collect();
    /// filter.retain(|fingerprint| live.contains(&fingerprint))?;
    /// assert_eq!(filter.len(), 10);
    /// # Ok::<(), rsqf::Error>(())
    /// ```
    pub fn retain(&mut self, mut keep: impl FnMut(Fingerprint) -> bool) -> Result<()> {
        let len = self.fingerprint_bits();
        self.parts.recount(|bits| keep(Fingerprint::new(bits, len)).into())
    }
}

impl<M: Mode> Plain<Members, Compact<'static>, M> {
    /// A filter of a given shape, with `slots` rounded up to a multiple of 64. Its capacity is 95% of
    /// them, and it promises the rate that it has when full.
    ///
    /// Fails unless `remainder_bits` is from 2 to 58, and at most 64 together with `log2(slots)`.
    pub fn with_slots(slots: usize, remainder_bits: u32) -> Result<Self> {
        let (config, slots) = crate::builder::of_slots(Format::COMPACT, slots, remainder_bits)?;
        Store::with_slots(Config { is_set: M::IS_SET, ..config }, slots).map(filter_of)
    }
}

/// Listing and comparing.
impl<'a, L: Layout<'a>, A: Access> Filter<Members, Store<L>, A> {
    /// The fingerprint of each copy, ascending.
    #[doc(alias = "hashes")]
    pub fn fingerprints(&self) -> Iter<Members, L::At<'_>> {
        self.into_iter()
    }

    /// A new filter of what both have, with no room for more. It promises the higher of their rates.
    ///
    /// It finds every key that is in both, and a key in only one at the other's rate. It takes linear
    /// time, and fails if the seeds differ. Only a set takes a set.
    pub fn intersection(
        &self,
        other: impl Operand<Members>,
    ) -> Result<Plain<Members, L::At<'static>, A::Mode>> {
        let like = Config { is_set: A::Mode::IS_SET, ..self.parts.config };
        Store::intersection(like, &[self.input()?, other.input()?]).map(filter_of)
    }
}

impl<L: Layout<'static>> Plain<Members, L> {
    /// A new filter with the copies in `other` taken off, and no room for more. It takes linear time.
    ///
    /// As for [`Self::remove`], `other` must hold only keys that were inserted here. It fails if this
    /// filter lacks any of them, or has longer fingerprints. A set has no difference:
    ///
    /// ```compile_fail,E0599
    /// let (all, some) = (rsqf::RsqfSet::from_keys(0..100, 0.01)?, rsqf::RsqfSet::from_keys(0..100, 0.01)?);
    /// all.difference(&some)?;
    /// # Ok::<(), rsqf::Error>(())
    /// ```
    ///
    /// And only exact counts have `without` and `union`, which lose keys anywhere else:
    ///
    /// ```compile_fail,E0599
    /// let (all, some) = (rsqf::Rsqf::from_keys(0..100, 0.01)?, rsqf::Rsqf::from_keys(0..10, 0.01)?);
    /// all.without(&some)?;
    /// # Ok::<(), rsqf::Error>(())
    /// ```
    ///
    /// ```compile_fail,E0599
    /// let (mut all, some) = (rsqf::Rsqf::new(100, 0.01)?, rsqf::Rsqf::new(100, 0.01)?);
    /// all.union_with([&some])?;
    /// # Ok::<(), rsqf::Error>(())
    /// ```
    pub fn difference(&self, other: impl Operand<Members>) -> Result<Self> {
        Store::difference(&[self.input()?, other.input()?]).map(filter_of)
    }
}

/// Owned copies. Each fails if an unverified view is damaged, or memory runs out.
impl<'a, L: Layout<'a>> View<'a, Members, Store<L>> {
    /// The set of its keys, in its own layout.
    pub fn to_set(&self) -> Result<Plain<Members, L::At<'static>, Once>> {
        self.owned()
    }

    /// As `difference` on an owned filter. It also fails if this is a view of a set.
    pub fn difference(
        &self,
        other: impl Operand<Members>,
    ) -> Result<Plain<Members, L::At<'static>>> {
        Store::difference(&[self.input()?, other.input()?]).map(filter_of)
    }
}

impl<'a> View<'a, Members, Store<Compact<'a>>> {
    /// An owned copy, unless it is a view of a set.
    pub fn to_rsqf(&self) -> Result<Plain<Members, Compact<'static>>> {
        self.owned()
    }
}

impl<'a> View<'a, Members, Store<Blocked<'a>>> {
    /// An owned copy, unless it is a view of a set.
    pub fn to_blocked_rsqf(&self) -> Result<Plain<Members, Blocked<'static>>> {
        self.owned()
    }
}

/// Changing the layout. It takes linear time, and keeps the fingerprints, the seed, the rate and the limits.
impl<A: Access> Filter<Members, Store<Blocked<'_>>, A> {
    /// The same as an `Rsqf`, or if it is a set as an `RsqfSet`. Fails if memory runs out.
    pub fn to_rsqf(&self) -> Result<Plain<Members, Compact<'static>, A::Mode>> {
        Store::converted(self.input()?, A::Mode::IS_SET).map(filter_of)
    }
}

impl<M: Mode> Plain<Members, Blocked<'static>, M> {
    /// The same as an `Rsqf` or a view of one. Only a set takes a set. Fails if memory runs out.
    pub fn from_rsqf(filter: impl Operand<Members>) -> Result<Self> {
        Store::converted(filter.input()?, M::IS_SET).map(filter_of)
    }
}
