//! The calls that make, list and thin fingerprints of one length.

use crate::iter::Fingerprint;
use std::ffi::c_void;

/// Says whether to keep a copy of a fingerprint.
pub type Keep =
    Option<unsafe extern "C" fn(context: *mut c_void, fingerprint: Fingerprint) -> bool>;

/// The calls of a filter that keeps one length of each hash. `$listed` pairs each of its entries with a number.
macro_rules! hashing_calls {
    ($prefix:literal, $handle:ident, $listed:expr) => {
        export! { $prefix;
            /// What the filter keeps of the `len` bytes at `key`.
            fn fingerprint(filter: Option<&$handle>, key: *const c_void, len: usize, out: *mut Fingerprint) -> Status {
                // SAFETY: the header's rules on arrays and outputs.
                unsafe {
                    answer_last(held(&filter), out, || {
                        let key = key::one(key, len)?;
                        Ok(either!($handle, filter, |filter| filter.fingerprint(key)).into())
                    })
                }
            }

            /// Lists the entries, in the order of their fingerprints.
            fn fingerprints<'a>(filter: Option<&'a $handle>, out: Option<&mut MaybeUninit<*mut Fingerprints<'a>>>) -> Status {
                let taken = held(&filter);
                create(taken, out, || Fingerprints::new(taken, $handle::view(filter)?.into_iter().map($listed)))
            }

            /// Makes this the promised rate, and takes the least memory that keeps it, by cutting
            /// fingerprints short too. It leaves the filter full. Fails if its rate is already higher.
            fn shrink_to_rate(filter: Option<&mut $handle>, false_positive_rate: f64) -> Status {
                guard(|| change!($handle, filter, |filter| Ok(filter.shrink_to_rate(false_positive_rate)?)))
            }

            /// Starts loading what a lookup of a uniform hash will read, for asking many filters about one
            /// key. It ignores null.
            fn prefetch_uniform(filter: Option<&$handle>, hash: u64) {
                if let Some(filter) = filter {
                    let key = uniform(hash);
                    variants!($handle, filter, own => own.prefetch(key), set => set.prefetch(key), view => view.prefetch(key));
                }
            }
        }
    };
}

/// Making and thinning a membership filter of one table.
macro_rules! multiset_calls {
    ($prefix:literal, $handle:ident, $owned:ident, $set:ident) => {
        impl $handle {
            fn build(keys: &[impl rsqf::Key], false_positive_rate: f64, seed: u64, is_set: bool) -> Result<Self> {
                if is_set {
                    let mut builder = $set::builder(0, false_positive_rate).seed(seed).bulk();
                    return Ok(Self::Set(keys.iter().try_for_each(|key| builder.push(key)).and_then(|()| builder.build())?));
                }
                let mut builder = $owned::builder(0, false_positive_rate).seed(seed).bulk();
                Ok(Self::Owned(keys.iter().try_for_each(|key| builder.push(key)).and_then(|()| builder.build())?))
            }
        }

        export! { $prefix;
            /// A filter for `capacity` keys that come and go, whose false-positive rate is at most the one
            /// given when it is full.
            ///
            /// The rate must be between 0 and 1, and the capacity at most 2^46 (2^29 on 32-bit targets).
            fn new(capacity: usize, false_positive_rate: f64, out: Option<&mut MaybeUninit<*mut $handle>>) -> Status {
                create([], out, || Ok($handle::Owned($owned::new(capacity, false_positive_rate)?)))
            }

            /// `new` for keys that repeat and stay. A set takes each key once, and cannot remove.
            fn new_set(capacity: usize, false_positive_rate: f64, out: Option<&mut MaybeUninit<*mut $handle>>) -> Status {
                create([], out, || Ok($handle::Set($set::new(capacity, false_positive_rate)?)))
            }

            /// `new` with the lowest rate that fits in `bits_per_key` of memory for each key.
            fn with_bits_per_key(capacity: usize, bits_per_key: f64, out: Option<&mut MaybeUninit<*mut $handle>>) -> Status {
                create([], out, || Ok($handle::Owned($owned::with_bits_per_key(capacity, bits_per_key)?)))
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

            /// A full filter or set of exactly these integer keys, in any order, in linear time. Only a set
            /// takes over 1,024 copies of one.
            fn from_u64(
                keys: *const u64,
                len: usize,
                false_positive_rate: f64,
                seed: u64,
                is_set: bool,
                out: Option<&mut MaybeUninit<*mut $handle>>,
            ) -> Status {
                // SAFETY: the header's rule on arrays.
                create([Span::array(keys, len)], out, || $handle::build(unsafe { key::integers(keys, len)? }, false_positive_rate, seed, is_set))
            }

            /// `from_u64` for uniform hashes. `seed` is the one that they were made with.
            fn from_uniform(
                keys: *const u64,
                len: usize,
                false_positive_rate: f64,
                seed: u64,
                is_set: bool,
                out: Option<&mut MaybeUninit<*mut $handle>>,
            ) -> Status {
                // SAFETY: the header's rule on arrays.
                create([Span::array(keys, len)], out, || $handle::build(unsafe { key::uniforms(keys, len)? }, false_positive_rate, seed, is_set))
            }

            /// Keeps the copies that `keep` accepts. That drops every key which has one of the others. It asks
            /// once for each, in the order of `fingerprints`, and takes linear time. The filter keeps its room.
            fn retain(filter: Option<&mut $handle>, keep: Keep, context: *mut c_void) -> Status {
                guard(|| {
                    let keep = required(keep, "keep")?;
                    // SAFETY: the header's rule on callbacks.
                    change!($handle, filter, |filter| Ok(filter.retain(|one| unsafe { keep(context, one.into()) })?))
                })
            }
        }

        membership_calls!($prefix, $handle, $set);
        hashing_calls!($prefix, $handle, |fingerprint| (fingerprint, 1));
        info_calls!($prefix, $handle, |f| info!(f, f.len(), f.len() as u128));
        room_calls!($prefix, $handle);
        capacity_calls!($prefix, $handle);
        rate_calls!($prefix, $handle);
        merging_calls!($prefix, $handle);
        intersection_call!($prefix, $handle);
        difference_call!($prefix, $handle);
    };
}

pub(crate) use {hashing_calls, multiset_calls};
