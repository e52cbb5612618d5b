//! `rsqf_short_range`.

use super::Interval;
use crate::calls::*;
use rsqf_range::{ShortRangeFilter, ShortRangeFilterView};

/// A filter of keys that come and go, with a promised rate for short ranges wherever they lie, or a
/// view of a stored one. It is Rust's `ShortRangeFilter`.
///
/// Its `rsqf_info` counts each copy of a key, and has the rate for the longest promised range.
pub enum ShortRange {
    Owned(ShortRangeFilter),
    View(ShortRangeFilterView<'static>, Lent),
}

export! { "rsqf_short_range";
    /// A filter for `capacity` keys. When it is full, an empty range of up to `max_range_len` keys has
    /// at most this false-positive rate. That length is from 1 to 65,536. A range over 16 times as long
    /// is always a maybe, unless the filter is empty.
    fn new(capacity: usize, max_range_len: u64, false_positive_rate: f64, out: Option<&mut MaybeUninit<*mut ShortRange>>) -> Status {
        create([], out, || Ok(ShortRange::Owned(ShortRangeFilter::new(capacity, max_range_len, false_positive_rate)?)))
    }

    /// `new` with a seed. Unless `grow_to` is 0, the filter doubles up to that many keys and has the
    /// promised rate there.
    fn new_with(
        capacity: usize,
        max_range_len: u64,
        false_positive_rate: f64,
        seed: u64,
        grow_to: usize,
        out: Option<&mut MaybeUninit<*mut ShortRange>>,
    ) -> Status {
        let builder = ShortRangeFilter::builder(capacity, max_range_len, false_positive_rate).seed(seed);
        let builder = if grow_to == 0 { builder } else { builder.grow_to(grow_to) };
        create([], out, || Ok(ShortRange::Owned(builder.build()?)))
    }

    /// A full filter with a copy of each of `len` keys, in any order, in linear time.
    fn from_keys(
        keys: *const u64,
        len: usize,
        max_range_len: u64,
        false_positive_rate: f64,
        out: Option<&mut MaybeUninit<*mut ShortRange>>,
    ) -> Status {
        create([Span::array(keys, len)], out, || {
            // SAFETY: the header's rule on arrays.
            let keys = unsafe { input(keys, len, "keys")? };
            Ok(ShortRange::Owned(ShortRangeFilter::from_keys(keys, max_range_len, false_positive_rate)?))
        })
    }

    /// The longest range that the rate is promised for.
    fn max_range_len(filter: Option<&ShortRange>, out: Option<&mut MaybeUninit<u64>>) -> Status {
        answer(held(&filter), out, || Ok(ShortRange::view(filter)?.max_range_len()))
    }

    /// Adds a copy of `key`, even if it seems to be there, so that a remove is safe.
    ///
    /// Fails if the filter is full, or has 1,024 copies of the key.
    fn insert(filter: Option<&mut ShortRange>, key: u64) -> Status {
        guard(|| Ok(ShortRange::owned(filter)?.insert(key)?))
    }

    /// Adds `key` unless it seems to be there, and says whether it was new.
    ///
    /// Keys that share a fingerprint then share one copy, so removing one loses the other.
    fn insert_if_absent(filter: Option<&mut ShortRange>, key: u64, out: Option<&mut MaybeUninit<bool>>) -> Status {
        answer(held(&filter), out, || Ok(ShortRange::owned(filter)?.insert_if_absent(key)?))
    }

    /// Removes one copy of `key`, and says whether there was one.
    ///
    /// Removing a key that was not inserted can lose another that shares its fingerprint.
    fn remove(filter: Option<&mut ShortRange>, key: u64, out: Option<&mut MaybeUninit<bool>>) -> Status {
        answer(held(&filter), out, || Ok(ShortRange::owned(filter)?.remove(key)))
    }

    /// Inserts `len` keys, with their cache misses overlapped. It adds all or none.
    fn insert_many(filter: Option<&mut ShortRange>, keys: *const u64, len: usize) -> Status {
        // SAFETY: the header's rule on arrays.
        guard(|| Ok(ShortRange::owned(filter)?.insert_many(unsafe { input(keys, len, "keys")? })?))
    }

    /// `insert_if_absent` for each of `len` keys. It adds all or none, and says how many were new.
    fn insert_many_if_absent(filter: Option<&mut ShortRange>, keys: *const u64, len: usize, out: *mut usize) -> Status {
        // SAFETY: the header's rules on arrays and outputs.
        unsafe {
            answer_last(held(&filter), out, || Ok(ShortRange::owned(filter)?.insert_many_if_absent(input(keys, len, "keys")?)?))
        }
    }

    /// Removes one copy of each of `len` keys, and says how many there were.
    fn remove_many(filter: Option<&mut ShortRange>, keys: *const u64, len: usize, out: *mut usize) -> Status {
        // SAFETY: the header's rules on arrays and outputs.
        unsafe { answer_last(held(&filter), out, || Ok(ShortRange::owned(filter)?.remove_many(input(keys, len, "keys")?))) }
    }

    /// Adds every copy in `other`, in linear time, growing as needed.
    ///
    /// Fails if the rate would pass 25%, or `other` is `filter` itself, or the two differ in seed,
    /// longest range or fingerprint length. So make every part with `empty_like`.
    fn merge(filter: *mut ShortRange, other: *const ShortRange) -> Status {
        // SAFETY: the header's rule on handles.
        unsafe { merge_all(filter, &other, 1) }
    }

    /// `merge` for `len` others, in one pass.
    fn merge_all(filter: *mut ShortRange, others: *const *const ShortRange, len: usize) -> Status {
        // SAFETY: the header's rules on arrays and handles.
        unsafe { ShortRange::combine(filter, others, len, |filter, views| filter.merge_all(views)) }
    }

    /// Gives each fingerprint of `filter` or of `len` others one copy, so it is not for callers that
    /// remove. It fails as a merge does.
    fn union_with(filter: *mut ShortRange, others: *const *const ShortRange, len: usize) -> Status {
        // SAFETY: the header's rules on arrays and handles.
        unsafe { ShortRange::combine(filter, others, len, |filter, views| filter.union_with(views)) }
    }

    /// A merge that is refused if the rate when full would pass `max_rate`.
    fn merge_within(filter: *mut ShortRange, other: *const ShortRange, max_rate: f64) -> Status {
        // SAFETY: the header's rule on handles.
        unsafe { ShortRange::combine(filter, &other, 1, |filter, one| filter.merge_within(&one[0], max_rate)) }
    }
}

range_calls!("rsqf_short_range", ShortRange);
info_calls!("rsqf_short_range", ShortRange, |f| info!(
    f,
    f.len(),
    f.len() as u128,
    f.false_positive_rate()
));
sizing_calls!("rsqf_short_range", ShortRange);
storage_calls!(
    "rsqf_short_range",
    ShortRange,
    ShortRangeFilter,
    ShortRangeFilterView,
    to_short_range_filter
);
