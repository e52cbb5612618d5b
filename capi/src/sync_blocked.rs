//! `rsqf_sync_blocked`.

use crate::blocked::Blocked;
use crate::calls::*;
use crate::overlap::Spanned;
use rsqf::{BlockedRsqf, BlockedRsqfSet, Error, SyncBlockedRsqf, SyncBlockedRsqfSet};

/// An `rsqf_blocked` that many threads read and change at once. It is Rust's `SyncBlockedRsqf` or
/// `SyncBlockedRsqfSet`, and its capacity is fixed.
///
/// Every call but `free` takes it as const, and so may run beside any other. A call on one key takes
/// effect at one moment for all threads, and nearly all lookups take no lock. To store it, store the
/// copy from `to_blocked`; to load it, pass a view to `from_blocked`.
pub enum SyncBlocked {
    Copies(SyncBlockedRsqf),
    Set(SyncBlockedRsqfSet),
}

impl Spanned for SyncBlocked {
    #[inline]
    fn borrowed(&self) -> Span {
        Span::default()
    }
}

impl SyncBlocked {
    fn copies(this: Option<&Self>) -> Result<&SyncBlockedRsqf> {
        let Self::Copies(filter) = required(this, "filter")? else { return Err(is_a_set()) };
        Ok(filter)
    }

    fn set(this: Option<&Self>) -> Result<&SyncBlockedRsqfSet> {
        let Self::Set(set) = required(this, "filter")? else { return Err(is_no_set()) };
        Ok(set)
    }
}

/// Evaluates the body with whichever the handle holds, since their calls have the same names.
macro_rules! both {
    ($pointer:expr, |$inner:ident| $body:expr) => {
        match required($pointer, "filter")? {
            SyncBlocked::Copies($inner) => $body,
            SyncBlocked::Set($inner) => $body,
        }
    };
}

/// Runs a batch of `len` inserts, and writes how many of the first it applied, even if it fails.
///
/// # Safety
///
/// As for [`answer_last`].
unsafe fn count_applied(
    (taken, len): (impl IntoIterator<Item = Span>, usize),
    done: *mut usize,
    insert: impl FnOnce() -> Result<Result<(), Error>>,
) -> Status {
    guard(|| {
        let place = required(std::ptr::NonNull::new(done), "done")?;
        Span::array(done, 1).apart_from(taken, "done")?;
        let (applied, outcome) = match insert() {
            Ok(Ok(())) => (len, Ok(())),
            Ok(Err(Error::PartialBatch { applied, cause, .. })) => {
                (applied.iter().filter(|&&applied| applied).count(), Err((*cause).into()))
            }
            Ok(Err(error)) => (0, Err(error.into())),
            Err(failure) => (0, Err(failure)),
        };
        // SAFETY: the caller's promise.
        unsafe { place.write(applied) };
        outcome
    })
}

export! { "rsqf_sync_blocked";
    /// A filter for `capacity` keys that come and go, whose false-positive rate is at most the one given.
    fn new(capacity: usize, false_positive_rate: f64, out: Option<&mut MaybeUninit<*mut SyncBlocked>>) -> Status {
        create([], out, || Ok(SyncBlocked::Copies(SyncBlockedRsqf::new(capacity, false_positive_rate)?)))
    }

    /// `new` for keys that repeat and stay. A set takes each key once, and cannot remove.
    fn new_set(capacity: usize, false_positive_rate: f64, out: Option<&mut MaybeUninit<*mut SyncBlocked>>) -> Status {
        create([], out, || Ok(SyncBlocked::Set(SyncBlockedRsqfSet::new(capacity, false_positive_rate)?)))
    }

    /// `new` or `new_set` with a seed.
    fn new_with(capacity: usize, false_positive_rate: f64, seed: u64, is_set: bool, out: Option<&mut MaybeUninit<*mut SyncBlocked>>) -> Status {
        create([], out, || Ok(match is_set {
            true => SyncBlocked::Set(BlockedRsqfSet::builder(capacity, false_positive_rate).seed(seed).build_sync()?),
            false => SyncBlocked::Copies(BlockedRsqf::builder(capacity, false_positive_rate).seed(seed).build_sync()?),
        }))
    }

    /// A shared copy of a filter, a set or a view, in linear time. It takes room at once for all that
    /// the filter may grow to, and refuses if that is over 2^24 keys and over 16 times its capacity.
    fn from_blocked(filter: Option<&Blocked>, out: Option<&mut MaybeUninit<*mut SyncBlocked>>) -> Status {
        create(held(&filter), out, || {
            let view = Blocked::view(filter)?;
            Ok(match view.is_set() {
                true => SyncBlocked::Set(SyncBlockedRsqfSet::from_blocked_rsqf(view)?),
                false => SyncBlocked::Copies(SyncBlockedRsqf::from_blocked_rsqf(view)?),
            })
        })
    }

    /// A plain copy as of one moment, in linear time. Other threads work on meanwhile.
    fn to_blocked(filter: Option<&SyncBlocked>, out: Option<&mut MaybeUninit<*mut Blocked>>) -> Status {
        create(held(&filter), out, || Ok(match required(filter, "filter")? {
            SyncBlocked::Copies(filter) => Blocked::Owned(filter.to_blocked_rsqf()?),
            SyncBlocked::Set(set) => Blocked::Set(set.to_blocked_rsqf()?),
        }))
    }

    /// Frees a filter that no other thread uses any more. Like `free`, it ignores null.
    fn free(filter: *mut SyncBlocked) {
        // SAFETY: the header's rule on handles.
        unsafe { destroy(filter) }
    }

    /// The sizes and settings. `stored_len` is 0, since only a plain copy keeps its length.
    fn info(filter: Option<&SyncBlocked>, out: Option<&mut MaybeUninit<Info>>) -> Status {
        let is_set = matches!(filter, Some(SyncBlocked::Set(_)));
        answer(held(&filter), out, || Ok(both!(filter, |filter| {
            let (len, capacity) = (filter.len(), filter.capacity() as u64);
            Info {
                capacity,
                max_capacity: capacity,
                seed: filter.seed(),
                fingerprint_bits: filter.fingerprint_bits().into(),
                false_positive_rate: filter.false_positive_rate(),
                promised_rate: filter.promised_rate(),
                is_set,
                ..Info::new(len, len as u128, filter.memory_bytes(), 0)
            }
        })))
    }

    /// Removes every key at one moment.
    fn clear(filter: Option<&SyncBlocked>) -> Status {
        guard(|| {
            both!(filter, |filter| filter.clear());
            Ok(())
        })
    }

    /// Adds all that `other` has, at one moment, or nothing. It fails as `rsqf_blocked_merge` does, or if
    /// the keys would pass its capacity, or `other` has shorter fingerprints.
    fn merge(filter: Option<&SyncBlocked>, other: Option<&Blocked>) -> Status {
        guard(|| Ok(both!(filter, |filter| filter.merge(required(other, "other")?.as_view()))?))
    }

    /// Adds the `len` bytes at `key`, as `rsqf_blocked_insert` does.
    fn insert(filter: Option<&SyncBlocked>, key: *const c_void, len: usize) -> Status {
        // SAFETY: the header's rule on arrays.
        guard(|| Ok(both!(filter, |filter| filter.insert(unsafe { key::one(key, len)? }).map(drop))?))
    }

    /// `insert` for a set, which also says whether the key was new. Of many threads with one new key,
    /// exactly one is told so.
    fn insert_new(filter: Option<&SyncBlocked>, key: *const c_void, len: usize, out: *mut bool) -> Status {
        // SAFETY: the header's rules on arrays and outputs.
        unsafe { answer_last(held(&filter), out, || Ok(SyncBlocked::set(filter)?.insert(key::one(key, len)?)?)) }
    }

    /// Whether the key may be in the filter. False is always right.
    fn contains(filter: Option<&SyncBlocked>, key: *const c_void, len: usize, out: *mut bool) -> Status {
        // SAFETY: the header's rules on arrays and outputs.
        unsafe { answer_last(held(&filter), out, || Ok(both!(filter, |filter| filter.contains(key::one(key, len)?)))) }
    }

    /// Removes one copy of the key, and says whether there was one. A set refuses.
    ///
    /// Removing a key that was not inserted can lose another that shares its fingerprint.
    fn remove(filter: Option<&SyncBlocked>, key: *const c_void, len: usize, out: *mut bool) -> Status {
        // SAFETY: the header's rules on arrays and outputs.
        unsafe { answer_last(held(&filter), out, || Ok(SyncBlocked::copies(filter)?.remove(key::one(key, len)?))) }
    }

    /// `insert` for a uniform hash.
    fn insert_uniform(filter: Option<&SyncBlocked>, hash: u64) -> Status {
        guard(|| Ok(both!(filter, |filter| filter.insert(uniform(hash)).map(drop))?))
    }

    /// `insert_new` for a uniform hash.
    fn insert_new_uniform(filter: Option<&SyncBlocked>, hash: u64, out: Option<&mut MaybeUninit<bool>>) -> Status {
        answer(held(&filter), out, || Ok(SyncBlocked::set(filter)?.insert(uniform(hash))?))
    }

    /// `contains` for a uniform hash.
    fn contains_uniform(filter: Option<&SyncBlocked>, hash: u64, out: Option<&mut MaybeUninit<bool>>) -> Status {
        answer(held(&filter), out, || Ok(both!(filter, |filter| filter.contains(uniform(hash)))))
    }

    /// `remove` for a uniform hash.
    fn remove_uniform(filter: Option<&SyncBlocked>, hash: u64, out: Option<&mut MaybeUninit<bool>>) -> Status {
        answer(held(&filter), out, || Ok(SyncBlocked::copies(filter)?.remove(uniform(hash))))
    }
}

/// The calls on a batch of one sort of key: an array of `$raw`, which `$read` checks.
macro_rules! batches {
    ($raw:ty, $read:path, $what:literal: $insert:ident $mark:ident $contains:ident $remove:ident) => {
        export! { "rsqf_sync_blocked";
            #[doc = concat!(" Inserts `len` ", $what, " in order, and writes to `done` how many it dealt with.")]
            /// Other threads may have seen those, so they stay even if the next is refused.
            fn $insert(filter: Option<&SyncBlocked>, keys: *const $raw, len: usize, done: *mut usize) -> Status {
                // SAFETY: the header's rules on arrays and outputs.
                unsafe { count_applied((held(&filter), len), done, || Ok(both!(filter, |filter| filter.insert_many($read(keys, len)?).map(drop)))) }
            }

            /// The same for a set, which also writes whether this call added each key.
            fn $mark(filter: Option<&SyncBlocked>, keys: *const $raw, len: usize, out: *mut bool, done: *mut usize) -> Status {
                let taken = held(&filter).into_iter().chain([Span::array(out, len)]);
                // SAFETY: the header's rules on arrays and outputs.
                unsafe {
                    count_applied((taken, len), done, || {
                        let (set, (keys, out)) = (SyncBlocked::set(filter)?, key::asked($read(keys, len)?, held(&filter), out)?);
                        Ok(set.insert_and_mark(keys, out).map(drop))
                    })
                }
            }

            #[doc = concat!(" Looks up `len` ", $what, ", and writes `len` answers.")]
            fn $contains(filter: Option<&SyncBlocked>, keys: *const $raw, len: usize, out: *mut bool) -> Status {
                guard(|| {
                    // SAFETY: the header's rule on arrays.
                    let (keys, out) = unsafe { key::asked($read(keys, len)?, held(&filter), out)? };
                    both!(filter, |filter| filter.contains_many(keys, out));
                    Ok(())
                })
            }

            #[doc = concat!(" Removes one copy of each of `len` ", $what, ", and says how many there were.")]
            fn $remove(filter: Option<&SyncBlocked>, keys: *const $raw, len: usize, out: *mut usize) -> Status {
                // SAFETY: the header's rules on arrays and outputs.
                unsafe { answer_last(held(&filter), out, || Ok(SyncBlocked::copies(filter)?.remove_many($read(keys, len)?))) }
            }
        }
    };
}

batches!(RawKey, key::batch, "keys": insert_many insert_and_mark contains_many remove_many);
batches!(u64, key::integers, "integer keys":
    insert_many_u64 insert_and_mark_u64 contains_many_u64 remove_many_u64);
batches!(u64, key::uniforms, "uniform hashes":
    insert_many_uniform insert_and_mark_uniform contains_many_uniform remove_many_uniform);
