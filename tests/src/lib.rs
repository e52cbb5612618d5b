//! What the test suite and the fuzz targets share. Every check panics at the first disagreement.
#![forbid(unsafe_code)]

mod backends;
pub mod classic;
pub mod damage;
pub mod encoding;
pub mod files;
pub mod filter;
pub mod fuzzing;
pub mod interpreter;
pub mod keys;
pub mod mixer;
pub mod primitives;
pub mod program;
pub mod reference;

pub use backends::backends;

#[cfg(doctest)]
#[doc = include_str!("../../docs/guide.md")]
struct Guide;

#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
struct Readme;

#[cfg(doctest)]
#[doc = include_str!("../../docs/maps.md")]
struct Maps;

#[cfg(doctest)]
#[doc = include_str!("../../docs/scalable.md")]
struct Scalable;

#[cfg(doctest)]
#[doc = include_str!("../../docs/range-filters.md")]
struct RangeFilters;
