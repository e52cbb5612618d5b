//! What several modules need.

use arbitrary::{Arbitrary, Unstructured};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use std::fmt::{Debug, Display};
use std::sync::Barrier;
use std::thread;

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

/// Panics unless `result` is an error whose message has each of `words`.
#[track_caller]
pub fn assert_says<T, E: Display>(result: Result<T, E>, words: &[&str]) {
    let Err(error) = result else { panic!("accepted, but should have said {words:?}") };
    let message = error.to_string();
    assert!(words.iter().all(|word| message.contains(word)), "{message:?} lacks one of {words:?}");
}

/// `len` different words of several lengths, some of them not ASCII.
pub fn words(len: usize) -> Vec<String> {
    const SYLLABLES: [&str; 10] = ["a", "ko", "mé", "ti", "ström", "lu", "語", "be", "z", "qu"];
    let word = |n: usize| n.to_string().bytes().map(|d| SYLLABLES[usize::from(d - b'0')]).collect();
    (0..len).map(word).collect()
}

/// The numbers in `range`, as a batch.
pub fn batch(range: std::ops::Range<u64>) -> Vec<u64> {
    range.collect()
}

/// Starts `work` on all the threads at once, and gathers what they return.
pub fn race<T: Send>(threads: usize, work: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let (start, work) = (&Barrier::new(threads), &work);
    thread::scope(|scope| {
        let spawn = |number| scope.spawn(move || (start.wait(), work(number)).1);
        let handles: Vec<_> = (0..threads).map(spawn).collect();
        handles.into_iter().map(|handle| handle.join().unwrap()).collect()
    })
}

/// Calls a function that is generic over the filter, for each type.
macro_rules! on_each_kind {
    ($check:ident) => {{
        use rsqf_tests::filter::Type;
        $check::<rsqf::Rsqf>(Type::Rsqf);
        $check::<rsqf::RsqfSet>(Type::RsqfSet);
        $check::<rsqf::BlockedRsqf>(Type::BlockedRsqf);
        $check::<rsqf::BlockedRsqfSet>(Type::BlockedRsqfSet);
        $check::<rsqf::ScalableRsqf>(Type::ScalableRsqf);
        $check::<rsqf::ScalableRsqfSet>(Type::ScalableRsqfSet);
        $check::<rsqf::RsqfMap>(Type::RsqfMap);
        $check::<cqf::Cqf>(Type::Cqf);
        $check::<cqf::ExactCqf>(Type::ExactCqf);
    }};
}

pub(crate) use on_each_kind;
