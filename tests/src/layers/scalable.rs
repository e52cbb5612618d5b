//! Programs for two scalable filters. Steps change the first; the second is their other operand.

use super::files::{self, Flip};
use super::scalable_reference::Prefixes;
use super::{Refusal, Way, aim, on_each_backend};
use crate::filter::Hashed;
use crate::keys::{Keys, Random};
use arbitrary::Arbitrary;
use rsqf::{Error, Rsqf, ScalableRsqf};

#[derive(Arbitrary, Clone, Debug)]
#[allow(missing_docs)]
pub struct Program {
    /// Each picks one of [`RATES`].
    pub rates: [u8; 2],
    pub ops: Vec<Op>,
}

/// The last two have room for only 1,844 and 18 keys.
pub const RATES: [f64; 8] = [0.01, 0.01, 0.01, 0.25, 0.001, 1e-13, 1e-16, 1e-18];

#[derive(Arbitrary, Clone, Copy, Debug)]
#[allow(missing_docs)]
pub enum Op {
    Insert(Keys, Way),
    InsertIfAbsent(Keys, Way),
    /// So many of the keys that were added, picked by a seed.
    RemoveAdded(u8, u8, Way),
    Remove(Keys, Way),
    Look(Keys),
    /// Merges a plain filter of these keys. Its fingerprints are mostly so short that they match
    /// many other keys, and sometimes as long as the open rung's.
    MergeRsqf(Keys, u8),
    UnionWithRsqf(Keys, u8),
    Merge,
    Union,
    /// Leaves room for so many keys in the first rung, if that is below 8. It is slow.
    NearlyFill(u8),
    ShrinkToFit,
    Swap,
    Reload(Flip),
}

/// One filter on every back end, and what it must hold.
struct Side {
    filters: Vec<ScalableRsqf>,
    reference: Prefixes,
    /// The whole hash of each key that must still be found, and may be removed.
    added: Vec<u64>,
}

/// Runs `program`, and checks everything after each step.
pub fn run(program: &Program) {
    let [mut first, mut second] = program.rates.map(|i| Side::new(RATES[usize::from(i % 8)]));
    for &op in &program.ops {
        match op {
            Op::Swap => std::mem::swap(&mut first, &mut second),
            // Each merge may double the keys.
            Op::Merge if first.filters[0].len() + second.filters[0].len() > 200_000 => {}
            Op::Merge | Op::Union => first.merge(&second, matches!(op, Op::Union)),
            op => first.step(op),
        }
        first.check();
    }
}

impl Side {
    fn new(rate: f64) -> Side {
        let filter = ScalableRsqf::new(rate).unwrap();
        let filters = on_each_backend(&filter, ScalableRsqf::set_backend);
        Side { filters, reference: Prefixes::of(&filter.as_view()), added: Vec::new() }
    }

    fn hashes(&self, keys: Keys) -> Vec<u64> {
        let table = self.filters[0].tables().next();
        let (bits, slots) =
            table.map_or((25, 64), |table| (table.fingerprint_bits(), table.slots()));
        aim(keys, self.added.iter().copied(), bits, slots, 600)
    }

    /// What `call` gives, which must be the same on every back end. A failure must change nothing.
    fn each<T: PartialEq>(
        &mut self,
        call: impl Fn(&mut ScalableRsqf) -> Result<T, Error>,
    ) -> Result<T, Refusal> {
        let state = |filter: &ScalableRsqf| {
            (filter.memory_bytes(), filter.tables().map(|table| table.capacity()).sum::<usize>())
        };
        let before = state(&self.filters[0]);
        let mut outcomes = self.filters.iter_mut().map(call).collect::<Vec<_>>();
        assert!(outcomes.iter().all(|outcome| *outcome == outcomes[0]));
        assert!(outcomes[0].is_ok() || state(&self.filters[0]) == before);
        outcomes.swap_remove(0).map_err(Refusal::from)
    }

    fn insert(&mut self, hashes: &[u64], if_absent: bool, way: Way) {
        let (len, keys) =
            (hashes.len(), hashes.iter().map(|&hash| Hashed(hash)).collect::<Vec<_>>());
        let before = (way != Way::Singly).then(|| self.reference.clone());
        let mut new = Vec::new();
        let expected = hashes.iter().try_for_each(|&hash| {
            self.reference.insert(hash, if_absent).map(|is_new| new.extend(is_new.then_some(hash)))
        });
        let outcome = self.each(|filter| match (if_absent, way) {
            (false, Way::Singly) => filter.insert_hash(hashes[0]).map(|()| 1),
            (false, Way::Hashes) => filter.insert_hashes(hashes).map(|()| len),
            (false, Way::Keys) => filter.insert_many(&keys).map(|()| len),
            (false, Way::Stream) => filter.try_extend(&keys).map(|()| len),
            (true, Way::Singly) => filter.insert_hash_if_absent(hashes[0]).map(usize::from),
            (true, Way::Hashes) => filter.insert_hashes_if_absent(hashes),
            (true, Way::Keys | Way::Stream) => filter.insert_many_if_absent(&keys),
        });
        assert_eq!(outcome, expected.map(|()| new.len()));
        match (outcome, before) {
            (Ok(_), _) => self.added.extend(new),
            (Err(_), Some(before)) => self.reference = before,
            (Err(_), None) => {}
        }
    }

    fn remove(&mut self, hashes: &[u64], way: Way) -> usize {
        let expected = hashes.iter().filter(|&&hash| self.reference.remove(hash)).count();
        let keys: Vec<_> = hashes.iter().map(|&hash| Hashed(hash)).collect();
        let removed = self.each(|filter| match way {
            Way::Singly => Ok(hashes.iter().filter(|&&hash| filter.remove_hash(hash)).count()),
            Way::Hashes => Ok(filter.remove_hashes(hashes)),
            Way::Keys | Way::Stream => Ok(filter.remove_many(&keys)),
        });
        assert_eq!(removed, Ok(expected));
        expected
    }

    /// After a union, the keys must be found but may no longer be removed.
    fn thin(&mut self) {
        self.reference.thin();
        self.check();
        self.added.clear();
    }

    fn merge(&mut self, other: &Side, is_union: bool) {
        let theirs = &other.filters[0];
        let sum = self.filters[0].false_positive_rate() + theirs.false_positive_rate();
        self.each(|own| if is_union { own.union_with([theirs]) } else { own.merge(theirs) })
            .unwrap();
        assert!(self.filters[0].false_positive_rate() <= sum * (1.0 + 1e-9));
        theirs.tables().for_each(|table| self.reference.merge(&table));
        self.added.extend(&other.added);
        if is_union {
            self.thin();
        }
    }

    fn merge_rsqf(&mut self, mut hashes: Vec<u64>, bits: u32, is_union: bool) {
        // This rate gives fingerprints of `bits`, unless it is over 25%.
        let rate = (hashes.len().max(1) as f64 / 2f64.powi(bits as i32)).min(0.25);
        let plain = Rsqf::from_hashes(hashes.iter().copied(), rate).unwrap();
        self.each(
            |own| if is_union { own.union_with_rsqf([&plain]) } else { own.merge_rsqf(&plain) },
        )
        .unwrap();
        self.reference.merge(&plain.as_view());
        self.added.append(&mut hashes);
        if is_union {
            self.thin();
        }
    }

    fn step(&mut self, op: Op) {
        match op {
            Op::Insert(keys, way) | Op::InsertIfAbsent(keys, way) => {
                let (hashes, if_absent) = (self.hashes(keys), matches!(op, Op::InsertIfAbsent(..)));
                match way {
                    Way::Singly => {
                        hashes.chunks(1).for_each(|one| self.insert(one, if_absent, way))
                    }
                    _ => self.insert(&hashes, if_absent, way),
                }
            }
            Op::RemoveAdded(count, seed, way) => {
                Random(seed.into()).shuffle(&mut self.added);
                let hashes = self.added.split_off(self.added.len().saturating_sub(count.into()));
                assert_eq!(self.remove(&hashes, way), hashes.len());
            }
            Op::Remove(keys, way) => {
                // A key that was not added may take another's place.
                if self.remove(&self.hashes(keys), way) > 0 {
                    self.added.clear();
                }
            }
            Op::Look(keys) => {
                let hashes = self.hashes(keys);
                self.filters
                    .iter()
                    .for_each(|filter| self.reference.check(&filter.as_view(), &hashes));
            }
            Op::MergeRsqf(keys, choice) | Op::UnionWithRsqf(keys, choice) => {
                let bits = match choice {
                    0..128 => 8 + u32::from(choice % 8),
                    128..192 => self.reference.open_rung().map_or(64, |rung| rung.0),
                    _ => u32::from(choice % 64) + 1,
                };
                self.merge_rsqf(self.hashes(keys), bits, matches!(op, Op::UnionWithRsqf(..)));
            }
            Op::NearlyFill(left) => {
                if let (..8, Some((bits, room @ 8..200_000))) = (left, self.reference.open_rung()) {
                    self.merge_rsqf(
                        Random(room).words(room as usize - usize::from(left)),
                        bits,
                        false,
                    );
                }
            }
            Op::ShrinkToFit => {
                let before = self.filters[0].memory_bytes();
                self.each(ScalableRsqf::shrink_to_fit).unwrap();
                assert!(self.filters[0].tables().all(|table| !table.is_empty()));
                // A crowd at the table's end may make its tail longer.
                assert!(self.filters[0].memory_bytes() <= 3 * before);
            }
            Op::Reload(flip) => {
                let file = self.filters[0].to_bytes();
                let loaded = files::try_scalable(&file).unwrap();
                self.filters = on_each_backend(&loaded, ScalableRsqf::set_backend);
                files::try_scalable(&flip.apply(file));
            }
            Op::Merge | Op::Union | Op::Swap => unreachable!("they need both sides"),
        }
    }

    fn check(&self) {
        let (filter, file) = (&self.filters[0], self.filters[0].to_bytes());
        filter.validate().unwrap();
        self.reference.check_contents(&filter.as_view());
        assert!(self.added.iter().all(|&hash| filter.contains_hash(hash)), "a key was lost");
        assert!(self.filters.iter().all(|filter| filter.to_bytes() == file));
    }
}
