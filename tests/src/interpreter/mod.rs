//! Runs a [`Program`] on every back end and on the reference, and demands equal answers, valid
//! invariants and equal bytes after every step.

mod lockstep;

pub use lockstep::Lockstep;

use crate::filter::{Filter, Kind};
use crate::keys::{Keys, Target};
use crate::program::{Amount, Combination, Op, PairOp, Program, Route, Via, WholeOp};
use crate::reference::{Multiset, Refusal};
use rsqf::Error;

/// Past this many keys or slots, steps that multiply them are left out, so that programs stay quick.
const LARGE: usize = 5000;

/// Runs `program` on filters of `kind`.
pub fn run(kind: Kind, program: &Program) {
    fn on<F: Filter>(program: &Program) -> Lockstep<F> {
        Lockstep::new(F::start(program.shape)).run(&program.ops)
    }
    match kind {
        Kind::Membership => {
            let Lockstep { filters, reference } = on::<rsqf::Rsqf>(program);
            let copies = reference.entries().flat_map(|(hash, n)| (0..n).map(move |_| hash));
            crate::classic::assert_same_slots(&filters[0], copies);
        }
        Kind::Counting => drop(on::<cqf::Cqf>(program)),
        Kind::Exact => drop(on::<cqf::ExactCqf>(program)),
    }
}

impl<F: Filter> Lockstep<F> {
    /// Runs `ops`, with a copy of the present state as the second filter.
    pub fn run(mut self, ops: &[Op]) -> Self {
        let mut second = self.clone();
        for (number, op) in ops.iter().enumerate() {
            let max_capacity = self.filters[0].facts().max_capacity;
            self.step(op, &mut second);
            self.check(number);
            if !matches!(op, Op::Whole(_) | Op::Pair(_)) {
                assert_eq!(self.filters[0].facts().max_capacity, max_capacity);
            }
        }
        (0..self.filters.len()).for_each(|number| self.check(number));
        self.look(&self.reference.entries().map(|entry| entry.0).collect::<Vec<_>>(), Via::Hashes);
        self
    }

    fn hashes(&self, keys: Keys) -> Vec<u64> {
        let facts = self.filters[0].facts();
        let limit = if F::KIND == Kind::Exact { facts.slots * 19 / 20 } else { facts.max_capacity };
        let room = limit.min(LARGE).saturating_sub(facts.keys);
        let contents = &self.reference;
        keys.hashes(&Target { contents, slots: facts.slots, width: facts.width, room })
    }

    /// The keys with their amount. Few of them get a counter that may take dozens of slots.
    fn entries(&self, keys: Keys, amount: Amount) -> Vec<(u64, u64)> {
        let n = if F::KIND == Kind::Membership { 1 } else { amount.get() };
        let digits = n.max(1).ilog2() / (self.filters[0].facts().width - 1);
        self.hashes(keys).iter().take(LARGE / (1 + 4 * digits as usize)).map(|&h| (h, n)).collect()
    }

    fn step(&mut self, op: &Op, second: &mut Self) {
        let max = self.filters[0].facts().max_capacity;
        match *op {
            Op::Insert(keys) => self.step(&Op::Add(keys, Amount::One), second),
            Op::InsertBatch(keys, via) => {
                let hashes = self.hashes(keys);
                let ones: Vec<_> = hashes.iter().map(|&hash| (hash, 1)).collect();
                let expected = self.reference.add_all(&ones, max);
                self.expect(expected, |filter| filter.insert_batch(&hashes, via));
            }
            Op::Add(keys, amount) => {
                for (hash, n) in self.entries(keys, amount) {
                    let expected = self.reference.add(hash, n, max);
                    self.expect(expected, |filter| filter.add_one(hash, n));
                }
            }
            Op::AddBatch(keys, amount) => {
                let entries = self.entries(keys, amount);
                let expected = self.reference.add_all(&entries, max);
                self.expect(expected, |filter| filter.add_batch(&entries));
            }
            Op::Set(keys, amount) => {
                for (hash, n) in self.entries(keys, amount) {
                    let kept = u64::from(F::KIND == Kind::Membership) * self.reference.count(hash);
                    let expected = self.reference.set(hash, n.max(kept), max);
                    self.expect(expected, |filter| filter.set_one(hash, n));
                }
            }
            Op::Remove(keys, amount) => {
                for (hash, n) in self.entries(keys, amount) {
                    let expected = self.reference.remove(hash, n);
                    self.expect(Ok(expected), |filter| Ok(filter.remove_one(hash, n)));
                }
            }
            Op::RemoveBatch(keys, via) => {
                let hashes = self.hashes(keys);
                hashes.iter().for_each(|&hash| _ = self.reference.remove(hash, 1));
                self.filters.iter_mut().for_each(|filter| filter.remove_batch(&hashes, via));
            }
            Op::Look(keys, via) => self.look(&self.hashes(keys), via),
            Op::Share(keys) => self.share(&self.hashes(keys), max),
            Op::Whole(ref op) => self.whole_step(op),
            Op::Pair(ref op) => self.pair_step(op, second),
        }
    }

    /// A shared batch may stop part of the way, but only for a cause that holds for a key left over.
    fn share(&mut self, hashes: &[u64], max: usize) {
        let results: Vec<_> = self.filters.iter_mut().map(|f| f.insert_shared(hashes)).collect();
        assert!(results.iter().all(|result| *result == results[0]), "{results:?}");
        let (applied, cause) = match results[0].clone() {
            Ok(()) => (vec![true; hashes.len()], None),
            Err(Error::PartialBatch { applied, cause, .. }) => (applied, Some((*cause).into())),
            Err(other) => panic!("{other}"),
        };
        let (done, left): (Vec<_>, Vec<_>) =
            (0..hashes.len()).partition(|&i| applied.get(i) == Some(&true));
        done.iter().for_each(|&i| _ = self.reference.add(hashes[i], 1, max).unwrap());
        if let Some(cause) = cause {
            let mut after = self.reference.clone();
            assert!(left.iter().any(|&i| after.add(hashes[i], 1, max) == Err(cause)), "{cause:?}");
        }
    }

    fn whole_step(&mut self, op: &WholeOp) {
        let facts = self.filters[0].facts();
        match *op {
            WholeOp::Resize(share, more) => {
                let capacity = facts.keys.min(LARGE) * usize::from(share) / 64 + usize::from(more);
                let past_rate = self.reference.rate_when(capacity) > 0.25;
                let expected = if capacity < facts.keys {
                    Err(Refusal::InvalidParameter)
                } else if capacity > facts.max_capacity && past_rate {
                    Err(Refusal::RateTooHigh)
                } else {
                    Ok(capacity)
                };
                self.expect(expected, |f| f.resize_to(capacity).map(|()| f.facts().capacity));
            }
            WholeOp::Shrink => {
                self.filters.iter_mut().for_each(F::shrink);
                let entries: Vec<_> = self.reference.entries().collect();
                if let Some(mut built) = self.filters[0].rebuilt(&entries) {
                    assert_eq!(built, self.filters[0]);
                    built.shrink();
                    assert!(built.bytes() == self.filters[0].bytes(), "history shows in the bytes");
                }
            }
            WholeOp::Reload(route) => self.replace(Ok(self.reference.clone()), |filter| {
                let stream = matches!(route, Route::Stream);
                let bytes = if stream { filter.streamed() } else { filter.bytes() };
                let mut loaded = F::load(&bytes, route)?;
                assert!(loaded == *filter && loaded.bytes() == bytes, "{loaded:?} {filter:?}");
                loaded.use_backend(filter.facts().backend);
                Ok(loaded)
            }),
            WholeOp::Clone => *self = self.clone(),
            WholeOp::Clear => {
                self.reference = Multiset::new(F::KIND, facts.bits);
                self.filters.iter_mut().for_each(F::empty);
            }
        }
    }

    fn pair_step(&mut self, op: &PairOp, second: &mut Self) {
        let (other, file) = (&second.filters[0], second.filters[0].bytes());
        assert_eq!(self.filters[0] == *other, self.reference == second.reference);
        if let Some(product) = self.filters[0].product(other) {
            let expected = self.reference.inner_product(&second.reference);
            assert_eq!(product.map_err(Refusal::from), expected);
        }
        let large = self.filters[0].facts().slots + other.facts().slots > LARGE;
        match *op {
            PairOp::Start(shape, keys) => {
                *second = std::mem::replace(self, Lockstep::new(F::start(shape)));
                self.step(&Op::Insert(keys), second);
            }
            PairOp::Copy => *second = self.clone(),
            PairOp::Swap => std::mem::swap(self, second),
            PairOp::Merge | PairOp::Merged(_) if large => {}
            PairOp::Merge => {
                let expected = self.reference.merge(&second.reference);
                self.expect(expected, |filter| filter.merge_in(other));
            }
            PairOp::Merged(times) => {
                let len = 1 + usize::from(times % 5);
                let mut references = vec![&second.reference; len];
                references[0] = &self.reference;
                self.replace(Multiset::merged(&references), |filter| {
                    let (own, mut files) = (filter.bytes(), vec![&file[..]; len]);
                    files[0] = &own;
                    F::merge_files(&files, filter.facts().backend)
                });
            }
            PairOp::Combine(combination) => {
                let rule: fn(u128, u128) -> u128 = match combination {
                    Combination::Union if F::KIND == Kind::Membership => |_, _| 1,
                    Combination::Union => u128::max,
                    Combination::Intersection => u128::min,
                    Combination::Difference => u128::saturating_sub,
                };
                let expected = self.reference.combine(&second.reference, rule);
                self.replace(expected, |filter| filter.combine_with(&file, combination));
            }
        }
    }
}
