//! The native module of the Python package `rsqf`: a thin layer over the crates.
//!
//! `keys` and `columns` turn Python's values into hashes, and `shared` lets threads use one
//! filter. The doc comments on the classes are their docstrings.

mod columns;
mod counter;
mod errors;
mod files;
mod filter;
mod keys;
mod map;
mod range;
mod shared;
mod sizing;
mod stored;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        columns::hashes,
        counter::Counter,
        files::{from_bytes, load},
        filter::Filter,
        map::Map,
        range::RangeFilter,
    };

    #[pymodule_export]
    #[allow(non_upper_case_globals)]
    const __version__: &str = env!("CARGO_PKG_VERSION");
}
