//! Batches on a shared filter that go in order, and say how far they came if they stop.

use crate::{Error, Result, vectors};
use alloc::vec::Vec;
use rsqf_kernel::arch::try_box;
use rsqf_kernel::{try_reserve, with_room};

/// The keys of a batch that are hashed at a time, and grouped by shard. More would hold locks longer,
/// and spill the cache.
pub const ROUND: usize = 1 << 15;

/// Runs `write` for a batch of `len` keys, which it must apply in order and count as it goes.
#[inline]
pub fn write_in_order(len: usize, write: impl FnOnce(&mut usize) -> Result<()>) -> Result<()> {
    // These are reserved now, so that running out of memory can itself be reported.
    let (mut applied, mut cause, mut done) = (with_room(len)?, try_box(Error::NotAFilter)?, 0);
    write(&mut done).map_err(|error| {
        applied.extend((0..len).map(|i| i < done));
        *cause = error;
        Error::PartialBatch { applied, cause }
    })
}

/// Passes each key to `write` with its number, and fails as a batch does.
#[inline]
pub fn write_singly<K>(keys: &[K], mut write: impl FnMut(usize, &K) -> Result<()>) -> Result<()> {
    write_in_order(keys.len(), |done| {
        keys.iter().try_for_each(|key| write(*done, key).map(|()| *done += 1))
    })
}

/// Passes the hashes of `keys` to `write` a round at a time. If it stops part of the way, or `hash`
/// refuses a key, the error tells of every key so far.
pub fn write_stream<K>(
    keys: impl IntoIterator<Item = K>,
    hash: impl Fn(K) -> Result<u64>,
    mut write: impl FnMut(&[u64]) -> Result<()>,
) -> Result<()> {
    let (mut keys, mut hashes) = (keys.into_iter(), Vec::new());
    // Room is reserved as it goes, so that running out of memory can itself be reported.
    let (mut applied, mut cause) = (Vec::new(), try_box(Error::NotAFilter)?);
    let mut round = |done: usize, applied: &mut Vec<bool>| {
        hashes.clear();
        for key in keys.by_ref().take(ROUND) {
            vectors::push(&mut hashes, hash(key)?)?;
        }
        try_reserve(applied, done + hashes.len())?;
        write(&hashes).map(|()| hashes.len())
    };
    for done in (0..).step_by(ROUND) {
        let Err(error) = (match round(done, &mut applied) {
            Ok(ROUND) => continue,
            outcome => outcome,
        }) else {
            break;
        };
        applied.resize(done, true);
        *cause = match error {
            Error::PartialBatch { applied: lately, cause } => {
                applied.extend(lately);
                *cause
            }
            error if done == 0 => return Err(error),
            error => error,
        };
        return Err(Error::PartialBatch { applied, cause });
    }
    Ok(())
}
