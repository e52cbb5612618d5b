//! The calls that make, list and thin fingerprints of one length.

use std::ffi::c_void;

/// Says whether to keep a copy of a fingerprint, as an iterator would list it.
pub type Keep = Option<unsafe extern "C" fn(context: *mut c_void, fingerprint: u64) -> bool>;

/// The calls of a filter that keeps one length of each hash.
macro_rules! hashing_calls {
    ($prefix:literal, $handle:ident) => {
        export! { $prefix;
            /// What the filter keeps of the `len` bytes at `key`, as `iter` lists it.
            fn fingerprint(filter: Option<&$handle>, key: *const c_void, len: usize, out: *mut u64) -> Status {
                // SAFETY: the header's rules on arrays and outputs.
                unsafe {
                    answer_last(held(&filter), out, || {
                        let key = key::one(key, len)?;
                        Ok(either!($handle, filter, |filter| filter.fingerprint(key)))
                    })
                }
            }

            /// Starts loading what a lookup of `hash` will read, for asking many filters about one key. It
            /// ignores null.
            fn prefetch_hash(filter: Option<&$handle>, hash: u64) {
                match filter {
                    Some($handle::Owned(filter)) => filter.prefetch_hash(hash),
                    Some($handle::View(view, _)) => view.prefetch_hash(hash),
                    None => {}
                }
            }
        }
    };
}

/// Making, listing and thinning a multiset of fingerprints.
macro_rules! multiset_calls {
    ($prefix:literal, $handle:ident, $owned:ident) => {
        impl $handle {
            /// Safety: the header's rule on arrays.
            unsafe fn build(
                (hashes, len): (*const u64, usize),
                (false_positive_rate, seed, distinct): (f64, u64, bool),
                out: Option<&mut MaybeUninit<*mut Self>>,
            ) -> Status {
                create([Span::array(hashes, len)], out, || {
                    // SAFETY: the caller's promise.
                    let hashes = unsafe { input(hashes, len, "hashes")? };
                    let builder = $owned::builder(0, false_positive_rate).seed(seed).bulk();
                    let mut builder = if distinct { builder.distinct() } else { builder };
                    hashes.iter().try_for_each(|&hash| builder.push_hash(hash))?;
                    Ok(Self::Owned(builder.build()?))
                })
            }
        }

        export! { $prefix;
            /// A filter for `capacity` keys, whose false-positive rate is at most the one given when full.
            ///
            /// The rate must be between 0 and 1, and the capacity at most 2^46 (2^29 on 32-bit targets).
            fn new(capacity: usize, false_positive_rate: f64, out: Option<&mut MaybeUninit<*mut $handle>>) -> Status {
                create([], out, || Ok($handle::Owned($owned::new(capacity, false_positive_rate)?)))
            }

            /// `new` with a seed, and the right to grow by itself. Only equal seeds merge.
            ///
            /// Unless `grow_to` is 0, the filter doubles up to that many keys and has the promised rate there.
            /// Give filters that will be merged the number of keys in all of them.
            fn new_with(
                capacity: usize,
                false_positive_rate: f64,
                seed: u64,
                grow_to: usize,
                out: Option<&mut MaybeUninit<*mut $handle>>,
            ) -> Status {
                let settings = $owned::builder(capacity, false_positive_rate).seed(seed);
                let settings = if grow_to == 0 { settings } else { settings.grow_to(grow_to) };
                create([], out, || Ok($handle::Owned(settings.build()?)))
            }

            /// A full filter of exactly these hashes, in any order, in linear time. `seed` is the one that
            /// they were made with. Many copies of one slow the lookups of others.
            fn from_hashes(
                hashes: *const u64,
                len: usize,
                false_positive_rate: f64,
                seed: u64,
                out: Option<&mut MaybeUninit<*mut $handle>>,
            ) -> Status {
                // SAFETY: the header's rule on arrays.
                unsafe { $handle::build((hashes, len), (false_positive_rate, seed, false), out) }
            }

            /// `from_hashes` with one copy of each fingerprint, for hashes that repeat. It is not for
            /// callers that remove.
            fn from_distinct_hashes(
                hashes: *const u64,
                len: usize,
                false_positive_rate: f64,
                seed: u64,
                out: Option<&mut MaybeUninit<*mut $handle>>,
            ) -> Status {
                // SAFETY: the header's rule on arrays.
                unsafe { $handle::build((hashes, len), (false_positive_rate, seed, true), out) }
            }

            /// Lists the hash of each copy, with a count of 1. They ascend, and the bits below the
            /// fingerprint are zero.
            fn iter<'a>(filter: Option<&'a $handle>, out: Option<&mut MaybeUninit<*mut Iter<'a>>>) -> Status {
                let taken = held(&filter);
                create(taken, out, || Iter::new(taken, $handle::view(filter)?.into_iter().map(|hash| (hash, 1))))
            }

            /// Keeps the copies that `keep` accepts. It asks once for each, in the order of `iter`, and takes
            /// linear time. The filter keeps its room.
            fn retain(filter: Option<&mut $handle>, keep: Keep, context: *mut c_void) -> Status {
                guard(|| {
                    let (filter, keep) = ($handle::owned(filter)?, required(keep, "keep")?);
                    // SAFETY: the header's rule on callbacks.
                    Ok(filter.retain(|fingerprint| unsafe { keep(context, fingerprint) })?)
                })
            }
        }
    };
}

pub(crate) use {hashing_calls, multiset_calls};
