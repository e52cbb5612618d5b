//! What several modules need.

use arbitrary::{Arbitrary, Unstructured};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use std::fmt::Debug;

/// A value decoded from `LEN` random bytes, as the fuzzer would decode it.
pub fn decoded<T: for<'a> Arbitrary<'a> + Debug, const LEN: usize>() -> impl Strategy<Value = T> {
    // A failure shrinks by dropping whole steps: smaller bytes are no simpler.
    any::<[u8; LEN]>().no_shrink().prop_map(|b| T::arbitrary(&mut Unstructured::new(&b)).unwrap())
}

/// Checks `weight` values for each of `PROPTEST_CASES`, which is 256 unless set. They are the same
/// in every run, unless `PROPTEST_RNG_SEED` is set.
#[track_caller]
pub fn for_all<S: Strategy>(weight: u32, values: S, check: impl Fn(S::Value)) {
    let mut config = Config { failure_persistence: None, ..Config::default() };
    config.cases *= weight;
    if config.rng_seed == RngSeed::Random {
        config.rng_seed = RngSeed::Fixed(1);
    }
    let outcome = TestRunner::new(config).run(&values, |value| {
        check(value);
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
}
