//! Picking the length, or the pair, that answers a sample of ranges best.
//!
//! Nothing is built. An empty range's nearest keys say which of its prefixes are truly stored, and
//! the budget says how often the others are wrongly found.

use super::builder::{RATE_BITS, Survey};
use super::{Membership, PrefixBuilder, bloom};
use crate::math::power;
use crate::{Error, Result, vectors};
use alloc::vec::Vec;
use core::ops::RangeBounds;
use rsqf_core::error::invalid;
use rsqf_core::ranges::ends;
use rsqf_kernel::arch::low_bits;

/// A second length must clear this many more of the sample's ranges to be worth its probes.
const PAIR_MARGIN: f64 = 0.5;

/// A range that holds no key.
struct Empty {
    first: u64,
    last: u64,
    /// For each end, the fewest dropped bits at which it shares a prefix with a key.
    touches: [u32; 2],
}

impl Empty {
    /// The chance of a no, when prefixes drop `coarse` and then `fine` bits. Equal means one length.
    fn cleared(&self, (coarse, fine): (u32, u32), rate: f64, limit: u64) -> f64 {
        let count = |first: u64, last: u64, shift: u32| {
            ((last >> shift) - (first >> shift)).saturating_add(1)
        };
        let (parents, children) =
            (count(self.first, self.last, coarse), count(self.first, self.last, fine));
        if fine >= self.touches[0].min(self.touches[1]) || parents > limit {
            return 0.0;
        }
        if coarse == fine {
            return power(1.0 - rate, parents);
        }
        // Only the coarse prefixes at the two ends can truly hold a key.
        let [low, high] = self.touches.map(|touch| coarse >= touch);
        let (held, asked) = if parents == 1 {
            (u64::from(low || high), if low || high { children } else { 0 })
        } else {
            let below_low = count(self.first, self.first | low_bits(coarse), fine);
            let below_high = count(self.last & !low_bits(coarse), self.last, fine);
            let asked = (below_low * u64::from(low)).saturating_add(below_high * u64::from(high));
            (u64::from(low) + u64::from(high), asked)
        };
        let Some(spare) = (limit - parents).checked_sub(asked) else { return 0.0 };
        // Each of the others is wrongly found at `rate`, and then all its children must be cleared.
        let others = parents - held;
        let each = ((children - asked) / others.max(1)).max(1);
        let survives = rate * power(1.0 - rate, each) / (1.0 - rate);
        let mut term = power(1.0 - rate, others);
        let mut chance = term;
        for found in 1..=others.min(spare / each) {
            term *= survives * (others + 1 - found) as f64 / found as f64;
            chance += term;
        }
        chance * power(1.0 - rate, asked)
    }
}

impl PrefixBuilder {
    /// Sets the length, or the pair of lengths, that would wrongly answer the fewest of `sample`
    /// for these keys, under the other settings. Set those first.
    ///
    /// It builds no filter. Its time is linear in sorted keys, plus the sample's size times the
    /// square of the key's bits. Fails as [`Self::build`] does, or if the sample is empty.
    ///
    /// ```
    /// let keys: Vec<u64> = (0..10_000).map(|i| i << 16).collect();
    /// let sample = keys.iter().map(|key| key + 4096..key + 8192);
    /// let filter = rsqf_range::PrefixFilter::builder(4.0).tune(&keys, sample)?.build(&keys)?;
    /// assert_eq!(filter.lengths().collect::<Vec<_>>(), [52]);
    /// # Ok::<(), rsqf_range::Error>(())
    /// ```
    pub fn tune(
        self,
        keys: &[u64],
        sample: impl IntoIterator<Item: RangeBounds<u64>>,
    ) -> Result<Self> {
        self.pick(keys, sample, true)
    }

    /// [`Self::tune`], for one length only.
    pub fn tune_single(
        self,
        keys: &[u64],
        sample: impl IntoIterator<Item: RangeBounds<u64>>,
    ) -> Result<Self> {
        self.pick(keys, sample, false)
    }

    fn pick(
        self,
        keys: &[u64],
        sample: impl IntoIterator<Item: RangeBounds<u64>>,
        pairs: bool,
    ) -> Result<Self> {
        let survey = self.survey(keys)?;
        let (empties, bits) = (empties(&survey, sample)?, survey.shape.key_bits);
        // If nothing fits, the shortest length needs least, and building says how much that is.
        let mut best = (f64::MIN, [1, 1]);
        for fine in 1..=bits {
            for coarse in (if pairs { 1 } else { fine }..=fine).rev() {
                let lengths = [coarse, fine];
                let Some(rate) = self.rate(&survey, &lengths[usize::from(coarse == fine)..]) else {
                    continue;
                };
                let (shifts, limit) =
                    ((bits - coarse, bits - fine), survey.shape.probe_limit.into());
                let cleared: f64 =
                    empties.iter().map(|range| range.cleared(shifts, rate, limit)).sum();
                let score = cleared - if coarse == fine { 0.0 } else { PAIR_MARGIN };
                if score > best.0 {
                    best = (score, lengths);
                }
            }
        }
        let lengths = best.1;
        let tuned = self.lengths(&lengths[usize::from(lengths[0] == lengths[1])..]);
        tuned.layers.as_ref().map_err(Error::clone)?;
        Ok(tuned)
    }

    /// About how often an absent prefix is found, or `None` if the lengths may not fit.
    fn rate(&self, survey: &Survey, lengths: &[u32]) -> Option<f64> {
        let counts = lengths.iter().map(|&length| survey.prefixes[length as usize].max(1) as f64);
        let bits = (8 * survey.budget_bytes) as f64;
        match self.membership {
            Membership::Bloom => Some(bloom::rate(bits / counts.sum::<f64>()).min(0.999)),
            _ => {
                // A counter has a slot for each key up to three, and then grows with its digits.
                let keys = survey.keys.len().max(1) as f64;
                let slots = |count: f64| {
                    keys.min(count * (4.0 + f64::from(((keys / count) as u64).ilog2()) / 2.0))
                };
                let rate_bits = (0.9 * bits / counts.map(slots).sum::<f64>() - 3.0) as u64;
                (rate_bits >= RATE_BITS.0).then(|| power(0.5, rate_bits.min(RATE_BITS.1)))
            }
        }
    }
}

/// The ranges of `sample` that hold no key. No length changes the answer for the others.
fn empties(
    survey: &Survey,
    sample: impl IntoIterator<Item: RangeBounds<u64>>,
) -> Result<Vec<Empty>> {
    let (mut sample, mut empties) = (sample.into_iter().peekable(), Vec::new());
    if sample.peek().is_none() {
        return Err(invalid("the number of sample ranges", 0, "one or more; or call lengths"));
    }
    let largest = low_bits(survey.shape.key_bits);
    for (first, last) in sample.filter_map(|range| ends(&range)) {
        let (before, after) = survey.keys.split_at(survey.keys.partition_point(|&key| key < first));
        let last = last.min(largest);
        if first <= last && after.first().is_none_or(|&key| key > last) {
            let touch =
                |end: u64, key: Option<&u64>| key.map_or(u32::MAX, |key| (key ^ end).ilog2() + 1);
            let touches = [touch(first, before.last()), touch(last, after.first())];
            vectors::push(&mut empties, Empty { first, last, touches })?;
        }
    }
    Ok(empties)
}
