//! What each filter that takes any key has: hashes, and the promised rate.

use super::{ByKey, Filter, Owned};
use crate::batch::Hashing;
use crate::{Fingerprint, Fingerprinted, Key, KeyHash, Result, Store};

/// Its rate, and hashes.
impl<X, P: Fingerprinted, A> Filter<ByKey<X>, P, A> {
    /// The false-positive rate that it was asked for, or 25% if that was higher.
    ///
    /// Its true rate is at most this after any calls that succeed, and stays so however it is then
    /// filled. Only a call in which you name a new rate changes it.
    pub fn promised_rate(&self) -> f64 {
        self.parts.config().rate
    }

    /// The chance that an absent key seems present, with the keys that it has now.
    ///
    /// It is never below the true rate, and is close to that unless keys repeat.
    pub fn false_positive_rate(&self) -> f64 {
        self.parts.rate()
    }

    /// The hash of `key`. Any call on a filter with this seed takes it in place of the key.
    #[inline]
    pub fn hash(&self, key: impl Key) -> KeyHash {
        KeyHash::assume_uniform(self.bits(key))
    }

    /// Starts loading what a lookup of `key` will read. To ask many filters about one key, pass its
    /// [hash](Self::hash) to the filter eight or so ahead of the one being asked.
    #[inline]
    #[doc(alias = "prefetch_hash")]
    pub fn prefetch(&self, key: impl Key) {
        self.parts.prefetch(self.bits(key));
    }

    #[inline(always)]
    pub(super) fn bits(&self, key: impl Key) -> u64 {
        key.hash_key(self.parts.config().seed)
    }

    #[inline(always)]
    pub(super) fn hashing<'k, K>(&self, keys: &'k [K]) -> Hashing<'k, K> {
        Hashing(keys, self.parts.config().seed, self.parts.config().token)
    }
}

impl<X, P: Fingerprinted, M> Filter<ByKey<X>, P, Owned<M>> {
    /// Promises another false-positive rate. A higher one lets it take more keys or coarser filters.
    ///
    /// Fails unless the rate is between 0 and 1, and its fingerprints can keep that when it is full. One
    /// above 25% gives 25%.
    pub fn set_rate(&mut self, rate: f64) -> Result<()> {
        self.parts.set_rate(rate)
    }
}

impl<X, C, A> Filter<ByKey<X>, Store<C>, A> {
    /// What the filter keeps of `key`, as it lists that.
    #[inline]
    pub fn fingerprint(&self, key: impl Key) -> Fingerprint {
        Fingerprint::of(&self.parts.config, key.hash_key(self.parts.config.seed))
    }
}
