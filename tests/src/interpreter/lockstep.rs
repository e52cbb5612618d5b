//! One filter on every back end, beside its reference and its keys.

use super::ledger::Ledger;
use crate::filter::{Call, Facts, Filter, Kind, Make, Reading};
use crate::program::{Form, Via};
use crate::reference::{Expected, Reference, Table};
use rsqf::Error;
use std::fmt::Debug;

/// Filters that must hold what the reference does, in the same bytes, and keep both promises.
#[derive(Clone)]
pub struct Lockstep {
    /// One for each of [`backends`](crate::backends), in that order.
    pub filters: Vec<Box<dyn Filter>>,
    /// What they hold.
    pub reference: Reference,
    pub(super) ledger: Ledger,
}

/// Panics unless `outcome` is one that was `expected`.
#[track_caller]
pub(super) fn assert_expected<T: Debug + PartialEq>(
    outcome: &Result<T, Error>,
    expected: &Expected<T>,
    filter: &dyn Filter,
) {
    let agree = match (outcome, expected) {
        (Err(error), Err(refusals)) => refusals.contains(&error.into()),
        (outcome, expected) => outcome.as_ref().ok() == expected.as_ref().ok(),
    };
    assert!(agree, "{outcome:?} and not {expected:?}, from {filter:?}");
}

impl Lockstep {
    /// Copies of `filter`, and a reference with its contents.
    pub fn new(filter: &dyn Filter) -> Self {
        let on = |backend| {
            let mut copy = filter.copy();
            copy.use_backend(backend);
            copy
        };
        Lockstep {
            filters: crate::backends().map(on).collect(),
            reference: Reference::of(filter),
            ledger: Ledger::new(),
        }
    }

    /// What the first filter says of itself.
    pub fn facts(&self) -> Facts {
        self.filters[0].facts()
    }

    /// Whether the filters have a shared form that makes this call as they do. That of lines never grows.
    pub(super) fn can_share(&self, call: &Call<'_>) -> bool {
        use Call::*;
        let of = self.filters[0].type_of();
        let keeps_size = || {
            self.facts().capacity == self.facts().max_capacity
                && matches!(
                    call,
                    Add(..)
                        | AddAll(..)
                        | Remove(..)
                        | RemoveAll(..)
                        | Recount(_)
                        | SetRate(_)
                        | Clear
                )
        };
        of.has_shared() && (!of.is_blocked() || keeps_size())
    }

    /// Makes a call on the reference and on every filter, if they have it. Says whether it succeeded.
    /// If it fails, it must leave even the memory as it was.
    #[track_caller]
    pub fn call(&mut self, call: Call<'_>, form: Form) -> bool {
        let is_shared = form == Form::Shared && self.can_share(&call);
        let (shortest, is_whole) = (
            self.reference.shortest(),
            !matches!(call, Call::Add(..) | Call::Remove(..) | Call::Set(..)),
        );
        let state = |filter: &dyn Filter| {
            (is_whole && !is_shared).then(|| (filter.bytes(), filter.memory()))
        };
        let capacity = if is_whole { self.facts().capacity } else { 0 };
        let Some(expected) = self.reference.call(&call, capacity) else { return false };
        let before = expected.is_err().then(|| state(&*self.filters[0]));
        for filter in &mut self.filters {
            let outcome = if is_shared { filter.call_shared(&call) } else { filter.call(&call) };
            assert_expected(&outcome, &expected, &**filter);
        }
        assert!(
            before.is_none_or(|before| before == state(&*self.filters[0])),
            "a failure left a trace"
        );
        expected.map(|reply| self.ledger.follow(&call, &reply, &self.reference, shortest)).is_ok()
    }

    /// Replaces every filter with the one that it makes, if it can. `other` has the operand's keys.
    #[track_caller]
    pub(super) fn make(&mut self, make: Make<'_>, other: &Ledger) -> bool {
        let Some(expected) = self.reference.make(&make) else { return false };
        let expected = expected.map(|reference| self.reference = reference);
        for filter in &mut self.filters {
            assert_expected(&filter.make(&make).map(|made| *filter = made), &expected, &**filter);
        }
        expected.map(|()| self.ledger.follow_make(&make, other, &self.reference)).is_ok()
    }

    /// Demands equal bytes of all. The one whose `turn` it is must be valid, list the reference's
    /// entries, and keep both promises.
    pub fn check(&self, turn: usize) {
        let (filter, reference) = (&self.filters[turn % self.filters.len()], &self.reference);
        filter.check().unwrap_or_else(|error| panic!("{filter:?}: {error}"));
        self.check_entries(&**filter);
        self.check_promises(&**filter);

        let (bytes, facts) = (filter.bytes(), filter.facts());
        let stated =
            (facts.keys, facts.total, facts.max_capacity, facts.promised, facts.stored_len);
        assert_eq!(
            stated,
            (
                reference.keys(),
                reference.total(),
                reference.max_capacity(),
                reference.rate,
                bytes.len()
            )
        );
        assert!(
            facts.keys <= facts.capacity
                && (facts.capacity <= facts.max_capacity || reference.ladder.is_some()),
            "{facts:?}"
        );
        for (other, backend) in self.filters.iter().zip(crate::backends()) {
            assert_eq!(other.facts(), Facts { backend, ..facts });
            assert!(other.bytes() == bytes, "{other:?} and {filter:?} differ in their bytes");
        }
    }

    fn check_entries(&self, filter: &dyn Reading) {
        let listed = |table: &Table| {
            (table.bits, Vec::from_iter(table.entries().map(|(hash, n)| (hash, n as u64))))
        };
        assert!(
            filter.tables().into_iter().eq(self.reference.tables.iter().map(listed)),
            "{filter:?}: contents"
        );
    }

    /// No key is lost, and the share of all hashes that it matches is within the promise, now and when full.
    fn check_promises(&self, filter: &dyn Filter) {
        for (hash, owed) in self.ledger.0.entries() {
            assert!(
                u128::from(filter.count_one(hash)) >= owed,
                "{filter:?} lost the key {hash:#x}"
            );
        }
        let (facts, tables) = (filter.facts(), &self.reference.tables);
        if self.reference.kind == Kind::Exact {
            return;
        }
        let share = |keys: usize, bits: u32| keys as f64 * 0.5f64.powi(bits as i32);
        // A fingerprint that a shorter one begins matches nothing more.
        let in_use = |(i, table): (usize, &Table)| {
            let fingerprints = Table::of(table.bits, 0, table.entries());
            let own = fingerprints
                .entries()
                .filter(|entry| tables[i + 1..].iter().all(|shorter| shorter.count(entry.0) == 0));
            share(own.count(), table.bits)
        };
        let now: f64 = tables.iter().enumerate().map(in_use).sum();
        let when_full = match self.reference.ladder {
            Some(_) => self.reference.share_with_full_rungs(),
            None => share(facts.max_capacity, facts.bits).min(1.0),
        };
        const ROUNDING: f64 = 1.0 + 1e-12;
        let all_differ = tables.iter().map(|table| {
            share(
                table.distinct().max(if self.reference.counts() {
                    0
                } else {
                    table.total() as usize
                }),
                table.bits,
            )
        });
        assert!(
            now <= facts.rate * ROUNDING && facts.rate <= all_differ.sum::<f64>() * ROUNDING,
            "{now} and {facts:?}"
        );
        assert!(
            facts.rate.max(when_full) <= facts.promised * ROUNDING,
            "{when_full} and {facts:?}"
        );
    }

    /// Asks every filter, and a view of it at an odd address, one by one and in a batch.
    pub fn look(&self, hashes: &[u64], via: Via) {
        let (reference, of) = (&self.reference, self.filters[0].type_of());
        let most = if reference.counts() { u64::MAX } else { 1 };
        let counts: Vec<u64> = hashes.iter().map(|&hash| reference.count(hash)).collect();
        let values = (reference.kind == Kind::Pairs).then(|| {
            let table = &reference.tables[0];
            let copies = |(pair, n): (u64, u128)| vec![pair % (1 << table.value_bits); n as usize];
            Vec::from_iter(
                hashes
                    .iter()
                    .map(|&hash| Vec::from_iter(table.starting(hash, table.bits).flat_map(copies))),
            )
        });
        let file = [&[0][..], &self.filters[0].bytes()].concat();
        let mut view = of.view(&file[1..], true).unwrap();
        for filter in &self.filters {
            view.use_backend(filter.facts().backend);
            assert_eq!(view.facts(), filter.facts());
            self.check_entries(&*view);
            for reader in [&**filter as &dyn Reading, &*view] {
                assert!(reader.values(hashes) == values, "{reader:?}: values");
                for ((&hash, &count), in_batch) in
                    hashes.iter().zip(&counts).zip(reader.count_batch(hashes, via))
                {
                    assert_eq!(
                        (reader.count_one(hash), in_batch),
                        (count, count.min(most)),
                        "{hash:#x} in {reader:?}"
                    );
                }
            }
        }
    }
}
