//! Merging counters, the set operations and the inner product.

use super::Counters;
use crate::Error;
use rsqf_core::combine::{align, capacities_after, common_bits, tally};
use rsqf_core::file::Kind;
use rsqf_core::{error, sizing};
use rsqf_kernel::{Chunked, Merged, Source};

/// The fingerprint length of a combination of `all`, if they can be combined.
fn bits_of(all: &[Counters<'_>]) -> Result<u32, Error> {
    let bits = common_bits(all.iter().map(|counters| &counters.core))?;
    for exact in all.iter().filter(|counters| counters.kind == Kind::Exact) {
        error::require_equal(
            "key_bits",
            all[0].core.fingerprint_bits().into(),
            exact.core.fingerprint_bits().into(),
        )?;
    }
    Ok(bits)
}

fn verify(all: &[Counters<'_>]) -> Result<(), Error> {
    all.iter().try_for_each(|counters| counters.as_borrowed().verified().map(drop))
}

fn check_rate(counters: &Counters<'_>) -> Result<(), Error> {
    let (len, bits) = (counters.core.len, counters.core.fingerprint_bits());
    if counters.kind == Kind::Exact {
        Ok(())
    } else {
        sizing::check_rate(sizing::share(len, bits), len, bits)
    }
}

/// The highest rate that merging `all` can give: that of filters with no key in common.
pub(crate) fn merged_rate(all: &[Counters<'_>]) -> Result<f64, Error> {
    let len = all.iter().fold(0usize, |len, counters| len.saturating_add(counters.core.len));
    Ok(sizing::share(len, bits_of(all)?).min(1.0))
}

/// The sum of `all`. It keeps the room that the first has, if `into_first`, and is `None` if that
/// one is the answer as it is.
pub(crate) fn merge(
    all: &[Counters<'_>],
    into_first: bool,
) -> Result<Option<Counters<'static>>, Error> {
    let bits = bits_of(all)?;
    verify(all)?;
    let first = &all[0];
    if into_first && all[1..].iter().all(|counters| counters.core.len == 0) {
        return Ok(None);
    }
    let kept = if into_first { first.load_limit() } else { 0 };
    let apart =
        all.iter().fold(0usize, |weight, counters| weight.saturating_add(counters.weight()));
    let size = first.size(sizing::geometry_for(apart.max(kept), bits)?);
    let mut merged = size.write(|| Ok(Merged::new(all.iter().map(Counters::entries))?))?;
    check_rate(&merged)?;
    // Filters with many keys in common need far less than their sum.
    let needed = merged.weight().max(kept);
    if merged.load_limit() > needed + needed / 2 {
        let size = first.size(sizing::geometry_for(needed, bits)?);
        merged = size.write(|| Ok(merged.entries()))?;
    }
    let len = merged.core.len;
    let (capacity, max_capacity) = if into_first {
        capacities_after(&first.core, len, bits)
    } else {
        (len, merged.fitted_max())
    };
    merged.set_capacities(capacity, max_capacity);
    Ok(Some(merged))
}

/// A set operation, on the counts of one fingerprint.
#[derive(Clone, Copy)]
pub(crate) enum Combination {
    Union,
    Intersection,
    Difference,
}

fn aligned<'a>(
    both: &'a [Counters<'a>; 2],
    bits: u32,
) -> impl Iterator<Item = (u64, u128, u128)> + 'a {
    let [left, right] = both.each_ref().map(|side| tally(side.entries().items(), bits));
    align(left, right)
}

pub(crate) fn combine(
    both: [Counters<'_>; 2],
    combination: Combination,
) -> Result<Counters<'static>, Error> {
    let bits = bits_of(&both)?;
    verify(&both)?;
    let counts = || {
        aligned(&both, bits).map(|(hash, left, right)| match combination {
            Combination::Union => (hash, left.max(right)),
            Combination::Intersection => (hash, left.min(right)),
            Combination::Difference => (hash, left.saturating_sub(right)),
        })
    };
    // Cutting fingerprints short sums their counts.
    let len = counts().try_fold(0, |len, (_, count)| match u64::try_from(count) {
        Ok(count) => Ok(len + usize::from(count > 0)),
        Err(_) => Err(error::count_overflow(count)),
    })?;
    let size = both[0].size(sizing::geometry_for(len, bits)?);
    let mut combined =
        size.write(|| Ok(Chunked(counts().map(|(hash, count)| (hash, count as u64)))))?;
    check_rate(&combined)?;
    combined.set_capacities(len, combined.fitted_max());
    Ok(combined)
}

pub(crate) fn inner_product(both: [Counters<'_>; 2]) -> Result<u128, Error> {
    let bits = bits_of(&both)?;
    verify(&both)?;
    Ok(aligned(&both, bits)
        .fold(0u128, |sum, (_, left, right)| sum.saturating_add(left.saturating_mul(right))))
}
