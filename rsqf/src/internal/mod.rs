//! What the other rsqf crates share with this one. **Internal:** any release may change it.

pub mod batch;
pub mod calls;
pub mod combine;
mod core;
pub mod file;
#[cfg(feature = "rayon")]
pub mod parallel;
#[cfg(feature = "std")]
pub mod shards;
pub mod sizing;
#[cfg(feature = "std")]
pub mod stream;

pub use self::core::{Core, TABLE_FIELDS};
pub use crate::backend::{backend_of, set_backend};

/// Other crates cannot write the variants of [`Error`](crate::Error), which are non-exhaustive.
pub mod error {
    use crate::Error;
    use core::fmt::{Debug, Display};

    pub fn invalid(name: &'static str, value: impl Debug, expected: impl Display) -> Error {
        Error::invalid(name, value, expected)
    }

    pub fn full(capacity: usize) -> Error {
        Error::Full { capacity }
    }

    pub fn count_overflow(count: u128) -> Error {
        Error::CountOverflow { count }
    }

    pub fn corrupt(what: &'static str) -> Error {
        Error::Corrupt { what, slot: None }
    }

    pub fn unsupported(name: &'static str, value: u64) -> Error {
        Error::UnsupportedFormat { name, value }
    }

    /// Fails unless two filters agree in a parameter.
    pub fn require_equal(name: &'static str, left: u64, right: u64) -> Result<(), Error> {
        if left == right { Ok(()) } else { Err(Error::Incompatible { name, left, right }) }
    }
}
