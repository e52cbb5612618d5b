//! The one public filter that threads share, of which `SyncRsqf` and `SyncCqf` are aliases.
//!
//! | Module | Calls |
//! |---|---|
//! | `whole` | On every shared filter: its size, merging and files |
//! | `sizes` | On those that can change their size |
//! | `members`, `counts` | On keys |

mod counts;
mod members;
mod sizes;
mod whole;

use crate::batch::Hashing;
use crate::builder::{Builder, Precision};
use crate::contents::Encoding;
use crate::filter::{ByKey, Kind, Mode, Operand, Plain, filter_of, format_of};
use crate::threads::{Entry, Shareable, Sharing, cores};
use crate::{Config, Copies, Fingerprint, Key, KeyHash, Result, Store};
use core::marker::PhantomData;
use rsqf_kernel::arch::{Portable, Token};

/// Any filter that many threads change at once, through `&self`. Each has a name of its own, such as
/// `SyncRsqf`, whose page lists just its calls. A call does what it does on the plain filter.
///
/// - Each call on one key is linearizable: it takes effect at one moment, for all threads.
/// - A batch is atomic key by key, in no promised order. If it stops part of the way,
///   [`PartialBatch`](crate::Error::PartialBatch) says which keys were applied.
/// - The whole capacity can be used however the keys fall, and turnover there is no slower.
/// - A file or a copy holds the filter as it was at one moment, before its first byte is written.
///   Other threads work on meanwhile, and none of their later changes is in it.
/// - A merge or any other change to the whole filter takes effect at one moment. Writers wait for it,
///   and readers only while the result is put in place.
/// - Those calls on the whole filter run one at a time, so each waits for a file that is being written.
/// - Keys are hashed before any lock is taken, so a panic in your code, a [`Key`] included, leaves
///   the filter whole for the other threads.
pub struct Shared<K, S, M = Copies> {
    data: S,
    kind: PhantomData<(K, M)>,
}

impl<K: Kind, S: Sharing<Contents: Encoding<Item = K::Entry>>, M: Mode> Shared<K, S, M> {
    fn of(data: S) -> Self {
        Shared { data, kind: PhantomData }
    }

    fn from_plain(filter: impl Operand<K>) -> Result<Self> {
        share_among(cores(), filter)
    }

    fn to_plain(&self) -> Result<Plain<K, S::Contents, M>> {
        self.data.to_plain().map(filter_of)
    }
}

/// A shared copy of `filter`, with the shards that suit so many `cores`. As a method, it would be public API.
pub fn share_among<K: Kind, S: Sharing<Contents: Encoding<Item = K::Entry>>, M: Mode>(
    cores: usize,
    filter: impl Operand<K>,
) -> Result<Shared<K, S, M>> {
    let (input, format) = (filter.input()?, format_of::<K, Store<S::Contents>>());
    let config = Config { format, is_set: M::IS_SET, ..input.config };
    config.check_takes(&input.config)?;
    S::new(config, input, cores).map(Shared::of)
}

impl<K: Kind, C: Shareable<Item = K::Entry>, M: Mode> Builder<K, Store<C>, M> {
    /// An empty filter that threads can share. It fails as [`Self::build`] does.
    pub fn build_sync(self) -> Result<Shared<K, C::Shared, M>> {
        C::Shared::empty(self.config(0)?).map(Shared::of)
    }
}

/// Making one, its rate, and hashes.
impl<X, S: Sharing, M: Mode> Shared<ByKey<X>, S, M>
where
    ByKey<X>: Kind<Entry = Entry<S>>,
{
    /// A filter for `capacity` keys, or distinct keys if it counts them, whose false-positive rate is at
    /// most the one given. For a seed or growth, use the plain filter's builder and its `build_sync`.
    pub fn new(capacity: usize, false_positive_rate: f64) -> Result<Self> {
        Self::build(capacity, Precision::Rate(false_positive_rate))
    }

    fn build(capacity: usize, precision: Precision) -> Result<Self> {
        let builder = Builder::<ByKey<X>, Store<S::Contents>, M>::new(capacity, precision);
        S::empty(builder.config(0)?).map(Self::of)
    }

    /// The false-positive rate that it was asked for, and keeps after any calls that succeed.
    pub fn promised_rate(&self) -> f64 {
        self.data.config().rate
    }

    /// Promises another false-positive rate. Fails unless its fingerprints can keep that when it is full.
    pub fn set_rate(&self, rate: f64) -> Result<()> {
        self.data.set_rate(rate)
    }

    /// The most chance that an absent key seems present, with the keys that it has now.
    pub fn false_positive_rate(&self) -> f64 {
        self.data.config().rate_with(self.data.len())
    }

    /// [`Self::set_rate`] and [`Self::merge`], both or neither.
    pub fn merge_within(&self, other: impl Operand<ByKey<X>>, rate: f64) -> Result<()> {
        let other = [other.input()?];
        self.data
            .rewrite(&mut |plain| plain.merge(&other, plain.config.with_rate("rate", rate)?.rate))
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
        key.hash_key(self.data.seed())
    }

    #[inline(always)]
    fn hashing<'k, K>(&self, keys: &'k [K]) -> Hashing<'k, K> {
        // Learning the filter's back end would take a lock that all threads share.
        Hashing(keys, self.data.seed(), Token::Portable(Portable))
    }
}
