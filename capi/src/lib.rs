//! The C interface to the [rsqf](https://docs.rs/rsqf) and [cqf](https://docs.rs/cqf) filters.
//!
//! This crate has no Rust API. `install.sh` builds it and installs `librsqf.a`, `librsqf.so`,
//! `rsqf.h` and the files for pkg-config and CMake.
//! The header is the reference: it is generated from the comments here.
//!
//! Every `unsafe` block relies on the caller keeping the rules at the top of that header. Pointers
//! to one value arrive as `Option`s of references, so `unsafe` is needed only for arrays, ownership
//! and a result that may be written over its key.

#[cfg(panic = "abort")]
compile_error!("rsqf-capi turns panics into RSQF_INTERNAL_ERROR, which needs panic = \"unwind\"");

// The header follows this order.
mod info;
mod key;
mod status;

mod filter;

mod blocked;

#[cfg(target_has_atomic = "64")]
mod sync_blocked;

mod counter;
mod exact;
mod iter;
mod map;
mod scalable;

mod ranges;

mod calls;
mod handle;
mod overlap;
mod pointers;
