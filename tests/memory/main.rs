//! Each call that allocates, with its first allocation failing, then its second, and so on.
//!
//! It must then give `OutOfMemory` and change nothing, or do without and give the usual result. An
//! allocation that cannot fail softly aborts this program.
#![forbid(unsafe_code)]

mod filters;
mod layers;
mod ranges;

use rsqf::Error;
use rsqf_arch::failing::{Failing, with_failure};
use std::fmt::Debug;

#[global_allocator]
static ALLOCATOR: Failing = Failing;

/// Runs `call` on what `start` makes, once for each of its allocations. `state` is all that a
/// failure must leave as it was, and `outcome` all that a success must come to.
#[track_caller]
fn sweep_with<S, T, A: PartialEq, B: PartialEq>(
    name: impl Debug,
    start: impl Fn() -> S,
    call: impl Fn(&mut S) -> Result<T, Error>,
    state: impl Fn(&S) -> A,
    outcome: impl Fn(S, T) -> B,
) {
    let mut subject = start();
    let result = call(&mut subject).unwrap_or_else(|error| panic!("{name:?}: {error}"));
    let (usual, mut refusals) = (outcome(subject, result), 0);
    for nth in 1.. {
        let mut subject = start();
        let before = state(&subject);
        let (result, failed) = with_failure(nth, || call(&mut subject));
        match result {
            Ok(result) => assert!(outcome(subject, result) == usual, "{name:?} differs at {nth}"),
            Err(error) => {
                assert!(matches!(error, Error::OutOfMemory { .. }), "{name:?} at {nth}: {error}");
                assert!(state(&subject) == before, "{name:?} changed something at {nth}");
                refusals += 1;
            }
        }
        if !failed {
            break;
        }
    }
    assert!(refusals > 0, "{name:?} needs no memory, so this tests nothing");
}

/// [`sweep_with`] for a call that makes something new.
#[track_caller]
fn sweep<T: PartialEq>(name: &str, make: impl Fn() -> Result<T, Error>) {
    sweep_with(name, || (), |()| make(), |()| (), |(), made| made);
}
