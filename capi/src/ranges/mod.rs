//! The range filters of integers, and what their handles share.

use crate::calls::*;
use std::ops::{Bound, RangeBounds};

/// The keys from `first` to `last`, BOTH INCLUDED. It is empty if `first` is the larger.
#[repr(C)]
pub struct Interval {
    /// The smallest key in it.
    pub first: u64,
    /// The largest key in it.
    pub last: u64,
}

impl RangeBounds<u64> for Interval {
    fn start_bound(&self) -> Bound<&u64> {
        Bound::Included(&self.first)
    }

    fn end_bound(&self) -> Bound<&u64> {
        Bound::Included(&self.last)
    }
}

/// A range filter's key for `value`. It keeps order and distances.
#[unsafe(no_mangle)]
pub extern "C" fn rsqf_range_key_i64(value: i64) -> u64 {
    rsqf_range::i64_key(value)
}

/// A range filter's key for `value`. It keeps order. -0.0 is 0.0, and all NaNs are one key, just
/// above infinity.
#[unsafe(no_mangle)]
pub extern "C" fn rsqf_range_key_f64(value: f64) -> u64 {
    rsqf_range::f64_key(value)
}

/// The [`Info`] of a filter that is built once.
fn fixed_info(len: usize, memory_bytes: usize, stored_len: usize) -> Info {
    let info = Info::new(len, len as u128, memory_bytes, stored_len);
    Info { false_positive_rate: f64::NAN, promised_rate: f64::NAN, ..info }
}

macro_rules! range_calls {
    ($prefix:literal, $handle:ident) => {
        export! { $prefix;
            /// Whether a key from `first` to `last`, BOTH INCLUDED, may be in the filter. False is always
            /// right, and is the answer if `first` is the larger.
            fn may_contain(filter: Option<&$handle>, first: u64, last: u64, out: Option<&mut MaybeUninit<bool>>) -> Status {
                answer(held(&filter), out, || Ok(either!($handle, filter, |filter| filter.may_contain(first..=last))))
            }

            /// Asks for `len` ranges, with their cache misses overlapped, and writes `len` answers.
            fn may_contain_many(filter: Option<&$handle>, ranges: *const Interval, len: usize, out: *mut bool) -> Status {
                guard(|| {
                    // SAFETY: the header's rule on arrays.
                    let ranges = unsafe { input(ranges, len, "ranges")? };
                    // SAFETY: the header's rule on arrays.
                    let out = unsafe { answers(held(&filter), out, ranges)? };
                    either!($handle, filter, |filter| filter.may_contain_many(ranges, out));
                    Ok(())
                })
            }
        }
    };
}

mod ordered;
mod prefix;
mod short;
