//! The capacity that a filter or a counter has after a merge or a shrink.

/// Cuts the fingerprints to what `rate` needs, and allows as many keys as they keep that rate for.
macro_rules! shrink {
    ($filter:expr, $len:ident, $rate:expr) => {{
        let filter = $filter;
        filter.shrink_to_rate($rate).map_err(raise)?;
        let fingerprints = 2f64.powi(filter.fingerprint_bits() as i32);
        let room = $rate.min(rsqf_core::sizing::MAX_RATE) * fingerprints;
        filter.set_max_capacity(filter.$len().max(room as usize)).map_err(raise)
    }};
}

pub(crate) use shrink;

/// The capacity for a merge of `len` keys: that of its parts, or if that is too small, their sum.
pub fn after_merge(len: usize, capacities: &[usize], fingerprint_bits: u32) -> usize {
    let largest = capacities.iter().copied().max().unwrap_or(0);
    if len <= largest {
        return largest;
    }
    let sum = capacities.iter().fold(0, |sum: usize, &one| sum.saturating_add(one));
    rsqf_core::sizing::within_rate(sum, fingerprint_bits).max(len)
}
