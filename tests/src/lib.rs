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

/// The pages whose Rust examples run as doctests.
#[cfg(doctest)]
mod pages {
    #[doc = include_str!("../../README.md")]
    struct Readme;

    #[doc = include_str!("../../docs/guide.md")]
    struct Guide;

    #[doc = include_str!("../../docs/maps.md")]
    struct Maps;

    #[doc = include_str!("../../docs/scalable.md")]
    struct Scalable;

    #[doc = include_str!("../../docs/range-filters.md")]
    struct RangeFilters;

    #[doc = include_str!("../../docs/platforms.md")]
    struct Platforms;

    #[doc = include_str!("../../docs/design.md")]
    struct Design;

    #[doc = include_str!("../../rsqf/README.md")]
    struct Rsqf;

    #[doc = include_str!("../../cqf/README.md")]
    struct Cqf;

    #[doc = include_str!("../../range/README.md")]
    struct Range;
}
