//! No range that holds a key is ever denied, budgets hold, and bad files are refused.

mod accuracy;
mod checks;
#[path = "../../examples/common/mod.rs"]
mod common;
mod damage;
mod numbers;
mod prefixes;
mod recorder;
mod strings;
mod tuner;

use proptest::test_runner::{Config, RngSeed};

/// A fixed seed, so that a failure repeats.
fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
