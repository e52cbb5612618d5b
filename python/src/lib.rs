//! The native module of the Python package `rsqf`: a thin layer over the crates.
//!
//! | Module | Job |
//! |---|---|
//! | `filter`, `counter`, `map`, `range` | The classes, whose doc comments are their docstrings |
//! | `keys`, `decimal`, `columns`, `kinds` | From Python's values to hashes, and which kinds those were |
//! | `shared`, `lock`, `signals` | One filter for many threads, and Ctrl-C |
//! | `stored`, `files`, `header` | Bytes, files and copies |
//! | `errors`, `refusals` | What goes wrong, in Python's terms |

mod columns;
mod counter;
mod decimal;
mod errors;
mod exit;
mod files;
mod filter;
mod header;
mod keys;
mod kinds;
mod lock;
mod map;
mod range;
mod refusals;
mod shared;
mod signals;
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
