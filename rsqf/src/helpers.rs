//! The names of the builders and the iterators.

use rsqf_core::filter::{Iter, Maps, Members, Once};
use rsqf_core::{Blocked, Compact, Scalable, Store, builder};

/// The settings of a new [`Rsqf`](crate::Rsqf). They are checked when it is built.
pub type Builder = builder::Builder<Members, Store<Compact<'static>>>;
/// The settings of a new [`RsqfSet`](crate::RsqfSet).
pub type SetBuilder = builder::Builder<Members, Store<Compact<'static>>, Once>;
/// The settings of a new [`BlockedRsqf`](crate::BlockedRsqf).
pub type BlockedBuilder = builder::Builder<Members, Store<Blocked<'static>>>;
/// The settings of a new [`BlockedRsqfSet`](crate::BlockedRsqfSet).
pub type BlockedSetBuilder = builder::Builder<Members, Store<Blocked<'static>>, Once>;
/// The settings of a new [`ScalableRsqf`](crate::ScalableRsqf).
pub type ScalableBuilder = builder::Builder<Members, Scalable<'static>>;
/// The settings of a new [`ScalableRsqfSet`](crate::ScalableRsqfSet).
pub type ScalableSetBuilder = builder::Builder<Members, Scalable<'static>, Once>;
/// The settings of a new [`RsqfMap`](crate::RsqfMap).
pub type MapBuilder = builder::Builder<Maps, Store<Compact<'static>>>;

/// Builds an [`Rsqf`](crate::Rsqf) when the number of keys is not known in advance. It keeps 8 bytes a
/// key, and sorting them takes 2 MiB more.
pub type BulkBuilder = builder::BulkBuilder<Members, Compact<'static>>;
/// A [`BulkBuilder`] of an [`RsqfSet`](crate::RsqfSet). It drops repeats, and keeps up to 48 bytes for
/// each distinct key.
pub type SetBulkBuilder = builder::BulkBuilder<Members, Compact<'static>, Once>;
/// A [`BulkBuilder`] of a [`BlockedRsqf`](crate::BlockedRsqf).
pub type BlockedBulkBuilder = builder::BulkBuilder<Members, Blocked<'static>>;
/// A [`SetBulkBuilder`] of a [`BlockedRsqfSet`](crate::BlockedRsqfSet).
pub type BlockedSetBulkBuilder = builder::BulkBuilder<Members, Blocked<'static>, Once>;
/// A [`BulkBuilder`] of an [`RsqfMap`](crate::RsqfMap).
pub type MapBulkBuilder = builder::BulkBuilder<Maps, Compact<'static>>;

/// The fingerprints in an [`Rsqf`](crate::Rsqf), ascending.
pub type Fingerprints<'a> = Iter<Members, Compact<'a>>;
/// The fingerprints in a [`BlockedRsqf`](crate::BlockedRsqf), ascending.
pub type BlockedFingerprints<'a> = Iter<Members, Blocked<'a>>;
/// The fingerprint and the value of each pair in an [`RsqfMap`](crate::RsqfMap), ascending.
pub type Pairs<'a> = Iter<Maps, Compact<'a>>;
