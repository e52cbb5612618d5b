//! The filter for byte strings: a map to numbers that keeps order, over a [`RangeFilter`].
//!
//! A key loses the stem that all keys share, then its group's prefix, and the rest is coded.

mod coder;
mod groups;
mod train;

use crate::budget::{Budget, MIN_ORDERED_BITS};
use crate::wire::{Reader, require};
use crate::{Backend, Error, RangeFilter, ordered, vectors};
use alloc::vec::Vec;
use coder::{Coder, Codes};
use core::cmp::Ordering;
use core::fmt;
use core::ops::{Bound, RangeBounds};
use groups::Groups;
use rsqf_core::Kind;
use rsqf_core::file::{self, File, ToVec};

/// What the stem, coder and groups may take beyond the budget, so that tiny filters have them.
const ALLOWANCE: u64 = 56;
const SHORT_STEM: usize = ALLOWANCE as usize / 4;

/// A static filter over byte strings in lexicographic order, for range and prefix queries.
///
/// It learns the keys' shared prefixes and alphabet, and stores them within its budget. Like
/// [`RangeFilter`], it is defeated by bounds that lie very near a key: here, those that share with
/// a key many more bytes than the keys around it do.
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
#[derive(PartialEq, Eq)]
pub struct BytesRangeFilter {
    /// As much of the stem as the budget had room for.
    stem: Vec<u8>,
    stem_len: u64,
    coder: Coder,
    groups: Groups,
    codes: RangeFilter,
    len: usize,
}

/// The length of the longest common prefix.
#[inline]
fn shared_len(a: &[u8], b: &[u8]) -> usize {
    let words = a.as_chunks::<8>().0.iter().zip(b.as_chunks::<8>().0);
    let skipped = 8 * words.take_while(|(a, b)| a == b).count();
    skipped + a[skipped..].iter().zip(&b[skipped..]).take_while(|(a, b)| a == b).count()
}

impl BytesRangeFilter {
    /// A filter of `keys`, in any order and with any repeats. Sorted keys take time linear in their
    /// bytes.
    ///
    /// It takes at most `bits_per_key` for each distinct key, plus 256 bytes, and fails as
    /// [`RangeFilter::from_keys`] does.
    pub fn from_keys<K: AsRef<[u8]>>(keys: &[K], bits_per_key: f64) -> Result<Self, Error> {
        let budget = Budget::ordered(bits_per_key)?;
        let mut sorted: Vec<&[u8]> = vectors::with_room(keys.len())?;
        sorted.extend(keys.iter().map(K::as_ref));
        sorted.sort_unstable();
        sorted.dedup();
        let (len, mut keys) = (sorted.len(), sorted);
        let total = budget.bytes(len)? + ALLOWANCE;
        let spare = total - Budget::new(MIN_ORDERED_BITS)?.bytes(len)?;
        let mut room = spare.min(ALLOWANCE + total / 2).min(u32::MAX.into());

        let (first, last) = (keys.first().copied(), keys.last().copied());
        let stem_len = shared_len(first.unwrap_or(&[]), last.unwrap_or(&[]));
        // Of a stem that does not fit, the first few bytes do most of the good.
        let stored = if stem_len as u64 <= room / 2 { stem_len } else { SHORT_STEM };
        let stem = vectors::copied(&first.unwrap_or(&[])[..stored])?;
        keys.iter_mut().for_each(|key| *key = &key[stem_len..]);
        room -= stem.len() as u64;
        let coder = train::train(&keys, room * 2 / 3)?;
        let groups = Groups::fit(&keys, &coder, room - coder.memory_bytes() as u64)?;

        let mut codes = vectors::with_room(len)?;
        codes.extend(keys.iter().map(|key| groups.encode(&coder, key).own));
        codes.dedup();
        let spent = stem.capacity() + coder.memory_bytes() + groups.memory_bytes();
        let codes = ordered::build(&codes, total - spent as u64)?;
        Ok(BytesRangeFilter { stem, stem_len: stem_len as u64, coder, groups, codes, len })
    }

    /// Whether `range` may hold a key. `false` is always right, and is the answer for a reversed
    /// range.
    ///
    /// Bounds may be strings, slices or vectors. Where their type cannot be inferred, as for `..`
    /// or a pair of [`Bound`]s of references, name it: `may_contain::<&[u8]>(..)`.
    pub fn may_contain<K: AsRef<[u8]>>(&self, range: impl RangeBounds<K>) -> bool {
        self.may_hold(range.start_bound().map(K::as_ref), range.end_bound().map(K::as_ref))
    }

    /// Whether some key may start with `prefix`. `false` is always right.
    pub fn may_contain_prefix(&self, prefix: impl AsRef<[u8]>) -> bool {
        let prefix = prefix.as_ref();
        if self.is_empty() || shared_len(prefix, &self.stem) < prefix.len().min(self.stem.len()) {
            return false;
        }
        self.after_stem(prefix).is_none_or(|rest| {
            let Codes { low, high, .. } = self.groups.encode(&self.coder, rest);
            self.codes.may_contain(low..=high) || self.groups.extends(rest)
        })
    }

    fn may_hold(&self, start: Bound<&[u8]>, end: Bound<&[u8]>) -> bool {
        use Bound::{Excluded, Included, Unbounded};
        let (low, high) = match (start, end) {
            (Included(low), Included(high)) if low == high => (low, Some(high)),
            (Included(low) | Excluded(low), Included(high) | Excluded(high)) if low >= high => {
                return false;
            }
            (Included(low) | Excluded(low), Included(high) | Excluded(high)) => (low, Some(high)),
            (Included(low) | Excluded(low), Unbounded) => (low, None),
            (Unbounded, Included(high) | Excluded(high)) => (&[][..], Some(high)),
            (Unbounded, Unbounded) => (&[][..], None),
        };
        let side = |bound: &[u8]| bound[..bound.len().min(self.stem.len())].cmp(&self.stem);
        let (low_side, high_side) = (side(low), high.map_or(Ordering::Greater, side));
        if low_side.is_gt() || high_side.is_lt() {
            return false;
        }
        // Bounds that agree on the unstored part of the stem either have it right or hold no key.
        let agreed = high.map_or(0, |high| shared_len(low, high)) as u64;
        let placed = self.stem.len() as u64 == self.stem_len || agreed >= self.stem_len;
        let codes = |bound, side: Ordering| {
            let rest = self.after_stem(bound).filter(|_| placed && side.is_eq())?;
            Some(self.groups.encode(&self.coder, rest))
        };
        let first = codes(low, low_side).map_or(0, |codes| codes.own);
        let last = high.and_then(|high| codes(high, high_side));
        let excluded = matches!(end, Excluded(_));
        let last = last.map_or(u64::MAX, |codes| if excluded { codes.low } else { codes.own });
        self.codes.may_contain(first..=last)
    }

    fn after_stem<'a>(&self, text: &'a [u8]) -> Option<&'a [u8]> {
        text.get(usize::try_from(self.stem_len).ok()?..)
    }

    /// The number of distinct keys.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no keys.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// All that the filter allocated, what it learnt of the keys included.
    pub fn memory_bytes(&self) -> usize {
        let learnt = self.stem.capacity() + self.coder.memory_bytes() + self.groups.memory_bytes();
        learnt + self.codes.memory_bytes()
    }

    /// The CPU instructions that queries use.
    pub fn backend(&self) -> Backend {
        self.codes.backend()
    }

    /// Changes the back end. No answer depends on it. Fails if this CPU cannot run it.
    pub fn set_backend(&mut self, backend: Backend) -> Result<(), Error> {
        self.codes.set_backend(backend)
    }

    /// `clone`, with a failed allocation as an error.
    pub fn try_clone(&self) -> Result<Self, Error> {
        let (stem, coder) = (vectors::copied(&self.stem)?, self.coder.try_clone()?);
        let groups = Groups::read(&self.groups.entries, &coder)?;
        Ok(BytesRangeFilter { stem, coder, groups, codes: self.codes.try_clone()?, ..*self })
    }

    /// [`Self::to_bytes`], with a failed allocation as an error.
    pub fn try_to_bytes(&self) -> Result<Vec<u8>, Error> {
        let sizes = [self.len as u64, self.stem_len].map(u64::to_le_bytes);
        let parts = [&self.stem, &self.coder.states, &self.coder.edges, &self.groups.entries];
        let lens = parts.map(|part| (part.len() as u32).to_le_bytes());
        let mut body = vectors::copied(&[sizes.as_flattened()])?;
        for (len, part) in lens.iter().zip(parts) {
            vectors::extend(&mut body, &[len, part])?;
        }
        vectors::extend(&mut body, &self.codes.body())?;
        File { kind: Kind::BYTES_RANGE, seed: 0, fields: &[&self.codes.fields()], body: &body }
            .store(ToVec)
    }

    /// Copies a filter out of [`Self::to_bytes`], checking the checksum and every invariant in
    /// linear time.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let (header, body) = file::open_checked(bytes, Kind::BYTES_RANGE)?;
        let mut body = Reader(body);
        let (len, stem_len) = (body.number(8)?, body.number(8)?);
        let stem = vectors::copied(body.part()?)?;
        require(stem.len() as u64 <= stem_len, "more of the stem is stored than there is")?;
        let coder = Coder::read(&mut body)?;
        let groups = Groups::read(body.part()?, &coder)?;
        let codes = RangeFilter::read(&header, body)?;
        let counted = (codes.len() as u64..=u32::MAX.into()).contains(&len);
        require(
            counted && codes.is_empty() == (len == 0),
            "the numbers of keys and codes disagree",
        )?;
        Ok(BytesRangeFilter { stem, stem_len, coder, groups, codes, len: len as usize })
    }
}

crate::wire::infallible_twins!(BytesRangeFilter);

impl fmt::Debug for BytesRangeFilter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BytesRangeFilter")
            .field("len", &self.len)
            .field("coder_bytes", &self.coder.memory_bytes())
            .field("group_bytes", &self.groups.memory_bytes())
            .field("codes", &self.codes)
            .finish_non_exhaustive()
    }
}
