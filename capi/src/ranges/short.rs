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

    /// Removes one copy of each of `len` keys, and says how many there were.
    fn remove_many(filter: Option<&mut ShortRange>, keys: *const u64, len: usize, out: *mut usize) -> Status {
        // SAFETY: the header's rules on arrays and outputs.
        unsafe { answer_last(held(&filter), out, || Ok(ShortRange::owned(filter)?.remove_many(input(keys, len, "keys")?))) }
    }
}

range_calls!("rsqf_short_range", ShortRange);
info_calls!("rsqf_short_range", ShortRange, |f| info!(f, f.len(), f.len() as u128));
room_calls!("rsqf_short_range", ShortRange);
capacity_calls!("rsqf_short_range", ShortRange);
rate_calls!("rsqf_short_range", ShortRange);
merging_calls!("rsqf_short_range", ShortRange);
storage_calls!(
    "rsqf_short_range",
    ShortRange,
    ShortRangeFilter,
    ShortRangeFilterView,
    to_short_range_filter
);
