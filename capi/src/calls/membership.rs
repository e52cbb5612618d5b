//! Inserts, lookups and removes, for every membership filter.

macro_rules! membership_calls {
    ($prefix:literal, $handle:ident) => {
        export! { $prefix;
            /// Adds a copy of the `len` bytes at `key`, even if they seem to be there, so that a remove is
            /// safe.
            ///
            /// Fails if the filter is full, or has 1,024 copies of the key.
            fn insert(filter: Option<&mut $handle>, key: *const c_void, len: usize) -> Status {
                // SAFETY: the header's rule on arrays.
                guard(|| Ok($handle::owned(filter)?.insert(unsafe { key::one(key, len)? })?))
            }

            /// Adds the key unless it seems to be there, and says whether it was new.
            ///
            /// Keys that share a fingerprint then share one copy, so removing one loses the other.
            fn insert_if_absent(filter: Option<&mut $handle>, key: *const c_void, len: usize, out: *mut bool) -> Status {
                // SAFETY: the header's rules on arrays and outputs.
                unsafe {
                    answer_last(held(&filter), out, || {
                        Ok($handle::owned(filter)?.insert_if_absent(key::one(key, len)?)?)
                    })
                }
            }

            /// Whether the key may be in the filter. False is always right.
            fn contains(filter: Option<&$handle>, key: *const c_void, len: usize, out: *mut bool) -> Status {
                // SAFETY: the header's rules on arrays and outputs.
                unsafe {
                    answer_last(held(&filter), out, || {
                        let key = key::one(key, len)?;
                        Ok(either!($handle, filter, |filter| filter.contains(key)))
                    })
                }
            }

            /// Removes one copy of the key, and says whether there was one.
            ///
            /// Removing a key that was not inserted can lose another that shares its fingerprint.
            fn remove(filter: Option<&mut $handle>, key: *const c_void, len: usize, out: *mut bool) -> Status {
                // SAFETY: the header's rules on arrays and outputs.
                unsafe {
                    answer_last(held(&filter), out, || Ok($handle::owned(filter)?.remove(key::one(key, len)?)))
                }
            }

            /// Inserts `len` keys, with their cache misses overlapped. It adds all or none.
            fn insert_many(filter: Option<&mut $handle>, keys: *const RawKey, len: usize) -> Status {
                // SAFETY: the header's rule on arrays.
                guard(|| Ok($handle::owned(filter)?.insert_many(unsafe { key::batch(keys, len)? })?))
            }

            /// Looks up `len` keys, with their cache misses overlapped, and writes `len` answers.
            fn contains_many(filter: Option<&$handle>, keys: *const RawKey, len: usize, out: *mut bool) -> Status {
                guard(|| {
                    // SAFETY: the header's rule on arrays.
                    let keys = unsafe { key::batch(keys, len)? };
                    // SAFETY: the header's rule on arrays.
                    let out = unsafe { answers(key::spans(keys).chain(held(&filter)), out, keys)? };
                    either!($handle, filter, |filter| filter.contains_many(keys, out));
                    Ok(())
                })
            }

            /// Removes one copy of each of `len` keys, and says how many there were.
            fn remove_many(filter: Option<&mut $handle>, keys: *const RawKey, len: usize, out: *mut usize) -> Status {
                // SAFETY: the header's rules on arrays and outputs.
                unsafe {
                    answer_last(held(&filter), out, || {
                        Ok($handle::owned(filter)?.remove_many(key::batch(keys, len)?))
                    })
                }
            }

            /// `insert` for a key that is already hashed.
            fn insert_hash(filter: Option<&mut $handle>, hash: u64) -> Status {
                guard(|| Ok($handle::owned(filter)?.insert_hash(hash)?))
            }

            /// `insert_if_absent` for a key that is already hashed.
            fn insert_hash_if_absent(filter: Option<&mut $handle>, hash: u64, out: Option<&mut MaybeUninit<bool>>) -> Status {
                answer(held(&filter), out, || Ok($handle::owned(filter)?.insert_hash_if_absent(hash)?))
            }

            /// `contains` for a key that is already hashed.
            fn contains_hash(filter: Option<&$handle>, hash: u64, out: Option<&mut MaybeUninit<bool>>) -> Status {
                answer(held(&filter), out, || Ok(either!($handle, filter, |filter| filter.contains_hash(hash))))
            }

            /// `remove` for a key that is already hashed.
            fn remove_hash(filter: Option<&mut $handle>, hash: u64, out: Option<&mut MaybeUninit<bool>>) -> Status {
                answer(held(&filter), out, || Ok($handle::owned(filter)?.remove_hash(hash)))
            }

            /// `insert_many` for keys that are already hashed.
            fn insert_hashes(filter: Option<&mut $handle>, hashes: *const u64, len: usize) -> Status {
                // SAFETY: the header's rule on arrays.
                guard(|| Ok($handle::owned(filter)?.insert_hashes(unsafe { input(hashes, len, "hashes")? })?))
            }

            /// `contains_many` for keys that are already hashed.
            fn contains_hashes(filter: Option<&$handle>, hashes: *const u64, len: usize, out: *mut bool) -> Status {
                guard(|| {
                    // SAFETY: the header's rule on arrays.
                    let hashes = unsafe { input(hashes, len, "hashes")? };
                    // SAFETY: the header's rule on arrays.
                    let out = unsafe { answers(held(&filter), out, hashes)? };
                    either!($handle, filter, |filter| filter.contains_hashes(hashes, out));
                    Ok(())
                })
            }

            /// `remove_many` for keys that are already hashed.
            fn remove_hashes(filter: Option<&mut $handle>, hashes: *const u64, len: usize, out: *mut usize) -> Status {
                // SAFETY: the header's rules on arrays and outputs.
                unsafe {
                    answer_last(held(&filter), out, || {
                        Ok($handle::owned(filter)?.remove_hashes(input(hashes, len, "hashes")?))
                    })
                }
            }

            /// `insert_if_absent` for `len` keys, which may repeat. It adds all or none, and says how many were
            /// new.
            fn insert_many_if_absent(filter: Option<&mut $handle>, keys: *const RawKey, len: usize, out: *mut usize) -> Status {
                // SAFETY: the header's rules on arrays and outputs.
                unsafe {
                    answer_last(held(&filter), out, || {
                        Ok($handle::owned(filter)?.insert_many_if_absent(key::batch(keys, len)?)?)
                    })
                }
            }

            /// `insert_many_if_absent` for keys that are already hashed.
            fn insert_hashes_if_absent(filter: Option<&mut $handle>, hashes: *const u64, len: usize, out: *mut usize) -> Status {
                // SAFETY: the header's rules on arrays and outputs.
                unsafe {
                    answer_last(held(&filter), out, || {
                        Ok($handle::owned(filter)?.insert_hashes_if_absent(input(hashes, len, "hashes")?)?)
                    })
                }
            }
        }
    };
}

pub(crate) use membership_calls;
