//! Runs a [`Program`] on every back end and on the reference. After every step it demands equal
//! answers, valid invariants, equal bytes, no lost key and a rate within the promise.

mod ledger;
mod lockstep;
mod pair;
mod whole;

pub use lockstep::Lockstep;

use crate::filter::{Call, Kind, Type};
use crate::keys::{Keys, Target};
use crate::program::{Amount, Form, Op, Program, Via, Way};
use rsqf::Error;
use std::any::Any;

/// Past this many keys or slots, steps that multiply them are left out, so that programs stay quick.
const LARGE: usize = 5000;

/// Runs `program` on a filter that starts as this type.
pub fn run(first: Type, program: &Program) {
    let ended = Lockstep::new(&*first.start(program.shape)).run(&program.ops);
    if let Some(filter) = (&*ended.filters[0] as &dyn Any).downcast_ref::<rsqf::Rsqf>() {
        let copies =
            ended.reference.tables[0].entries().flat_map(|(hash, n)| (0..n).map(move |_| hash));
        crate::classic::assert_same_slots(filter, copies);
    }
}

/// About 2 to the minus `bits`, and never just what a filter's rate is.
fn rate_near(bits: u8) -> f64 {
    0.7123 * 0.5f64.powi((bits % 32).into())
}

impl Lockstep {
    /// Runs `ops`, with a copy of the present state as the second filter.
    pub fn run(mut self, ops: &[Op]) -> Self {
        let mut second = self.clone();
        for (number, op) in ops.iter().enumerate() {
            self.step(op, &mut second);
            self.check(number);
        }
        (0..self.filters.len()).for_each(|number| self.check(number));
        self.look(&self.present(), Via::Hashes);
        self
    }

    fn present(&self) -> Vec<u64> {
        self.reference
            .tables
            .iter()
            .flat_map(|table| table.entries().take(LARGE))
            .map(|entry| entry.0)
            .collect()
    }

    fn hashes(&self, keys: Keys) -> Vec<u64> {
        let facts = self.facts();
        let limit = if self.reference.kind == Kind::Exact {
            facts.slots * 19 / 20
        } else {
            facts.max_capacity
        };
        let room = limit
            .min(if self.reference.ladder.is_some() { facts.keys + 600 } else { LARGE })
            .saturating_sub(facts.keys);
        let added = Vec::from_iter(self.ledger.0.entries().map(|entry| entry.0));
        // The slots of a map have the value too.
        let width = facts.width.saturating_sub(facts.value_bits).max(2);
        keys.hashes(&Target {
            present: &self.present(),
            added: &added,
            bits: facts.bits,
            slots: facts.slots,
            width,
            room,
        })
    }

    /// The keys with their amount. Few of them get a counter that may take dozens of slots.
    fn entries(&self, keys: Keys, amount: Amount) -> Vec<(u64, u64)> {
        let n = if self.reference.counts() { amount.get() } else { 1 };
        let digits = n.max(1).ilog2() / (self.facts().width - 1);
        self.hashes(keys)
            .iter()
            .take(LARGE / (1 + 4 * digits as usize))
            .map(|&hash| (hash, n))
            .collect()
    }

    fn step(&mut self, op: &Op, second: &mut Self) {
        match *op {
            Op::Insert(keys) => self.step(&Op::Add(keys, Amount::One), second),
            Op::InsertBatch(keys, way, Form::Shared) if self.can_share(&Call::AddAll(&[], way)) => {
                self.share(&self.entries(keys, Amount::One), way)
            }
            Op::InsertBatch(keys, way, _) => {
                _ = self.call(Call::AddAll(&self.entries(keys, Amount::One), way), Form::Plain)
            }
            Op::Add(keys, amount) => self.add(&self.entries(keys, amount), false),
            Op::AddBatch(keys, amount) => self.add(&self.entries(keys, amount), true),
            Op::Set(keys, amount) => {
                for (hash, _) in self.entries(keys, amount) {
                    self.call(Call::Set(hash, amount.get()), Form::Plain);
                }
            }
            Op::Remove(keys, amount) => {
                for (hash, n) in self.entries(keys, amount) {
                    self.call(Call::Remove(hash, n), Form::Plain);
                }
            }
            Op::RemoveBatch(keys, via, form) => {
                _ = self.call(Call::RemoveAll(&self.hashes(keys), via), form)
            }
            Op::Look(keys, via) => self.look(&self.hashes(keys), via),
            Op::Whole(ref op) => self.whole_step(op),
            Op::Pair(ref op) => self.pair_step(op, second),
        }
    }

    fn add(&mut self, entries: &[(u64, u64)], in_batch: bool) {
        if in_batch {
            self.call(Call::AddAll(entries, Way::Other), Form::Plain);
        } else {
            entries.iter().for_each(|&(hash, n)| _ = self.call(Call::Add(hash, n), Form::Plain));
        }
    }

    /// A shared batch may stop part of the way, but only for a cause that holds for a key left over.
    fn share(&mut self, entries: &[(u64, u64)], way: Way) {
        let call = Call::AddAll(entries, way);
        if self.reference.clone().call(&call, 0).is_some_and(|expected| expected.is_ok()) {
            self.call(call, Form::Shared);
            return;
        }
        let outcomes: Vec<_> =
            self.filters.iter_mut().map(|filter| filter.call_shared(&call)).collect();
        assert!(outcomes.iter().all(|outcome| *outcome == outcomes[0]), "{outcomes:?}");
        let Err(Error::PartialBatch { applied, cause, .. }) = &outcomes[0] else {
            panic!("{outcomes:?}")
        };
        let (done, left): (Vec<_>, Vec<_>) =
            (0..entries.len()).partition(|&i| applied.get(i) == Some(&true));
        for (hash, n) in done.into_iter().map(|i| entries[i]) {
            self.reference.add(hash, n).unwrap();
            self.ledger.add(&self.reference, hash, n.into());
        }
        let mut after = self.reference.clone();
        let is_stopped = |i: usize| {
            after.add(entries[i].0, 1).is_err_and(|refusals| refusals.contains(&(&**cause).into()))
        };
        assert!(left.into_iter().any(is_stopped), "{cause:?}");
    }
}
