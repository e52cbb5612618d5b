//! Choosing a membership filter's seed and growth, and building one from all its keys at once.

macro_rules! building_calls {
    ($builder:ident, $bulk:ident, $contents:ident, $owned:ident) => {
        #[doc = concat!("The settings of a filter, from [`", stringify!($owned), "::builder`]. They are checked when it is built.")]
        ///
        /// ```
        #[doc = concat!(" let mut filter = rsqf::", stringify!($owned), "::builder(0, 0.01).seed(7).grow_to(1_000_000).build()?;")]
        /// for key in 0..10_000 {
        ///     filter.insert(key)?;
        /// }
        /// assert!(filter.capacity() < 20_000);
        /// # Ok::<(), rsqf::Error>(())
        /// ```
        #[derive(Clone, Copy, Debug)]
        #[must_use]
        pub struct $builder(pub(crate) Plan);

        impl $builder {
            /// Collects keys first and sizes the filter afterwards. The capacity and the maximum rise to
            /// the number of keys, if that is larger.
            pub fn bulk(self) -> $bulk {
                $bulk { settings: self, hashes: Vec::new(), dropped: None }
            }

            /// A filter of ascending hashes, in one pass with no other memory. It is sized as by
            /// [`Self::bulk`]. Also fails if their fingerprints are out of order.
            ///
            /// **Not for the `hashes` of another filter**, unless this one's fingerprints are
            /// no longer than that one's: their low bits are gone, so its keys would be lost.
            pub fn build_from_sorted_hashes(self, hashes: &[u64]) -> Result<$owned, Error> {
                self.write(hashes.len(), |writer, _| match writer.push_ascending(hashes)? {
                    None => Ok(hashes.len()),
                    Some(index) => Err(rsqf_core::error::invalid(
                        "hashes",
                        format_args!("descending at index {index}"),
                        "ascending; from_hashes takes any order",
                    )),
                })
            }

            /// A filter of `keys`, sized as by [`Self::bulk`]. They are hashed and sorted on rayon's threads,
            /// and the table is written on this one.
            #[cfg(feature = "rayon")]
            pub fn par_build_from_keys<K: Key + Sync>(self, keys: &[K]) -> Result<$owned, Error> {
                self.build_from_sorted_hashes(&rsqf_core::parallel::sorted_hashes(keys, batch::hasher(self.0.seed))?)
            }

            /// A filter with room for `keys`. `fill` is told its fingerprint length, and says how many it wrote.
            fn write(
                self,
                keys: usize,
                fill: impl FnOnce(&mut <$contents<'static> as Copies>::Writer, u32) -> Result<usize, Error>,
            ) -> Result<$owned, Error> {
                let Outline { terms, blank, slots } = self.0.holding(keys).outline::<$contents>()?;
                let mut writer = $contents::writer(blank, slots)?;
                let len = fill(&mut writer, blank.fingerprint_bits)?;
                Ok($owned { store: Store::new($contents::finish(writer, len)?, terms) })
            }
        }

        /// Builds a filter when the number of keys is not known in advance.
        ///
        /// It keeps 8 bytes a key, and sorting takes 2 MiB more. Hashes that share their top ten bits are
        /// sorted together, at 16 more bytes each. Building takes linear time, and has no limit on copies of
        /// a key. But many copies slow other keys' lookups: for keys that repeat, use [`Self::distinct`].
        ///
        /// ```
        #[doc = concat!(" let mut builder = rsqf::", stringify!($bulk), "::new(0.01);")]
        /// for word in "to be or not".split(' ') {
        ///     builder.push(word)?;
        /// }
        /// assert!(builder.build()?.contains("be"));
        /// # Ok::<(), rsqf::Error>(())
        /// ```
        #[derive(Clone)]
        pub struct $bulk {
            pub(crate) settings: $builder,
            pub(crate) hashes: Vec<u64>,
            /// How many repeats have been dropped, if they are to be.
            dropped: Option<usize>,
        }

        impl $bulk {
            /// A builder with the default seed. For another, or for growth, use the filter's builder and its `bulk`.
            pub fn new(false_positive_rate: f64) -> Self {
                $owned::builder(0, false_positive_rate).bulk()
            }

            /// Keeps one copy of each fingerprint, and sizes the filter by the distinct hashes. The builder's
            /// memory then follows those too, at up to 48 bytes each.
            ///
            /// Keys that share a fingerprint then share one copy, so it is not for callers that remove.
            ///
            /// ```
            #[doc = concat!(" let mut builder = rsqf::", stringify!($bulk), "::new(0.01).distinct();")]
            /// (0..1_000).try_for_each(|row| builder.push(row % 2 == 0))?;
            /// assert_eq!(builder.build()?.len(), 2);
            /// # Ok::<(), rsqf::Error>(())
            /// ```
            #[must_use]
            pub fn distinct(self) -> Self {
                $bulk { dropped: self.dropped.or(Some(0)), ..self }
            }

            /// Adds a copy of `key`. Fails if memory runs out.
            #[inline]
            pub fn push(&mut self, key: impl Key) -> Result<(), Error> {
                self.push_hash(key.hash_key(self.settings.0.seed))
            }

            /// [`Self::push`] for a key that is already hashed. Heed the warning on `from_hashes`.
            #[inline]
            pub fn push_hash(&mut self, hash: u64) -> Result<(), Error> {
                if self.hashes.len() == self.hashes.capacity() {
                    self.make_room()?;
                }
                self.hashes.push(hash);
                Ok(())
            }

            /// Drops repeats if it may, and then grows only if that frees less than half.
            #[cold]
            fn make_room(&mut self) -> Result<(), Error> {
                self.drop_repeats();
                let more = if self.dropped.is_some() { self.hashes.len().max(1024) } else { 1 };
                Ok(try_reserve(&mut self.hashes, more)?)
            }

            fn drop_repeats(&mut self) {
                if let Some(dropped) = &mut self.dropped {
                    let before = self.hashes.len();
                    sort_hashes(&mut self.hashes);
                    self.hashes.dedup();
                    *dropped = dropped.saturating_add(before - self.hashes.len());
                }
            }

            /// The number of keys so far, repeats included.
            pub fn len(&self) -> usize {
                self.hashes.len().saturating_add(self.dropped.unwrap_or(0))
            }

            /// Whether there are no keys yet.
            pub fn is_empty(&self) -> bool {
                self.hashes.is_empty()
            }

            /// The filter. Fails as the filter's `new` does.
            pub fn build(mut self) -> Result<$owned, Error> {
                self.drop_repeats();
                self.settings.write(self.hashes.len(), |writer, bits| {
                    if self.dropped.is_some() {
                        self.hashes.dedup_by_key(|hash| *hash >> (64 - bits));
                    }
                    visit_in_order(&mut self.hashes, |sorted| writer.push_hashes(sorted))?;
                    Ok(self.hashes.len())
                })
            }
        }

        impl core::fmt::Debug for $bulk {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                f.debug_struct(stringify!($bulk)).field("len", &self.len()).finish_non_exhaustive()
            }
        }

        impl $owned {
            /// A filter of exactly these keys, as by its bulk builder. It is full: resize it to add more.
            ///
            /// Each repeat of a key takes a slot, and pushes its neighbours further from home. If half of a
            /// million keys are one value, other keys' lookups take hundreds of times as long. For keys that
            /// repeat, use that builder's `distinct`.
            pub fn from_keys<K: Key>(
                keys: impl IntoIterator<Item = K>,
                false_positive_rate: f64,
            ) -> Result<$owned, Error> {
                let hashes = keys.into_iter().map(|key| key.hash_key(sizing::DEFAULT_SEED));
                Self::from_hashes(hashes, false_positive_rate)
            }

            /// [`Self::from_keys`] on rayon's threads. The result is the same.
            #[cfg(feature = "rayon")]
            pub fn par_from_keys<K: Key + Sync>(keys: &[K], false_positive_rate: f64) -> Result<$owned, Error> {
                $owned::builder(0, false_positive_rate).par_build_from_keys(keys)
            }

            /// [`Self::from_keys`] for keys that are already hashed, in any order.
            ///
            /// **Not for the `hashes` of another filter**, unless this one's fingerprints are
            /// no longer than that one's: their low bits are gone, so its keys would be lost. To
            /// change a filter's rate or size, use [`Self::shrink_to_rate`] or [`Self::resize`].
            pub fn from_hashes(
                hashes: impl IntoIterator<Item = u64>,
                false_positive_rate: f64,
            ) -> Result<$owned, Error> {
                let settings = $owned::builder(0, false_positive_rate);
                // A bad rate is refused before the input is used up.
                settings.0.outline::<$contents>()?;
                $bulk { settings, hashes: batch::try_collect(hashes)?, dropped: None }.build()
            }
        }
    };
}

pub(crate) use building_calls;
