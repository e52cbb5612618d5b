//! The steps that move every key of one filter, or change its limits.

use super::ledger::Ledger;
use super::{LARGE, Lockstep, rate_near};
use crate::filter::{Call, Make};
use crate::program::{Form, Route, WholeOp};
use crate::reference::MAX_COPIES;

impl Lockstep {
    pub(super) fn whole_step(&mut self, op: &WholeOp) {
        let (before, is_scalable) = (self.facts(), self.reference.ladder.is_some());
        let keys_for =
            |share, more| before.keys.min(LARGE) * usize::from(share) / 64 + usize::from(more);
        match *op {
            WholeOp::Resize(share, more, form) => {
                let keys = keys_for(share, more);
                assert!(!self.call(Call::Resize(keys), form) || self.facts().capacity == keys);
            }
            WholeOp::SetMax(share, more, form) => {
                _ = self.call(Call::SetMax(keys_for(share, more)), form)
            }
            WholeOp::Reserve(eights, form) => {
                let more = 8 * usize::from(eights);
                assert!(
                    !self.call(Call::Reserve(more), form)
                        || self.facts().capacity >= before.keys + more
                );
            }
            WholeOp::Shrink(form) => {
                self.call(Call::Shrink, form);
                self.assert_smallest();
            }
            WholeOp::SetRate(bits, form) => _ = self.call(Call::SetRate(rate_near(bits)), form),
            WholeOp::ShrinkToRate(bits, form) => {
                if self.call(Call::ShrinkToRate(rate_near(bits)), form) {
                    self.assert_smallest();
                }
            }
            WholeOp::Recount(rule, form) => {
                let old = self.reference.clone();
                if self.call(Call::Recount(rule), form) {
                    self.ledger.recount(rule, &old, &self.reference);
                    assert!(self.facts().slots >= before.slots);
                }
            }
            WholeOp::EmptyLike => {
                assert!(self.make(Make::EmptyLike, &Ledger::new()) && self.facts().slots <= 128)
            }
            WholeOp::IntoSet => _ = self.make(Make::IntoSet, &Ledger::new()),
            WholeOp::OtherLayout => _ = self.make(Make::OtherLayout, &Ledger::new()),
            WholeOp::Reload(route) => {
                for filter in &mut self.filters {
                    let bytes = if matches!(route, Route::Stream) {
                        filter.streamed()
                    } else {
                        filter.bytes()
                    };
                    let mut loaded = filter.type_of().load(&bytes, route).unwrap();
                    assert!(
                        *loaded == **filter && loaded.bytes() == bytes,
                        "{loaded:?} {filter:?}"
                    );
                    loaded.use_backend(filter.facts().backend);
                    *filter = loaded;
                }
            }
            WholeOp::Clone => *self = self.clone(),
            WholeOp::Clear => assert!(
                self.call(Call::Clear, Form::Plain)
                    && (!is_scalable || self.filters[0].memory() == 0)
            ),
        }
    }

    /// A shrunken filter has no room to spare, and the body of one that is built from its contents and shrunk.
    fn assert_smallest(&self) {
        let (filter, facts, reference) = (&*self.filters[0], self.facts(), &self.reference);
        assert_eq!(facts.capacity, facts.keys);
        // No builder passes a rate of 25%, or the limit on copies.
        let can_be_built = reference.ladder.is_none()
            && (facts.promised == 0.0
                || facts.bits >= 8 && facts.keys as f64 <= 2f64.powi(facts.bits as i32 - 2))
            && (reference.counts() || reference.tables[0].most_copies() <= MAX_COPIES);
        if can_be_built {
            let mut built = filter.make(&Make::Rebuilt).unwrap();
            assert_eq!(&*built, filter);
            built.call(&Call::Shrink).unwrap();
            let [built, own] = [built.bytes(), filter.bytes()]
                .map(|file| file[crate::files::body(&file)].to_vec());
            assert!(built == own, "history shows in the bytes");
        }
    }
}
