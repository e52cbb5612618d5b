//! Runs a [`Program`] on every back end and on the reference, and demands equal answers, valid
//! invariants and equal bytes after every step.

mod lockstep;
mod pair;
mod whole;

pub use lockstep::Lockstep;

use crate::filter::{Filter, Kind, Reading};
use crate::keys::{Keys, Target};
use crate::program::{Amount, Form, Op, Program, Via};
use crate::reference::Refusal;
use rsqf::{BlockedRsqf, Error};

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

/// Runs `program` on `BlockedRsqf`. After every step it must also agree with `Rsqf`.
pub fn run_blocked(program: &Program) {
    Lockstep::new(BlockedRsqf::start(program.shape)).run_with(&program.ops, |filter| {
        let twin = filter.to_rsqf().unwrap();
        assert!(twin.hashes().eq(filter.hashes()), "{filter:?}");
        let step = 1u64.wrapping_shl(64 - filter.fingerprint_bits());
        let near = twin.hashes().flat_map(|hash| [hash, hash.wrapping_add(step)]).take(2 * LARGE);
        let near: Vec<u64> = near.collect();
        assert_eq!(filter.count_batch(&near, Via::Hashes), twin.count_batch(&near, Via::Hashes));
    });
}

fn ones(hashes: &[u64]) -> Vec<(u64, u64)> {
    hashes.iter().map(|&hash| (hash, 1)).collect()
}

/// About 2 to the minus `bits`, and never just what a filter's rate is.
fn rate_near(bits: u8) -> f64 {
    0.7123 * 0.5f64.powi((bits % 32).into())
}

impl<F: Filter> Lockstep<F> {
    /// Runs `ops`, with a copy of the present state as the second filter.
    pub fn run(self, ops: &[Op]) -> Self {
        self.run_with(ops, |_| ())
    }

    /// The same, and shows `also` the filter of one back end after each step.
    fn run_with(mut self, ops: &[Op], also: impl Fn(&F)) -> Self {
        let mut second = self.clone();
        for (number, op) in ops.iter().enumerate() {
            let max_capacity = self.filters[0].facts().max_capacity;
            self.step(op, &mut second);
            self.check(number);
            also(&self.filters[number % self.filters.len()]);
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
                let expected = self.reference.add_all(&ones(&hashes), max);
                self.expect(expected, |filter| filter.insert_batch(&hashes, via));
            }
            Op::Extend(keys) => {
                // With no length known, it meets the obstacles in their order.
                let (hashes, mut after) = (self.hashes(keys), self.reference.clone());
                let added = hashes.iter().try_for_each(|&hash| after.add(hash, 1, max).map(drop));
                let expected = added.map(|()| self.reference = after);
                self.expect(expected, |filter| filter.extend_with(&hashes));
            }
            Op::InsertAbsent(keys, via, form) if F::KIND == Kind::Membership => {
                self.insert_absent(&self.hashes(keys), via, form, max);
            }
            Op::InsertAbsent(keys, via, _) => self.step(&Op::InsertBatch(keys, via), second),
            Op::Add(keys, amount) => self.add(&self.entries(keys, amount), false),
            Op::AddBatch(keys, amount) => self.add(&self.entries(keys, amount), true),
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

    fn add(&mut self, entries: &[(u64, u64)], in_batch: bool) {
        let max = self.filters[0].facts().max_capacity;
        if in_batch {
            let expected = self.reference.add_all(entries, max);
            return self.expect(expected, |filter| filter.add_batch(entries));
        }
        for &(hash, n) in entries {
            let expected = self.reference.add(hash, n, max);
            self.expect(expected, |filter| filter.add_one(hash, n));
        }
    }

    fn insert_absent(&mut self, hashes: &[u64], via: Via, form: Form, max: usize) {
        let mut after = self.reference.clone();
        hashes.iter().for_each(|&hash| after.put(hash, after.count(hash).max(1)));
        let new = after.keys() - self.reference.keys();
        let expected = if after.keys() > max { Err(Refusal::Full) } else { Ok(new) };
        // A shared batch that fails is not undone.
        let form = expected.map_or(Form::Plain, |_| form);
        if expected.is_ok() {
            self.reference = after;
        }
        self.expect(expected, |filter| filter.insert_absent(hashes, via, form).unwrap());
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
}
