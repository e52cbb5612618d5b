//! The policies that keep a membership filter: of whole keys, or of their prefixes.

use crate::Error;
use crate::stored::{self, Summary};
use rsqf::{BulkBuilder, Rsqf};
use slatedb::bytes::Bytes;
use slatedb::{Filter, FilterBuilder, FilterPolicy, FilterTarget, PrefixExtractor, RowEntry};
use std::fmt;
use std::sync::Arc;

/// Lets gets skip files, with an [`Rsqf`] of each file's keys. Its name in files is `rsqf.point`.
///
/// Building a filter keeps 8 bytes a key, and sorting them takes about 2 MiB more.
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

/// Lets prefix scans and gets skip files, with an [`Rsqf`] of the prefixes in each.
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
                Box::new(Builder::new(self.0.clone()))
            }

            fn decode(&self, data: &[u8]) -> Arc<dyn Filter> {
                self.0.filter("decode", Rsqf::from_bytes(data))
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
        Rsqf::new(0, rate)?;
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

    fn filter(&self, verb: &str, parts: Result<Rsqf, Error>) -> Arc<dyn Filter> {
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
    parts: Rsqf,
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
    /// After an error a key is missing, so no filter may be built.
    parts: Result<BulkBuilder, Error>,
    last: Option<Bytes>,
}

impl Builder {
    fn new(hashing: Hashing) -> Self {
        Builder { parts: Ok(BulkBuilder::new(hashing.rate)), hashing, last: None }
    }
}

impl FilterBuilder for Builder {
    fn add_entry(&mut self, entry: &RowEntry) {
        let Some(part) = self.hashing.part(&FilterTarget::Point(entry.key.clone())) else { return };
        // Entries come in key order, so the versions of a key and the keys of a prefix are together.
        if self.last.as_ref() != Some(&part)
            && let Ok(parts) = &mut self.parts
        {
            match parts.push(&part[..]) {
                Ok(()) => self.last = Some(part),
                Err(error) => self.parts = Err(error),
            }
        }
    }

    fn build(&mut self) -> Arc<dyn Filter> {
        let Builder { hashing, parts, .. } =
            std::mem::replace(self, Builder::new(self.hashing.clone()));
        hashing.filter("build", parts.and_then(BulkBuilder::build))
    }
}
