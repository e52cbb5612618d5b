//! No range that holds a key is ever denied, budgets hold, and bad files are refused.

mod numbers;
mod strings;

use proptest::test_runner::{Config, RngSeed};

/// A fixed seed, so that a failure repeats.
fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// The most bytes that a filter of so many distinct keys may take.
fn allowed(keys: usize, bits_per_key: f64) -> usize {
    (keys as f64 * bits_per_key / 8.0) as usize + 256
}
