//! The steps that use a second filter.

use super::lockstep::assert_expected;
use super::{LARGE, Lockstep, rate_near};
use crate::filter::{Call, Kind, Make, Other, Type};
use crate::program::{Op, PairOp, Shape, WholeOp};

impl Lockstep {
    pub(super) fn pair_step(&mut self, op: &PairOp, second: &mut Self) {
        let (own, theirs, file) =
            (&*self.filters[0], &*second.filters[0], second.filters[0].bytes());
        let (of, before, other) =
            (own.type_of(), self.facts(), Other { file: &file, reference: &second.reference });
        assert_eq!(
            own == theirs,
            of == theirs.type_of() && self.reference.tables == second.reference.tables
        );
        if let Some(product) = own.product(&file) {
            assert_expected(&product, &self.reference.inner_product(&second.reference), own);
        }
        let merged = match *op {
            PairOp::Start(next, shape, keys) => {
                let is_membership = |of: Type| matches!(of.kind(), Kind::Copies | Kind::Set);
                let next = if is_membership(of) && is_membership(next) { next } else { of };
                let shape = Shape {
                    value_bits: if shape.value_bits < 30 {
                        before.value_bits
                    } else {
                        shape.value_bits
                    },
                    ..shape
                };
                *second = std::mem::replace(self, Lockstep::new(&*next.start(shape)));
                return self.step(&Op::Insert(keys), second);
            }
            PairOp::Part(keys) => {
                *second = self.clone();
                self.whole_step(&WholeOp::EmptyLike);
                self.step(&Op::Insert(keys), second);
                return std::mem::swap(self, second);
            }
            PairOp::Copy => return *second = self.clone(),
            PairOp::Swap => return std::mem::swap(self, second),
            PairOp::Combine(combination) => {
                self.make(Make::Combine(other, combination), &second.ledger);
                return;
            }
            PairOp::UnionWith(form) => self
                .call(Call::UnionWith(other), form)
                .then(|| self.ledger.unite(&second.ledger))
                .map(|()| 0),
            // The rest multiply the keys.
            _ if before.slots.max(before.keys) + second.facts().slots.max(second.facts().keys)
                > LARGE =>
            {
                return;
            }
            PairOp::Merge(twice, form) => Some(1 + usize::from(twice))
                .filter(|&times| self.call(Call::Merge(other, times), form)),
            PairOp::MergeWithin(bits, form) => {
                self.call(Call::MergeWithin(other, rate_near(bits)), form).then_some(1)
            }
            PairOp::Merged(times) => {
                self.make(Make::Merged(other, 1 + usize::from(times % 4)), &second.ledger);
                return;
            }
            PairOp::Feed(order, in_batch) => {
                let mut entries = theirs.entries();
                if !self.reference.counts() {
                    entries =
                        entries.iter().flat_map(|&(hash, n)| vec![(hash, 1); n as usize]).collect();
                }
                return self.add(&order.arrange(&entries), in_batch);
            }
        };
        if let Some(times) = merged {
            self.ledger.merge(&second.ledger, times, &self.reference);
            assert!(self.facts().capacity >= before.capacity, "{before:?} lost room");
        }
    }
}
