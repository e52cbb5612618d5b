//! The calls that several handles have, written and documented once.
//!
//! Each macro takes a handle's C name and its type. A module that uses them imports all of this one.

mod combining;
mod counting;
mod fingerprints;
mod membership;
mod sizing;
mod storage;

pub(crate) use combining::*;
pub(crate) use counting::*;
pub(crate) use fingerprints::*;
pub(crate) use membership::*;
pub(crate) use sizing::*;
pub(crate) use storage::*;

pub(crate) use crate::handle::*;
pub(crate) use crate::info::Info;
pub(crate) use crate::iter::{Fingerprint, Fingerprints};
pub(crate) use crate::key::{self, RawKey, uniform};
pub(crate) use crate::overlap::{Span, held};
pub(crate) use crate::pointers::*;
pub(crate) use crate::status::{Result, Status, guard};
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
