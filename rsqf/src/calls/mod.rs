//! The calls of both membership filters, written and documented once. Each macro is a list of plain
//! methods, and a module that uses them imports all of this one.

mod building;
mod changing;
mod lookups;

pub(crate) use {building::building_calls, changing::changing_calls, lookups::lookup_calls};

pub(crate) use crate::{Error, Key};
pub(crate) use alloc::vec::Vec;
pub(crate) use rsqf_core::copies::{self, Copies};
pub(crate) use rsqf_core::{
    Contents, Entries, Filter, Kind, Outline, Plan, Precision, Store, Takes, batch, sizing,
};
pub(crate) use rsqf_kernel::{Items, sort_hashes, try_reserve, visit_in_order};
