//! The policies that keep a membership filter: of whole keys, or of their prefixes.

use crate::Error;
use crate::stored::{self, Summary};
use rsqf::{Key, KeyHash, RsqfSet};
use slatedb::bytes::Bytes;
use slatedb::{Filter, FilterBuilder, FilterPolicy, FilterTarget, PrefixExtractor, RowEntry};
use std::fmt;
use std::sync::Arc;

/// The seed of the filters that it builds. Each file has its own, so any can be read.
const SEED: u64 = 0;

/// Lets gets skip files, with an [`RsqfSet`] of each file's keys. Its name in files is `rsqf.point`.
///
/// Building a filter keeps 8 bytes a key.
#[derive(Clone, Debug)]
pub struct PointPolicy(Hashing);

impl PointPolicy {
    /// A policy under which a get reads at most this share of the files that lack its key. At 0.01
    /// it takes 9.6 to 10.7 bits a key. Files written at any rate can be read.
    ///
    /// Fails unless the rate is between 0 and 1.
    pub fn new(false_positive_rate: f64) -> Result<Self, Error> {
        Hashing::new("rsqf.point".into(), None, false_positive_rate).map(Self)
    }
}

/// Lets prefix scans and gets skip files, with an [`RsqfSet`] of the prefixes in each.
///
/// It pays for each distinct prefix and not for each key, so it is the smallest policy where many
/// keys share one. Its name in files is `rsqf.prefix:` and the extractor's name.
#[derive(Clone, Debug)]
pub struct PrefixPolicy(Hashing);

impl PrefixPolicy {
    /// A policy under which a read asks at most this share of the files that lack its prefix. A key
    /// or a scan for which `extractor` finds no prefix skips nothing.
    ///
    /// Fails unless the rate is between 0 and 1.
    pub fn new(
        extractor: Arc<dyn PrefixExtractor>,
        false_positive_rate: f64,
    ) -> Result<Self, Error> {
        let name = format!("rsqf.prefix:{}", extractor.name());
        Hashing::new(name.into(), Some(extractor), false_positive_rate).map(Self)
    }
}

macro_rules! hashed_policies {
    ($($policy:ty),*) => {$(
        impl FilterPolicy for $policy {
            fn name(&self) -> &str {
                &self.0.name
            }

            fn builder(&self) -> Box<dyn FilterBuilder> {
                Box::new(Builder { hashing: self.0.clone(), hashes: Vec::new() })
            }

            fn decode(&self, data: &[u8]) -> Arc<dyn Filter> {
                self.0.filter("decode", RsqfSet::from_bytes(data))
            }

            fn estimate_size(&self, num_keys: usize) -> usize {
                stored::estimate(num_keys, (3.0 - self.0.rate.log2()) / 0.95)
            }

            fn supports_prefix_queries(&self) -> bool {
                self.0.extractor.is_some()
            }
        }
    )*};
}

hashed_policies!(PointPolicy, PrefixPolicy);

/// The settings of either policy.
#[derive(Clone)]
struct Hashing {
    name: Arc<str>,
    /// `None` for whole keys.
    extractor: Option<Arc<dyn PrefixExtractor>>,
    rate: f64,
}

impl Hashing {
    fn new(
        name: Arc<str>,
        extractor: Option<Arc<dyn PrefixExtractor>>,
        rate: f64,
    ) -> Result<Self, Error> {
        // Now is the only time that a bad rate can be refused.
        RsqfSet::new(0, rate)?;
        Ok(Hashing { name, extractor, rate })
    }

    /// What is hashed for every key that matches `target`, if that is one thing.
    fn part(&self, target: &FilterTarget) -> Option<Bytes> {
        match (&self.extractor, target) {
            (None, FilterTarget::Point(key)) => Some(key.clone()),
            (Some(extractor), FilterTarget::Point(text) | FilterTarget::Prefix(text)) => {
                let len = extractor.prefix_len(&target.as_prefix_target()?)?;
                (len <= text.len()).then(|| text.slice(..len))
            }
            _ => None,
        }
    }

    fn filter(&self, verb: &str, parts: Result<RsqfSet, Error>) -> Arc<dyn Filter> {
        stored::filter(&self.name, verb, parts.map(|parts| Hashed { hashing: self.clone(), parts }))
    }
}

impl fmt::Debug for Hashing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}, {}", self.name, self.rate)
    }
}

struct Hashed {
    hashing: Hashing,
    parts: RsqfSet,
}

impl Summary for Hashed {
    fn may_match(&self, target: &FilterTarget) -> bool {
        self.hashing.part(target).is_none_or(|part| self.parts.contains(&part[..]))
    }

    fn bytes(&self) -> Result<Vec<u8>, Error> {
        self.parts.try_to_bytes()
    }

    fn memory_bytes(&self) -> usize {
        self.parts.memory_bytes()
    }
}

struct Builder {
    hashing: Hashing,
    hashes: Vec<KeyHash>,
}

impl FilterBuilder for Builder {
    fn add_entry(&mut self, entry: &RowEntry) {
        let Some(part) = self.hashing.part(&FilterTarget::Point(entry.key.clone())) else { return };
        let hash = KeyHash::assume_uniform(part[..].hash_key(SEED));
        // Entries come in key order, so the versions of a key and the keys of a prefix are together.
        if self.hashes.last() != Some(&hash) {
            self.hashes.push(hash);
        }
    }

    fn build(&mut self) -> Arc<dyn Filter> {
        let mut hashes = std::mem::take(&mut self.hashes);
        hashes.sort_unstable();
        let builder = RsqfSet::builder(0, self.hashing.rate).seed(SEED);
        self.hashing.filter("build", builder.build_from_sorted_hashes(&hashes))
    }
}
