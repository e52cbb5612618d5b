//! Choosing a filter's seed and growth, and building one from all its keys at once.

use super::ShortRangeFilter;
use super::search::{Hasher, Lumps, MAX_RANGE_LEN, Reach};
use crate::Error;
use rsqf_core::error::invalid;
use rsqf_core::sizing::{self, MAX_RATE};
use rsqf_core::{Kind, Outline, Plan, Precision, Store, batch};
use rsqf_kernel::{Multiset, Writer, visit_in_order};

/// The settings of a filter, from [`ShortRangeFilter::builder`]. They are checked when it is built.
///
/// ```
/// let builder = rsqf_range::ShortRangeFilter::builder(0, 32, 0.01).seed(7).grow_to(1_000_000);
/// let mut filter = builder.build_from_keys(&[10, 500, 20_000])?;
/// filter.insert(40)?;
/// assert!(filter.may_contain(30..50) && filter.capacity() < 100);
/// # Ok::<(), rsqf_range::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct ShortRangeBuilder {
    /// Its precision follows from the other two, once the maximum is known.
    plan: Plan,
    max_range_len: u64,
    false_positive_rate: f64,
}

impl ShortRangeBuilder {
    pub(super) fn new(capacity: usize, max_range_len: u64, false_positive_rate: f64) -> Self {
        let plan = Plan::new(Kind::SHORT_RANGE, capacity, Precision::KeyBits(64));
        ShortRangeBuilder { plan, max_range_len, false_positive_rate }
    }

    /// Hashes keys with `seed`, and not the fixed default. Only equal seeds merge.
    pub fn seed(self, seed: u64) -> Self {
        Self { plan: Plan { seed, ..self.plan }, ..self }
    }

    /// Lets the filter grow by itself to `max_capacity` keys and no further, and have the promised
    /// rate there.
    ///
    /// Each doubling still to come costs one more bit a key. It is also the way to size filters
    /// that will be merged: give each the keys in all of them.
    pub fn grow_to(self, max_capacity: usize) -> Self {
        Self { plan: Plan { grow_to: Some(max_capacity), ..self.plan }, ..self }
    }

    /// An empty filter. Fails as [`ShortRangeFilter::new`] does, or if the maximum is below the
    /// capacity.
    pub fn build(self) -> Result<ShortRangeFilter, Error> {
        let (outline, reach) = self.outline(0)?;
        Ok(ShortRangeFilter::of(Lumps { store: outline.empty()?, reach }))
    }

    /// A filter with a copy of each of `keys`, in any order. The capacity and the maximum rise to
    /// their number, if that is larger.
    ///
    /// It takes linear time, and 8 bytes a key meanwhile. It has no limit on copies of a key, but
    /// many of them slow other queries: drop repeats first, unless each will be removed.
    pub fn build_from_keys(self, keys: &[u64]) -> Result<ShortRangeFilter, Error> {
        let (Outline { terms, blank, slots }, reach) = self.outline(keys.len())?;
        let hasher = Hasher::new(terms.seed, reach, blank.fingerprint_bits);
        let mut hashes = batch::try_collect(keys.iter().map(|&key| hasher.hash(key)))?;
        let mut writer = Writer::new(blank.geometry(slots), blank.token)?;
        visit_in_order(&mut hashes, |sorted| writer.push_hashes(sorted))?;
        let store = Store::new(Multiset::new(writer.finish()?, keys.len()), terms);
        Ok(ShortRangeFilter::of(Lumps { store, reach }))
    }

    /// Checks the settings, for a filter with room for at least `keys`.
    fn outline(self, keys: usize) -> Result<(Outline, Reach), Error> {
        const RATE: &str = "false_positive_rate";
        let Self { max_range_len, false_positive_rate: rate, .. } = self;
        if !(1..=MAX_RANGE_LEN).contains(&max_range_len) {
            let expected = format_args!("from 1 to {MAX_RANGE_LEN}; for longer use RangeFilter");
            return Err(invalid("max_range_len", max_range_len, expected));
        }
        sizing::check_rate(RATE, rate)?;
        let (plan, reach) = (self.plan.holding(keys), Reach::new(max_range_len));
        let most = plan.outline::<Multiset>()?.terms.max_capacity.max(1);
        let bits = (sizing::bits_for(most, MAX_RATE)?..=64)
            .find(|&bits| reach.rate(most, bits) <= rate.min(MAX_RATE))
            .ok_or_else(|| {
                let least = reach.rate(most, 64);
                let expected = format_args!(
                    "at least {least:e} for {most} keys and ranges of {max_range_len}, since hashes \
                     have 64 bits"
                );
                invalid(RATE, rate, expected)
            })?;
        Ok((Plan { precision: Precision::KeyBits(bits), ..plan }.outline::<Multiset>()?, reach))
    }
}
