//! Batches of keys, hashed a piece at a time on the stack.
//!
//! Only the loop that hashes is compiled for each type of key. Whatever takes a `&dyn Batch` is
//! compiled once, and pays one indirect call for a piece.
//!
//! Setting a batch up takes about as long as two lookups, and more on a set or a shared filter. So a few keys
//! go one by one, unless the table is so large that overlapping their misses repays it.

use crate::{Fingerprinted, Key, Result};
use rsqf_kernel::arch::Token;
use rsqf_kernel::{bits_where, set_bits};

/// Long enough that starting the prefetches again for each piece costs little.
pub const PIECE: usize = 1024;

/// The most keys that are [few](is_few).
pub(crate) const FEW: usize = 16;
/// A table of so many keys fits the caches.
pub(crate) const CACHED_KEYS: usize = 1 << 20;

/// Whether a batch of `len` keys is faster key by key. Setting one up takes about as long as two
/// lookups, and in a table that fits the caches it wins little of that back on each key.
#[inline]
pub fn is_few(parts: &impl Fingerprinted, len: usize) -> bool {
    len <= 1 || (len <= FEW && parts.config().capacity.max(parts.len()) <= CACHED_KEYS)
}

/// Keys, and how each becomes an item for a table.
pub trait Batch<I> {
    fn len(&self) -> usize;

    /// Fills `items` with those of the keys from number `start` on.
    fn fill(&self, start: usize, items: &mut [I]);

    /// All the items, if the keys are those already.
    fn ready(&self) -> Option<&[I]> {
        None
    }
}

/// Keys, with the function that gives the item of each.
pub struct Mapped<'k, K, F>(pub &'k [K], pub F);

impl<K, I, F: Fn(&K) -> I + Copy> Batch<I> for Mapped<'_, K, F> {
    fn len(&self) -> usize {
        self.0.len()
    }

    fn fill(&self, start: usize, items: &mut [I]) {
        // A local copy of what it captures stays in registers.
        let item = self.1;
        items.iter_mut().zip(&self.0[start..]).for_each(|(slot, key)| *slot = item(key));
    }
}

/// Keys, with the seed and the back end to hash them with.
pub struct Hashing<'k, K>(pub &'k [K], pub u64, pub Token);

impl<K: Key> Batch<u64> for Hashing<'_, K> {
    fn len(&self) -> usize {
        self.0.len()
    }

    fn fill(&self, start: usize, hashes: &mut [u64]) {
        K::hash_each(&self.0[start..], self.1, self.2, hashes);
    }

    fn ready(&self) -> Option<&[u64]> {
        K::as_hashes(self.0)
    }
}

/// Runs `work` on a buffer of `len` items, or [`PIECE`] if that is fewer.
#[inline]
pub fn with_buffer<T: Copy + Default, R>(len: usize, work: impl FnOnce(&mut [T]) -> R) -> R {
    // Clearing the large one would dwarf a short batch.
    let (mut short, mut middling, mut long);
    let buffer: &mut [T] = if len <= 16 {
        short = [T::default(); 16];
        &mut short
    } else if len <= 128 {
        middling = [T::default(); 128];
        &mut middling
    } else {
        long = [T::default(); PIECE];
        &mut long
    };
    work(&mut buffer[..len.min(PIECE)])
}

/// Takes some items of a batch, and the number of the first.
pub type Apply<'f, I> = &'f mut dyn FnMut(usize, &[I]) -> Result<()>;

/// Passes the items to `apply`: all at once if they are ready, and else a piece at a time.
pub fn try_for_each<I: Copy + Default>(batch: &dyn Batch<I>, apply: Apply<'_, I>) -> Result<()> {
    if let Some(items) = batch.ready() {
        return apply(0, items);
    }
    let len = batch.len();
    with_buffer(len, |buffer| {
        (0..len).step_by(PIECE).try_for_each(|start| {
            let items = &mut buffer[..PIECE.min(len - start)];
            batch.fill(start, items);
            apply(start, items)
        })
    })
}

/// [`try_for_each`] for work that cannot fail.
pub fn for_each<I: Copy + Default>(batch: &dyn Batch<I>, mut apply: impl FnMut(usize, &[I])) {
    _ = try_for_each(batch, &mut |start, items| {
        apply(start, items);
        Ok(())
    });
}

/// Answers each key through `ask`, which takes items.
#[track_caller]
pub fn answer<I: Copy + Default, T>(
    batch: &dyn Batch<I>,
    answers: &mut [T],
    ask: impl Fn(&[I], &mut [T]),
) {
    check_lengths(batch.len(), answers.len());
    for_each(batch, |start, items| ask(items, &mut answers[start..start + items.len()]));
}

/// Answers each key through `ask`, in turn.
#[track_caller]
#[inline]
pub fn answer_singly<K, T>(keys: &[K], answers: &mut [T], ask: impl Fn(&K) -> T) {
    check_lengths(keys.len(), answers.len());
    answers.iter_mut().zip(keys).for_each(|(answer, key)| *answer = ask(key));
}

/// Panics unless a batch has one place for each answer.
#[track_caller]
#[inline]
pub fn check_lengths(keys: usize, answers: usize) {
    assert!(
        keys == answers,
        "a batch of {keys} keys needs a slice of the same length for its answers, not {answers}"
    );
}

/// Fills a buffer with the next hashes, and says how many. 0 means the end.
pub type Stream<'s> = &'s mut dyn FnMut(&mut [u64]) -> Result<usize>;

/// The [`Stream`] of keys that come only once.
pub fn stream<K>(
    keys: impl IntoIterator<Item = K>,
    hash: impl Fn(K) -> Result<u64>,
) -> impl FnMut(&mut [u64]) -> Result<usize> {
    let mut keys = keys.into_iter().fuse();
    move |hashes| {
        let mut pairs = hashes.iter_mut().zip(&mut keys);
        pairs.try_fold(0, |len, (slot, key)| hash(key).map(|hash| *slot = hash).map(|()| len + 1))
    }
}

/// The hashes that have come lately. In a skewed batch those are nearly all, and finding them here is
/// several times faster than in a table.
pub(crate) struct Recent([u64; Recent::LEN]);

impl Recent {
    /// A shorter batch would not repay setting it up.
    pub const LEN: usize = 2048;

    pub fn new() -> Recent {
        // Each place starts with a hash that belongs in another.
        Recent(core::array::from_fn(|place| !place as u64))
    }

    /// Copies those of `hashes` that are not recent to the start of `fresh`, and returns them.
    #[inline]
    pub fn drop_from<'f>(&mut self, hashes: &[u64], fresh: &'f mut [u64]) -> &'f mut [u64] {
        let mut len = 0;
        for hashes in hashes.chunks(64) {
            let is_fresh = bits_where(hashes.len(), |i| {
                core::mem::replace(&mut self.0[hashes[i] as usize % Self::LEN], hashes[i])
                    != hashes[i]
            });
            let room = &mut fresh[len..len + is_fresh.count_ones() as usize];
            len += room.len();
            if room.len() == hashes.len() {
                room.copy_from_slice(hashes);
            } else {
                room.iter_mut().zip(set_bits(is_fresh)).for_each(|(slot, i)| *slot = hashes[i]);
            }
        }
        &mut fresh[..len]
    }
}
