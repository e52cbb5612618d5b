//! The one public filter that threads share, of which `SyncRsqf` and `SyncCqf` are aliases.
//!
//! | Module | Calls |
//! |---|---|
//! | `whole` | On every shared filter: its size, merging and files |
//! | `members`, `counts` | On keys |

mod counts;
mod members;
mod whole;

use crate::batch::Hashing;
use crate::builder::{Builder, Precision};
use crate::contents::Encode;
use crate::filter::{ByKey, Kind, Mode, Operand, Plain, filter_of, format_of};
use crate::shards::{Shards, cores};
use crate::{Config, Contents, Copies, Fingerprint, Key, KeyHash, Result, Store};
use alloc::vec::Vec;
use core::marker::PhantomData;
use rsqf_kernel::arch::{Portable, Token};

/// Any filter that many threads change at once, through `&self`. Each has a name of its own, such as
/// `SyncRsqf`, whose page lists just its calls. A call does what it does on the plain filter.
///
/// - Each call on one key is linearizable: it takes effect at one moment, for all threads.
/// - A batch is atomic key by key, in no promised order. It takes each lock once for every 32,768
///   keys. If it stops part of the way, [`PartialBatch`](crate::Error::PartialBatch) says which keys were applied.
/// - The table is split into 16 to 128 shards with a lock each, and they grow one at a time. Only
///   calls on the whole filter, and new keys when it is all but full, take every lock.
/// - Keys are hashed before any lock is taken, so a panic in your code, a [`Key`] included, leaves
///   the filter whole for the other threads.
pub struct Shared<K, C, M = Copies> {
    shards: Shards<Store<C>>,
    kind: PhantomData<(K, M)>,
}

impl<K: Kind, C: Contents<'static, Item = K::Entry>, M: Mode> Shared<K, C, M> {
    fn of(shards: Shards<Store<C>>) -> Self {
        Shared { shards, kind: PhantomData }
    }

    fn empty(config: Config) -> Result<Self> {
        Shards::new((config, Store::<C>::first_size(&config)?), &Vec::new(), cores()).map(Self::of)
    }

    fn from_plain(filter: impl Operand<K>) -> Result<Self> {
        share_among(cores(), filter)
    }

    fn to_plain(&self) -> Result<Plain<K, C, M>> {
        self.shards.to_plain().map(filter_of)
    }
}

/// A shared copy of `filter`, with the shards that suit so many `cores`. As a method, it would be public API.
pub fn share_among<K: Kind, C: Contents<'static, Item = K::Entry>, M: Mode>(
    cores: usize,
    filter: impl Operand<K>,
) -> Result<Shared<K, C, M>> {
    let input = filter.input()?;
    let config = Config { format: format_of::<K, Store<C>>(), is_set: M::IS_SET, ..input.config };
    config.check_takes(&input.config)?;
    Shards::new((config, input.slots), input.table, cores).map(Shared::of)
}

impl<K: Kind, C: Encode<'static, Item = K::Entry>, M: Mode> Builder<K, Store<C>, M> {
    /// An empty filter that threads can share. It fails as [`Self::build`] does.
    pub fn build_sync(self) -> Result<Shared<K, C, M>> {
        Shared::empty(self.config(0)?)
    }
}

/// Making one, its rate, and hashes.
impl<X, C: Encode<'static>, M: Mode> Shared<ByKey<X>, C, M>
where
    ByKey<X>: Kind<Entry = C::Item>,
{
    /// A filter for `capacity` keys, or distinct keys if it counts them, whose false-positive rate is at
    /// most the one given. For a seed or growth, use the plain filter's builder and its `build_sync`.
    pub fn new(capacity: usize, false_positive_rate: f64) -> Result<Self> {
        Builder::<_, Store<C>, M>::new(capacity, Precision::Rate(false_positive_rate)).build_sync()
    }

    /// The false-positive rate that it was asked for, and keeps after any calls that succeed.
    pub fn promised_rate(&self) -> f64 {
        self.shards.config().rate
    }

    /// Promises another false-positive rate. Fails unless its fingerprints can keep that when it is full.
    pub fn set_rate(&self, rate: f64) -> Result<()> {
        self.shards.reconfigure(&|config, _| config.with_rate("rate", rate)?.checked())
    }

    /// The most chance that an absent key seems present, with the keys that it has now. It takes every lock.
    pub fn false_positive_rate(&self) -> f64 {
        self.shards.config().rate_with(self.shards.sum(C::len))
    }

    /// [`Self::set_rate`] and [`Self::merge`], both or neither.
    pub fn merge_within(&self, other: impl Operand<ByKey<X>>, rate: f64) -> Result<()> {
        let other = [other.input()?];
        self.shards
            .rewrite(&mut |plain| plain.merge(&other, plain.config.with_rate("rate", rate)?.rate))
    }

    /// Makes this the promised rate, and takes the least memory that keeps it. That leaves the filter full.
    pub fn shrink_to_rate(&self, false_positive_rate: f64) -> Result<()> {
        self.shards.rewrite(&mut |plain| plain.shrink_to_rate(false_positive_rate))
    }

    /// The hash of `key`. Any call on a filter with this seed takes it in place of the key.
    #[inline]
    pub fn hash(&self, key: impl Key) -> KeyHash {
        KeyHash::assume_uniform(self.bits(key))
    }

    /// What the filter keeps of `key`.
    pub fn fingerprint(&self, key: impl Key) -> Fingerprint {
        let len = self.fingerprint_bits();
        Fingerprint::new(self.bits(key) & u64::MAX << (64 - len), len)
    }

    #[inline(always)]
    fn bits(&self, key: impl Key) -> u64 {
        key.hash_key(self.shards.seed)
    }

    #[inline(always)]
    fn hashing<'k, K>(&self, keys: &'k [K]) -> Hashing<'k, K> {
        // Learning the filter's back end would take a lock that all threads share.
        Hashing(keys, self.shards.seed, Token::Portable(Portable))
    }
}
