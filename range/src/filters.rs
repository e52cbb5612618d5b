//! The names of the filters and their views. The calls are in `rsqf-core`.

use crate::bytes::Strings;
use crate::ordered::Ordered;
use crate::prefix::Layers;
use rsqf_core::filter::{ByteRanges, Modelled, Prefixed, Ranges, Short, Viewed};
use rsqf_core::{Compact, Filter, Store, builder};

/// A static filter over `u64` keys that answers for a range of any width in one lookup.
///
/// It fits a piecewise-linear model to the keys, and stores each key's position under that model in
/// a quotient table. At `b` bits a key it resolves about `2^(b - 3)` positions between neighbouring
/// keys. An empty range is answered wrongly only if an end of it shares a position with a key, so
/// **ranges that begin just after a key, or end just before one, defeat it**. Those are what
/// [`ShortRangeFilter`] is for.
///
/// ```
/// use rsqf_range::RangeFilter;
///
/// let filter = RangeFilter::from_keys(&[7, 1_000, 5_000_000], 12.0)?;
/// assert!(filter.may_contain(900..=1_000));
/// assert!(!filter.may_contain(2_000_000..3_000_000));
/// assert_eq!(RangeFilter::from_bytes(&filter.to_bytes())?, filter);
/// # Ok::<(), rsqf_range::Error>(())
/// ```
pub type RangeFilter = Filter<Ranges<Modelled>, Ordered<'static>>;

/// A [`RangeFilter`] read in place from its bytes, at any alignment, as fast as an owned one.
///
/// ```
/// use rsqf_range::{RangeFilter, RangeFilterView};
///
/// let bytes = RangeFilter::from_keys(&[7, 1_000], 12.0)?.to_bytes();
/// assert!(RangeFilterView::new(&bytes)?.may_contain(900..1_100));
/// # Ok::<(), rsqf_range::Error>(())
/// ```
pub type RangeFilterView<'a> = Filter<Ranges<Modelled>, Ordered<'a>, Viewed<'a>>;

/// A filter over `u64` keys that come and go, for ranges up to a length that you choose.
///
/// Any empty range of at most that length is answered wrongly at no more than the promised rate,
/// whatever the keys are, and even if it starts just after one. It never loses a key as long as you
/// remove only what you inserted. Each doubling of the length costs one more bit a key.
///
/// A query's rate and time grow in step with its length. One that is over 16 times `max_range_len` gets
/// `true` at once, unless the filter is empty.
///
/// ```
/// let mut ids = rsqf_range::ShortRangeFilter::new(1_000, 32, 0.001)?;
/// ids.insert_many(&[100, 5_000])?;
/// assert!(ids.may_contain(90..110));
/// assert!(!ids.may_contain(101..133));
///
/// ids.remove(100);
/// assert!(!ids.may_contain(90..110));
/// # Ok::<(), rsqf_range::Error>(())
/// ```
pub type ShortRangeFilter = Filter<Ranges<Short>, Store<Compact<'static>>>;

/// A [`ShortRangeFilter`] read in place from its bytes, at any alignment, as fast as an owned one.
///
/// ```
/// use rsqf_range::{ShortRangeFilter, ShortRangeFilterView};
///
/// let bytes = ShortRangeFilter::from_keys(&[7, 1_000], 32, 0.01)?.to_bytes();
/// assert!(ShortRangeFilterView::new(&bytes)?.may_contain(990..1_010));
/// # Ok::<(), rsqf_range::Error>(())
/// ```
pub type ShortRangeFilterView<'a> = Filter<Ranges<Short>, Store<Compact<'a>>, Viewed<'a>>;

/// A static filter over byte strings in lexicographic order, for range and prefix queries.
///
/// It learns the keys' shared prefixes and alphabet, and stores them within its budget. If they do
/// not fit, it also hashes the keys' prefixes of one length. Like
/// [`RangeFilter`], it is defeated by bounds that lie very near a key: here,
/// those that share with a key many more bytes than the keys around it do.
///
/// ```
/// use rsqf_range::BytesRangeFilter;
///
/// let paths: Vec<String> = (0..1000).map(|i| format!("/srv/logs/{:04}/out", 2 * i)).collect();
/// let filter = BytesRangeFilter::from_keys(&paths, 16.0)?;
/// assert!(filter.may_contain_prefix("/srv/logs/0042/"));
/// assert!(!filter.may_contain_prefix("/srv/logs/0043/"));
/// assert!(filter.may_contain("/srv/logs/0041".."/srv/logs/0043"));
/// assert!(!filter.may_contain("/tmp"..));
/// # Ok::<(), rsqf_range::Error>(())
/// ```
pub type BytesRangeFilter = Filter<ByteRanges, Strings<'static>>;

/// A [`BytesRangeFilter`] read in place from its bytes, at any alignment, as fast as an owned one.
///
/// Opening it walks the list of shared prefixes, and allocates 4 bytes for every 16 of them. So does
/// a clone.
///
/// ```
/// use rsqf_range::{BytesRangeFilter, BytesRangeFilterView};
///
/// let bytes = BytesRangeFilter::from_keys(&["tree/ash", "tree/oak"], 16.0)?.to_bytes();
/// assert!(BytesRangeFilterView::new(&bytes)?.may_contain_prefix("tree/o"));
/// # Ok::<(), rsqf_range::Error>(())
/// ```
pub type BytesRangeFilterView<'a> = Filter<ByteRanges, Strings<'a>, Viewed<'a>>;

/// A filter of the keys' leading bits, at one or more lengths.
///
/// A query asks for each prefix of the shortest length that its range touches, and for longer ones
/// only below a yes. So a short length clears long ranges in the gaps between clusters of keys, and
/// a long one clears short ranges among the keys. Prefer [`RangeFilter`] unless
/// the budget is under 5 bits a key, or keys must be removed. A range that needs more probes than the
/// builder's limit gets `true`.
///
/// ```
/// use rsqf_range::{Membership, PrefixFilter};
///
/// let keys: Vec<u64> = (0..1000).map(|i| i << 20).collect();
/// let builder = PrefixFilter::builder(32.0).key_bits(32).lengths(&[8, 12]);
/// let mut filter = builder.membership(Membership::Quotient).build(&keys)?;
/// assert!(filter.may_contain(5 << 20..6 << 20));
/// filter.remove(5 << 20)?;
/// assert!(!filter.may_contain(5 << 20..6 << 20));
/// # Ok::<(), rsqf_range::Error>(())
/// ```
pub type PrefixFilter = Filter<Ranges<Prefixed>, Layers<'static>>;

/// A [`PrefixFilter`] read in place from its bytes, at any alignment, as fast as an owned one.
///
/// ```
/// use rsqf_range::{PrefixFilter, PrefixFilterView};
///
/// let bytes = PrefixFilter::from_keys(&[7, 1_000], &[56], 10.0)?.to_bytes();
/// assert!(PrefixFilterView::new(&bytes)?.may_contain(900..1_100));
/// # Ok::<(), rsqf_range::Error>(())
/// ```
pub type PrefixFilterView<'a> = Filter<Ranges<Prefixed>, Layers<'a>, Viewed<'a>>;

/// The settings of a new [`ShortRangeFilter`]. They are checked when it is built.
///
/// ```
/// let builder = rsqf_range::ShortRangeFilter::builder(0, 32, 0.01).seed(7).grow_to(1_000_000);
/// let mut filter = builder.build_from_keys(&[10, 500, 20_000])?;
/// filter.insert(40)?;
/// assert!(filter.may_contain(30..50) && filter.capacity() < 100);
/// # Ok::<(), rsqf_range::Error>(())
/// ```
pub type ShortRangeBuilder = builder::Builder<Ranges<Short>, Store<Compact<'static>>>;
