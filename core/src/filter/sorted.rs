//! Exact counts as a stream in their table's order, for work on more of them than memory holds.

use super::{Access, Exact, Filter};
use crate::contents::Counting;
use crate::store::{Store, check_alike};
use crate::{KeyHash, Mixer, Result, error, vectors};
use alloc::collections::VecDeque;
use core::iter;
use rsqf_kernel::{CHUNK, Merged, Source};

/// The order in which an `ExactCqf` keeps its keys: that of a hash, from which the key can be had back.
///
/// It depends only on the length of a key and the seed, and is the same in every release.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KeyOrder(Mixer);

impl KeyOrder {
    /// The order of the maps with these settings. The default seed is 0. Fails unless `key_bits` is from
    /// 1 to 64.
    pub fn new(key_bits: u32, seed: u64) -> Result<KeyOrder> {
        match key_bits {
            1..=64 => Ok(KeyOrder(Mixer { bits: key_bits, seed })),
            _ => Err(error::invalid("key_bits", key_bits, "from 1 to 64")),
        }
    }

    /// The hash of `key`, or `None` if that is too long. Only its top `key_bits` bits can be set.
    #[inline]
    pub fn hash(self, key: u64) -> Option<KeyHash> {
        self.0.fits(key).then(|| KeyHash::assume_uniform(self.0.hash(key)))
    }

    /// The key that has this hash.
    #[inline]
    pub fn key(self, hash: KeyHash) -> u64 {
        self.0.key(hash.to_bits())
    }
}

/// One map's entries, each with the map's number above its count. Items of three words would merge at
/// half the speed.
struct Numbered<S> {
    entries: S,
    number: u32,
    /// The counts from [`LARGE`] up that have been read, and are still to be given out.
    large: VecDeque<u64>,
}

const LARGE: u64 = u32::MAX as u64;

impl<S: Source<Item = (u64, u64)>> Source for Numbered<S> {
    type Item = (u64, u64);

    fn fill(&mut self, chunk: &mut [(u64, u64); CHUNK]) -> usize {
        let len = self.entries.fill(chunk);
        for (_, count) in &mut chunk[..len] {
            if *count >= LARGE {
                self.large.push_back(core::mem::replace(count, LARGE));
            }
            *count |= u64::from(self.number) << 32;
        }
        len
    }
}

/// Streams of counts, in the order of a [`KeyOrder`].
impl<'a, C: Counting<'a>, A: Access> Filter<Exact, Store<C>, A> {
    /// Each entry of all the `maps`, as its hash, the map's place among them, and its count. Hashes ascend,
    /// so the entries for one key come together, though in any order.
    ///
    /// It is one pass, in under 10 KiB for each map. Like `iter`, it does not validate an unverified view.
    /// Fails if the maps differ in seed or in the length of their keys.
    pub fn join<'s>(
        maps: impl IntoIterator<Item = &'s Self>,
    ) -> Result<impl Iterator<Item = (KeyHash, usize, u64)>>
    where
        Self: 's,
    {
        let stores = vectors::try_collect(maps.into_iter().map(|map| &map.parts))?;
        let inputs = vectors::try_collect(stores.iter().map(|store| store.input()))?;
        let count = u32::try_from(stores.len())
            .map_err(|_| error::invalid("the number of maps", stores.len(), "below 2^32"))?;
        stores.first().map(|first| check_alike(&first.config, &inputs)).transpose()?;
        let numbered = |(store, number): (&'s Store<C>, u32)| Numbered {
            entries: store.entries(),
            number,
            large: VecDeque::new(),
        };
        let mut items = Merged::new(stores.into_iter().zip(0..count).map(numbered))?.items();
        Ok(iter::from_fn(move || {
            let (hash, word) = items.next()?;
            let (map, count) = match ((word >> 32) as usize, word & LARGE) {
                (map, LARGE) => (map, items.source_mut().sources_mut()[map].large.pop_front()?),
                small => small,
            };
            Some((KeyHash::assume_uniform(hash), map, count))
        }))
    }
}

/// Writing one without making it.
#[cfg(feature = "std")]
impl<C: Counting<'static>> super::Plain<Exact, C> {
    /// Writes the file of the map with some `(hash, count)` pairs and no room for more, in memory that does
    /// not grow with them. They come in `pieces` of any length. It does not flush.
    ///
    /// It calls `pieces` four times or a few more. Unless each call gives the same pairs, with hashes of
    /// `order` that ascend and do not repeat, it fails. A count of 0 is left out.
    ///
    /// This keeps the keys that at least two of three maps have:
    ///
    /// ```
    /// use cqf::{ExactCqf, KeyOrder};
    ///
    /// let maps = [0..60, 40..100, 90..200].map(|keys| ExactCqf::from_keys(32, keys).unwrap());
    /// let (mut common, mut last) = (Vec::new(), None);
    /// for (hash, _map, _count) in ExactCqf::join(&maps)? {
    ///     if last.replace(hash) == Some(hash) && common.last() != Some(&(hash, 1)) {
    ///         common.push((hash, 1));
    ///     }
    /// }
    /// let mut file = Vec::new();
    /// ExactCqf::write_sorted(&mut file, KeyOrder::new(32, 0)?, || [&common])?;
    /// assert_eq!(ExactCqf::from_bytes(&file)?.distinct(), 30);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn write_sorted<I: IntoIterator<Item: AsRef<[(KeyHash, u64)]>>>(
        mut writer: impl std::io::Write,
        order: KeyOrder,
        pieces: impl Fn() -> I,
    ) -> std::io::Result<()> {
        crate::file::to_writer(&mut writer, &|sink| {
            crate::store::write_sorted::<C, _>(order.0, || pieces().into_iter().fuse(), sink)
        })
    }
}
