//! The names of the filters and their views. The calls are in `rsqf-core`.

use rsqf_core::filter::{Maps, Members, Once, Owned, Viewed};
use rsqf_core::{Blocked, Compact, Filter, Scalable, Store};
#[cfg(feature = "std")]
use rsqf_core::{shared::Shared, threads::Shards};

/// A rank-and-select quotient filter for keys that come and go: a multiset of their fingerprints.
///
/// It never loses a key as long as you remove only what you inserted. A call on one key takes
/// constant time on average and touches two or three cache lines. On a filter larger than the CPU's
/// cache, the batch calls are several times faster. It takes about `(log2(1 / rate) + 3) / 0.95` bits a
/// key; [`BlockedRsqf`] is faster for a bit or two more. For keys that repeat, use [`RsqfSet`].
///
/// ```
/// let mut live = rsqf::Rsqf::new(1_000, 0.001)?;
/// live.insert_many(&["ada", "grace"])?;
/// live.remove("ada");
///
/// let mut found = [false; 2];
/// live.contains_many(&["grace", "ada"], &mut found);
/// assert_eq!(found, [true, false]);
/// # Ok::<(), rsqf::Error>(())
/// ```
pub type Rsqf = Filter<Members, Store<Compact<'static>>>;

/// An [`Rsqf`] for keys that repeat and stay. It takes each key once, says whether it was new, and
/// cannot remove.
///
/// ```
/// let mut seen = rsqf::RsqfSet::new(1_000, 0.001)?;
/// assert!(seen.insert("ada")?);
/// assert_eq!(seen.insert_many(&["ada", "grace", "grace"])?, 1);
/// # Ok::<(), rsqf::Error>(())
/// ```
pub type RsqfSet = Filter<Members, Store<Compact<'static>>, Owned<Once>>;

/// An [`Rsqf`] or an [`RsqfSet`], read in place from borrowed bytes. It is as fast as an owned one, at
/// any alignment.
///
/// ```
/// use rsqf::{Rsqf, RsqfView};
///
/// let bytes = Rsqf::from_keys(["a", "b"], 0.01)?.to_bytes();
/// let view = RsqfView::new(&bytes)?;
/// assert!(view.contains("a"));
/// # Ok::<(), rsqf::Error>(())
/// ```
pub type RsqfView<'a> = Filter<Members, Store<Compact<'a>>, Viewed<'a>>;

/// A quotient filter that nearly always touches one cache line for a key, as a blocked Bloom filter
/// does, and still removes, merges and resizes.
///
/// It has the calls of [`Rsqf`], keeps the same fingerprints, and gives the same answers. It is
/// faster, above all on changes. From 100,000 keys it takes under 12 bits a key at rates of 1% and
/// above, and at most 2.5 more than `Rsqf` down to one in a million. For many small filters use `Rsqf`,
/// and for keys that repeat [`BlockedRsqfSet`].
///
/// Fingerprints that their line has no room for go to a second, small table. So no insert fails below
/// the capacity, however the keys fall. That table grows if many keys have many copies each.
///
/// ```
/// let mut live = rsqf::BlockedRsqf::new(1_000_000, 0.01)?;
/// live.insert_many(&["ada", "grace"])?;
/// assert!(live.remove("ada") && live.contains("grace"));
///
/// let smaller = live.to_rsqf()?;
/// assert!(smaller.contains("grace") && smaller.memory_bytes() < live.memory_bytes());
/// # Ok::<(), rsqf::Error>(())
/// ```
pub type BlockedRsqf = Filter<Members, Store<Blocked<'static>>>;

/// A [`BlockedRsqf`] for keys that repeat and stay, which is what a Bloom filter is used for. It takes
/// each key once, says whether it was new, and cannot remove.
///
/// ```
/// let mut seen = rsqf::BlockedRsqfSet::new(1_000_000, 0.01)?;
/// assert!(seen.insert("ada")? && !seen.insert("ada")?);
/// # Ok::<(), rsqf::Error>(())
/// ```
pub type BlockedRsqfSet = Filter<Members, Store<Blocked<'static>>, Owned<Once>>;

/// A [`BlockedRsqf`] or a [`BlockedRsqfSet`], read in place from borrowed bytes at any alignment.
///
/// It is as fast as an owned one if they start on a multiple of 64, as a mapped file does. Otherwise a
/// key touches two lines.
pub type BlockedRsqfView<'a> = Filter<Members, Store<Blocked<'a>>, Viewed<'a>>;

/// A filter with no capacity, for keys that come and go: its memory follows its keys, and its rate holds
/// at every size.
///
/// It keeps a few [`Rsqf`] tables, and a lookup asks each: one up to 65,536 keys, two up to 4 million
/// and three up to 270 million. It never loses a key as long as you remove only what you inserted. If
/// you know how many keys will come, an `Rsqf` is smaller and faster.
///
/// ```
/// let mut live = rsqf::ScalableRsqf::new(0.01)?;
/// live.try_extend(0..100_000)?;
/// assert!(live.contains(99_999) && live.false_positive_rate() < 0.01);
/// assert!(live.remove(5));
/// # Ok::<(), rsqf::Error>(())
/// ```
pub type ScalableRsqf = Filter<Members, Scalable<'static>>;

/// A [`ScalableRsqf`] for keys that repeat and stay. It takes each key once, says whether it was new,
/// and cannot remove.
pub type ScalableRsqfSet = Filter<Members, Scalable<'static>, Owned<Once>>;

/// A [`ScalableRsqf`] or a [`ScalableRsqfSet`], read in place from borrowed bytes. It is as fast as an
/// owned one, at any alignment.
///
/// ```
/// use rsqf::{ScalableRsqf, ScalableRsqfView};
///
/// let mut filter = ScalableRsqf::new(0.01)?;
/// filter.insert("a")?;
/// assert!(ScalableRsqfView::new(&filter.to_bytes())?.contains("a"));
/// # Ok::<(), rsqf::Error>(())
/// ```
pub type ScalableRsqfView<'a> = Filter<Members, Scalable<'a>, Viewed<'a>>;

/// A filter that keeps small values on its keys: it says *where* a key may be, not only whether.
///
/// `get` gives every value that was inserted with the key. At the false-positive rate it also gives
/// those of another key, whether or not this one is present. Its length and capacity count pairs of a
/// key and a value, and its other calls mean what [`Rsqf`]'s do.
///
/// ```
/// let mut packs = rsqf::RsqfMap::new(1_000, 0.001, 16)?;
/// packs.insert("chunk", 700)?;
/// packs.insert("chunk", 3)?;
/// assert!(packs.get("chunk").eq([3, 700]));
/// assert_eq!(packs.get("other").next(), None);
/// # Ok::<(), rsqf::Error>(())
/// ```
pub type RsqfMap = Filter<Maps, Store<Compact<'static>>>;

/// An [`RsqfMap`] read in place from borrowed bytes. It is as fast as an owned one, at any alignment.
///
/// ```
/// use rsqf::{RsqfMap, RsqfMapView};
///
/// let bytes = RsqfMap::from_pairs([("a", 1), ("b", 2)], 0.01, 4)?.to_bytes();
/// assert!(RsqfMapView::new(&bytes)?.get("b").eq([2]));
/// # Ok::<(), rsqf::Error>(())
/// ```
pub type RsqfMapView<'a> = Filter<Maps, Store<Compact<'a>>, Viewed<'a>>;

/// An [`Rsqf`] that many threads change at once, through `&self`.
/// [`Shared`](crate::generic::Shared) says what it promises them.
///
/// ```
/// let filter = rsqf::SyncRsqf::new(1_000, 0.01)?;
/// std::thread::scope(|scope| {
///     for key in 0..4 {
///         let filter = &filter;
///         scope.spawn(move || filter.insert(key).unwrap());
///     }
/// });
/// assert_eq!(filter.to_rsqf()?.len(), 4);
/// # Ok::<(), rsqf::Error>(())
/// ```
#[cfg(feature = "std")]
pub type SyncRsqf = Shared<Members, Shards<Compact<'static>>>;

/// An [`RsqfSet`] that many threads add to at once, through `&self`. Of those with one new key, exactly
/// one is told that it is new. [`Shared`](crate::generic::Shared) says what else it promises them.
#[cfg(feature = "std")]
pub type SyncRsqfSet = Shared<Members, Shards<Compact<'static>>, Once>;

/// A [`BlockedRsqf`] that many threads read and change at once, through `&self`: the filter for a cache
/// or a flow table. [`Shared`](crate::generic::Shared) says what it promises them.
///
/// All but a few lookups in a hundred take no lock and write nothing, so readers do not slow each other.
/// For that its table stays in place, and its capacity is fixed: for one that grows, use [`SyncRsqf`].
///
/// ```
/// let cached = rsqf::SyncBlockedRsqf::new(1_000, 0.01)?;
/// cached.insert("old")?;
/// std::thread::scope(|scope| {
///     scope.spawn(|| cached.insert("new").unwrap());
///     scope.spawn(|| cached.remove("old"));
/// });
/// assert!(cached.contains("new") && cached.len() == 1);
/// # Ok::<(), rsqf::Error>(())
/// ```
#[cfg(all(feature = "std", target_has_atomic = "64"))]
pub type SyncBlockedRsqf = Shared<Members, rsqf_core::threads::SharedLines>;

/// A [`BlockedRsqfSet`] that many threads add to at once, as they do to a [`SyncBlockedRsqf`]. Of those
/// with one new key, exactly one is told that it is new. A key that is there already costs only a lookup.
#[cfg(all(feature = "std", target_has_atomic = "64"))]
pub type SyncBlockedRsqfSet = Shared<Members, rsqf_core::threads::SharedLines, Once>;
