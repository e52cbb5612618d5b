//! Range filters: compact sets that say whether a range of keys may hold any, so that a store can
//! skip the files that a scan would read in vain. "No" is always right.
//!
//! ```
//! use rsqf_range::RangeFilter;
//!
//! let timestamps: Vec<u64> = (0..10_000).map(|i| 1_700_000_000_000 + i * 60_000).collect();
//! let filter = RangeFilter::from_keys(&timestamps, 10.0)?;
//! assert!(filter.may_contain(1_700_000_050_000..1_700_000_070_000));
//! assert!(!filter.may_contain(1_700_000_010_000..1_700_000_050_000));
//! # Ok::<(), rsqf_range::Error>(())
//! ```
//!
//! | Type | For |
//! |---|---|
//! | [`RangeFilter`] | `u64` keys that are all known, and ranges of any width. It needs no tuning |
//! | [`ShortRangeFilter`] | `u64` keys that come and go, or short ranges beside a key. It promises a rate |
//! | [`BytesRangeFilter`] | Byte strings in lexicographic order, with range and prefix queries |
//! | [`PrefixFilter`] | `u64` keys in under 5 bits each, or that must be removed. [`PrefixBuilder::tune`] picks its lengths |
//! | [`Recorder`] | Keeps recent ranges for the tuner, and says when they are of mixed kinds |
//!
//! Each filter has a view that reads its bytes in place. [`i64_key`] and [`f64_key`] turn other
//! numbers into keys.
//!
//! | Feature | Gives |
//! |---|---|
//! | `std` (default) | Streaming through `Read` and `Write`, huge pages on Linux. Without it the crate needs only `alloc` |
//! | `serde` | `Serialize` and `Deserialize`, as the bytes of the file format |
#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod budget;
mod bytes;
mod convert;
mod filters;
mod keys;
mod math;
mod ordered;
mod prefix;
mod recorder;

use rsqf_core::error::Result;
use rsqf_core::vectors;

pub use convert::{f64_key, f64_range, i64_key, i64_range};
pub use filters::*;
pub use prefix::PrefixBuilder;
pub use recorder::{Recorder, Workload};
#[doc(inline)]
pub use rsqf_core::filter::Operand;
#[doc(inline)]
pub use rsqf_core::ranges::{Answer, Membership};
#[doc(inline)]
pub use rsqf_core::{Backend, Error, generic};
