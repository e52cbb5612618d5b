//! The capacity that a filter or a counter has after a merge or a shrink.

/// The most keys that fingerprints of `bits` keep `rate` for.
pub fn room(rate: f64, bits: u32) -> usize {
    (rate * 2f64.powi(bits as i32)) as usize
}

/// Cuts the fingerprints to what `rate` needs, and allows as many keys as they keep that rate for.
macro_rules! shrink {
    ($filter:expr, $rate:expr) => {{
        let filter = $filter;
        filter.shrink_to_rate($rate).map_err(raise)?;
        let room = $crate::sizing::room(filter.promised_rate(), filter.fingerprint_bits());
        filter.set_max_capacity(filter.max_capacity().max(room)).map_err(raise)
    }};
}

/// Merges the views `others`. If the keys pass the capacity, that rises to the sum of all the
/// capacities, as far as the rate allows, so that the next key is not refused.
macro_rules! merge {
    ($filter:expr, $others:expr) => {{
        let (filter, others) = ($filter, $others);
        let before = filter.max_capacity();
        let own = if filter.is_empty() { 0 } else { before };
        let sum = others.iter().fold(own, |sum, one| sum.saturating_add(one.max_capacity()));
        filter.merge_all(others).map_err(raise)?;
        let room = $crate::sizing::room(filter.promised_rate(), filter.fingerprint_bits());
        match filter.max_capacity() {
            now if now > before => filter.set_max_capacity(now.max(sum.min(room))).map_err(raise),
            _ => Ok(()),
        }
    }};
}

pub(crate) use {merge, shrink};
