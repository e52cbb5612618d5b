//! The names of the filters, their views, builders and iterators. The calls are in `rsqf-core`.

use crate::counters::Counters;
use rsqf_core::filter::{self, Counts, Exact, Viewed};
use rsqf_core::{Filter, Store, builder};
#[cfg(feature = "std")]
use rsqf_core::{shared::Shared, threads::Shards};

/// A counting quotient filter: a count, up to `u64::MAX`, for each key's fingerprint.
///
/// A count is never too low as long as you remove only what you added. It is too high, at the
/// false-positive rate, when two keys share a fingerprint. A count of 1 takes one slot, and larger
/// ones a few more; the table grows by itself as they do, and the rate stays.
///
/// ```
/// let mut hits = cqf::Cqf::new(100, 0.001)?;
/// hits.add("/index.html", 1_000_000)?;
/// assert_eq!(hits.add("/index.html", 1)?, 1_000_001);
/// assert_eq!((hits.distinct(), hits.total()), (1, 1_000_001));
/// # Ok::<(), cqf::Error>(())
/// ```
pub type Cqf = Filter<Counts, Store<Counters<'static>>>;

/// A [`Cqf`] read in place from borrowed bytes, as fast as an owned one.
pub type CqfView<'a> = Filter<Counts, Store<Counters<'a>>, Viewed<'a>>;

/// An exact map from integers of 1 to 64 bits to counts, which grows as they come.
///
/// A key's place in the table holds its top bits, so a slot takes only about
/// `key_bits - log2(distinct) + 3` bits. The table grows by a third at a time.
///
/// ```
/// let mut kmers = cqf::ExactCqf::new(42, 0)?;
/// kmers.add_many(&[7, 7, 1 << 41])?;
///
/// let mut counts: Vec<_> = kmers.iter().collect();
/// counts.sort();
/// assert_eq!(counts, [(7, 2), (1 << 41, 1)]);
/// # Ok::<(), cqf::Error>(())
/// ```
pub type ExactCqf = Filter<Exact, Store<Counters<'static>>>;

/// An [`ExactCqf`] read in place from borrowed bytes, as fast as an owned one.
pub type ExactCqfView<'a> = Filter<Exact, Store<Counters<'a>>, Viewed<'a>>;

/// A [`Cqf`] that many threads change at once, through `&self`. No increment is lost, and a hot key in a
/// batch does not stall the rest. [`Shared`](crate::generic::Shared) says what else it promises them.
///
/// ```
/// let hits = cqf::SyncCqf::new(1_000, 0.001)?;
/// std::thread::scope(|scope| {
///     for _ in 0..4 {
///         scope.spawn(|| hits.add("/", 1).unwrap());
///     }
/// });
/// assert_eq!(hits.count("/"), 4);
/// # Ok::<(), cqf::Error>(())
/// ```
#[cfg(feature = "std")]
pub type SyncCqf = Shared<Counts, Shards<Counters<'static>>>;

/// An [`ExactCqf`] that many threads change at once, with the promises of [`SyncCqf`].
#[cfg(feature = "std")]
pub type SyncExactCqf = Shared<Exact, Shards<Counters<'static>>>;

/// The settings of a new [`Cqf`]. They are checked when it is built.
pub type Builder = builder::Builder<Counts, Store<Counters<'static>>>;

/// The settings of a new [`ExactCqf`].
pub type ExactBuilder = builder::Builder<Exact, Store<Counters<'static>>>;

/// Builds a [`Cqf`] when the number of keys is not known in advance. It keeps up to 96 bytes for each
/// distinct key.
pub type BulkBuilder = builder::BulkBuilder<Counts, Counters<'static>>;

/// Each fingerprint in a [`Cqf`] with its count, ascending.
pub type Iter<'a> = filter::Iter<Counts, Counters<'a>>;

/// Each key in an [`ExactCqf`] with its count.
pub type ExactIter<'a> = filter::Iter<Exact, Counters<'a>>;
