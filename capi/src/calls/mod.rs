//! The calls that several handles have, written and documented once.
//!
//! Each macro takes a handle's C name and its type. A module that uses them imports all of this one.

mod combining;
mod counting;
mod fingerprints;
mod membership;
mod sizing;
mod storage;

pub(crate) use combining::combining_calls;
pub use counting::Recount;
pub(crate) use counting::recounting_calls;
pub use fingerprints::Keep;
pub(crate) use fingerprints::{hashing_calls, multiset_calls};
pub(crate) use membership::membership_calls;
pub(crate) use sizing::{rate_calls, sizing_calls};
pub(crate) use storage::{info, info_calls, storage_calls};

pub(crate) use crate::handle::{Handle, Lent, Release, either, handle};
pub(crate) use crate::info::Info;
pub(crate) use crate::iter::Iter;
pub(crate) use crate::key::{self, RSQF_DEFAULT_SEED, RawKey};
pub(crate) use crate::overlap::{Span, held};
pub(crate) use crate::pointers::*;
pub(crate) use crate::status::{Status, guard};
pub(crate) use std::ffi::c_void;
pub(crate) use std::mem::MaybeUninit;

/// Exports each function under its handle's name and then its own.
macro_rules! export {
    ($prefix:literal; $($(#[$doc:meta])* fn $name:ident $(<$life:lifetime>)? ($($argument:tt)*) $(-> $result:ty)? $body:block)*) => {$(
        $(#[$doc])*
        #[unsafe(export_name = concat!($prefix, "_", stringify!($name)))]
        pub unsafe extern "C" fn $name $(<$life>)? ($($argument)*) $(-> $result)? $body
    )*};
}

pub(crate) use export;
