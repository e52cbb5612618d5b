//! `rsqf_range`.

use super::{Interval, fixed_info};
use crate::calls::*;
use rsqf_range::{RangeFilter, RangeFilterView};

/// A filter for ranges of any width, built once, or a view of a stored one. It is Rust's
/// `RangeFilter`. It cannot clear a range that starts just after a key, or ends just before one.
///
/// Its `rsqf_info` counts distinct keys, and has 0 for the seed and the bits, and NaN for the rates.
pub enum Range {
    Owned(RangeFilter),
    View(RangeFilterView<'static>, Lent),
}

export! { "rsqf_range";
    /// A filter of `len` keys in any order, in `bits_per_key` for each distinct one, plus 256 bytes.
    /// That must be at least 5; 10 to 12 is usual.
    fn from_keys(keys: *const u64, len: usize, bits_per_key: f64, out: Option<&mut MaybeUninit<*mut Range>>) -> Status {
        create([Span::array(keys, len)], out, || {
            // SAFETY: the header's rule on arrays.
            Ok(Range::Owned(RangeFilter::from_keys(unsafe { input(keys, len, "keys")? }, bits_per_key)?))
        })
    }
}

range_calls!("rsqf_range", Range);
info_calls!("rsqf_range", Range, |f| fixed_info(f.len(), f.memory_bytes(), f.stored_len()));
storage_calls!("rsqf_range", Range, RangeFilter, RangeFilterView, to_range_filter);
