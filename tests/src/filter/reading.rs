//! Each filter and its view as a [`Reading`]. The calls have one name in both, but no trait in common.

use super::{Entries, Facts, Hashed, Reading, uniform, uniforms};
use crate::mixer::Mixer;
use crate::program::Via;
use cqf::{Cqf, CqfView, ExactCqf, ExactCqfView};
use rsqf::{
    Backend, BlockedRsqf, BlockedRsqfSet, BlockedRsqfView, Error, Rsqf, RsqfMap, RsqfMapView,
    RsqfSet, RsqfView,
};
use rsqf::{ScalableRsqf, ScalableRsqfSet, ScalableRsqfView};

pub(super) fn each<K>(hashes: &[u64], key: impl Fn(u64) -> K) -> Vec<K> {
    hashes.iter().copied().map(key).collect()
}

/// Stale answers of both kinds, which a batch lookup must overwrite.
fn stale(len: usize) -> Vec<bool> {
    (0..len).map(|i| i % 2 == 0).collect()
}

/// Counts the copies in a list that may be of a damaged view, and so shorter than it said.
fn tally(listed: impl ExactSizeIterator<Item = u64>, len: usize) -> Entries {
    assert_eq!(listed.len(), len);
    let listed: Vec<u64> = listed.collect();
    assert!(listed.len() <= len);
    listed.chunk_by(u64::eq).map(|copies| (copies[0], copies.len() as u64)).collect()
}

/// The facts of a filter of one table, but for its rates and values.
macro_rules! facts {
    ($filter:expr, $keys:expr, $total:expr) => {
        Facts {
            keys: $keys,
            total: $total,
            rate: 0.0,
            promised: 0.0,
            capacity: $filter.capacity(),
            max_capacity: $filter.max_capacity(),
            bits: $filter.fingerprint_bits(),
            value_bits: 0,
            slots: $filter.as_view().slots(),
            width: $filter.as_view().remainder_bits(),
            stored_len: $filter.stored_len(),
            backend: $filter.backend(),
        }
    };
}

/// Implements the trait for each type, with the same `$items`.
macro_rules! reading {
    ([$($type:ty),*] $items:tt) => { $(reading!($type, $items);)* };
    ($type:ty, { $($item:item)* }) => {
        impl Reading for $type {
            $($item)*

            fn check(&self) -> Result<(), Error> {
                self.validate()
            }

            fn bytes(&self) -> Vec<u8> {
                self.to_bytes()
            }

            fn use_backend(&mut self, backend: Backend) {
                self.set_backend(backend).unwrap();
            }
        }
    };
}

macro_rules! membership_lookups {
    () => {
        fn count_one(&self, hash: u64) -> u64 {
            let (count, found) = (self.count(uniform(hash)), self.contains(uniform(hash)));
            // Only damage can make the two differ, and then any answer will do.
            if found == (count > 0) { count as u64 } else { u64::MAX }
        }

        fn count_batch(&self, hashes: &[u64], via: Via) -> Vec<u64> {
            let mut found = stale(hashes.len());
            match via {
                Via::Hashes => self.contains_many(uniforms(hashes), &mut found),
                Via::Keys => self.contains_many(&each(hashes, Hashed), &mut found),
            }
            found.into_iter().map(u64::from).collect()
        }
    };
}

reading!([Rsqf, RsqfSet, RsqfView<'_>, BlockedRsqf, BlockedRsqfSet, BlockedRsqfView<'_>] {
    membership_lookups!();

    fn facts(&self) -> Facts {
        let (rate, promised) = (self.false_positive_rate(), self.promised_rate());
        Facts { rate, promised, ..facts!(self, self.len(), self.len() as u128) }
    }

    fn tables(&self) -> Vec<(u32, Entries)> {
        vec![(self.fingerprint_bits(), tally(self.fingerprints().map(|one| one.to_bits()), self.len()))]
    }
});

reading!([ScalableRsqf, ScalableRsqfSet, ScalableRsqfView<'_>] {
    membership_lookups!();

    fn facts(&self) -> Facts {
        let first = self.tables().next().map(|table| table.facts());
        let (bits, slots, width) = first.map_or((25, 64, 19), |first| (first.bits, first.slots, first.width));
        Facts {
            keys: self.len(),
            total: self.len() as u128,
            rate: self.false_positive_rate(),
            promised: self.promised_rate(),
            capacity: self.tables().map(|table| table.capacity()).sum(),
            max_capacity: self.max_capacity(),
            bits,
            value_bits: 0,
            slots,
            width,
            stored_len: self.stored_len(),
            backend: self.backend(),
        }
    }

    fn tables(&self) -> Vec<(u32, Entries)> {
        self.tables().filter(|table| !table.is_empty()).flat_map(|table| table.tables()).collect()
    }
});

reading!([RsqfMap, RsqfMapView<'_>] {
    fn facts(&self) -> Facts {
        let (rate, promised, value_bits) = (self.false_positive_rate(), self.promised_rate(), self.value_bits());
        Facts { rate, promised, value_bits, ..facts!(self, self.len(), self.len() as u128) }
    }

    fn count_one(&self, hash: u64) -> u64 {
        let value = hash % (1 << self.value_bits());
        self.get(uniform(hash)).filter(|&found| found == value).count() as u64
    }

    fn count_batch(&self, hashes: &[u64], _: Via) -> Vec<u64> {
        each(hashes, |hash| self.contains_pair(uniform(hash), hash % (1 << self.value_bits())).into())
    }

    fn tables(&self) -> Vec<(u32, Entries)> {
        vec![(self.fingerprint_bits(), tally(self.pairs().map(|(key, value)| key.to_bits() | value), self.len()))]
    }

    fn values(&self, hashes: &[u64]) -> Option<Vec<Vec<u64>>> {
        let (mut all, mut found, mut masks) = (Vec::new(), stale(hashes.len()), vec![7; hashes.len()]);
        self.contains_many(uniforms(hashes), &mut found);
        assert_eq!(self.mask_many(uniforms(hashes), &mut masks).is_ok(), self.value_bits() <= 6);
        self.get_many(&each(hashes, Hashed), |i, values| {
            let (key, (least, most), count) = (uniform(hashes[i]), values.size_hint(), values.clone().count());
            let values: Vec<u64> = values.collect();
            assert!(i == all.len() && count == values.len() && (least..=most.unwrap_or(count)).contains(&count));
            assert!(self.get(key).eq(values.iter().copied()) && [self.contains(key), found[i]] == [count > 0; 2]);
            assert!(values.iter().all(|value| value >> self.value_bits() == 0));
            if let Ok(mask) = self.mask(key) {
                assert_eq!([mask, masks[i]], [values.iter().fold(0, |mask, value| mask | 1 << value); 2]);
            }
            all.push(values);
        });
        Some(all)
    }
});

/// `count_many`, with which `contains_many` must agree.
macro_rules! counted {
    ($filter:ident, $keys:expr) => {{
        let keys = $keys;
        let (mut counts, mut found) = (vec![0xdead; keys.len()], stale(keys.len()));
        $filter.count_many(keys, &mut counts);
        $filter.contains_many(keys, &mut found);
        assert!(found.into_iter().eq(counts.iter().map(|&count| count > 0)));
        counts
    }};
}

reading!([Cqf, CqfView<'_>] {
    fn facts(&self) -> Facts {
        let (rate, promised) = (self.false_positive_rate(), self.promised_rate());
        Facts { rate, promised, ..facts!(self, self.distinct(), self.total()) }
    }

    fn count_one(&self, hash: u64) -> u64 {
        self.count(uniform(hash))
    }

    fn count_batch(&self, hashes: &[u64], via: Via) -> Vec<u64> {
        match via {
            Via::Hashes => counted!(self, uniforms(hashes)),
            Via::Keys => counted!(self, &each(hashes, Hashed)),
        }
    }

    fn tables(&self) -> Vec<(u32, Entries)> {
        vec![(self.fingerprint_bits(), self.iter().map(|(key, count)| (key.to_bits(), count)).collect())]
    }
});

macro_rules! mixer {
    ($map:expr) => {
        Mixer { bits: $map.key_bits(), seed: $map.seed() }
    };
}

pub(super) use mixer;

reading!([ExactCqf, ExactCqfView<'_>] {
    fn facts(&self) -> Facts {
        facts!(self, self.distinct(), self.total())
    }

    fn count_one(&self, hash: u64) -> u64 {
        self.count(mixer!(self).key(hash))
    }

    fn count_batch(&self, hashes: &[u64], _: Via) -> Vec<u64> {
        counted!(self, &each(hashes, |hash| mixer!(self).key(hash)))
    }

    fn tables(&self) -> Vec<(u32, Entries)> {
        vec![(self.key_bits(), self.iter().map(|(key, count)| (mixer!(self).hash(key), count)).collect())]
    }
});
