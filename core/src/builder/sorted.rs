//! Building from keys that are all at hand. Their hashes are put in order, and the table is written in
//! one pass.

use super::Builder;
use crate::contents::Counting;
use crate::filter::{Counts, Exact, Kind, Members, Mode, Plain, Ranges, Short, filter_of};
use crate::lumps::Hasher;
use crate::store::{slots_to_fit, write_new};
use crate::{Config, Contents, KeyHash, Layout, Mixer, Result, Store, error, vectors};
use alloc::vec::Vec;
use rsqf_kernel::arch::bits_of;
use rsqf_kernel::{CHUNK, InOrder, Item, MAX_COPIES, Source, first_descent};

/// The entries for `items`, as far as their fingerprints ascend.
struct Ascending<'i, T, F> {
    items: &'i [T],
    entry: F,
    config: &'i Config,
    next: usize,
    /// The first item that is out of order, once it has been met.
    descent: Option<usize>,
}

impl<T: Copy, I: Item, F: Fn(T) -> I> Source for Ascending<'_, T, F> {
    type Item = I;

    fn fill(&mut self, chunk: &mut [I; CHUNK]) -> usize {
        let (items, mask) = (&self.items[self.next..], self.config.mask());
        let chunk = &mut chunk[..CHUNK.min(items.len())];
        chunk.iter_mut().zip(items).for_each(|(slot, &item)| *slot = (self.entry)(item));
        let before =
            self.items[..self.next].last().map_or(0, |&item| (self.entry)(item).hash() & mask);
        let at_start = chunk.first().filter(|first| first.hash() & mask < before).map(|_| 0);
        self.descent = at_start
            .or_else(|| first_descent(self.config.token, chunk, mask))
            .map(|i| self.next + i);
        let len = if self.descent.is_some() { 0 } else { chunk.len() };
        self.next += len;
        len
    }
}

impl<K: Kind, C: Contents<'static>, M: Mode> Builder<K, Store<C>, M> {
    /// The filter of the `entry` of each item. It fails unless their fingerprints ascend.
    pub(super) fn build_sorted<T: Copy>(
        mut self,
        items: &[T],
        entry: impl Fn(T) -> C::Item + Copy,
    ) -> Result<Plain<K, C, M>> {
        let mut keys = items.len();
        if M::IS_SET || C::Item::HAS_COUNT {
            let equals = items.chunk_by(|&a, &b| entry(a).hash() == entry(b).hash());
            keys = equals.filter(|equal| equal.iter().any(|&item| entry(item).count() > 0)).count();
        }
        self.request = self.request.for_bulk(keys);
        let config = self.config(keys)?;
        let source = || Ascending { items, entry, config: &config, next: 0, descent: None };
        let (slots, mut source) = (slots_to_fit::<C, _>(&config, source)?, source());
        let contents = write_new(&config, slots, MAX_COPIES, &mut source)?;
        match source.descent {
            None => Ok(filter_of(Store { contents, config })),
            Some(index) => {
                let expected = "ascending; a bulk builder takes any order";
                Err(error::invalid("hashes", format_args!("descending at index {index}"), expected))
            }
        }
    }

    /// The filter with a copy of each of `entries`, in any order.
    pub(super) fn build_copies(mut self, entries: Vec<C::Item>) -> Result<Plain<K, C, M>> {
        self.request = self.request.for_bulk(entries.len());
        let config = self.config(entries.len())?;
        let contents = write_new(
            &config,
            Store::<C>::first_size(&config)?,
            MAX_COPIES,
            &mut InOrder::new(entries)?,
        )?;
        Ok(filter_of(Store { contents, config }))
    }
}

/// Building from all the keys at once. The capacity and the maximum rise to their number, if that is larger.
impl<L: Layout<'static>, M: Mode> Builder<Members, Store<L>, M> {
    /// A filter of ascending hashes, in one pass with no other memory. It also fails if they are out of
    /// order, or if it is no set and one has over 1,024 copies.
    pub fn build_from_sorted_hashes(self, hashes: &[KeyHash]) -> Result<Plain<Members, L, M>> {
        self.build_sorted(bits_of(hashes), |hash| hash)
    }

    /// A filter of `keys`. They are hashed and sorted on rayon's threads, and the table is written on
    /// this one.
    #[cfg(feature = "rayon")]
    pub fn par_build_from_keys<K: crate::Key + Sync>(
        self,
        keys: &[K],
    ) -> Result<Plain<Members, L, M>> {
        let hashes = crate::parallel::sorted_hashes(keys, |key| key.hash_key(self.request.seed))?;
        self.build_from_sorted_hashes(KeyHash::assume_uniform_slice(&hashes))
    }
}

/// Building from all the keys at once. The capacity and the maximum rise to the number of distinct keys,
/// if that is larger.
impl<C: Counting<'static>> Builder<Counts, Store<C>> {
    /// A filter that counts ascending hashes, in linear time with no other memory. It also fails if they
    /// are out of order.
    pub fn build_from_sorted_hashes(self, hashes: &[KeyHash]) -> Result<Plain<Counts, C>> {
        self.build_sorted(bits_of(hashes), |hash| (hash, 1))
    }

    /// [`Self::build_from_sorted_hashes`] for each `(hash, count)`, with repeats summed. It also fails if
    /// a count passes `u64::MAX`.
    pub fn build_from_sorted_counts(self, pairs: &[(KeyHash, u64)]) -> Result<Plain<Counts, C>> {
        self.build_sorted(pairs, |(hash, count)| (hash.to_bits(), count))
    }

    /// A filter that counts `keys`. They are hashed and sorted on rayon's threads, and the table is
    /// written on this one.
    #[cfg(feature = "rayon")]
    pub fn par_build_from_keys<K: crate::Key + Sync>(self, keys: &[K]) -> Result<Plain<Counts, C>> {
        let hashes = crate::parallel::sorted_hashes(keys, |key| key.hash_key(self.request.seed))?;
        self.build_from_sorted_hashes(KeyHash::assume_uniform_slice(&hashes))
    }
}

/// Building from all the keys at once. The capacity and the maximum rise to the number of distinct keys,
/// if that is larger.
impl<C: Counting<'static>> Builder<Exact, Store<C>> {
    /// A map of each `(key, count)`, in any order and with repeats summed, in linear time.
    ///
    /// It also fails if a key is too long, or a count passes `u64::MAX`.
    pub fn build_from_counts(
        self,
        pairs: impl IntoIterator<Item = (u64, u64)>,
    ) -> Result<Plain<Exact, C>> {
        let (mixer, mut bulk) = (Mixer::of(&self.config(0)?), self.checked_bulk()?);
        pairs
            .into_iter()
            .try_for_each(|(key, n)| bulk.push_entry((mixer.checked_hash(key)?, n)))?;
        bulk.build()
    }

    /// A map that counts `keys`. They are mixed and sorted on rayon's threads, and the table is written
    /// on this one.
    #[cfg(feature = "rayon")]
    pub fn par_build_from_keys(self, keys: &[u64]) -> Result<Plain<Exact, C>> {
        let mixer = Mixer::of(&self.config(0)?);
        mixer.check(keys.iter().copied())?;
        self.build_sorted(&crate::parallel::sorted_hashes(keys, |&key| mixer.hash(key))?, |hash| {
            (hash, 1)
        })
    }
}

impl<L: Layout<'static>> Builder<Ranges<Short>, Store<L>> {
    /// A filter with a copy of each of `keys`, in any order. The capacity and the maximum rise to their
    /// number, if that is larger.
    ///
    /// It takes linear time, and 8 bytes a key meanwhile. It also fails if a key has over 1,024 copies.
    pub fn build_from_keys(self, keys: &[u64]) -> Result<Plain<Ranges<Short>, L>> {
        let hasher = Hasher::of(&self.config(keys.len())?);
        self.build_copies(vectors::try_collect(keys.iter().map(|&key| hasher.hash(key)))?)
    }
}
