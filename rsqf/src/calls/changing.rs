//! Making a membership filter, and changing it key by key.

macro_rules! changing_calls {
    ($owned:ident, $builder:ident, $kind:expr) => {
        impl $owned {
            /// A filter for `capacity` keys, whose false-positive rate is at most the one given when full.
            ///
            /// Fails if the rate is not between 0 and 1 or needs more than 64 bits of hash, the capacity
            /// passes 2^46 (2^29 on 32-bit targets), or memory runs out. A rate above 25% gives 25%, which
            /// costs no more.
            pub fn new(capacity: usize, false_positive_rate: f64) -> Result<Self, Error> {
                Self::builder(capacity, false_positive_rate).build()
            }

            /// [`Self::new`], with a choice of seed, growth and way of building.
            pub fn builder(capacity: usize, false_positive_rate: f64) -> $builder {
                $builder(Plan::new($kind, capacity, Precision::Rate(false_positive_rate)))
            }

            /// Adds a copy of `key`, even if it seems to be there, so that [`Self::remove`] is safe.
            ///
            /// Fails if the filter is full, or has 1,024 copies of the key.
            #[inline]
            pub fn insert(&mut self, key: impl Key) -> Result<(), Error> {
                self.insert_hash(self.hash(key))
            }

            /// Adds `key` unless it seems to be there, and says whether it was new.
            ///
            /// Keys that share a fingerprint then share one copy, so removing one loses the other. Use
            /// [`Self::insert`] if you will remove. Fails if the key is new and the filter is full.
            #[inline]
            pub fn insert_if_absent(&mut self, key: impl Key) -> Result<bool, Error> {
                self.insert_hash_if_absent(self.hash(key))
            }

            /// Removes one copy of `key`, and says whether there was one.
            ///
            /// Removing a key that was not inserted can lose another that shares its fingerprint.
            #[inline]
            pub fn remove(&mut self, key: impl Key) -> bool {
                self.remove_hash(self.hash(key))
            }

            /// [`Self::insert`] for each key, with their cache misses overlapped. It adds all or none.
            pub fn insert_many<K: Key>(&mut self, keys: &[K]) -> Result<(), Error> {
                self.store.add_keys(keys, batch::hasher(self.seed()))
            }

            /// [`Self::insert_if_absent`] for each key, with their cache misses overlapped. It adds all or
            /// none, and says how many were new. Keys may repeat any number of times.
            ///
            /// To be able to undo it, it keeps 8 bytes for each new key, and never over 1.5 times the table.
            pub fn insert_many_if_absent<K: Key>(&mut self, keys: &[K]) -> Result<usize, Error> {
                self.insert_absent(keys, batch::hasher(self.seed()))
            }

            /// [`Self::insert_many`] for keys from an iterator, which it may leave partly used if it fails.
            ///
            /// To be able to undo it, it keeps 8 bytes for each key, and never over 1.5 times the table.
            pub fn try_extend<K: Key>(&mut self, keys: impl IntoIterator<Item = K>) -> Result<(), Error> {
                let seed = self.seed();
                self.store.add_stream(batch::stream(keys, |key| Ok(key.hash_key(seed))))
            }

            /// [`Self::remove`] for each key, with their cache misses overlapped. Says how many it removed.
            pub fn remove_many<K: Key>(&mut self, keys: &[K]) -> usize {
                self.store.remove_keys(keys, batch::hasher(self.seed()))
            }

            /// [`Self::insert`] for a key that is already hashed. The hash must be well mixed.
            ///
            /// **Not for the [`hashes`](Self::hashes) of another filter**, unless this one's fingerprints are
            /// no longer than that one's: their low bits are gone, so its keys would be lost.
            #[inline]
            pub fn insert_hash(&mut self, hash: u64) -> Result<(), Error> {
                self.store.change(move |contents, limit| copies::insert(contents, hash, limit))
            }

            /// [`Self::insert_if_absent`] for a key that is already hashed.
            #[inline]
            pub fn insert_hash_if_absent(&mut self, hash: u64) -> Result<bool, Error> {
                if self.contains_hash(hash) { Ok(false) } else { self.insert_hash(hash).map(|()| true) }
            }

            /// [`Self::remove`] for a key that is already hashed.
            #[inline]
            pub fn remove_hash(&mut self, hash: u64) -> bool {
                self.store.contents.remove(hash)
            }

            /// [`Self::insert_many`] for keys that are already hashed. Heed the warning on [`Self::insert_hash`].
            pub fn insert_hashes(&mut self, hashes: &[u64]) -> Result<(), Error> {
                self.store.add_items(hashes)
            }

            /// [`Self::insert_many_if_absent`] for keys that are already hashed.
            pub fn insert_hashes_if_absent(&mut self, hashes: &[u64]) -> Result<usize, Error> {
                self.insert_absent(hashes, |&hash| hash)
            }

            fn insert_absent<K>(&mut self, keys: &[K], hash: impl Fn(&K) -> u64) -> Result<usize, Error> {
                self.store.add_some(batch::without_recent(keys, hash), copies::add_absent)
            }

            /// [`Self::remove_many`] for keys that are already hashed.
            pub fn remove_hashes(&mut self, hashes: &[u64]) -> usize {
                let before = self.len();
                Takes::remove_each(&mut self.store.contents, hashes);
                before - self.len()
            }

            /// Keeps the copies whose fingerprint `keep` accepts, and all its room. It asks once for each copy,
            /// in the order of [`Self::hashes`], and takes linear time with two tables in memory meanwhile.
            ///
            /// Dropping a key's [`fingerprint`](Self::fingerprint) every time also loses any key that shares
            /// it. Fails if memory runs out.
            ///
            /// ```
            #[doc = concat!(" let mut filter = rsqf::", stringify!($owned), "::from_keys(0..1_000, 1e-6)?;")]
            /// let live: std::collections::HashSet<_> = (0..10).map(|key| filter.fingerprint(key)).collect();
            /// filter.retain(|fingerprint| live.contains(&fingerprint))?;
            /// assert_eq!(filter.len(), 10);
            /// # Ok::<(), rsqf::Error>(())
            /// ```
            pub fn retain(&mut self, mut keep: impl FnMut(u64) -> bool) -> Result<(), Error> {
                self.store.recount(|fingerprint| keep(fingerprint).into())
            }
        }
    };
}

pub(crate) use changing_calls;
