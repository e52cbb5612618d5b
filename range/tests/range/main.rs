//! No range that holds a key is ever denied, budgets hold, and bad files are refused.

mod accuracy;
mod checks;
#[path = "../../examples/common/mod.rs"]
mod common;
mod convert;
mod damage;
mod numbers;
mod prefixes;
mod recorder;
mod short;
mod strings;
mod tuner;
mod views;

use proptest::test_runner::{Config, RngSeed};

/// A fixed seed, so that a failure repeats.
fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
