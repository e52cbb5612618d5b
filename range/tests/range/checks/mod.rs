//! The inputs and checks that the tests share with the `range` fuzz target.

pub mod files;
pub mod numbers;
pub mod prefixes;
pub mod short;
pub mod strings;

/// The most bytes that a filter of so many distinct keys may take.
fn allowed(keys: usize, bits_per_key: f64) -> usize {
    (keys as f64 * bits_per_key / 8.0) as usize + 256
}
