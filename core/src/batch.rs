//! Batches of keys, hashed a chunk at a time on the stack.

use crate::{Error, Key};
use alloc::vec::Vec;
use rsqf_kernel::{bits_where, set_bits, try_reserve, with_room};

/// Long enough that starting the prefetches again for each chunk costs little.
pub const CHUNK: usize = 1024;

/// Panics unless a batch has one place for each answer.
#[track_caller]
#[inline]
pub fn check_lengths(keys: usize, answers: usize) {
    assert!(
        keys == answers,
        "a batch of {keys} keys needs a slice of the same length for its answers, not {answers}"
    );
}

/// Passes the hashes of `keys` to `apply` a chunk at a time, with the index of the chunk's first.
#[inline]
pub fn in_chunks<K, H: Copy + Default, E>(
    keys: &[K],
    hash: impl Fn(&K) -> H,
    mut apply: impl FnMut(usize, &[H]) -> Result<(), E>,
) -> Result<(), E> {
    // Clearing the large buffer would dwarf a short batch.
    let (mut short, mut long);
    let buffer: &mut [H] = if keys.len() <= 32 {
        short = [H::default(); 32];
        &mut short
    } else {
        long = [H::default(); CHUNK];
        &mut long
    };
    for (number, chunk) in keys.chunks(CHUNK).enumerate() {
        buffer.iter_mut().zip(chunk).for_each(|(slot, key)| *slot = hash(key));
        apply(number * CHUNK, &buffer[..chunk.len()])?;
    }
    Ok(())
}

/// The function that fills a buffer with the next hashes of `keys`, and says how many.
#[inline]
pub fn stream<K>(
    keys: impl IntoIterator<Item = K>,
    hash: impl Fn(K) -> Result<u64, Error>,
) -> impl FnMut(&mut [u64; CHUNK]) -> Result<usize, Error> {
    let mut keys = keys.into_iter().fuse();
    move |hashes| {
        let mut pairs = hashes.iter_mut().zip(&mut keys);
        pairs.try_fold(0, |len, (slot, key)| hash(key).map(|hash| *slot = hash).map(|()| len + 1))
    }
}

/// [`stream`] for a slice, but for most of the hashes that have come lately. In a skewed batch
/// those are nearly all, and this is several times faster than finding them in a table.
#[inline]
pub fn without_recent<K>(
    mut keys: &[K],
    hash: impl Fn(&K) -> u64,
) -> impl FnMut(&mut [u64; CHUNK]) -> Result<usize, Error> {
    const RECENT: usize = 2048;
    // Each place starts with a hash that belongs in another.
    let mut recent: [u64; RECENT] = core::array::from_fn(|place| !place as u64);
    move |hashes| {
        let mut len = 0;
        while len + 64 <= CHUNK && !keys.is_empty() {
            let (piece, room) = (&keys[..keys.len().min(64)], &mut hashes[len..len + 64]);
            keys = &keys[piece.len()..];
            // Two loops and a mask, since a store whose address is late holds up the next load.
            room.iter_mut().zip(piece).for_each(|(slot, key)| *slot = hash(key));
            let fresh = bits_where(piece.len(), |i| {
                core::mem::replace(&mut recent[room[i] as usize % RECENT], room[i]) != room[i]
            });
            len += fresh.count_ones() as usize;
            if fresh != u64::MAX {
                set_bits(fresh).enumerate().for_each(|(to, from)| room[to % 64] = room[from % 64]);
            }
        }
        Ok(len)
    }
}

/// Answers `keys` through `ask`, which takes hashes.
#[track_caller]
#[inline]
pub fn answer<K, T>(
    keys: &[K],
    hash: impl Fn(&K) -> u64,
    answers: &mut [T],
    ask: impl Fn(&[u64], &mut [T]),
) {
    check_lengths(keys.len(), answers.len());
    let Ok(()) = in_chunks(keys, hash, |start, hashes| {
        ask(hashes, &mut answers[start..start + hashes.len()]);
        Ok::<_, core::convert::Infallible>(())
    });
}

/// Collects into a vector, with a failed allocation as an error.
#[inline]
pub fn try_collect<T>(items: impl IntoIterator<Item = T>) -> Result<Vec<T>, Error> {
    let mut items = items.into_iter();
    let mut collected = with_room(items.size_hint().0)?;
    loop {
        collected.extend(items.by_ref().take(collected.capacity() - collected.len()));
        // Room left over means that the iterator has ended, and must not be asked again.
        let full = collected.len() == collected.capacity();
        let Some(item) = full.then(|| items.next()).flatten() else { return Ok(collected) };
        try_reserve(&mut collected, 1)?;
        collected.push(item);
    }
}

/// The function that hashes keys with `seed`.
#[inline]
pub fn hasher<K: Key>(seed: u64) -> impl Fn(&K) -> u64 + Copy {
    move |key| key.hash_key(seed)
}

/// The function that writes the item of each key to a slice, and says how many.
#[inline]
pub fn each<K, I>(item: impl Fn(&K) -> I) -> impl Fn(&[K], &mut [I]) -> usize {
    move |keys, items| items.iter_mut().zip(keys).map(|(slot, key)| *slot = item(key)).count()
}
