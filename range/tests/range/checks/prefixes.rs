//! `PrefixFilter` against the keys themselves.

use super::allowed;
use super::numbers::{holds, ranges, sorted};
use rsqf_range::{Membership, PrefixFilter};

/// Settings from any numbers: each is wrapped into its range.
#[derive(Clone, Debug)]
pub struct Settings {
    pub bits_per_key: f64,
    pub key_bits: u32,
    pub lengths: Vec<u32>,
    pub probe_limit: u32,
    pub membership: Membership,
}

impl Settings {
    pub fn new((bits, key_bits, lengths, limit, counted): (u8, u8, Vec<u8>, u8, bool)) -> Self {
        let key_bits = 64 - u32::from(key_bits % 64);
        let wrapped = lengths.iter().map(|&length| key_bits - u32::from(length) % key_bits);
        let mut lengths: Vec<u32> = wrapped.collect();
        lengths.sort_unstable();
        lengths.dedup();
        lengths.resize(lengths.len().max(1), key_bits);
        Settings {
            bits_per_key: (1.0 + f64::from(bits)) / if counted { 1.0 } else { 8.0 },
            key_bits,
            lengths,
            probe_limit: 1 + u32::from(limit),
            membership: if counted { Membership::Quotient } else { Membership::Bloom },
        }
    }

    fn try_build(&self, keys: &[u64]) -> Result<PrefixFilter, rsqf_range::Error> {
        let builder = PrefixFilter::builder(self.bits_per_key).key_bits(self.key_bits);
        let builder = builder.lengths(&self.lengths).probe_limit(self.probe_limit);
        builder.membership(self.membership).seed(keys.len() as u64).build(keys)
    }

    /// If counters do not fit, this takes the budget that the error asks for, which must do.
    pub fn build(&mut self, keys: &[u64]) -> PrefixFilter {
        self.try_build(keys).unwrap_or_else(|error| {
            assert_eq!(self.membership, Membership::Quotient, "{error}");
            let message = error.to_string();
            let least =
                message.split_once("at least ").and_then(|(_, rest)| rest.split(' ').next());
            self.bits_per_key = least.expect(&message).parse().unwrap();
            self.try_build(keys).unwrap()
        })
    }

    /// The top bits of each key, as many as these settings allow.
    pub fn shorten(&self, keys: &[u64]) -> Vec<u64> {
        keys.iter().map(|key| key >> (64 - self.key_bits)).collect()
    }
}

fn denies_nothing(filter: &PrefixFilter, keys: &[u64], probe_limit: u32) {
    let keys = sorted(keys);
    assert!(keys.iter().all(|&key| filter.may_contain(key..=key)));
    for range in ranges(&keys, 100) {
        let answer = filter.ask(range);
        assert!(answer.may_contain || !holds(&keys, range), "{range:?} is denied");
        assert!(answer.probes <= probe_limit, "{range:?} took {answer:?}");
    }
}

/// Builds, stores and loads a filter. If it can remove, the keys then go in two halves.
pub fn check(keys: &[u64], mut settings: Settings) {
    let keys = settings.shorten(keys);
    let built = settings.build(&keys);
    let most = allowed(sorted(&keys).len(), settings.bits_per_key);
    let most = most + (17 * settings.lengths.len()).saturating_sub(256);
    assert!(built.memory_bytes() <= most, "{built:?} takes {}", built.memory_bytes());
    let mut filter = PrefixFilter::from_bytes(&built.to_bytes()).unwrap();
    assert_eq!((&filter, filter.membership()), (&built.clone(), settings.membership));
    assert_eq!(filter.lengths().collect::<Vec<_>>(), settings.lengths);
    denies_nothing(&filter, &keys, settings.probe_limit);
    if settings.membership == Membership::Quotient {
        let half = |from| keys.iter().copied().skip(from).step_by(2).collect::<Vec<_>>();
        assert!(half(0).into_iter().all(|key| filter.remove(key).unwrap()));
        filter = PrefixFilter::from_bytes(&filter.to_bytes()).unwrap();
        denies_nothing(&filter, &half(1), settings.probe_limit);
        assert!(half(1).into_iter().all(|key| filter.remove(key).unwrap()));
        assert!(keys.iter().all(|&key| !filter.may_contain(key..=key)), "a count was left");
    }
}
