//! The counting filters that many threads share, and what they do alike on their shards.

mod approximate;
mod exact;

pub use approximate::SyncCqf;
pub use exact::SyncExactCqf;

use crate::Error;
use crate::counters::{Counters, Counting};
use rsqf_core::shards::Shards;
use rsqf_core::{Takes, batch};

type Shared = Shards<Counting<'static>>;

fn add_batch<K>(shards: &Shared, keys: &[K], hash: impl Fn(&K) -> u64 + Copy) -> Result<(), Error> {
    let prepare = |keys: &[K], pairs: &mut [(u64, u64)]| sum_repeats(keys.iter().map(hash), pairs);
    shards.write_batch(keys, |key| (hash(key), 1), prepare, Counters::add_each)
}

fn add_counts<K>(
    shards: &Shared,
    pairs: &[(K, u64)],
    hash: impl Fn(&K) -> u64,
) -> Result<(), Error> {
    let item = |(key, n): &(K, u64)| (hash(key), *n);
    shards.write_batch(pairs, item, batch::each(item), Counters::add_each)
}

/// Writes `hashes` as `(hash, count)` pairs, and says how many. Those that repeat soon are summed
/// before any lock is taken, so a hot key holds its shard no longer than a cold one.
#[inline]
fn sum_repeats(hashes: impl ExactSizeIterator<Item = u64>, pairs: &mut [(u64, u64)]) -> usize {
    const RECENT_BITS: u32 = 11;
    // Where each recent hash's pair is. A stale entry does no harm, since the hash is compared.
    let mut recent = [0u16; 1 << RECENT_BITS];
    let mut len = 0;
    debug_assert!(hashes.len() <= 1 << u16::BITS);
    for hash in hashes {
        let recent = &mut recent[(hash >> (64 - RECENT_BITS)) as usize];
        pairs[len] = (hash, 0);
        let at = core::hint::select_unpredictable(
            pairs[usize::from(*recent)].0 == hash,
            usize::from(*recent),
            len,
        );
        pairs[at].1 += 1;
        (*recent, len) = (at as u16, len + usize::from(at == len));
    }
    len
}

macro_rules! sums {
    ($($shared:ty),*) => {$(
        impl $shared {
            /// The number of fingerprints with a count above 0, at one moment. It takes every lock.
            pub fn distinct(&self) -> usize {
                self.shards.len()
            }

            /// The sum of all counts, at one moment. It takes every lock.
            pub fn total(&self) -> u128 {
                self.shards.sum(|part| part.total)
            }
        }
    )*};
}

sums!(SyncCqf, SyncExactCqf);
