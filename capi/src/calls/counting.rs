//! The calls of both counting filters.

use std::ffi::c_void;

/// Gives the new count of an entry, as an iterator would list it. 0 drops the entry.
pub type Recount = Option<unsafe extern "C" fn(context: *mut c_void, key: u64, count: u64) -> u64>;

macro_rules! recounting_calls {
    ($prefix:literal, $handle:ident) => {
        export! { $prefix;
            /// Gives each entry the count that `recount` returns. It asks once for each, in the order of
            /// `iter`, and takes linear time. The filter keeps its room.
            fn map_counts(filter: Option<&mut $handle>, recount: Recount, context: *mut c_void) -> Status {
                guard(|| {
                    let (filter, recount) = ($handle::owned(filter)?, required(recount, "recount")?);
                    // SAFETY: the header's rule on callbacks.
                    Ok(filter.map_counts(|key, count| unsafe { recount(context, key, count) })?)
                })
            }
        }
    };
}

pub(crate) use recounting_calls;
