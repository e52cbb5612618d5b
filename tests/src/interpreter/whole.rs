//! The steps that move every key of one filter, or change its limits.

use super::{LARGE, Lockstep, rate_near};
use crate::filter::{Call, Facts, Filter, Kind};
use crate::program::{Form, Route, WholeOp};
use crate::reference::{Multiset, Refusal};

impl<F: Filter> Lockstep<F> {
    /// Makes a call on every filter, which must then hold what is `expected`, or else be as it was.
    pub(super) fn call(
        &mut self,
        expected: Result<Multiset, Refusal>,
        call: Call<'_>,
        form: Form,
    ) -> bool {
        let before = self.filters[0].bytes();
        let outcome = expected.map(|reference| self.reference = reference);
        self.expect(outcome, |filter| filter.call(call, form));
        assert!(outcome.is_ok() || form == Form::Shared || self.filters[0].bytes() == before);
        outcome.is_ok()
    }

    /// The contents, if they may be given room for `keys`.
    fn with_room(&self, keys: usize, facts: Facts) -> Result<Multiset, Refusal> {
        if keys < facts.keys {
            Err(Refusal::InvalidParameter)
        } else if keys > facts.max_capacity && self.reference.rate_when(keys) > 0.25 {
            Err(Refusal::RateTooHigh)
        } else {
            Ok(self.reference.clone())
        }
    }

    pub(super) fn whole_step(&mut self, op: &WholeOp) {
        let (facts, same) = (self.filters[0].facts(), Ok(self.reference.clone()));
        let keys_for =
            |share, more| facts.keys.min(LARGE) * usize::from(share) / 64 + usize::from(more);
        match *op {
            WholeOp::Resize(share, more, form) => {
                let keys = keys_for(share, more);
                let done = self.call(self.with_room(keys, facts), Call::Resize(keys), form);
                assert!(!done || self.filters[0].facts().capacity == keys);
            }
            WholeOp::SetMax(share, more, form) => {
                let keys = keys_for(share, more);
                let done = self.call(self.with_room(keys, facts), Call::SetMax(keys), form);
                assert!(!done || self.filters[0].facts().max_capacity == keys);
            }
            WholeOp::Reserve(eights, form) => {
                let more = 8 * usize::from(eights);
                let fits = facts.keys + more <= facts.max_capacity;
                let expected = if fits { same } else { Err(Refusal::Full) };
                self.call(expected, Call::Reserve(more), form);
                let after = self.filters[0].facts();
                assert_eq!(after.max_capacity, facts.max_capacity);
                assert!(!fits || after.capacity >= facts.keys + more, "{after:?}");
            }
            WholeOp::Shrink(form) => {
                self.call(same, Call::Shrink, form);
                self.assert_smallest();
            }
            WholeOp::ShrinkToRate(..) if F::KIND == Kind::Exact => {}
            WholeOp::ShrinkToRate(bits, form) => {
                let rate = rate_near(bits);
                if self.call(self.reference.at_rate(rate), Call::ShrinkToRate(rate), form) {
                    assert!(self.reference.rate_when(self.reference.keys()) <= rate);
                    self.assert_smallest();
                }
            }
            WholeOp::Recount(rule, form) => {
                self.call(Ok(self.reference.recounted(rule)), Call::Recount(rule), form);
                let after = self.filters[0].facts();
                assert!(after.max_capacity == facts.max_capacity && after.slots >= facts.slots);
            }
            WholeOp::EmptyLike => {
                self.replace(Ok(Multiset::new(F::KIND, facts.bits)), F::blank);
                let after = self.filters[0].facts();
                assert!(after.max_capacity == facts.max_capacity && after.slots <= 128);
            }
            WholeOp::Reload(route) => self.replace(same, |filter| {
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

    /// A shrunken filter has the bytes of one that is built from its contents, and shrunk.
    fn assert_smallest(&self) {
        let entries: Vec<_> = self.reference.entries().collect();
        if let Some(mut built) = self.filters[0].rebuilt(&entries) {
            assert_eq!(built, self.filters[0]);
            built.call(Call::Shrink, Form::Plain).unwrap();
            assert!(built.bytes() == self.filters[0].bytes(), "history shows in the bytes");
        }
    }
}
