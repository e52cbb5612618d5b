//! A caller of release 0.1.0, which uses every public item of `rsqf-slatedb`.
//!
//! This file is never edited: a change that breaks it breaks users. `tests/frozen.sha256` holds it.

// No later lint may force an edit.
#![allow(warnings, clippy::all)]

use crate::engine::FirstBytes;
use rsqf_slatedb::{Error, PointPolicy, PrefixPolicy, RangePolicy};
use slatedb::{FilterPolicy, PrefixExtractor};
use std::fmt::Debug;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::Arc;

/// The name of a policy, and whether it answers prefix scans and range scans.
fn facts<P>(policy: Result<P, Error>) -> (String, bool, bool)
where
    P: FilterPolicy + Clone + Debug + Send + Sync + Unpin + 'static,
{
    let policy = policy.unwrap().clone();
    assert!(!format!("{policy:?}").is_empty() && policy.estimate_size(8000) > 8000);
    let mut bytes = Vec::new();
    policy.builder().build().encode(&mut bytes);
    assert!(!bytes.is_empty() && policy.decode(&bytes).size() > 0);
    (policy.name().to_owned(), policy.supports_prefix_queries(), policy.supports_range_queries())
}

fn unwind_safe<P: UnwindSafe + RefUnwindSafe>(policy: P) -> P {
    policy
}

#[test]
fn the_policies() {
    let extractor: Arc<dyn PrefixExtractor> = Arc::new(FirstBytes(2, "two".into()));
    let point = facts::<PointPolicy>(PointPolicy::new(0.01f64));
    let prefix = facts::<PrefixPolicy>(PrefixPolicy::new(extractor, 0.01f64));
    let range = facts::<RangePolicy>(RangePolicy::new(16.0f64).map(unwind_safe));
    assert_eq!(point, ("rsqf.point".to_owned(), false, false));
    assert_eq!(prefix, ("rsqf.prefix:two".to_owned(), true, false));
    assert_eq!(range, ("rsqf.range".to_owned(), false, true));
}

#[test]
fn the_error_is_that_of_rsqf() {
    let error: rsqf::Error = PointPolicy::new(2.0).unwrap_err();
    assert!(matches!(error, Error::InvalidParameter { name: "false_positive_rate", .. }));
}
