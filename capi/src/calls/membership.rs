//! Inserts, lookups and removes, for every membership filter, be it a set or not.

/// The calls on a batch of one sort of key: an array of `$raw`, which `$read` checks.
macro_rules! membership_batches {
    ($prefix:literal, $handle:ident, $raw:ty, $read:path, $what:literal: $insert:ident $mark:ident $contains:ident $remove:ident) => {
        export! { $prefix;
            #[doc = concat!(" Inserts `len` ", $what, ", with their cache misses overlapped.")]
            /// It adds all or none.
            fn $insert(filter: Option<&mut $handle>, keys: *const $raw, len: usize) -> Status {
                // SAFETY: the header's rule on arrays.
                guard(|| change!($handle, filter, |filter| Ok(filter.insert_many(unsafe { $read(keys, len)? }).map(drop)?)))
            }

            #[doc = concat!(" Inserts `len` ", $what, " into a set, all or none, and writes whether each was new.")]
            fn $mark(filter: Option<&mut $handle>, keys: *const $raw, len: usize, out: *mut bool) -> Status {
                guard(|| {
                    // SAFETY: the header's rule on arrays.
                    let (keys, out) = unsafe { key::asked($read(keys, len)?, held(&filter), out)? };
                    Ok($handle::set(filter)?.insert_and_mark(keys, out).map(drop)?)
                })
            }

            #[doc = concat!(" Looks up `len` ", $what, ", and writes `len` answers.")]
            fn $contains(filter: Option<&$handle>, keys: *const $raw, len: usize, out: *mut bool) -> Status {
                guard(|| {
                    // SAFETY: the header's rule on arrays.
                    let (keys, out) = unsafe { key::asked($read(keys, len)?, held(&filter), out)? };
                    either!($handle, filter, |filter| filter.contains_many(keys, out));
                    Ok(())
                })
            }

            #[doc = concat!(" Removes one copy of each of `len` ", $what, ", and says how many there were.")]
            fn $remove(filter: Option<&mut $handle>, keys: *const $raw, len: usize, out: *mut usize) -> Status {
                // SAFETY: the header's rules on arrays and outputs.
                unsafe { answer_last(held(&filter), out, || Ok($handle::owned(filter)?.remove_many($read(keys, len)?))) }
            }
        }
    };
}

macro_rules! membership_calls {
    ($prefix:literal, $handle:ident, $set:ident) => {
        impl $handle {
            /// The set in a handle, to change it.
            fn set(this: Option<&mut Self>) -> Result<&mut $set> {
                match required(this, "filter")? {
                    Self::Set(set) => Ok(set),
                    Self::Owned(_) => Err(is_no_set()),
                    Self::View(..) => Err(read_only()),
                }
            }
        }

        export! { $prefix;
            /// Makes the filter a set, in linear time. From then on it takes each key once, and cannot
            /// remove: keys that share a fingerprint share one entry.
            fn make_set(filter: Option<&mut $handle>) -> Status {
                guard(|| {
                    let filter = required(filter, "filter")?;
                    *filter = $handle::Set(change!($handle, Some(&mut *filter), |filter| filter.as_view().to_set()?));
                    Ok(())
                })
            }

            /// Adds the `len` bytes at `key`. A set passes over a key that seems to be there. Any other
            /// filter adds a copy, so that a remove is safe.
            ///
            /// Fails if the filter is full, or has 1,024 copies of the key.
            fn insert(filter: Option<&mut $handle>, key: *const c_void, len: usize) -> Status {
                // SAFETY: the header's rule on arrays.
                guard(|| change!($handle, filter, |filter| Ok(filter.insert(unsafe { key::one(key, len)? }).map(drop)?)))
            }

            /// `insert` for a set, which also says whether the key was new. True is always right.
            fn insert_new(filter: Option<&mut $handle>, key: *const c_void, len: usize, out: *mut bool) -> Status {
                // SAFETY: the header's rules on arrays and outputs.
                unsafe { answer_last(held(&filter), out, || Ok($handle::set(filter)?.insert(key::one(key, len)?)?)) }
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

            /// Removes one copy of the key, and says whether there was one. A set refuses.
            ///
            /// Removing a key that was not inserted can lose another that shares its fingerprint.
            fn remove(filter: Option<&mut $handle>, key: *const c_void, len: usize, out: *mut bool) -> Status {
                // SAFETY: the header's rules on arrays and outputs.
                unsafe { answer_last(held(&filter), out, || Ok($handle::owned(filter)?.remove(key::one(key, len)?))) }
            }

            /// `insert` for a uniform hash.
            fn insert_uniform(filter: Option<&mut $handle>, hash: u64) -> Status {
                guard(|| change!($handle, filter, |filter| Ok(filter.insert(uniform(hash)).map(drop)?)))
            }

            /// `insert_new` for a uniform hash.
            fn insert_new_uniform(filter: Option<&mut $handle>, hash: u64, out: Option<&mut MaybeUninit<bool>>) -> Status {
                answer(held(&filter), out, || Ok($handle::set(filter)?.insert(uniform(hash))?))
            }

            /// `contains` for a uniform hash.
            fn contains_uniform(filter: Option<&$handle>, hash: u64, out: Option<&mut MaybeUninit<bool>>) -> Status {
                answer(held(&filter), out, || Ok(either!($handle, filter, |filter| filter.contains(uniform(hash)))))
            }

            /// `remove` for a uniform hash.
            fn remove_uniform(filter: Option<&mut $handle>, hash: u64, out: Option<&mut MaybeUninit<bool>>) -> Status {
                answer(held(&filter), out, || Ok($handle::owned(filter)?.remove(uniform(hash))))
            }
        }

        membership_batches!($prefix, $handle, RawKey, key::batch, "keys":
            insert_many insert_and_mark contains_many remove_many);
        membership_batches!($prefix, $handle, u64, key::integers, "integer keys":
            insert_many_u64 insert_and_mark_u64 contains_many_u64 remove_many_u64);
        membership_batches!($prefix, $handle, u64, key::uniforms, "uniform hashes":
            insert_many_uniform insert_and_mark_uniform contains_many_uniform remove_many_uniform);
    };
}

pub(crate) use {membership_batches, membership_calls};
